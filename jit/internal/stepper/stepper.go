// Package stepper runs compiled code one machine instruction at a time, for stepm and machine traces.
//
// It is not offered as API.
package stepper

// A Stepper holds the registers and runs a region's own instructions one at a time. The processor
// runs each from a copy that lies between a load and a save of the registers. Only jumps, calls,
// returns and the lea of a switch's table depend on where they stand, and those are done in Go. A
// call parks the frame and leaves with interp.Calling, so the callee runs in whatever way suits it.
//
// The machine can stop only between bytecodes. To stop within one, the Stepper undoes what that
// bytecode has written and takes its side exit. So while the program stands it is in a state that
// every tier, the collector and the debugger understand. If stepping goes on and the frame is as it
// was left, the Stepper takes up the registers again and silently repeats what it undid.

import (
	"bytes"
	"slices"

	"golang.org/x/arch/x86/x86asm"

	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/onepass"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// A Step is one machine instruction. It is valid during the call that it is passed to.
type Step struct {
	Thread *vm.Thread
	Region *codecache.Region
	Method *vm.Method // of the bytecode: in optimised code it may be an inlined one
	BCI    int
	Addr   memory.Addr
	Text   string
	// Reads and Writes are known once it has run.
	Reads, Writes []Access
}

// A Stepper is a vm.Driver.
type Stepper struct {
	// Before may be nil. If it returns false, the frame is left with interp.Stepped, and the next
	// Drive of that frame begins with this instruction.
	Before func(*Step, *Registers) bool
	After  func(*Step)
	// Optimized has very hot methods stepped in optimised code. It needs Before.
	Optimized bool

	machine    *vm.Machine
	context    *interp.Context
	cache      *codecache.Cache
	optimizer  Optimizer
	translator *onepass.Translator `snapshot:"-"`
	why        string
	methods    map[*vm.Method]*steppable
	processor  processor
	marked     markedStepping

	code  *steppable
	frame interp.Frame
	index int
	pc    memory.Addr
	step  Step

	start     checkpoint
	taken     int      // machine instructions since start
	undo      []Access // what they have overwritten
	suspended *suspension
}

// A checkpoint is the state at the start of a bytecode.
type checkpoint struct {
	Registers
	index   int
	isEntry bool // the frame in memory was complete
}

// A suspension is what must still be true for the registers of a checkpoint to be right.
type suspension struct {
	slots       []byte
	collections int64
}

// Optimizer is what a Stepper needs of the optimising compiler.
type Optimizer interface {
	// IsVeryHot reports whether optimised code has ever held the method's.
	IsVeryHot(m *vm.Method) bool
	// CompileMarked makes a region that starts at an instruction and can be left before any bytecode.
	// It returns nil if it cannot.
	CompileMarked(m *vm.Method, index int, why string) *codecache.Region
	// Invalidations counts the changes that have made optimised code out of date.
	Invalidations() int
}

// New returns a stepper, whose regions give why as their reason. It reports false if the
// code cache is full.
func New(machine *vm.Machine, cache *codecache.Cache, optimizer Optimizer, why string) (*Stepper, bool) {
	p, ok := newProcessor(machine.Space, cache)
	return &Stepper{
		machine: machine, context: machine.Context(), cache: cache, optimizer: optimizer,
		translator: onepass.New(machine.Space, &cache.Stubs), why: why, methods: map[*vm.Method]*steppable{}, processor: p,
	}, ok
}

// Release drops the stepper's regions. It can still be used.
func (st *Stepper) Release(why string) {
	for _, s := range st.methods {
		if s.Region != nil {
			s.Dropped = why
		}
	}
	clear(st.methods)
	st.dropMarked(why)
	st.suspended = nil
}

// RegionOf is the region in which a method is stepped, or nil.
func (st *Stepper) RegionOf(m *vm.Method) *codecache.Region {
	if s := st.methods[m]; s != nil {
		return s.Region
	}
	return nil
}

// Drive implements vm.Driver.
func (st *Stepper) Drive(t *vm.Thread, m *vm.Method, index int, frame interp.Frame, single bool) (interp.Exit, bool) {
	if st.Optimized && !single {
		if exit, ran, chosen := st.driveOptimized(t, m, index); chosen {
			return exit, ran
		}
	}
	repeats := st.taken
	if !st.canResume(m, index, frame) {
		repeats = 0
		if !st.enter(m, index, frame, single) {
			return 0, false
		}
	}
	st.start.general[masm.TicksReg] = uint64(st.context.Ticks)
	st.processor.Registers = st.start.Registers
	st.suspended = nil
	st.index, st.pc, st.taken, st.undo = index, st.addressOf(index), 0, st.undo[:0]
	for jumped := false; ; {
		if st.taken > 0 || st.code.isCodeless(st.index) {
			if exit, left := st.cross(jumped, single); left {
				return exit, true
			}
		}
		if st.start.index != index || st.taken >= repeats {
			repeats = 0
		}
		d := st.fetch(t, st.code, m, int(m.Instr(st.index).BCI))
		if repeats == 0 && st.Before != nil && !st.Before(&st.step, &st.processor.Registers) {
			return st.suspend(), true
		}
		next := st.pc + memory.Addr(d.Len)
		st.execute(d, next)
		jumped = st.pc != next
		if repeats == 0 {
			st.After(&st.step)
		}
		if exit, left := st.leaves(d); left {
			return exit, true
		}
	}
}

func (st *Stepper) enter(m *vm.Method, index int, frame interp.Frame, single bool) bool {
	st.suspended = nil
	if m.Instr(index).Real == interp.Resolve {
		return false // its code would only leave
	}
	st.code = st.regionFor(m, index, single)
	if st.code == nil {
		return false
	}
	var result interp.Slot
	if st.code.Place(index).Flags&codecache.TakesResult != 0 {
		result = *frame.Slot(m.Instr(index - 1).Slot)
	}
	st.processor.reset(frame, result)
	st.frame = frame
	st.start = checkpoint{st.processor.Registers, index, true}
	return true
}

func (st *Stepper) addressOf(index int) memory.Addr {
	return st.code.Start + memory.Addr(st.code.Place(index).Hot)
}

// isCodeless reports whether a bytecode is done without a machine instruction, as most loads are.
func (s *steppable) isCodeless(index int) bool {
	return index+1-s.First < len(s.Places) && s.Place(index).Hot == s.Place(index+1).Hot
}

// cross moves on to the bytecode that the next machine instruction belongs to, unless something on
// the way is for the machine to see.
func (st *Stepper) cross(jumped, single bool) (exit interp.Exit, left bool) {
	for {
		next, crosses := st.successor(jumped)
		if !crosses {
			return 0, false
		}
		st.index = next
		jumped = false
		if st.code.sideExits[next] == 0 {
			continue
		}
		st.start = checkpoint{Registers: st.processor.Registers, index: next}
		st.taken = 0
		st.undo = st.undo[:0]
		switch {
		case single, st.code.isStale(next):
			return st.suspend(), true
		case st.code.Method.Instr(next).Op == interp.Probe:
			st.suspend()
			return interp.Probed, true
		}
	}
}

// successor is the bytecode that starts at the next machine instruction. Several may, so it
// matters how that was reached.
func (st *Stepper) successor(jumped bool) (next int, found bool) {
	code := st.code.Method.Decoded()
	if jumped && st.index >= 0 {
		code.Jumps(code.Instrs[st.index], func(target int) {
			if st.addressOf(target) == st.pc {
				next, found = target, true
			}
		})
	}
	if found {
		return next, true
	}
	next = st.index + 1
	return next, next < len(code.Instrs) && code.Instrs[next].Depth >= 0 && st.addressOf(next) == st.pc &&
		st.pc < st.code.Start+memory.Addr(st.code.HotEnd)
}

func (st *Stepper) fetch(t *vm.Thread, code *steppable, m *vm.Method, bci int) *decoded {
	d := code.instructions[st.pc]
	if d == nil {
		d = decode(code.Region, st.pc)
		code.instructions[st.pc] = d
	}
	st.step = Step{
		Thread: t, Region: code.Region, Method: m, BCI: bci, Addr: st.pc, Text: d.text,
		Reads: st.step.Reads[:0], Writes: st.step.Writes[:0],
	}
	return d
}

// execute carries out an instruction that ends at next, and notes what it reads and writes.
func (st *Stepper) execute(d *decoded, next memory.Addr) {
	step, p := &st.step, st.processor
	for _, reg := range d.read {
		step.Reads = append(step.Reads, Access{Reg: reg, Value: p.Get(reg)})
	}
	operand := Access{Addr: d.address(&p.Registers, next), Size: d.MemBytes}
	if d.memoryUse != 0 {
		operand.Value = load(operand.Addr, operand.Size)
	}
	if d.memoryUse&reads != 0 {
		step.Reads = append(step.Reads, operand)
	}
	st.pc = next
	st.taken = st.taken + 1
	st.carryOut(d, operand.Addr)
	for _, reg := range d.written {
		step.Writes = append(step.Writes, Access{Reg: reg, Value: p.Get(reg)})
	}
	if d.memoryUse&writes != 0 {
		st.undo = append(st.undo, operand)
		operand.Value = load(operand.Addr, operand.Size)
		step.Writes = append(step.Writes, operand)
	}
}

func (st *Stepper) carryOut(d *decoded, address memory.Addr) {
	p := st.processor
	top := &p.general[masm.FrameReg]
	distance, isRelative := d.Args[0].(x86asm.Rel)
	register := func() *uint64 {
		named, _ := d.Args[0].(x86asm.Reg)
		reg, _ := registerOf(named)
		return &p.general[reg]
	}
	switch {
	case isRelative:
		if !d.conditional || d.cond.Holds(p.flags) {
			st.pc = st.pc.Plus(int32(distance))
		}
	case d.Op == x86asm.JMP:
		st.pc = memory.Addr(*register())
	case d.Op == x86asm.CALL:
		*top -= interp.SlotBytes
		back := st.context.ReturnToGo
		interp.Frame(*top).Header().Return = back
		st.step.Writes = append(st.step.Writes, Access{Addr: memory.Addr(*top), Size: interp.SlotBytes, Value: uint64(back)})
	case d.Op == x86asm.RET:
		st.step.Reads = append(st.step.Reads, Access{Addr: memory.Addr(*top), Size: interp.SlotBytes, Value: load(memory.Addr(*top), interp.SlotBytes)})
		*top += interp.SlotBytes
	case d.memory.Base == x86asm.RIP:
		*register() = uint64(address)
	default:
		p.run(st.outOfLine(d))
	}
}

// outOfLine returns a copy of the current instruction that goes on to save the registers. Once the
// cache is full, all instructions take turns in one place.
func (st *Stepper) outOfLine(d *decoded) memory.Addr {
	if d.outOfLine != 0 {
		return d.outOfLine
	}
	a, address := &st.translator.Assembler, st.cache.Next()
	a.Reset(uintptr(address))
	a.Copy(st.step.Addr.Bytes(d.Len))
	a.Jump(a.External(uintptr(st.processor.save)))
	if st.cache.Add(a) {
		d.outOfLine = address
		return address
	}
	a.MoveTo(uintptr(st.processor.spare))
	st.cache.Replace(st.processor.spare, a)
	return st.processor.spare
}

// leaves hands over to the machine if the instruction has called, returned or jumped to a stub.
func (st *Stepper) leaves(d *decoded) (exit interp.Exit, left bool) {
	p, context := st.processor, st.context
	switch {
	case d.Op == x86asm.CALL:
		callee := interp.Frame(p.general[masm.FrameReg])
		callee.Header().Link = interp.Link(st.frame-callee) | interp.LinkToGo
		context.Frame = callee
		context.Callee = memory.Offset(p.general[rax])
		exit = interp.Calling
	case d.Op == x86asm.RET:
		context.Frame = st.frame
		context.Result = interp.Slot(p.general[rax])
		exit = interp.Returning
	case st.code.Contains(st.pc):
		return 0, false
	default:
		exit = p.run(st.pc)
		switch exit {
		case masm.UnresolvedExit:
			exit = interp.Slow
		case masm.VeryHotExit:
			exit = interp.Ticked
		}
		return exit, true
	}
	st.park(st.index, p.general[masm.TicksReg])
	return exit, true
}

func (st *Stepper) park(index int, ticks uint64) {
	header, m := st.frame.Header(), st.code.Method
	header.Method, header.PC = m.Offset|interp.Compiled, m.PC(index)
	st.context.Ticks = int64(ticks)
}

// suspend leaves the frame as it was at the start of the current bytecode.
func (st *Stepper) suspend() interp.Exit {
	for _, old := range slices.Backward(st.undo) {
		old.store()
	}
	if !st.start.isEntry {
		st.processor.Registers = st.start.Registers
		st.processor.run(st.code.sideExits[st.start.index])
	}
	st.park(st.start.index, st.start.general[masm.TicksReg])
	st.context.Frame = st.frame
	if st.Before != nil {
		st.suspended = &suspension{st.slots(), st.collections()}
	}
	return interp.Stepped
}

func (st *Stepper) canResume(m *vm.Method, index int, frame interp.Frame) bool {
	s := st.suspended
	return s != nil && m == st.code.Method && index == st.start.index && frame == st.frame && !st.code.isStale(index) &&
		s.collections == st.collections() && bytes.Equal(s.slots, st.slots())
}

// slots copies the frame's locals and operands.
func (st *Stepper) slots() []byte {
	record, frame := st.code.Method.Record(), memory.Addr(st.frame)
	return slices.Concat(frame.Plus(interp.SlotBytes).Bytes(int(record.ArgBytes)),
		frame.Plus(-record.FrameBytes).Bytes(int(record.FrameBytes-interp.HeaderBytes)))
}

func (st *Stepper) collections() int64 {
	tally := &st.machine.Tally
	return tally.Minor.Count + tally.Major.Count
}
