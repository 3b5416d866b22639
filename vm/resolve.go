package vm

import (
	"errors"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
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
	from := method.Class
	index := classfile.Index(in.A)
	op := bytecode.Op(in.B)
	switch op {
	case bytecode.Ldc, bytecode.Ldc2W:
		return t.resolveLoad(from, index, in)
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield:
		return t.resolveAccess(method, op, index, in)
	case bytecode.Invokedynamic:
		return t.linkCallSite(method, method.indexOf(t.top.Header().PC))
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
		case class == t.known.class && !from.trusted:
			return t.Throw(illegalAccess, class.JavaName())
		case class.finalizable:
			rewrite(in, interp.NewFinalized, 0, class.Offset, 0)
		default:
			rewrite(in, interp.New, 0, class.Offset, 0)
		}
	case bytecode.Anewarray:
		rewrite(in, interp.NewArray, 1, class.ArrayClass().Offset, 0)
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
		if _, failed := t.linkageErrorIn(outcome); failed {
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
	return thrown.Exception, ok && m.ClassOf(thrown.Exception).Extends(linkageError)
}

// loadFrom loads a class that from names. A hidden class knows itself by the name in its file.
func (t *Thread) loadFrom(from *Class, name string) (*Class, error) {
	if name == from.File.Name {
		return from, nil
	}
	return t.LoadClass(from.Loader, name)
}

// ResolveClass resolves a class constant. Once that has failed, it always fails in the same way (JVMS 5.4.3).
func (t *Thread) ResolveClass(from *Class, index classfile.Index) (*Class, error) {
	if known, failed := from.constants[index]; failed {
		return nil, t.throwAgain(t.Heap.Get(known.value))
	}
	remember := func(err error) error {
		if exception, failed := t.linkageErrorIn(err); failed {
			from.setConstant(index, exception, true)
		}
		return err
	}
	depth := len(t.upcalls)
	class, err := t.loadFrom(from, from.File.Pool.ClassName(index))
	t.amendUpcall(depth, remember)
	if err == nil {
		err = t.checkClassAccess(from, class)
	}
	return class, remember(err)
}

// throwAgain throws a copy of an exception, with the present stack trace.
func (t *Thread) throwAgain(exception heap.Ref) error {
	again := t.Heap.Clone(exception)
	t.resetThrowable(again)
	if cause := t.RefField(exception, "cause"); cause != exception {
		t.SetRefField(again, "cause", cause)
	}
	return Thrown{again}
}

func (t *Thread) resolveAccess(by *Method, op bytecode.Op, index classfile.Index, in *interp.Instr) error {
	from := by.Class
	ref := from.File.Pool.Member(index)
	class, err := t.ResolveClass(from, ref.ClassIndex)
	if err != nil {
		return err
	}
	field := class.FindField(ref.Name, ref.Descriptor)
	if field == nil || field.Injected {
		return t.Throw("java/lang/NoSuchFieldError", ref.Name)
	}
	if err := t.checkMemberAccess(from, class, field.Class, field.Flags, "field", field.String); err != nil {
		return err
	}
	if err := t.agreeOnMember(from, field.Class, "field", ref.Name, ref.Descriptor); err != nil {
		return err
	}
	static, put := op == bytecode.Getstatic || op == bytecode.Putstatic, op == bytecode.Putstatic || op == bytecode.Putfield
	switch {
	case field.IsStatic() != static:
		return t.Throwf(incompatibleChange, "Expected %s field %s", staticness(static), field)
	case put:
		if err := t.checkFinalWrite(by, field); err != nil {
			return err
		}
	}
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

func staticness(static bool) string {
	if static {
		return "static"
	}
	return "non-static"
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

// resolveMethod resolves a method constant (JVMS 5.4.3.3 and 5.4.3.4), and gives the class that it names too.
func (t *Thread) resolveMethod(from *Class, index classfile.Index, static bool) (*Class, *Method, error) {
	pool := &from.File.Pool
	ref := pool.Member(index)
	class, err := t.ResolveClass(from, ref.ClassIndex)
	if err != nil {
		return nil, nil, err
	}
	if class.IsInterface() != (pool.Tag(index) == classfile.TagInterfaceMethodref) {
		if class.IsInterface() {
			return nil, nil, t.Throwf(incompatibleChange, "Found interface %s, but class was expected", class.JavaName())
		}
		return nil, nil, t.Throwf(incompatibleChange, "Found class %s, but interface was expected", class.JavaName())
	}
	method := class.PolymorphicMethod(ref.Name)
	polymorphic := method != nil
	if !polymorphic {
		method = class.FindMethod(ref.Name, ref.Descriptor)
	}
	if method == nil || method.Name == "<init>" && method.Class != class {
		return nil, nil, t.Throwf("java/lang/NoSuchMethodError", "'%s'", Signature(class, ref.Name, ref.Descriptor))
	}
	if err := t.checkMethodAccess(from, class, method); err != nil {
		return nil, nil, err
	}
	if method.IsStatic() != static {
		return nil, nil, t.Throwf(incompatibleChange, "Expected %s method '%s'", staticness(static), method.Signature())
	}
	if polymorphic {
		return class, method, nil
	}
	return class, method, t.agreeOnMember(from, method.Class, "method", ref.Name, ref.Descriptor)
}

func (t *Thread) resolveCall(from *Class, op bytecode.Op, index classfile.Index, in *interp.Instr) error {
	class, method, err := t.resolveMethod(from, index, op == bytecode.Invokestatic)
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
		method, err = t.selectSpecial(from, class, method)
		if err != nil {
			return err
		}
		rewrite(in, interp.InvokeDirect, pops, method.Offset, 0)
	case op == bytecode.Invokeinterface || method.Class.IsInterface():
		rewrite(in, interp.InvokeInterface, pops, method.Offset, class.Offset)
	case method.IsFinal():
		rewrite(in, interp.InvokeDirect, pops, method.Offset, 0)
	default:
		rewrite(in, interp.InvokeVirtual, pops, method.Offset, method.vtableEntry())
	}
	return nil
}
