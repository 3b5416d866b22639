package onepass

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/interp"
)

func (t *Translator) arithmetic(op interp.Op) {
	switch {
	case op <= interp.XorInt:
		t.integer(op, dword)
	case op <= interp.XorLong:
		t.integer(op-interp.AddLong+interp.AddInt, qword)
	case op <= interp.NegFloat:
		t.floating(op, dword)
	case op <= interp.NegDouble:
		t.floating(op-interp.AddDouble+interp.AddFloat, qword)
	case op <= interp.IntToShort:
		t.convert(op)
	case op == interp.CompareLong:
		t.compareLongs()
	case op == interp.CompareFloat:
		t.compareFloats(dword)
	default:
		t.compareFloats(qword)
	}
}

// integer compiles an operation on ints, or the same one on longs.
func (t *Translator) integer(op interp.Op, size amd64.Size) {
	switch op {
	case interp.AddInt:
		t.binary(amd64.Add, size)
	case interp.SubInt:
		t.binary(amd64.Sub, size)
	case interp.AndInt:
		t.binary(amd64.And, size)
	case interp.OrInt:
		t.binary(amd64.Or, size)
	case interp.XorInt:
		t.binary(amd64.Xor, size)
	case interp.MulInt:
		t.multiply(size)
	case interp.DivInt, interp.RemInt:
		t.divide(size, op == interp.RemInt)
	case interp.NegInt:
		r := t.own(t.at, generalRegs, size)
		t.Unary(amd64.Neg, size, amd64.Direct(r))
		t.result(t.at, r, size)
	case interp.ShlInt:
		t.shift(amd64.Shl, size)
	case interp.ShrInt:
		t.shift(amd64.Sar, size)
	case interp.UshrInt:
		t.shift(amd64.Shr, size)
	}
}

// commute orders the operands of a commutative operation: best is a constant on the right and, on
// the left, a register that may be changed.
func (t *Translator) commute(size amd64.Size) (left, right int) {
	left, right = t.at, t.second(size)
	if t.stack[left].where == inConstant || t.isIn(right, generalRegs&^t.copies) {
		return right, left
	}
	return left, right
}

func (t *Translator) binary(op amd64.ArithOp, size amd64.Size) {
	left, right := t.at, t.second(size)
	if op != amd64.Sub {
		left, right = t.commute(size)
	}
	if constant, ok := t.immediate(right); ok {
		r := t.own(left, generalRegs, size)
		t.ArithImm(op, size, amd64.Direct(r), constant)
		t.result(t.at, r, size)
		return
	}
	source := t.source(right, generalRegs, size)
	r := t.own(left, generalRegs, size)
	t.Arith(op, size, r, source)
	t.result(t.at, r, size)
}

func (t *Translator) multiply(size amd64.Size) {
	left, right := t.commute(size)
	if constant, ok := t.immediate(right); ok {
		source := t.source(left, generalRegs, size)
		t.MulImm(size, t.destination(t.at, generalRegs, size), source, constant)
		return
	}
	source := t.source(right, generalRegs, size)
	r := t.own(left, generalRegs, size)
	t.Mul(size, r, source)
	t.result(t.at, r, size)
}

// shift relies on the processor masking the count just as Java does.
func (t *Translator) shift(op amd64.ShiftOp, size amd64.Size) {
	r := t.own(t.at, generalRegs, size)
	if count, ok := t.immediate(t.second(size)); ok {
		t.ShiftImm(op, size, r, uint8(count)&(size.Bits()-1))
	} else {
		t.loadInto(rcx, t.second(size), dword)
		t.Shift(op, size, r)
	}
	t.result(t.at, r, size)
}

func (t *Translator) divide(size amd64.Size, remainder bool) {
	if v := t.stack[t.second(size)]; v.where == inConstant && (v.constant < -1 || v.constant > 1) {
		r := t.own(t.at, generalRegs, size)
		masm.DivideByConstant(&t.Assembler, size, r, v.constant, remainder)
		t.result(t.at, r, size)
		return
	}
	divisor := t.fetch(t.second(size), generalRegs, size)
	t.Test(size, divisor)
	t.JumpIf(amd64.Equal, t.slow())
	t.loadInto(rax, t.at, size)

	answer := masm.DivideByRegister(&t.Assembler, size, divisor, remainder)
	t.Move(size, t.destination(t.at, generalRegs, size), answer)
}

var floatOps = [...]amd64.FloatOp{
	interp.AddFloat: amd64.AddFloat,
	interp.SubFloat: amd64.SubFloat,
	interp.MulFloat: amd64.MulFloat,
	interp.DivFloat: amd64.DivFloat,
}

// floating compiles an operation on floats, or the same one on doubles.
func (t *Translator) floating(op interp.Op, size amd64.Size) {
	r := t.own(t.at, vectorRegs, size)
	if op == interp.NegFloat {
		t.LoadImm(rax, masm.MostNegative(size))
		t.ToVector(size, masm.ScratchVector, rax)
		t.XorVector(r, masm.ScratchVector)
	} else {
		t.Float(floatOps[op], size, r, t.source(t.second(size), vectorRegs, size))
	}
	t.result(t.at, r, size)
}

func (t *Translator) convert(op interp.Op) {
	switch op {
	case interp.IntToLong:
		if t.stack[t.at].where != inConstant {
			t.extend(amd64.SignDword, qword, dword)
		}
	case interp.LongToInt:
		t.extend(amd64.ZeroDword, dword, qword)
	case interp.IntToByte:
		t.extend(amd64.SignByte, dword, dword)
	case interp.IntToChar:
		t.extend(amd64.ZeroWord, dword, dword)
	case interp.IntToShort:
		t.extend(amd64.SignWord, dword, dword)
	case interp.IntToFloat:
		t.toFloat(dword, dword)
	case interp.IntToDouble:
		t.toFloat(qword, dword)
	case interp.LongToFloat:
		t.toFloat(dword, qword)
	case interp.LongToDouble:
		t.toFloat(qword, qword)
	case interp.FloatToInt:
		t.truncate(dword, dword)
	case interp.FloatToLong:
		t.truncate(qword, dword)
	case interp.DoubleToInt:
		t.truncate(dword, qword)
	case interp.DoubleToLong:
		t.truncate(qword, qword)
	case interp.FloatToDouble:
		t.changePrecision(qword, dword)
	case interp.DoubleToFloat:
		t.changePrecision(dword, qword)
	}
}

func (t *Translator) extend(how amd64.Extension, to, from amd64.Size) {
	source := t.source(t.at, generalRegs, from)
	t.Extend(how, t.destination(t.at, generalRegs, to), source)
}

func (t *Translator) toFloat(to, from amd64.Size) {
	source := t.source(t.at, generalRegs, from)
	r := t.destination(t.at, vectorRegs, to)
	t.XorVector(r, r) // or the conversion would wait for the register's old value
	t.IntToFloat(to, from, r, source)
}

func (t *Translator) changePrecision(to, from amd64.Size) {
	r := t.own(t.at, vectorRegs, from)
	t.Float(amd64.ConvertFloat, from, r, amd64.Direct(r))
	t.result(t.at, r, to)
}

func (t *Translator) remainder(size amd64.Size) {
	t.settleBelow(t.depth)
	masm.FloatRemainder(&t.Assembler, size, t.slot(t.at), t.slot(t.second(size)))
	t.Float(amd64.LoadFloat, size, t.destination(t.at, vectorRegs, size), t.slot(t.at))
}

func (t *Translator) truncate(to, from amd64.Size) {
	source := t.fetch(t.at, vectorRegs, from)
	masm.Truncate(&t.Assembler, to, from, t.destination(t.at, generalRegs, to), source)
}
