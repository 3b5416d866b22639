package debugger

import (
	"context"
	"errors"
	"fmt"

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

// machineStepping is a life's stepper, and the step that it is taking.
type machineStepping struct {
	*jit.Stepper
	left  int
	first *jit.Registers // at the start of the step; nil before it and after it
	state *MachineState
}

// StepMachine runs count machine instructions in the selected thread, into calls. It compiles the
// methods that it comes to, very hot ones with the optimiser, and passes over native methods and the work of the VM. Any other stop ends it
// early. Frames, values and the heap show the state at the start of the bytecode in which it stops.
func (s *Session) StepMachine(ctx context.Context, count int) (*Stop, error) {
	if count < 1 {
		return nil, fmt.Errorf("cannot take %d steps", count)
	}
	t, _, err := s.frame(FrameID{Thread: s.selected.Thread})
	if err != nil {
		return nil, err
	}
	if err := s.whyNoCompiler(); err != nil {
		return nil, fmt.Errorf("there is no machine code to step: %w", err)
	}
	ms := &s.machineStepping
	if ms.Stepper == nil {
		stepper, ok := s.compiler.NewStepper("stepm")
		if !ok {
			return nil, errors.New("there is no machine code to step: the code cache is full")
		}
		ms.Stepper, stepper.Before, stepper.After = stepper, s.beforeMachineInstruction, s.afterMachineInstruction
		stepper.Optimized = true
	}
	ms.left, ms.first, ms.state = count, nil, &MachineState{}
	t.StepMachineCode(ms.Stepper)
	t.Step(vm.AnyHeight)
	defer func() {
		t.StepMachineCode(nil)
		t.Step(0)
		ms.state = nil
	}()
	return s.run(ctx)
}

// leaveMachineCode comes before each run, and ends the regions of StepMachine unless it is one of those.
func (s *Session) leaveMachineCode() {
	if ms := &s.machineStepping; ms.Stepper != nil && ms.state == nil {
		ms.Release("stepm has ended")
	}
}

// steppedRegion is the region in which StepMachine runs a method, or nil.
func (s *Session) steppedRegion(m *vm.Method) *jit.Region {
	if s.machineStepping.Stepper == nil {
		return nil
	}
	return s.machineStepping.RegionOf(m)
}

// steppedIn is the optimised region in which StepMachine has left a frame, or nil.
func (s *Session) steppedIn(t *vm.Thread, f vm.Frame) (r *jit.Region, pc memory.Addr, inlined bool) {
	if s.machineStepping.Stepper == nil {
		return nil, 0, false
	}
	return s.machineStepping.RegionOfFrame(t, f)
}

// kindOf knows that the frames which StepMachine leaves for a stop are still those of optimised code.
func (s *Session) kindOf(t *vm.Thread, f vm.Frame) vm.FrameKind {
	if _, _, inlined := s.steppedIn(t, f); inlined {
		return vm.InlinedFrame
	}
	return f.Kind()
}

func (s *Session) beforeMachineInstruction(step *jit.Step, registers *jit.Registers) bool {
	ms := &s.machineStepping
	if ms.first == nil {
		ms.first = new(*registers)
	}
	if ms.left > 0 {
		return true
	}
	ms.state.Next = s.describeStep(step)
	for r := range jit.Flags + 1 {
		if value := registers.Get(r); r != jit.GoStack {
			ms.state.Registers = append(ms.state.Registers, Register{r.String(), Word(value), r.Role(), value != ms.first.Get(r)})
		}
	}
	s.conclude(&event{thread: step.Thread, stop: &Stop{Reason: ReasonStep, Machine: ms.state}})
	return false
}

func (s *Session) afterMachineInstruction(step *jit.Step) {
	ms := &s.machineStepping
	if ms.left--; ms.left == 0 {
		ms.state.Last, ms.state.Reads, ms.state.Writes = s.describeStep(step), describeAccesses(step.Reads), describeAccesses(step.Writes)
	}
}

func (s *Session) describeStep(step *jit.Step) MachineInstruction {
	in := MachineInstruction{Address: Address(step.Addr), Text: step.Text, BCI: step.BCI}
	if step.Region.InlinedAt(step.Addr) != nil {
		in.Method = s.methodOf(step.Method)
	}
	return in
}

func describeAccesses(all []jit.Access) []MachineAccess {
	described := make([]MachineAccess, len(all))
	for i, a := range all {
		if described[i] = (MachineAccess{Address: Address(a.Addr), Size: a.Size, Value: Word(a.Value)}); a.Size == 0 {
			described[i].Register = a.Reg.String()
		}
	}
	return described
}
