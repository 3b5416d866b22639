package heap_test

import (
	"testing"

	"example.com/vmdbg/vm/heap"
)

// bytesPerCollection allocates until some collections have run, and returns how much came before the
// last one. With keep, each object lives until the collection after its first.
func (w *world) bytesPerCollection(collections int, keep bool) (bytes int) {
	const nodeBytes = 24
	w.roots = make([]heap.Ref, 1)
	for i := range collections {
		w.roots[0] = heap.Null
		for bytes = 0; !w.Due(nodeBytes); bytes += nodeBytes {
			node := w.New(w.node)
			if keep {
				w.SetRef(node, left, w.roots[0])
				w.roots[0] = node
			}
		}
		w.collect(heap.Depth(i % 2)) // minor and major in turns
	}
	return bytes
}

func TestNurseryGrowsWhileItsSurvivorsDieSoonAndShrinksAfterwards(t *testing.T) {
	for _, adapts := range []bool{false, true} {
		w, done := newWorld(t)
		w.AdaptsNursery = adapts
		first := w.bytesPerCollection(1, false)
		if got := w.bytesPerCollection(30, true); (got > first) != adapts {
			t.Errorf("adapting %v: the nursery went from %d to %d bytes", adapts, first, got)
		}
		for range 2 {
			w.bytesPerCollection(5, false)
			w.collect(heap.Major)
		}
		if got := w.bytesPerCollection(1, false); got != first {
			t.Errorf("adapting %v: with no survivors the nursery has %d bytes, not %d", adapts, got, first)
		}
		if err := done(); err != nil {
			t.Fatal(err)
		}
	}
}
