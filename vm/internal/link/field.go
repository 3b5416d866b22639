package link

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Field is a field of a loaded class.
type Field struct {
	*classfile.Field
	Class *Class
	// Offset is the field's place in an instance or, if it is static, in the machine's Space.
	Offset uint32
	// Injected fields are the machine's own. They follow the declared ones.
	Injected bool
}

// IsStatic reports whether the field is static.
func (f *Field) IsStatic() bool { return f.Flags.Has(classfile.Static) }

// IsReference reports whether the field holds a reference.
func (f *Field) IsReference() bool { return IsReference(f.Descriptor) }

// IsReference reports whether a field descriptor is that of a class or an array.
func IsReference(descriptor string) bool { return descriptor[0] == 'L' || descriptor[0] == '[' }

// Addr is where the field of object is now. A static field ignores object.
func (f *Field) Addr(object heap.Ref) memory.Addr {
	if f.IsStatic() {
		object = heap.Null
	}
	return f.Class.registry.Heap.Addr(object) + memory.Addr(f.Offset)
}

// Get reads the field of object.
func (f *Field) Get(object heap.Ref) interp.Slot { return Load(f.Addr(object), f.Descriptor[0]) }

// Set writes the field of object.
func (f *Field) Set(object heap.Ref, value interp.Slot) {
	if f.IsReference() && !f.IsStatic() {
		f.Class.registry.Heap.SetRef(object, uint64(f.Offset), value.Ref())
		return
	}
	Store(f.Addr(object), f.Descriptor[0], value)
}

// Expose is called when the program is told the field's offset, with which Unsafe can access it.
func (f *Field) Expose() {
	if !f.IsExposed() {
		f.Class.exposed = append(f.Class.exposed, f)
		f.Class.registry.config.OnFieldExposed(f)
	}
}

// IsExposed reports whether Expose has been called.
func (f *Field) IsExposed() bool { return slices.Contains(f.Class.exposed, f) }

func (f *Field) String() string { return f.Class.JavaName() + "." + f.Name }

// IsSetOnce reports whether the field is static, and no instruction can change it once its class is initialised.
func (f *Field) IsSetOnce() bool {
	file := f.Class.File
	if !f.IsStatic() || !f.Flags.Has(classfile.Final) {
		return false
	}
	return f.Class.trusted || file.Major >= classfile.Java9 || !slices.ContainsFunc(file.Methods, func(m classfile.Method) bool {
		if m.Name == "<clinit>" || m.Code == nil || !slices.Contains(m.Code.Bytes, byte(bytecode.Putstatic)) {
			return false
		}
		code, err := bytecode.Decode(file, &m)
		return err != nil || slices.ContainsFunc(code.Instrs, func(in bytecode.Instr) bool {
			return in.Op == bytecode.Putstatic && file.Pool.Member(in.Index()).Name == f.Name
		})
	})
}

// JDKField finds an instance field by name, or returns nil. It passes over the program's own subclasses, which may use the same name.
func (r *Registry) JDKField(object heap.Ref, name string) *Field {
	c := r.ClassOf(object)
	for !c.trusted {
		c = c.Super
	}
	var oldest *Field
	for ; c != nil; c = c.Super {
		for i := range c.Fields {
			if f := c.Fields[i]; f.Name == name && !f.IsStatic() {
				oldest = f
			}
		}
	}
	return oldest
}

// MustField is JDKField for a field that every supported JDK has.
func (r *Registry) MustField(object heap.Ref, name string) *Field {
	f := r.JDKField(object, name)
	if f == nil {
		panic(fmt.Errorf("%s has no field %s", r.ClassOf(object).JavaName(), name))
	}
	return f
}

// SizeOfType is the number of bytes that a field or element takes, by its descriptor's first byte.
func SizeOfType(descriptor byte) uint32 {
	switch descriptor {
	case 'Z', 'B':
		return 1
	case 'C', 'S':
		return 2
	case 'J', 'D':
		return 8
	}
	return 4
}

// Load reads the value at a, whose descriptor starts with the given byte.
func Load(a memory.Addr, descriptor byte) interp.Slot {
	switch descriptor {
	case 'Z', 'B':
		return interp.IntSlot(int32(*memory.At[int8](a)))
	case 'C':
		return interp.Slot(*memory.At[uint16](a))
	case 'S':
		return interp.IntSlot(int32(*memory.At[int16](a)))
	case 'J', 'D':
		return *memory.At[interp.Slot](a)
	}
	return interp.Slot(*memory.At[uint32](a))
}

// Store writes the value at a. It is not for a reference in the heap, which needs heap.SetRef.
func Store(a memory.Addr, descriptor byte, value interp.Slot) {
	switch SizeOfType(descriptor) {
	case 1:
		*memory.At[uint8](a) = uint8(value)
	case 2:
		*memory.At[uint16](a) = uint16(value)
	case 4:
		*memory.At[uint32](a) = uint32(value)
	default:
		*memory.At[interp.Slot](a) = value
	}
}

func (r *Registry) refField(object heap.Ref, name string) heap.Ref {
	return r.MustField(object, name).Get(object).Ref()
}
