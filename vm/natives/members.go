package natives

// The slot of a Field, Method or Constructor is its index among its class's Fields or Methods.

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

const (
	fieldClass       = "java/lang/reflect/Field"
	methodClass      = "java/lang/reflect/Method"
	constructorClass = "java/lang/reflect/Constructor"

	fieldModifiers = classfile.Public | classfile.Private | classfile.Protected | classfile.Static | classfile.Final |
		classfile.Volatile | classfile.Transient | classfile.Synthetic | classfile.Enum
	methodModifiers = classfile.Public | classfile.Private | classfile.Protected | classfile.Static | classfile.Final |
		classfile.Synchronized | classfile.Bridge | classfile.Varargs | classfile.Native | classfile.Abstract |
		classfile.Strict | classfile.Synthetic
)

func registerMembers(table vm.Natives) {
	table.Define("java/lang/Class", vm.Natives{
		"getDeclaredFields0":       declaredFields,
		"getDeclaredMethods0":      declaredMethods(methodClass, func(name string) bool { return name[0] != '<' }),
		"getDeclaredConstructors0": declaredMethods(constructorClass, func(name string) bool { return name == "<init>" }),
		"getRecordComponents0":     fromFile(recordComponents),
	})
	table.Define("java/lang/reflect/Executable", vm.Natives{
		"getParameters0": parameters,
		"getTypeAnnotationBytes0": func(c *vm.Call) error {
			return c.ReturnRef(bytesOrNull(c, reflectedMethod(c, c.This()).TypeAnnotations))
		},
	})
	table[fieldClass+".getTypeAnnotationBytes0"] = func(c *vm.Call) error {
		return c.ReturnRef(bytesOrNull(c, reflectedField(c, c.This()).Declaration().TypeAnnotations))
	}
}

// reflectedField is the field that a java.lang.reflect.Field stands for.
func reflectedField(c *vm.Call, field heap.Ref) *vm.Field {
	return c.ClassOfMirror(c.RefField(field, "clazz")).Fields[c.IntField(field, "slot")]
}

// reflectedMethod is the method that a java.lang.reflect.Method or Constructor stands for.
func reflectedMethod(c *vm.Call, executable heap.Ref) *vm.Method {
	return c.ClassOfMirror(c.RefField(executable, "clazz")).Methods[c.IntField(executable, "slot")]
}

// returnReflected returns an array with an object of a reflection class for each item. When making
// one needs a class to be loaded, it goes on from that item, so the work grows only with their number.
func returnReflected[T any](c *vm.Call, class string, items []T, reflect func(*vm.Call, T) (heap.Ref, error)) error {
	if err := c.Initialize(c.BootClass(class)); err != nil {
		return err
	}
	// Objects made before Java code ran are stale, so once every class is loaded all are made afresh.
	var from func(start int) vm.Native
	from = func(start int) vm.Native {
		return func(c *vm.Call) error {
			objects := make([]heap.Ref, 0, len(items)-start)
			for i := start; i < len(items); i++ {
				object, err := reflect(c, items[i])
				if err != nil {
					return c.Then(err, from(i))
				}
				objects = append(objects, object)
			}
			if start > 0 {
				return from(0)(c)
			}
			return c.ReturnRef(c.NewRefArray(class, objects...))
		}
	}
	return from(0)(c)
}

// declared lists the slots of the receiver's members that are wanted, and public if the call asks for that.
func declared(c *vm.Call, count int, member func(slot int) (flags classfile.Flags, wanted bool)) (slots []int) {
	for slot := range count {
		flags, wanted := member(slot)
		if wanted && (!c.Bool(0) || flags.Has(classfile.Public)) {
			slots = append(slots, slot)
		}
	}
	return slots
}

func declaredFields(c *vm.Call) error {
	class := thisClass(c)
	if err := c.Link(class); err != nil {
		return err
	}
	slots := declared(c, len(class.Fields), func(slot int) (classfile.Flags, bool) {
		return class.Fields[slot].Flags, !class.Fields[slot].Injected
	})
	return returnReflected(c, fieldClass, slots, func(c *vm.Call, slot int) (heap.Ref, error) { return reflectField(c, class, slot) })
}

func declaredMethods(kind string, wanted func(name string) bool) vm.Native {
	return func(c *vm.Call) error {
		class := thisClass(c)
		if err := c.Link(class); err != nil {
			return err
		}
		slots := declared(c, len(class.Methods), func(slot int) (classfile.Flags, bool) {
			return class.Methods[slot].Flags, wanted(class.Methods[slot].Name)
		})
		return returnReflected(c, kind, slots, func(c *vm.Call, slot int) (heap.Ref, error) { return reflectMethod(c, class, slot) })
	}
}

// newMember makes a reflection object with the fields that all kinds have.
func newMember(c *vm.Call, kind string, class *vm.Class, signature string, annotations []byte) heap.Ref {
	member := c.NewObject(kind)
	c.SetRefField(member, "clazz", class.Mirror())
	c.SetRefField(member, "signature", nameOrNull(c, signature))
	c.SetRefField(member, "annotations", bytesOrNull(c, annotations))
	return member
}

func reflectField(c *vm.Call, class *vm.Class, slot int) (heap.Ref, error) {
	f := class.Fields[slot]
	fieldType, err := c.LoadType(class.Loader, f.Descriptor)
	if err != nil {
		return heap.Null, err
	}
	field := newMember(c, fieldClass, class, f.Declaration().Signature, f.Declaration().Annotations)
	c.SetIntField(field, "slot", int32(slot))
	c.SetIntField(field, "modifiers", int32(f.Flags&fieldModifiers))
	c.SetRefField(field, "name", c.InternName(f.Name))
	c.SetRefField(field, "type", fieldType.Mirror())
	c.SetBoolField(field, "trustedFinal", f.Flags.Has(classfile.Final) && (f.IsStatic() || class.Hidden || isRecord(class)))
	return field, nil
}

// reflectMethod makes a Method or a Constructor.
func reflectMethod(c *vm.Call, class *vm.Class, slot int) (heap.Ref, error) {
	m := class.Methods[slot].Method
	params, result, err := c.LoadSignature(class.Loader, m.Descriptor)
	if err != nil {
		return heap.Null, err
	}
	exceptions, err := loadClasses(c, class.Loader, m.Exceptions)
	if err != nil {
		return heap.Null, err
	}
	var object heap.Ref
	if m.Name == "<init>" {
		object = newMember(c, constructorClass, class, m.Signature, m.Annotations)
	} else {
		object = newMember(c, methodClass, class, m.Signature, m.Annotations)
		c.SetRefField(object, "name", c.InternName(m.Name))
		c.SetRefField(object, "returnType", result.Mirror())
		c.SetRefField(object, "annotationDefault", bytesOrNull(c, m.AnnotationDefault))
	}
	c.SetIntField(object, "slot", int32(slot))
	c.SetIntField(object, "modifiers", int32(class.Methods[slot].DeclaredFlags()&methodModifiers))
	c.SetRefField(object, "parameterTypes", c.NewClassArray(params))
	c.SetRefField(object, "exceptionTypes", c.NewClassArray(exceptions))
	c.SetRefField(object, "parameterAnnotations", bytesOrNull(c, m.ParameterAnnotations))
	return object, nil
}

func recordComponents(c *vm.Call, class *vm.Class) error {
	const kind = "java/lang/reflect/RecordComponent"
	if !class.File.IsRecord {
		return c.ReturnRef(heap.Null)
	}
	return returnReflected(c, kind, class.File.Components, func(c *vm.Call, component classfile.Component) (heap.Ref, error) {
		componentType, err := c.LoadType(class.Loader, component.Descriptor)
		if err != nil {
			return heap.Null, err
		}
		accessor := heap.Null
		slot := slices.IndexFunc(class.File.Methods, func(m classfile.Method) bool {
			return m.Name == component.Name && m.Descriptor == "()"+component.Descriptor
		})
		if slot >= 0 {
			accessor, err = reflectMethod(c, class, slot)
			if err != nil {
				return heap.Null, err
			}
		}
		object := newMember(c, kind, class, component.Signature, component.Annotations)
		c.SetRefField(object, "name", c.InternName(component.Name))
		c.SetRefField(object, "type", componentType.Mirror())
		c.SetRefField(object, "accessor", accessor)
		c.SetRefField(object, "typeAnnotations", bytesOrNull(c, component.TypeAnnotations))
		return object, nil
	})
}

func parameters(c *vm.Call) error {
	const kind = "java/lang/reflect/Parameter"
	params := reflectedMethod(c, c.This()).Parameters
	if params == nil {
		return c.ReturnRef(heap.Null)
	}
	if err := c.Initialize(c.BootClass(kind)); err != nil {
		return err
	}
	array := c.NewArrayOf(kind, len(params))
	for i, param := range params {
		object := c.NewObject(kind)
		c.SetRefField(object, "name", nameOrNull(c, param.Name))
		c.SetIntField(object, "modifiers", int32(param.Flags))
		c.SetRefField(object, "executable", c.This())
		c.SetIntField(object, "index", int32(i))
		c.SetElement(array, i, object)
	}
	return c.ReturnRef(array)
}
