package natives

// Unsafe names a place by an object and an offset, or by null and an address. Static fields take the
// second form. One thread runs at a time and a native method is never interrupted, so every access
// is already atomic and volatile.

import (
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

func registerUnsafe(table vm.Natives) {
	const unsafe = "jdk/internal/misc/Unsafe"
	for kind, access := range map[string]struct{ get, put vm.Native }{
		"Boolean":   {getBoolean, put[int8]},
		"Byte":      {getInt[int8], put[int8]},
		"Char":      {getInt[uint16], put[uint16]},
		"Short":     {getInt[int16], put[int16]},
		"Int":       {getInt[int32], put[int32]},
		"Float":     {getInt[int32], put[int32]},
		"Long":      {getLong, put[int64]},
		"Double":    {getLong, put[int64]},
		"Reference": {getInt[int32], putReference},
	} {
		for _, name := range []string{kind, kind + "Volatile", kind + "Unaligned"} {
			table[unsafe+".get"+name], table[unsafe+".put"+name] = access.get, access.put
		}
	}
	table.Define(unsafe, vm.Natives{
		"compareAndSetInt":            func(c *vm.Call) error { return c.ReturnBool(exchange[int32](c) == c.Int(2)) },
		"compareAndSetLong":           func(c *vm.Call) error { return c.ReturnBool(exchange[int64](c) == c.Long(2)) },
		"compareAndSetReference":      func(c *vm.Call) error { return c.ReturnBool(exchangeReference(c) == c.Ref(2)) },
		"compareAndExchangeInt":       func(c *vm.Call) error { return c.ReturnInt(exchange[int32](c)) },
		"compareAndExchangeLong":      func(c *vm.Call) error { return c.ReturnLong(exchange[int64](c)) },
		"compareAndExchangeReference": func(c *vm.Call) error { return c.ReturnRef(exchangeReference(c)) },
		"fullFence":                   vm.NoWork,
		"loadFence":                   vm.NoWork,
		"storeFence":                  vm.NoWork,

		"allocateMemory0":   func(c *vm.Call) error { return c.ReturnLong(int64(c.Space.OffHeap.Allocate(uint64(c.Long(0))))) },
		"reallocateMemory0": reallocateMemory,
		"freeMemory0":       func(c *vm.Call) error { return freeMemory(c, memory.Addr(c.Long(0))) },
		"setMemory0":        setMemory,
		"copyMemory0":       copyMemory,
		"copySwapMemory0":   copySwapMemory,

		"objectFieldOffset0": func(c *vm.Call) error { return fieldOffset(c, false) },
		"objectFieldOffset1": namedFieldOffset,
		"staticFieldOffset0": func(c *vm.Call) error { return fieldOffset(c, true) },
		"staticFieldBase0":   staticFieldBase,
		"arrayBaseOffset0":   arrayLayout(func(*heap.Shape) int32 { return heap.ElementsOffset }),
		"arrayIndexScale0":   arrayLayout(func(shape *heap.Shape) int32 { return 1 << shape.ElementShift }),

		"allocateInstance":        allocateInstance,
		"ensureClassInitialized0": func(c *vm.Call) error { return c.Initialize(classArg(c, 0)) },
		"shouldBeInitialized0":    func(c *vm.Call) error { return c.ReturnBool(classArg(c, 0).State != vm.Initialized) },
		"defineClass0":            func(c *vm.Call) error { return defineFromArray(c, c.Ref(4), c.Ref(0), 1) },
		"getLoadAverage0":         loadAverage,
		"throwException": func(c *vm.Call) error {
			if c.Ref(0) == heap.Null {
				return c.ThrowNull()
			}
			return vm.Thrown{Exception: c.Ref(0)}
		},
		"getUncompressedObject": refuse("HotSpot's object pointers"),
		"writeback0":            refuse("non-volatile memory"),
		"writebackPreSync0":     refuse("non-volatile memory"),
		"writebackPostSync0":    refuse("non-volatile memory"),
	})
	table["jdk/internal/misc/ScopedMemoryAccess.closeScope0"] = closeScope
}

// place is the address that parameters i and i+1 name.
func place(c *vm.Call, i int) memory.Addr {
	address := memory.Addr(c.Long(i + 1))
	object := c.Ref(i)
	if object != heap.Null {
		address += c.Heap.Addr(object)
	}
	return address
}

func getBoolean(c *vm.Call) error { return c.ReturnBool(*memory.At[byte](place(c, 0)) != 0) }

func getInt[T int8 | int16 | uint16 | int32](c *vm.Call) error {
	return c.ReturnInt(int32(*memory.At[T](place(c, 0))))
}

func getLong(c *vm.Call) error { return c.Return(*memory.At[interp.Slot](place(c, 0))) }

func put[T int8 | int16 | uint16 | int32 | int64](c *vm.Call) error {
	*memory.At[T](place(c, 0)) = T(c.Arg(2))
	return nil
}

func putReference(c *vm.Call) error {
	storeReference(c, c.Ref(2))
	return nil
}

func storeReference(c *vm.Call, value heap.Ref) {
	object := c.Ref(0)
	if object != heap.Null {
		c.Heap.SetRef(object, uint64(c.Long(1)), value)
	} else {
		*memory.At[heap.Ref](memory.Addr(c.Long(1))) = value
	}
}

// exchange stores parameter 3 if the place holds parameter 2, and returns what it held.
func exchange[T int32 | int64](c *vm.Call) T {
	at := memory.At[T](place(c, 0))
	old := *at
	if old == T(c.Arg(2)) {
		*at = T(c.Arg(3))
	}
	return old
}

func exchangeReference(c *vm.Call) heap.Ref {
	old := *memory.At[heap.Ref](place(c, 0))
	if old == c.Ref(2) {
		storeReference(c, c.Ref(3))
	}
	return old
}

func reallocateMemory(c *vm.Call) error {
	blocks, old, size := c.Space.OffHeap, memory.Addr(c.Long(0)), uint64(c.Long(1))
	kept := blocks.SizeOf(old)
	if size <= kept {
		return c.ReturnLong(int64(old))
	}
	block := blocks.Allocate(size)
	if block != 0 {
		copy(block.Bytes(int(kept)), old.Bytes(int(kept)))
		if err := freeMemory(c, old); err != nil {
			return err
		}
	}
	return c.ReturnLong(int64(block))
}

func freeMemory(c *vm.Call, block memory.Addr) error {
	if !c.Space.OffHeap.Free(block) {
		return c.Throwf("java/lang/InternalError", "freeing %#x, which Unsafe has not allocated or has freed already", block)
	}
	return nil
}

func setMemory(c *vm.Call) error {
	bytes, value := place(c, 0).Bytes(int(c.Long(2))), byte(c.Int(3))
	if value == 0 {
		clear(bytes)
		return nil
	}
	for i := range bytes {
		bytes[i] = value
	}
	return nil
}

func copyMemory(c *vm.Call) error {
	size := int(c.Long(4))
	copy(place(c, 2).Bytes(size), place(c, 0).Bytes(size))
	return nil
}

func copySwapMemory(c *vm.Call) error {
	size := int(c.Long(4))
	target := place(c, 2).Bytes(size)
	copy(target, place(c, 0).Bytes(size))
	for element := range slices.Chunk(target, int(c.Long(5))) {
		slices.Reverse(element)
	}
	return nil
}

func fieldOffset(c *vm.Call, static bool) error {
	f := reflectedField(c, c.Ref(0))
	f.Expose()
	switch {
	case f.IsStatic() != static:
		return throwIllegalArgument(c, "")
	case static:
		return c.ReturnLong(int64(f.Addr(heap.Null)))
	}
	return c.ReturnLong(int64(f.Offset))
}

func staticFieldBase(c *vm.Call) error {
	if !reflectedField(c, c.Ref(0)).IsStatic() {
		return throwIllegalArgument(c, "")
	}
	keepForCaller(c, reflectedField(c, c.Ref(0)).Class)
	return c.ReturnRef(heap.Null)
}

func namedFieldOffset(c *vm.Call) error {
	class, name := classArg(c, 0), c.GoName(c.Ref(1))
	for i := range class.Fields {
		if f := class.Fields[i]; f.Name == name && !f.IsStatic() {
			f.Expose()
			return c.ReturnLong(int64(f.Offset))
		}
	}
	return c.Throw("java/lang/InternalError", name)
}

func arrayLayout(measure func(*heap.Shape) int32) vm.Native {
	return func(c *vm.Call) error {
		class := classArg(c, 0)
		if !class.IsArray() {
			return throwIllegalArgument(c, "not an array class")
		}
		return c.ReturnInt(measure(&class.Record().Shape))
	}
}

func allocateInstance(c *vm.Call) error {
	if c.Ref(0) == heap.Null {
		return c.ThrowNull()
	}
	class := classArg(c, 0)
	if err := prepareToInstantiate(c, class); err != nil {
		return err
	}
	return c.ReturnNew(c.Heap.New(class.Offset))
}

func loadAverage(c *vm.Call) error {
	text, err := c.Host().ReadFile("/proc/loadavg")
	if err != nil {
		return c.ReturnInt(-1)
	}
	loads, words := heap.Elements[float64](c.Heap, c.Ref(0))[:c.Int(1)], strings.Fields(string(text))
	for i := range loads {
		loads[i], err = strconv.ParseFloat(words[i], 64)
		if err != nil {
			return c.ReturnInt(-1)
		}
	}
	return c.ReturnInt(int32(len(loads)))
}

// closeScope returns once no other thread is in the midst of an access to the memory that is being
// closed. Such an access is a few instructions long, and no new one can start.
func closeScope(c *vm.Call) error {
	for _, t := range c.Threads() {
		for frame := range t.Frames() {
			method := frame.Method
			if method.Class != c.Callee.Class || !method.File.HasAnnotation(method.Annotations, "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;") {
				continue
			}
			if slices.ContainsFunc(frame.Locals(), func(v vm.Value) bool { return v.Kind == bytecode.Reference && v.Slot.Ref() == c.Ref(0) }) {
				return c.Retry()
			}
		}
	}
	return c.ReturnBool(true)
}
