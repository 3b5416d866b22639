package stepper

// A method that the optimiser has compiled or inlined is stepped in optimised code. That code can
// normally be left only at its exits, so the Stepper has the optimiser make a marked region: one that
// starts at the bytecode where stepping does, and keeps every frame's values within reach before each
// bytecode, as if there were an exit there. Stopping is then deoptimising at the latest mark.
//
// Optimised code keeps more than operands in registers: it reads a field once, and remembers what it
// has checked. So it is taken up again, after a stop or a call, only if its frames and all the memory
// that it has read are as they were. Otherwise a new region starts from the current bytecode.

import (
	"encoding/binary"
	"maps"
	"slices"

	"golang.org/x/arch/x86/x86asm"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// markedBudget is how much of the code cache one stepper's marked regions may use up.
const markedBudget = 32 << 20

type markedEntry struct {
	method *vm.Method
	index  int
}

// markedStepping is the Stepper's state for optimised code.
type markedStepping struct {
	regions map[markedEntry]*steppable
	changes int // the compiler's, when they were made
	spent   int

	current *markedRun
	// waiting has the runs that are in a call, and last the one that has been stopped, if any.
	waiting []*markedRun
}

// A markedRun is one activation of a marked region.
type markedRun struct {
	code   *steppable
	thread *vm.Thread
	root   interp.Frame

	mark    codecache.Exit         // the latest
	atMark  Registers              // as they were there
	touched map[memory.Addr]Access // by instruction, the latest memory that it used

	// While it waits, these say how it was left and where it goes on.
	height      vm.Height // of the innermost frame
	slots       []interp.Slot
	collections int64
	pc          memory.Addr
	inCall      bool
	registers   Registers
	ticks       int64
	undo, redo  []Access
}

func (st *Stepper) dropMarked(why string) {
	for key := range st.marked.regions {
		st.dropMarkedAt(key, why)
	}
	st.marked = markedStepping{changes: st.optimizer.Invalidations(), spent: st.marked.spent}
}

func (st *Stepper) dropMarkedAt(key markedEntry, why string) {
	if s := st.marked.regions[key]; s != nil {
		s.Dropped = why
	}
	delete(st.marked.regions, key)
}

func (st *Stepper) wantsOptimized(m *vm.Method) bool {
	return st.Optimized && st.optimizer.IsVeryHot(m) && (!m.IsObserved() || m.IsOnlyLogged())
}

// markedRegion returns optimised code that starts at an instruction, or nil.
func (st *Stepper) markedRegion(key markedEntry) *steppable {
	if s, tried := st.marked.regions[key]; tried || st.marked.spent > markedBudget {
		return s
	}
	if st.marked.regions == nil {
		st.marked.regions = map[markedEntry]*steppable{}
	}
	st.marked.regions[key] = nil
	if region := st.optimizer.CompileMarked(key.method, key.index, st.why); region != nil {
		st.marked.regions[key] = &steppable{Region: region, instructions: map[memory.Addr]*decoded{}}
		st.marked.spent += region.Size
	}
	return st.marked.regions[key]
}

// driveOptimized is Drive for optimised code. It reports whether that was chosen, and then whether it ran.
func (st *Stepper) driveOptimized(t *vm.Thread, m *vm.Method, index int) (exit interp.Exit, ran, chosen bool) {
	if st.marked.changes != st.optimizer.Invalidations() {
		st.dropMarked("a breakpoint or trace has changed")
	}
	if !st.takeUp(t, m, index) {
		if !st.wantsOptimized(m) {
			return 0, false, false
		}
		if in := m.Instr(index); in.Op == interp.Probe || in.Real == interp.Resolve {
			return 0, false, true // optimised code leaves these to the interpreter
		}
		if !st.startMarked(t, markedEntry{m, index}) {
			return 0, false, false
		}
	}
	st.suspended = nil
	defer func() { st.marked.current = nil }()
	return st.runMarked(st.marked.current), true, true
}

func (st *Stepper) startMarked(t *vm.Thread, key markedEntry) bool {
	code := st.markedRegion(key)
	if code == nil {
		return false
	}
	root, ok := st.machine.MakeRoom(code.Optimized.FrameBytes)
	if !ok {
		return false
	}
	st.pc = code.Start + memory.Addr(code.Optimized.Body)
	st.begin(&markedRun{code: code, thread: t, root: root}, &graph.Position{Method: key.method, Index: key.index}, root, 0)
	return true
}

// begin starts a run at a place where the frames have everything.
func (st *Stepper) begin(run *markedRun, at *graph.Position, top interp.Frame, result interp.Slot) {
	p := st.processor
	p.reset(run.root, result)
	p.general[masm.TicksReg] = uint64(st.context.Ticks)
	run.mark = codecache.Exit{Position: at}
	run.atMark = p.Registers
	run.touched = map[memory.Addr]Access{}
	p.general[masm.FrameReg] = uint64(top)
	st.marked.current = run
	st.undo = st.undo[:0]
}

func topOf(t *vm.Thread) (top vm.Frame) {
	for top = range t.Frames() {
		break
	}
	return top
}

// takeUp goes on with the run that has been waiting for the top frame, if nothing has changed for it.
func (st *Stepper) takeUp(t *vm.Thread, m *vm.Method, index int) bool {
	top, context := topOf(t), st.context
	var run *markedRun
	st.marked.waiting = slices.DeleteFunc(st.marked.waiting, func(r *markedRun) bool {
		if r.thread == t && r.height == top.Height {
			run = r
		}
		return r.thread == t && r.height >= top.Height
	})
	if run == nil || run.collections != st.collections() {
		return false
	}
	at := *run.mark.Position
	if run.inCall {
		at.Index++
	}
	if at.Method != m || at.Index != index || m.Instr(index).Op == interp.Probe {
		return false
	}
	frame, _ := st.machine.MakeRoom(0)
	moved := run.root != frame-interp.Frame(at.Base)
	run.root = frame - interp.Frame(at.Base)
	if !slices.Equal(run.slots, run.frameSlots()) {
		return false
	}
	st.pc = run.pc
	if run.inCall {
		callee := run.root + interp.Frame(at.Base) - interp.Frame(run.call().Distance)
		st.begin(run, &at, callee+interp.SlotBytes, *frame.Slot(m.Instr(index - 1).Slot))
		return true
	}
	hasChanged := func(a Access) bool { return load(a.Addr, a.Size) != a.Value }
	if moved || run.ticks != context.Ticks || slices.ContainsFunc(slices.Collect(maps.Values(run.touched)), hasChanged) {
		return false
	}
	for _, write := range run.redo {
		write.store()
	}
	st.processor.Registers = run.registers
	st.marked.current = run
	st.undo = append(st.undo[:0], run.undo...)
	return true
}

func (run *markedRun) call() *codecache.Call {
	return run.code.CallReturningTo(uint32(run.pc - run.code.Start))
}

// frameSlots copies the locals and operands of the run's frames, less what a callee has taken.
func (run *markedRun) frameSlots() (slots []interp.Slot) {
	innermost := run.mark.Position
	for p := innermost; p != nil; p = p.Caller {
		m, frame := p.Method, run.root+interp.Frame(p.Base)
		for n := range m.Layout.MaxLocals + int(m.Decoded().Instrs[max(p.Index, 0)].Depth) {
			offset := m.Layout.Local(n)
			if run.inCall && p.Base+offset <= innermost.Base+innermost.Method.Instr(innermost.Index).Slot {
				break
			}
			slots = append(slots, *frame.Slot(offset))
		}
	}
	return slots
}

func (st *Stepper) runMarked(run *markedRun) interp.Exit {
	p := st.processor
	for run.inCall = false; ; {
		if mark, ok := run.code.Optimized.Marks[uint32(st.pc-run.code.Start)]; ok {
			run.mark = mark
			run.atMark = p.Registers
			st.undo = st.undo[:0]
			if mark.Position.Method.Instr(mark.Position.Index).Op == interp.Probe {
				st.leaveAtMark(run)
				return interp.Probed
			}
		}
		m, bci := run.code.SourceAt(st.pc)
		d := st.fetch(run.thread, run.code, m, bci)
		if !st.Before(&st.step, &p.Registers) {
			st.stop(run)
			return interp.Stepped
		}
		at := st.pc
		st.execute(d, at+memory.Addr(d.Len))
		for _, a := range slices.Concat(st.step.Reads, st.step.Writes) {
			if a.Size != 0 {
				run.touched[at] = a
			}
		}
		st.After(&st.step)
		switch {
		case d.Op == x86asm.CALL:
			return st.callFrom(run)
		case d.Op == x86asm.RET:
			st.frame = run.root
			st.code = run.code
			st.park(run.code.PositionAt(at).Index, p.general[masm.TicksReg])
			st.context.Frame = run.root
			st.context.Result = interp.Slot(p.general[rax])
			return interp.Returning
		case !run.code.Contains(st.pc):
			p.run(st.pc)
			_, exit := st.cache.ExitTaken()
			if exit.Reason == graph.Unresolved {
				st.dropMarkedAt(markedEntry{run.code.Method, run.code.Optimized.Entry}, "more of it is resolved")
			}
			return st.cache.Take(exit, st.cache.SavedRegisters())
		}
	}
}

// callFrom gives the run's frames their headers, and leaves the call to the machine.
func (st *Stepper) callFrom(run *markedRun) interp.Exit {
	p, context := st.processor, st.context
	run.pc = st.pc
	run.inCall = true
	run.mark = codecache.Exit{Position: run.code.PositionAt(st.step.Addr)}
	context.Frame = run.root
	context.Ticks = int64(p.general[masm.TicksReg])
	st.cache.Take(&run.mark, nil)
	caller, callee := context.Frame, interp.Frame(p.general[masm.FrameReg])
	st.wait(run)
	callee.Header().Link = interp.Link(caller-callee) | interp.LinkToGo
	context.Frame = callee
	context.Callee = memory.Offset(p.general[rax])
	return interp.Calling
}

func (st *Stepper) leaveAtMark(run *markedRun) {
	var registers masm.RegisterFile
	for r := range amd64.RegCount {
		registers[r] = interp.Slot(run.atMark.Get(Register(r)))
	}
	for _, old := range slices.Backward(st.undo) {
		old.store()
	}
	st.context.Frame = run.root
	st.context.Ticks = int64(run.atMark.general[masm.TicksReg])
	st.cache.Take(&run.mark, &registers)
}

// stop leaves the frames as they were at the latest mark, and keeps what it takes to go on from here.
func (st *Stepper) stop(run *markedRun) {
	reread := func(a Access) Access {
		a.Value = load(a.Addr, a.Size)
		return a
	}
	run.pc = st.pc
	run.registers = st.processor.Registers
	run.undo = slices.Clone(st.undo)
	run.redo = nil
	for _, old := range st.undo {
		run.redo = append(run.redo, reread(old))
	}
	st.leaveAtMark(run)
	for pc, a := range run.touched {
		run.touched[pc] = reread(a)
	}
	run.ticks = st.context.Ticks
	st.wait(run)
}

// wait comes while Context.Frame is the run's innermost frame.
func (st *Stepper) wait(run *markedRun) {
	run.height = run.thread.HeightOf(st.context.Frame)
	run.slots, run.collections = run.frameSlots(), st.collections()
	st.marked.waiting = append(st.marked.waiting, run)
}

// RegionOfFrame is the optimised region in which a frame is being stepped, or nil, with the address at
// which that goes on and whether the frame is inlined there.
func (st *Stepper) RegionOfFrame(t *vm.Thread, f vm.Frame) (r *codecache.Region, pc memory.Addr, inlined bool) {
	if st.marked.changes != st.optimizer.Invalidations() {
		return nil, 0, false
	}
	for _, run := range st.marked.waiting {
		innermost := run.mark.Position
		for p := innermost; p != nil && run.thread == t; p = p.Caller {
			if p.Method == f.Method && p.Index == f.Index && run.height-vm.Height(p.Base-innermost.Base) == f.Height {
				return run.code.Region, run.pc, p.Caller != nil
			}
		}
	}
	return nil, 0, false
}

func (a Access) store() { copy(a.Addr.Bytes(a.Size), binary.LittleEndian.AppendUint64(nil, a.Value)) }
