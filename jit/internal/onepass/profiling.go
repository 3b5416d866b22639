package onepass

// The code that keeps a method's profile. Steppable code only counts down, which keeps it easy to read.

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

func inProfile(place memory.Offset, field int32) amd64.Operand {
	return masm.InSpace(int32(place) + field)
}

// countDown leaves the flags saying whether a profile.Target has any count left.
func (t *Translator) countDown(target memory.Offset) {
	t.ArithImm(amd64.Sub, dword, inProfile(target, profile.CountdownOffset), 1)
}

// count adds one to a field of an instruction's site. It changes the flags.
func (t *Translator) count(index int, field int32) {
	if !t.isSteppable {
		t.ArithImm(amd64.Add, dword, inProfile(t.profile.SitePlace(index), field), 1)
	}
}

func (t *Translator) countArrival() {
	if !t.isSteppable && t.index >= 0 && t.profile.CountsArrivals(t.index) {
		t.ArithImm(amd64.Add, dword, inProfile(t.profile.TargetPlace(t.index), profile.ArrivalsOffset), 1)
	}
}

// countClass counts the class in EAX. It changes the flags and RCX.
func (t *Translator) countClass() {
	if t.isSteppable {
		return
	}
	site, other := t.profile.SitePlace(t.index), t.NewLabel()
	t.Arith(amd64.Cmp, dword, rax, inProfile(site, profile.ClassOffset))
	t.JumpIf(amd64.NotEqual, other)
	t.count(t.index, profile.CountOffset)
	counted := t.Here()

	t.Switch(amd64.Cold)
	t.Bind(other)
	t.LoadImm(rcx, int64(site))
	masm.CallStub(&t.Assembler, t.stubs.CountClass, t.method.Record().FrameBytes)
	t.Jump(counted)
	t.Switch(amd64.Hot)
}

// countingNull returns a label that counts a null and goes on at another.
func (t *Translator) countingNull(next amd64.Label) amd64.Label {
	if t.isSteppable {
		return next
	}
	t.Switch(amd64.Cold)
	label := t.Here()
	t.count(t.index, profile.NullsOffset)
	t.Jump(next)
	t.Switch(amd64.Hot)
	return label
}

// countCopiedArray counts the class of the source, if the instruction calls System.arraycopy. Its operands are settled.
func (t *Translator) countCopiedArray() {
	if t.isSteppable || t.profile.SitePlace(t.index) == 0 {
		return
	}
	null := t.NewLabel()
	t.Load(dword, rax, t.slot(t.at))
	t.Test(dword, rax)
	t.JumpIf(amd64.Equal, null)
	t.Load(dword, rax, masm.InObject(rax, heap.ShapeOffset))
	t.countClass()
	t.Bind(null)
}
