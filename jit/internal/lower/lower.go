// Package lower turns the optimiser's SSA form into machine code, once registers have been allocated.
//
// It is not offered as API.
package lower

// RAX, RCX, RDX, XMM0 and XMM1 are scratch: they take the operands that are constants or spilled,
// and hold nothing from one value to the next.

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

// allocatable lists the registers that values may live in. Code for the machine stepper leaves it RBP.
func allocatable(forStepper bool) ssa.Registers {
	registers := ssa.Registers{Clobbered: clobbered}
	for _, r := range []amd64.Reg{amd64.RBX, amd64.RSI, amd64.RDI, amd64.RBP, amd64.R8, amd64.R9, amd64.R10, r11, amd64.R12, amd64.R13} {
		if r != amd64.RBP || !forStepper {
			registers.General = append(registers.General, uint8(r))
		}
	}
	for r := amd64.X2; r < amd64.RegCount; r++ {
		registers.Vector = append(registers.Vector, uint8(r))
	}
	return registers
}

// clobbered has a bit for each register that the code of a value needs besides the scratch ones.
func clobbered(v *ssa.Value) uint32 {
	switch v.Op {
	case ssa.Lookup, ssa.InstanceOf, ssa.CheckCast, ssa.CheckStore, ssa.Exchange, ssa.Search, ssa.Recode, ssa.Hash:
		return 1 << r11
	case ssa.Map:
		return clobberedByMap(v.Mapping)
	case ssa.Copy:
		return masm.MoveBytesClobbers
	case ssa.Div, ssa.Rem:
		if !v.Type.IsFloat() && !v.Bounded {
			return 1 << r11
		}
	default:
	}
	return 0
}

// Options says what code to make of a graph.
type Options struct {
	Stubs *masm.Stubs
	// IsCalled says that the graph starts where calls come in, and so needs a prologue.
	IsCalled bool
	// ForStepper keeps to what the machine stepper can run: no use of RBP, no call of a stub, and no
	// operand that is relative to the instruction.
	ForStepper bool
	Traps      *Traps // nil unless deoptimisation is being stressed
}

type emitter struct {
	*amd64.Assembler
	*codecache.Optimized
	graph *graph.Graph
	Options
	constants    map[int64]amd64.Label // of floats, in the data section
	current      *ssa.Block            // whose code is being made
	destinations []*ssa.Block          // by block ID
	labels       amd64.Label           // by block ID
	exitPath     amd64.Label           // with the number of the exit in EAX
}

// Emit allocates registers and assembles for the start of the code cache, from where the code is
// moved later. The graph starts at the instruction entry.
func Emit(a *amd64.Assembler, g *graph.Graph, entry int, options Options) *codecache.Optimized {
	g.Allocate(allocatable(options.ForStepper))
	a.Reset(uintptr(options.Stubs.Door))
	e := &emitter{Assembler: a, graph: g, Options: options, constants: map[int64]amd64.Label{}, labels: a.NewLabels(len(g.Blocks) + 1)}
	e.Optimized = &codecache.Optimized{
		Entry: entry, FrameBytes: g.FrameBytes + int32(g.SpillSlots)*interp.SlotBytes, Inlined: g.Inlined, Refusals: g.Refusals, Size: g.Bytecodes,
	}
	start := a.Here()
	a.Switch(amd64.Cold)
	e.exitPath = a.Here()
	a.LeaLabel(rdx, start)
	a.Jump(a.External(uintptr(e.Stubs.Exit)))
	a.Switch(amd64.Hot)
	if e.IsCalled {
		masm.EnterFrame(a, e.Stubs, e.FrameBytes)
	}
	e.Body = uint32(a.Len(amd64.Hot))
	e.findDestinations()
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

func (e *emitter) at(pos ssa.Pos) {
	for section, origins := range e.Origins {
		next := codecache.Origin{Offset: uint32(e.Len(amd64.Section(section))), Position: e.graph.Positions[pos]}
		if last := len(origins) - 1; last >= 0 && origins[last].Offset == next.Offset {
			origins[last] = next
		} else if last < 0 || origins[last].Position != next.Position {
			e.Origins[section] = append(origins, next)
		}
	}
}

func (e *emitter) describe(x *ssa.Exit) codecache.Exit {
	save := func(offset int32, v *ssa.Value) codecache.Save {
		return codecache.Save{Offset: offset, From: e.locateAtExit(v), Constant: interp.Slot(v.Aux)}
	}
	exit := codecache.Exit{
		Position: e.graph.Positions[x.Pos], Saves: make([]codecache.Save, len(x.Saves)),
		Refund: x.Refund, Cause: x.Cause, Reason: graph.Reason(x.Reason),
	}
	for i, s := range x.Saves {
		exit.Saves[i] = save(s.Offset, s.Value)
	}
	for _, f := range x.Fields {
		exit.Fields = append(exit.Fields, codecache.Field{Save: save(f.Offset, f.Value), Object: e.locateAtExit(f.Object), Bytes: 1 << f.Width.Shift()})
	}
	return exit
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
	if !v.Exit.FollowsBranch {
		e.Traps.set(e.Assembler, label)
	}
	return label
}

func (e *emitter) tick(v *ssa.Value) {
	exit := e.NewLabel()
	e.ArithImm(amd64.Sub, qword, amd64.Direct(masm.TicksReg), int32(v.Aux))
	e.JumpIf(amd64.Less, exit)
	e.Traps.set(e.Assembler, exit)
	e.Switch(amd64.Cold)
	e.Bind(exit)
	e.leave(v.Exit)
	e.Switch(amd64.Hot)
}

// mark notes how to leave here. Of several bytecodes that start at one place, the last counts.
func (e *emitter) mark(v *ssa.Value) {
	if e.Traps != nil {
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
	site := vm.CallSite{Activation: vm.Activation{Method: p.Method, Index: p.Index, Distance: interp.Link(p.Base - int32(v.Aux))}}
	for ; p.Caller != nil; p = p.Caller {
		site.Outer = append(site.Outer, vm.Activation{Method: p.Caller.Method, Index: p.Caller.Index, Distance: interp.Link(p.Caller.Base - p.Base)})
	}
	e.Calls = append(e.Calls, codecache.Call{ReturnOffset: uint32(e.Len(amd64.Hot)), CallSite: site})
}

func (e *emitter) call(v *ssa.Value) {
	e.move(codecache.Location(rax), v.Args[0])
	lastArgument := -int32(v.Aux) - interp.SlotBytes
	e.ArithImm(amd64.Sub, qword, amd64.Direct(masm.FrameReg), lastArgument)
	if method, ok := immediate(v.Args[0]); ok {
		e.CallVia(masm.InSpace(method + masm.MethodEntry))
	} else {
		e.CallVia(masm.InRecord(rax, masm.MethodEntry))
	}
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
