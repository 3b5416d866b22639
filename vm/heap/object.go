// Package heap lays out, allocates and collects objects. It knows no Java: a Shape tells it an
// object's size and references, and its client tells it the roots.
//
// It is not offered as API.
package heap

import "example.com/vmdbg/vm/memory"

// Ref is an object's distance from the base of the space, in units of 8 bytes. It is valid until
// the next collection.
type Ref uint32

// Null refers to no object.
const Null Ref = 0

// The layout of every object, in bytes.
const (
	RefShift = 3

	ShapeOffset = 0
	LockOffset  = 4
	HashOffset  = 8
	HeaderSize  = 12

	LengthOffset   = 12
	ElementsOffset = 16
)

// Header starts every object.
type Header struct {
	Shape  memory.Offset
	Lock   uint32
	Hash   uint32 // zero until asked for, so that it never depends on an address
	Length int32  // arrays only
}

// Form is how the collector treats the objects of a Shape.
type Form uint8

// The last four are java.lang.ref's strengths, whose referent is left out of Shape.Refs.
const (
	Instance Form = iota
	PrimitiveArray
	RefArray
	Soft
	Weak
	Final
	Phantom
)

// Shape describes the objects of one class. It starts the class's record.
type Shape struct {
	Size         uint32        // of an instance, a multiple of 8
	Refs         memory.Offset // a table of the byte offsets of an instance's references
	RefCount     uint32
	Group        Group // that each object keeps alive
	Form         Form
	ElementShift uint8
}

// IsArray reports whether the objects have a length and elements.
func (s *Shape) IsArray() bool { return s.Form == PrimitiveArray || s.Form == RefArray }

// ArraySize is the size of an array with length elements.
func (s *Shape) ArraySize(length int32) uint64 {
	return (ElementsOffset + uint64(length)<<(s.ElementShift&3) + 7) &^ 7
}

// Addr is where r's object is now.
func (h *Heap) Addr(r Ref) memory.Addr { return h.base + memory.Addr(r)<<RefShift }

// Header returns r's header.
func (h *Heap) Header(r Ref) *Header { return memory.At[Header](h.Addr(r)) }

// Length is the number of elements in an array.
func (h *Heap) Length(array Ref) int { return int(h.Header(array).Length) }

// SizeOf is the number of bytes that r's object takes.
func (h *Heap) SizeOf(r Ref) uint64 {
	header := h.Header(r)
	shape := h.shape(header.Shape)
	if shape.IsArray() {
		return shape.ArraySize(header.Length)
	}
	return uint64(shape.Size)
}

func (h *Heap) shape(record memory.Offset) *Shape {
	return memory.At[Shape](h.base + memory.Addr(record))
}

func (h *Heap) refOffsets(shape *Shape) []uint32 {
	return memory.Slice[uint32](h.base+memory.Addr(shape.Refs), int(shape.RefCount))
}

// Field points at the value at a byte offset in r. Store references with SetRef instead.
func Field[T any](h *Heap, r Ref, offset uint32) *T {
	return memory.At[T](h.Addr(r) + memory.Addr(offset))
}

// Elements views an array's elements. Store references with SetElement instead, or call Touch.
func Elements[T any](h *Heap, array Ref) []T {
	return memory.Slice[T](h.Addr(array)+ElementsOffset, h.Length(array))
}

// SetRef stores a reference at a byte offset in r.
func (h *Heap) SetRef(r Ref, offset uint64, value Ref) {
	slot := h.Addr(r) + memory.Addr(offset)
	*memory.At[Ref](slot) = value
	MarkCard(h.base, slot)
}

// SetElement stores a reference in an array. The index must be in range.
func (h *Heap) SetElement(array Ref, index int, value Ref) {
	h.SetRef(array, ElementsOffset+4*uint64(index), value)
}

// EachRef calls visit with the offset of every strong reference in r.
func (h *Heap) EachRef(r Ref, visit func(offset uint64, target Ref)) {
	shape := h.shape(h.Header(r).Shape)
	if shape.Form == RefArray {
		for i, target := range Elements[Ref](h, r) {
			visit(ElementsOffset+4*uint64(i), target)
		}
		return
	}
	for _, offset := range h.refOffsets(shape) {
		visit(uint64(offset), *Field[Ref](h, r, offset))
	}
}
