package heap

import "example.com/vmdbg/vm/memory"

// A card stands for 512 bytes of heap. Storing a reference marks the card of its slot or, in an
// instance, of any part of that instance, so that a minor collection finds the old objects that
// point at young ones without reading them all.
const (
	CardShift = 9
	cardSize  = 1 << CardShift
)

// MarkCard records that a reference was stored at slot, in the space that starts at base.
func MarkCard(base, slot memory.Addr) {
	*memory.At[byte](base + memory.Addr(memory.CardsStart) + (slot-base)>>CardShift) = 1
}

// Touch records that references were copied into the size bytes at start.
func (h *Heap) Touch(start memory.Addr, size uint64) {
	for a := start &^ (cardSize - 1); a < start+memory.Addr(size); a += cardSize {
		MarkCard(h.base, a)
	}
}

func (h *Heap) cardsOf(start, end memory.Addr) []byte {
	first := (start - h.base) >> CardShift
	last := (end - h.base + cardSize - 1) >> CardShift
	return (h.base + memory.Addr(memory.CardsStart) + first).Bytes(int(last - first))
}

// coveringObject points at the record of which old object covers the first byte of a's card.
func (h *Heap) coveringObject(a memory.Addr) *Ref {
	return memory.At[Ref](h.base + memory.Addr(memory.StartsStart) + (a-h.base)>>CardShift*4)
}

// claimOld takes size bytes at the top of the old generation.
func (h *Heap) claimOld(size uint64) Ref {
	start := h.oldTop
	h.oldTop += memory.Addr(size)
	r := h.refAt(start)
	for a := (start + cardSize - 1) &^ (cardSize - 1); a < h.oldTop; a += cardSize {
		*h.coveringObject(a) = r
	}
	return r
}

func (h *Heap) refAt(a memory.Addr) Ref { return Ref((a - h.base) >> RefShift) }
