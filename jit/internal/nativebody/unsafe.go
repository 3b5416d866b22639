package nativebody

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/intrinsic"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

var widths = map[string]masm.Width{
	"B": {Size: amd64.Byte, Load: amd64.SignByte},
	"C": {Size: amd64.Word, Load: amd64.ZeroWord},
	"S": {Size: amd64.Word, Load: amd64.SignWord},
	"I": {Size: dword, Load: amd64.ZeroDword},
	"F": {Size: dword, Load: amd64.ZeroDword},
	"L": {Size: dword, Load: amd64.ZeroDword},
	"J": {Size: qword, Load: amd64.Whole},
	"D": {Size: qword, Load: amd64.Whole},
}

// access is one of Unsafe's accessors.
func (b body) access(what intrinsic.Intrinsic) {
	verb, w, isReference := what.ID, widths[what.Type], what.Type == "L"
	b.locate(isReference)
	place, slot := masm.InRecord(rdx, 0), intrinsic.UnsafeValue
	if verb != intrinsic.UnsafePut {
		b.Extend(w.Load, rax, place)
	}
	if verb == intrinsic.UnsafeGet {
		return
	}
	differs := b.NewLabel()
	if verb != intrinsic.UnsafePut {
		b.Arith(amd64.Cmp, w.Size, rax, b.argument(slot))
		if verb == intrinsic.UnsafeCompareAndSet {
			b.answer(amd64.Equal)
		}
		b.JumpIf(amd64.NotEqual, differs)
		slot++
		if w.Size == qword {
			slot++
		}
	}
	b.Load(qword, rcx, b.argument(slot))
	b.Store(w.Size, place, rcx)
	if isReference {
		masm.MarkCard(b.Assembler, rdx)
	}
	b.Bind(differs)
}

// locate puts in RDX the offset in the space that an accessor's object and offset name. Without an
// object the offset is an address. What lies outside the space is declined, since
// only Go can survive a fault.
func (b body) locate(isReference bool) {
	within := func(start, end int64) {
		b.LoadImm(rcx, -start)
		b.Arith(amd64.Add, qword, rcx, amd64.Direct(rdx))
		b.LoadImm(rax, end-start-interp.SlotBytes)
		b.Arith(amd64.Cmp, qword, rcx, amd64.Direct(rax))
		b.JumpIf(amd64.Above, b.decline)
	}
	absolute := b.NewLabel()
	b.Load(dword, rax, b.argument(intrinsic.UnsafeObject))
	b.Load(qword, rdx, b.argument(intrinsic.UnsafeOffset))
	b.Test(dword, rax)
	b.JumpIf(amd64.Equal, absolute)
	b.Lea(qword, rdx, amd64.Indexed(rdx, rax, heap.RefShift, 0))
	within(int64(memory.HeapStart), memory.HeapEnd)
	found := b.Here()

	b.Switch(amd64.Cold)
	b.Bind(absolute)
	b.Arith(amd64.Sub, qword, rdx, amd64.Direct(masm.SpaceReg))
	if isReference { // a static field, whose card exists but is never read
		within(int64(memory.RootsStart), int64(memory.CardsStart))
	} else {
		within(int64(memory.ContextStart), memory.Size)
	}
	b.Jump(found)
	b.Switch(amd64.Hot)
}
