// Package nativebody has machine code for the native methods that package intrinsic lists.
//
// It is not offered as API.
package nativebody

// Each body does only what cannot fail, and otherwise passes the untouched call on to package vm.

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/intrinsic"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const rbx, rsi, rdi = amd64.RBX, amd64.RSI, amd64.RDI

// body assembles one body, which returns its result in RAX.
type body struct {
	*amd64.Assembler
	stubs   *masm.Stubs
	machine *vm.Machine
	layout  interp.Layout
	decline amd64.Label
}

// Assemble reports whether m has a body.
func Assemble(a *amd64.Assembler, stubs *masm.Stubs, machine *vm.Machine, m *vm.Method) bool {
	what := intrinsic.Of(machine, m)
	if what.ID == intrinsic.None || what.ID == intrinsic.CallerClass {
		return false
	}
	a.Switch(amd64.Cold)
	b := body{a, stubs, machine, m.Layout, a.Here()}
	a.LoadImm(rax, int64(m.Offset))
	a.Jump(a.External(uintptr(stubs.CallGo)))
	a.Switch(amd64.Hot)
	masm.CheckStack(a, m.Record().FrameBytes, b.decline) // it needs no frame, but must overflow where the native would

	switch what.ID {
	case intrinsic.GetClass:
		a.Load(dword, rax, b.argument(0))
		a.Load(dword, rax, masm.InObject(rax, heap.ShapeOffset))
		b.dereference(masm.InRecord(rax, masm.ClassMirror))
	case intrinsic.IdentityHash:
		b.loadNonZero(rax, b.argument(0))
		a.Load(dword, rax, masm.InObject(rax, heap.HashOffset))
		a.ArithImm(amd64.And, dword, amd64.Direct(rax), heap.UsedMark-1)
		a.JumpIf(amd64.Equal, b.decline)
	case intrinsic.CurrentThread:
		b.dereference(masm.InSpace(masm.ContextThread))
	case intrinsic.SameBits:
		a.Load(qword, rax, b.argument(0))
	case intrinsic.Sqrt:
		a.Float(amd64.LoadFloat, qword, masm.ScratchVector, b.argument(0))
		a.Float(amd64.SqrtFloat, qword, masm.ScratchVector, amd64.Direct(masm.ScratchVector))
		a.FromVector(qword, rax, masm.ScratchVector)
	case intrinsic.RefersTo:
		a.Load(dword, rax, b.argument(0))
		a.Load(dword, rax, masm.InObject(rax, int32(machine.Heap.ReferentOffset)))
		a.Arith(amd64.Cmp, dword, rax, b.argument(1))
		b.answer(amd64.Equal)
	case intrinsic.IsArray:
		b.loadClass(rax, 0)
		a.ArithImm(amd64.Cmp, dword, masm.InRecord(rax, masm.ClassElement), 0)
		b.answer(amd64.NotEqual)
	case intrinsic.IsPrimitive:
		b.askTrait(interp.Primitive)
	case intrinsic.IsInterface:
		b.askTrait(interp.Interface)
	case intrinsic.IsInstance:
		b.isInstance()
	case intrinsic.IsAssignableFrom:
		b.loadClass(rax, 1)
		b.askSubtype()
	case intrinsic.AllocateInstance:
		b.allocateInstance()
	case intrinsic.Clone:
		b.clone()
	case intrinsic.Arraycopy:
		b.arraycopy()
	case intrinsic.GetModifiers:
		b.loadClass(rax, 0)
		b.loadNonZero(rax, masm.InRecord(rax, masm.ClassModifiers))
		a.Extend(amd64.ZeroWord, rax, amd64.Direct(rax))
	case intrinsic.ArrayLength:
		b.loadNonZero(rax, b.argument(0))
		a.Load(dword, rcx, masm.InObject(rax, heap.ShapeOffset))
		b.loadNonZero(rcx, masm.InRecord(rcx, masm.ClassElement))
		a.Load(dword, rax, masm.InObject(rax, heap.LengthOffset))
	case intrinsic.NewArray:
		b.newArray()
	case intrinsic.Fence: // needless, as is a lock prefix, since one thread runs at a time
	default:
		b.access(what)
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
