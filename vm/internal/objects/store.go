// Package objects lets Go code read and make Java objects: instances, arrays, boxes, strings and
// stack traces. Nothing in it collects or runs Java. A function that names a field is for the JDK's
// own fields, and takes a missing one, or a null object, for a bug. It is not offered as API.
package objects

import (
	"math/rand/v2"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// A Store is a heap together with the classes that give its objects their meaning.
type Store struct {
	*link.Registry
	strings stringTable
	hashes  *rand.PCG
}

// NewStore makes the store of a registry's heap.
func NewStore(registry *link.Registry) *Store {
	s := &Store{Registry: registry, hashes: rand.NewPCG(1, 2)}
	s.Heap.GroupsOf = s.groupsOfBacktrace
	return s
}

// SeedHashes chooses the sequence of the identity hashes that are yet to be given out.
func (s *Store) SeedHashes(seed, stream uint64) { s.hashes.Seed(seed, stream) }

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
func (s *Store) NewObject(class string) heap.Ref { return s.Heap.New(s.BootClass(class).Offset) }

// IdentityHash is Object.hashCode. The hashes follow one sequence, whatever the addresses.
func (s *Store) IdentityHash(object heap.Ref) int32 {
	header := s.Heap.Header(object)
	for !header.HasHash() {
		header.Hash |= uint32(s.hashes.Uint64() >> 33)
	}
	return int32(header.Hash &^ heap.UsedMark)
}

// BoxClass names the class that boxes a primitive type, by its descriptor.
func BoxClass(descriptor byte) string {
	return "java/lang/" + [...]string{
		'Z': "Boolean", 'B': "Byte", 'C': "Character", 'S': "Short", 'I': "Integer", 'J': "Long", 'F': "Float", 'D': "Double",
	}[descriptor]
}

// Box makes an object of a value, by its descriptor's first byte. A reference stays itself, and
// void gives null.
func (s *Store) Box(descriptor byte, value interp.Slot) heap.Ref {
	switch descriptor {
	case 'V':
		return heap.Null
	case 'L', '[':
		return value.Ref()
	}
	box := s.NewObject(BoxClass(descriptor))
	s.MustField(box, "value").Set(box, value)
	return box
}

// Unbox reads a box. The descriptor is zero for any other object.
func (s *Store) Unbox(box heap.Ref) (descriptor byte, value interp.Slot) {
	c := s.ClassOf(box)
	f := c.FindField("value", "")
	if f == nil || f.IsReference() || c.Name != BoxClass(f.Descriptor[0]) {
		return 0, 0
	}
	return f.Descriptor[0], f.Get(box)
}
