package debugger

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// lookups remembers what names have meant, since a condition asks again at each hit.
type lookups struct {
	variables map[site][]classfile.Variable
	classes   map[classLookup]string
}

type classLookup struct {
	from *vm.Class
	name string
}

// A frameScope is a frame as an expression sees it.
type frameScope struct {
	session    *Session
	thread     *vm.Thread
	frame      vm.Frame
	access     *access // that a watchpoint is about to report, if any
	watchpoint *breakpoint
	changing   func() // nil if history need not know
}

func (sc *frameScope) Changing() {
	if sc.changing != nil {
		sc.changing()
	}
}

func (sc *frameScope) Thread() *vm.Thread { return sc.thread }

func (sc *frameScope) Class() *vm.Class { return sc.frame.Method.Class }

func (sc *frameScope) Inspector() *inspect.Inspector { return sc.session.inspector }

func (sc *frameScope) variables() []classfile.Variable {
	cache, at := &sc.session.lookups, site{sc.frame.Method, sc.frame.Index}
	variables, known := cache.variables[at]
	if !known {
		if cache.variables == nil {
			cache.variables = map[site][]classfile.Variable{}
		}
		variables = variablesOf(sc.frame, sc.frame.Locals())
		for i := range variables {
			variables[i].Name = inspect.UTF8(variables[i].Name)
		}
		cache.variables[at] = variables
	}
	return variables
}

func (sc *frameScope) VariableNames() (names []string) {
	for _, v := range sc.variables() {
		names = append(names, v.Name)
	}
	return names
}

func (sc *frameScope) Variable(name string) (expr.Variable, bool) {
	for _, v := range sc.variables() {
		if v.Name != name {
			continue
		}
		found := expr.Variable{
			Descriptor: v.Descriptor, Slot: *sc.frame.Local(v.Slot),
			Erased: strings.HasPrefix(v.Signature, "T"), Guessed: v.Length == 0 && v.Descriptor == bytecode.Reference.Descriptor(),
		}
		if name != "this" {
			found.Store = sc.storing(func(f vm.Frame) *interp.Slot { return f.Local(v.Slot) })
		}
		return found, true
	}
	if name[0] != '$' {
		return expr.Variable{}, false
	}
	if n, err := strconv.Atoi(name[1:]); err == nil {
		return sc.operand(n)
	}
	v, found := sc.special(name)
	return expr.Variable{Descriptor: v.Descriptor, Slot: v.Slot, Erased: true}, found
}

// operand counts values from the bottom, as Session.Operands does.
func (sc *frameScope) operand(n int) (expr.Variable, bool) {
	for slot, operand := range sc.frame.Operands() {
		if descriptor := operand.Kind.Descriptor(); descriptor != "" {
			if n--; n < 0 {
				store := sc.storing(func(f vm.Frame) *interp.Slot { return f.Operand(slot) })
				return expr.Variable{Descriptor: descriptor, Slot: operand.Slot, Guessed: operand.Kind == bytecode.Reference, Store: store}, true
			}
		}
	}
	return expr.Variable{}, false
}

func (sc *frameScope) special(name string) (v inspect.Variable, found bool) {
	f, exception := sc.frame, sc.thread.Exception()
	switch {
	case name == "$exception":
		return inspect.Reference(exception), exception != heap.Null
	case name == "$thread":
		return inspect.Reference(sc.thread.Object()), true
	case name == "$result" && exception == heap.Null && f.Index >= 0 && isReturn(f.Method, f.Index):
		result := classfile.ResultOf(f.Method.Descriptor)
		return inspect.Variable{Descriptor: result, Slot: f.ReturnValue().Slot}, result != "V"
	case name == "$old" && sc.access != nil:
		return sc.access.old(), true
	case name == "$new" && sc.access != nil:
		return sc.access.next(), true
	}
	return v, false
}

// storing writes into the frame, which goes on in the interpreter: compiled code may have relied on the old value.
func (sc *frameScope) storing(slot func(vm.Frame) *interp.Slot) func(interp.Slot) {
	return func(value interp.Slot) {
		sc.refresh()
		sc.frame.Deoptimize()
		sc.refresh()
		*slot(sc.frame) = value
		sc.thread.Touch()
	}
}

// refresh finds the frame again after a change of tier.
func (sc *frameScope) refresh() {
	for f := range sc.thread.Frames() {
		if f.Height == sc.frame.Height {
			sc.frame = f
			return
		}
	}
}

func (sc *frameScope) Loaded(class string) *vm.Class {
	if c := sc.Class().Loader.Loaded(class); c != nil {
		return c
	}
	return sc.session.anyLoaded(class)
}

func (sc *frameScope) ClassFile(class string) *classfile.Class {
	if c := sc.Loaded(class); c != nil {
		return c.File
	}
	return sc.session.catalog.file(class)
}

// anyLoaded is the oldest class with an internal name, or nil.
func (s *Session) anyLoaded(class string) *vm.Class {
	if classes := s.loaded(binaryName(class)); classes != nil {
		return classes[0]
	}
	return nil
}

func (s *Session) classFile(class string) *classfile.Class {
	if c := s.anyLoaded(class); c != nil {
		return c.File
	}
	return s.catalog.file(class)
}

func (sc *frameScope) ResolveClass(name string) string {
	return sc.session.resolveClass(sc.Class(), name)
}

// resolveClass finds the class that a name means in another's source, or failing that anywhere.
func (s *Session) resolveClass(from *vm.Class, name string) string {
	key := classLookup{from, name}
	if s.lookups.classes[key] == "" {
		if s.lookups.classes == nil {
			s.lookups.classes = map[classLookup]string{}
		}
		s.lookups.classes[key] = s.findClass(from, name)
	}
	return s.lookups.classes[key]
}

func (s *Session) findClass(from *vm.Class, name string) string {
	internal := classfile.EncodeString(utf16.Encode([]rune(strings.ReplaceAll(name, ".", "/"))))
	var guesses []string
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		guesses = []string{internal}
		if outer := s.resolveClass(from, name[:dot]); outer != "" {
			guesses = append(guesses, outer+"$"+internal[strings.LastIndexByte(internal, '/')+1:])
		}
	} else {
		guesses = s.classesCalled(from, internal)
	}
	if i := slices.IndexFunc(guesses, func(class string) bool { return s.classFile(class) != nil }); i >= 0 {
		return guesses[i]
	}
	return ""
}

// classesCalled lists the classes that a simple name may mean, likeliest first. A class file has no
// imports, but its constants name the classes that it uses.
func (s *Session) classesCalled(from *vm.Class, name string) (guesses []string) {
	for outer := from.Name + "$"; outer != ""; outer = outer[:strings.LastIndexByte(outer[:len(outer)-1], '$')+1] {
		guesses = append(guesses, outer+name)
	}
	guesses = append(guesses, strings.TrimPrefix(from.Package()+"/"+name, "/"))
	if name == "" || unicode.IsLower(rune(name[0])) { // a package or a misspelt variable
		return guesses
	}
	consider := func(class string) {
		if outer, ok := strings.CutSuffix(class, name); ok && (outer == "" || strings.HasSuffix(outer, "/") || strings.HasSuffix(outer, "$")) {
			guesses = append(guesses, class)
		}
	}
	for i, pool := classfile.Index(1), &from.File.Pool; int(i) < pool.Len(); i++ {
		if pool.Tag(i) == classfile.TagClass {
			consider(pool.ClassName(i))
		}
	}
	guesses = append(guesses, "java/lang/"+name)
	for _, class := range s.catalog.programNames() {
		consider(class)
	}
	guesses = append(guesses, "java/util/"+name)
	for _, class := range s.catalog.libraryNames() {
		if strings.HasPrefix(class, "java/") && !strings.Contains(strings.TrimSuffix(class, name), "$") {
			consider(class)
		}
	}
	for _, c := range s.machine.Classes() {
		if !s.catalog.inLibrary(c.Name) {
			consider(c.Name)
		}
	}
	return guesses
}
