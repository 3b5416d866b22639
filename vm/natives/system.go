package natives

import (
	"cmp"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

func registerSystem(table vm.Natives) {
	table.Define("java/lang/System", vm.Natives{
		"arraycopy":         arraycopy,
		"currentTimeMillis": func(c *vm.Call) error { return c.ReturnLong(c.Now().UnixMilli()) },
		"nanoTime":          func(c *vm.Call) error { return c.ReturnLong(c.Nanotime()) },
		"setIn0":            setStream("in"),
		"setOut0":           setStream("out"),
		"setErr0":           setStream("err"),
		"identityHashCode": func(c *vm.Call) error {
			if c.Ref(0) == heap.Null {
				return c.ReturnInt(0)
			}
			return c.ReturnInt(c.IdentityHash(c.Ref(0)))
		},
		"mapLibraryName": func(c *vm.Call) error {
			if c.Ref(0) == heap.Null {
				return c.ThrowNull()
			}
			return c.ReturnRef(c.NewName("lib" + c.GoName(c.Ref(0)) + ".so"))
		},
	})
	table.Define("java/lang/Runtime", vm.Natives{
		"availableProcessors": availableProcessors,
		"maxMemory":           func(c *vm.Call) error { return c.ReturnLong(int64(c.Heap.Stats().Size)) },
		"totalMemory":         func(c *vm.Call) error { return c.ReturnLong(int64(c.Heap.Stats().Committed)) },
		"freeMemory": func(c *vm.Call) error {
			stats := c.Heap.Stats()
			return c.ReturnLong(int64(stats.Committed - stats.Used))
		},
		"gc": collectOnRequest,
	})
	table.Define("java/lang/Shutdown", vm.Natives{
		"beforeHalt": vm.NoWork,
		"halt0": func(c *vm.Call) error {
			c.Halt(int(c.Int(0)))
			return nil
		},
	})
}

func availableProcessors(c *vm.Call) error {
	return c.ReturnInt(int32(cmp.Or(c.Program.Processors, c.Host().System().Processors)))
}

func setStream(field string) vm.Native {
	return func(c *vm.Call) error {
		c.Static("java/lang/System", field).Set(heap.Null, c.Arg(0))
		return nil
	}
}

func arraycopy(c *vm.Call) error {
	source, from, target, to, count := c.Ref(0), int(c.Int(1)), c.Ref(2), int(c.Int(3)), int(c.Int(4))
	if source == heap.Null || target == heap.Null {
		return c.ThrowNull()
	}
	h := c.Heap
	sourceClass, targetClass := c.ClassOf(source), c.ClassOf(target)
	if sourceClass != targetClass || !sourceClass.IsArray() {
		if err := checkCopyTypes(c, sourceClass, targetClass); err != nil {
			return err
		}
	}
	if from|to|count < 0 || from+count > h.Length(source) || to+count > h.Length(target) {
		return throwCopyBounds(c)
	}
	if sourceClass != targetClass && !sourceClass.IsSubtypeOf(targetClass) {
		return copyChecked(c, c.Elements(source)[from:from+count], sourceClass.Element, target, to)
	}
	shape := &sourceClass.Record().Shape
	size := count << shape.ElementShift
	start := h.Addr(target) + memory.Addr(heap.ElementsOffset+to<<shape.ElementShift)
	copy(start.Bytes(size), (h.Addr(source) + memory.Addr(heap.ElementsOffset+from<<shape.ElementShift)).Bytes(size))
	if shape.Form == heap.RefArray {
		h.Touch(start, uint64(size))
	}
	return nil
}

const arrayStore = "java/lang/ArrayStoreException"

// copiedType is how arraycopy's messages name an array's elements.
func copiedType(array *vm.Class) string {
	if array.Element.Primitive == 0 {
		return "object array"
	}
	return array.Element.Name
}

func checkCopyTypes(c *vm.Call, source, target *vm.Class) error {
	switch {
	case !source.IsArray():
		return c.Throwf(arrayStore, "arraycopy: source type %s is not an array", source.JavaName())
	case !target.IsArray():
		return c.Throwf(arrayStore, "arraycopy: destination type %s is not an array", target.JavaName())
	case source.Element.Primitive != target.Element.Primitive:
		return c.Throwf(arrayStore, "arraycopy: type mismatch: can not copy %s[] into %s[]", copiedType(source), copiedType(target))
	}
	return nil
}

func throwCopyBounds(c *vm.Call) error {
	const outOfBounds = "java/lang/ArrayIndexOutOfBoundsException"
	source, from, target, to, count := c.Ref(0), int(c.Int(1)), c.Ref(2), int(c.Int(3)), int(c.Int(4))
	outside := func(what string, index int, array heap.Ref) error {
		return c.Throwf(outOfBounds, "arraycopy: %s index %d out of bounds for %s[%d]",
			what, index, copiedType(c.ClassOf(array)), c.Heap.Length(array))
	}
	switch {
	case from < 0:
		return outside("source", from, source)
	case to < 0:
		return outside("destination", to, target)
	case count < 0:
		return c.Throwf(outOfBounds, "arraycopy: length %d is negative", count)
	case from+count > c.Heap.Length(source):
		return outside("last source", from+count, source)
	}
	return outside("last destination", to+count, target)
}

// copyChecked copies references up to the first that the target cannot hold.
func copyChecked(c *vm.Call, elements []heap.Ref, declared *vm.Class, target heap.Ref, to int) error {
	bound := c.ClassOf(target).Element
	for i, element := range elements {
		switch {
		case element == heap.Null || c.ClassOf(element).IsSubtypeOf(bound):
			c.SetElement(target, to+i, element)
		case bound.IsSubtypeOf(declared):
			return c.Throwf(arrayStore, "arraycopy: element type mismatch: can not cast one of the elements of %s[] "+
				"to the type of the destination array, %s", declared.JavaName(), bound.JavaName())
		default:
			return c.Throwf(arrayStore, "arraycopy: type mismatch: can not copy %s[] into %s[]", declared.JavaName(), bound.JavaName())
		}
	}
	return nil
}
