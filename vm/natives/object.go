package natives

import (
	"encoding/binary"

	"example.com/vmdbg/vm"
)

func registerObject(table vm.Natives) {
	table.Define("java/lang/Object", vm.Natives{
		"getClass": func(c *vm.Call) error { return c.ReturnRef(c.ClassOf(c.This()).Mirror()) },
		"hashCode": func(c *vm.Call) error { return c.ReturnInt(c.IdentityHash(c.This())) },
		"clone":    cloneObject,
	})
	table["java/lang/String.intern"] = func(c *vm.Call) error { return c.ReturnRef(c.Intern(c.This())) }
	table["java/lang/StringUTF16.isBigEndian"] = vm.BoolConstant(binary.NativeEndian.Uint16([]byte{0, 1}) == 1)

	// A slot holds a number's bits whatever its type.
	sameBits := func(c *vm.Call) error { return c.Return(c.Arg(0)) }
	table.Define("java/lang/Float", vm.Natives{"floatToRawIntBits": sameBits, "intBitsToFloat": sameBits})
	table.Define("java/lang/Double", vm.Natives{"doubleToRawLongBits": sameBits, "longBitsToDouble": sameBits})
}

func cloneObject(c *vm.Call) error {
	class := c.ClassOf(c.This())
	if !class.IsArray() && (!class.IsSubtypeOf(c.BootClass("java/lang/Cloneable")) || class.Extends("java/lang/ref/Reference")) {
		return c.Throw("java/lang/CloneNotSupportedException", class.JavaName())
	}
	if err := c.Reserve(c.Heap.SizeOf(c.This())); err != nil {
		return err
	}
	return c.ReturnNew(c.Heap.Clone(c.This()))
}
