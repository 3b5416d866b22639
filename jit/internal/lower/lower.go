// Package lower turns the optimiser's SSA form into machine code, once registers have been allocated.
//
// It is not offered as API.
package lower

// RAX, RCX, RDX, R11, XMM0 and XMM1 are
// scratch: they take the operands that are constants or spilled, and hold nothing from one value to
// the next.

import (
	"slices"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
)

// Allocatable lists the registers that values may live in.
func Allocatable() (registers ssa.Registers) {
	for _, r := range []amd64.Reg{amd64.RBX, amd64.RSI, amd64.RDI, amd64.R8, amd64.R9, amd64.R10, amd64.R12, amd64.R13} {
		registers.General = append(registers.General, int32(r))
	}
	for r := amd64.X2; r < amd64.RegCount; r++ {
		registers.Vector = append(registers.Vector, int32(r))
	}
	return registers
}

type emitter struct {
	*amd64.Assembler
	*codecache.Optimized
	graph    *graph.Graph
	stubs    *masm.Stubs
	traps    *Traps
	labels   amd64.Label // by block ID
	exitPath amd64.Label // with the number of the exit in EAX
}

// Emit assembles for the start of the code cache, from where the code is moved later.
// The graph starts at the instruction entry, and needs a prologue if that is where calls come in.
func Emit(a *amd64.Assembler, g *graph.Graph, entry int, isCalled bool, stubs *masm.Stubs, traps *Traps) *codecache.Optimized {
	a.Reset(uintptr(stubs.Door))
	e := &emitter{Assembler: a, graph: g, stubs: stubs, traps: traps, labels: a.NewLabels(len(g.Blocks) + 1)}
	e.Optimized = &codecache.Optimized{
		Entry: entry, FrameBytes: g.FrameBytes + int32(g.SpillSlots)*interp.SlotBytes, Inlined: g.Inlined, Refusals: g.Refusals,
	}
	start := a.Here()
	a.Switch(amd64.Cold)
	e.exitPath = a.Here()
	a.LeaLabel(rdx, start)
	a.Jump(a.External(uintptr(e.stubs.Exit)))
	a.Switch(amd64.Hot)
	if isCalled {
		masm.EnterFrame(a, e.stubs, e.FrameBytes)
	}
	e.Body = uint32(a.Len(amd64.Hot))
	blocks := slices.DeleteFunc(slices.Clone(g.Blocks), func(b *ssa.Block) bool { return e.destination(b) != b })
	for i, b := range blocks {
		var next *ssa.Block
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		e.block(b, next)
	}
	return e.Optimized
}

// destination passes over the blocks that would be nothing but a jump forward.
func (e *emitter) destination(b *ssa.Block) *ssa.Block {
	for len(b.Preds) > 0 && b.Ending == ssa.Jump && !slices.ContainsFunc(b.Values, e.hasCode) && !b.IsLoopHead && len(e.phiMoves(b)) == 0 {
		b = b.Succs[0]
	}
	return b
}

func (e *emitter) hasCode(v *ssa.Value) bool { return v.Op != ssa.Mark || e.traps != nil }

func (e *emitter) label(b *ssa.Block) amd64.Label { return e.labels + amd64.Label(e.destination(b).ID) }

func (e *emitter) at(pos ssa.Pos) {
	for section, origins := range e.Origins {
		next := codecache.Origin{uint32(e.Len(amd64.Section(section))), e.graph.Positions[pos]}
		if last := len(origins) - 1; last >= 0 && origins[last].Offset == next.Offset {
			origins[last] = next
		} else if last < 0 || origins[last].Position != next.Position {
			e.Origins[section] = append(origins, next)
		}
	}
}

func (e *emitter) block(b, next *ssa.Block) {
	delete(e.Marks, uint32(e.Len(amd64.Hot))) // it is not true of the other ways here
	if b.IsLoopHead {
		e.Align(16)
	}
	e.Bind(e.label(b))
	for i, v := range b.Values {
		e.at(v.Pos)
		if v.Op == ssa.Tick && i == len(b.Values)-1 && b.Ending == ssa.Jump && len(e.phiMoves(b)) == 0 && e.destination(b.Succs[0]) != next && e.traps == nil {
			e.ArithImm(amd64.Sub, qword, amd64.Direct(masm.TicksReg), int32(v.Aux))
			e.JumpIf(amd64.GreaterEqual, e.label(b.Succs[0])) // one branch closes the loop
			e.leave(v.Exit)
			return
		}
		e.value(v)
	}
	e.at(b.Pos)
	goTo := func(to *ssa.Block) {
		if e.destination(to) != next {
			e.Jump(e.label(to))
		}
	}
	switch b.Ending {
	case ssa.Jump:
		e.moveAll(e.phiMoves(b))
		goTo(b.Succs[0])
	case ssa.Branch:
		yes, no := b.Succs[0], b.Succs[1]
		cond := e.relate(b.Cond, b.Args[0], b.Args[1])
		if b.Args[0].Type.IsFloat() {
			e.JumpIf(amd64.Unordered, e.label(b.Succs[1-int(interp.BoolSlot(b.IfNaN))]))
		}
		if e.destination(yes) == next {
			yes, no, cond = no, yes, cond.Not()
		}
		e.JumpIf(cond, e.label(yes))
		goTo(no)
	case ssa.Switch:
		s := masm.CaseSelector{Assembler: e.Assembler, Key: e.inRegister(b.Args[0], rdx), Edge: func(i int) amd64.Label { return e.label(b.Succs[i]) }}
		s.Choose(b.Keys, b.Cases, e.label(b.Succs[0]))
	case ssa.Return:
		for _, result := range b.Args {
			e.move(codecache.Location(rax), result)
		}
		e.Ret()
	case ssa.Leave:
		e.leave(b.Exit)
	}
}

func (e *emitter) describe(x *ssa.Exit) codecache.Exit {
	saves := make([]codecache.Save, len(x.Saves))
	for i, s := range x.Saves {
		saves[i] = codecache.Save{Offset: s.Offset, From: e.locate(s.Value), Constant: interp.Slot(s.Value.Aux)}
	}
	return codecache.Exit{Position: e.graph.Positions[x.Pos], Saves: saves, Refund: x.Refund, Reason: graph.Reason(x.Reason)}
}

// leave takes an exit.
func (e *emitter) leave(x *ssa.Exit) {
	e.LoadImm(rax, int64(len(e.Exits)))
	e.Jump(e.exitPath)
	e.Exits = append(e.Exits, e.describe(x))
}

// exitOf makes the cold code of a value's exit, which must be right for the code so far.
func (e *emitter) exitOf(v *ssa.Value) amd64.Label {
	e.Switch(amd64.Cold)
	label := e.Here()
	e.leave(v.Exit)
	e.Switch(amd64.Hot)
	e.traps.set(e.Assembler, label)
	return label
}

func (e *emitter) tick(v *ssa.Value) {
	exit := e.NewLabel()
	e.ArithImm(amd64.Sub, qword, amd64.Direct(masm.TicksReg), int32(v.Aux))
	e.JumpIf(amd64.Less, exit)
	e.traps.set(e.Assembler, exit)
	e.Switch(amd64.Cold)
	e.Bind(exit)
	e.leave(v.Exit)
	e.Switch(amd64.Hot)
}

// mark notes how to leave here. Of several bytecodes that start at one place, the last counts.
func (e *emitter) mark(v *ssa.Value) {
	if e.traps != nil {
		e.exitOf(v)
	}
	if e.Marks == nil {
		e.Marks = map[uint32]codecache.Exit{}
	}
	e.Marks[uint32(e.Len(amd64.Hot))] = e.describe(v.Exit)
}

// noteCall makes the current address stand for the call of a value whose Aux is the callee's frame.
func (e *emitter) noteCall(v *ssa.Value) {
	p := e.graph.Positions[v.Pos]
	site := codecache.Call{ReturnOffset: uint32(e.Len(amd64.Hot)), Index: int32(p.Index), Distance: interp.Link(p.Base - int32(v.Aux)), Method: p.Method}
	for ; p.Caller != nil; p = p.Caller {
		site.Outer = append(site.Outer, vm.Activation{Method: p.Caller.Method, Index: p.Caller.Index, Distance: interp.Link(p.Caller.Base - p.Base)})
	}
	e.Calls = append(e.Calls, site)
}

func (e *emitter) call(v *ssa.Value) {
	e.move(codecache.Location(rax), v.Args[0])
	lastArgument := -int32(v.Aux) - interp.SlotBytes
	e.ArithImm(amd64.Sub, qword, amd64.Direct(masm.FrameReg), lastArgument)
	e.CallVia(masm.InRecord(rax, masm.MethodEntry))
	e.noteCall(v)
	e.ArithImm(amd64.Add, qword, amd64.Direct(masm.FrameReg), lastArgument)
	if v.Type != ssa.Void {
		e.transfer(sizeOf(v), e.locate(v), codecache.Location(rax))
	}
}

// log logs an inlined call, with an address that stands for its site as a return address would.
func (e *emitter) log(v *ssa.Value) {
	site := e.Here()
	e.noteCall(v)
	e.move(codecache.Location(rax), v.Args[0])
	masm.AppendLogEntry(e.Assembler,
		func() { e.move(codecache.Location(rdx), v.Args[1]) },
		func() { e.Lea(qword, rdx, masm.InFrame(int32(v.Aux))) },
		func() { e.LeaLabel(rdx, site) })
}
