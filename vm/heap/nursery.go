package heap

import "example.com/vmdbg/vm/memory"

func firstNurserySize(heapSize uint64) uint64 {
	return min(max(heapSize/8, ChunkSize), usualNursery) &^ (ChunkSize - 1)
}

// adaptNursery comes after a major collection, which has found some garbage in the old generation.
// That was copied there for nothing. If it is much of what was allocated, a larger nursery gives such
// objects the time to die. If it is little, a smaller one is better, since it stays in the cache.
func (h *Heap) adaptNursery(garbage uint64) {
	const much, little = 16, 256 // as divisors
	allocated, old := h.sinceMajor, h.nurserySize
	h.sinceMajor = 0
	switch {
	case !h.AdaptsNursery || allocated < old:
	case garbage > allocated/much && 2*old <= min(nurseryReserve, h.Size/4):
		h.nurserySize = 2 * old
	case garbage < allocated/little && old > firstNurserySize(h.Size):
		h.nurserySize = old / 2
		memory.Discard(h.nurseryStart+memory.Addr(h.nurserySize), int(old-h.nurserySize))
	}
}
