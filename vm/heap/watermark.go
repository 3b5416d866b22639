package heap

import (
	"iter"

	"example.com/vmdbg/vm/memory"
)

// UsedMark is the bit of Header.Hash that a tracer sets in an object that has received a call.
const UsedMark = 1 << 31

// HasHash reports whether the object's identity hash has been drawn.
func (h *Header) HasHash() bool { return h.Hash&^UsedMark != 0 }

// A Watermark is how far allocation has come. It is valid until the next collection.
type Watermark struct{ old, nursery memory.Addr }

// Watermark returns the present one.
func (h *Heap) Watermark() Watermark { return Watermark{h.oldTop, h.nurseryTop()} }

// ObjectsSince yields the objects allocated after a watermark, reachable or not. The zero Watermark
// comes before all.
func (h *Heap) ObjectsSince(w Watermark) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for _, span := range [][2]memory.Addr{{max(w.old, h.oldStart), h.oldTop}, {max(w.nursery, h.nurseryStart), h.nurseryTop()}} {
			for a := span[0]; a < span[1]; a += memory.Addr(h.SizeOf(h.refAt(a))) {
				if !yield(h.refAt(a)) {
					return
				}
			}
		}
	}
}
