package debugger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm/classfile"
)

// ClassNames returns the binary names of the classes on the program's class path and in the JDK,
// loaded or not.
func (s *Session) ClassNames() (program, library []string) {
	binaryNames := func(internal []string) (names []string) {
		for _, name := range internal {
			if !strings.HasSuffix(name, "-info") { // of a module or a package
				names = append(names, symbols.BinaryName(name))
			}
		}
		return names
	}
	return binaryNames(s.catalog.ProgramNames()), binaryNames(s.catalog.LibraryNames())
}

// MethodsOf returns the methods of one of those classes, by their first lines. Those without one come last.
func (s *Session) MethodsOf(class string) ([]Method, error) {
	c := s.catalog.File(symbols.InternalName(class))
	if c == nil {
		return nil, fmt.Errorf("the class file of %s is missing or malformed", class)
	}
	firstLine := func(m classfile.Method) uint {
		if m.Code == nil {
			return ^uint(0)
		}
		return uint(m.Code.LineAt(0))
	}
	var methods []Method
	for _, m := range slices.SortedStableFunc(slices.Values(c.Methods), func(a, b classfile.Method) int {
		return cmp.Compare(firstLine(a), firstLine(b))
	}) {
		methods = append(methods, unloadedMethod(c, &m))
	}
	return methods, nil
}
