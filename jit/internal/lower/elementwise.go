package lower

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/ssa"
)

// The registers of a Map, beside RDX for its target.
var (
	sourceRegisters  = [ssa.MostSources]amd64.Reg{r11, amd64.RSI, amd64.RDI, amd64.R8, amd64.R9}
	pendingRegisters = [ssa.MostPending]amd64.Reg{x0, x1, amd64.X0 + 10, amd64.X0 + 11}
	fixedRegisters   = [ssa.MostFixed]amd64.Reg{amd64.X0 + 15, amd64.X0 + 14, amd64.X0 + 13, amd64.X0 + 12}
)

func clobberedByMap(m *ssa.Mapping) (registers uint32) {
	const scratch = 2 // of the pending ones
	for _, list := range [][]amd64.Reg{sourceRegisters[:m.Sources], pendingRegisters[scratch:], fixedRegisters[:m.Fixed]} {
		for _, r := range list {
			registers |= 1 << r
		}
	}
	return registers
}

// mapElements does as many whole vectors as its count allows. It does none if the target lies just
// ahead of a source, since a round would then read what one in the same vector writes.
func (e *emitter) mapElements(v *ssa.Value, size amd64.Size) {
	const firstSource = 3
	m, lanes := v.Mapping, int32(masm.VectorBytes>>size)
	for i, fixed := range v.Args[firstSource+2*m.Sources:] {
		e.broadcast(fixedRegisters[i], size, fixed)
	}
	e.nextElement(rdx, size, v.Args[1:])
	for i, r := range sourceRegisters[:m.Sources] {
		e.nextElement(r, size, v.Args[firstSource+2*i:])
	}
	done := e.NewLabel()
	e.LoadImm(rax, 0)
	for _, r := range sourceRegisters[:m.Sources] {
		e.Lea(qword, rcx, amd64.At(rdx, -1))
		e.Arith(amd64.Sub, qword, rcx, amd64.Direct(r))
		e.ArithImm(amd64.Cmp, qword, amd64.Direct(rcx), masm.VectorBytes-1)
		e.JumpIf(amd64.Below, done)
	}
	e.move(codecache.Location(rcx), v.Args[0])
	e.ArithImm(amd64.And, dword, amd64.Direct(rcx), -lanes)
	e.JumpIf(amd64.Equal, done)

	again := e.Here()
	e.workOut(m.Formula, size, pendingRegisters[:])
	e.StoreVector(amd64.Indexed(rdx, rax, size, 0), x0)
	e.ArithImm(amd64.Add, dword, amd64.Direct(rax), lanes)
	e.Arith(amd64.Cmp, dword, rax, amd64.Direct(rcx))
	e.JumpIf(amd64.Below, again)
	e.Bind(done)
	e.settle(v, rax)
}

// workOut puts a formula's result for the elements at RAX in the first of some free registers.
func (e *emitter) workOut(f *ssa.Formula, size amd64.Size, free []amd64.Reg) {
	result := free[0]
	switch f.Op {
	case ssa.Load:
		e.LoadVector(result, amd64.Indexed(sourceRegisters[f.Number], rax, size, 0))
		return
	case ssa.Const:
		e.LoadVector(result, amd64.Direct(fixedRegisters[f.Number]))
		return
	default:
	}
	e.workOut(f.X, size, free)
	other := result
	switch {
	case f.Y == nil:
	case f.Y.Op == ssa.Const:
		other = fixedRegisters[f.Y.Number]
	default:
		e.workOut(f.Y, size, free[1:])
		other = free[1]
	}
	switch {
	case f.Type.IsFloat():
		e.PackedFloat(vectorOps[f.Op], size, result, other)
	case f.Y == nil:
		e.ShiftVector(laneShift(f.Op, size), result, uint8(f.Number))
	case f.Op == ssa.Mul && size == dword:
		e.MultiplyDwords(result, other)
	default:
		e.Packed(laneOperation(f.Op, size), result, other)
	}
}

func laneShift(op ssa.Op, size amd64.Size) amd64.VectorShift {
	if size == qword {
		return [...]amd64.VectorShift{ssa.Shl: amd64.ShiftQwordsLeft, ssa.Ushr: amd64.ShiftQwordsRight}[op]
	}
	return [...]amd64.VectorShift{ssa.Shl: amd64.ShiftDwordsLeft, ssa.Shr: amd64.ShiftDwordsRightSigned, ssa.Ushr: amd64.ShiftDwordsRight}[op]
}

func laneOperation(op ssa.Op, size amd64.Size) amd64.PackedOp {
	switch {
	case op == ssa.Add && size == qword:
		return amd64.AddQwords
	case op == ssa.Add:
		return amd64.AddBytes + amd64.PackedOp(size)
	case op == ssa.Sub:
		return amd64.SubtractBytes + amd64.PackedOp(size)
	}
	return [...]amd64.PackedOp{ssa.Mul: amd64.MultiplyWords, ssa.And: amd64.AndBits, ssa.Or: amd64.OrBits, ssa.Xor: amd64.XorBits}[op]
}
