package lower

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/ssa"
)

var (
	integerConds = [...]amd64.Cond{
		amd64.Equal, amd64.NotEqual, amd64.Less, amd64.GreaterEqual, amd64.Greater, amd64.LessEqual, amd64.Below, amd64.AboveEqual,
	}
	swappedConds = [...]amd64.Cond{
		amd64.Equal, amd64.NotEqual, amd64.Greater, amd64.LessEqual, amd64.Less, amd64.GreaterEqual, amd64.Above, amd64.BelowEqual,
	}
	floatConds = [...]amd64.Cond{amd64.Equal, amd64.NotEqual, amd64.Below, amd64.AboveEqual, amd64.Above, amd64.BelowEqual}
)

// relate compares two values, and returns the condition that stands for a relation between them.
func (e *emitter) relate(c ssa.Cond, x, y *ssa.Value) amd64.Cond {
	size := sizeOf(x)
	if x.Type.IsFloat() {
		e.CompareFloat(size, e.inRegister(x, amd64.X0), e.source(y, amd64.X1))
		return floatConds[c]
	}
	if _, ok := immediate(x); ok && y.Op != ssa.Const {
		e.relate(c, y, x)
		return swappedConds[c]
	}
	k, isImmediate := immediate(y)
	switch {
	case x.Folded && isImmediate:
		e.ArithImm(amd64.Cmp, size, e.address(x), k)
	case x.Folded:
		e.ArithTo(amd64.Cmp, size, e.address(x), e.inRegister(y, rcx))
	case y.Folded:
		e.Arith(amd64.Cmp, size, e.inRegister(x, rax), e.address(y))
	case isImmediate && k == 0 && e.isInRegister(x):
		e.Test(size, e.inRegister(x, rax))
	case isImmediate:
		e.ArithImm(amd64.Cmp, size, e.source(x, rax), k)
	default:
		e.Arith(amd64.Cmp, size, e.inRegister(x, rax), e.source(y, rcx))
	}
	return integerConds[c]
}

// jumpIf jumps if a test holds between two values.
func (e *emitter) jumpIf(test ssa.Test, x, y *ssa.Value, to amd64.Label) {
	// Unordered floats set the flags of both "equal" and "below".
	takesNaN := func(c ssa.Cond) bool { return c == ssa.Equal || c == ssa.Less || c == ssa.LessEqual }
	c := test.Cond
	switch {
	case !x.Type.IsFloat(), takesNaN(c) == test.IfNaN:
		e.JumpIf(e.relate(c, x, y), to)
	case takesNaN(c.Swapped()) == test.IfNaN:
		e.JumpIf(e.relate(c.Swapped(), y, x), to)
	case test.IfNaN:
		e.JumpIf(e.relate(c, x, y), to)
		e.JumpIf(amd64.Unordered, to)
	default:
		cond, unordered := e.relate(c, x, y), e.NewLabel()
		e.JumpIf(amd64.Unordered, unordered)
		e.JumpIf(cond, to)
		e.Bind(unordered)
	}
}

func (e *emitter) selectValue(v *ssa.Value) {
	cond, yes, no := e.relate(v.Cond, v.Args[0], v.Args[1]), v.Args[2], v.Args[3]
	if e.locate(yes) == e.locate(v) {
		yes, no = no, yes
		cond = cond.Not()
	}
	r := e.target(v, yes)
	e.move(codecache.Location(r), no)
	e.MoveIf(cond, sizeOf(v), r, e.source(yes, rcx))
	e.settle(v, r)
}

// sign works out a Compare, and returns the register that has it.
func (e *emitter) sign(v *ssa.Value) amd64.Reg {
	x, y := v.Args[0], v.Args[1]
	greater, less := amd64.Greater, amd64.Less
	if x.Type.IsFloat() {
		// NaN compares as below. Where it should count as greater, the operands change places.
		greater, less = amd64.Above, amd64.Below
		if v.Aux > 0 {
			x, y, greater, less = y, x, less, greater
		}
	}
	if _, ok := immediate(x); ok && y.Op != ssa.Const { // which relate would put on the right
		x, y = y, x
		greater, less = less, greater
	}
	e.relate(ssa.Equal, x, y)
	masm.SignOfFlags(e.Assembler, rax, greater, less)
	return rax
}
