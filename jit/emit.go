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
	"example.com/vmdbg/vm/memory"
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
	region   memory.Addr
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
	invalid    bool
}

type origin struct {
	offset   uint32
	position *graph.Position
}

type emitter struct {
	*amd64.Assembler
	*optimized
	compiler *Compiler
	graph    *graph.Graph
	labels   amd64.Label // by block ID
	exitStub amd64.Label
}

func emit(a *amd64.Assembler, c *Compiler, g *graph.Graph, entry int) *optimized {
	e := &emitter{Assembler: a, compiler: c, graph: g, labels: a.NewLabels(len(g.Blocks) + 1), exitStub: a.External(uintptr(c.stubs.exit))}
	e.optimized = &optimized{
		entry: entry, frameBytes: g.FrameBytes + int32(g.SpillSlots)*interp.SlotBytes, inlined: g.Inlined, refusals: g.Refusals,
	}
	if entry == g.Positions[0].Method.FirstIndex() {
		enterFrame(a, &c.stubs, e.frameBytes)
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
	for len(b.Preds) > 0 && b.Ending == ssa.Jump && len(b.Values) == 0 && !b.IsLoopHead && len(e.phiMoves(b)) == 0 {
		b = b.Succs[0]
	}
	return b
}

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
	if b.IsLoopHead {
		e.Align(16)
	}
	e.Bind(e.label(b))
	for i, v := range b.Values {
		e.at(v.Pos)
		if v.Op == ssa.Tick && i == len(b.Values)-1 && b.Ending == ssa.Jump && len(e.phiMoves(b)) == 0 && e.destination(b.Succs[0]) != next {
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

// leave takes an exit.
func (e *emitter) leave(x *ssa.Exit) {
	c := e.compiler
	record := exit{region: c.cache.next(), position: e.graph.Positions[x.Pos], refund: x.Refund, reason: graph.Reason(x.Reason)}
	record.saves = make([]save, len(x.Saves))
	for i, s := range x.Saves {
		record.saves[i] = save{s.Offset, e.locate(s.Value), interp.Slot(s.Value.Aux)}
	}
	e.LoadImm(rax, int64(len(c.exits)))
	e.Jump(e.exitStub)
	c.exits = append(c.exits, record)
}

// exitOf makes the cold code of a value's exit.
func (e *emitter) exitOf(v *ssa.Value) amd64.Label {
	e.Switch(amd64.Cold)
	label := e.Here()
	e.leave(v.Exit)
	e.Switch(amd64.Hot)
	return label
}

func (e *emitter) call(v *ssa.Value) {
	e.move(location(rax), v.Args[0])
	lastArgument := -int32(v.Aux) - interp.SlotBytes
	e.ArithImm(amd64.Sub, qword, direct(frameReg), lastArgument)
	e.CallVia(inRecord(rax, methodEntry))
	p := e.graph.Positions[v.Pos]
	site := call{returnOffset: uint32(e.Len(amd64.Hot)), index: int32(p.Index), distance: interp.Link(p.Base - int32(v.Aux)), method: p.Method}
	for ; p.Caller != nil; p = p.Caller {
		site.outer = append(site.outer, vm.Activation{Method: p.Caller.Method, Index: p.Caller.Index, Distance: interp.Link(p.Caller.Base - p.Base)})
	}
	e.calls = append(e.calls, site)
	e.ArithImm(amd64.Add, qword, direct(frameReg), lastArgument)
	if v.Type != ssa.Void {
		e.transfer(sizeOf(v), e.locate(v), location(rax))
	}
}
