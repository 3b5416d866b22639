package onepass

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// invoke settles all operands, so that the arguments become the callee's first locals and the
// collector finds every reference, and calls the Entry of the Method whose offset it puts in EAX.
func (t *Translator) invoke(op interp.Op) {
	in := t.in
	var receiver amd64.Reg
	hasReceiver := op != interp.InvokeStatic && op != interp.InvokeLinked && op != interp.LinkToStatic
	if hasReceiver {
		receiver = t.fetchIndex(t.at)
	}
	t.settleBelow(t.depth)
	if hasReceiver {
		t.checkNull(receiver)
	}

	// The callee's frame is the slot below its last argument.
	calleeFrame := t.bottom - int32(t.depth)*interp.SlotBytes
	switch op {
	case interp.InvokeStatic:
		t.checkInitialized(in.B)
		t.countCopiedArray()
		t.LoadImm(rax, int64(in.A))
	case interp.InvokeDirect:
		t.LoadImm(rax, int64(in.A))
	case interp.InvokeVirtual:
		t.Load(dword, rax, masm.InObject(receiver, heap.ShapeOffset))
		t.countClass()
		t.Load(dword, rax, masm.InRecord(rax, in.B))
		t.Test(dword, rax)
		t.JumpIf(amd64.Equal, t.slow())
	case interp.InvokeInterface:
		t.Load(dword, rax, masm.InObject(receiver, heap.ShapeOffset))
		t.countClass()
		t.Load(dword, rax, masm.Lookup(&t.Assembler, in.A, t.slow()))
	case interp.InvokeLinked:
		calleeFrame = in.Slot - memory.At[interp.Method](t.space.Addr(memory.Offset(in.A))).ArgBytes
		if in.B != 0 {
			t.Load(dword, rax, masm.InSpace(in.B))
			t.Store(qword, masm.InFrame(calleeFrame+interp.SlotBytes), rax)
		}
		t.LoadImm(rax, int64(in.A))
	case interp.InvokeBasic:
		t.follow(rax, receiver, masm.ContextHandleForm)
		t.follow(rax, rax, masm.ContextFormEntry)
		t.follow(rax, rax, masm.ContextMemberTarget)
	case interp.LinkToStatic, interp.LinkToSpecial:
		calleeFrame = in.A
		t.Load(dword, rax, masm.InFrame(in.A))
		t.follow(rax, rax, masm.ContextMemberTarget)
	case interp.LinkToVirtual:
		calleeFrame = in.A
		t.Load(dword, r11, masm.InFrame(in.A))
		t.follow(r11, r11, masm.ContextMemberTarget)
		masm.HashKey(&t.Assembler)
		t.Load(dword, rax, masm.InObject(receiver, heap.ShapeOffset))
		t.Load(dword, rax, masm.SearchCache(&t.Assembler, amd64.Hot, t.slow()))
	}
	t.call(calleeFrame)
}

// follow loads the field of an object whose offset the Context holds.
func (t *Translator) follow(to, object amd64.Reg, offsetInContext int32) {
	t.Load(dword, rcx, masm.InSpace(offsetInContext))
	t.Arith(amd64.Add, qword, rcx, amd64.Direct(masm.SpaceReg))
	t.Load(dword, to, amd64.Indexed(rcx, object, heap.RefShift, 0))
}

func (t *Translator) call(calleeFrame int32) {
	lastArgument := -calleeFrame - interp.SlotBytes
	t.ArithImm(amd64.Sub, qword, amd64.Direct(masm.FrameReg), lastArgument)
	t.CallVia(masm.InRecord(rax, masm.MethodEntry))
	caller := vm.Activation{Method: t.method, Index: t.index, Distance: interp.Link(-calleeFrame)}
	t.calls = append(t.calls, codecache.Call{ReturnOffset: uint32(t.Len(amd64.Hot)), CallSite: vm.CallSite{Activation: caller}})
	t.ArithImm(amd64.Add, qword, amd64.Direct(masm.FrameReg), lastArgument)

	t.restart(t.at)
	if t.depthAfter() > t.at {
		t.result(t.at, rax, qword)
	}
	t.returned = true
}

func (t *Translator) ret(op interp.Op) {
	var mode interp.ReturnMode
	if op == interp.ReturnSpecial {
		mode = interp.ReturnMode(t.in.B)
	}
	if mode&interp.Unlock != 0 {
		t.Load(dword, rdx, masm.InFrame(masm.HeaderLocked))
		masm.Unlock(&t.Assembler, rdx, t.slow())
	}
	if descriptor := t.method.Descriptor; descriptor[len(descriptor)-1] != 'V' {
		t.loadInto(rax, t.at, sizeOfSlots(t.depth-t.at))
	}
	switch mode &^ interp.Unlock {
	case interp.NarrowBool:
		t.ArithImm(amd64.And, dword, amd64.Direct(rax), 1)
	case interp.NarrowByte:
		t.Extend(amd64.SignByte, rax, amd64.Direct(rax))
	case interp.NarrowChar:
		t.Extend(amd64.ZeroWord, rax, amd64.Direct(rax))
	case interp.NarrowShort:
		t.Extend(amd64.SignWord, rax, amd64.Direct(rax))
	}
	t.Ret()
	t.reachable = false
}
