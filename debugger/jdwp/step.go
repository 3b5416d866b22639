package jdwp

// A step is complete at the first instruction after its frame has ended, on another line or instruction
// of that frame, or, for a step into, in a callee that the request's class filters admit. It then begins
// again from there, whether or not the filters let an event through, until its request is cleared.

import (
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/stepping"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
)

// A stepDepth says how a step treats calls.
type stepDepth int

const (
	stepInto stepDepth = iota
	stepOver
	stepOut
)

// mostPassed is how many instructions of filtered callees a step watches one by one. After that it pays
// to put a probe on each method that it could end in, and to let the rest run.
const mostPassed = 100_000

// A stepPlan is what a step modifier asks for.
type stepPlan struct {
	thread  *vm.Thread
	byLines bool
	depth   stepDepth
}

func readStepPlan(in *reader) *stepPlan {
	const byInstructions, byLines = 0, 1
	t := in.target.Machine.ThreadOf(in.threadObject())
	size := in.int()
	depth := stepDepth(in.int())
	require(t != nil, errInvalidThread)
	require((size == byInstructions || size == byLines) && depth >= stepInto && depth <= stepOut, errIllegalArgument)
	return &stepPlan{t, size == byLines, depth}
}

// A step follows its thread for a request.
type step struct {
	*stepPlan
	target  *core.Target
	request *request
	leg
}

// A leg is a step's way from one completion to the next.
type leg struct {
	height vm.Height // of the frame that it began in
	line   int
	left   bool // That frame has ended, or there was none.

	// initializer is the height of a class initialiser that the step passes over, or zero.
	initializer vm.Height
	// skipsNext says that the next instruction does not count. HotSpot takes no steps in frames that a
	// step passes over, and when it begins again, at a handler or a method's entry, it misses the first.
	skipsNext      bool
	passed         int
	entries, exits *core.Request
}

// startStep makes armed the request that hears of the thread's instructions.
func startStep(target *core.Target, r *request, armed *core.Request) *step {
	s := &step{stepPlan: r.plan, target: target, request: r}
	armed.On = core.Instruction | core.Unwinding
	armed.Accept = s.accept
	s.begin()
	return s
}

func (s *step) end() {
	s.entries.Remove()
	s.exits.Remove()
	s.thread.Step(0)
}

// begin starts a leg where the thread stands.
func (s *step) begin() {
	s.end()
	from, hasFrames := shownFrame(s.thread, 0)
	if !hasFrames {
		s.leg = leg{}
		s.leave(0)
		return
	}
	s.leg = leg{height: from.Height, line: from.Line()}
	switch s.depth {
	case stepInto:
		s.thread.Step(vm.AnyHeight)
	case stepOver:
		s.thread.Step(from.Height)
	case stepOut:
		stepping.StepBelow(s.thread, from.Height, func(*vm.Method) bool { return true })
		if from.IsUpcall() { // No caller need come next, so only a probe can tell when the frame ends.
			s.exits = s.target.Add(&core.Request{Accept: s.noteExit}, core.ExitsOf(from.Method)...)
		}
	}
	if e := s.target.ExitOf(s.thread); e != nil {
		s.noteExit(e)
	}
}

// leave hears that the frames from a height up are ending. If the leg's is among them, whatever runs next completes it.
func (s *step) leave(height vm.Height) {
	if height <= s.height {
		s.left = true
		s.thread.Step(vm.AnyHeight)
	}
}

func (s *step) noteExit(e *core.Event) (isHit bool) {
	if e.Thread == s.thread && e.AtExit() {
		s.leave(e.Frame.Height)
	}
	return false
}

func (s *step) accept(e *core.Event) bool {
	if e.Thread != s.thread {
		return false
	}
	if s.initializer != 0 {
		s.passInitializer(e)
		return false
	}
	if e.Frame.Height < s.height {
		s.leave(e.Frame.Height)
	}
	if e.Kind == core.Unwinding {
		s.skipsNext = s.skipsNext || s.depth == stepOut || e.Frame.Height > s.height && (s.depth == stepOver || s.passed > 0)
		return s.noteExit(e)
	}
	if e.Frame.Method.Code == nil || !s.completesAt(e.Frame) {
		return s.noteExit(e)
	}
	s.begin()
	return s.request.mayPass(occurrence{Event: e})
}

func (s *step) completesAt(f vm.Frame) bool {
	switch {
	case f.Height > s.height && isUnsteppedInitializer(s.thread, f):
		s.initializer = f.Height
		s.thread.Step(f.Height)
		s.passInitializer(core.NewEvent(core.Instruction, s.thread))
		return false
	case isGlue(f.Method):
		return false
	case s.skipsNext:
		s.skipsNext = false
		return false
	case s.left, s.depth == stepInto && !s.byLines:
		return true
	case f.Height == s.height:
		s.passed = 0
		if s.entries != nil { // The step is back in its own frame, and sees its calls again.
			s.thread.Step(vm.AnyHeight)
		}
		return s.depth != stepOut && (!s.byLines || s.line < 0 || f.Line() != s.line)
	case s.depth != stepInto:
		return false
	case s.mayEndIn(f.Method) && s.passed > 0 && f.Index == 0:
		s.passed = 0
		s.thread.Step(vm.AnyHeight)
		return false
	case s.mayEndIn(f.Method):
		return true
	}
	s.passed++
	if s.passed == mostPassed {
		s.thread.Step(s.height)
		if s.entries == nil {
			s.entries = stepping.WatchEntries(s.target, s.thread, s.mayEndIn)
		}
	}
	return false
}

func (s *step) mayEndIn(m *vm.Method) bool {
	return m.Code != nil && s.request.admitsClass(m.Class) && m.Code.LineAt(len(m.Code.Bytes)) >= 0
}

// isUnsteppedInitializer reports whether a frame begins a class initialiser that the use of a static
// member has started. HotSpot counts that as part of resolving the member, and takes no steps in it.
func isUnsteppedInitializer(t *vm.Thread, f vm.Frame) bool {
	if f.Method.Name != "<clinit>" || f.Index != 0 {
		return false
	}
	for caller := range t.Frames() {
		if caller.Height < f.Height && !caller.IsPreamble() {
			return caller.Method.Code != nil && caller.Method.Decoded().Instrs[caller.Index].Op != bytecode.New
		}
	}
	return false
}

// passInitializer waits for the end of that initialiser.
func (s *step) passInitializer(e *core.Event) {
	if e.Frame.Height == s.initializer && e.AtExit() {
		s.initializer = 0
		s.thread.Step(vm.AnyHeight)
	}
}
