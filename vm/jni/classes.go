package jni

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/natives"
)

const noSuchMethod = "java/lang/NoSuchMethodError"

func defineClass(a *activation) (word, error) {
	d := vm.Definition{Loader: a.Boot, Data: slices.Clone(a.pointer(2).Bytes(max(a.int(3), 0)))}
	if a.args[0] != 0 {
		d.Name = a.text(0)
	}
	if a.ref(1) != heap.Null {
		d.Loader = a.LoaderOf(a.instance(1, "java/lang/ClassLoader"))
	}
	class, err := a.DefineClass(d)
	if err != nil {
		return 0, err
	}
	return a.local(class.Mirror()), nil
}

func findClass(a *activation) (word, error) {
	const noClassDef = "java/lang/NoClassDefFoundError"
	if a.args[0] == 0 {
		return 0, a.Throw(noClassDef, "No class name given")
	}
	given := a.text(0)
	name := given
	if strings.HasPrefix(name, "L") && strings.HasSuffix(name, ";") { // HotSpot takes a descriptor too
		name = name[1 : len(name)-1]
	}
	isArray := strings.HasPrefix(name, "[")
	if isArray && !classfile.ValidFieldDescriptor(name) || !isArray && !classfile.ValidClassName(name) {
		return 0, a.Throw(noClassDef, given)
	}
	class, err := a.LoadClass(a.loader, name)
	if err != nil {
		return 0, err
	}
	if err := a.Initialize(class); err != nil {
		return 0, err
	}
	return a.local(class.Mirror()), nil
}

func getSuperclass(a *activation) (word, error) {
	class := a.class(0)
	if class.Super == nil || class.IsInterface() {
		return 0, nil
	}
	return a.local(class.Super.Mirror()), nil
}

func isAssignableFrom(a *activation) (word, error) {
	return boolWord(a.class(0).IsSubtypeOf(a.class(1))), nil
}

func getObjectClass(a *activation) (word, error) {
	return a.local(a.ClassOf(a.object(0)).Mirror()), nil
}

func isInstanceOf(a *activation) (word, error) {
	object := a.ref(0)
	return boolWord(object == heap.Null || a.ClassOf(object).IsSubtypeOf(a.class(1))), nil
}

func getModule(a *activation) (word, error) {
	if a.ref(0) == heap.Null {
		return 0, a.Throw("java/lang/NullPointerException", "class is null")
	}
	return a.local(a.class(0).Module().Object()), nil
}

func getMethodID(static bool) step {
	return func(a *activation) (word, error) {
		class, name, descriptor := a.class(0), a.text(1), a.text(2)
		if err := a.Initialize(class); err != nil {
			return 0, err
		}
		var method *vm.Method
		switch {
		case descriptor == "":
		case strings.HasPrefix(name, "<"):
			method = class.DeclaredMethod(name, descriptor)
		default:
			method = class.FindMethod(name, descriptor)
		}
		if method == nil || method.IsStatic() != static {
			return 0, a.Throw(noSuchMethod, name)
		}
		return a.methods.id(method), nil
	}
}

func getFieldID(static bool) step {
	return func(a *activation) (word, error) {
		class, name, descriptor := a.class(0), a.text(1), a.text(2)
		if err := a.Initialize(class); err != nil {
			return 0, err
		}
		field := class.FindField(name, descriptor)
		if field == nil || descriptor == "" || field.IsStatic() != static || field.Injected {
			return 0, a.Throw("java/lang/NoSuchFieldError", name)
		}
		return a.fields.id(field), nil
	}
}

// field is what the first two arguments of a field's accessor name.
func (a *activation) field(static bool, descriptor byte) (object heap.Ref, field *vm.Field) {
	field = a.fields.get(a.args[1], "field")
	switch {
	case field.IsStatic() && !static:
		misusef("the field %s is static", field)
	case !field.IsStatic() && static:
		misusef("the field %s is not static", field)
	case field.IsReference() != isReference(descriptor) || vm.SizeOfType(field.Descriptor[0]) != vm.SizeOfType(descriptor):
		misusef("the field %s has the type %s", field, classfile.SourceName(field.Descriptor))
	case !static:
		object = a.ref(0)
		if object == heap.Null || !a.ClassOf(object).IsSubtypeOf(field.Class) {
			misusef("%s has no field %s", a.typeOf(object), field)
		}
	}
	return object, field
}

func getField(static bool, descriptor byte) step {
	return func(a *activation) (word, error) {
		object, field := a.field(static, descriptor)
		return a.toC(descriptor, field.Get(object)), nil
	}
}

func setField(static bool, descriptor byte) step {
	return func(a *activation) (word, error) {
		object, field := a.field(static, descriptor)
		value := a.args[2]
		if descriptor == 'Z' {
			value &= 1
		}
		field.Set(object, a.fromC(field.Class.Loader, field.Descriptor, value))
		return 0, nil
	}
}

func fromReflectedMethod(a *activation) (word, error) {
	method := natives.ReflectedMethod(a.Call, a.instance(0, "java/lang/reflect/Executable"))
	return a.methods.id(method), a.Initialize(method.Class)
}

func fromReflectedField(a *activation) (word, error) {
	field := natives.ReflectedField(a.Call, a.instance(0, "java/lang/reflect/Field"))
	return a.fields.id(field), a.Initialize(field.Class)
}

func toReflectedMethod(a *activation) (word, error) {
	object, err := natives.ReflectMethod(a.Call, a.methods.get(a.args[1], "method"))
	return a.local(object), err
}

func toReflectedField(a *activation) (word, error) {
	object, err := natives.ReflectField(a.Call, a.fields.get(a.args[1], "field"))
	return a.local(object), err
}
