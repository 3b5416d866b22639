package onepass

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm/interp"
)

// conditions follows the order of IfEq to IfLe, and of IfCmpEq to IfCmpLe.
var conditions = [...]amd64.Cond{amd64.Equal, amd64.NotEqual, amd64.Less, amd64.GreaterEqual, amd64.Greater, amd64.LessEqual}

func (t *Translator) control(op interp.Op) {
	switch {
	case op <= interp.IfLe:
		t.settleBelow(t.at)
		t.count(t.index, profile.ExecutedOffset)
		t.Test(dword, t.fetch(t.at, generalRegs, dword))
		t.branch(conditions[op-interp.IfEq])
	case op <= interp.IfCmpLe:
		t.settleBelow(t.at)
		t.count(t.index, profile.ExecutedOffset)
		t.compare(dword)
		t.branch(conditions[op-interp.IfCmpEq])
	case op == interp.Goto:
		t.settleBelow(t.depth)
		t.jump(t.target())
		t.reachable = false
	default:
		t.settleBelow(t.at)
		key := t.fetch(t.at, generalRegs, dword)
		t.resize(t.at)
		table := &t.code.Switches[t.code.Instrs[t.index].A]
		masm.CaseSelector{Assembler: &t.Assembler, Key: key, Edge: t.edge}.Choose(table.Keys, table.Targets, t.edge(table.Default))
		t.reachable = false
	}
}

func (t *Translator) target() int { return t.index + int(t.in.A)/interp.InstrBytes }

// jump goes to an instruction, and charges a tick if that closes a loop. All operands are settled.
func (t *Translator) jump(target int) {
	label := t.labels + amd64.Label(target)
	if target > t.index {
		t.Jump(label)
		return
	}
	t.ArithImm(amd64.Sub, qword, amd64.Direct(masm.TicksReg), 1)
	outOfTicks := t.NewLabel()
	t.JumpIf(amd64.Less, outOfTicks)
	t.countDown(t.profile.TargetPlace(target))
	t.JumpIf(amd64.GreaterEqual, label)
	t.leave(masm.VeryHotExit, target)
	t.Bind(outOfTicks)
	t.leave(interp.Ticked, target)
}

// edge returns code that does what jump does.
func (t *Translator) edge(target int) amd64.Label {
	if target > t.index {
		return t.labels + amd64.Label(target)
	}
	t.Switch(amd64.Cold)
	label := t.Here()
	t.jump(target)
	t.Switch(amd64.Hot)
	return label
}

// branch drops the operands that have been compared, and goes to the target if cond holds.
func (t *Translator) branch(cond amd64.Cond) { t.branchPast(cond, t.NewLabel()) }

// branchPast is branch, and binds a label where the code goes on if the branch is not taken.
func (t *Translator) branchPast(cond amd64.Cond, notTaken amd64.Label) {
	t.resize(t.at)
	if t.target() > t.index {
		t.JumpIf(cond, t.edge(t.target()))
	} else {
		t.JumpIf(cond.Not(), notTaken)
		t.jump(t.target())
	}
	t.Bind(notTaken)
	t.count(t.index, profile.NotTakenOffset)
}

// compare sets the flags from two integer operands.
func (t *Translator) compare(size amd64.Size) {
	left, right := t.fetch(t.at, generalRegs, size), t.second(size)
	if constant, ok := t.immediate(right); ok {
		t.ArithImm(amd64.Cmp, size, amd64.Direct(left), constant)
	} else {
		t.Arith(amd64.Cmp, size, left, t.source(right, generalRegs, size))
	}
}

// fuse moves on to the next instruction if it is a branch on the result of this comparison, and
// nothing else leads to it.
func (t *Translator) fuse() (amd64.Cond, bool) {
	next := t.method.Instr(t.index + 1).Op
	if next < interp.IfEq || next > interp.IfLe || t.region.Place(t.index+1).Flags&codecache.IsTarget != 0 {
		return 0, false
	}
	t.settleBelow(t.at)
	t.count(t.index+1, profile.ExecutedOffset)
	return conditions[next-interp.IfEq], true
}

func (t *Translator) advance() {
	t.index++
	t.mark()
}

func (t *Translator) compareLongs() {
	cond, fused := t.fuse()
	t.compare(qword)
	if fused {
		t.advance()
		t.branch(cond)
		return
	}
	masm.SignOfFlags(&t.Assembler, t.destination(t.at, generalRegs, dword), amd64.Greater, amd64.Less)
}

func (t *Translator) compareFloats(size amd64.Size) {
	cond, fused := t.fuse()
	left, right, ifNaN := t.at, t.second(size), t.in.A
	// NaN compares as below. Where it should count as greater, the operands change places.
	below, above := amd64.Below, amd64.Above
	if ifNaN > 0 {
		left, right, below, above = right, left, above, below
	}
	t.CompareFloat(size, t.fetch(left, vectorRegs, size), t.source(right, vectorRegs, size))
	if !fused {
		masm.SignOfFlags(&t.Assembler, t.destination(t.at, generalRegs, dword), above, below)
		return
	}
	t.advance()
	switch cond {
	case amd64.Less:
		t.branch(below)
	case amd64.GreaterEqual:
		t.branch(below.Not())
	case amd64.Greater:
		t.branch(above)
	case amd64.LessEqual:
		t.branch(above.Not())
	case amd64.NotEqual:
		t.resize(t.at)
		t.JumpIf(amd64.Unordered, t.edge(t.target()))
		t.branch(cond)
	default:
		notTaken := t.NewLabel()
		t.JumpIf(amd64.Unordered, notTaken)
		t.branchPast(cond, notTaken)
	}
}
