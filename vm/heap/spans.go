package heap

import "example.com/vmdbg/vm/memory"

// Spans lists the mapped memory that the heap is using.
func (h *Heap) Spans() []memory.Span {
	between := func(start, end memory.Addr, scratch bool) memory.Span {
		return memory.Span{Start: start, Size: int(end - start), Scratch: scratch}
	}
	cards := h.cardsOf(h.oldStart, h.oldTop)
	starts := h.base + memory.Addr(memory.StartsStart) + (h.oldStart-h.base)>>CardShift*4
	return []memory.Span{
		between(h.base+memory.Addr(memory.RootsStart), h.base+memory.Addr(h.handles.next), true),
		between(h.nurseryStart, h.Addr(Ref(h.cursor.Limit)), true),
		between(h.oldStart, h.oldTop, false),
		{Start: memory.AddrOf(cards), Size: len(cards)},
		{Start: starts, Size: 4 * len(cards), Scratch: true},
	}
}
