package jit

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

func (t *translator) object(op interp.Op) {
	switch op {
	case interp.New:
		t.newInstance()
	case interp.NewArray:
		t.newArray()
	case interp.CheckCast:
		t.checkCast()
	case interp.InstanceOf:
		t.instanceOf()
	case interp.MonitorEnter:
		object := t.fetchIndex(t.at)
		t.checkNull(object)
		lock(&t.Assembler, object, t.slow())
	case interp.MonitorExit:
		object := t.fetchIndex(t.at)
		t.checkNull(object)
		unlock(&t.Assembler, object, t.slow())
	case interp.LockMethod:
		object := inFrame(t.in.Slot)
		if t.in.A != 0 {
			object = inSpace(t.in.A)
		}
		t.Load(dword, rdx, object)
		lock(&t.Assembler, rdx, t.slow())
		t.Store(dword, inFrame(headerLocked), rdx)
	}
}

func (t *translator) newInstance() {
	object := t.allocate(generalRegs)
	t.checkInitialized(t.in.A)
	t.Load(qword, object, inSpace(cursorTop))
	t.Lea(qword, rax, amd64.At(object, int32(t.class(t.in.A).Size>>heap.RefShift)))
	claim(&t.Assembler, object, t.in.A, t.slow())
	t.created(object)
}

// arrayOverhead is an array's header, and what rounds its size up when that is shifted to Ref units.
const arrayOverhead = heap.ElementsOffset + 1<<heap.RefShift - 1

// newArray takes a negative length for a huge one, which is past the cursor's limit.
func (t *translator) newArray() {
	length := t.fetchIndex(t.at)
	object := t.allocate(generalRegs)
	t.Lea(qword, rax, amd64.Scaled(length, amd64.Size(t.class(t.in.A).ElementShift), arrayOverhead))
	t.ShiftImm(amd64.Shr, qword, rax, heap.RefShift)
	t.Load(qword, object, inSpace(cursorTop))
	t.Arith(amd64.Add, qword, rax, direct(object))
	claim(&t.Assembler, object, t.in.A, t.slow())
	t.Store(dword, inObject(object, heap.LengthOffset), length)
	t.created(object)
}

func (t *translator) created(object amd64.Reg) {
	t.result(t.at, object, dword)
	t.regs[object].nonNull = true
}

// skipNull jumps to the label that it returns if object is null.
func (t *translator) skipNull(object amd64.Reg) amd64.Label {
	null := t.NewLabel()
	if !t.regs[object].nonNull {
		t.Test(dword, object)
		t.JumpIf(amd64.Equal, null)
	}
	return null
}

func (t *translator) checkCast() {
	object := t.fetchIndex(t.at)
	null := t.skipNull(object)
	t.testSubtype(object)
	t.JumpIf(amd64.NotEqual, t.slow())
	t.Bind(null)
}

func (t *translator) instanceOf() {
	object := t.fetchIndex(t.at)
	answer := t.allocate(generalRegs)
	t.Arith(amd64.Xor, dword, answer, direct(answer))
	null := t.skipNull(object)
	t.testSubtype(object)
	t.SetIf(amd64.Equal, answer)
	t.Bind(null)
	t.result(t.at, answer, dword)
}

// testSubtype sets Equal if object, which is not null, is an instance of the instruction's class.
func (t *translator) testSubtype(object amd64.Reg) {
	t.Load(dword, rax, inObject(object, heap.ShapeOffset))
	testClass(&t.Assembler, t.in.A, t.class(t.in.A).DisplayOffset, t.slow)
}
