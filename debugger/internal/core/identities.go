package core

// An identity is a number that stands for a part of the program while the program runs on, and when
// a replay passes through the same time again. None is zero.

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

type (
	// A ClassID counts classes in the order of their loading.
	ClassID uint32
	// A MethodID names a method of a loaded class.
	MethodID struct {
		Class ClassID
		Index int // in the class's methods
	}
	// A FieldID names a field of a loaded class.
	FieldID struct {
		Class ClassID
		Index int // in the class's fields
	}
	// A ThreadID counts threads in the order of their starting.
	ThreadID int
	// An ObjectID counts objects in the order in which a client first saw them. It keeps none alive.
	ObjectID int
)

// ClassIDOf identifies a class.
func ClassIDOf(c *vm.Class) ClassID { return ClassID(c.Record().ID) + 1 }

// Class returns the class with an identity, or nil.
func (t *Target) Class(id ClassID) *vm.Class {
	classes := t.Machine.Classes()
	if id == 0 || int(id) > len(classes) || classes[id-1].IsUnloaded() {
		return nil
	}
	return classes[id-1]
}

// MethodIDOf identifies a method. The index is -1 for one that the machine has made up.
func MethodIDOf(m *vm.Method) MethodID {
	id := MethodID{ClassIDOf(m.Class), -1}
	for i := range m.Class.Methods {
		if m.Class.Methods[i] == m {
			id.Index = i
			break
		}
	}
	return id
}

// Method returns the method with an identity, or nil.
func (t *Target) Method(id MethodID) *vm.Method {
	c := t.Class(id.Class)
	if c == nil || id.Index < 0 || id.Index >= len(c.Methods) {
		return nil
	}
	return c.Methods[id.Index]
}

// FieldIDOf identifies a field.
func FieldIDOf(f *vm.Field) FieldID {
	return FieldID{ClassIDOf(f.Class), slices.Index(f.Class.Fields, f)}
}

// Field returns the field with an identity, or nil.
func (t *Target) Field(id FieldID) *vm.Field {
	c := t.Class(id.Class)
	if c == nil || id.Index < 0 || id.Index >= len(c.Fields) {
		return nil
	}
	return c.Fields[id.Index]
}

// ThreadIDOf identifies a thread.
func ThreadIDOf(t *vm.Thread) ThreadID { return ThreadID(t.ID) }

// Thread returns the live thread with an identity, or nil.
func (t *Target) Thread(id ThreadID) *vm.Thread {
	threads := t.Machine.Threads()
	i, found := slices.BinarySearchFunc(threads, id, func(t *vm.Thread, id ThreadID) int { return t.ID - int(id) })
	if !found {
		return nil
	}
	return threads[i]
}

// ObjectIDOf identifies an object. It is zero for null.
func (t *Target) ObjectIDOf(object heap.Ref) ObjectID {
	if object == heap.Null {
		return 0
	}
	return ObjectID(t.Inspector.ID(object))
}

// Object returns the object with an identity, or says what has become of it.
func (t *Target) Object(id ObjectID) (heap.Ref, error) { return t.Inspector.Object(int(id)) }
