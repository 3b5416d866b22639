package natives

// To Unsafe a static field has a null base and its address for an offset. HotSpot's base is the class,
// and these methods make up for the places where the JDK or a program counts on that.

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

func staticMemberBase(c *vm.Call) error {
	keepForCaller(c, c.ClassOfMirror(c.RefField(c.Ref(0), "clazz")))
	return c.ReturnRef(heap.Null)
}

// keepForCaller keeps a class loaded for good if the caller will have nothing of it but a field's address.
func keepForCaller(c *vm.Call, class *vm.Class) {
	const depth = 3
	seen := 0
	for frame := range c.Frames() {
		switch caller := frame.Method.Class.Name; {
		case caller == "sun/misc/Unsafe", caller == "java/lang/invoke/VarHandles" && c.Program.JDK.Release == 17:
			class.KeepForGood()
			return
		case seen == depth:
			return
		}
		seen++
	}
}

// staticFieldAt takes the place of a method with which JDK 17 finds the field of a VarHandle.
func staticFieldAt(c *vm.Call) error {
	for _, class := range c.Classes() {
		for slot, f := range class.Fields {
			if !f.IsStatic() || f.Addr(heap.Null) != memory.Addr(c.Long(1)) {
				continue
			}
			if err := c.Initialize(c.BootClass(fieldClass)); err != nil {
				return err
			}
			field, err := reflectField(c, class, slot)
			if err != nil {
				return err
			}
			return c.ReturnRef(field)
		}
	}
	return c.Throw("java/lang/InternalError", "no static field has that offset")
}
