package ssa

// A loop that stores a formula of the next elements of some arrays, such as a[i] = b[i]*k + c[i], is
// done a vector at a time. Only whole vectors are; ordinary rounds do the rest.

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// The limits of a Mapping come from the registers that its code needs.
const (
	MostSources = 5
	MostFixed   = 4
	// MostPending is how many results of a formula may wait at once.
	MostPending = 4

	mostTerms = 24
)

// A Mapping is what a Map does. After the count and the target, the Map's arguments are each source
// with its index, and then the fixed values.
type Mapping struct {
	Formula        *Formula
	Sources, Fixed int
}

// A Formula is an operation on X and perhaps Y, in each lane. A Load takes the source with its Number,
// a Const takes the fixed value with it, and a shift goes so many bits.
type Formula struct {
	Op     Op
	Type   Type
	X, Y   *Formula
	Number int
}

// A formulaReader reads the formula of one store.
type formulaReader struct {
	*straightLoop
	store   *Value
	sources []*Value // loads
	fixed   []*Value
	terms   int
}

func (l *straightLoop) takeMapping(store *Value) bool {
	const leastRounds = 8
	r := &formulaReader{straightLoop: l, store: store}
	formula := r.read(store.Args[2], 1)
	if formula == nil || len(r.sources) == 0 || l.head.Frequency < leastRounds*l.head.Preds[0].Frequency {
		return false
	}
	args := slices.Clone(store.Args[:2])
	for _, load := range r.sources {
		args = append(args, load.Args...)
	}
	l.effect = &bulk{Operation{Op: Map, Type: Int, Width: store.Width}, append(args, r.fixed...)}
	l.mapping = &Mapping{Formula: formula, Sources: len(r.sources), Fixed: len(r.fixed)}
	return true
}

// read returns nil if a value cannot be worked out in lanes, with so many results waiting.
func (r *formulaReader) read(v *Value, pending int) *Formula {
	r.terms++
	f := &Formula{Op: v.Op, Type: v.Type}
	switch {
	case r.terms > mostTerms || pending > MostPending:
		return nil
	case r.isFixed(v):
		f.Op = Const
		return numbered(f, &r.fixed, v, MostFixed)
	case v.Op == Load && r.isSource(v):
		return numbered(f, &r.sources, v, MostSources)
	case v.Op == Narrow && v.Width.Shift() >= r.store.Width.Shift():
		return r.read(v.Args[0], pending)
	case !r.worksInLanes(v):
		return nil
	}
	f.X = r.read(v.Args[0], pending)
	switch {
	case f.X == nil:
		return nil
	case v.Op == Sqrt:
	case v.Op >= Shl && v.Op <= Ushr:
		f.Number = int(v.Args[1].Aux) & (8<<r.store.Width.Shift() - 1)
	default:
		f.Y = r.read(v.Args[1], pending+1)
		if f.Y == nil {
			return nil
		}
	}
	return f
}

// numbered gives a formula the place of a value in a list, which may grow to some length.
func numbered(f *Formula, list *[]*Value, v *Value, most int) *Formula {
	if !slices.Contains(*list, v) {
		*list = append(*list, v)
	}
	f.Number = slices.Index(*list, v)
	if f.Number >= most {
		return nil
	}
	return f
}

// isSource leaves out what is plainly a recurrence. The code looks for those that are not plain.
func (r *formulaReader) isSource(load *Value) bool {
	if !r.isNextElement(load) || load.Width.Shift() != r.store.Width.Shift() {
		return false
	}
	return load.Args[0] != r.store.Args[0] || load.Args[1] == r.store.Args[1]
}

// worksInLanes reports whether the processor has an operation for lanes as wide as the store. In lanes that
// are narrower than an Int, only those will do whose low bits depend on nothing but low bits.
func (r *formulaReader) worksInLanes(v *Value) bool {
	width := r.store.Width
	switch {
	case v.Type.IsFloat():
		return v.Op >= Add && v.Op <= Div || v.Op == Sqrt
	case v.Op == Mul:
		return width == Char || width == Short || width == Word32 && cpu.X86.HasSSE41
	case v.Op == Shl, v.Op == Ushr:
		return v.Args[1].Op == Const && width >= Word32
	case v.Op == Shr:
		return v.Args[1].Op == Const && width == Word32
	}
	return v.Op == Add || v.Op == Sub || v.Op >= And && v.Op <= Xor
}
