// Package nativebody has machine code for the commonest native methods.
//
// It is not offered as API.
package nativebody

// Leaving machine code for a native method costs far more than these few do, so they have bodies
// of their own. Like the natives they stand for, they charge no tick. Each does only what cannot
// fail, and otherwise passes the untouched call on to package vm.

import (
	"strings"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const rbx, rsi, rdi = amd64.RBX, amd64.RSI, amd64.RDI

// body assembles one body, which returns its result in RAX.
type body struct {
	*amd64.Assembler
	machine *vm.Machine
	layout  interp.Layout
	decline amd64.Label
}

// Assemble reports whether m has a body.
func Assemble(a *amd64.Assembler, stubs *masm.Stubs, machine *vm.Machine, m *vm.Method) bool {
	if m.Class.Loader != machine.Boot {
		return false
	}
	a.Switch(amd64.Cold)
	b := body{a, machine, m.Layout, a.Here()}
	a.LoadImm(rax, int64(m.Offset))
	a.Jump(a.External(uintptr(stubs.CallGo)))
	a.Switch(amd64.Hot)
	masm.CheckStack(a, m.Record().FrameBytes, b.decline) // it needs no frame, but must overflow where the native would

	switch m.Class.Name + "." + m.Name {
	case "java/lang/Object.getClass":
		a.Load(dword, rax, b.argument(0))
		a.Load(dword, rax, masm.InObject(rax, heap.ShapeOffset))
		b.dereference(masm.InRecord(rax, masm.ClassMirror))
	case "java/lang/Object.hashCode", "java/lang/System.identityHashCode":
		b.loadNonZero(rax, b.argument(0))
		a.Load(dword, rax, masm.InObject(rax, heap.HashOffset))
		a.ArithImm(amd64.And, dword, amd64.Direct(rax), heap.UsedMark-1)
		a.JumpIf(amd64.Equal, b.decline)
	case "java/lang/Thread.currentThread", "java/lang/Thread.currentCarrierThread":
		b.dereference(masm.InSpace(masm.ContextThread))
	case "java/lang/Float.floatToRawIntBits", "java/lang/Float.intBitsToFloat",
		"java/lang/Double.doubleToRawLongBits", "java/lang/Double.longBitsToDouble":
		a.Load(qword, rax, b.argument(0))
	case "java/lang/StrictMath.sqrt":
		a.Float(amd64.LoadFloat, qword, masm.ScratchVector, b.argument(0))
		a.Float(amd64.SqrtFloat, qword, masm.ScratchVector, amd64.Direct(masm.ScratchVector))
		a.FromVector(qword, rax, masm.ScratchVector)
	case "java/lang/ref/Reference.refersTo0":
		a.Load(dword, rax, b.argument(0))
		a.Load(dword, rax, masm.InObject(rax, int32(machine.Heap.ReferentOffset)))
		a.Arith(amd64.Cmp, dword, rax, b.argument(1))
		b.answer(amd64.Equal)
	case "java/lang/Class.isArray":
		b.loadClass(rax, 0)
		a.ArithImm(amd64.Cmp, dword, masm.InRecord(rax, masm.ClassElement), 0)
		b.answer(amd64.NotEqual)
	case "java/lang/Class.isPrimitive":
		b.askTrait(interp.Primitive)
	case "java/lang/Class.isInterface":
		b.askTrait(interp.Interface)
	case "java/lang/Class.isInstance":
		b.isInstance()
	case "java/lang/Class.isAssignableFrom":
		b.loadClass(rax, 1)
		b.askSubtype()
	case "jdk/internal/misc/Unsafe.allocateInstance":
		b.allocateInstance()
	case "java/lang/Object.clone":
		b.clone()
	case "java/lang/System.arraycopy":
		b.arraycopy()
	default:
		if m.Class.Name != "jdk/internal/misc/Unsafe" || !b.unsafe(m.Name) {
			return false
		}
	}
	a.Ret()
	return true
}

func (b body) argument(slot int) amd64.Operand { return masm.InFrame(b.layout.Local(slot)) }

func (b body) loadNonZero(r amd64.Reg, from amd64.Operand) {
	b.Load(dword, r, from)
	b.Test(dword, r)
	b.JumpIf(amd64.Equal, b.decline)
}

// answer makes a condition the result, and leaves the flags alone.
func (b body) answer(cond amd64.Cond) {
	b.LoadImm(rax, 0)
	b.SetIf(cond, rax)
}

// dereference reads a heap.Handle, unless that has not been made yet.
func (b body) dereference(handle amd64.Operand) {
	b.loadNonZero(rax, handle)
	b.loadNonZero(rax, masm.InRecord(rax, 0))
}

// unsafeWidths has the types in the names of Unsafe's accessors.
var unsafeWidths = map[string]masm.Width{
	"Byte":      {amd64.Byte, amd64.SignByte},
	"Char":      {amd64.Word, amd64.ZeroWord},
	"Short":     {amd64.Word, amd64.SignWord},
	"Int":       {dword, amd64.ZeroDword},
	"Float":     {dword, amd64.ZeroDword},
	"Reference": {dword, amd64.ZeroDword},
	"Long":      {qword, amd64.Whole},
	"Double":    {qword, amd64.Whole},
}

// The slots of an accessor's arguments.
const unsafeObject, unsafeOffset, unsafeValue = 1, 2, 4

// unsafe needs no fence or lock prefix, since one thread runs at a time.
func (b body) unsafe(name string) bool {
	if name == "fullFence" || name == "loadFence" || name == "storeFence" {
		return true
	}
	for _, verb := range []string{"get", "put", "compareAndSet", "compareAndExchange"} {
		typeName, hasVerb := strings.CutPrefix(strings.TrimSuffix(name, "Volatile"), verb)
		if w, ok := unsafeWidths[typeName]; ok && hasVerb {
			b.access(verb, w, typeName == "Reference")
			return true
		}
	}
	return false
}

func (b body) access(verb string, w masm.Width, isReference bool) {
	b.locate(isReference)
	place, slot := masm.InRecord(rdx, 0), unsafeValue
	if verb != "put" {
		b.Extend(w.Load, rax, place)
	}
	if verb == "get" {
		return
	}
	differs := b.NewLabel()
	if verb != "put" {
		b.Arith(amd64.Cmp, w.Size, rax, b.argument(slot))
		if verb == "compareAndSet" {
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
	b.Load(dword, rax, b.argument(unsafeObject))
	b.Load(qword, rdx, b.argument(unsafeOffset))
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
