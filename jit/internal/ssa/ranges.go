package ssa

// Bounds checks are removed in two ways. Some are proved needless, because their index counts up
// from zero and has been compared with the length. In a counted loop, others are replaced by checks
// of the first and the last index, made once before the loop:
//
//	for (i = from; i < to; i++)        exit unless from+k >= 0 && to-1+k < a.length
//		use(a[i+k]);               =>  for (i = from; i < to; i++) use(a[i+k]);
//
// Those checks use Long arithmetic, so they cannot overflow themselves.

import (
	"math"
	"slices"
)

// removeBoundsChecks drops the check of an index that a branch has found to be less than the
// length, if it also counts up from zero or more.
func removeBoundsChecks(f *Func) {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			return v.Op == Guard && v.Bounded && isNatural(v.Args[0], nil)
		})
	}
}

// findNaturalDividends marks the divisions by a constant that need no correction for a negative dividend.
func findNaturalDividends(f *Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if (v.Op == Div || v.Op == Rem) && v.Type == Int && v.Args[1].Op == Const && v.Args[1].Aux > 1 {
				v.Bounded = isNatural(v.Args[0], nil)
			}
		}
	}
}

// isNatural proves that an Int is not negative, by induction over the phis in assumed.
func isNatural(v *Value, assumed []*Value) bool {
	const deepest = 4
	switch v.Op {
	case Const:
		return v.Aux >= 0
	case Add:
		return v.Bounded && isNatural(v.Args[0], assumed)
	case And:
		return v.Args[1].Op == Const && v.Args[1].Aux >= 0
	case Ushr:
		return v.Args[1].Op == Const && v.Args[1].Aux&31 != 0
	case Load, Narrow:
		return v.Width == Char
	case Div, Rem:
		return v.Bounded
	case Phi:
		if slices.Contains(assumed, v) {
			return true
		}
		return len(assumed) < deepest && !slices.ContainsFunc(v.Args, func(arg *Value) bool { return !isNatural(arg, append(assumed, v)) })
	}
	return false
}

// A counter is a phi that changes by a constant step in each round, and is tested against an invariant.
type counter struct {
	phi   *Value
	step  int64
	limit *Value
	slack int64 // the last value that passes the test is limit + slack
}

// A sum is a constant plus or minus some invariant Ints.
type sum struct {
	constant    int64
	plus, minus []*Value
}

// hoistRangeChecks walks along the blocks that every round passes, and so meets each test of a
// counter before the checks that it covers.
func (l *loop) hoistRangeChecks(exit *Exit) {
	var counters []counter
	note := func(c Cond, args []*Value) {
		if found, ok := l.counterTestedBy(c, args[0], args[1]); ok {
			counters = append(counters, found)
		}
	}
	for _, b := range l.blocks {
		if !l.isInEveryRound(b) {
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			if v.Op != Guard {
				return false
			}
			for _, c := range counters {
				if l.hoistRangeCheck(v, c, exit) {
					return true
				}
			}
			note(v.Cond, v.Args)
			return false
		})
		switch {
		case b.Ending != Branch:
		case !l.contains[b.Succs[1].ID]:
			note(b.Cond, b.Args)
		case !l.contains[b.Succs[0].ID]:
			note(b.Cond.Not(), b.Args)
		}
	}
}

// counterTestedBy recognises a relation that holds for as long as the loop goes on.
func (l *loop) counterTestedBy(c Cond, phi, limit *Value) (counter, bool) {
	if l.isInvariant(phi) {
		phi, limit = limit, phi
		c = c.Swapped()
	}
	if phi.Op != Phi || phi.Type != Int || phi.Block != l.head || !l.isInvariant(limit) {
		return counter{}, false
	}
	next := phi.Args[1]
	if next.Op != Add || next.Args[0] != phi || next.Args[1].Op != Const ||
		slices.ContainsFunc(phi.Args[1:], func(arg *Value) bool { return arg != next }) {
		return counter{}, false
	}
	found := counter{phi: phi, step: next.Args[1].Aux, limit: limit}
	switch c {
	case Less:
		found.slack = -1
	case Greater:
		found.slack = 1
	default:
	}
	return found, found.step > 0 && (c == Less || c == LessEqual) || found.step < 0 && (c == Greater || c == GreaterEqual)
}

// offsetOf writes an index as the counter plus a sum.
func (l *loop) offsetOf(index *Value, c counter) (offset sum, ok bool) {
	const mostTerms = 4
	for terms := 0; index != c.phi; terms++ {
		if index.Op != Add && index.Op != Sub || terms == mostTerms {
			return sum{}, false
		}
		rest, term := index.Args[0], index.Args[1]
		if index.Op == Add && l.isInvariant(rest) {
			rest, term = term, rest
		}
		switch {
		case !l.isInvariant(term):
			return sum{}, false
		case index.Op == Sub:
			offset.minus = append(offset.minus, term)
		case term.Op == Const:
			offset.constant += term.Aux
		default:
			offset.plus = append(offset.plus, term)
		}
		index = rest
	}
	return offset, true
}

// hoistRangeCheck reports whether it has made a Guard needless.
func (l *loop) hoistRangeCheck(check *Value, c counter, exit *Exit) bool {
	index, length := check.Args[0], check.Args[1]
	if check.Cond != Below || index.Type != Int || !l.isInvariant(length) {
		return false
	}
	offset, ok := l.offsetOf(index, c)
	if !ok {
		return false
	}
	long := func(k int64) *Value { return l.f.Constant(Long, k) }
	lowest, highest := l.evaluate(c.phi.Args[0], 0, offset), l.evaluate(c.limit, c.slack, offset)
	if c.step < 0 {
		lowest, highest = highest, lowest
	}
	l.guard(Test{Cond: GreaterEqual}, lowest, long(0), exit)
	l.guard(Test{Cond: Less}, highest, l.evaluate(length, 0, sum{}), exit)

	// The counter must not wrap around after its last round.
	beyond := c.slack + c.step
	if beyond > 0 {
		l.guard(Test{Cond: LessEqual}, l.evaluate(c.limit, 0, sum{}), long(math.MaxInt32-beyond), exit)
	} else if beyond < 0 {
		l.guard(Test{Cond: GreaterEqual}, l.evaluate(c.limit, 0, sum{}), long(math.MinInt32-beyond), exit)
	}
	return true
}

// evaluate works out start + extra + s as a Long, in the preheader.
func (l *loop) evaluate(start *Value, extra int64, s sum) *Value {
	compute := func(op Op, x, y *Value) *Value {
		same, o, x, y := l.f.Fold(Operation{Op: op, Type: Long}, x, y)
		switch {
		case same != nil:
			return same
		case y == nil:
			return l.add(o, x)
		}
		return l.add(o, x, y)
	}
	total := compute(Convert, start, nil)
	for _, term := range s.plus {
		total = compute(Add, total, compute(Convert, term, nil))
	}
	for _, term := range s.minus {
		total = compute(Sub, total, compute(Convert, term, nil))
	}
	return compute(Add, total, l.f.Constant(Long, s.constant+extra))
}
