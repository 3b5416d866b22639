package heap_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// A node has a number and two references. A reference object has its referent in the first and its
// next field in the second.
const left, right, number = 12, 16, 20

type world struct {
	*heap.Heap
	node, array memory.Offset
	bytes       memory.Offset
	strengths   map[heap.Form]memory.Offset
	roots       []heap.Ref
}

func newWorld(t interface{ Fatal(...any) }) (w *world, done func() error) {
	space, err := memory.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	shape := func(s heap.Shape, refs ...uint32) memory.Offset {
		s.Refs = space.NewRecord(4 * len(refs))
		s.RefCount = uint32(len(refs))
		copy(memory.Slice[uint32](space.Addr(s.Refs), len(refs)), refs)
		record := space.NewRecord(memory.SizeOf[heap.Shape]())
		*memory.At[heap.Shape](space.Addr(record)) = s
		return record
	}
	w = &world{
		Heap:      heap.New(space, heap.Config{Size: 1 << 20, ReferentOffset: left, NextOffset: right}),
		node:      shape(heap.Shape{Size: 24}, left, right),
		array:     shape(heap.Shape{Form: heap.RefArray, ElementShift: 2}),
		bytes:     shape(heap.Shape{Form: heap.PrimitiveArray}),
		strengths: map[heap.Form]memory.Offset{},
	}
	for form := heap.Soft; form <= heap.Phantom; form++ {
		w.strengths[form] = shape(heap.Shape{Size: 24, Form: form}, right)
	}
	return w, space.Close
}

func (w *world) collect(depth heap.Depth) []heap.Ref {
	return w.Collect(depth, func(_ bool, visit func(*heap.Ref)) {
		for i := range w.roots {
			visit(&w.roots[i])
		}
	})
}

// model is the same graph in Go's own heap.
type model struct {
	id    uint32
	edges []*model
}

func (w *world) check(t *rapid.T, r heap.Ref, m *model, seen map[*model]heap.Ref) {
	if m == nil || r == heap.Null {
		if m != nil || r != heap.Null {
			t.Fatalf("got reference %d for %v", r, m)
		}
		return
	}
	if known, ok := seen[m]; ok {
		if known != r {
			t.Fatalf("object %d is in two places", m.id)
		}
		return
	}
	seen[m] = r
	if w.Header(r).Hash != m.id {
		t.Fatalf("got object %d, want %d", w.Header(r).Hash, m.id)
	}
	i := 0
	w.EachRef(r, func(_ uint64, target heap.Ref) {
		w.check(t, target, m.edges[i], seen)
		i++
	})
}

func TestCollectionKeepsTheGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, done := newWorld(t)
		defer done() //nolint:errcheck // unmapping
		const roots = 6
		w.roots = make([]heap.Ref, roots)
		models, count := make([]*model, roots), uint32(0)
		root := rapid.IntRange(0, roots-1)
		create := func(i int, r heap.Ref, edges int) {
			count++
			w.Header(r).Hash = count
			w.roots[i] = r
			models[i] = &model{count, make([]*model, edges)}
		}
		t.Repeat(map[string]func(*rapid.T){
			"node": func(t *rapid.T) { create(root.Draw(t, "root"), w.New(w.node), 2) },
			"array": func(t *rapid.T) { // some straddle cards, and some are born old
				length := rapid.SampledFrom([]int{1, 200, 9000}).Draw(t, "length")
				create(root.Draw(t, "root"), w.NewArray(w.array, int32(length)), length)
			},
			"store": func(t *rapid.T) {
				from, to := root.Draw(t, "from"), root.Draw(t, "to")
				if models[from] == nil {
					return
				}
				i := rapid.IntRange(0, len(models[from].edges)-1).Draw(t, "edge")
				models[from].edges[i] = models[to]
				if w.Header(w.roots[from]).Shape == w.node {
					w.SetRef(w.roots[from], uint64(left+4*i), w.roots[to])
				} else {
					w.SetElement(w.roots[from], i, w.roots[to])
				}
			},
			"collect": func(t *rapid.T) {
				w.collect(rapid.SampledFrom([]heap.Depth{heap.Minor, heap.Minor, heap.Major}).Draw(t, "depth"))
				seen := map[*model]heap.Ref{}
				for i, r := range w.roots {
					w.check(t, r, models[i], seen)
				}
			},
		})
	})
}

func TestReferenceStrengths(t *testing.T) {
	for _, c := range []struct {
		form             heap.Form
		depth            heap.Depth
		reported, gotten bool
	}{
		{heap.Soft, heap.Major, false, true},
		{heap.Soft, heap.ClearSoft, true, false},
		{heap.Weak, heap.Minor, true, false},
		{heap.Final, heap.Major, true, true},
		{heap.Phantom, heap.Major, true, false},
	} {
		w, done := newWorld(t)
		reference, referent := w.New(w.strengths[c.form]), w.New(w.node)
		*heap.Field[int32](w.Heap, referent, number) = 42
		w.SetRef(reference, left, referent)
		w.roots = []heap.Ref{reference}
		pending := w.collect(c.depth)
		reported := slices.Contains(pending, w.roots[0])
		referent = *heap.Field[heap.Ref](w.Heap, w.roots[0], left)
		if gotten := referent != heap.Null && *heap.Field[int32](w.Heap, referent, number) == 42; reported != c.reported || gotten != c.gotten {
			t.Errorf("%+v: reported %v, referent kept %v", c, reported, gotten)
		}
		if again := w.collect(c.depth); len(again) > 0 {
			t.Errorf("%+v: reported twice", c)
		}
		if err := done(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAMajorCollectionClosesGapsInPlace(t *testing.T) {
	w, done := newWorld(t)
	defer done() //nolint:errcheck // unmapping
	w.roots = []heap.Ref{w.New(w.node), w.New(w.node), w.New(w.node)}
	w.collect(heap.Minor)
	first, second, third := w.roots[0], w.roots[1], w.roots[2]
	w.SetRef(third, left, first)
	w.roots = []heap.Ref{third}
	w.Collect(heap.Major, func(_ bool, visit func(*heap.Ref)) {
		visit(&w.roots[0])
		visit(&w.roots[0])
	})
	if w.roots[0] != second || *heap.Field[heap.Ref](w.Heap, second, left) != first {
		t.Errorf("of the objects at %d and %d, the second went to %d and not to the gap at %d", first, third, w.roots[0], second)
	}
	if *w.Header(third) != (heap.Header{}) {
		t.Error("the place that it left is not zeroed")
	}
}

func TestLargeArraysOfPrimitivesGiveLessRoomToGrow(t *testing.T) {
	for sooner, want := range map[bool]uint64{false: 120, true: 80} {
		w, done := newWorld(t)
		defer done() //nolint:errcheck // unmapping
		w.Size = 1 << 30
		w.CollectsBulkSooner = sooner
		w.roots = []heap.Ref{w.NewArray(w.bytes, 60<<20)}
		w.collect(heap.Major)
		room := (want - 60) << 20
		if w.Due(room-1<<20) || !w.Due(room+1<<20) {
			t.Errorf("with CollectsBulkSooner %v, a collection is not due at %d MiB", sooner, want)
		}
	}
}
