package ctarget

// A step in C goes an instruction at a time through the frame that it is in. Anywhere else, such as in
// a function that it steps over, it sets a breakpoint where it will have something to decide and lets
// the thread run.
//
// It knows nothing of Java. The debugger arms a step in Java beside it, and the first to arrive ends both:
// so a step follows a call from either language into the other, and back.

import (
	"slices"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// A StepKind says how far a step goes.
type StepKind uint8

// The kinds of step.
const (
	IntoLine StepKind = iota
	OverLine
	Out
	Instruction
)

type step struct {
	target *Target
	kind   StepKind
	thread trap.ThreadID
	java   *vm.Thread // nil for a thread that C has not attached

	from    cstack.Frame // has no Activation if the step began in Java
	callers int          // how many frames of its activation lie under from
	left    *cstack.Frame

	// The thread goes singly, or else runs to one of the goals.
	singly    bool
	goals     []goal
	returning bool // The instruction that ran last was a return.
}

// goal is an address to run to. A deeper call's arrival there does not count.
type goal struct {
	address, lowestSP memory.Addr
	ends              bool // the step
}

func (t *Target) beginStep(kind StepKind, java *vm.Thread, id trap.ThreadID) *step {
	t.step = &step{target: t, kind: kind, thread: id, java: java}
	if kind == IntoLine {
		t.jni.Entering = t.step.entering
	}
	return t.step
}

// EndStep gives up the step, if there is one.
func (t *Target) EndStep() {
	if t.step != nil {
		t.step.clearGoals()
	}
	t.step = nil
	t.jni.Entering = nil
}

// StepFromJava makes a step that begins in a Java frame end in C that has source: in a function that
// it calls, if it is a step into calls, or in the one that has called it.
func (t *Target) StepFromJava(kind StepKind, thread *vm.Thread, from vm.Frame) {
	if t.traps() == nil {
		return
	}
	s := t.beginStep(kind, thread, t.jni.OSThreadOf(thread))
	for frame := range thread.Frames() {
		if frame.Height >= from.Height {
			continue
		}
		frames := t.FramesAt(thread, frame)
		if i := slices.IndexFunc(frames, cstack.Frame.HasSource); i >= 0 {
			s.runTo(frames[i], true)
			return
		}
	}
}

// StepFrom begins a step in the first of some C frames, whose callers are the rest. The Java thread may be nil.
func (t *Target) StepFrom(kind StepKind, java *vm.Thread, id trap.ThreadID, frames []cstack.Frame) {
	s := t.beginStep(kind, java, id)
	if kind == IntoLine || kind == OverLine {
		first := slices.IndexFunc(frames, cstack.Frame.HasSource)
		if first < 0 {
			return
		}
		frames = frames[first:]
	}
	s.from = frames[0]
	s.callers = slices.IndexFunc(frames, func(f cstack.Frame) bool { return !f.Inlined })
	thread := t.halted(id)
	switch {
	case kind == Out && !s.from.Inlined:
		s.runOut(frames[1:])
	case thread == nil || s.from.Registers != thread.Registers():
		s.runTo(s.from, kind == Instruction)
	default:
		s.singly = true
		s.avoidSystemCall(thread)
		if t.stopped == nil && thread.Cause == trap.Asked { // so that Thaw takes it on
			t.stopped = thread
			delete(t.held, id)
		} else if t.stopped != thread && thread.Cause == trap.Asked {
			delete(t.held, id)
			t.deferred = append(t.deferred, func() { t.proceed(thread) })
		}
	}
}

func (s *step) runOut(callers []cstack.Frame) {
	i := slices.IndexFunc(callers, func(f cstack.Frame) bool { return !f.Image.IsSystem() })
	if i == 0 {
		s.left = &s.from
	}
	if i >= 0 {
		s.runTo(callers[i], true)
	}
}

// entering hears of each call from Java into C.
func (s *step) entering(thread *vm.Thread, function memory.Addr) {
	image := s.target.Images.At(function)
	if thread == s.java && image != nil && !image.IsSystem() && image.PlacesAt(function)[0].Line > 0 {
		s.addGoal(goal{address: image.AfterPrologue(function), ends: true})
	}
}

func (s *step) owns(thread *trap.Thread) bool {
	return s != nil && (thread.ID == s.thread || s.java != nil && thread.ID == s.target.jni.OSThreadOf(s.java))
}

func (s *step) goesSingly(thread *trap.Thread) bool { return s.owns(thread) && s.singly }

func (s *step) addGoal(g goal) {
	s.singly = false
	if s.target.traps().Insert(g.address) == nil {
		s.goals = append(s.goals, g)
	}
}

func (s *step) runTo(frame cstack.Frame, ends bool) {
	s.addGoal(goal{frame.PC(), frame.Registers.Address(trap.SP), ends})
}

func (s *step) clearGoals() {
	for _, g := range s.goals {
		s.target.traps().Remove(g.address)
	}
	s.goals = nil
}

// before comes before each single instruction of any thread.
func (s *step) before(thread *trap.Thread) {
	const ret, rep = 0xc3, 0xf3
	if s.owns(thread) {
		code, err := s.target.traps().Code(thread.PC(), 2)
		s.returning = err == nil && (code[0] == ret || code[0] == rep && code[1] == ret)
	}
}

// avoidSystemCall runs past one, since it may block.
func (s *step) avoidSystemCall(thread *trap.Thread) {
	if after, ok := thread.AtSystemCall(); ok && s.singly {
		s.addGoal(goal{address: after})
	}
}

// arrives reports whether the step ends where a thread has halted. If not, it decides how the thread goes on.
func (s *step) arrives(thread *trap.Thread) bool {
	if !s.owns(thread) {
		return false
	}
	registers := thread.Registers()
	if !s.singly {
		i := slices.IndexFunc(s.goals, func(g goal) bool { return g.address == thread.PC() && registers.Address(trap.SP) >= g.lowestSP })
		if i < 0 || s.goals[i].ends {
			return i >= 0
		}
		s.clearGoals()
		s.singly = true
	}
	frames := s.target.newest(thread)
	switch {
	case len(frames) == 0 && s.returning: // to Java
		s.singly = false
	case len(frames) == 0 || frames[0].Image == nil: // It is calling JNI.
		sp := registers.Address(trap.SP)
		back, _ := trap.ReadWord(sp)
		if !s.target.traps().InGo(memory.Addr(back)) {
			s.addGoal(goal{address: memory.Addr(back), lowestSP: sp})
		}
		s.singly = false
	case s.kind == Instruction:
		return true
	case !frames[0].HasSource() || frames[0].CFA < s.from.CFA && s.kind != IntoLine:
		s.leave(thread, frames[0])
	case s.arrivesIn(frames):
		return true
	}
	s.avoidSystemCall(thread)
	return false
}

// leave runs on to where the step may end.
func (s *step) leave(thread *trap.Thread, top cstack.Frame) {
	if top.Line == 0 && top.CFA == s.from.CFA && top.HasVariables() {
		return // A compiler gives some instructions no line.
	}
	s.singly = false
	if callee := top.Image.ImportAt(top.PC()); callee != "" && s.kind == IntoLine {
		s.awaitEntry(callee)
	}
	for _, frame := range s.target.Images.Unwind(thread.Registers(), s.target.traps().InGo, cstack.MostFrames) {
		if frame.HasSource() && frame.CFA >= s.from.CFA {
			s.runTo(frame, false)
			return
		}
	}
}

// awaitEntry saves stepping through the dynamic linker.
func (s *step) awaitEntry(symbol string) {
	for _, image := range s.target.Images.All() {
		if image.IsSystem() || isHotSpot(image) || !image.Defines(symbol) {
			continue
		}
		for _, entry := range image.Entries(symbol) {
			if image.PlacesAt(entry)[0].Line > 0 {
				s.addGoal(goal{address: entry, ends: true})
			}
		}
	}
}

// arrivesIn is arrives for an activation with source.
func (s *step) arrivesIn(frames []cstack.Frame) bool {
	top := frames[0]
	switch {
	case top.CFA > s.from.CFA:
		return true
	case top.CFA < s.from.CFA:
		body := top.Image.AfterPrologue(top.PC())
		if body != top.PC() {
			s.addGoal(goal{address: body, ends: true})
		}
		return body == top.PC()
	case s.kind == Out:
		return len(frames) <= s.callers
	case s.kind == OverLine: // Inlined calls are stepped over too.
		top = frames[max(len(frames)-1-s.callers, 0)]
	}
	return top.Image.StartsStatement(top.PC()) && (top.Line != s.from.Line || top.File != s.from.File)
}
