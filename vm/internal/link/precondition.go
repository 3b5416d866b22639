package link

import (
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

// ValueIn works the precondition out in a frame of a method. It is not ok if it meets null or divides by zero.
func (p *Precondition) ValueIn(m *Method, frame interp.Frame) (value int64, ok bool) {
	var x, y int64
	ok = true
	if p.X != nil {
		x, ok = p.X.ValueIn(m, frame)
	}
	if ok && p.Y != nil {
		y, ok = p.Y.ValueIn(m, frame)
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
		value = frame.Slot(m.Layout.Local(int(p.Value))).Long()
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
