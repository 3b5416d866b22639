package vm

import (
	"errors"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// rewrite replaces a Resolve instruction by one that takes the given number of operand slots.
func rewrite(in *interp.Instr, op interp.Op, pops int, a, b memory.Offset) {
	if in.Real != interp.Resolve {
		return // another thread was first
	}
	if in.Op == interp.Resolve {
		in.Op = op
	}
	in.Real = op
	in.Slot = in.Slot + int32(pops)*interp.SlotBytes
	in.A = int32(a)
	in.B = int32(b)
}

// resolve links an instruction that names a constant, on its first execution (JVMS 5.4.3).
func (t *Thread) resolve(method *Method, in *interp.Instr) error {
	from := method.Constants()
	index := classfile.Index(in.A)
	op := bytecode.Op(in.B)
	switch op {
	case bytecode.Ldc, bytecode.Ldc2W:
		return t.resolveLoad(from, index, in)
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield:
		return t.resolveAccess(method, op, index, in)
	case bytecode.Invokedynamic:
		return t.linkCallSite(method, method.IndexOf(t.top.Header().PC))
	case bytecode.Invokevirtual, bytecode.Invokespecial, bytecode.Invokestatic, bytecode.Invokeinterface:
		return t.resolveCall(from, op, index, in)
	}
	depth := len(t.upcalls)
	testsNull := (op == bytecode.Checkcast || op == bytecode.Instanceof) && t.top.Slot(in.Slot+interp.SlotBytes).Ref() == heap.Null
	class, err := t.ResolveClass(from, index)
	if err != nil && testsNull {
		return t.passNull(depth, err)
	} else if err != nil {
		return err
	}
	switch dimensions := int(in.B >> 8); op {
	case bytecode.New:
		switch {
		case class.Flags.Has(classfile.Abstract | classfile.Interface):
			return t.Throw("java/lang/InstantiationError", class.JavaName())
		case class == t.Known.Class && !from.Class.IsTrusted():
			return t.Throw(link.IllegalAccess, class.JavaName())
		case class.HasFinalizer():
			rewrite(in, interp.NewFinalized, 0, class.Offset, 0)
		default:
			rewrite(in, interp.New, 0, class.Offset, 0)
		}
	case bytecode.Anewarray:
		rewrite(in, interp.NewArray, 1, t.arrayOf(class).Offset, 0)
	case bytecode.Multianewarray:
		rewrite(in, interp.NewMultiArray, dimensions, class.Offset, memory.Offset(dimensions))
	case bytecode.Checkcast:
		rewrite(in, interp.CheckCast, 1, class.Offset, 0)
	default:
		rewrite(in, interp.InstanceOf, 1, class.Offset, 0)
	}
	return nil
}

// passNull completes a cast or test of null whose class cannot be resolved, since null needs no
// class. It has been tried all the same, or an instruction that sees only null would stay slow.
func (t *Thread) passNull(depth int, err error) error {
	pass := func(outcome error) error {
		if _, failed := t.machine.linkageErrorIn(outcome); failed {
			return t.finish(nil)
		}
		return outcome
	}
	if t.amendUpcall(depth, pass) {
		return err
	}
	return pass(err)
}

func (m *Machine) linkageErrorIn(err error) (exception heap.Ref, is bool) {
	thrown, ok := errors.AsType[Thrown](err)
	return thrown.Exception, ok && m.ClassOf(thrown.Exception).Extends(link.LinkageError)
}

// loadFrom loads a class that from names. A hidden class knows itself by the name in its file.
func (t *Thread) loadFrom(from ConstantPool, name string) (*Class, error) {
	if name == from.File.Name {
		return from.Class, nil
	}
	return t.LoadClass(from.Class.Loader, name)
}

// ResolveClass resolves a class constant. Once that has failed, it always fails in the same way (JVMS 5.4.3).
func (t *Thread) ResolveClass(from ConstantPool, index classfile.Index) (*Class, error) {
	if known, failed := from.Resolved(index); failed {
		return nil, t.throwAgain(t.Heap.Get(known.Value))
	}
	remember := func(err error) error {
		if exception, failed := t.machine.linkageErrorIn(err); failed {
			from.SetResolved(index, exception, true)
		}
		return err
	}
	depth := len(t.upcalls)
	class, err := t.loadFrom(from, from.File.Pool.ClassName(index))
	t.amendUpcall(depth, remember)
	if err == nil {
		err = t.linker().CheckClassAccess(from.Class, class)
	}
	return class, remember(err)
}

// throwAgain throws a copy of an exception, with the present stack trace.
func (t *Thread) throwAgain(exception heap.Ref) error {
	t.refuseIfDry()
	again := t.Heap.Clone(exception)
	t.resetThrowable(again)
	if cause := t.RefField(exception, "cause"); cause != exception {
		t.SetRefField(again, "cause", cause)
	}
	return Thrown{again}
}

func (t *Thread) resolveAccess(by *Method, op bytecode.Op, index classfile.Index, in *interp.Instr) error {
	field, err := t.linker().ResolveField(by, op, index)
	if err != nil {
		return err
	}
	static := field.IsStatic()
	put := op == bytecode.Putstatic || op == bytecode.Putfield
	access := accessOp(field.Descriptor[0], put)
	pops := 0
	if put {
		pops = classfile.Slots(field.Descriptor)
	}
	switch {
	case static:
		access += interp.GetStaticByte - interp.GetByte
	case put && field.IsReference():
		access = interp.PutRef
		pops = pops + 1
	default:
		pops++
	}
	rewrite(in, access, pops, memory.Offset(field.Offset), field.Class.Offset)
	return nil
}

func accessOp(descriptor byte, put bool) interp.Op {
	get, store := interp.Get32, interp.Put32
	switch descriptor {
	case 'Z':
		get = interp.GetByte
		store = interp.PutBool
	case 'B':
		get = interp.GetByte
		store = interp.PutByte
	case 'C':
		get = interp.GetChar
		store = interp.Put16
	case 'S':
		get = interp.GetShort
		store = interp.Put16
	case 'J', 'D':
		get = interp.Get64
		store = interp.Put64
	}
	if put {
		return store
	}
	return get
}

func (t *Thread) resolveCall(from ConstantPool, op bytecode.Op, index classfile.Index, in *interp.Instr) error {
	class, method, err := t.linker().ResolveMethod(from, index, op == bytecode.Invokestatic)
	if err != nil {
		return err
	}
	if class.PolymorphicMethod(method.Name) != nil {
		return t.linkPolymorphic(from, method, from.File.Pool.Member(index).Descriptor, in)
	}
	pops := method.Layout.ArgSlots
	switch {
	case op == bytecode.Invokestatic:
		rewrite(in, interp.InvokeStatic, pops, method.Offset, method.Class.Offset)
	case op == bytecode.Invokespecial:
		method, err = t.linker().SelectSpecial(from.Class, class, method)
		if err != nil {
			return err
		}
		rewrite(in, interp.InvokeDirect, pops, method.Offset, 0)
	case op == bytecode.Invokeinterface || method.Class.IsInterface() || !method.IsFinal() && !method.HasVTableEntry():
		if !from.Class.IsTrusted() {
			method = class.Inherited(method)
		}
		rewrite(in, interp.InvokeInterface, pops, method.Offset, class.Offset)
	case method.IsFinal():
		rewrite(in, interp.InvokeDirect, pops, method.Offset, 0)
	default:
		rewrite(in, interp.InvokeVirtual, pops, method.Offset, method.VTableEntry())
	}
	return nil
}
