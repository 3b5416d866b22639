package vm

import (
	"fmt"
	"math"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// slowPath deals with the top frame's instruction, which the interpreter's loop has given up on. It
// carries it out, throws, or removes the obstacle and leaves it for another attempt.
func (t *Thread) slowPath() error {
	t.top.Header().Method |= begun
	in := t.instrAt(t.top)
	first := t.top.Slot(in.Slot)
	second := func() interp.Slot { return *t.top.Slot(in.Slot - interp.SlotBytes) }
	switch op := in.Real; {
	case op == interp.Resolve:
		method := t.machine.methodOf(t.top)
		err := t.resolve(method, in)
		if err == nil {
			t.noteResolved(method)
		}
		return err
	case op == interp.Native:
		return t.runNative(t.machine.methodOf(t.top))
	case op == interp.InitSupers:
		return t.finish(t.initializeSupers(t.machine.methodOf(t.top).Class))
	case op == interp.RemFloat:
		*first = interp.FloatSlot(float32(math.Mod(float64(first.Float()), float64(second().Float()))))
		return t.finish(nil)
	case op == interp.RemDouble:
		*first = interp.DoubleSlot(math.Mod(first.Double(), t.top.Slot(in.Slot-2*interp.SlotBytes).Double()))
		return t.finish(nil)
	case op == interp.DivInt, op == interp.RemInt, op == interp.DivLong, op == interp.RemLong:
		return t.Throw("java/lang/ArithmeticException", "/ by zero")
	case op >= interp.GetStaticByte && op <= interp.PutStatic64, op == interp.InvokeStatic:
		return t.Initialize(t.ClassAt(memory.Offset(in.B)))
	case op == interp.New, op == interp.NewFinalized, op == interp.NewArray, op == interp.NewMultiArray:
		return t.allocate(in)
	case op == interp.LockMethod:
		return t.lockMethod(in)
	case op == interp.ReturnSpecial:
		return t.returnLocked(in)
	case first.Ref() == heap.Null:
		return t.ThrowNull()
	case op == interp.Throw:
		return Thrown{first.Ref()}
	case op >= interp.LoadByte && op <= interp.StoreRef:
		return t.checkElement(in, first.Ref(), second().Int())
	case op == interp.CheckCast, op == interp.InstanceOf:
		if is, wanted := t.ClassOf(first.Ref()), t.ClassAt(memory.Offset(in.A)); !is.TestSubtype(wanted) && op == interp.CheckCast {
			return t.Throwf("java/lang/ClassCastException", "class %s cannot be cast to class %s (%s)",
				is.JavaName(), wanted.JavaName(), link.DescribePair(is, wanted))
		}
		return nil
	case op == interp.MonitorEnter:
		return t.finish(t.Lock(first.Ref()))
	case op == interp.MonitorExit:
		return t.finish(t.Unlock(first.Ref()))
	case op == interp.InvokeVirtual, op == interp.InvokeInterface, op == interp.LinkToVirtual:
		return t.fillDispatch(in, t.ClassOf(first.Ref()))
	}
	panic(fmt.Errorf("operation %d has no slow path", in.Real))
}

// finish completes the instruction unless err says otherwise.
func (t *Thread) finish(err error) error {
	if err == nil {
		t.advance()
	}
	return err
}

func (t *Thread) checkElement(in *interp.Instr, array heap.Ref, index int32) error {
	if length := t.Heap.Length(array); index < 0 || int(index) >= length {
		return t.Throwf("java/lang/ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d", index, length)
	}
	if value := t.ClassOf(t.top.Slot(in.Slot - 2*interp.SlotBytes).Ref()); !value.TestSubtype(t.ClassOf(array).Element) {
		return t.Throw("java/lang/ArrayStoreException", value.JavaName())
	}
	return nil
}

func (t *Thread) allocate(in *interp.Instr) (err error) {
	class := t.ClassAt(memory.Offset(in.A))
	result := t.top.Slot(in.Slot)
	var object heap.Ref
	switch in.Real {
	case interp.NewArray:
		if err = t.ReserveArray(class, result.Int()); err == nil {
			object = t.Heap.NewArray(class.Offset, result.Int())
		}
	case interp.NewMultiArray:
		lengths := make([]int32, in.B)
		for i := range lengths {
			lengths[i] = t.top.Slot(in.Slot - int32(i)*interp.SlotBytes).Int()
		}
		object, err = t.NewMultiArray(class, lengths)
	default:
		if err = t.Initialize(class); err == nil {
			err = t.Reserve(uint64(class.Record().Size))
		}
		if err == nil {
			object = t.Heap.New(class.Offset)
		}
	}
	if err != nil {
		return err
	}
	deliver := func(t *Thread, object heap.Ref) error {
		*t.top.Slot(in.Slot) = RefSlot(object)
		return t.finish(nil)
	}
	if class.HasFinalizer() {
		return t.registerFinalizer(object, deliver)
	}
	return deliver(t, object)
}

func (t *Thread) registerFinalizer(object heap.Ref, then func(*Thread, heap.Ref) error) error {
	return t.upcallKeeping(object, t.BootMethod("java/lang/ref/Finalizer", "register", ""), Refs(object),
		func(t *Thread, _ interp.Slot, object heap.Ref) error { return then(t, object) })
}

// Adopt goes on with an object that the native method has allocated, and first tells the JDK of it
// if it has a finalizer.
func (c *Call) Adopt(object heap.Ref, then func(*Call, heap.Ref) error) error {
	if !c.ClassOf(object).HasFinalizer() {
		return then(c, object)
	}
	return c.thread.registerFinalizer(object, func(t *Thread, object heap.Ref) error {
		return t.finishNative(func(c *Call) error { return then(c, object) })
	})
}

// ReturnNew adopts an object and makes it the result.
func (c *Call) ReturnNew(object heap.Ref) error { return c.Adopt(object, (*Call).ReturnRef) }

func (t *Thread) lockMethod(in *interp.Instr) error {
	object := t.top.Slot(in.Slot).Ref()
	if in.A != 0 {
		object = t.Heap.Get(heap.Handle(in.A))
	}
	t.top.Header().Locked = object
	return t.finish(t.Lock(object))
}

func (t *Thread) returnLocked(in *interp.Instr) error {
	if err := t.Unlock(t.top.Header().Locked); err != nil {
		return err
	}
	return t.leave(interp.ReturnMode(in.B).Narrow(*t.top.Slot(in.Slot)))
}

// fillDispatch selects the target of a call for the first receiver of its class.
func (t *Thread) fillDispatch(in *interp.Instr, receiver *Class) error {
	key := memory.Offset(in.A)
	if in.Real == interp.LinkToVirtual {
		key = *heap.Field[memory.Offset](t.Heap, t.top.Slot(in.A).Ref(), t.context.MemberTarget)
	}
	resolved := t.Method(key)
	required := resolved.Class
	if in.Real == interp.InvokeInterface {
		required = t.ClassAt(memory.Offset(in.B))
	}
	if !receiver.IsSubtypeOf(required) {
		return t.Throwf(link.IncompatibleChange, "Class %s does not implement the requested interface %s", receiver.JavaName(), required.JavaName())
	}
	selected, err := t.Select(receiver, resolved)
	if err != nil {
		return err
	}
	receiver.CacheSelection(resolved, selected, in.Real == interp.InvokeVirtual)
	return nil
}
