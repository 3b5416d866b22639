package vm

import (
	"slices"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A Precondition is a test that all tiers can make by themselves, or a part of one. Its value is a
// whole number; a reference counts as its bits, and a boolean as 0 or 1.
type Precondition struct {
	Op     PreconditionOp
	IsLong bool
	Value  int64  // of a constant, or the slot of a local
	Field  *Field // of X unless it is static
	X, Y   *Precondition
}

// PreconditionOp is what a Precondition does. Both operands of one are long, or neither.
type PreconditionOp uint8

// The relations are in the order of the branch bytecodes.
const (
	IsEqual PreconditionOp = iota
	IsNotEqual
	IsLess
	IsGreaterEqual
	IsGreater
	IsLessEqual
	Sum
	Difference
	Product
	Quotient
	Remainder
	BitAnd
	BitOr
	BitXor
	Widened
	OfConstant
	OfLocal
	OfField
)

// NarrowProbe makes all tiers pass an instruction's only probe while a precondition is zero. One that
// meets null or divides by zero is not. That lasts until the instruction's probes change.
func (s *Subscription) NarrowProbe(m *Method, index int, p *Precondition) {
	if m.code != 0 && slices.Equal(m.probes[index], []*Subscription{s}) {
		m.narrowProbe(index, p)
	}
}

func (m *Method) narrowProbe(index int, p *Precondition) {
	if m.preconditions[index] == p {
		return
	}
	if m.preconditions == nil {
		m.preconditions = map[int]*Precondition{}
	}
	m.preconditions[index] = p
	m.Class.machine.invalidate(m, "breakpoint changed")
}

// NarrowedProbe is the precondition of an instruction's probe, or nil, and its Op without the probe.
func (m *Method) NarrowedProbe(index int) (*Precondition, interp.Op) {
	return m.preconditions[index], m.unprobedOp(index)
}

// dueProbes lists the owners of the probes at the top frame's instruction, unless its precondition fails.
func (t *Thread) dueProbes() []*Subscription {
	frame := t.topFrame()
	if p := frame.Method.preconditions[frame.Index]; p != nil {
		if value, ok := p.valueIn(&frame); ok && value == 0 {
			return nil
		}
	}
	return frame.Method.probes[frame.Index]
}

func (p *Precondition) valueIn(f *Frame) (value int64, ok bool) {
	var x, y int64
	ok = true
	if p.X != nil {
		x, ok = p.X.valueIn(f)
	}
	if ok && p.Y != nil {
		y, ok = p.Y.valueIn(f)
	}
	switch {
	case !ok, p.Op == OfField && p.X != nil && x == 0, (p.Op == Quotient || p.Op == Remainder) && y == 0:
		return 0, false
	case p.Op <= IsLessEqual:
		value = int64(interp.BoolSlot([...]bool{x == y, x != y, x < y, x >= y, x > y, x <= y}[p.Op]))
	case p.Op == Quotient:
		value = x / y
	case p.Op == Remainder:
		value = x % y
	case p.Op == OfLocal:
		value = f.Local(int(p.Value)).Long()
	case p.Op == OfField:
		value = p.Field.Get(heap.Ref(x)).Long()
	default:
		value = [...]int64{Sum: x + y, Difference: x - y, Product: x * y, BitAnd: x & y, BitOr: x | y, BitXor: x ^ y, Widened: x, OfConstant: p.Value}[p.Op]
	}
	if !p.IsLong {
		value = int64(int32(value))
	}
	return value, true
}
