package lower

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/ssa"
)

// bits is the operations from BitCount to MulHigh.
func (e *emitter) bits(v *ssa.Value) {
	x := v.Args[0]
	size, result := sizeOf(x), rax
	e.move(codecache.Location(rax), x)
	switch v.Op {
	case ssa.BitCount:
		e.CountBits(size, rax, rax)
	case ssa.LeadingZeros:
		e.LoadImm(rcx, 2*int64(size.Bits())-1) // which the xor turns into the width
		e.HighestBit(size, rax, rax)
		e.MoveIf(amd64.Equal, dword, rax, amd64.Direct(rcx))
		e.ArithImm(amd64.Xor, dword, amd64.Direct(rax), int32(size.Bits()-1))
	case ssa.TrailingZeros:
		e.LoadImm(rcx, int64(size.Bits()))
		e.LowestBit(size, rax, rax)
		e.MoveIf(amd64.Equal, dword, rax, amd64.Direct(rcx))
	case ssa.ReverseBytes:
		e.SwapBytes(size, rax)
	default:
		e.Unary(amd64.MulWide, qword, e.source(v.Args[1], rcx))
		result = rdx
	}
	e.settle(v, result)
}
