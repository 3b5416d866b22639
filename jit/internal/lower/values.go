package lower

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/ssa"
)

func (e *emitter) value(v *ssa.Value) {
	switch {
	case v.Folded, v.Home.InFrame && !v.Home.HasRegister:
	case v.Op == ssa.Guard:
		exit := e.exitOf(v)
		e.jumpIf(v.Not(), v.Args[0], v.Args[1], exit)
	case v.Op == ssa.Select:
		e.selectValue(v)
	case v.Op == ssa.Tick:
		e.tick(v)
	case v.Op == ssa.Mark:
		e.mark(v)
	case v.Op == ssa.Log:
		e.log(v)
	case v.Op > ssa.Call:
		e.bulk(v)
	case v.Op == ssa.Call:
		e.call(v)
	case v.Op >= ssa.Load:
		e.access(v)
	case v.Op >= ssa.BitCount && v.Op <= ssa.MulHigh:
		e.bits(v)
	case v.Op >= ssa.Convert:
		e.convert(v)
	case v.Type.IsFloat():
		e.floating(v)
	default:
		e.integer(v)
	}
}

var (
	arithOps  = [...]amd64.ArithOp{ssa.Add: amd64.Add, ssa.Sub: amd64.Sub, ssa.And: amd64.And, ssa.Or: amd64.Or, ssa.Xor: amd64.Xor}
	shiftOps  = [...]amd64.ShiftOp{ssa.Shl: amd64.Shl, ssa.Shr: amd64.Sar, ssa.Ushr: amd64.Shr, ssa.Rotate: amd64.Rol}
	vectorOps = [...]amd64.FloatOp{
		ssa.Add: amd64.AddFloat, ssa.Sub: amd64.SubFloat, ssa.Mul: amd64.MulFloat, ssa.Div: amd64.DivFloat, ssa.Sqrt: amd64.SqrtFloat,
	}
)

// operandsOf puts first the operand that is already where the result goes, if the order is free.
func (e *emitter) operandsOf(v *ssa.Value) (x, y *ssa.Value) {
	x = v.Args[0]
	if len(v.Args) > 1 {
		y = v.Args[1]
		if v.Op.Commutes() && e.locate(y) == e.locate(v) && !v.Type.IsFloat() {
			return y, x
		}
	}
	return x, y
}

func (e *emitter) integer(v *ssa.Value) {
	x, y := e.operandsOf(v)
	size, r := sizeOf(v), e.target(v, y)
	if v.Op == ssa.Div || v.Op == ssa.Rem {
		e.divide(v, x, y)
		return
	}
	if v.Op == ssa.Neg {
		e.move(codecache.Location(r), x)
		e.Unary(amd64.Neg, size, amd64.Direct(r))
		e.settle(v, r)
		return
	}
	k, isImmediate := immediate(y)
	switch {
	case v.Op == ssa.Mul && isImmediate:
		e.MulImm(size, r, e.source(x, rax), k)
	case v.Op == ssa.And && isImmediate && k == 0xFF:
		e.Extend(amd64.ZeroByte, r, e.source(x, rax))
	case v.Op == ssa.Add && isImmediate && e.locate(x) != codecache.Location(r):
		e.Lea(size, r, amd64.At(e.inRegister(x, rax), k))
	case v.Op == ssa.Add && e.isInRegister(x) && e.isInRegister(y) && e.locate(x) != codecache.Location(r):
		e.Lea(size, r, amd64.Indexed(e.inRegister(x, rax), e.inRegister(y, rcx), amd64.Byte, 0))
	default:
		e.move(codecache.Location(r), x)
		isShift := v.Op >= ssa.Shl && v.Op <= ssa.Ushr || v.Op == ssa.Rotate
		switch {
		case isShift && isImmediate:
			e.ShiftImm(shiftOps[v.Op], size, r, uint8(k)&(size.Bits()-1))
		case isShift:
			e.move(codecache.Location(rcx), y)
			e.Shift(shiftOps[v.Op], size, r)
		case v.Op == ssa.Mul:
			e.Mul(size, r, e.source(y, rcx))
		case isImmediate:
			e.ArithImm(arithOps[v.Op], size, amd64.Direct(r), k)
		default:
			e.Arith(arithOps[v.Op], size, r, e.source(y, rcx))
		}
	}
	e.settle(v, r)
}

func (e *emitter) divide(v, x, y *ssa.Value) {
	if v.Bounded {
		r := e.target(v, nil)
		e.move(codecache.Location(r), x)
		masm.DivideNaturalByConstant(e.Assembler, r, int32(y.Aux), v.Op == ssa.Rem)
		e.settle(v, r)
		return
	}
	if y.Op == ssa.Const && (y.Aux < -1 || y.Aux > 1) {
		e.move(codecache.Location(r11), x)
		masm.DivideByConstant(e.Assembler, sizeOf(v), r11, y.Aux, v.Op == ssa.Rem)
		e.settle(v, r11)
		return
	}
	e.move(codecache.Location(rax), x)
	e.settle(v, masm.DivideByRegister(e.Assembler, sizeOf(v), e.inRegister(y, r11), v.Op == ssa.Rem))
}

// floating keeps the order of its operands, which decides whose NaN is the result.
func (e *emitter) floating(v *ssa.Value) {
	x, y := e.operandsOf(v)
	size, r := sizeOf(v), e.target(v, y)
	if v.Op == ssa.Rem {
		left := masm.InSpace(int32(e.Stubs.Registers))
		right := masm.InSpace(int32(e.Stubs.Registers) + 8)
		e.StoreFloat(size, left, e.inRegister(x, amd64.X0))
		e.StoreFloat(size, right, e.inRegister(y, amd64.X0))
		masm.FloatRemainder(e.Assembler, size, left, right)
		e.Float(amd64.LoadFloat, size, r, left)
		e.settle(v, r)
		return
	}
	e.move(codecache.Location(r), x)
	switch v.Op {
	case ssa.Neg:
		e.LoadImm(rax, masm.MostNegative(size))
		e.ToVector(size, amd64.X1, rax)
		e.XorVector(r, amd64.X1)
	case ssa.Sqrt:
		e.Float(amd64.SqrtFloat, size, r, amd64.Direct(r))
	default:
		e.Float(vectorOps[v.Op], size, r, e.source(y, amd64.X1))
	}
	e.settle(v, r)
}

func (e *emitter) convert(v *ssa.Value) {
	x, r := v.Args[0], e.target(v, nil)
	from, to := sizeOf(x), sizeOf(v)
	switch {
	case v.Op == ssa.Bits:
		e.move(codecache.Location(r), x)
	case v.Op == ssa.Address:
		e.Lea(qword, r, masm.InObject(e.inRegister(x, rax), 0))
	case v.Op == ssa.Narrow:
		e.Extend(masm.Widths[v.Width].Load, r, e.source(x, rax))
	case v.Op == ssa.Relation:
		e.SetIf(e.relate(v.Cond, x, v.Args[1]), rax)
		e.Extend(amd64.ZeroByte, r, amd64.Direct(rax))
	case v.Op == ssa.Compare:
		r = e.sign(v)
	case x.Type.IsFloat() && v.Type.IsFloat():
		e.move(codecache.Location(r), x)
		e.Float(amd64.ConvertFloat, from, r, amd64.Direct(r))
	case x.Type.IsFloat():
		masm.Truncate(e.Assembler, to, from, r, e.inRegister(x, amd64.X1))
	case v.Type.IsFloat():
		e.XorVector(r, r) // or the conversion would wait for the register's old value
		e.IntToFloat(to, from, r, e.source(x, rax))
	case to == qword:
		e.Extend(amd64.SignDword, r, e.source(x, rax))
	default:
		e.Extend(amd64.ZeroDword, r, e.source(x, rax))
	}
	e.settle(v, r)
}
