package onepass

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

func (t *Translator) object(op interp.Op) {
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
		masm.Lock(&t.Assembler, object, t.slow())
	case interp.MonitorExit:
		object := t.fetchIndex(t.at)
		t.checkNull(object)
		masm.Unlock(&t.Assembler, object, t.slow())
	case interp.LockMethod:
		object := masm.InFrame(t.in.Slot)
		if t.in.A != 0 {
			object = masm.InSpace(t.in.A)
		}
		t.Load(dword, rdx, object)
		masm.Lock(&t.Assembler, rdx, t.slow())
		t.Store(dword, masm.InFrame(masm.HeaderLocked), rdx)
	}
}

func (t *Translator) newInstance() {
	object := t.allocate(generalRegs)
	t.checkInitialized(t.in.A)
	t.Load(qword, object, masm.InSpace(masm.CursorTop))
	t.Lea(qword, rax, amd64.At(object, int32(t.class(t.in.A).Size>>heap.RefShift)))
	masm.Claim(&t.Assembler, object, t.in.A, t.slow())
	t.created(object)
}

// newArray takes a negative length for a huge one, which is past the cursor's limit.
func (t *Translator) newArray() {
	length := t.fetchIndex(t.at)
	object := t.allocate(generalRegs)
	t.Lea(qword, rax, amd64.Scaled(length, amd64.Size(t.class(t.in.A).ElementShift), masm.ArrayOverhead))
	t.ShiftImm(amd64.Shr, qword, rax, heap.RefShift)
	t.Load(qword, object, masm.InSpace(masm.CursorTop))
	t.Arith(amd64.Add, qword, rax, amd64.Direct(object))
	masm.Claim(&t.Assembler, object, t.in.A, t.slow())
	t.Store(dword, masm.InObject(object, heap.LengthOffset), length)
	t.created(object)
}

func (t *Translator) created(object amd64.Reg) {
	t.result(t.at, object, dword)
	t.regs[object].nonNull = true
}

// skipNull jumps to the label that it returns if object is null.
func (t *Translator) skipNull(object amd64.Reg) amd64.Label {
	null := t.NewLabel()
	if !t.regs[object].nonNull {
		t.Test(dword, object)
		t.JumpIf(amd64.Equal, t.countingNull(null))
	}
	return null
}

func (t *Translator) checkCast() {
	object := t.fetchIndex(t.at)
	null := t.skipNull(object)
	t.testSubtype(object)
	t.JumpIf(amd64.NotEqual, t.slow())
	t.Bind(null)
}

func (t *Translator) instanceOf() {
	object := t.fetchIndex(t.at)
	answer := t.allocate(generalRegs)
	t.Arith(amd64.Xor, dword, answer, amd64.Direct(answer))
	null := t.skipNull(object)
	t.testSubtype(object)
	t.SetIf(amd64.Equal, answer)
	t.Bind(null)
	t.result(t.at, answer, dword)
}

// testSubtype sets Equal if object, which is not null, is an instance of the instruction's class.
func (t *Translator) testSubtype(object amd64.Reg) {
	t.Load(dword, rax, masm.InObject(object, heap.ShapeOffset))
	t.countClass()
	masm.TestClass(&t.Assembler, t.in.A, t.class(t.in.A).DisplayOffset, t.slow)
}
