package debugger

import (
	"context"
	"errors"
	"fmt"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// A MachineState is the processor at the end of a step by machine instructions.
type MachineState struct {
	Next      MachineInstruction `json:"next"` // the one that is about to run
	Registers []Register         `json:"registers"`
	// Last is the one that ran last, and Reads and Writes are what it did.
	Last   MachineInstruction `json:"last"`
	Reads  []MachineAccess    `json:"reads"`
	Writes []MachineAccess    `json:"writes"`
}

// A Register is one of the processor's. Of a vector register it is the low 64 bits.
type Register struct {
	Name    string `json:"name"`
	Value   Word   `json:"value"`
	Role    string `json:"role,omitempty"`    // what compiled code always keeps in it
	Changed bool   `json:"changed,omitempty"` // by this step
}

// A MachineAccess is a read or a write of a register, or of Size bytes of memory.
type MachineAccess struct {
	Register string  `json:"reg,omitempty"`
	Address  Address `json:"addr,omitempty"`
	Size     int     `json:"size,omitempty"`
	Value    Word    `json:"value"`
}

// A Word is up to 64 bits, whose text is hexadecimal.
type Word uint64

func (w Word) String() string { return fmt.Sprintf("%#x", uint64(w)) }

// MarshalText gives the same as String.
func (w Word) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// StepMachine runs count machine instructions in the selected thread, into calls. It compiles the
// methods that it comes to, very hot ones with the optimiser, and passes over native methods and the
// work of the VM. Any other stop ends it early. Frames, values and the heap show the state at the
// start of the bytecode in which it stops.
func (s *Session) StepMachine(ctx context.Context, count int) (*Stop, error) {
	if count < 1 {
		return nil, fmt.Errorf("cannot take %d steps", count)
	}
	if s.standsInC() {
		return s.stepMachineInC(ctx, count)
	}
	t, _, err := s.frame(FrameID{Thread: s.selected.Thread})
	if err != nil {
		return nil, err
	}
	if err := s.code.prepareStepper(); err != nil {
		return nil, fmt.Errorf("there is no machine code to step: %w", err)
	}
	defer s.code.stepper.begin(t, count, func(state *MachineState) {
		report := func(*core.Event) { s.stopFor(ReasonStep).Machine = state }
		s.target.Offer(&core.Event{Kind: core.Instruction, Thread: t}, &core.Request{Report: report})
	})()
	return s.run(ctx)
}

// A machineStepper takes steps by machine instructions. Its Stepper is nil until the first.
type machineStepper struct {
	*jit.Stepper
	names *methodNames

	// The rest belongs to one step.
	left    int
	first   *jit.Registers // at its start
	state   *MachineState  // nil between steps
	arrived func(*MachineState)
}

func (c *compiledCode) prepareStepper() error {
	if c.absent != nil || c.stepper.Stepper != nil {
		return c.absent
	}
	stepper, ok := c.compiler.NewStepper("stepm")
	if !ok {
		return errors.New("the code cache is full")
	}
	stepper.Before = c.stepper.beforeInstruction
	stepper.After = c.stepper.afterInstruction
	stepper.Optimized = true
	c.stepper = machineStepper{Stepper: stepper, names: c.names}
	return nil
}

// begin arms a step, and returns the function that ends it.
func (ms *machineStepper) begin(t *vm.Thread, count int, arrived func(*MachineState)) (end func()) {
	*ms = machineStepper{Stepper: ms.Stepper, names: ms.names, left: count, state: &MachineState{}, arrived: arrived}
	t.StepMachineCode(ms.Stepper)
	t.Step(vm.AnyHeight)
	return func() {
		t.StepMachineCode(nil)
		t.Step(0)
		ms.state = nil
	}
}

// release comes before each run. Unless that run is a machine step, it ends the stepper's regions.
func (ms *machineStepper) release() {
	if ms.Stepper != nil && ms.state == nil {
		ms.Release("stepm has ended")
	}
}

// regionOf is the region in which the stepper runs a method, or nil.
func (ms *machineStepper) regionOf(m *vm.Method) *jit.Region {
	if ms.Stepper == nil {
		return nil
	}
	return ms.RegionOf(m)
}

// regionOfFrame is the optimised region in which the stepper has left a frame, or nil.
func (ms *machineStepper) regionOfFrame(t *vm.Thread, f vm.Frame) (r *jit.Region, pc memory.Addr, inlined bool) {
	if ms.Stepper == nil {
		return nil, 0, false
	}
	return ms.RegionOfFrame(t, f)
}

// kindOf knows that the frames which the stepper leaves for a stop are still those of optimised code.
func (ms *machineStepper) kindOf(t *vm.Thread, f vm.Frame) vm.FrameKind {
	if _, _, inlined := ms.regionOfFrame(t, f); inlined {
		return vm.InlinedFrame
	}
	return f.Kind()
}

func (ms *machineStepper) beforeInstruction(step *jit.Step, registers *jit.Registers) bool {
	if ms.first == nil {
		ms.first = new(*registers)
	}
	if ms.left > 0 {
		return true
	}
	ms.state.Next = ms.describe(step)
	for r := range jit.Flags + 1 {
		if r != jit.GoStack {
			value := registers.Get(r)
			ms.state.Registers = append(ms.state.Registers, Register{r.String(), Word(value), r.Role(), value != ms.first.Get(r)})
		}
	}
	ms.arrived(ms.state)
	return false
}

func (ms *machineStepper) afterInstruction(step *jit.Step) {
	ms.left--
	if ms.left == 0 {
		ms.state.Last = ms.describe(step)
		ms.state.Reads = describeAccesses(step.Reads)
		ms.state.Writes = describeAccesses(step.Writes)
	}
}

func (ms *machineStepper) describe(step *jit.Step) MachineInstruction {
	in := MachineInstruction{Address: Address(step.Addr), Text: step.Text, BCI: step.BCI}
	if step.Region.InlinedAt(step.Addr) != nil {
		in.Method = ms.names.methodOf(step.Method)
	}
	return in
}

func describeAccesses(all []jit.Access) []MachineAccess {
	described := make([]MachineAccess, len(all))
	for i, a := range all {
		described[i] = MachineAccess{Address: Address(a.Addr), Size: a.Size, Value: Word(a.Value)}
		if a.Size == 0 {
			described[i].Register = a.Reg.String()
		}
	}
	return described
}
