package link

import (
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// ResolveField resolves the field constant of one of a method's instructions (JVMS 5.4.3.2).
func (l Linker) ResolveField(by *Method, op bytecode.Op, index classfile.Index) (*Field, error) {
	from := by.Class
	ref := by.File.Pool.Member(index)
	class, err := l.ResolveClass(by.Constants(), ref.ClassIndex)
	if err != nil {
		return nil, err
	}
	field := class.FindField(ref.Name, ref.Descriptor)
	if field == nil || field.Injected {
		return nil, l.Throwf("java/lang/NoSuchFieldError", "%s", ref.Name)
	}
	if err := l.checkMemberAccess(from, class, field.Class, field.Flags, "field", field.String); err != nil {
		return nil, err
	}
	if err := l.constrainMember(from, field.Class, "field", ref.Name, ref.Descriptor); err != nil {
		return nil, err
	}
	static, put := op == bytecode.Getstatic || op == bytecode.Putstatic, op == bytecode.Putstatic || op == bytecode.Putfield
	switch {
	case field.IsStatic() != static:
		return nil, l.Throwf(IncompatibleChange, "Expected %s field %s", staticness(static), field)
	case put:
		if err := l.checkFinalWrite(by, field); err != nil {
			return nil, err
		}
	}
	return field, nil
}

// ResolveMethod resolves a method constant (JVMS 5.4.3.3 and 5.4.3.4), and gives the class that it names too.
func (l Linker) ResolveMethod(constants ConstantPool, index classfile.Index, static bool) (*Class, *Method, error) {
	from := constants.Class
	pool := &constants.File.Pool
	ref := pool.Member(index)
	class, err := l.ResolveClass(constants, ref.ClassIndex)
	if err != nil {
		return nil, nil, err
	}
	if class.IsInterface() != (pool.Tag(index) == classfile.TagInterfaceMethodref) {
		if class.IsInterface() {
			return nil, nil, l.Throwf(IncompatibleChange, "Found interface %s, but class was expected", class.JavaName())
		}
		return nil, nil, l.Throwf(IncompatibleChange, "Found class %s, but interface was expected", class.JavaName())
	}
	method := class.PolymorphicMethod(ref.Name)
	polymorphic := method != nil
	if !polymorphic {
		method = class.FindMethod(ref.Name, ref.Descriptor)
	}
	if method == nil || method.Name == "<init>" && method.Class != class {
		return nil, nil, l.Throwf("java/lang/NoSuchMethodError", "'%s'", Signature(class, ref.Name, ref.Descriptor))
	}
	if err := l.CheckMethodAccess(from, class, method); err != nil {
		return nil, nil, err
	}
	if method.IsStatic() != static {
		return nil, nil, l.Throwf(IncompatibleChange, "Expected %s method '%s'", staticness(static), method.Signature())
	}
	if polymorphic {
		return class, method, nil
	}
	return class, method, l.constrainMember(from, method.Class, "method", ref.Name, ref.Descriptor)
}
