package graph

// Some objects are known while the code is made: those in static final fields and in the constant
// pool, and what their final fields hold where nothing can change those. They move, so the code still
// loads them, but it need not check them.

import (
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// root loads a handle whose object never changes.
func (b *builder) root(handle int32) slot {
	object := b.machine.Heap.Get(heap.Handle(handle))
	if object == heap.Null {
		return holding(constant(b, 0))
	}
	s := holding(b.fixed(ssa.InSpace, nil, handle))
	s.facts = b.factsOfConstant(object)
	return s
}

func (b *builder) factsOfConstant(object heap.Ref) facts {
	return facts{class: b.machine.ClassOf(object), likely: object, isConstant: true, nonNull: true}
}

func (b *builder) getStatic(f *vm.Field) {
	b.checkInitialized(f.Class)
	// System.setOut and its like change final fields.
	isSettled := f.IsSetOnce() && f.Class.State == vm.Initialized && f.Class.Name != "java/lang/System"
	switch {
	case isSettled && f.IsReference():
		b.result(b.root(b.instr.A))
	case isSettled:
		b.result(holding(b.Constant(typeOf(f.Descriptor), f.Get(heap.Null).Long())))
	default:
		b.result(b.read(loadOfField(f), nil, nil, facts{}))
	}
}

// settledField reads a field that will never change, of a known object. Zero may be that of a constructor that is under way.
func (b *builder) settledField(object slot, f *vm.Field) (value slot, ok bool) {
	if !object.isConstant || f == nil || !staysFinal(f) || !object.class.IsSubtypeOf(f.Class) || b.ForStepper {
		return slot{}, false
	}
	held := f.Get(object.likely)
	if !f.IsReference() {
		return holding(b.Constant(typeOf(f.Descriptor), held.Long())), held != 0
	}
	if held.Ref() == heap.Null {
		return slot{}, false
	}
	value = holding(b.fixed(ssa.InObject, object.value, int32(f.Offset)))
	value.facts = b.factsOfConstant(held.Ref())
	return value, true
}

// staysFinal holds for the final fields that neither reflection nor the JDK changes: those of lambdas
// and of handles. A method handle's form is replaced when the handle becomes hot.
func staysFinal(f *vm.Field) bool {
	isHandle := f.Class.Extends("java/lang/invoke/MethodHandle") || f.Class.Extends("java/lang/invoke/VarHandle")
	return f.Flags.Has(classfile.Final) && (f.Class.Hidden || isHandle && f.Name != "form")
}
