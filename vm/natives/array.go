package natives

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

func registerArray(table vm.Natives) {
	const array = "java/lang/reflect/Array"
	table.Define(array, vm.Natives{
		"getLength": func(c *vm.Call) error {
			if err := checkArray(c); err != nil {
				return err
			}
			return c.ReturnInt(int32(c.Heap.Length(c.Ref(0))))
		},
		"get": withElement(func(c *vm.Call, at memory.Addr, kind byte) error {
			return c.ReturnRef(c.Box(kind, vm.Load(at, kind)))
		}),
		"set":           withElement(setElement),
		"newArray":      newArray,
		"multiNewArray": multiNewArray,
	})
	for _, descriptor := range []byte("ZBCSIJFD") {
		name := classfile.SourceName(string(descriptor))
		name = strings.ToUpper(name[:1]) + name[1:]
		table[array+".get"+name] = withPrimitive(func(c *vm.Call, at memory.Addr, kind byte) error {
			value, err := widen(c, vm.Load(at, kind), kind, descriptor)
			if err != nil {
				return err
			}
			return c.Return(value)
		})
		table[array+".set"+name] = withPrimitive(func(c *vm.Call, at memory.Addr, kind byte) error {
			value, err := widen(c, c.Arg(2), descriptor, kind)
			if err == nil {
				vm.Store(at, kind, value)
			}
			return err
		})
	}
}

func checkArray(c *vm.Call) error {
	if c.Ref(0) == heap.Null {
		return c.ThrowNull()
	}
	if !c.ClassOf(c.Ref(0)).IsArray() {
		return throwIllegalArgument(c, "Argument is not an array")
	}
	return nil
}

// withElement finds the element that an array and an index name. Its kind is 'L' for any reference.
func withElement(body func(c *vm.Call, at memory.Addr, kind byte) error) vm.Native {
	return func(c *vm.Call) error {
		if err := checkArray(c); err != nil {
			return err
		}
		array, index := c.Ref(0), int(c.Int(1))
		if index < 0 || index >= c.Heap.Length(array) {
			return c.Throw("java/lang/ArrayIndexOutOfBoundsException", "")
		}
		kind := c.ClassOf(array).Element.Primitive
		if kind == 0 {
			kind = 'L'
		}
		return body(c, c.Heap.Addr(array)+memory.Addr(heap.ElementsOffset+index*int(vm.SizeOfType(kind))), kind)
	}
}

func withPrimitive(body func(c *vm.Call, at memory.Addr, kind byte) error) vm.Native {
	access := withElement(body)
	return func(c *vm.Call) error {
		if c.Ref(0) != heap.Null && c.ClassOf(c.Ref(0)).IsArray() && c.ClassOf(c.Ref(0)).Element.Primitive == 0 {
			return throwIllegalArgument(c, "Argument is not an array of primitive type")
		}
		return access(c)
	}
}

func setElement(c *vm.Call, at memory.Addr, kind byte) error {
	array, object := c.Ref(0), c.Ref(2)
	if kind != 'L' {
		value, err := unboxAs(c, object, kind)
		if err == nil {
			vm.Store(at, kind, value)
		}
		return err
	}
	if object != heap.Null && !c.ClassOf(object).IsSubtypeOf(c.ClassOf(array).Element) {
		return throwIllegalArgument(c, "array element type mismatch")
	}
	c.SetElement(array, int(c.Int(1)), object)
	return nil
}

// arrayClass adds dimensions to the type in parameter 0.
func arrayClass(c *vm.Call, dimensions int) (*vm.Class, error) {
	if c.Ref(0) == heap.Null {
		return nil, c.ThrowNull()
	}
	class := classArg(c, 0)
	had := len(class.Name) - len(strings.TrimLeft(class.Name, "["))
	if class.Primitive == 'V' || had+dimensions > classfile.MaxDimensions {
		return nil, throwIllegalArgument(c, "")
	}
	for range dimensions {
		class = class.ArrayClass()
	}
	return class, nil
}

func newArray(c *vm.Call) error {
	class, err := arrayClass(c, 1)
	if err == nil {
		err = c.ReserveArray(class, c.Int(1))
	}
	if err != nil {
		return err
	}
	return c.ReturnRef(c.Heap.NewArray(class.Offset, c.Int(1)))
}

func multiNewArray(c *vm.Call) error {
	if c.Ref(1) == heap.Null {
		return c.ThrowNull()
	}
	lengths := slices.Clone(c.Ints(c.Ref(1)))
	if len(lengths) == 0 || len(lengths) > classfile.MaxDimensions {
		return throwIllegalArgument(c, "Wrong number of dimensions")
	}
	class, err := arrayClass(c, len(lengths))
	if err != nil {
		return err
	}
	array, err := c.NewMultiArray(class, lengths)
	if err != nil {
		return err
	}
	return c.ReturnRef(array)
}
