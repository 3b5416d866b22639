package hang

// This file spells and evaluates the simple expressions of the bytecode, such as this.forks[left]. Their
// values come from the frame as it is now.

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

type site = code.Site

// spell writes the expression that an instruction ends, or returns "" if it is not a simple one.
func spell(s site, nesting int) string {
	part := func(n int) string {
		if at, ok := s.Operand(n); ok && nesting < code.MaxNesting {
			return spell(at, nesting+1)
		}
		return ""
	}
	after := func(base, suffix string) string {
		if base == "" {
			return ""
		}
		return strings.TrimPrefix(base+inspect.UTF8(suffix), "this.")
	}
	in := s.Instr()
	switch {
	case code.IsLoad(in.Op):
		return localName(s, int(in.A))
	case in.Op == bytecode.Sipush:
		return fmt.Sprint(in.A)
	case in.Op == bytecode.Getstatic:
		return shortClass(s.Member().Class) + "." + inspect.UTF8(s.Member().Name)
	case in.Op == bytecode.Getfield:
		return after(part(0), "."+s.Member().Name)
	case in.Op == bytecode.Arraylength:
		return after(part(0), ".length")
	case code.IsArrayLoad(in.Op) && part(1) != "":
		return after(part(0), "["+part(1)+"]")
	case s.IsQuery():
		return after(part(0), "."+s.Member().Name+"()")
	}
	return ""
}

func localName(at site, slot int) string {
	if v, ok := at.Variable(slot); ok {
		return inspect.UTF8(v.Name)
	}
	if slot == 0 && !at.Method.IsStatic() {
		return "this"
	}
	return fmt.Sprint("slot", slot)
}

func localRef(f vm.Frame, slot int) heap.Ref {
	locals := f.Locals()
	if slot < len(locals) && locals[slot].Kind == bytecode.Reference {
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

// evaluate is the value that the expression which an instruction ends would have now.
func (j *jdk) evaluate(f vm.Frame, s site, nesting int) (v inspect.Variable, ok bool) {
	part := func(n int) (inspect.Variable, bool) {
		if at, ok := s.Operand(n); ok && nesting < code.MaxNesting {
			return j.evaluate(f, at, nesting+1)
		}
		return v, false
	}
	in := s.Instr()
	switch {
	case code.IsLoad(in.Op):
		return loadLocal(f, s)
	case in.Op == bytecode.Sipush:
		return inspect.Variable{Descriptor: "I", Slot: interp.IntSlot(in.A)}, true
	case in.Op == bytecode.Getstatic:
		return j.read(s.Field(), heap.Null)
	case in.Op != bytecode.Getfield && in.Op != bytecode.Arraylength && !code.IsArrayLoad(in.Op) && !s.IsQuery():
		return v, false
	}
	base, ok := part(0)
	if !ok || base.Object() == heap.Null {
		return v, false
	}
	// A variable may have changed since the instruction ran, so nothing about its class is assumed.
	object := base.Object()
	class := j.ClassOf(object)
	switch {
	case in.Op == bytecode.Getfield:
		return j.read(s.Field(), object)
	case s.IsQuery():
		if read, ok := code.Getter(class.FindMethod(s.Member().Name, s.Member().Descriptor)); ok {
			return j.read(read.Field(), object)
		}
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

func loadLocal(f vm.Frame, at site) (inspect.Variable, bool) {
	load := at.Instr()
	descriptor := []string{"I", "J", "F", "D", "Ljava/lang/Object;"}[load.Op-bytecode.Iload]
	locals := f.Locals()
	slot := int(load.A)
	if slot >= len(locals) || locals[slot].Kind != bytecode.KindOf(descriptor) {
		return inspect.Variable{}, false
	}
	if v, ok := at.Variable(slot); ok && descriptor == "I" && slices.Contains([]string{"Z", "C"}, v.Descriptor) {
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
