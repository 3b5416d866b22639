package masm

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

const rsi, rdi = amd64.RSI, amd64.RDI

// MoveBytesClobbers has a bit for each register that the stubs for copying change, besides the scratch ones.
const MoveBytesClobbers = 1<<rsi | 1<<rdi | 1<<amd64.X2

// markCards marks the cards of the RDX bytes at RDI.
func markCards(a *amd64.Assembler) {
	a.Move(qword, rax, rdi)
	a.Arith(amd64.Sub, qword, rax, amd64.Direct(SpaceReg))
	a.Lea(qword, rcx, amd64.Indexed(rax, rdx, amd64.Byte, -1))
	a.ShiftImm(amd64.Shr, qword, rax, heap.CardShift)
	a.ShiftImm(amd64.Shr, qword, rcx, heap.CardShift)
	again := a.Here()
	a.StoreImm(amd64.Byte, InRecord(rax, int32(memory.CardsStart)), 1)
	a.ArithImm(amd64.Add, qword, amd64.Direct(rax), 1)
	a.Arith(amd64.Cmp, qword, rax, amd64.Direct(rcx))
	a.JumpIf(amd64.BelowEqual, again)
}

// assembleMoveBytes copies RDX bytes from RSI to RDI, which may overlap. Both ends are read first and
// written last, as pieces that may overlap each other, so no length needs a loop over bytes.
func assembleMoveBytes(a *amd64.Assembler) {
	at := func(base, index amd64.Reg, disp int32) amd64.Operand {
		return amd64.Indexed(base, index, amd64.Byte, disp)
	}
	const longCopy = 512 // bytes, from which the processor's own loop is the quicker
	short, long, backwards, ends := a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel()
	a.ArithImm(amd64.Cmp, qword, amd64.Direct(rdx), VectorBytes)
	a.JumpIf(amd64.Below, short)
	a.LoadVector(amd64.X1, amd64.At(rsi, 0))
	a.LoadVector(amd64.X2, at(rsi, rdx, -VectorBytes))
	a.Lea(qword, rcx, amd64.At(rdx, -VectorBytes))
	a.Move(qword, rax, rdi)
	a.Arith(amd64.Sub, qword, rax, amd64.Direct(rsi))
	a.Arith(amd64.Cmp, qword, rax, amd64.Direct(rdx))
	a.JumpIf(amd64.Below, backwards)

	a.ArithImm(amd64.Cmp, qword, amd64.Direct(rdx), longCopy)
	a.JumpIf(amd64.AboveEqual, long)
	a.LoadImm(rax, 0)
	forwards := a.Here()
	a.LoadVector(ScratchVector, at(rsi, rax, 0))
	a.StoreVector(at(rdi, rax, 0), ScratchVector)
	a.ArithImm(amd64.Add, dword, amd64.Direct(rax), VectorBytes)
	a.Arith(amd64.Cmp, dword, rax, amd64.Direct(rcx))
	a.JumpIf(amd64.Below, forwards)
	a.Jump(ends)

	a.Bind(backwards)
	a.LoadVector(ScratchVector, at(rsi, rcx, 0))
	a.StoreVector(at(rdi, rcx, 0), ScratchVector)
	a.ArithImm(amd64.Sub, qword, amd64.Direct(rcx), VectorBytes)
	a.JumpIf(amd64.Greater, backwards)

	a.Bind(ends)
	a.StoreVector(amd64.At(rdi, 0), amd64.X1)
	a.StoreVector(at(rdi, rdx, -VectorBytes), amd64.X2)
	a.Ret()

	a.Bind(long)
	a.Move(qword, rcx, rdx)
	a.CopyBytes()
	a.Ret()

	a.Bind(short)
	for _, piece := range []amd64.Size{qword, dword, amd64.Word, amd64.Byte} {
		shorter, bytes := a.NewLabel(), int32(1)<<piece
		a.ArithImm(amd64.Cmp, dword, amd64.Direct(rdx), bytes)
		a.JumpIf(amd64.Below, shorter)
		a.Load(piece, rax, amd64.At(rsi, 0))
		a.Load(piece, rcx, at(rsi, rdx, -bytes))
		a.Store(piece, amd64.At(rdi, 0), rax)
		a.Store(piece, at(rdi, rdx, -bytes), rcx)
		a.Ret()
		a.Bind(shorter)
	}
	a.Ret()
}
