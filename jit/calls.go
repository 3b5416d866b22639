package jit

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// invoke settles all operands, so that the arguments become the callee's first locals and the
// collector finds every reference, and calls the Entry of the Method whose offset it puts in EAX.
func (t *translator) invoke(op interp.Op) {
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
		t.LoadImm(rax, int64(in.A))
	case interp.InvokeDirect:
		t.LoadImm(rax, int64(in.A))
	case interp.InvokeVirtual:
		t.Load(dword, rax, inObject(receiver, heap.ShapeOffset))
		t.noteReceiver()
		t.Load(dword, rax, inRecord(rax, in.B))
		t.Test(dword, rax)
		t.JumpIf(amd64.Equal, t.slow())
	case interp.InvokeInterface:
		t.Load(dword, rax, inObject(receiver, heap.ShapeOffset))
		t.noteReceiver()
		t.Load(dword, rax, lookup(&t.Assembler, in.A, t.slow()))
	case interp.InvokeLinked:
		calleeFrame = in.Slot - memory.At[interp.Method](t.space.Addr(memory.Offset(in.A))).ArgBytes
		if in.B != 0 {
			t.Load(dword, rax, inSpace(in.B))
			t.Store(qword, inFrame(calleeFrame+interp.SlotBytes), rax)
		}
		t.LoadImm(rax, int64(in.A))
	case interp.InvokeBasic:
		t.follow(rax, receiver, contextHandleForm)
		t.follow(rax, rax, contextFormEntry)
		t.follow(rax, rax, contextMemberTarget)
	case interp.LinkToStatic, interp.LinkToSpecial:
		calleeFrame = in.A
		t.Load(dword, rax, inFrame(in.A))
		t.follow(rax, rax, contextMemberTarget)
	case interp.LinkToVirtual:
		calleeFrame = in.A
		t.Load(dword, r11, inFrame(in.A))
		t.follow(r11, r11, contextMemberTarget)
		hashKey(&t.Assembler)
		t.Load(dword, rax, inObject(receiver, heap.ShapeOffset))
		t.Load(dword, rax, searchCache(&t.Assembler, amd64.Hot, t.slow()))
	}
	t.call(calleeFrame)
}

// follow loads the field of an object whose offset the Context holds.
func (t *translator) follow(to, object amd64.Reg, offsetInContext int32) {
	t.Load(dword, rcx, inSpace(offsetInContext))
	t.Arith(amd64.Add, qword, rcx, direct(spaceReg))
	t.Load(dword, to, amd64.Indexed(rcx, object, heap.RefShift, 0))
}

func (t *translator) call(calleeFrame int32) {
	lastArgument := -calleeFrame - interp.SlotBytes
	t.ArithImm(amd64.Sub, qword, direct(frameReg), lastArgument)
	t.CallVia(inRecord(rax, methodEntry))
	t.calls = append(t.calls, call{returnOffset: uint32(t.Len(amd64.Hot)), method: t.method, index: int32(t.index), distance: interp.Link(-calleeFrame)})
	t.ArithImm(amd64.Add, qword, direct(frameReg), lastArgument)

	t.restart(t.at)
	if t.depthAfter() > t.at {
		t.result(t.at, rax, qword)
	}
	t.returned = true
}

func (t *translator) ret(op interp.Op) {
	var mode interp.ReturnMode
	if op == interp.ReturnSpecial {
		mode = interp.ReturnMode(t.in.B)
	}
	if mode&interp.Unlock != 0 {
		t.Load(dword, rdx, inFrame(headerLocked))
		unlock(&t.Assembler, rdx, t.slow())
	}
	if descriptor := t.method.Descriptor; descriptor[len(descriptor)-1] != 'V' {
		t.loadInto(rax, t.at, sizeOfSlots(t.depth-t.at))
	}
	switch mode &^ interp.Unlock {
	case interp.NarrowBool:
		t.ArithImm(amd64.And, dword, direct(rax), 1)
	case interp.NarrowByte:
		t.Extend(amd64.SignByte, rax, direct(rax))
	case interp.NarrowChar:
		t.Extend(amd64.ZeroWord, rax, direct(rax))
	case interp.NarrowShort:
		t.Extend(amd64.SignWord, rax, direct(rax))
	}
	t.Ret()
	t.reachable = false
}
