package ssa

import (
	"math/bits"
	"slices"
)

// A point is a place in the code. Each block's start, each value and each ending has two. An
// operation reads its arguments at the first and has its result from the second, so the result may
// take the register of an argument that ends there. Its exit reads at the second.
type point int32

// A span is the points from first to last, both included.
type span struct{ first, last point }

// A liveRange is sorted spans that do not overlap.
type liveRange []span

func (r liveRange) length() (points point) {
	for _, s := range r {
		points += s.last - s.first + 1
	}
	return points
}

// union returns the points of both ranges, and reports whether they have none in common.
func (r liveRange) union(other liveRange) (both liveRange, disjoint bool) {
	both = slices.Concat(r, other)
	slices.SortFunc(both, func(a, b span) int { return int(a.first - b.first) })
	for i := 1; i < len(both); i++ {
		if both[i].first <= both[i-1].last {
			return nil, false
		}
	}
	return both, true
}

// A bitSet holds points, or the IDs of values.
type bitSet []uint64

func newBitSet(size int) bitSet { return make(bitSet, size/64+1) }

func (s bitSet) has(i int32) bool { return s[i/64]&(1<<(i%64)) != 0 }
func (s bitSet) add(i int32)      { s[i/64] |= 1 << (i % 64) }
func (s bitSet) remove(i int32)   { s[i/64] &^= 1 << (i % 64) }

func (s bitSet) each(visit func(i int32)) {
	for w, word := range s {
		for ; word != 0; word &= word - 1 {
			visit(int32(w*64 + bits.TrailingZeros64(word)))
		}
	}
}

// mask is the part of a span that falls in one word of a bitSet.
func (s span) mask(word point) uint64 {
	first, last := max(s.first-word*64, 0), min(s.last-word*64, 63)
	return ^uint64(0) >> (63 - last + first) << first
}

func (s bitSet) overlaps(r liveRange) bool {
	for _, each := range r {
		for word := each.first / 64; word <= each.last/64; word++ {
			if s[word]&each.mask(word) != 0 {
				return true
			}
		}
	}
	return false
}

func (s bitSet) addRange(r liveRange) {
	for _, each := range r {
		for word := each.first / 64; word <= each.last/64; word++ {
			s[word] |= each.mask(word)
		}
	}
}

func (s bitSet) removeRange(r liveRange) {
	for _, each := range r {
		for word := each.first / 64; word <= each.last/64; word++ {
			s[word] &^= each.mask(word)
		}
	}
}

// numbering gives each block its points.
type numbering struct {
	starts []point // by block ID
	points int
}

func number(f *Func) numbering {
	n := numbering{starts: make([]point, len(f.Blocks)+1)}
	for _, b := range f.Blocks {
		n.starts[b.ID] = point(n.points)
		n.points += 2 * (len(b.Values) + 2)
	}
	return n
}

// at is the point at which a block's value reads its arguments. The ending follows the last value.
func (n numbering) at(b *Block, value int) point { return n.starts[b.ID] + 2*point(value+1) }

// liveRanges finds, by ID, where each value is live: for all its uses or only for the important ones.
func (n numbering) liveRanges(f *Func, allUses bool) []liveRange {
	liveIn := make([]bitSet, len(f.Blocks)+1)
	for _, b := range f.Blocks {
		liveIn[b.ID] = newBitSet(f.Size())
	}
	w := walker{numbering: n, allUses: allUses, liveIn: liveIn, live: newBitSet(f.Size()), lasts: make([]point, f.Size())}
	// The order of the code is not that of the edges, so a block is walked again whenever a successor changes.
	pending := make([]bool, len(f.Blocks)+1)
	work := slices.Clone(f.Blocks)
	for _, b := range work {
		pending[b.ID] = true
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		pending[b.ID] = false
		w.walk(b)
		if slices.Equal(w.live, liveIn[b.ID]) {
			continue
		}
		copy(liveIn[b.ID], w.live)
		for _, pred := range b.Preds {
			if !pending[pred.ID] {
				pending[pred.ID] = true
				work = append(work, pred)
			}
		}
	}
	w.ranges = make([]liveRange, f.Size())
	for _, b := range slices.Backward(f.Blocks) {
		w.walk(b)
		w.live.each(func(id int32) { w.record(id, n.starts[b.ID]) })
	}
	for _, r := range w.ranges {
		slices.Reverse(r)
	}
	return w.ranges
}

// A walker goes backwards through a block.
type walker struct {
	numbering
	allUses bool
	liveIn  []bitSet // by block ID
	live    bitSet
	lasts   []point     // by ID: the last point in this block at which a live value is needed
	ranges  []liveRange // by ID, backwards; nil until liveIn is complete
}

// walk leaves in live what is live at the start of a block.
func (w *walker) walk(b *Block) {
	ending := w.at(b, len(b.Values))
	clear(w.live)
	for _, succ := range b.Succs {
		for i, word := range w.liveIn[succ.ID] {
			w.live[i] |= word
		}
	}
	if w.ranges != nil {
		w.live.each(func(id int32) { w.lasts[id] = ending + 1 })
	}
	for _, succ := range b.Succs {
		for _, phi := range succ.Phis {
			w.use(phi.Args[slices.Index(succ.Preds, b)], b, ending)
		}
	}
	w.useAll(b.Args, b.Exit, b, ending)
	for i, v := range slices.Backward(b.Values) {
		w.define(v, w.at(b, i)+1)
		w.useAll(v.Args, v.Exit, b, w.at(b, i))
	}
	for _, phi := range b.Phis {
		w.define(phi, w.starts[b.ID])
	}
}

func (w *walker) useAll(args []*Value, exit *Exit, b *Block, at point) {
	if exit != nil && w.allUses {
		for _, save := range exit.Saves {
			w.use(save.Value, b, at+1)
		}
		for _, field := range exit.Fields {
			w.use(field.Object, b, at+1)
			w.use(field.Value, b, at+1)
		}
	}
	for _, arg := range args {
		w.use(arg, b, at)
	}
}

func (w *walker) use(v *Value, b *Block, at point) {
	if v.needsHome() && !w.live.has(v.ID) && (w.allUses || v.isImportantIn(b)) {
		w.live.add(v.ID)
		w.lasts[v.ID] = at
	}
}

func (w *walker) define(v *Value, at point) {
	if !v.needsHome() {
		return
	}
	if !w.live.has(v.ID) {
		w.lasts[v.ID] = at
	}
	w.live.remove(v.ID)
	w.record(v.ID, at)
}

func (w *walker) record(id int32, first point) {
	if w.ranges == nil {
		return
	}
	r := w.ranges[id]
	if n := len(r); n > 0 && r[n-1].first == w.lasts[id]+1 {
		r[n-1].first = first
		return
	}
	w.ranges[id] = append(r, span{first, w.lasts[id]})
}
