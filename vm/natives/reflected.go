package natives

// JNI converts between its IDs and java.lang.reflect's objects with these.

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// ReflectedField is the field that a java.lang.reflect.Field stands for.
func ReflectedField(c *vm.Call, field heap.Ref) *vm.Field { return reflectedField(c, field) }

// ReflectedMethod is the method that a java.lang.reflect.Method or Constructor stands for.
func ReflectedMethod(c *vm.Call, executable heap.Ref) *vm.Method {
	return reflectedMethod(c, executable)
}

// ReflectField makes a java.lang.reflect.Field.
func ReflectField(c *vm.Call, field *vm.Field) (heap.Ref, error) {
	if err := c.Initialize(c.BootClass(fieldClass)); err != nil {
		return heap.Null, err
	}
	return reflectField(c, field.Class, slices.Index(field.Class.Fields, field))
}

// ReflectMethod makes a java.lang.reflect.Method or Constructor.
func ReflectMethod(c *vm.Call, method *vm.Method) (heap.Ref, error) {
	for _, kind := range []string{methodClass, constructorClass} {
		if err := c.Initialize(c.BootClass(kind)); err != nil {
			return heap.Null, err
		}
	}
	return reflectMethod(c, method.Class, slices.Index(method.Class.Methods, method))
}
