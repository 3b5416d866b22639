package jit

// This file and emit_*.go turn SSA form into machine code. RAX, RCX, RDX, R11, XMM0 and XMM1 are
// scratch: they take the operands that are constants or spilled, and hold nothing from one value to
// the next.

import (
	"slices"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
)

func allocatable() (registers ssa.Registers) {
	for r := range amd64.Reg(amd64.RegCount) {
		if generalRegs&(1<<r) != 0 {
			registers.General = append(registers.General, int32(r))
		} else if r > amd64.X1 {
			registers.Vector = append(registers.Vector, int32(r))
		}
	}
	return registers
}

// location is a register or, below zero, the frame offset of a spill slot.
type location int32

// unplaced is the location of a constant.
const unplaced location = amd64.RegCount

func (l location) isSpill() bool { return l < 0 }

// exit is all that deoptimize needs of an ssa.Exit.
type exit struct {
	position *graph.Position `snapshot:"shallow"`
	saves    []save          `snapshot:"shallow"`
	refund   int32
	taken    int32
	reason   graph.Reason
}

type save struct {
	offset   int32
	from     location
	constant interp.Slot
}

// optimized is what a Region of the optimiser has beside the rest.
type optimized struct {
	entry      int    // the instruction that it starts at
	body       uint32 // where it starts once the frame has been checked and charged
	frameBytes int32
	inlined    []*vm.Method         `snapshot:"shallow"`
	refusals   []graph.Refusal      `snapshot:"shallow"`
	calls      []call               `snapshot:"shallow"`
	origins    [amd64.Data][]origin `snapshot:"shallow"` // of the hot and the cold section, by offset
	exits      []exit               // until no frame can be in the region any more
	marks      map[uint32]exit      `snapshot:"shallow"` // by offset, how to leave before the bytecode that starts there
	invalid    bool
}

type origin struct {
	offset   uint32
	position *graph.Position
}

type emitter struct {
	*amd64.Assembler
	*optimized
	graph    *graph.Graph
	stubs    *stubs
	traps    *traps
	labels   amd64.Label // by block ID
	exitPath amd64.Label // with the number of the exit in EAX
}

// emit assembles for the start of the code cache, from where the code is moved later.
func emit(j *job) *optimized {
	a, g := &j.code, j.graph
	a.Reset(uintptr(j.stubs.door))
	e := &emitter{Assembler: a, graph: g, stubs: &j.stubs, traps: j.traps, labels: a.NewLabels(len(g.Blocks) + 1)}
	e.optimized = &optimized{
		entry: j.entry, frameBytes: g.FrameBytes + int32(g.SpillSlots)*interp.SlotBytes, inlined: g.Inlined, refusals: g.Refusals,
	}
	start := a.Here()
	a.Switch(amd64.Cold)
	e.exitPath = a.Here()
	a.LeaLabel(rdx, start)
	a.Jump(a.External(uintptr(e.stubs.exit)))
	if a.Switch(amd64.Hot); j.isCalled {
		enterFrame(a, e.stubs, e.frameBytes)
	}
	e.body = uint32(a.Len(amd64.Hot))
	blocks := slices.DeleteFunc(slices.Clone(g.Blocks), func(b *ssa.Block) bool { return e.destination(b) != b })
	for i, b := range blocks {
		var next *ssa.Block
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		e.block(b, next)
	}
	return e.optimized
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
	for section, origins := range e.origins {
		next := origin{uint32(e.Len(amd64.Section(section))), e.graph.Positions[pos]}
		if last := len(origins) - 1; last >= 0 && origins[last].offset == next.offset {
			origins[last] = next
		} else if last < 0 || origins[last].position != next.position {
			e.origins[section] = append(origins, next)
		}
	}
}

func (e *emitter) block(b, next *ssa.Block) {
	delete(e.marks, uint32(e.Len(amd64.Hot))) // it is not true of the other ways here
	if b.IsLoopHead {
		e.Align(16)
	}
	e.Bind(e.label(b))
	for i, v := range b.Values {
		e.at(v.Pos)
		if v.Op == ssa.Tick && i == len(b.Values)-1 && b.Ending == ssa.Jump && len(e.phiMoves(b)) == 0 && e.destination(b.Succs[0]) != next && e.traps == nil {
			e.ArithImm(amd64.Sub, qword, direct(ticksReg), int32(v.Aux))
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
		s := caseSelector{e.Assembler, e.inRegister(b.Args[0], rdx), func(i int) amd64.Label { return e.label(b.Succs[i]) }}
		s.choose(b.Keys, b.Cases, e.label(b.Succs[0]))
	case ssa.Return:
		for _, result := range b.Args {
			e.move(location(rax), result)
		}
		e.Ret()
	case ssa.Leave:
		e.leave(b.Exit)
	}
}

func (e *emitter) describe(x *ssa.Exit) exit {
	saves := make([]save, len(x.Saves))
	for i, s := range x.Saves {
		saves[i] = save{s.Offset, e.locate(s.Value), interp.Slot(s.Value.Aux)}
	}
	return exit{position: e.graph.Positions[x.Pos], saves: saves, refund: x.Refund, reason: graph.Reason(x.Reason)}
}

// leave takes an exit.
func (e *emitter) leave(x *ssa.Exit) {
	e.LoadImm(rax, int64(len(e.exits)))
	e.Jump(e.exitPath)
	e.exits = append(e.exits, e.describe(x))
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
	e.ArithImm(amd64.Sub, qword, direct(ticksReg), int32(v.Aux))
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
	if e.marks == nil {
		e.marks = map[uint32]exit{}
	}
	e.marks[uint32(e.Len(amd64.Hot))] = e.describe(v.Exit)
}

// noteCall makes the current address stand for the call of a value whose Aux is the callee's frame.
func (e *emitter) noteCall(v *ssa.Value) {
	p := e.graph.Positions[v.Pos]
	site := call{returnOffset: uint32(e.Len(amd64.Hot)), index: int32(p.Index), distance: interp.Link(p.Base - int32(v.Aux)), method: p.Method}
	for ; p.Caller != nil; p = p.Caller {
		site.outer = append(site.outer, vm.Activation{Method: p.Caller.Method, Index: p.Caller.Index, Distance: interp.Link(p.Caller.Base - p.Base)})
	}
	e.calls = append(e.calls, site)
}

func (e *emitter) call(v *ssa.Value) {
	e.move(location(rax), v.Args[0])
	lastArgument := -int32(v.Aux) - interp.SlotBytes
	e.ArithImm(amd64.Sub, qword, direct(frameReg), lastArgument)
	e.CallVia(inRecord(rax, methodEntry))
	e.noteCall(v)
	e.ArithImm(amd64.Add, qword, direct(frameReg), lastArgument)
	if v.Type != ssa.Void {
		e.transfer(sizeOf(v), e.locate(v), location(rax))
	}
}
