package jit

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

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// translator compiles one method after another, and keeps its buffers between them.
type translator struct {
	operands
	space *memory.Space
	stubs *stubs

	method     *vm.Method
	code       *bytecode.Code
	tallies    memory.Offset
	region     *Region
	calls      []call
	labels     amd64.Label // of instruction 0, with the others after it
	leaveSlow  amd64.Label // with the PC in EAX
	leaveOther amd64.Label // and the exit in ECX

	index     int
	in        *interp.Instr
	at        int         // the number of its first operand
	slowPath  amd64.Label // its exit, once made
	reachable bool        // the code so far runs on into what comes next
	returned  bool        // the code so far ends with a call
}

func (t *translator) translate(m *vm.Method) *Region {
	t.begin(m)
	t.prologue()
	t.eachInstruction(t.instruction)
	return t.region
}

func (t *translator) eachInstruction(translate func()) {
	for t.index = t.region.first; t.index < len(t.code.Instrs); t.index++ {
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
	t.region.calls = slices.Clone(t.calls)
}

func (t *translator) begin(m *vm.Method) {
	t.method, t.code, t.calls = m, m.Decoded(), t.calls[:0]
	first, count := m.FirstIndex(), len(t.code.Instrs)
	t.region = &Region{first: first, places: make([]place, count-first)}
	t.labels = t.NewLabels(count+1) + 1
	t.reachable, t.returned = false, false
	if needed := t.code.MaxStack + 1; needed > len(t.stack) {
		t.stack = make([]value, 2*needed)
	}
	t.bottom, t.this = m.Layout.Operand(0), 0
	if !m.IsStatic() {
		t.this = m.Layout.Local(0)
	}

	t.region.place(0).flags = isTarget
	for _, handler := range t.code.Handlers {
		t.region.place(handler.Target).flags |= isTarget
	}
	for index, in := range t.code.Instrs {
		if in.Op == bytecode.Astore && in.A == 0 {
			t.this = 0
		}
		t.code.Jumps(in, func(target int) {
			t.region.place(target).flags |= isTarget
			if target <= index {
				t.region.place(target).flags |= isLoop
			}
		})
	}
}

func (t *translator) prologue() {
	enterFrame(&t.Assembler, t.stubs, t.method.Record().FrameBytes)
	t.Switch(amd64.Cold)
	t.leaveSlow = t.Here()
	t.LoadImm(rcx, int64(interp.Slow))
	t.leaveOther = t.Here()
	t.LoadImm(rdx, int64(t.method.Offset|interp.Compiled))
	t.Jump(t.External(uintptr(t.stubs.leaveAt)))
	counted := t.Here()
	t.leave(veryHot, t.region.first)

	t.Switch(amd64.Hot)
	t.ArithImm(amd64.Sub, dword, t.tally(entryTally, tallyCount), 1)
	t.JumpIf(amd64.Less, counted)
}

func (t *translator) tally(index int, field int32) amd64.Operand {
	return inSpace(int32(t.tallies) + int32(index)*tallyBytes + field)
}

// noteReceiver records the class in EAX.
func (t *translator) noteReceiver() {
	t.ArithTo(amd64.Or, dword, t.tally(t.index, tallyAny), rax)
	t.ArithTo(amd64.And, dword, t.tally(t.index, tallyAll), rax)
}

// mark notes that the code of the current instruction starts here.
func (t *translator) mark() {
	place := t.region.place(t.index)
	place.hot, place.cold = uint32(t.Len(amd64.Hot)), uint32(t.Len(amd64.Cold))
	t.in, t.slowPath = t.method.Instr(t.index), 0
}

// arrive starts an instruction, and makes it an entry point if no register matters there.
func (t *translator) arrive() {
	place := t.region.place(t.index)
	joins, hasResult := place.flags&isTarget != 0 || !t.reachable, t.returned && t.used != 0
	if joins {
		if t.reachable {
			t.settleBelow(t.depth)
		}
		t.restart(int(t.code.Instrs[max(t.index, 0)].Depth))
		if place.flags&isLoop != 0 {
			t.Align(16)
		}
		t.Bind(t.labels + amd64.Label(t.index))
	}
	t.mark()
	if joins || t.returned {
		place.flags |= isEntry
	}
	if hasResult && !joins {
		place.flags |= takesResult
		t.moveTo(t.at, generalRegs, sizeOfSlots(t.depth-t.at))
	}
	t.at, t.reachable, t.returned = t.operandAt(t.in.Slot), true, false
}

func (t *translator) depthAfter() int { return int(t.code.Instrs[t.index+1].Depth) }

func sizeOfSlots(slots int) amd64.Size {
	if slots == 2 {
		return qword
	}
	return dword
}

// second is the number of the instruction's second operand, when its first has the given size.
func (t *translator) second(size amd64.Size) int {
	if size == qword {
		return t.at + 2
	}
	return t.at + 1
}

// leave hands over at an instruction, before which the operand stack is as it is now.
func (t *translator) leave(exit interp.Exit, index int) {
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
func (t *translator) slow() amd64.Label {
	if t.slowPath == 0 {
		t.Switch(amd64.Cold)
		t.slowPath = t.Here()
		t.leave(interp.Slow, t.index)
		t.Switch(amd64.Hot)
	}
	return t.slowPath
}

// handOver is the whole code of an instruction that only Go carries out.
func (t *translator) handOver(exit interp.Exit) {
	t.leave(exit, t.index)
	t.reachable = false
}

func (t *translator) switchPoint() {
	t.Switch(amd64.Cold)
	outOfTicks := t.Here()
	t.leave(interp.Ticked, t.index)
	t.Switch(amd64.Hot)
	t.ArithImm(amd64.Sub, qword, direct(ticksReg), 1)
	t.JumpIf(amd64.Less, outOfTicks)
}

func (t *translator) instruction() {
	op := t.in.Op
	if op == interp.SwitchPoint {
		t.switchPoint()
		op = t.in.Real
	}
	switch {
	case op == interp.Probe:
		t.handOver(interp.Probed)
	case op == interp.Resolve:
		t.region.place(t.index).flags |= isUnresolved
		t.handOver(unresolved)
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

func (t *translator) movement(op interp.Op) {
	switch in := t.in; op {
	case interp.Const:
		constant := int64(in.A)
		if t.depthAfter()-t.at == 2 {
			constant = int64(in.B)<<32 | int64(uint32(in.A))
		}
		t.replace(t.at, value{where: inConstant, constant: constant})
	case interp.Root:
		t.Load(dword, t.destination(t.at, generalRegs, dword), inSpace(in.A))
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
