package lower

// These do many rounds of a loop at once (ssa/vectorize.go). They use SSE2, which every x86-64 has.
// Each has a count, and arrays with the index that the latest round used.

import (
	"math"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/heap"
)

const x0, x1 = amd64.X0, amd64.X1

func (e *emitter) bulk(v *ssa.Value) {
	size := amd64.Size(v.Width.Shift())
	switch v.Op {
	case ssa.Rounds:
		e.Move(qword, rax, masm.TicksReg)
		e.ShiftImm(amd64.Shr, qword, rax, uint8(v.Aux))
		for _, limit := range v.Args {
			e.atMost(rax, e.inRegister(limit, rcx))
		}
		e.settle(v, rax)
	case ssa.Spend:
		if ticks, ok := immediate(v.Args[0]); ok {
			e.ArithImm(amd64.Add, qword, amd64.Direct(masm.TicksReg), -ticks)
		} else {
			e.Arith(amd64.Sub, qword, masm.TicksReg, amd64.Direct(e.inRegister(v.Args[0], rax)))
		}
	case ssa.Search:
		e.search(v, size)
	case ssa.Fill:
		e.broadcast(x0, size, v.Args[3])
		e.nextElement(rdx, size, v.Args[1:])
		e.inSteps(v.Args[0], masm.VectorBytes>>size, size, func() { e.StoreVector(amd64.At(rdx, 0), x0) }, func() { e.Store(size, amd64.At(rdx, 0), rax) })
	case ssa.Recode:
		e.recode(v, size)
	case ssa.Map:
		e.mapElements(v, size)
	default:
		e.hash(v)
	}
}

func (e *emitter) atMost(r, limit amd64.Reg) {
	e.Arith(amd64.Cmp, qword, r, amd64.Direct(limit))
	e.MoveIf(amd64.Above, qword, r, amd64.Direct(limit))
}

// nextElement puts in r the address that follows an array's element at an index. It uses RCX.
func (e *emitter) nextElement(r amd64.Reg, size amd64.Size, arrayAndIndex []*ssa.Value) {
	e.Lea(qword, r, masm.InObject(e.inRegister(arrayAndIndex[0], r), heap.ElementsOffset+1<<size))
	e.Lea(qword, r, amd64.Indexed(r, e.inRegister(arrayAndIndex[1], rcx), size, 0))
}

// broadcast fills RAX and a vector register with copies of a value's low bits.
func (e *emitter) broadcast(r amd64.Reg, size amd64.Size, v *ssa.Value) {
	e.move(codecache.Location(rax), v)
	if size < qword {
		e.Extend([...]amd64.Extension{amd64.ZeroByte, amd64.ZeroWord, amd64.ZeroDword}[size], rax, amd64.Direct(rax))
		e.LoadImm(rcx, int64(math.MaxUint64/(uint64(1)<<size.Bits()-1)))
		e.Mul(qword, rax, amd64.Direct(rcx))
	}
	e.spread(r)
}

// spread puts RAX in both halves of a vector register.
func (e *emitter) spread(r amd64.Reg) {
	e.ToVector(qword, r, rax)
	e.Packed(amd64.InterleaveQwords, r, r)
}

const eachWord = 0x0001_0001_0001_0001

// search counts the elements that meet the condition. It reads whole vectors, and so a little past
// the count, which the heap has room for. A key that is too wide can only stop it early.
func (e *emitter) search(v *ssa.Value, size amd64.Size) {
	none := e.NewLabel()
	e.move(codecache.Location(rcx), v.Args[0])
	e.Test(dword, rcx)
	e.JumpIf(amd64.Equal, none)
	if v.Cond == ssa.NotEqual {
		e.broadcast(x1, size, v.Args[3])
	} else if v.Cond == ssa.Less {
		e.LoadImm(rax, (1<<15-v.Aux)*eachWord) // which a char that is too large carries into its top bit
		e.spread(x1)
	}
	e.nextElement(rdx, size, v.Args[1:])
	if v.Cond == ssa.Equal {
		e.nextElement(r11, size, v.Args[3:])
	}
	found, done := e.NewLabel(), e.NewLabel()
	e.LoadImm(rcx, 0)
	again := e.Here()
	e.LoadVector(x0, amd64.Indexed(rdx, rcx, size, 0))
	switch v.Cond {
	case ssa.Equal:
		e.LoadVector(x1, amd64.Indexed(r11, rcx, size, 0))
		e.Packed(amd64.EqualBytes, x0, x1)
		e.TopBits(rax, x0)
		e.ArithImm(amd64.Xor, dword, amd64.Direct(rax), 1<<masm.VectorBytes-1)
	case ssa.NotEqual:
		e.Packed(amd64.EqualBytes+amd64.PackedOp(size), x0, x1)
		fallthrough
	case ssa.GreaterEqual:
		e.TopBits(rax, x0)
		e.Test(dword, rax)
	default:
		e.Packed(amd64.AddWordsSaturating, x0, x1)
		e.TopBits(rax, x0)
		e.ArithImm(amd64.And, dword, amd64.Direct(rax), 0xAAAA)
	}
	e.JumpIf(amd64.NotEqual, found)
	e.ArithImm(amd64.Add, dword, amd64.Direct(rcx), masm.VectorBytes>>size)
	e.Arith(amd64.Cmp, dword, rcx, e.source(v.Args[0], rax))
	e.JumpIf(amd64.Below, again)
	e.Jump(done)
	e.Bind(found)
	e.LowestBit(dword, rax, rax)
	if size != amd64.Byte {
		e.ShiftImm(amd64.Shr, dword, rax, uint8(size))
	}
	e.Arith(amd64.Add, dword, rcx, amd64.Direct(rax))
	e.Bind(done)
	e.atMost(rcx, e.inRegister(v.Args[0], rax))
	e.Bind(none)
	e.settle(v, rcx)
}

// inSteps goes through count elements at RDX: so many lanes at a time, and the rest one by one.
func (e *emitter) inSteps(count *ssa.Value, lanes int32, size amd64.Size, many, one func()) {
	repeat := func(step int32, body func()) {
		done := e.NewLabel()
		e.ArithImm(amd64.Cmp, dword, amd64.Direct(rcx), step)
		e.JumpIf(amd64.Below, done)
		again := e.Here()
		body()
		e.ArithImm(amd64.Add, qword, amd64.Direct(rdx), step<<size)
		e.ArithImm(amd64.Sub, dword, amd64.Direct(rcx), step)
		e.ArithImm(amd64.Cmp, dword, amd64.Direct(rcx), step)
		e.JumpIf(amd64.AboveEqual, again)
		e.Bind(done)
	}
	e.move(codecache.Location(rcx), count)
	repeat(lanes, many)
	repeat(1, one)
}

// recode turns bytes into chars, or chars into their low bytes.
func (e *emitter) recode(v *ssa.Value, size amd64.Size) {
	const lanes = masm.VectorBytes / 2
	from, to, sourceSize := amd64.At(r11, 0), amd64.At(rdx, 0), amd64.Word-size
	e.LoadImm(rax, math.MaxUint8*eachWord)
	e.spread(x1)
	e.nextElement(rdx, size, v.Args[1:])
	e.nextElement(r11, sourceSize, v.Args[3:])
	e.inSteps(v.Args[0], lanes, size, func() {
		if size == amd64.Word {
			e.Float(amd64.LoadFloat, qword, x0, from)
			e.Packed(amd64.InterleaveBytes, x0, x0)
			e.Packed(amd64.AndBits, x0, x1)
			e.StoreVector(to, x0)
		} else {
			e.LoadVector(x0, from)
			e.Packed(amd64.AndBits, x0, x1)
			e.Packed(amd64.PackWords, x0, x0)
			e.StoreFloat(qword, to, x0)
		}
		e.ArithImm(amd64.Add, qword, amd64.Direct(r11), lanes<<sourceSize)
	}, func() {
		e.Extend(amd64.ZeroByte, rax, from)
		e.Store(size, to, rax)
		e.ArithImm(amd64.Add, qword, amd64.Direct(r11), 1<<sourceSize)
	})
}

// hash weighs four bytes at a time, since the cube of the multiplier still fits in a signed word.
func (e *emitter) hash(v *ssa.Value) {
	const m, lanes = ssa.HashMultiplier, masm.VectorBytes / 2
	extension, shift := amd64.ZeroByte, amd64.ShiftWordsRight
	if v.Aux != 0 {
		extension, shift = amd64.SignByte, amd64.ShiftWordsRightSigned
	}
	e.LoadImm(rax, m*m*m|m*m<<16|m<<32|1<<48)
	e.spread(x1)
	e.nextElement(rdx, amd64.Byte, v.Args[1:])
	e.move(codecache.Location(rax), v.Args[3])
	e.inSteps(v.Args[0], lanes, amd64.Byte, func() {
		e.Float(amd64.LoadFloat, qword, x0, amd64.At(rdx, 0))
		e.Packed(amd64.InterleaveBytes, x0, x0)
		e.ShiftVector(shift, x0, 8)
		e.Packed(amd64.MultiplyAddWords, x0, x1)
		for pair := range lanes / 2 {
			if pair > 0 {
				e.ShiftVector(amd64.ShiftBytesDown, x0, 4)
			}
			if pair%2 == 0 {
				e.MulImm(dword, rax, amd64.Direct(rax), m*m*m*m)
			}
			e.FromVector(dword, r11, x0)
			e.Arith(amd64.Add, dword, rax, amd64.Direct(r11))
		}
	}, func() {
		e.Extend(extension, r11, amd64.At(rdx, 0))
		e.MulImm(dword, rax, amd64.Direct(rax), m)
		e.Arith(amd64.Add, dword, rax, amd64.Direct(r11))
	})
	e.settle(v, rax)
}
