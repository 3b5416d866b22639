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

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
)

// MaxFrameBytes is how far the frames of one compilation may reach, before spill slots.
const MaxFrameBytes = 2 << 10

// DeepestInlining is how many frames may lie above the outermost one.
const DeepestInlining = 24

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
)

// Position is an instruction of a frame.
type Position struct {
	Method *vm.Method
	Index  int
	Base   int32     // the frame's offset from the outermost one
	Caller *Position // nil in the outermost frame
}

// Profile is what the builder is told of the past.
type Profile interface {
	// Receiver is the one class that a call has seen, or nil.
	Receiver(m *vm.Method, index int) *vm.Class
	// Mispredicted reports whether a guess about the instruction has failed.
	Mispredicted(m *vm.Method, index int) bool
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
	Classes map[int64]interp.Class
}

// Build starts at an instruction of m. If marked, each bytecode starts with an ssa.Mark. It returns
// nil if the method or its frame is too large. Nothing that is done with the graph later reads the machine.
func Build(machine *vm.Machine, profile Profile, m *vm.Method, index int, marked bool) *Graph {
	const longest = 5000 // instructions; exits cost their number times the slots that they save
	if m.Record().FrameBytes > MaxFrameBytes || len(m.Decoded().Instrs) > longest {
		return nil
	}
	b := &builder{Graph: &Graph{Classes: map[int64]interp.Class{}}, machine: machine, profile: profile, marked: marked, origin: m.Record().ArgBytes}
	b.start(m, index)
	b.parse(&scope{method: m}, index)
	return b.Graph
}

// Describe names a position for a listing.
func (g *Graph) Describe(pos ssa.Pos) string {
	p := g.Positions[pos]
	return fmt.Sprintf("%s.%s @%d", p.Method.Class.JavaName(), p.Method.Name, p.Method.Instr(p.Index).BCI)
}
