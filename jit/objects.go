package jit

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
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
		t.lock(object)
	case interp.MonitorExit:
		object := t.fetchIndex(t.at)
		t.checkNull(object)
		t.unlock(object)
	case interp.LockMethod:
		object := inFrame(t.in.Slot)
		if t.in.A != 0 {
			object = inSpace(t.in.A)
		}
		t.Load(dword, rdx, object)
		t.lock(rdx)
		t.Store(dword, inFrame(headerLocked), rdx)
	}
}

func (t *translator) newInstance() {
	object := t.allocate(generalRegs)
	t.checkInitialized(t.in.A)
	t.Load(qword, object, inSpace(cursorTop))
	t.Lea(qword, rax, amd64.At(object, int32(t.class(t.in.A).Size>>heap.RefShift)))
	t.claim(object)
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
	t.claim(object)
	t.Store(dword, inObject(object, heap.LengthOffset), length)
	t.created(object)
}

// claim makes the zeroed memory from object up to RAX an object of the instruction's class.
func (t *translator) claim(object amd64.Reg) {
	t.Arith(amd64.Cmp, qword, rax, inSpace(cursorLimit))
	t.JumpIf(amd64.Above, t.slow())
	t.Store(qword, inSpace(cursorTop), rax)
	t.StoreImm(dword, inObject(object, heap.ShapeOffset), t.in.A)
}

func (t *translator) created(object amd64.Reg) {
	t.result(t.at, object, dword)
	t.regs[object].nonNull = true
}

// searchCache is interp.Lookup in the class in EAX, for the key in R11D whose hash is in EDX. It
// returns the place of the value, which depends on RCX. The search starts in the given section.
func searchCache(a *amd64.Assembler, section amd64.Section, absent amd64.Label) amd64.Operand {
	other, found := a.NewLabel(), a.NewLabel()
	again := a.Here()
	a.Load(dword, rcx, inRecord(rax, classCacheMask))
	a.Arith(amd64.And, dword, rcx, direct(rdx))
	a.Arith(amd64.Add, dword, rcx, inRecord(rax, classCache))
	a.Arith(amd64.Cmp, dword, r11, inRecord(rcx, cacheKey))
	if section == amd64.Hot {
		a.JumpIf(amd64.NotEqual, other)
	} else {
		a.JumpIf(amd64.Equal, found)
	}
	a.Switch(amd64.Cold)
	a.Bind(other)
	a.ArithImm(amd64.Add, dword, direct(rdx), cacheEntryBytes)
	a.ArithImm(amd64.Cmp, dword, inRecord(rcx, cacheKey), 0)
	a.JumpIf(amd64.NotEqual, again)
	a.Jump(absent)
	a.Switch(section)
	a.Bind(found)
	return inRecord(rcx, cacheValue)
}

// hashKey is interp.CacheHash from R11D to EDX.
func hashKey(a *amd64.Assembler) {
	a.MulImm(dword, rdx, direct(r11), interp.CacheMultiplier)
	a.ShiftImm(amd64.Shr, dword, rdx, interp.CacheShift)
}

// lookup is searchCache for a constant key.
func (t *translator) lookup(key int32) amd64.Operand {
	t.LoadImm(r11, int64(key))
	t.LoadImm(rdx, int64(interp.CacheHash(memory.Offset(key))))
	return searchCache(&t.Assembler, amd64.Hot, t.slow())
}

// checkSubtype goes on at yes, which it binds, if the class in EAX is known to be a subtype of that in
// R11D. A class outside the displays has offset zero, where no record holds the offset of another.
func checkSubtype(a *amd64.Assembler, yes, otherwise amd64.Label) {
	undisplayed := a.NewLabel()
	a.Load(dword, rdx, inRecord(r11, classDisplayOffset))
	a.Arith(amd64.Add, dword, rdx, direct(rax))
	a.Arith(amd64.Cmp, dword, r11, inRecord(rdx, 0))
	a.JumpIf(amd64.NotEqual, undisplayed)
	a.Bind(yes)

	a.Switch(amd64.Cold)
	a.Bind(undisplayed)
	a.Arith(amd64.Cmp, dword, rax, direct(r11))
	a.JumpIf(amd64.Equal, yes)
	hashKey(a)
	a.ArithImm(amd64.Cmp, dword, searchCache(a, amd64.Cold, otherwise), int32(interp.IsSubtype))
	a.JumpIf(amd64.Equal, yes)
	a.Jump(otherwise)
	a.Switch(amd64.Hot)
}

// testSubtype sets Equal if object, which is not null, is an instance of the instruction's class.
func (t *translator) testSubtype(object amd64.Reg) {
	class := t.in.A
	t.Load(dword, rax, inObject(object, heap.ShapeOffset))
	if display := t.class(class).DisplayOffset; display != 0 {
		t.ArithImm(amd64.Cmp, dword, inRecord(rax, int32(display)), class)
		return
	}
	same := t.NewLabel()
	t.ArithImm(amd64.Cmp, dword, direct(rax), class)
	t.JumpIf(amd64.Equal, same)
	t.ArithImm(amd64.Cmp, dword, t.lookup(class), int32(interp.IsSubtype))
	t.Bind(same)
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

// lock is interp.LockWord.TryLock. It spares RDX.
func (t *translator) lock(object amd64.Reg) {
	word, slow, held := inObject(object, heap.LockOffset), t.slow(), t.NewLabel()
	t.Load(dword, rax, inSpace(contextOwner))
	t.ArithImm(amd64.Cmp, dword, word, 0)
	t.JumpIf(amd64.NotEqual, held)
	t.Store(dword, word, rax)
	done := t.Here()

	t.Switch(amd64.Cold)
	t.Bind(held)
	t.Arith(amd64.Xor, dword, rax, word)
	t.ArithImm(amd64.Cmp, dword, direct(rax), int32(interp.MaxReentry))
	t.JumpIf(amd64.AboveEqual, slow)
	t.ArithImm(amd64.Add, dword, word, 1)
	t.Jump(done)
	t.Switch(amd64.Hot)
}

// unlock is interp.LockWord.TryUnlock.
func (t *translator) unlock(object amd64.Reg) {
	word, slow, nested := inObject(object, heap.LockOffset), t.slow(), t.NewLabel()
	t.Load(dword, rax, inSpace(contextOwner))
	t.Arith(amd64.Xor, dword, rax, word)
	t.JumpIf(amd64.NotEqual, nested)
	t.StoreImm(dword, word, 0)
	done := t.Here()

	t.Switch(amd64.Cold)
	t.Bind(nested)
	t.ArithImm(amd64.Cmp, dword, direct(rax), int32(interp.MaxReentry))
	t.JumpIf(amd64.Above, slow)
	t.ArithImm(amd64.Sub, dword, word, 1)
	t.Jump(done)
	t.Switch(amd64.Hot)
}
