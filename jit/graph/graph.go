// Package graph turns a method, and those that it inlines, into SSA form.
//
// An inlined method's frame has the very place that it would have had if it were called. The builder
// follows what each slot of all those frames holds, and whether the frame has it yet. Before a call
// it stores what is missing, and each exit lists that instead. So whenever anything else can look,
// the stack is that of the interpreter, less the headers of the inlined frames: the collector and
// the debugger need no other maps, and deoptimisation moves nothing.
//
// It is not offered as API.
package graph

import (
	"fmt"

	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
)

// MaxFrameBytes is how far the frames of one compilation may reach, before spill slots.
const MaxFrameBytes = 3 << 10

// DeepestInlining is how many frames may lie above the outermost one.
const DeepestInlining = 32

// Reason is why an exit is taken.
type Reason uint8

// The reasons.
const (
	Rare          Reason = iota // an exception, a full cursor, contention: Go carries the instruction out
	OutOfTicks                  // at an instruction that has not been charged or begun
	AtSwitchPoint               // which has been charged
	Probed
	Unresolved   // or of a class that was not yet initialised
	Mispredicted // the instruction did what it had not done before
	NewClass     // the class of the instruction's first operand is not in its profile

	// Like OutOfTicks, these are at an instruction that has not been charged or begun.
	Unreached    // the branch that is the exit's Cause has never led there before
	OuterLoop    // the head of a loop around the one at which the code starts
	HoistedCheck // the head of a loop, one of whose invariant checks has failed
	HoistedRange // the head of a loop, one of whose indexes may be out of bounds
)

// Position is an instruction of a frame.
type Position struct {
	Method *vm.Method
	Index  int
	Base   int32     // the frame's offset from the outermost one
	Caller *Position // nil in the outermost frame
}

// History is what the builder is told of the past.
type History interface {
	// Profile may be nil.
	Profile(m *vm.Method) *profile.Method
	// OptimizedSize is the Bytecodes of the optimised code that calls of a method enter, or zero.
	OptimizedSize(m *vm.Method) int
}

// Options says how to build a graph.
type Options struct {
	History History
	// Marked starts each bytecode with an ssa.Mark.
	Marked bool
	// Cautious follows every branch and allows for every class, whatever the profile has not seen.
	Cautious bool
	// ForStepper is for code that is stopped anywhere, and taken up again if the memory that it has
	// read is unchanged. It hoists nothing out of loops, and reads and writes all fields.
	ForStepper bool
}

// Refusal says why a call was not inlined.
type Refusal struct {
	Callee *vm.Method
	Why    string
}

// Graph is a compilation in SSA form.
type Graph struct {
	ssa.Func
	Positions  []*Position // by ssa.Pos
	FrameBytes int32
	Inlined    []*vm.Method
	Refusals   []Refusal
	// Classes has a copy of each record that a value names, since the real one may change meanwhile.
	Classes map[int64]Class
	// Bytecodes is how many have been translated.
	Bytecodes int
}

// Class is what lowering needs to know of a class.
type Class struct {
	interp.Class
	HasNoSubtypes bool
}

// longestMethod is in instructions. Exits cost their number times the slots that they save.
const longestMethod = 5000

// Build starts at an instruction of m. It returns nil if the method or its frame is too large. Nothing
// that is done with the graph later reads the machine.
//
// Code that starts at a loop leaves when it comes back to the head of one that lies around it. That
// loop is then compiled from its own head, where the two nest as they should.
func Build(machine *vm.Machine, m *vm.Method, index int, options Options) *Graph {
	const mostAttempts = 4
	if m.Record().FrameBytes > MaxFrameBytes || len(m.Decoded().Instrs) > longestMethod {
		return nil
	}
	shared := &attempts{effects: map[loopKey]*effects{}, sizes: map[*vm.Method]int{}}
	for attempt := 1; ; attempt++ {
		shared.isLastAttempt = attempt == mostAttempts
		b := &builder{Graph: &Graph{Classes: map[int64]Class{}}, attempts: shared, Options: options, machine: machine, origin: m.Record().ArgBytes}
		root := &scope{method: m, key: &shared.root}
		b.KeepsStores = options.ForStepper
		if !options.ForStepper {
			root.lowest = index
		}
		b.start(m, index)
		b.parse(root, index)
		if !b.stale {
			return b.Graph
		}
	}
}

// Describe names a position for a listing.
func (g *Graph) Describe(pos ssa.Pos) string {
	p := g.Positions[pos]
	return fmt.Sprintf("%s.%s @%d", p.Method.Class.JavaName(), p.Method.Name, p.Method.Instr(p.Index).BCI)
}
