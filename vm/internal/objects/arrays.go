package objects

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
)

// NewArray allocates an array. Where the program chooses the length, call Reserve first.
func (s *Store) NewArray(element *link.Class, length int) heap.Ref {
	return s.Heap.NewArray(element.ArrayClass().Offset, int32(length))
}

// NewArrayOf is NewArray for elements of a bootstrap class.
func (s *Store) NewArrayOf(element string, length int) heap.Ref {
	return s.NewArray(s.BootClass(element), length)
}

// NewRefArray makes an array of a bootstrap class that holds elements.
func (s *Store) NewRefArray(class string, elements ...heap.Ref) heap.Ref {
	array := s.NewArrayOf(class, len(elements))
	for i, element := range elements {
		s.SetElement(array, i, element)
	}
	return array
}

func newPrimitives[T any](s *Store, descriptor byte, values []T) heap.Ref {
	array := s.NewArray(s.PrimitiveClass(descriptor), len(values))
	copy(heap.Elements[T](s.Heap, array), values)
	return array
}

// NewBytes makes a byte[].
func (s *Store) NewBytes(values []byte) heap.Ref { return newPrimitives(s, 'B', values) }

// NewInts makes an int[].
func (s *Store) NewInts(values []int32) heap.Ref { return newPrimitives(s, 'I', values) }

// Bytes views a byte[].
func (s *Store) Bytes(array heap.Ref) []byte { return heap.Elements[byte](s.Heap, array) }

// Ints views an int[].
func (s *Store) Ints(array heap.Ref) []int32 { return heap.Elements[int32](s.Heap, array) }

// Longs views a long[].
func (s *Store) Longs(array heap.Ref) []int64 { return heap.Elements[int64](s.Heap, array) }

// Elements views an array of references, for reading.
func (s *Store) Elements(array heap.Ref) []heap.Ref { return heap.Elements[heap.Ref](s.Heap, array) }

// SetElement stores into an array of references.
func (s *Store) SetElement(array heap.Ref, index int, value heap.Ref) {
	s.Heap.SetElement(array, index, value)
}

// NewClassArray makes a Class[].
func (s *Store) NewClassArray(classes []*link.Class) heap.Ref {
	array := s.NewArray(s.Known.Class, len(classes))
	for i, c := range classes {
		s.SetElement(array, i, c.Mirror())
	}
	return array
}
