package natives

import (
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const typeMismatch = "argument type mismatch"

// registerAccessors implements Method.invoke and Constructor.newInstance.
func registerAccessors(table vm.Natives) {
	table["jdk/internal/reflect/NativeMethodAccessorImpl.invoke0"] = invokeReflected
	table["jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor.invoke0"] = invokeReflected
	table["jdk/internal/reflect/NativeConstructorAccessorImpl.newInstance0"] = constructReflected
	table["jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor.newInstance0"] = constructReflected
}

func invokeReflected(c *vm.Call) error {
	method := reflectedMethod(c, c.Ref(0))
	err := c.Initialize(method.Class)
	if err != nil {
		return err
	}
	var args []interp.Slot
	receiver := c.Ref(1)
	if !method.IsStatic() {
		if receiver == heap.Null {
			return c.ThrowNull()
		}
		if !c.ClassOf(receiver).IsSubtypeOf(method.Class) {
			return throwIllegalArgument(c, "object is not an instance of declaring class")
		}
		method, err = c.Select(c.ClassOf(receiver), method)
		if err != nil {
			if thrown, ok := err.(vm.Thrown); ok { //nolint:errorlint // never wrapped
				return throwFromTarget(c, thrown.Exception)
			}
			return err
		}
		args = vm.Refs(receiver)
	}
	args, err = unboxArguments(c, args, c.Ref(2))
	if err != nil {
		return err
	}
	return c.Invoke(method, args, func(c *vm.Call, result interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return throwFromTarget(c, thrown)
		}
		return c.ReturnRef(c.Box(classfile.ResultOf(method.Descriptor)[0], result))
	})
}

func constructReflected(c *vm.Call) error {
	constructor := reflectedMethod(c, c.Ref(0))
	if err := prepareToInstantiate(c, constructor.Class); err != nil {
		return err
	}
	if _, err := unboxArguments(c, nil, c.Ref(1)); err != nil {
		return err
	}
	return c.Adopt(c.Heap.New(constructor.Class.Offset), func(c *vm.Call, object heap.Ref) error {
		args, err := unboxArguments(c, nil, c.Ref(1)) // again, since they may have moved
		if err != nil {
			return err
		}
		return runConstructor(c, constructor, object, args, func(c *vm.Call, object, thrown heap.Ref) error {
			if thrown != heap.Null {
				return throwFromTarget(c, thrown)
			}
			return c.ReturnRef(object)
		})
	})
}

// prepareToInstantiate initialises a class and makes room for an instance. It may collect.
func prepareToInstantiate(c *vm.Call, class *vm.Class) error {
	switch {
	case class.Flags.Has(classfile.Abstract | classfile.Interface):
		return c.Throw("java/lang/InstantiationException", class.JavaName())
	case class.Name == "java/lang/Class":
		return c.Throw("java/lang/IllegalAccessException", class.JavaName())
	}
	if err := c.Initialize(class); err != nil {
		return err
	}
	return c.Reserve(uint64(class.Record().Size))
}

func throwFromTarget(c *vm.Call, thrown heap.Ref) error {
	wrapper := c.NewThrowable("java/lang/reflect/InvocationTargetException", "")
	c.SetRefField(wrapper, "cause", heap.Null)
	c.SetRefField(wrapper, "target", thrown)
	return vm.Thrown{Exception: wrapper}
}

// unboxArguments appends the elements of an Object[], as the executable in parameter 0 takes them.
func unboxArguments(c *vm.Call, args []interp.Slot, array heap.Ref) ([]interp.Slot, error) {
	var given []heap.Ref
	if array != heap.Null {
		given = c.Elements(array)
	}
	types := c.Elements(c.RefField(c.Ref(0), "parameterTypes"))
	if len(given) != len(types) {
		return nil, throwIllegalArgument(c, "wrong number of arguments")
	}
	for i, object := range given {
		arg, wanted := vm.RefSlot(object), c.ClassOfMirror(types[i])
		if wanted.Primitive != 0 {
			var err error
			arg, err = unboxAs(c, object, wanted.Primitive)
			if err != nil {
				return nil, err
			}
		} else if object != heap.Null && !c.ClassOf(object).IsSubtypeOf(wanted) {
			return nil, throwIllegalArgument(c, typeMismatch)
		}
		args = append(args, arg)
	}
	return args, nil
}

func unboxAs(c *vm.Call, box heap.Ref, to byte) (interp.Slot, error) {
	if box == heap.Null {
		return 0, throwIllegalArgument(c, "")
	}
	from, value := c.Unbox(box)
	return widen(c, value, from, to)
}

// widen applies a widening primitive conversion (JLS 5.1.2) between two descriptors.
func widen(c *vm.Call, value interp.Slot, from, to byte) (interp.Slot, error) {
	const byWidth = "BSIJFD"
	if from == to {
		return value, nil
	}
	if from == 'C' {
		from = 'S' // both widen to int and above
	}
	rank := strings.IndexByte(byWidth, from)
	if rank < 0 || strings.IndexByte(byWidth, to) <= rank {
		return 0, throwIllegalArgument(c, typeMismatch)
	}
	whole := int64(value.Int())
	switch from {
	case 'F':
		return interp.DoubleSlot(float64(value.Float())), nil
	case 'J':
		whole = value.Long()
	}
	switch to {
	case 'J':
		return interp.Slot(whole), nil
	case 'F':
		return interp.FloatSlot(float32(whole)), nil
	case 'D':
		return interp.DoubleSlot(float64(whole)), nil
	}
	return value, nil
}
