package debugger

// A step asks the machine to announce the instructions of its thread's frames up to some height, and
// decides at each one whether it has arrived. Frames above that height run at full speed, so a step
// over a call costs nothing, however long the call is.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// patience is how many of the library's instructions a step into a line watches one by one. After
// that it pays to put a probe on each of the program's methods, and to let the library run.
const patience = 200_000

type step struct {
	kind   StepKind
	thread *vm.Thread
	left   int

	// Where the current one of the steps began.
	method    *vm.Method
	height    vm.Height
	line      int
	inLibrary bool

	// accepts is set in a search of history, which hears of every instruction at which a step could end.
	accepts func(vm.Frame) bool

	passed  int      // instructions at which it could not stop
	entries []*probe // not nil once it has lost patience

	exits  []*probe // of the frame that it steps out of
	ending *Stop    // how that frame has ended: only the value and whether it was thrown
}

// Step takes count steps in the selected thread. Any other stop ends them early. If the thread ends
// first, the program runs on.
func (s *Session) Step(ctx context.Context, kind StepKind, count int) (*Stop, error) {
	if kind < StepInstruction || kind > StepOut || count < 1 {
		return nil, fmt.Errorf("cannot take %d steps of kind %d", count, kind)
	}
	from := s.selected
	if kind != StepOut {
		from.Depth = 0
	}
	t, frame, err := s.frame(from)
	if err != nil {
		return nil, err
	}
	s.step = &step{kind: kind, thread: t, left: count}
	s.beginStep(frame)
	return s.run(ctx)
}

func (s *Session) beginStep(from vm.Frame) {
	st := s.step
	s.removeProbes(slices.Concat(st.entries, st.exits))
	*st = step{
		kind: st.kind, thread: st.thread, left: st.left,
		method: from.Method, height: from.Height, line: from.Line(), inLibrary: !s.isOwn(from.Method),
	}
	switch st.kind {
	case StepInstruction, StepLine:
		st.thread.Step(vm.AnyHeight)
	case NextInstruction, NextLine:
		st.thread.Step(from.Height)
	case StepOut:
		s.watchEnd(from)
		st.stepBelow(from.Height, func(*vm.Method) bool { return true })
	}
}

// stepBelow lets everything run down to the newest suitable frame under a height, or for good if there is none.
func (st *step) stepBelow(height vm.Height, suits func(*vm.Method) bool) {
	for f := range st.thread.Frames() {
		if f.Height < height && suits(f.Method) {
			st.thread.Step(f.Height)
			return
		}
	}
	st.thread.Step(0)
}

func (s *Session) endStep() {
	if s.step != nil {
		s.step.thread.Step(0)
		s.removeProbes(slices.Concat(s.step.entries, s.step.exits))
		s.step = nil
	}
}

// advance takes the step to an announced instruction.
func (s *Session) advance(e *event) {
	st := s.step
	if !s.arrives(e.frame) {
		return
	}
	if st.accepts != nil {
		e.stopFor(ReasonStep)
	} else if st.left--; st.left > 0 {
		s.beginStep(e.frame)
	} else if stop := e.stopFor(ReasonStep); stop.Reason == ReasonStep && st.ending != nil {
		stop.Value, stop.ByException = st.ending.Value, st.ending.ByException
	}
}

func (s *Session) arrives(f vm.Frame) bool {
	st := s.step
	if st.kind == StepOut && st.accepts == nil {
		s.noteReturn(f)
	}
	switch {
	case st.kind == StepInstruction || st.kind == NextInstruction:
		return f.Method.Code != nil
	case !s.suitsStep(f.Method):
		s.pass(f)
		return false
	case st.kind == StepOut:
		return true
	}
	if st.entries != nil { // perhaps a callee of the frame that was being watched
		st.thread.Step(f.Height)
	}
	if st.accepts != nil {
		return st.accepts(f)
	}
	line := f.Line()
	if line < 0 { // generated code may begin with a prologue that has no line
		return len(f.Method.Code.Lines()) == 0
	}
	return f.Height != st.height || f.Method != st.method || line != st.line
}

// suitsStep reports whether a step by lines, or out of a frame, may end in a method.
func (s *Session) suitsStep(m *vm.Method) bool {
	if s.step.inLibrary || s.step.kind == StepOut {
		return !isGlue(m)
	}
	return s.isOwn(m)
}

// pass goes through a frame in which the step cannot end.
func (s *Session) pass(f vm.Frame) {
	st := s.step
	if st.passed++; st.kind == StepLine && st.passed < patience || st.kind != StepLine && st.accepts != nil {
		return
	}
	st.stepBelow(f.Height, s.suitsStep)
	if st.kind == StepLine && st.entries == nil {
		st.entries = []*probe{}
		for _, c := range s.machine.Classes() {
			s.watchEntries(c)
		}
	}
}

func (s *Session) watchEntries(c *vm.Class) {
	st := s.step
	enter := func(e *event) { e.stepped = e.stepped || e.thread == st.thread }
	for i := range c.Methods {
		if m := &c.Methods[i]; s.isOwn(m) {
			st.entries = append(st.entries, s.addProbes([]site{{m, 0}}, enter)...)
		}
	}
}

// watchEnd prepares to learn how the frame that the step leaves will end. A result is normally read
// from the caller's operand stack, which costs a recursive method nothing. Only where the machine
// itself made the call does that take probes.
func (s *Session) watchEnd(from vm.Frame) {
	t := s.step.thread
	if t.Exception() == heap.Null || t == s.unwinding {
		if e := newEvent(t, t.Exception()); e.atExit() {
			s.noteEnd(e)
		}
	}
	if from.IsUpcall() {
		s.step.exits = s.addProbes(exitsOf(from.Method), s.noteEnd)
	}
}

// noteEnd is told of frames that are about to pop.
func (s *Session) noteEnd(e *event) {
	if st := s.step; st.kind == StepOut && st.accepts == nil && st.ending == nil && e.thread == st.thread && e.frame.Height == st.height {
		st.ending = new(Stop)
		s.addOutcome(st.ending, e)
	}
}

// noteReturn is told of the frames under the one that the step has left.
func (s *Session) noteReturn(caller vm.Frame) {
	st := s.step
	if st.ending != nil {
		return
	}
	st.ending = new(Stop)
	operands, result := caller.Operands(), classfile.ResultOf(st.method.Descriptor)
	if slots := classfile.Slots(result); slots > 0 && len(operands) >= slots {
		if top := operands[len(operands)-slots]; top.Kind == bytecode.KindOf(result) {
			st.ending.Value = new(s.value(inspect.Variable{Descriptor: result, Slot: top.Slot}))
		}
	}
}

// isGlue reports whether a method has no source line that anyone wrote.
func isGlue(m *vm.Method) bool {
	return m.Code == nil || m.Hidden || m.Flags.Has(classfile.Bridge) ||
		m.Flags.Has(classfile.Synthetic) && strings.HasPrefix(m.Name, "access$") ||
		m.Class.Super != nil && m.Class.Super.Name == "java/lang/reflect/Proxy"
}

// isOwn reports whether a method is the program's own code.
func (s *Session) isOwn(m *vm.Method) bool {
	return m.Class.Loader != s.machine.Boot && !isGlue(m) && !s.catalog.inLibrary(m.Class.Name)
}
