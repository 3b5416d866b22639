package graph

// Each path remembers the expressions that have been worked out on it and the relations that hold.
// That gives value numbering, the forwarding of stores to loads, and the removal of repeated checks.

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
)

// expression is an operation that has been done on a path, with its result. Paths share
// expressions, so none is ever changed.
type expression struct {
	x, y *ssa.Value
	ssa.Operation
	result slot
}

// remembered limits the expressions of a state, which are searched one by one.
const remembered = 96

func (s *state) recall(o ssa.Operation, x, y *ssa.Value) (slot, bool) {
	for _, e := range slices.Backward(s.known) {
		if e.x == x && e.y == y && e.Operation == o {
			return e.result, true
		}
	}
	return slot{}, false
}

func (s *state) remember(o ssa.Operation, x, y *ssa.Value, result slot) {
	if len(s.known) >= remembered {
		s.known = slices.Delete(s.known, 0, remembered/4)
	}
	s.known = append(s.known, &expression{x, y, o, result})
}

// compute is an operation without effects: folded, found again, or else emitted.
func (b *builder) compute(o ssa.Operation, x, y *ssa.Value) *ssa.Value {
	same, o, x, y := b.Fold(o, x, y)
	if same != nil {
		return same
	}
	if found, ok := b.recall(o, x, y); ok {
		return found.value
	}
	v := b.emitPair(o, x, y)
	if o.Op == ssa.Add && o.Type == ssa.Int && y.Op == ssa.Const && y.Aux == 1 {
		v.Bounded = slices.ContainsFunc(b.known, func(e *expression) bool { return e.x == x && e.Operation == relation(ssa.Less) })
	}
	b.remember(o, x, y, holding(v))
	return v
}

// binary is an operation whose result has the type of its first argument.
func (b *builder) binary(op ssa.Op, x, y *ssa.Value) *ssa.Value {
	return b.compute(ssa.Operation{Op: op, Type: x.Type}, x, y)
}

func relation(c ssa.Cond) ssa.Operation { return ssa.Operation{Op: ssa.Guard, Test: ssa.Test{Cond: c}} }

// assume notes that a relation holds.
func (s *state) assume(c ssa.Cond, x, y *ssa.Value) {
	if !x.Type.IsFloat() {
		s.remember(relation(c), x, y, slot{})
	}
}

// implies reports whether one relation between two values makes another hold. Below is only ever
// known of an index and a length, which is not negative.
func implies(known, wanted ssa.Cond) bool {
	switch known {
	case ssa.Equal:
		return wanted == known || wanted == ssa.LessEqual || wanted == ssa.GreaterEqual
	case ssa.Less:
		return wanted == known || wanted == ssa.LessEqual || wanted == ssa.NotEqual
	case ssa.Greater:
		return wanted == known || wanted == ssa.GreaterEqual || wanted == ssa.NotEqual
	case ssa.Below:
		return wanted == known || implies(ssa.Less, wanted)
	default:
		return wanted == known
	}
}

// decide reports whether a relation is settled on the current path, and how.
func (b *builder) decide(c ssa.Cond, x, y *ssa.Value) (holds, settled bool) {
	holds, settled = ssa.Decide(c, x, y)
	if settled || x.Type.IsFloat() {
		return holds, settled
	}
	for _, e := range b.known {
		if e.Op != ssa.Guard || e.x != x && e.y != x {
			continue
		}
		known := e.Cond
		switch {
		case e.x == x && e.y == y:
		case e.x == y && e.y == x:
			known = known.Swapped()
		case e.x == x && known == ssa.Equal && e.y.Op == ssa.Const && y.Op == ssa.Const:
			return ssa.Decide(c, e.y, y)
		case e.x == x && known == ssa.Below && y.Op == ssa.Const && y.Aux == 0:
			known = ssa.GreaterEqual
		default:
			continue
		}
		if implies(known, c) || implies(known, c.Not()) {
			return implies(known, c), true
		}
	}
	return false, false
}

// guard leaves unless a relation holds.
func (b *builder) guard(c ssa.Cond, x, y *ssa.Value, reason Reason) {
	if holds, _ := b.decide(c, x, y); !holds {
		b.checked(relation(c), reason, x, y)
		b.assume(c, x, y)
	}
}

func (b *builder) checkNull(s *slot, reason Reason) {
	if !s.nonNull {
		b.guard(ssa.NotEqual, s.value, constant(b, 0), reason)
		b.refine(s, func(f *facts) { f.nonNull = true })
	}
}

func (b *builder) checkBounds(index, length *ssa.Value) {
	inBounds, _ := b.decide(ssa.Below, index, length)
	isLess, _ := b.decide(ssa.Less, index, length)
	isNatural, _ := b.decide(ssa.GreaterEqual, index, constant(b, 0))
	if !inBounds && (!isLess || !isNatural) {
		b.checked(relation(ssa.Below), Rare, index, length).Bounded = isLess
		b.assume(ssa.Below, index, length)
	}
}

// fixed loads a word that does not change while the code runs.
func (b *builder) fixed(place ssa.Place, from *ssa.Value, offset int32) *ssa.Value {
	return b.compute(loadOf(ssa.Int, place, ssa.Word32, offset, ssa.Immutable), from, nil)
}

func loadOf(t ssa.Type, place ssa.Place, width ssa.Width, offset int32, alias ssa.Alias) ssa.Operation {
	return ssa.Operation{Op: ssa.Load, Type: t, Place: place, Width: width, Alias: alias, Aux: int64(offset)}
}

// read loads what a store may change. No other thread runs between two exits, so even a volatile
// field need be read only once.
func (b *builder) read(load ssa.Operation, x, y *ssa.Value, known facts) slot {
	if found, ok := b.recall(load, x, y); ok {
		return found
	}
	s := holding(b.emitPair(load, x, y))
	s.facts = known
	b.remember(load, x, y, s)
	return s
}

// write stores a value in the place that load reads. With barrier it also marks a card.
func (b *builder) write(load ssa.Operation, x, y *ssa.Value, value slot, barrier bool) {
	store := load
	store.Op = ssa.Store
	store.Type = ssa.Void
	if barrier {
		store.Width = ssa.Barriered
	}
	b.emit(store, slices.DeleteFunc([]*ssa.Value{x, y, value.value}, func(v *ssa.Value) bool { return v == nil })...)
	b.clobber(load, x, y)
	if load.Width < ssa.Word32 {
		value = holding(b.narrow(value.value, load.Width))
	}
	b.remember(load, x, y, value)
}

// clobber forgets the loads that may have been of a place that is written. Without an index, that is any element.
func (b *builder) clobber(load ssa.Operation, x, y *ssa.Value) {
	b.noteStore(load, x)
	b.known = slices.DeleteFunc(b.known, func(e *expression) bool {
		if !load.MayAlias(e.Operation) {
			return false
		}
		otherElement := e.Place == ssa.InArray && load.Place == ssa.InArray && y != nil && e.y != y && e.y.Op == ssa.Const && y.Op == ssa.Const
		return !otherElement && !areDistinct(x, e.x)
	})
}

// areDistinct reports whether two values cannot be one object, since one was allocated after the other was defined.
func areDistinct(x, y *ssa.Value) bool {
	return x != nil && y != nil && (x.Op == ssa.New && y.ID < x.ID || y.Op == ssa.New && x.ID < y.ID)
}
