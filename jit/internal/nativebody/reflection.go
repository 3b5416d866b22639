package nativebody

// These are the bodies of the native methods that ask about a class or make an object of one.

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// loadClass loads the record of the class whose java.lang.Class is an argument.
func (b body) loadClass(r amd64.Reg, slot int) {
	field := b.machine.BootClass("java/lang/Class").FindField("vmClass", "")
	b.loadNonZero(r, b.argument(slot))
	b.Load(dword, r, masm.InObject(r, int32(field.Offset)))
}

// testTrait sets Equal if a class lacks a trait.
func (b body) testTrait(class amd64.Reg, trait interp.Traits) {
	b.Load(dword, rcx, masm.InRecord(class, masm.ClassTraits))
	b.ArithImm(amd64.And, dword, amd64.Direct(rcx), int32(trait))
}

func (b body) askTrait(trait interp.Traits) {
	b.loadClass(rax, 0)
	b.testTrait(rax, trait)
	b.answer(amd64.NotEqual)
}

func (b body) isInstance() {
	null := b.NewLabel()
	b.Load(dword, rax, b.argument(1))
	b.Test(dword, rax)
	b.JumpIf(amd64.Equal, null)
	b.Load(dword, rax, masm.InObject(rax, heap.ShapeOffset))
	b.askSubtype()
	b.Bind(null)
}

// askSubtype answers whether the class in EAX is a subtype of the receiver.
func (b body) askSubtype() {
	undisplayed, compared := b.NewLabel(), b.NewLabel()
	b.loadClass(r11, 0)
	b.Load(dword, rdx, masm.InRecord(r11, masm.ClassDisplayOffset))
	b.Test(dword, rdx)
	b.JumpIf(amd64.Equal, undisplayed)
	b.Arith(amd64.Add, dword, rdx, amd64.Direct(rax))
	b.Arith(amd64.Cmp, dword, r11, masm.InRecord(rdx, 0))
	b.Jump(compared)
	b.Bind(undisplayed)
	masm.HashKey(b.Assembler)
	b.ArithImm(amd64.Cmp, dword, masm.SearchCache(b.Assembler, amd64.Hot, b.decline), int32(interp.IsSubtype))
	b.Bind(compared)
	b.answer(amd64.Equal)
}

// allocate makes RAX an object of the class in R11D. RDX is its size, in bytes before and in the
// units of a heap.Ref after.
func (b body) allocate() {
	b.ShiftImm(amd64.Shr, qword, rdx, heap.RefShift)
	b.Load(qword, rax, masm.InSpace(masm.CursorTop))
	b.Lea(qword, rcx, amd64.Indexed(rax, rdx, amd64.Byte, 0))
	b.Arith(amd64.Cmp, qword, rcx, masm.InSpace(masm.CursorLimit))
	b.JumpIf(amd64.Above, b.decline)
	b.Store(qword, masm.InSpace(masm.CursorTop), rcx)
	b.Store(dword, masm.InObject(rax, heap.ShapeOffset), r11)
}

func (b body) allocateInstance() {
	b.loadClass(r11, 1)
	b.testTrait(r11, interp.Instantiable)
	b.JumpIf(amd64.Equal, b.decline)
	b.ArithImm(amd64.Cmp, dword, masm.InRecord(r11, masm.ClassInitializer), 0)
	b.JumpIf(amd64.NotEqual, b.decline)
	b.Load(dword, rdx, masm.InRecord(r11, masm.ClassSize))
	b.allocate()
}

// newArray takes a negative length for a huge one.
func (b body) newArray() {
	const length = rsi
	b.loadClass(r11, 0)
	b.loadNonZero(r11, masm.InRecord(r11, masm.ClassArray))
	b.Load(dword, length, b.argument(1))
	b.Move(dword, rdx, length)
	b.Extend(amd64.ZeroByte, rcx, masm.InRecord(r11, masm.ClassElementShift))
	b.Shift(amd64.Shl, qword, rdx)
	b.ArithImm(amd64.Add, qword, amd64.Direct(rdx), masm.ArrayOverhead)
	b.ArithImm(amd64.Cmp, qword, amd64.Direct(rdx), heap.ChunkSize/4)
	b.JumpIf(amd64.Above, b.decline)
	b.allocate()
	b.Store(dword, masm.InObject(rax, heap.LengthOffset), length)
}

func (b body) clone() {
	sized := b.NewLabel()
	b.Load(dword, rsi, b.argument(0))
	b.Load(dword, r11, masm.InObject(rsi, heap.ShapeOffset))
	b.testTrait(r11, interp.Cloneable)
	b.JumpIf(amd64.Equal, b.decline)
	b.Load(dword, rdx, masm.InRecord(r11, masm.ClassSize))
	b.ArithImm(amd64.Cmp, dword, masm.InRecord(r11, masm.ClassElement), 0)
	b.JumpIf(amd64.Equal, sized)
	b.Load(dword, rdx, masm.InObject(rsi, heap.LengthOffset))
	b.Extend(amd64.ZeroByte, rcx, masm.InRecord(r11, masm.ClassElementShift))
	b.Shift(amd64.Shl, qword, rdx)
	b.ArithImm(amd64.Add, qword, amd64.Direct(rdx), masm.ArrayOverhead)
	b.Bind(sized)
	b.ArithImm(amd64.Cmp, qword, amd64.Direct(rdx), longestCopy/2)
	b.JumpIf(amd64.Above, b.decline)
	b.allocate()

	// Every word but the first, which holds the class and the lock, from the last one down.
	b.Lea(qword, rsi, masm.InObject(rsi, 0))
	b.Lea(qword, rdi, masm.InObject(rax, 0))
	b.ArithImm(amd64.Sub, dword, amd64.Direct(rdx), 1)
	again := b.Here()
	b.Load(qword, rcx, amd64.Indexed(rsi, rdx, qword, 0))
	b.Store(qword, amd64.Indexed(rdi, rdx, qword, 0), rcx)
	b.ArithImm(amd64.Sub, dword, amd64.Direct(rdx), 1)
	b.JumpIf(amd64.Greater, again)
	b.StoreImm(dword, amd64.At(rdi, heap.HashOffset), 0)
}
