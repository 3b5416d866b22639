package ssa

import (
	"cmp"
	"math"
	"math/bits"
)

// Fold simplifies an operation on integers, or a comparison. It returns the value that is the same, or else the operation
// and arguments to use, with any constant on the right.
func (f *Func) Fold(o Operation, x, y *Value) (same *Value, _ Operation, _, _ *Value) {
	if o.Op == Compare && x.Op == Const && y.Op == Const {
		return f.Constant(Int, compareConstants(x, y, o.Aux)), o, x, y
	}
	if o.Type.IsFloat() || x == nil || x.Type.IsFloat() || o.Op < Add || o.Op > Compare {
		return nil, o, x, y
	}
	if o.Op == Relation {
		if holds, settled := Decide(o.Cond, x, y); settled && holds {
			same = f.Constant(Int, 1)
		} else if settled {
			same = f.Constant(Int, 0)
		}
		return same, o, x, y
	}
	if x.Op == Const && (y == nil || y.Op == Const) {
		var right int64
		if y != nil {
			right = y.Aux
		}
		if result, ok := evaluate(o, x.Aux, right); ok {
			return f.Constant(o.Type, result), o, x, y
		}
	}
	if x.Op == Const && o.Op.Commutes() {
		x, y = y, x
	}
	if left, ok := rotation(o, x, y); ok {
		return nil, Operation{Op: Rotate, Type: o.Type}, left.Args[0], left.Args[1]
	}
	if y == nil || y.Op != Const || o.Op == Compare {
		return nil, o, x, y
	}
	k := y.Aux
	switch {
	case k == 0 && (o.Op == Mul || o.Op == And):
		return y, o, x, y
	case k == 0 && o.Op != Div && o.Op != Rem, k == 1 && (o.Op == Mul || o.Op == Div), k == -1 && o.Op == And:
		return x, o, x, y
	case o.Op == Sub:
		o.Op, y = Add, f.Constant(o.Type, -k)
	case o.Op == Mul && k > 0 && k&(k-1) == 0:
		o.Op, y = Shl, f.Constant(Int, int64(bits.TrailingZeros64(uint64(k))))
	}
	return nil, o, x, y
}

func compareConstants(x, y *Value, ifNaN int64) int64 {
	if !x.Type.IsFloat() {
		return int64(cmp.Compare(x.Aux, y.Aux))
	}
	left, right := x.float(), y.float()
	if math.IsNaN(left) || math.IsNaN(right) {
		return ifNaN
	}
	return int64(cmp.Compare(left, right))
}

// float is the number that a constant Float or Double stands for.
func (v *Value) float() float64 {
	if v.Type == Float {
		return float64(math.Float32frombits(uint32(v.Aux)))
	}
	return math.Float64frombits(uint64(v.Aux))
}

// rotation recognises x<<k | x>>>-k, and returns the left shift.
func rotation(o Operation, left, right *Value) (*Value, bool) {
	if o.Op != Or {
		return nil, false
	}
	if right.Op == Shl {
		left, right = right, left
	}
	width := int64(32)
	if o.Type == Long {
		width = 64
	}
	return left, left.Op == Shl && right.Op == Ushr && left.Args[0] == right.Args[0] &&
		left.Args[1].Op == Const && right.Args[1].Op == Const && (left.Args[1].Aux+right.Args[1].Aux)%width == 0
}

// Commutes reports whether the order of the two arguments makes no difference.
func (op Op) Commutes() bool { return op == Add || op == Mul || op >= And && op <= Xor }

func evaluate(o Operation, x, y int64) (result int64, ok bool) {
	count, unsigned := y&63, uint64(x)
	if o.Type == Int {
		count, unsigned = y&31, uint64(uint32(x))
	}
	switch o.Op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case Neg:
		return -x, true
	case Shl:
		return x << count, true
	case Shr:
		return x >> count, true
	case Ushr:
		return int64(unsigned >> count), true
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	case Convert:
		return x, true
	case Narrow:
		return [...]int64{Byte: int64(int8(x)), Char: int64(uint16(x)), Short: int64(int16(x))}[o.Width], true
	case Div, Rem:
		if y == 0 {
			return 0, false
		}
		if o.Op == Div {
			return x / y, true
		}
		return x % y, true
	}
	return 0, false
}

// Decide reports whether a relation between two integers is settled, and how.
func Decide(c Cond, x, y *Value) (holds, settled bool) {
	if x.Type.IsFloat() || x != y && (x.Op != Const || y.Op != Const) {
		return false, false
	}
	a, b := x.Aux, y.Aux
	switch c &^ 1 {
	case Equal:
		holds = a == b
	case Less:
		holds = a < b
	case Greater:
		holds = a > b
	default:
		holds = uint64(a) < uint64(b)
	}
	return holds != (c&1 != 0), true
}
