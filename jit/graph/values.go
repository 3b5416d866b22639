package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/heap"
)

func (b *builder) emit(o ssa.Operation, args ...*ssa.Value) *ssa.Value {
	v := b.NewValue(b.block, o, args...)
	v.Pos = b.pos
	return v
}

func (b *builder) emitPair(o ssa.Operation, x, y *ssa.Value) *ssa.Value {
	switch {
	case x == nil:
		return b.emit(o)
	case y == nil:
		return b.emit(o, x)
	}
	return b.emit(o, x, y)
}

// checked emits an operation that may have to leave.
func (b *builder) checked(o ssa.Operation, reason Reason, args ...*ssa.Value) *ssa.Value {
	v := b.emit(o, args...)
	v.Exit = b.exit(reason)
	return v
}

func constant[T ~int | ~int32 | ~uint32](b *builder, v T) *ssa.Value {
	return b.Constant(ssa.Int, int64(v))
}

func (b *builder) recall(o ssa.Operation, x, y *ssa.Value) (slot, bool) {
	for i := len(b.known) - 1; i >= 0; i-- {
		if e := &b.known[i]; e.x == x && e.y == y && e.Operation == o {
			return e.result, true
		}
	}
	return slot{}, false
}

func (b *builder) remember(e expression) {
	if len(b.known) == remembered {
		b.known = slices.Delete(b.known, 0, remembered/4)
	}
	b.known = append(b.known, e)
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
		v.Bounded = slices.ContainsFunc(b.known, func(e expression) bool { return e.Operation == relation(ssa.Less) && e.x == x })
	}
	b.remember(expression{Operation: o, x: x, y: y, result: holding(v)})
	return v
}

// binary is an operation whose result has the type of its first argument.
func (b *builder) binary(op ssa.Op, x, y *ssa.Value) *ssa.Value {
	return b.compute(ssa.Operation{Op: op, Type: x.Type}, x, y)
}

func relation(c ssa.Cond) ssa.Operation { return ssa.Operation{Op: ssa.Guard, Cond: c} }

// decide reports whether a relation is settled on the current path, and how.
func (b *builder) decide(c ssa.Cond, x, y *ssa.Value) (holds, settled bool) {
	holds, settled = ssa.Decide(c, x, y)
	if settled || x.Type.IsFloat() {
		return holds, settled
	}
	if _, ok := b.recall(relation(c), x, y); ok {
		return true, true
	}
	_, ok := b.recall(relation(c.Not()), x, y)
	return false, ok
}

// guard leaves unless a relation holds.
func (b *builder) guard(c ssa.Cond, x, y *ssa.Value, reason Reason) {
	if holds, _ := b.decide(c, x, y); holds {
		return
	}
	v := b.checked(relation(c), reason, x, y)
	if c == ssa.Below {
		v.Bounded, _ = b.decide(ssa.Less, x, y)
	}
	b.remember(expression{Operation: relation(c), x: x, y: y})
}

func (b *builder) checkNull(s *slot, reason Reason) {
	if !s.nonNull {
		b.guard(ssa.NotEqual, s.value, constant(b, 0), reason)
		b.refine(s, func(f *facts) { f.nonNull = true })
	}
}

func access(op ssa.Op, t ssa.Type, place ssa.Place, width ssa.Width, offset int32) ssa.Operation {
	return ssa.Operation{Op: op, Type: t, Place: place, Width: width, Aux: int64(offset)}
}

// fixed loads a word that does not change while the code runs.
func (b *builder) fixed(place ssa.Place, from *ssa.Value, offset int32) *ssa.Value {
	return b.compute(access(ssa.Load, ssa.Int, place, ssa.Word32, offset), from, nil)
}

// classOf is the record of the class of an object that is not null.
func (b *builder) classOf(s slot) *ssa.Value {
	if s.class != nil {
		return constant(b, s.class.Offset)
	}
	return b.fixed(ssa.InObject, s.value, heap.ShapeOffset)
}

// read loads what a store may change. No other thread runs between two exits, so even a volatile
// field need be read only once.
func (b *builder) read(o ssa.Operation, x, y *ssa.Value, known facts) slot {
	if found, ok := b.recall(o, x, y); ok {
		return found
	}
	s := holding(b.emitPair(o, x, y))
	s.facts = known
	b.remember(expression{Operation: o, x: x, y: y, result: s, mutable: true})
	return s
}

// write stores a value, and forgets the loads that may have been of the same place.
func (b *builder) write(o ssa.Operation, x, y *ssa.Value, value slot) {
	b.emit(o, slices.DeleteFunc([]*ssa.Value{x, y, value.value}, func(v *ssa.Value) bool { return v == nil })...)
	b.clobber(o)
	if o.Width.Shift() >= 2 {
		o.Op, o.Type, o.Width = ssa.Load, value.typ, widthOf(value.typ)
		b.remember(expression{Operation: o, x: x, y: y, result: value, mutable: true})
	}
}

func (b *builder) clobber(o ssa.Operation) {
	b.known = slices.DeleteFunc(b.known, func(e expression) bool {
		return e.mutable && (o.Place == ssa.Anywhere || e.Place == ssa.Anywhere ||
			e.Place == o.Place && e.Aux == o.Aux && e.Width.Shift() == o.Width.Shift())
	})
}

// tick charges one tick. If there is none it leaves, and with refund gives it back.
func (b *builder) tick(exit *ssa.Exit, refund int32) {
	exit.Refund = refund
	b.emit(ssa.Operation{Op: ssa.Tick, Aux: 1}).Exit = exit
}
