// Package onepass is the baseline compiler. It translates a method in one pass, into code that also
// keeps the method's profile.
//
// It is not offered as API.
package onepass

// A method is translated in one pass over the interpreter's instructions, which already name their
// slots, fields and callees. RSP is the frame itself and the slots lie below it, so there is no
// prologue beyond the tick and the stack check. That is safe because Go takes every signal on a
// stack of its own.
//
// Each instruction first fetches all its operands, then checks, then acts. A failed check jumps to
// slow(), cold code that writes the operands to their slots and leaves. That code is made at the
// first check, so no register may be allocated between an instruction's first check and its last.

import (
	"slices"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Translator compiles one method after another, and keeps its buffers between them.
type Translator struct {
	operands
	space *memory.Space
	stubs *masm.Stubs

	method      *vm.Method
	code        *bytecode.Code
	profile     *profile.Method
	isSteppable bool
	region      *codecache.Region
	calls       []codecache.Call
	labels      amd64.Label // of instruction 0, with the others after it
	leaveSlow   amd64.Label // with the PC in EAX
	leaveOther  amd64.Label // and the exit in ECX

	index     int
	in        *interp.Instr
	at        int         // the number of its first operand
	slowPath  amd64.Label // its exit, once made
	reachable bool        // the code so far runs on into what comes next
	returned  bool        // the code so far ends with a call
}

// New returns a translator whose code leaves through the given stubs.
func New(space *memory.Space, stubs *masm.Stubs) *Translator {
	return &Translator{space: space, stubs: stubs}
}

// Translate assembles a method, whose code keeps the given profile. Call Reset first.
func (t *Translator) Translate(m *vm.Method, p *profile.Method) *codecache.Region {
	t.begin(m, p)
	t.prologue()
	t.eachInstruction(t.instruction)
	return t.region
}

func (t *Translator) eachInstruction(translate func()) {
	for t.index = t.region.First; t.index < len(t.code.Instrs); t.index++ {
		if t.index >= 0 && t.code.Instrs[t.index].Depth < 0 {
			t.mark()
			continue
		}
		t.arrive()
		translate()
		if t.reachable {
			t.resize(t.depthAfter())
			t.settleBelow(t.depth - maxUnsettled)
		}
	}
	t.restart(0)
	t.region.Calls = slices.Clone(t.calls)
}

func (t *Translator) begin(m *vm.Method, p *profile.Method) {
	t.profile = p
	t.isSteppable = false
	t.method, t.code, t.calls = m, m.Decoded(), t.calls[:0]
	first, count := m.FirstIndex(), len(t.code.Instrs)
	t.region = &codecache.Region{First: first, Places: make([]codecache.Place, count-first)}
	t.labels = t.NewLabels(count+1) + 1
	t.reachable = false
	t.returned = false
	if needed := t.code.MaxStack + 1; needed > len(t.stack) {
		t.stack = make([]value, 2*needed)
	}
	t.bottom = m.Layout.Operand(0)
	t.this = 0
	if !m.IsStatic() {
		t.this = m.Layout.Local(0)
	}

	t.region.Place(0).Flags = codecache.IsTarget
	for _, handler := range t.code.Handlers {
		t.region.Place(handler.Target).Flags |= codecache.IsTarget
	}
	for index, in := range t.code.Instrs {
		if in.Op == bytecode.Astore && in.A == 0 {
			t.this = 0
		}
		t.code.Jumps(in, func(target int) {
			t.region.Place(target).Flags |= codecache.IsTarget
			if target <= index {
				t.region.Place(target).Flags |= codecache.IsLoop
			}
		})
	}
}

func (t *Translator) prologue() {
	masm.EnterFrame(&t.Assembler, t.stubs, t.method.Record().FrameBytes)
	t.Switch(amd64.Cold)
	t.leaveSlow = t.Here()
	t.LoadImm(rcx, int64(interp.Slow))
	t.leaveOther = t.Here()
	t.LoadImm(rdx, int64(t.method.Offset|interp.Compiled))
	t.Jump(t.External(uintptr(t.stubs.LeaveAt)))
	counted := t.Here()
	t.leave(masm.VeryHotExit, t.region.First)

	t.Switch(amd64.Hot)
	t.countDown(t.profile.Entry)
	t.JumpIf(amd64.Less, counted)
}

// mark notes that the code of the current instruction starts here.
func (t *Translator) mark() {
	place := t.region.Place(t.index)
	place.Hot, place.Cold = uint32(t.Len(amd64.Hot)), uint32(t.Len(amd64.Cold))
	t.in = t.method.Instr(t.index)
	t.slowPath = 0
}

// arrive starts an instruction, and makes it an entry point if no register matters there.
func (t *Translator) arrive() {
	place := t.region.Place(t.index)
	joins, hasResult := place.Flags&codecache.IsTarget != 0 || !t.reachable, t.returned && t.used != 0
	if joins {
		if t.reachable {
			t.settleBelow(t.depth)
		}
		t.restart(int(t.code.Instrs[max(t.index, 0)].Depth))
		if place.Flags&codecache.IsLoop != 0 {
			t.Align(16)
		}
		t.Bind(t.labels + amd64.Label(t.index))
	}
	t.mark()
	t.countArrival()
	if joins || t.returned {
		place.Flags |= codecache.IsEntry
	}
	if hasResult && !joins {
		place.Flags |= codecache.TakesResult
		t.moveTo(t.at, generalRegs, sizeOfSlots(t.depth-t.at))
	}
	t.at = t.operandAt(t.in.Slot)
	t.reachable = true
	t.returned = false
}

func (t *Translator) depthAfter() int { return int(t.code.Instrs[t.index+1].Depth) }

func sizeOfSlots(slots int) amd64.Size {
	if slots == 2 {
		return qword
	}
	return dword
}

// second is the number of the instruction's second operand, when its first has the given size.
func (t *Translator) second(size amd64.Size) int {
	if size == qword {
		return t.at + 2
	}
	return t.at + 1
}

// leave hands over at an instruction, before which the operand stack is as it is now.
func (t *Translator) leave(exit interp.Exit, index int) {
	for i := t.settled; i < t.depth; i++ {
		t.writeBack(i)
	}
	t.LoadImm(rax, int64(t.method.PC(index)))
	if exit == interp.Slow {
		t.Jump(t.leaveSlow)
		return
	}
	t.LoadImm(rcx, int64(exit))
	t.Jump(t.leaveOther)
}

// slow returns code that hands over at the current instruction. Call it from the hot section.
func (t *Translator) slow() amd64.Label {
	if t.slowPath == 0 {
		t.Switch(amd64.Cold)
		t.slowPath = t.Here()
		t.leave(interp.Slow, t.index)
		t.Switch(amd64.Hot)
	}
	return t.slowPath
}

// handOver is the whole code of an instruction that only Go carries out.
func (t *Translator) handOver(exit interp.Exit) {
	t.leave(exit, t.index)
	t.reachable = false
}

func (t *Translator) switchPoint() {
	t.Switch(amd64.Cold)
	outOfTicks := t.Here()
	t.leave(interp.Ticked, t.index)
	t.Switch(amd64.Hot)
	t.ArithImm(amd64.Sub, qword, amd64.Direct(masm.TicksReg), 1)
	t.JumpIf(amd64.Less, outOfTicks)
}

func (t *Translator) instruction() {
	op := t.in.Op
	if op == interp.SwitchPoint {
		t.switchPoint()
		op = t.in.Real
	}
	switch {
	case op == interp.Probe:
		t.handOver(interp.Probed)
	case op == interp.Resolve:
		t.region.Place(t.index).Flags |= codecache.IsUnresolved
		t.handOver(masm.UnresolvedExit)
	case op == interp.RemFloat:
		t.remainder(dword)
	case op == interp.RemDouble:
		t.remainder(qword)
	case op < interp.Nop:
		t.handOver(interp.Slow)
	case op <= interp.Shuffle:
		t.movement(op)
	case op <= interp.CompareDouble:
		t.arithmetic(op)
	case op <= interp.Switch:
		t.control(op)
	case op <= interp.ArrayLength:
		t.array(op)
	case op <= interp.PutStatic64:
		t.field(op)
	case op <= interp.LockMethod:
		t.object(op)
	case op.IsInvoke():
		t.invoke(op)
	case op.IsReturn():
		t.ret(op)
	default:
		t.handOver(interp.Slow)
	}
}

func (t *Translator) movement(op interp.Op) {
	in := t.in
	switch op {
	case interp.Const:
		constant := int64(in.A)
		if t.depthAfter()-t.at == 2 {
			constant = int64(in.B)<<32 | int64(uint32(in.A))
		}
		t.replace(t.at, value{where: inConstant, constant: constant})
	case interp.Root:
		t.Load(dword, t.destination(t.at, generalRegs, dword), masm.InSpace(in.A))
	case interp.Move:
		if popped := t.depth - t.depthAfter(); popped > 0 {
			t.storeLocal(in.Slot, t.operandAt(in.A), sizeOfSlots(popped))
		} else if from := t.operandAt(in.A); from >= 0 {
			t.rearrange(from, []int{0, 0})
		} else {
			t.replace(t.at, value{where: inLocal, local: in.A})
		}
	case interp.Inc:
		t.increment(in.Slot, in.A)
	case interp.Swap:
		t.rearrange(t.at, []int{1, 0})
	case interp.Shuffle:
		order := make([]int, 0, 6)
		for i := in.B - in.A; i < in.B; i++ {
			order = append(order, int(i))
		}
		for i := range int(in.B) {
			order = append(order, i)
		}
		t.rearrange(t.at, order)
	}
}
