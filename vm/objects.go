package vm

// These helpers let Go code read and make objects. None of them collects or runs Java. Those that
// name a field are for the JDK's own fields: they take a missing one, or a null object, for a bug.

import (
	"fmt"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// RefSlot holds a reference.
func RefSlot(r heap.Ref) interp.Slot { return interp.Slot(r) }

// Refs makes an argument list of references.
func Refs(refs ...heap.Ref) []interp.Slot {
	slots := make([]interp.Slot, len(refs))
	for i, r := range refs {
		slots[i] = RefSlot(r)
	}
	return slots
}

// NewObject allocates an instance of a bootstrap class, and runs no initialiser or constructor.
func (m *Machine) NewObject(class string) heap.Ref { return m.Heap.New(m.BootClass(class).Offset) }

// NewArray allocates an array. Where the program chooses the length, call Reserve first.
func (m *Machine) NewArray(element *Class, length int) heap.Ref {
	return m.Heap.NewArray(element.ArrayClass().Offset, int32(length))
}

// NewArrayOf is NewArray for elements of a bootstrap class.
func (m *Machine) NewArrayOf(element string, length int) heap.Ref {
	return m.NewArray(m.BootClass(element), length)
}

// NewRefArray makes an array of a bootstrap class that holds elements.
func (m *Machine) NewRefArray(class string, elements ...heap.Ref) heap.Ref {
	array := m.NewArrayOf(class, len(elements))
	for i, element := range elements {
		m.SetElement(array, i, element)
	}
	return array
}

// ArrayOf makes an array of a bootstrap class, and then an element for each item.
func ArrayOf[T any](c *Call, class string, items []T, element func(T) heap.Ref) heap.Ref {
	array := c.NewArrayOf(class, len(items))
	for i, item := range items {
		c.SetElement(array, i, element(item))
	}
	return array
}

func newPrimitives[T any](m *Machine, descriptor byte, values []T) heap.Ref {
	array := m.NewArray(m.primitives[descriptor], len(values))
	copy(heap.Elements[T](m.Heap, array), values)
	return array
}

// NewBytes makes a byte[].
func (m *Machine) NewBytes(values []byte) heap.Ref { return newPrimitives(m, 'B', values) }

// NewInts makes an int[].
func (m *Machine) NewInts(values []int32) heap.Ref { return newPrimitives(m, 'I', values) }

// Bytes views a byte[].
func (m *Machine) Bytes(array heap.Ref) []byte { return heap.Elements[byte](m.Heap, array) }

// Ints views an int[].
func (m *Machine) Ints(array heap.Ref) []int32 { return heap.Elements[int32](m.Heap, array) }

// Longs views a long[].
func (m *Machine) Longs(array heap.Ref) []int64 { return heap.Elements[int64](m.Heap, array) }

// Elements views an array of references, for reading.
func (m *Machine) Elements(array heap.Ref) []heap.Ref { return heap.Elements[heap.Ref](m.Heap, array) }

// SetElement stores into an array of references.
func (m *Machine) SetElement(array heap.Ref, index int, value heap.Ref) {
	m.Heap.SetElement(array, index, value)
}

// BoxClass names the class that boxes a primitive type, by its descriptor.
func BoxClass(descriptor byte) string {
	return "java/lang/" + [...]string{
		'Z': "Boolean", 'B': "Byte", 'C': "Character", 'S': "Short", 'I': "Integer", 'J': "Long", 'F': "Float", 'D': "Double",
	}[descriptor]
}

// Box makes an object of a value, by its descriptor's first byte. A reference stays itself, and
// void gives null.
func (m *Machine) Box(descriptor byte, value interp.Slot) heap.Ref {
	switch descriptor {
	case 'V':
		return heap.Null
	case 'L', '[':
		return value.Ref()
	}
	box := m.NewObject(BoxClass(descriptor))
	m.field(box, "value").Set(box, value)
	return box
}

// Unbox reads a box. The descriptor is zero for any other object.
func (m *Machine) Unbox(box heap.Ref) (descriptor byte, value interp.Slot) {
	c := m.ClassOf(box)
	f := c.FindField("value", "")
	if f == nil || f.IsReference() || c.Name != BoxClass(f.Descriptor[0]) {
		return 0, 0
	}
	return f.Descriptor[0], f.Get(box)
}

// IdentityHash is Object.hashCode. The hashes follow one sequence, whatever the addresses.
func (m *Machine) IdentityHash(object heap.Ref) int32 {
	header := m.Heap.Header(object)
	for header.Hash&^heap.UsedMark == 0 {
		header.Hash |= uint32(m.hashes.Uint64() >> 33)
	}
	return int32(header.Hash &^ heap.UsedMark)
}

// jdkField passes over the program's own subclasses, which may use the same name.
func (m *Machine) jdkField(object heap.Ref, name string) *Field {
	c := m.ClassOf(object)
	for !c.trusted {
		c = c.Super
	}
	var oldest *Field
	for ; c != nil; c = c.Super {
		for i := range c.Fields {
			if f := &c.Fields[i]; f.Name == name && !f.IsStatic() {
				oldest = f
			}
		}
	}
	return oldest
}

func (m *Machine) field(object heap.Ref, name string) *Field {
	f := m.jdkField(object, name)
	if f == nil {
		panic(fmt.Errorf("%s has no field %s", m.ClassOf(object).JavaName(), name))
	}
	return f
}

// HasField reports whether the JDK gives an object a field of that name.
func (m *Machine) HasField(object heap.Ref, name string) bool { return m.jdkField(object, name) != nil }

// RefField reads a reference field.
func (m *Machine) RefField(object heap.Ref, name string) heap.Ref {
	return m.field(object, name).Get(object).Ref()
}

// IntField reads an int field, or a narrower one.
func (m *Machine) IntField(object heap.Ref, name string) int32 {
	return m.field(object, name).Get(object).Int()
}

// LongField reads a long field.
func (m *Machine) LongField(object heap.Ref, name string) int64 {
	return m.field(object, name).Get(object).Long()
}

// BoolField reads a boolean field.
func (m *Machine) BoolField(object heap.Ref, name string) bool { return m.IntField(object, name) != 0 }

// SetRefField writes a reference field.
func (m *Machine) SetRefField(object heap.Ref, name string, value heap.Ref) {
	m.field(object, name).Set(object, RefSlot(value))
}

// SetIntField writes an int field, or a narrower one.
func (m *Machine) SetIntField(object heap.Ref, name string, value int32) {
	m.field(object, name).Set(object, interp.IntSlot(value))
}

// SetShortField writes a short field.
func (m *Machine) SetShortField(object heap.Ref, name string, value int16) {
	m.SetIntField(object, name, int32(value))
}

// SetLongField writes a long field.
func (m *Machine) SetLongField(object heap.Ref, name string, value int64) {
	m.field(object, name).Set(object, interp.Slot(value))
}

// SetBoolField writes a boolean field.
func (m *Machine) SetBoolField(object heap.Ref, name string, value bool) {
	m.field(object, name).Set(object, interp.BoolSlot(value))
}

// Static is a static field of a bootstrap class.
func (m *Machine) Static(class, name string) *Field {
	f := m.BootClass(class).FindField(name, "")
	if f == nil {
		panic(fmt.Errorf("%s has no field %s", class, name))
	}
	return f
}

// StaticInt reads a static int field of a bootstrap class.
func (m *Machine) StaticInt(class, name string) int32 {
	return m.Static(class, name).Get(heap.Null).Int()
}
