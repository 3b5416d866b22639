package jit

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/interp"
)

// conditions follows the order of IfEq to IfLe, and of IfCmpEq to IfCmpLe.
var conditions = [...]amd64.Cond{amd64.Equal, amd64.NotEqual, amd64.Less, amd64.GreaterEqual, amd64.Greater, amd64.LessEqual}

func (t *translator) control(op interp.Op) {
	switch {
	case op <= interp.IfLe:
		t.settleBelow(t.at)
		t.Test(dword, t.fetch(t.at, generalRegs, dword))
		t.branch(conditions[op-interp.IfEq])
	case op <= interp.IfCmpLe:
		t.settleBelow(t.at)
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
		t.selectCase(key, table, 0, len(table.Keys), t.edge(table.Default))
		t.reachable = false
	}
}

func (t *translator) target() int { return t.index + int(t.in.A)/interp.InstrBytes }

// jump goes to an instruction, and charges a tick if that closes a loop. All operands are settled.
func (t *translator) jump(target int) {
	label := t.labels + amd64.Label(target)
	if target > t.index {
		t.Jump(label)
		return
	}
	t.ArithImm(amd64.Sub, qword, direct(ticksReg), 1)
	t.JumpIf(amd64.GreaterEqual, label)
	t.leave(interp.Ticked, target)
}

// edge returns code that does what jump does.
func (t *translator) edge(target int) amd64.Label {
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
func (t *translator) branch(cond amd64.Cond) {
	t.resize(t.at)
	if t.target() > t.index {
		t.JumpIf(cond, t.edge(t.target()))
		return
	}
	notTaken := t.NewLabel()
	t.JumpIf(cond.Not(), notTaken)
	t.jump(t.target())
	t.Bind(notTaken)
}

// compare sets the flags from two integer operands.
func (t *translator) compare(size amd64.Size) {
	left, right := t.fetch(t.at, generalRegs, size), t.second(size)
	if constant, ok := t.immediate(right); ok {
		t.ArithImm(amd64.Cmp, size, direct(left), constant)
	} else {
		t.Arith(amd64.Cmp, size, left, t.source(right, generalRegs, size))
	}
}

// fuse moves on to the next instruction if it is a branch on the result of this comparison, and
// nothing else leads to it.
func (t *translator) fuse() (amd64.Cond, bool) {
	next := t.method.Instr(t.index + 1).Op
	if next < interp.IfEq || next > interp.IfLe || t.region.place(t.index+1).flags&isTarget != 0 {
		return 0, false
	}
	t.settleBelow(t.at)
	return conditions[next-interp.IfEq], true
}

func (t *translator) advance() {
	t.index++
	t.mark()
}

// sign turns the flags into -1, 0 or 1 in r.
func (t *translator) sign(r amd64.Reg, greater, less amd64.Cond) {
	t.SetIf(greater, rax)
	t.SetIf(less, rcx)
	t.Arith(amd64.Sub, amd64.Byte, rax, direct(rcx))
	t.Extend(amd64.SignByte, r, direct(rax))
}

func (t *translator) compareLongs() {
	cond, fused := t.fuse()
	t.compare(qword)
	if fused {
		t.advance()
		t.branch(cond)
		return
	}
	t.sign(t.destination(t.at, generalRegs, dword), amd64.Greater, amd64.Less)
}

func (t *translator) compareFloats(size amd64.Size) {
	cond, fused := t.fuse()
	left, right, ifNaN := t.at, t.second(size), t.in.A
	// NaN compares as below. Where it should count as greater, the operands change places.
	below, above := amd64.Below, amd64.Above
	if ifNaN > 0 {
		left, right, below, above = right, left, above, below
	}
	t.CompareFloat(size, t.fetch(left, vectorRegs, size), t.source(right, vectorRegs, size))
	if !fused {
		t.sign(t.destination(t.at, generalRegs, dword), above, below)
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
		t.branch(cond)
		t.Bind(notTaken)
	}
}

// selectCase jumps by a key among the cases from low up to high: by comparing with each of a few, by a
// table where they are dense, and otherwise by halving them.
func (t *translator) selectCase(key amd64.Reg, s *bytecode.Switch, low, high int, otherwise amd64.Label) {
	const few, sparsest = 4, 4
	switch count := high - low; {
	case count <= few:
		for i := low; i < high; i++ {
			t.ArithImm(amd64.Cmp, dword, direct(key), s.Keys[i])
			t.JumpIf(amd64.Equal, t.edge(s.Targets[i]))
		}
		t.Jump(otherwise)
	case int(s.Keys[high-1])-int(s.Keys[low]) < count*sparsest:
		t.jumpTable(key, s.Keys[low:high], s.Targets[low:high], otherwise)
	default:
		middle, upper := low+count/2, t.NewLabel()
		t.ArithImm(amd64.Cmp, dword, direct(key), s.Keys[middle])
		t.JumpIf(amd64.GreaterEqual, upper)
		t.selectCase(key, s, low, middle, otherwise)
		t.Bind(upper)
		t.selectCase(key, s, middle, high, otherwise)
	}
}

func (t *translator) jumpTable(key amd64.Reg, keys []int32, targets []int, otherwise amd64.Label) {
	table := t.NewLabel()
	t.Lea(dword, rax, amd64.At(key, -keys[0]))
	t.ArithImm(amd64.Cmp, dword, direct(rax), keys[len(keys)-1]-keys[0])
	t.JumpIf(amd64.Above, otherwise)
	t.LeaLabel(rcx, table)
	t.Extend(amd64.SignDword, rax, amd64.Indexed(rcx, rax, dword, 0))
	t.Arith(amd64.Add, qword, rax, direct(rcx))
	t.JumpVia(direct(rax))

	t.Switch(amd64.Data)
	t.Bind(table)
	for i, next := 0, keys[0]; i < len(keys); next++ {
		label := otherwise
		if keys[i] == next {
			label = t.edge(targets[i])
			i++
		}
		t.Switch(amd64.Data)
		t.TableEntry(table, label)
	}
	t.Switch(amd64.Hot)
}
