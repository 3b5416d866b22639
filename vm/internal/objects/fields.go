package objects

import (
	"fmt"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// HasField reports whether the JDK gives an object a field of that name.
func (s *Store) HasField(object heap.Ref, name string) bool { return s.JDKField(object, name) != nil }

// RefField reads a reference field.
func (s *Store) RefField(object heap.Ref, name string) heap.Ref {
	return s.MustField(object, name).Get(object).Ref()
}

// IntField reads an int field, or a narrower one.
func (s *Store) IntField(object heap.Ref, name string) int32 {
	return s.MustField(object, name).Get(object).Int()
}

// LongField reads a long field.
func (s *Store) LongField(object heap.Ref, name string) int64 {
	return s.MustField(object, name).Get(object).Long()
}

// BoolField reads a boolean field.
func (s *Store) BoolField(object heap.Ref, name string) bool { return s.IntField(object, name) != 0 }

// SetRefField writes a reference field.
func (s *Store) SetRefField(object heap.Ref, name string, value heap.Ref) {
	s.MustField(object, name).Set(object, RefSlot(value))
}

// SetIntField writes an int field, or a narrower one.
func (s *Store) SetIntField(object heap.Ref, name string, value int32) {
	s.MustField(object, name).Set(object, interp.IntSlot(value))
}

// SetShortField writes a short field.
func (s *Store) SetShortField(object heap.Ref, name string, value int16) {
	s.SetIntField(object, name, int32(value))
}

// SetLongField writes a long field.
func (s *Store) SetLongField(object heap.Ref, name string, value int64) {
	s.MustField(object, name).Set(object, interp.Slot(value))
}

// SetBoolField writes a boolean field.
func (s *Store) SetBoolField(object heap.Ref, name string, value bool) {
	s.MustField(object, name).Set(object, interp.BoolSlot(value))
}

// Static is a static field of a bootstrap class.
func (s *Store) Static(class, name string) *link.Field {
	f := s.BootClass(class).FindField(name, "")
	if f == nil {
		panic(fmt.Errorf("%s has no field %s", class, name))
	}
	return f
}

// StaticInt reads a static int field of a bootstrap class.
func (s *Store) StaticInt(class, name string) int32 {
	return s.Static(class, name).Get(heap.Null).Int()
}
