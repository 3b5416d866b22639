// Package stepping has the requests that follow one thread's frames: steps and frame pops.
//
// A step asks the machine to announce the instructions of its thread's frames up to some height, and
// decides at each one whether it has arrived. Frames above that height run at full speed, so a step
// over a call costs nothing, however long the call is.
//
// It is not offered as API.
package stepping

import (
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/coroutine"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A Kind says how far a step goes.
type Kind int

// The kinds of step, in the order of debugger.StepKind.
const (
	IntoInstruction Kind = iota
	OverInstruction
	IntoLine
	OverLine
	Out
)

// ByLines reports whether a step of this kind goes to another source line.
func (k Kind) ByLines() bool { return k == IntoLine || k == OverLine }

// mostPassed is how many of the library's instructions a step into a line watches one by one. After
// that it pays to put a probe on each of the program's methods, and to let the library run.
const mostPassed = 200_000

// A Plan says what steps to take.
type Plan struct {
	Kind  Kind
	Count int
	// Call, unless nil, is the one call that a step over a line goes into.
	Call *Call
	// Finished is told how the frame ends that the last step out leaves, as soon as that is known.
	Finished func(core.Outcome)
	// Report is called for the event at which the last step arrives.
	Report func(*core.Event)
}

// A Step is a plan that is being carried out in one thread.
type Step struct {
	plan    Plan // Its Count is the steps that are left.
	target  *core.Target
	thread  *vm.Thread // nil while the step waits for a coroutine to be resumed
	request *core.Request
	// accepts is set in a search of history, which hears of every instruction at which a step could end.
	accepts   func(vm.Frame) bool
	linkDepth int // of such a search
	leg
}

// A leg is the current one of a plan's steps.
type leg struct {
	// The first six say where it began.
	method    *vm.Method
	height    vm.Height
	line      int
	inLibrary bool
	position  linemap.Position
	inlined   []linemap.Call

	// watchesFrame says that a step out sees each instruction of its frame, since that may not end by a return.
	watchesFrame bool
	passesProxy  bool // A step out goes on to the program's own code.
	inCall       bool // It has come to the plan's call.
	headLine     int  // A resumed coroutine restores its variables on this line, where it does not stop.

	passedAt map[int]bool  // by the instruction's index
	passed   int           // counts the instructions at which it could not stop
	entries  *core.Request // on the program's methods, after mostPassed
	exits    *core.Request // on those of the frame that it steps out of
	finished bool          // That frame's outcome is known.

	watchedHeight vm.Height // of the highest frame in which a step by lines can end
	rut           rut
}

// Begin starts to step a thread from one of its frames.
func Begin(target *core.Target, thread *vm.Thread, from vm.Frame, plan Plan) *Step {
	s := newStep(target, thread, plan)
	s.beginLeg(from)
	return s
}

// A Survey describes the instructions at which a step could end, for a search of history.
type Survey struct {
	Kind Kind
	// Height is that of the highest frame that counts, and LinkDepth the deepest linkage.
	Height    vm.Height
	LinkDepth int
	// InLibrary says that the JDK's code counts too.
	InLibrary bool
}

// Begin makes a hit of each such instruction that the thread comes to. Of those in a step by lines,
// accepts chooses.
func (v Survey) Begin(target *core.Target, thread *vm.Thread, accepts func(vm.Frame) bool) {
	s := newStep(target, thread, Plan{Kind: v.Kind})
	s.inLibrary = v.InLibrary
	s.accepts = accepts
	s.linkDepth = v.LinkDepth
	s.watchedHeight = v.Height
	s.announce(v.Height)
}

// announce asks for the instructions of the frames up to a height.
func (s *Step) announce(height vm.Height) {
	if s.accepts != nil {
		s.thread.Announce(height, s.linkDepth)
	} else {
		s.thread.Step(height)
	}
}

func newStep(target *core.Target, thread *vm.Thread, plan Plan) *Step {
	s := &Step{plan: plan, target: target, thread: thread}
	s.request = target.Add(&core.Request{On: core.Instruction | core.Unwinding | core.ThreadEnded, Accept: s.accept, Report: plan.Report})
	return s
}

// End gives up the step, and lets its thread run at full speed.
func (s *Step) End() {
	if s.thread != nil {
		s.thread.Step(0)
	}
	s.request.Remove()
	s.endLeg()
}

func (s *Step) endLeg() {
	s.entries.Remove()
	s.exits.Remove()
	s.rut.end()
}

func (s *Step) beginLeg(from vm.Frame) {
	s.endLeg()
	s.leg = leg{method: from.Method, height: from.Height}
	if s.plan.Kind.ByLines() || s.plan.Kind == Out { // Finding the source costs more than a step by instruction does.
		s.line = from.Line()
		s.inLibrary = !s.target.Symbols.IsOwn(from.Method)
		s.position = positionOf(from)
		s.inlined = inlinedAt(from)
	}
	switch s.plan.Kind {
	case IntoInstruction, IntoLine:
		s.watchedHeight = vm.AnyHeight
		s.announce(s.watchedHeight)
	case OverInstruction, OverLine:
		s.watchedHeight = from.Height
		s.announce(s.watchedHeight)
	case Out:
		s.beginOut(from)
	}
	if s.plan.Call != nil {
		s.aim(from)
	}
	if s.plan.Kind.ByLines() {
		s.followsCoroutine(from)
	}
}

func (s *Step) beginOut(from vm.Frame) {
	s.watchesFrame = s.inlined != nil || coroutine.MaySuspend(from.Method)
	s.passesProxy = s.isCalledThroughFilter(from)
	s.watchExit(from)
	if s.watchesFrame {
		s.thread.Step(from.Height)
	} else {
		StepBelow(s.thread, from.Height, func(*vm.Method) bool { return true })
	}
}

// isCalledThroughFilter reports whether a filtered method lies between a frame and its nearest caller of the program's own.
func (s *Step) isCalledThroughFilter(from vm.Frame) (filtered bool) {
	for f := range s.thread.Frames() {
		switch {
		case f.Height >= from.Height:
		case s.target.Symbols.IsOwn(f.Method):
			return filtered && !s.inLibrary
		default:
			filtered = filtered || s.target.Symbols.IsFiltered(f.Method)
		}
	}
	return false
}

// StepBelow lets a thread run at full speed down to its newest suitable frame under a height, or for
// good if there is none.
func StepBelow(thread *vm.Thread, height vm.Height, suits func(*vm.Method) bool) {
	for f := range thread.Frames() {
		if f.Height < height && suits(f.Method) {
			thread.Step(f.Height)
			return
		}
	}
	thread.Step(0)
}

func (s *Step) accept(e *core.Event) bool {
	switch {
	case e.Thread != s.thread:
		return false
	case e.Kind == core.ThreadEnded:
		s.End()
		return false
	case e.Kind == core.Unwinding:
		s.noteExit(e)
		return false
	case !s.arrives(e.Frame):
		return false
	case s.plan.Count > 1:
		s.plan.Count--
		s.beginLeg(e.Frame)
		return false
	}
	return true
}

// arrives reports whether the leg ends at a frame's instruction.
func (s *Step) arrives(f vm.Frame) bool {
	kind := s.plan.Kind
	switch {
	case kind == IntoInstruction || kind == OverInstruction:
		return f.Method.Code != nil
	case f.Height <= s.height && coroutine.IsSuspending(s.target.Machine, f) && s.followsCoroutine(f):
		return false
	}
	var arrived bool
	switch {
	case s.plan.Call != nil:
		arrived = s.arrivesInCall(f)
	case kind == Out:
		arrived = s.arrivesOutside(f)
	default:
		s.leaveLoop()
		arrived = s.arrivesByLine(f)
		if arrived {
			s.rut.end()
		} else {
			s.notePassed(f)
		}
	}
	if !arrived && f.Height <= s.height {
		s.followsCoroutine(f)
	}
	return arrived
}

func (s *Step) arrivesOutside(f vm.Frame) bool {
	if s.watchesFrame && f.Height == s.height {
		return s.decides(f, func() bool { return len(inlinedAt(f)) < len(s.inlined) && !s.passesInlined(f) })
	}
	if s.awaitsOutcome() {
		s.noteReturn(f)
	}
	if !s.suits(f.Method) {
		s.pass(f)
		return false
	}
	return true
}

func (s *Step) arrivesByLine(f vm.Frame) bool {
	if !s.suits(f.Method) {
		s.pass(f)
		return false
	}
	if s.entries != nil { // The frame may be above the height that was being announced.
		s.thread.Step(f.Height)
	}
	if s.accepts != nil {
		return !s.passesInlined(f) && s.accepts(f)
	}
	line := f.Line()
	if line < 0 { // Generated code may begin with a prologue that has no line.
		return len(f.Method.Code.Lines()) == 0
	}
	if f.Height != s.height || f.Method != s.method {
		return !s.passesInlined(f)
	}
	if line == s.headLine {
		return false
	}
	s.headLine = 0
	return line != s.line && s.decides(f, func() bool { return positionOf(f) != s.position && !s.passesInlined(f) })
}

// decides remembers the instructions of the leg's frame at which it does not end, since an inlined loop comes to them often.
func (s *Step) decides(f vm.Frame, arrives func() bool) bool {
	if s.passedAt[f.Index] {
		return false
	}
	if arrives() {
		return true
	}
	if s.passedAt == nil {
		s.passedAt = map[int]bool{}
	}
	s.passedAt[f.Index] = true
	return false
}

// suits reports whether a step by lines, or out of a frame, may end in a method.
func (s *Step) suits(m *vm.Method) bool {
	if s.inLibrary || s.plan.Kind == Out && !s.passesProxy {
		return !symbols.IsGlue(m)
	}
	return s.target.Symbols.IsOwn(m)
}

// pass goes through a frame in which the step cannot end.
func (s *Step) pass(f vm.Frame) {
	s.passed++
	switch {
	case s.plan.Kind != IntoLine && s.accepts != nil: // A survey keeps its height.
	case s.plan.Kind != IntoLine:
		StepBelow(s.thread, f.Height, s.suits)
	case s.passed >= mostPassed:
		StepBelow(s.thread, f.Height, s.suits)
		if s.entries == nil {
			s.entries = WatchEntries(s.target, s.thread, s.target.Symbols.IsOwn)
		}
	}
}

// WatchEntries adds a request that marks a thread's entries into some methods as stepped.
func WatchEntries(target *core.Target, thread *vm.Thread, chosen func(*vm.Method) bool) *core.Request {
	return target.Add(&core.Request{
		SitesIn: func(c *vm.Class) (sites []core.Site) {
			for i := range c.Methods {
				if chosen(c.Methods[i]) {
					sites = append(sites, core.EntryOf(c.Methods[i]))
				}
			}
			return sites
		},
		Accept: func(e *core.Event) bool {
			e.Stepped = e.Stepped || e.Thread == thread
			return false
		},
	})
}

func (s *Step) awaitsOutcome() bool { return s.plan.Kind == Out && s.plan.Count == 1 && !s.finished }

// watchExit prepares to learn how the frame that the step leaves will end. A result is normally read
// from the caller's operand stack, which costs a recursive method nothing. Only where the machine
// itself made the call does that take probes.
func (s *Step) watchExit(from vm.Frame) {
	if e := s.target.ExitOf(s.thread); e != nil {
		s.noteExit(e)
	}
	if from.IsUpcall() {
		note := func(e *core.Event) bool {
			s.noteExit(e)
			return false
		}
		s.exits = s.target.Add(&core.Request{Accept: note}, core.ExitsOf(from.Method)...)
	}
}

// noteExit is told of frames that are about to pop.
func (s *Step) noteExit(e *core.Event) {
	if s.awaitsOutcome() && e.Thread == s.thread && e.Frame.Height == s.height {
		s.finished = true
		s.plan.Finished(e.Outcome())
	}
}

// noteReturn reads the result of the frame that the step has left, from the top of its caller's operands.
func (s *Step) noteReturn(caller vm.Frame) {
	s.finished = true
	operands := caller.Operands()
	result := classfile.ResultOf(s.method.Descriptor)
	slots := classfile.Slots(result)
	if slots == 0 || len(operands) < slots {
		return
	}
	top := operands[len(operands)-slots]
	if top.Kind == bytecode.KindOf(result) {
		s.plan.Finished(core.Outcome{Value: inspect.Variable{Descriptor: result, Slot: top.Slot}})
	}
}
