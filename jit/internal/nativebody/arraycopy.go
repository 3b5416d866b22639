package nativebody

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/intrinsic"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/heap"
)

// longestCopy is the number of bytes beyond which Go's copy, with its wider vectors, is worth leaving for.
const longestCopy = 4096

// arraycopy is System.arraycopy where nothing is thrown.
func (b body) arraycopy() {
	const form, sourceClass, targetClass = amd64.R8, amd64.R9, amd64.R10
	b.loadNonZero(rsi, b.argument(intrinsic.Source))
	b.loadNonZero(rdi, b.argument(intrinsic.Target))
	b.Load(dword, sourceClass, masm.InObject(rsi, heap.ShapeOffset))
	b.Load(dword, targetClass, masm.InObject(rdi, heap.ShapeOffset))
	b.Extend(amd64.ZeroByte, form, masm.InRecord(targetClass, masm.ClassForm))
	b.Lea(dword, rcx, amd64.At(form, -int32(heap.PrimitiveArray)))
	b.ArithImm(amd64.Cmp, dword, amd64.Direct(rcx), int32(heap.RefArray-heap.PrimitiveArray))
	b.JumpIf(amd64.Above, b.decline)
	b.Arith(amd64.Cmp, amd64.Byte, form, masm.InRecord(sourceClass, masm.ClassForm))
	b.JumpIf(amd64.NotEqual, b.decline)

	b.Extend(amd64.ZeroByte, rcx, masm.InRecord(targetClass, masm.ClassElementShift))
	b.Load(dword, rdx, b.argument(intrinsic.Length))
	b.locateElements(rsi, b.argument(intrinsic.SourceIndex))
	b.locateElements(rdi, b.argument(intrinsic.TargetIndex))
	b.Shift(amd64.Shl, qword, rdx)
	b.ArithImm(amd64.Cmp, qword, amd64.Direct(rdx), longestCopy)
	b.JumpIf(amd64.Above, b.decline)

	references, assignable := b.NewLabel(), b.External(uintptr(b.stubs.MoveReferences))
	b.ArithImm(amd64.Cmp, dword, amd64.Direct(form), int32(heap.RefArray))
	b.JumpIf(amd64.Equal, references)
	b.Arith(amd64.Cmp, dword, sourceClass, amd64.Direct(targetClass))
	b.JumpIf(amd64.NotEqual, b.decline)
	b.Jump(b.External(uintptr(b.stubs.MoveBytes)))

	b.Bind(references)
	b.Arith(amd64.Cmp, dword, sourceClass, amd64.Direct(targetClass))
	b.JumpIf(amd64.Equal, assignable)
	b.checkElements(sourceClass, targetClass)
	b.Jump(assignable)
}

// checkElements declines unless the RDX bytes of references at RSI all fit an array of the target's class.
func (b body) checkElements(sourceClass, targetClass amd64.Reg) {
	const bytes, left = amd64.R12, rbx
	oneByOne, next, all := b.NewLabel(), b.NewLabel(), b.NewLabel()
	b.Move(dword, bytes, rdx)
	b.Load(dword, rax, masm.InRecord(sourceClass, masm.ClassElement))
	b.Load(dword, r11, masm.InRecord(targetClass, masm.ClassElement))
	masm.CheckSubtype(b.Assembler, b.NewLabel(), oneByOne)
	b.Jump(all)

	b.Bind(oneByOne)
	b.Move(dword, left, bytes)
	b.Bind(next)
	b.ArithImm(amd64.Sub, dword, amd64.Direct(left), 4)
	b.JumpIf(amd64.Less, all)
	b.Load(dword, rax, amd64.Indexed(rsi, left, amd64.Byte, 0))
	b.Test(dword, rax)
	b.JumpIf(amd64.Equal, next)
	b.Load(dword, rax, masm.InObject(rax, heap.ShapeOffset))
	masm.CheckSubtype(b.Assembler, b.NewLabel(), b.decline)
	b.Jump(next)

	b.Bind(all)
	b.Move(dword, rdx, bytes)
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
