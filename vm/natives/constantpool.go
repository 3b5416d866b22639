package natives

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const constantPoolClass = "jdk/internal/reflect/ConstantPool"

// constant is an entry of a class's constant pool.
type constant struct {
	*classfile.Pool
	class *vm.Class
	index classfile.Index
}

func registerConstantPool(table vm.Natives) {
	number := func(c *vm.Call, k constant) error { return c.Return(interp.Slot(k.Bits(k.index))) }
	members := []classfile.Tag{classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref}
	table.Define(constantPoolClass, vm.Natives{
		"getSize0":     func(c *vm.Call) error { return c.ReturnInt(int32(classArg(c, 0).File.Pool.Len())) },
		"getTagAt0":    withConstant(func(c *vm.Call, k constant) error { return c.ReturnInt(int32(k.Tag(k.index))) }),
		"getIntAt0":    withConstant(number, classfile.TagInteger),
		"getLongAt0":   withConstant(number, classfile.TagLong),
		"getFloatAt0":  withConstant(number, classfile.TagFloat),
		"getDoubleAt0": withConstant(number, classfile.TagDouble),
		"getUTF8At0":   withConstant(func(c *vm.Call, k constant) error { return c.ReturnRef(c.NewName(k.Utf8(k.index))) }, classfile.TagUtf8),
		"getStringAt0": withConstant(func(c *vm.Call, k constant) error { return c.ReturnRef(c.InternName(k.String(k.index))) }, classfile.TagString),
		"getClassAt0": withConstant(func(c *vm.Call, k constant) error {
			class, err := c.LoadClass(k.class.Loader, k.ClassName(k.index))
			if err != nil {
				return err
			}
			return c.ReturnRef(class.Mirror())
		}, classfile.TagClass),
		"getClassAtIfLoaded0": withConstant(func(c *vm.Call, k constant) error {
			return returnClassOrNull(c, k.class.Loader.Loaded(k.ClassName(k.index)))
		}, classfile.TagClass),
		"getClassRefIndexAt0": withConstant(func(c *vm.Call, k constant) error {
			return c.ReturnInt(int32(k.Member(k.index).ClassIndex))
		}, members...),
		"getMemberRefInfoAt0": withConstant(func(c *vm.Call, k constant) error {
			ref := k.Member(k.index)
			return c.ReturnRef(vm.ArrayOf(c, "java/lang/String", []string{ref.Class, ref.Name, ref.Descriptor}, c.NewName))
		}, members...),
		"getNameAndTypeRefInfoAt0": withConstant(func(c *vm.Call, k constant) error {
			name, descriptor := k.NameAndType(k.index)
			return c.ReturnRef(vm.ArrayOf(c, "java/lang/String", []string{name, descriptor}, c.NewName))
		}, classfile.TagNameAndType),
		"getFieldAt0":          withConstant(memberAt, classfile.TagFieldref),
		"getFieldAtIfLoaded0":  withConstant(memberAtIfLoaded, classfile.TagFieldref),
		"getMethodAt0":         withConstant(memberAt, members[1:]...),
		"getMethodAtIfLoaded0": withConstant(memberAtIfLoaded, members[1:]...),
	})
}

// constantPool makes a ConstantPool, which passes the class back as each native method's first parameter.
func constantPool(c *vm.Call, class *vm.Class) error {
	if err := c.Initialize(c.BootClass(constantPoolClass)); err != nil {
		return err
	}
	pool := c.NewObject(constantPoolClass)
	c.SetRefField(pool, "constantPoolOop", class.Mirror())
	return c.ReturnRef(pool)
}

// withConstant finds the constant that a call names, which must have one of the tags if any are given.
func withConstant(body func(*vm.Call, constant) error, tags ...classfile.Tag) vm.Native {
	return func(c *vm.Call) error {
		class, index := classArg(c, 0), int(c.Int(1))
		pool := &class.File.Pool
		if index <= 0 || index >= pool.Len() {
			return throwIllegalArgument(c, "Constant pool index out of bounds")
		}
		if len(tags) > 0 && !slices.Contains(tags, pool.Tag(classfile.Index(index))) {
			return throwIllegalArgument(c, "Wrong type at constant pool index")
		}
		return body(c, constant{pool, class, classfile.Index(index)})
	}
}

func memberAtIfLoaded(c *vm.Call, k constant) error {
	if k.class.Loader.Loaded(k.Member(k.index).Class) == nil {
		return c.ReturnRef(heap.Null)
	}
	return memberAt(c, k)
}

func memberAt(c *vm.Call, k constant) error {
	ref := k.Member(k.index)
	owner, err := c.LoadClass(k.class.Loader, ref.Class)
	if err != nil {
		return err
	}
	var member heap.Ref
	if f := owner.FindField(ref.Name, ref.Descriptor); f != nil {
		member, err = reflectField(c, f.Class, slices.Index(f.Class.Fields, f))
	} else if m := owner.FindMethod(ref.Name, ref.Descriptor); m != nil {
		member, err = reflectMethod(c, m.Class, slices.Index(m.Class.Methods, m))
	} else {
		err = c.Throwf("java/lang/RuntimeException", "Unable to look up %s in %s", ref.Name, owner.JavaName())
	}
	if err != nil {
		return err
	}
	return c.ReturnRef(member)
}
