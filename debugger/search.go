package debugger

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/location"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// mostRead is how many class files a search reads ahead of their loading. A glob may fit far more.
const mostRead = 4000

// A scope is a location whose meaning has been settled, so that classes loaded later can be tested
// against it. The program's own classes come before the library's, and the best fit before the rest:
// Main.main is not the JDK's jar tool, and Node.next is not in HashMap.
type scope struct {
	*location.Location
	least    location.Fit
	library  bool
	abstract []abstractMethod // named by the location: it stands for their implementations
}

type abstractMethod struct{ class, name, descriptor string }

// A finding is a scope with the classes in it that are known today.
type finding struct {
	*scope
	classes []*classfile.Class
	doubt   error // why the location stands for nothing yet, though it may later
}

func (s *Session) search(text string) (finding, error) {
	l, err := location.Parse(text)
	if err != nil {
		return finding{}, err
	}
	found := s.classesOf(l)
	if found.classes == nil {
		return finding{scope: &scope{Location: l, least: location.Tail}, doubt: s.noClass(l)}, nil
	}
	if err := l.Check(found.classes); err != nil {
		if !strings.ContainsAny(text, "*?") || !strings.ContainsAny(l.Class, "*?") {
			return finding{}, fmt.Errorf("%w%s", err, s.inheritance(found))
		}
		found.doubt = err
	}
	for _, c := range found.classes {
		for i := range c.Methods {
			if m := &c.Methods[i]; m.Flags.Has(classfile.Abstract) && !l.IsGlob() && l.Names(c, m) {
				found.abstract = append(found.abstract, abstractMethod{strings.Clone(c.Name), strings.Clone(m.Name), strings.Clone(m.Descriptor)})
			}
		}
	}
	return found, nil
}

func (s *Session) classesOf(l *location.Location) finding {
	if found := s.searchAmong(&scope{Location: l}, s.catalog.programNames()); found.classes != nil {
		return found
	}
	return s.searchAmong(&scope{Location: l, library: true}, s.catalog.libraryNames())
}

// searchAmong looks through the loaded classes of one side, program or library, and the names of its others.
func (s *Session) searchAmong(sc *scope, names []string) finding {
	found, seen, read := finding{scope: sc}, map[string]bool{}, 0
	consider := func(c *classfile.Class) {
		fit := sc.Holds(c)
		if sc.IsGlob() {
			fit = min(fit, location.Unpackage) // a wildcard makes a whole name no likelier
		}
		if fit > sc.least {
			sc.least, found.classes = fit, nil
		}
		if fit == sc.least && fit != location.None {
			found.classes = append(found.classes, c)
		}
	}
	for _, c := range s.machine.Classes() {
		if c.File != nil && !(c.Hidden && sc.IsGlob()) && s.catalog.inLibrary(c.Name) == sc.library {
			seen[c.Name] = true
			consider(named(c))
		}
	}
	for _, name := range sc.candidates(names) {
		if read++; !seen[name] && read <= mostRead {
			if c := s.catalog.file(name); c != nil {
				consider(c)
			}
		}
	}
	return found
}

// candidates picks the classes that are worth reading. A source file may declare classes under
// other names than its own, so for a file these are its whole package.
func (sc *scope) candidates(names []string) (fitting []string) {
	packages := map[string]bool{}
	for _, name := range names {
		if sc.Fit(name) != location.None {
			fitting, packages[path.Dir(name)] = append(fitting, name), true
		}
	}
	if sc.File == "" {
		return fitting
	}
	for _, name := range names {
		if packages[path.Dir(name)] && sc.Fit(name) == location.None {
			fitting = append(fitting, name)
		}
	}
	return fitting
}

func (s *Session) noClass(l *location.Location) error {
	hint := func(names []string) string {
		return spelling.Hint(l.Stem(), func(yield func(string) bool) {
			for _, name := range names {
				if !yield(name[strings.LastIndexAny(name, "/$")+1:]) {
					return
				}
			}
		})
	}
	for _, name := range slices.Concat(s.catalog.programNames(), s.catalog.libraryNames()) {
		if l.File == "" && path.Base(name) == l.Stem() {
			return fmt.Errorf("no class %s is on the class path; did you mean %s?", l.Class, binaryName(name))
		}
	}
	suggestion := cmp.Or(hint(s.catalog.programNames()), hint(s.catalog.libraryNames()))
	if l.File != "" {
		return fmt.Errorf("no class from %s is on the class path%s", l.File, suggestion)
	}
	return fmt.Errorf("no class %s is on the class path%s", l.Class, suggestion)
}

// inheritance is the end of a message about a missing method, if a superclass has that.
func (s *Session) inheritance(found finding) string {
	const deepest = 64 // the class path may hold a cycle
	if found.Line > 0 || found.BCI != location.Entry || found.IsGlob() {
		return ""
	}
	c := found.classes[0]
	for range deepest {
		if c = s.catalog.file(c.Super); c == nil {
			break
		}
		if found.Check([]*classfile.Class{c}) == nil {
			return fmt.Sprintf(" (it inherits %s.%s)", binaryName(c.Name), found.Method)
		}
	}
	return ""
}

// holds reports whether a class is in scope by its own name.
func (s *Session) holds(sc *scope, c *classfile.Class) bool {
	return sc.Holds(c) >= sc.least && (sc.library || !s.catalog.inLibrary(c.Name))
}

// methodsIn returns the methods of a loaded class that a scope names or that implement those.
func (s *Session) methodsIn(sc *scope, c *vm.Class) (methods []*vm.Method) {
	held := s.holds(sc, named(c))
	if !held && sc.abstract == nil {
		return nil
	}
	for i := range c.Methods {
		m := &c.Methods[i]
		if held && sc.Names(c.File, m.Method) && !(m.Hidden && sc.IsGlob()) {
			methods = append(methods, m)
		} else if slices.ContainsFunc(sc.abstract, func(a abstractMethod) bool { return a.isImplementedBy(m) }) {
			methods = append(methods, lambdaBody(m))
		}
	}
	return methods
}

// lambdaBody is the body that a lambda's generated method calls, or else the method itself.
func lambdaBody(m *vm.Method) *vm.Method {
	if !m.Class.Hidden || m.Code == nil {
		return m
	}
	for _, in := range m.Decoded().Instrs {
		if !in.Op.IsInvoke() || in.Op == bytecode.Invokedynamic {
			continue
		}
		callee := m.Class.File.Pool.Member(in.Index())
		if host := m.Class.Loader.Loaded(callee.Class); host != nil && strings.HasPrefix(callee.Name, "lambda$") {
			return cmp.Or(host.DeclaredMethod(callee.Name, callee.Descriptor), m)
		}
	}
	return m
}

// named is a loaded class's file under the class's name, which differs if the class is hidden.
func named(c *vm.Class) *classfile.Class {
	if !c.Hidden {
		return c.File
	}
	renamed := *c.File
	renamed.Name = c.Name
	return &renamed
}

func (a abstractMethod) isImplementedBy(m *vm.Method) bool {
	if m.Name != a.name || m.IsStatic() || m.Flags.Has(classfile.Bridge) || !descends(m.Class, a.class) {
		return false
	}
	// With generics, a bridge has the descriptor and calls the method that was written.
	bridge := m.Class.DeclaredMethod(a.name, a.descriptor)
	if bridge == nil || !bridge.Flags.Has(classfile.Bridge) || bridge.Code == nil {
		return bridge == m
	}
	return sitesWhere(bridge, func(index int) bool {
		in := bridge.Decoded().Instrs[index]
		return in.Op.IsInvoke() && in.Op != bytecode.Invokedynamic && m.Class.File.Pool.Member(in.Index()).Descriptor == m.Descriptor
	}) != nil
}

func descends(c *vm.Class, ancestor string) bool {
	return c != nil && (c.Name == ancestor || descends(c.Super, ancestor) ||
		slices.ContainsFunc(c.Interfaces, func(i *vm.Class) bool { return descends(i, ancestor) }))
}
