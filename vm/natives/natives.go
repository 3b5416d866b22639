// Package natives implements the JDK's native methods, one file for each class or small family.
// Those that reach the outside world are in outside, and those that only calculate in compute.
//
// Where releases differ, the table has an entry for each name or descriptor, so that a body never
// asks which release it serves.
//
// It is not offered as API.
package natives

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/natives/compute"
	"example.com/vmdbg/vm/natives/outside"
)

// All builds the table for one machine. Some bodies keep state, so machines cannot share one.
func All() vm.Natives {
	table := vm.Natives{}
	for _, register := range []func(vm.Natives){
		registerObject, registerSystem, registerProperties, registerVM, registerSignal, registerUnsafe,
		registerClass, registerMembers, registerAccessors, registerArray, registerConstantPool,
		registerClassLoader, registerModule, registerLibraries, registerCallers,
		registerStackWalker, registerManagement, registerThreadBean, registerSystemBean,
		registerThreadUsage, registerCollectorBean, registerVMOptions, registerDiagnosticCommands,
		registerThread, registerThrowable, registerReference, registerInvoke, registerInstrument, registerToolRequests,
		outside.Register, compute.Register,
	} {
		register(table)
	}
	return table
}

// refuse is a method of a feature that vmdbg does not have.
func refuse(feature string) vm.Native {
	return func(c *vm.Call) error {
		return c.Throwf("java/lang/UnsupportedOperationException", "vmdbg does not support %s (%s.%s)",
			feature, c.Callee.Class.JavaName(), c.Callee.Name)
	}
}

func throwIllegalArgument(c *vm.Call, message string) error {
	return c.Throw("java/lang/IllegalArgumentException", message)
}

// classArg is parameter i, a java.lang.Class that is not null.
func classArg(c *vm.Call, i int) *vm.Class { return c.ClassOfMirror(c.Ref(i)) }

// nameOrNull makes a String of class file text, unless that is absent.
func nameOrNull(c *vm.Call, name string) heap.Ref {
	if name == "" {
		return heap.Null
	}
	return c.InternName(name)
}

// bytesOrNull copies an attribute into a byte[], unless it is absent.
func bytesOrNull(c *vm.Call, attribute []byte) heap.Ref {
	if attribute == nil {
		return heap.Null
	}
	return c.NewBytes(attribute)
}

func stringArray(c *vm.Call, texts []string) heap.Ref {
	return vm.ArrayOf(c, "java/lang/String", texts, c.NewString)
}

// prepareThen runs next once prepare has succeeded. Only prepare is tried again, so the native
// method may have had effects already.
func prepareThen(c *vm.Call, prepare, next vm.Native) error {
	if err := prepare(c); err != nil {
		return c.Then(err, func(c *vm.Call) error { return prepareThen(c, prepare, next) })
	}
	return next(c)
}

// construct runs a constructor on a new object and goes on with then. The class must be initialised.
func construct(c *vm.Call, constructor *vm.Method, args []interp.Slot, then func(c *vm.Call, object, thrown heap.Ref) error) error {
	return runConstructor(c, constructor, c.Heap.New(constructor.Class.Offset), args, then)
}

func runConstructor(c *vm.Call, constructor *vm.Method, object heap.Ref, args []interp.Slot, then func(c *vm.Call, object, thrown heap.Ref) error) error {
	root := c.Heap.NewHandle(object)
	return c.Invoke(constructor, append(vm.Refs(object), args...), func(c *vm.Call, _ interp.Slot, thrown heap.Ref) error {
		defer c.Heap.FreeHandle(root)
		return then(c, c.Heap.Get(root), thrown)
	})
}

// returnNew makes a new object the method's result. The class must be initialised.
func returnNew(c *vm.Call, constructor *vm.Method, args ...interp.Slot) error {
	return construct(c, constructor, args, returnMade)
}

// returnMade makes the outcome of a constructor the method's.
func returnMade(c *vm.Call, object, thrown heap.Ref) error {
	if thrown != heap.Null {
		return vm.Thrown{Exception: thrown}
	}
	return c.ReturnRef(object)
}

// returnBuffer makes a direct ByteBuffer over memory that it does not own the method's result.
func returnBuffer(c *vm.Call, start memory.Addr, size int) error {
	class := c.BootClass("java/nio/DirectByteBuffer")
	constructor := class.DeclaredMethod("<init>", "(JJ)V")
	if constructor == nil {
		constructor = class.DeclaredMethod("<init>", "(JI)V")
	}
	return prepareThen(c,
		func(c *vm.Call) error { return c.Initialize(class) },
		func(c *vm.Call) error { return returnNew(c, constructor, interp.Slot(start), interp.Slot(size)) })
}
