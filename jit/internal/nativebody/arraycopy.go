package nativebody

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// longestCopy is the number of bytes beyond which Go's copy, with its wider vectors, is worth leaving for.
const longestCopy = 4096

// arraycopy is System.arraycopy where no element needs a check of its own.
func (b body) arraycopy() {
	const source, sourceIndex, target, targetIndex, length = 0, 1, 2, 3, 4
	const form = amd64.R8
	b.loadNonZero(rsi, b.argument(source))
	b.loadNonZero(rdi, b.argument(target))
	b.Load(dword, rax, masm.InObject(rsi, heap.ShapeOffset))
	b.Load(dword, r11, masm.InObject(rdi, heap.ShapeOffset))
	b.Extend(amd64.ZeroByte, form, masm.InRecord(r11, masm.ClassForm))
	b.Lea(dword, rcx, amd64.At(form, -int32(heap.PrimitiveArray)))
	b.ArithImm(amd64.Cmp, dword, amd64.Direct(rcx), int32(heap.RefArray-heap.PrimitiveArray))
	b.JumpIf(amd64.Above, b.decline)
	b.checkAssignable(form)

	b.Load(dword, rcx, masm.InObject(rdi, heap.ShapeOffset))
	b.Extend(amd64.ZeroByte, rcx, masm.InRecord(rcx, masm.ClassElementShift))
	b.Load(dword, rdx, b.argument(length))
	b.locateElements(rsi, b.argument(sourceIndex))
	b.locateElements(rdi, b.argument(targetIndex))
	b.Shift(amd64.Shl, qword, rdx)
	b.ArithImm(amd64.Cmp, qword, amd64.Direct(rdx), longestCopy)
	b.JumpIf(amd64.Above, b.decline)

	marked := b.NewLabel()
	b.ArithImm(amd64.Cmp, dword, amd64.Direct(form), int32(heap.RefArray))
	b.JumpIf(amd64.NotEqual, marked)
	b.markCards()
	b.Bind(marked)
	b.moveBytes()
}

// checkAssignable declines unless all elements of the class in EAX fit an array of that in R11D.
func (b body) checkAssignable(targetForm amd64.Reg) {
	assignable := b.NewLabel()
	b.Arith(amd64.Cmp, dword, rax, amd64.Direct(r11))
	b.JumpIf(amd64.Equal, assignable)
	b.ArithImm(amd64.Cmp, dword, amd64.Direct(targetForm), int32(heap.RefArray))
	b.JumpIf(amd64.NotEqual, b.decline)
	b.ArithImm(amd64.Cmp, amd64.Byte, masm.InRecord(rax, masm.ClassForm), int32(heap.RefArray))
	b.JumpIf(amd64.NotEqual, b.decline)
	b.Load(dword, rax, masm.InRecord(rax, masm.ClassElement))
	b.Load(dword, r11, masm.InRecord(r11, masm.ClassElement))
	masm.CheckSubtype(b.Assembler, assignable, b.decline)
}

// locateElements turns an array into the address of its RDX elements at an index, whose size is in
// CL. Taken without sign, a negative index or count is past the end.
func (b body) locateElements(array amd64.Reg, index amd64.Operand) {
	b.Load(dword, rax, index)
	b.Lea(qword, rbx, amd64.Indexed(rax, rdx, amd64.Byte, 0))
	b.Load(dword, r11, masm.InObject(array, heap.LengthOffset))
	b.Arith(amd64.Cmp, qword, rbx, amd64.Direct(r11))
	b.JumpIf(amd64.Above, b.decline)
	b.Shift(amd64.Shl, qword, rax)
	b.Lea(qword, array, masm.InObject(array, heap.ElementsOffset))
	b.Arith(amd64.Add, qword, array, amd64.Direct(rax))
}

// markCards marks the cards of the RDX bytes at RDI.
func (b body) markCards() {
	b.Move(qword, rax, rdi)
	b.Arith(amd64.Sub, qword, rax, amd64.Direct(masm.SpaceReg))
	b.Lea(qword, rcx, amd64.Indexed(rax, rdx, amd64.Byte, -1))
	b.ShiftImm(amd64.Shr, qword, rax, heap.CardShift)
	b.ShiftImm(amd64.Shr, qword, rcx, heap.CardShift)
	again := b.Here()
	b.StoreImm(amd64.Byte, masm.InRecord(rax, int32(memory.CardsStart)), 1)
	b.ArithImm(amd64.Add, qword, amd64.Direct(rax), 1)
	b.Arith(amd64.Cmp, qword, rax, amd64.Direct(rcx))
	b.JumpIf(amd64.BelowEqual, again)
}

// moveBytes copies RDX bytes from RSI to RDI, which may overlap. Both ends are read first and
// written last, as pieces that may overlap each other, so no length needs a loop over bytes.
func (b body) moveBytes() {
	at := func(base, index amd64.Reg, disp int32) amd64.Operand {
		return amd64.Indexed(base, index, amd64.Byte, disp)
	}
	short, backwards, ends := b.NewLabel(), b.NewLabel(), b.NewLabel()
	b.ArithImm(amd64.Cmp, dword, amd64.Direct(rdx), masm.VectorBytes)
	b.JumpIf(amd64.Below, short)
	b.LoadVector(amd64.X1, amd64.At(rsi, 0))
	b.LoadVector(amd64.X2, at(rsi, rdx, -masm.VectorBytes))
	b.Lea(dword, rcx, amd64.At(rdx, -masm.VectorBytes))
	b.Move(qword, rax, rdi)
	b.Arith(amd64.Sub, qword, rax, amd64.Direct(rsi))
	b.Arith(amd64.Cmp, qword, rax, amd64.Direct(rdx))
	b.JumpIf(amd64.Below, backwards)

	b.LoadImm(rax, 0)
	forwards := b.Here()
	b.LoadVector(masm.ScratchVector, at(rsi, rax, 0))
	b.StoreVector(at(rdi, rax, 0), masm.ScratchVector)
	b.ArithImm(amd64.Add, dword, amd64.Direct(rax), masm.VectorBytes)
	b.Arith(amd64.Cmp, dword, rax, amd64.Direct(rcx))
	b.JumpIf(amd64.Below, forwards)
	b.Jump(ends)

	b.Bind(backwards)
	b.LoadVector(masm.ScratchVector, at(rsi, rcx, 0))
	b.StoreVector(at(rdi, rcx, 0), masm.ScratchVector)
	b.ArithImm(amd64.Sub, dword, amd64.Direct(rcx), masm.VectorBytes)
	b.JumpIf(amd64.Greater, backwards)

	b.Bind(ends)
	b.StoreVector(amd64.At(rdi, 0), amd64.X1)
	b.StoreVector(at(rdi, rdx, -masm.VectorBytes), amd64.X2)
	b.Ret()

	b.Bind(short)
	for _, piece := range []amd64.Size{qword, dword, amd64.Word, amd64.Byte} {
		shorter, bytes := b.NewLabel(), int32(1)<<piece
		b.ArithImm(amd64.Cmp, dword, amd64.Direct(rdx), bytes)
		b.JumpIf(amd64.Below, shorter)
		b.Load(piece, rax, amd64.At(rsi, 0))
		b.Load(piece, rcx, at(rsi, rdx, -bytes))
		b.Store(piece, amd64.At(rdi, 0), rax)
		b.Store(piece, at(rdi, rdx, -bytes), rcx)
		b.Ret()
		b.Bind(shorter)
	}
}
