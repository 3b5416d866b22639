package jit

// These are the bodies of the native methods that ask about a class or make an object of one.

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// loadClass loads the record of the class whose java.lang.Class is an argument.
func (b nativeBody) loadClass(r amd64.Reg, slot int) {
	field := b.machine.BootClass("java/lang/Class").FindField("vmClass", "")
	b.loadNonZero(r, b.argument(slot))
	b.Load(dword, r, inObject(r, int32(field.Offset)))
}

// testTrait sets Equal if a class lacks a trait.
func (b nativeBody) testTrait(class amd64.Reg, trait interp.Traits) {
	b.Load(dword, rcx, inRecord(class, classTraits))
	b.ArithImm(amd64.And, dword, direct(rcx), int32(trait))
}

func (b nativeBody) askTrait(trait interp.Traits) {
	b.loadClass(rax, 0)
	b.testTrait(rax, trait)
	b.answer(amd64.NotEqual)
}

func (b nativeBody) isInstance() {
	null := b.NewLabel()
	b.Load(dword, rax, b.argument(1))
	b.Test(dword, rax)
	b.JumpIf(amd64.Equal, null)
	b.Load(dword, rax, inObject(rax, heap.ShapeOffset))
	b.askSubtype()
	b.Bind(null)
}

// askSubtype answers whether the class in EAX is a subtype of the receiver.
func (b nativeBody) askSubtype() {
	undisplayed, compared := b.NewLabel(), b.NewLabel()
	b.loadClass(r11, 0)
	b.Load(dword, rdx, inRecord(r11, classDisplayOffset))
	b.Test(dword, rdx)
	b.JumpIf(amd64.Equal, undisplayed)
	b.Arith(amd64.Add, dword, rdx, direct(rax))
	b.Arith(amd64.Cmp, dword, r11, inRecord(rdx, 0))
	b.Jump(compared)
	b.Bind(undisplayed)
	hashKey(b.Assembler)
	b.ArithImm(amd64.Cmp, dword, searchCache(b.Assembler, amd64.Hot, b.decline), int32(interp.IsSubtype))
	b.Bind(compared)
	b.answer(amd64.Equal)
}

// allocate makes RAX an object of the class in R11D. RDX is its size, in bytes before and in the
// units of a heap.Ref after.
func (b nativeBody) allocate() {
	b.ShiftImm(amd64.Shr, qword, rdx, heap.RefShift)
	b.Load(qword, rax, inSpace(cursorTop))
	b.Lea(qword, rcx, amd64.Indexed(rax, rdx, amd64.Byte, 0))
	b.Arith(amd64.Cmp, qword, rcx, inSpace(cursorLimit))
	b.JumpIf(amd64.Above, b.decline)
	b.Store(qword, inSpace(cursorTop), rcx)
	b.Store(dword, inObject(rax, heap.ShapeOffset), r11)
}

func (b nativeBody) allocateInstance() {
	b.loadClass(r11, 1)
	b.testTrait(r11, interp.Instantiable)
	b.JumpIf(amd64.Equal, b.decline)
	b.ArithImm(amd64.Cmp, dword, inRecord(r11, classInitializer), 0)
	b.JumpIf(amd64.NotEqual, b.decline)
	b.Load(dword, rdx, inRecord(r11, classSize))
	b.allocate()
}

func (b nativeBody) clone() {
	sized := b.NewLabel()
	b.Load(dword, rsi, b.argument(0))
	b.Load(dword, r11, inObject(rsi, heap.ShapeOffset))
	b.testTrait(r11, interp.Cloneable)
	b.JumpIf(amd64.Equal, b.decline)
	b.Load(dword, rdx, inRecord(r11, classSize))
	b.ArithImm(amd64.Cmp, dword, inRecord(r11, classElement), 0)
	b.JumpIf(amd64.Equal, sized)
	b.Load(dword, rdx, inObject(rsi, heap.LengthOffset))
	b.Extend(amd64.ZeroByte, rcx, inRecord(r11, classElementShift))
	b.Shift(amd64.Shl, qword, rdx)
	b.ArithImm(amd64.Add, qword, direct(rdx), arrayOverhead)
	b.Bind(sized)
	b.ArithImm(amd64.Cmp, qword, direct(rdx), longestCopy/2)
	b.JumpIf(amd64.Above, b.decline)
	b.allocate()

	// Every word but the first, which holds the class and the lock, from the last one down.
	b.Lea(qword, rsi, inObject(rsi, 0))
	b.Lea(qword, rdi, inObject(rax, 0))
	b.ArithImm(amd64.Sub, dword, direct(rdx), 1)
	again := b.Here()
	b.Load(qword, rcx, amd64.Indexed(rsi, rdx, qword, 0))
	b.Store(qword, amd64.Indexed(rdi, rdx, qword, 0), rcx)
	b.ArithImm(amd64.Sub, dword, direct(rdx), 1)
	b.JumpIf(amd64.Greater, again)
	b.StoreImm(dword, amd64.At(rdi, heap.HashOffset), 0)
}
