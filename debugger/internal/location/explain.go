package location

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

const mostListed = 12

// Check says why the location stands for nothing in the classes that fit it, or returns nil.
func (l *Location) Check(classes []*classfile.Class) error {
	var missed error
	for _, c := range classes {
		for i := range c.Methods {
			m := &c.Methods[i]
			switch {
			case !l.Names(c, m):
			case l.BCI == Entry || m.Code != nil && len(l.BCIs(c, m)) > 0:
				return nil
			case missed == nil:
				missed = l.noBytecode(c, m)
			}
		}
	}
	switch {
	case missed != nil:
		return missed
	case l.Line > 0:
		return l.noLine(classes)
	}
	return l.noMethod(classes)
}

func (l *Location) noBytecode(c *classfile.Class, m *classfile.Method) error {
	name := strings.ReplaceAll(c.Name, "/", ".") + "." + m.Name
	if m.Code == nil {
		return fmt.Errorf("%s is native or abstract, so it has no bytecode %d", name, l.BCI)
	}
	var bcis []int
	for _, line := range bytecode.Disassemble(c, m) {
		bcis = append(bcis, line.BCI)
	}
	return fmt.Errorf("no instruction of %s starts at %d; nearest: %s", name, l.BCI, around(bcis, l.BCI))
}

func (l *Location) noLine(classes []*classfile.Class) error {
	var lines []int
	for _, c := range classes {
		for _, m := range c.Methods {
			if m.Flags.Has(classfile.Bridge) {
				continue
			}
			for _, entry := range l.linesIn(c, &m) {
				lines = append(lines, entry.Line)
			}
		}
	}
	if slices.Contains(lines, l.Line) {
		lambdas := 0
		for _, c := range classes {
			lambdas += len(l.lambdasOnLine(c))
		}
		return fmt.Errorf("%s:%d has no #%d: the number of its lambdas is %d", l.File+l.Class, l.Line, l.Lambda, lambdas)
	}
	if len(lines) == 0 {
		return fmt.Errorf("%s has no line numbers: compile it with javac -g, or name a method", l.File+l.Class)
	}
	return fmt.Errorf("%s has no code at line %d; nearest: %s", l.File+l.Class, l.Line, around(lines, l.Line))
}

// around lists the numbers just below and just above n.
func around(numbers []int, n int) string {
	slices.Sort(numbers)
	i, _ := slices.BinarySearch(numbers, n)
	var near []string
	for _, number := range numbers[max(i-1, 0):min(i+1, len(numbers))] {
		near = append(near, strconv.Itoa(number))
	}
	return strings.Join(near, ", ")
}

func (l *Location) noMethod(classes []*classfile.Class) error {
	var names, overloads []string
	for _, c := range classes {
		for i := range c.Methods {
			m := &c.Methods[i]
			if m.Flags.Has(classfile.Synthetic) {
				continue
			}
			names = append(names, m.Name)
			if l.namesMethod(c, m) {
				overloads = append(overloads, signature(m))
			}
		}
	}
	if len(overloads) > 0 {
		return fmt.Errorf("no %s.%s has that signature; choose from %s", l.Class, l.Method, list(overloads))
	}
	hint := spelling.Hint(l.Method, slices.Values(names))
	if l.Class == "*" {
		return fmt.Errorf("no class of the program has a method %s%s", l.Method, hint)
	}
	if hint == "" && len(names) > 0 {
		hint = "; it declares " + list(names)
	}
	return fmt.Errorf("%s has no method %s%s", l.Class, l.Method, hint)
}

func signature(m *classfile.Method) string {
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	for i, descriptor := range params {
		name := classfile.SourceName(descriptor)
		params[i] = name[strings.LastIndexByte(name, '.')+1:]
	}
	return m.Name + "(" + strings.Join(params, ",") + ")"
}

func list(names []string) string {
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListed], ", "), len(names)-mostListed)
	}
	return strings.Join(names, ", ")
}
