package hang

// Much that would be dear to record can be read from the code afterwards: which call took a lock,
// and what a loop's test looks at. The expressions here are those that compilers emit without a
// branch, such as this.forks[left]; their values come from the frame as it is now.

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// A site is one instruction.
type site struct {
	method *vm.Method
	index  int
}

func (s site) instr() bytecode.Instr { return s.method.Decoded().Instrs[s.index] }

func (s site) member() classfile.MemberRef { return s.method.File.Pool.Member(s.instr().Index()) }

func (s site) line() int {
	if s.method.Code == nil {
		return -1
	}
	return s.method.Code.LineAt(int(site{s.method, max(s.index, 0)}.instr().BCI))
}

func (s site) pops() int {
	pops, _ := bytecode.StackEffect(&s.method.File.Pool, s.instr())
	return pops
}

// operand is the instruction that pushed an operand of this one. Operand 0 is the deepest.
func (s site) operand(n int) (site, bool) {
	slot := int(s.instr().Depth) - s.pops() + n
	for at := (site{s.method, s.index - 1}); at.index >= 0; at.index-- {
		in := at.instr()
		pops, pushes := bytecode.StackEffect(&s.method.File.Pool, in)
		switch low := int(in.Depth) - pops; {
		case in.Depth < 0 || low+pushes <= slot:
			return site{}, false
		case low > slot, in.Op == bytecode.Checkcast:
		case in.Op == bytecode.Dup:
			slot = low
		default:
			return at, true
		}
	}
	return site{}, false
}

func isLoad(op bytecode.Op) bool { return op >= bytecode.Iload && op <= bytecode.Aload }

func isArrayLoad(op bytecode.Op) bool { return op >= bytecode.Iaload && op <= bytecode.Saload }

// maxNesting bounds how far an expression is followed.
const maxNesting = 8

// spell writes the expression that an instruction ends, or returns "" if it is not a simple one.
func (s site) spell(nesting int) string {
	part := func(n int) string {
		if at, ok := s.operand(n); ok && nesting < maxNesting {
			return at.spell(nesting + 1)
		}
		return ""
	}
	after := func(base, suffix string) string {
		if base == "" {
			return ""
		}
		return strings.TrimPrefix(base+inspect.UTF8(suffix), "this.")
	}
	switch in := s.instr(); {
	case isLoad(in.Op):
		return localName(s.method, int(in.A), int(in.BCI))
	case in.Op == bytecode.Sipush:
		return fmt.Sprint(in.A)
	case in.Op == bytecode.Getstatic:
		return shortClass(s.member().Class) + "." + inspect.UTF8(s.member().Name)
	case in.Op == bytecode.Getfield:
		return after(part(0), "."+s.member().Name)
	case in.Op == bytecode.Arraylength:
		return after(part(0), ".length")
	case isArrayLoad(in.Op) && part(1) != "":
		return after(part(0), "["+part(1)+"]")
	case s.isQuery():
		return after(part(0), "."+s.member().Name+"()")
	}
	return ""
}

func (s site) isVirtualCall() bool {
	op := s.instr().Op
	return op == bytecode.Invokevirtual || op == bytecode.Invokeinterface
}

// isQuery holds for a call of an instance method without arguments.
func (s site) isQuery() bool {
	return s.isVirtualCall() && strings.HasPrefix(s.member().Descriptor, "()")
}

func variableAt(m *vm.Method, slot, bci int) (classfile.Variable, bool) {
	for _, v := range m.Code.Variables() {
		if v.Slot == slot && v.Start <= bci && bci < v.Start+v.Length {
			return v, true
		}
	}
	return classfile.Variable{}, false
}

func localName(m *vm.Method, slot, bci int) string {
	if v, ok := variableAt(m, slot, bci); ok {
		return inspect.UTF8(v.Name)
	}
	if slot == 0 && !m.IsStatic() {
		return "this"
	}
	return fmt.Sprint("slot", slot)
}

func localRef(f vm.Frame, slot int) heap.Ref {
	if locals := f.Locals(); slot < len(locals) && locals[slot].Kind == bytecode.Reference {
		return locals[slot].Slot.Ref()
	}
	return heap.Null
}

func localRefs(f vm.Frame) (refs []heap.Ref) {
	for _, local := range f.Locals() {
		if local.Kind == bytecode.Reference && local.Slot.Ref() != heap.Null {
			refs = append(refs, local.Slot.Ref())
		}
	}
	return refs
}

// classAt is the class that a member instruction names, if it has been loaded.
func (j *jdk) classAt(s site) *vm.Class {
	from, name := s.method.Class, s.member().Class
	if name == from.Name {
		return from
	}
	if c := from.Loader.Loaded(name); c != nil {
		return c
	}
	return j.Boot.Loaded(name)
}

func (j *jdk) fieldAt(s site) *vm.Field {
	field := j.classAt(s).FindField(s.member().Name, s.member().Descriptor)
	if field == nil || field.IsStatic() != (s.instr().Op == bytecode.Getstatic) {
		return nil
	}
	return field
}

// evaluate is the value that the expression which an instruction ends would have now.
func (j *jdk) evaluate(f vm.Frame, s site, nesting int) (v inspect.Variable, ok bool) {
	part := func(n int) (inspect.Variable, bool) {
		if at, ok := s.operand(n); ok && nesting < maxNesting {
			return j.evaluate(f, at, nesting+1)
		}
		return v, false
	}
	in := s.instr()
	switch {
	case isLoad(in.Op):
		return loadLocal(f, in)
	case in.Op == bytecode.Sipush:
		return inspect.Variable{Descriptor: "I", Slot: interp.IntSlot(in.A)}, true
	case in.Op == bytecode.Getstatic:
		return j.read(j.fieldAt(s), heap.Null)
	case in.Op != bytecode.Getfield && in.Op != bytecode.Arraylength && !isArrayLoad(in.Op) && !s.isQuery():
		return v, false
	}
	base, ok := part(0)
	if !ok || base.Object() == heap.Null {
		return v, false
	}
	// A variable may have changed since the instruction ran, so nothing about its class is assumed.
	switch object, class := base.Object(), j.ClassOf(base.Object()); {
	case in.Op == bytecode.Getfield:
		return j.read(j.fieldAt(s), object)
	case s.isQuery():
		return j.read(j.fieldReturnedBy(class, s.member()), object)
	case !class.IsArray():
	case in.Op == bytecode.Arraylength:
		return inspect.Variable{Descriptor: "I", Slot: interp.IntSlot(int32(j.Heap.Length(object)))}, true
	default:
		if i, ok := part(1); ok && i.Slot.Int() >= 0 && int(i.Slot.Int()) < j.Heap.Length(object) {
			element := class.Element.Descriptor()
			at := j.Heap.Addr(object) + heap.ElementsOffset + memory.Addr(i.Slot.Int())*memory.Addr(vm.SizeOfType(element[0]))
			return inspect.Variable{Descriptor: element, Slot: vm.Load(at, element[0])}, true
		}
	}
	return v, false
}

func loadLocal(f vm.Frame, load bytecode.Instr) (inspect.Variable, bool) {
	descriptor := []string{"I", "J", "F", "D", "Ljava/lang/Object;"}[load.Op-bytecode.Iload]
	locals, slot := f.Locals(), int(load.A)
	if slot >= len(locals) || locals[slot].Kind != bytecode.KindOf(descriptor) {
		return inspect.Variable{}, false
	}
	if v, ok := variableAt(f.Method, slot, int(load.BCI)); ok && descriptor == "I" && slices.Contains([]string{"Z", "C"}, v.Descriptor) {
		descriptor = v.Descriptor
	}
	return inspect.Variable{Descriptor: descriptor, Slot: locals[slot].Slot}, true
}

func (j *jdk) read(field *vm.Field, object heap.Ref) (inspect.Variable, bool) {
	if field == nil || !field.IsStatic() && !j.ClassOf(object).IsSubtypeOf(field.Class) {
		return inspect.Variable{}, false
	}
	return inspect.Variable{Descriptor: field.Descriptor, Slot: field.Get(object)}, true
}

// fieldReturnedBy is the field that a getter returns, or nil for any other method.
func (j *jdk) fieldReturnedBy(class *vm.Class, called classfile.MemberRef) *vm.Field {
	method := class.FindMethod(called.Name, called.Descriptor)
	if method == nil {
		return nil
	}
	if code := method.Decoded().Instrs; len(code) == 3 && code[0].Op == bytecode.Aload && code[1].Op == bytecode.Getfield {
		return j.fieldAt(site{method, 1})
	}
	return nil
}
