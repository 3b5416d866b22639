package vm

// The rare cases of instructions, and the native methods, that a dry run can take back.

import (
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

func (d *DryRun) slowPath(in *interp.Instr) (isPossible bool) {
	t := d.standIn
	switch in.Real {
	case interp.Resolve:
		return d.resolve(t.machine.methodOf(t.top), in)
	case interp.Native:
		return d.callNative(t.machine.methodOf(t.top))
	case interp.New:
		class := t.ClassAt(memory.Offset(in.A))
		return class.State == Initialized && t.Heap.FitsNursery(uint64(class.Record().Size)) && t.slowPath() == nil
	case interp.NewArray:
		size := t.ClassAt(memory.Offset(in.A)).Record().ArraySize(t.top.Slot(in.Slot).Int())
		return t.Heap.FitsNursery(size) && t.slowPath() == nil
	case interp.RemFloat, interp.RemDouble, interp.StoreRef, interp.CheckCast, interp.InstanceOf,
		interp.InvokeVirtual, interp.InvokeInterface, interp.LinkToVirtual: // These at most fill a cache.
		return t.slowPath() == nil
	default:
		return false
	}
}

// resolve links an instruction until Undo, since a seeded run notices which have been linked.
func (d *DryRun) resolve(method *Method, in *interp.Instr) (isPossible bool) {
	t := d.standIn
	d.save(t.Space.Addr(t.top.Header().PC), interp.InstrBytes)
	pool := &method.Constants().File.Pool
	index := classfile.Index(in.A)
	switch bytecode.Op(in.B) {
	case bytecode.Invokedynamic, bytecode.Ldc2W, bytecode.Multianewarray:
		return false
	case bytecode.Invokevirtual, bytecode.Invokestatic:
		if owner := pool.Member(index).Class; owner == "java/lang/invoke/MethodHandle" || owner == "java/lang/invoke/VarHandle" {
			return false
		}
	case bytecode.Ldc:
		if pool.Tag(index) == classfile.TagString {
			text, err := d.Literal(pool.String(index))
			rewrite(in, interp.Const, 0, memory.Offset(text), 0)
			return err == nil
		}
		if pool.Tag(index) != classfile.TagClass {
			return false
		}
	default:
	}
	return t.resolve(method, in) == nil
}

func (d *DryRun) callNative(method *Method) (isPossible bool) {
	t := d.standIn
	if !method.Class.IsTrusted() || !d.prepareNative(method) {
		return false
	}
	body := t.machine.natives.Find(method.Class.Name, method.Name, method.Descriptor)
	t.call.Callee = method
	if body == nil || body(&t.call) != nil {
		return false
	}
	*t.top.Slot(method.Layout.Operand(0)) = t.call.result
	t.advance()
	return true
}

// prepareNative saves what a native method of the JDK's will write, and reports whether that is all that it does.
func (d *DryRun) prepareNative(method *Method) (isPossible bool) {
	t := d.standIn
	argument := func(n int) interp.Slot { return *t.top.Slot(method.Layout.Local(n)) }
	switch method.Class.Name + "." + method.Name {
	case "java/lang/System.arraycopy":
		d.saveElements(argument(2).Ref(), argument(3).Int(), argument(4).Int())
		return true
	case "java/lang/Object.hashCode", "java/lang/System.identityHashCode": // The first call draws a number.
		return argument(0).Ref() == heap.Null || t.Heap.Header(argument(0).Ref()).HasHash()
	case "java/lang/Object.clone":
		return t.ClassOf(argument(0).Ref()).IsArray() && t.Heap.FitsNursery(t.Heap.SizeOf(argument(0).Ref()))
	case "java/lang/Object.getClass", "java/lang/Thread.currentThread", "java/lang/Thread.currentCarrierThread",
		"java/lang/Class.isInstance", "java/lang/Class.isAssignableFrom", "java/lang/Class.isArray",
		"java/lang/Class.isInterface", "java/lang/Class.isPrimitive", "java/lang/ref/Reference.refersTo0":
		return true
	}
	switch method.Class.Name {
	case "java/lang/Float", "java/lang/Double", "java/lang/Math", "java/lang/StrictMath", "java/lang/StringUTF16":
		return true
	case "jdk/internal/misc/Unsafe":
		reads := strings.HasPrefix(method.Name, "get") && strings.HasPrefix(method.Descriptor, "(Ljava/lang/Object;J)")
		return reads || strings.HasSuffix(method.Name, "Fence")
	}
	return false
}
