package debugger

// A watchpoint is probes on the instructions that could make its access: those that name its field,
// or those that load or store its type of element. At each, a filter looks at the operands. Methods
// without such an instruction are not touched.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// An Access is the read or write that a watchpoint has stopped before.
type Access struct {
	Target string `json:"target"`        // such as Account#3.balance, Config.limit or int[]#7[2]
	Old    *Value `json:"old,omitempty"` // nil if the field's class has yet to be initialised
	New    *Value `json:"new,omitempty"` // nil for a read
}

// An access reads the frame anew each time, since a call in a condition may move objects.
type access struct {
	target    func() string
	old, next func() inspect.Variable // next is old for a read
	writes    bool
	unborn    bool // the field has no value yet
}

func (s *Session) describeAccess(a *access) *Access {
	described := &Access{Target: a.target()}
	if !a.unborn {
		described.Old = new(s.value(a.old()))
	}
	if a.writes {
		described.New = new(s.value(a.next()))
	}
	return described
}

// A watchedField is named by strings, which outlast a restart.
type watchedField struct {
	class, name, descriptor string
	static                  bool
}

func (s *Session) prepareWatch(b *breakpoint) error {
	b.reason = ReasonWatch
	b.request.Write = b.request.Write || !b.request.Read
	x, err := expr.Parse(b.request.Location)
	if err != nil {
		return err
	}
	scope, err := s.scopeOf(s.selected)
	if dot := strings.LastIndexByte(x.String(), '.'); dot > 0 && className.MatchString(x.String()) {
		first, _, _ := strings.Cut(x.String(), ".")
		if err != nil || !expr.IsVariable(scope, first) {
			if field, err := s.fieldNamed(x.String()[:dot], x.String()[dot+1:]); !errors.Is(err, errFieldOfValue) {
				s.watchField(b, field)
				return err
			}
		}
	}
	if err != nil {
		return err
	}
	if x.Calls() {
		return errors.New("a watched expression cannot have a call; print it, and watch the object by its number")
	}
	target, err := x.Target(context.Background(), scope)
	if err != nil {
		return err
	}
	if target.Object != heap.Null {
		b.object = ObjectID(s.inspector.ID(target.Object))
	}
	if f := target.Field; f == nil {
		b.request.Location = fmt.Sprintf("%s[%d]", s.inspector.Name(target.Object), target.Index)
		s.watchElement(b, s.machine.ClassOf(target.Object).Name[1], target.Index)
	} else {
		if b.request.Location = inspect.UTF8(f.String()); !f.IsStatic() {
			b.request.Location = s.inspector.Name(target.Object) + "." + inspect.UTF8(f.Name)
		}
		s.watchField(b, newWatchedField(f.Class.Name, f.Field))
	}
	return nil
}

func newWatchedField(class string, f *classfile.Field) watchedField {
	return watchedField{strings.Clone(class), strings.Clone(f.Name), strings.Clone(f.Descriptor), f.Flags.Has(classfile.Static)}
}

// errFieldOfValue says that a name such as Config.current.size goes through a static field.
var errFieldOfValue = errors.New("not a class")

func (s *Session) fieldNamed(class, name string) (watchedField, error) {
	found, err := s.classNamed(class)
	if dot := strings.LastIndexByte(class, '.'); err == nil && found.doubt != nil && dot > 0 {
		if _, err := s.fieldNamed(class[:dot], class[dot+1:]); err == nil || errors.Is(err, errFieldOfValue) {
			return watchedField{}, errFieldOfValue
		}
	}
	if err = errors.Join(err, found.doubt); err != nil {
		return watchedField{}, err
	}
	var fields []watchedField
	var names []string
	for _, c := range found.classes {
		owner, f := s.declarerOf(c.Name, func(f *classfile.Field) bool {
			names = append(names, inspect.UTF8(f.Name))
			return inspect.UTF8(f.Name) == name
		})
		if f != nil && f.ConstantValue != 0 && f.Flags.Has(classfile.Final) {
			return watchedField{}, fmt.Errorf("%s.%s is a constant: the compiler has copied its value to where it is used", class, name)
		} else if f != nil && !slices.Contains(fields, newWatchedField(owner, f)) {
			fields = append(fields, newWatchedField(owner, f))
		}
	}
	switch len(fields) {
	case 0:
		return watchedField{}, fmt.Errorf("%s has no field %s%s", class, name, spelling.Hint(name, slices.Values(names)))
	case 1:
		return fields[0], nil
	}
	return watchedField{}, fmt.Errorf("%s may be %s or %s; give its package", class, binaryName(fields[0].class), binaryName(fields[1].class))
}

// declarerOf resolves a field among class files, so that no class need be loaded.
func (s *Session) declarerOf(class string, wanted func(*classfile.Field) bool) (string, *classfile.Field) {
	for c := range expr.Supertypes(class, s.classFile) {
		for i := range c.Fields {
			if wanted(&c.Fields[i]) {
				return c.Name, &c.Fields[i]
			}
		}
	}
	return "", nil
}

// watchedOps lists the opcodes that a request is for.
func (b *breakpoint) watchedOps(read, write bytecode.Op) (ops []bytecode.Op) {
	if b.request.Read {
		ops = append(ops, read)
	}
	if b.request.Write {
		ops = append(ops, write)
	}
	return ops
}

// sitesOfOps lists a class's instructions that have one of some opcodes and are chosen.
func sitesOfOps(c *vm.Class, ops []bytecode.Op, chosen func(bytecode.Instr) bool) (sites []site) {
	for i := range c.Methods {
		m := &c.Methods[i]
		if m.Code == nil || !slices.ContainsFunc(ops, func(op bytecode.Op) bool { return bytes.IndexByte(m.Code.Bytes, byte(op)) >= 0 }) {
			continue
		}
		sites = append(sites, sitesWhere(m, func(index int) bool {
			in := m.Decoded().Instrs[index]
			return slices.Contains(ops, in.Op) && chosen(in)
		})...)
	}
	return sites
}

func (s *Session) watchField(b *breakpoint, field watchedField) {
	ops := b.watchedOps(bytecode.Getfield, bytecode.Putfield)
	if field.static {
		ops = b.watchedOps(bytecode.Getstatic, bytecode.Putstatic)
	}
	isField := func(f *classfile.Field) bool { return f.Name == field.name && f.Descriptor == field.descriptor }
	b.field = &field
	b.sitesIn = func(c *vm.Class) (sites []site) {
		if c.Name == field.class {
			sites = s.unsafeSites(b, c.FindField(field.name, field.descriptor))
		}
		var refs []classfile.Index
		for i, pool := classfile.Index(1), &c.File.Pool; int(i) < pool.Len(); i++ {
			if pool.Tag(i) == classfile.TagFieldref && pool.Member(i).Name == field.name && pool.Member(i).Descriptor == field.descriptor {
				if owner, _ := s.declarerOf(pool.Member(i).Class, isField); owner == field.class {
					refs = append(refs, i)
				}
			}
		}
		if refs == nil {
			return sites
		}
		return append(sites, sitesOfOps(c, ops, func(in bytecode.Instr) bool { return slices.Contains(refs, in.Index()) })...)
	}
	b.filters = append(b.filters, func(e *event) bool {
		if e.frame.Method.Code == nil {
			e.access = s.unsafeAccess(b, e.frame)
		} else {
			e.access = s.fieldAccess(b, field, e.frame)
		}
		return e.access != nil
	})
}

// operandFromTop points at a slot of the operand stack; the topmost is 1.
func operandFromTop(f vm.Frame, n int) *interp.Slot {
	return f.Operand(int(f.Method.Decoded().Instrs[f.Index].Depth) - n)
}

func (s *Session) isWatched(b *breakpoint, object heap.Ref) bool {
	if b.object == 0 {
		return object != heap.Null
	}
	watched, err := s.inspector.Object(int(b.object))
	return err == nil && object == watched
}

// superclassNamed is the class with a name that an object is an instance of, or nil.
func (s *Session) superclassNamed(object heap.Ref, name string) *vm.Class {
	class := s.machine.ClassOf(object)
	for class != nil && class.Name != name {
		class = class.Super
	}
	return class
}

func (s *Session) nameOfField(field watchedField, holder heap.Ref) string {
	if field.static {
		return simpleName(binaryName(field.class)) + "." + inspect.UTF8(field.name)
	}
	return s.inspector.Name(holder) + "." + inspect.UTF8(field.name)
}

// fieldAccess is nil if the frame's instruction is for another object.
func (s *Session) fieldAccess(b *breakpoint, field watchedField, f vm.Frame) *access {
	op := f.Method.Decoded().Instrs[f.Index].Op
	a, slots := &access{writes: op == bytecode.Putfield || op == bytecode.Putstatic}, 0
	if a.writes {
		slots = classfile.Slots(field.descriptor)
	}
	holder, class := func() heap.Ref { return heap.Null }, f.Method.Class.Loader.Loaded(field.class)
	if field.static {
		if class == nil {
			class = s.anyLoaded(field.class)
		}
		a.unborn = class == nil || class.State < vm.Initializing && class.DeclaredMethod("<clinit>", "") != nil
	} else {
		if holder = func() heap.Ref { return operandFromTop(f, slots+1).Ref() }; !s.isWatched(b, holder()) {
			return nil
		}
		class = s.superclassNamed(holder(), field.class)
	}
	a.target = func() string { return s.nameOfField(field, holder()) }
	a.old = func() inspect.Variable {
		v := inspect.Variable{Descriptor: field.descriptor}
		if declared := class.FindField(field.name, field.descriptor); declared != nil {
			v.Slot = declared.Get(holder())
		}
		return v
	}
	if a.next = a.old; a.writes {
		a.next = func() inspect.Variable {
			return inspect.Variable{Descriptor: field.descriptor, Slot: *operandFromTop(f, slots)}
		}
	}
	return a
}

func (s *Session) watchElement(b *breakpoint, kind byte, index int) {
	offset := bytecode.Op(strings.IndexByte("IJFDLBCS", strings.NewReplacer("Z", "B", "[", "L").Replace(string(kind))[0]))
	ops := b.watchedOps(bytecode.Iaload+offset, bytecode.Iastore+offset)
	b.sitesIn = func(c *vm.Class) []site {
		sites := sitesOfOps(c, ops, func(bytecode.Instr) bool { return true })
		if c.Name == "java/lang/System" {
			sites = append(sites, site{c.DeclaredMethod("arraycopy", ""), 0})
		}
		return sites
	}
	b.filters = append(b.filters, func(e *event) bool {
		if e.frame.Method.Code == nil {
			e.access = s.copyAccess(b, index, e.frame)
		} else {
			e.access = s.elementAccess(b, kind, index, e.frame)
		}
		return e.access != nil
	})
}

func (s *Session) readOfElement(array *interp.Slot, index int) *access {
	read := func() inspect.Variable { return s.inspector.Element(array.Ref(), index) }
	return &access{old: read, next: read, target: func() string { return fmt.Sprintf("%s[%d]", s.inspector.Name(array.Ref()), index) }}
}

func (s *Session) elementAccess(b *breakpoint, kind byte, index int, f vm.Frame) *access {
	slots := 0
	if f.Method.Decoded().Instrs[f.Index].Op >= bytecode.Iastore {
		slots = classfile.Slots(string(kind))
	}
	array := operandFromTop(f, slots+2)
	if int(operandFromTop(f, slots+1).Int()) != index || !s.isWatched(b, array.Ref()) {
		return nil
	}
	a := s.readOfElement(array, index)
	if a.writes = slots > 0; a.writes {
		a.next = func() inspect.Variable {
			return inspect.Variable{Descriptor: a.old().Descriptor, Slot: *operandFromTop(f, slots)}
		}
	}
	return a
}

// copyAccess looks at the arguments of System.arraycopy.
func (s *Session) copyAccess(b *breakpoint, index int, f vm.Frame) *access {
	from, start, to, toStart, count := f.Local(0), int(f.Local(1).Int()), f.Local(2), int(f.Local(3).Int()), int(f.Local(4).Int())
	covers := func(array *interp.Slot, start int) bool {
		return s.isWatched(b, array.Ref()) && index >= start && index < start+count
	}
	if from.Ref() == heap.Null || !s.machine.ClassOf(from.Ref()).IsArray() || start < 0 || start+count > s.machine.Heap.Length(from.Ref()) {
		return nil // it will throw
	}
	switch {
	case b.request.Write && covers(to, toStart):
		a := s.readOfElement(to, index)
		a.writes, a.next = true, s.readOfElement(from, index-toStart+start).old
		return a
	case b.request.Read && covers(from, start):
		return s.readOfElement(from, index)
	}
	return nil
}
