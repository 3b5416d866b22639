package debugger

// Under vmdbg attach, a session only borrows its program from a run. Close then gives the program
// back, in its present and with nothing of the session's left on it.

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/vm"
)

var errBorrowed = errors.New("an attached program cannot be restarted; rev continue goes back to where its history begins")

// A loan is what a session must know to give a program back.
type loan struct {
	*boot.Loan
	// endJournal is nil if the run keeps a history of its own.
	endJournal func()
	arrived    bool // The first stop has been made.
}

// borrow begins a process with a program that a run has paused.
func (s *Session) borrow(run *boot.Handover) {
	p := &process{runtime: run.Runtime, inspector: run.Inspector, history: run.History, watcher: run.Watcher, loan: &loan{Loan: run.Loan}}
	machine := run.Runtime.Machine
	if p.history != nil {
		p.history.Unfollow()
	} else {
		p.loan.endJournal = run.Runtime.KeepJournal()
		p.history = rewind.New(machine, p.inspector, cmp.Or(s.options.HistoryBudget, rewind.DefaultBudget))
	}
	if run.Loan.Test == nil { // A test JVM writes its build's protocol. The build shows what the tests print.
		machine.Host().CopyOutput(s.options.Stdout, s.options.Stderr)
	}
	s.connect(p)
	switch {
	case run.Loan.Main != nil:
		p.history.Begin()
		p.loan.arrived = true // It comes by itself, at main's entry.
		s.launch(&core.Event{Class: run.Loan.Main})
	case run.History == nil:
		p.history.BeginLate("the debugger was attached then")
		fallthrough
	default:
		p.launched = true
		s.armBreakpoints()
	}
	s.publish(Starting, nil)
}

// stopOnArrival makes the first stop of a borrowed program where that stands.
func (s *Session) stopOnArrival() {
	if s.loan == nil || s.loan.arrived {
		return
	}
	s.loan.arrived = true
	if test := s.loan.Test; test != nil {
		s.stop = &Stop{Reason: ReasonEntry, ThreadID: ThreadID(core.ThreadIDOf(test))}
		return
	}
	s.stopAtHang()
	if s.stop == nil {
		s.stop = &Stop{Reason: ReasonPause, ThreadID: s.threadToShow()}
	}
}

// giveBack is endProcess for a borrowed program.
func (s *Session) giveBack() error {
	s.StopTrace()
	s.code.stepper.release()
	s.target.Close()
	s.runtime.C.Leave()
	s.history.Restored = nil
	s.watcher.SetOptions(hang.Options{Inspector: s.inspector})
	s.machine.Host().CopyOutput(nil, nil)
	s.machine.ForgetWatchers()

	err := s.history.RunTo(context.Background(), s.history.Present())
	s.history.CatchUp()
	for _, t := range s.machine.Threads() {
		if t.Frozen() {
			s.steer(t, func(t *vm.Thread) { t.Freeze(false) })
		}
	}
	if s.loan.endJournal == nil {
		if s.history.HasChanges() { // Only this session could make them again.
			s.history.BeginLate("an earlier session has changed the program or called a method in it")
		}
		s.history.Follow()
	} else {
		err = errors.Join(err, s.history.End())
		s.loan.endJournal()
	}
	s.process = nil
	return err
}

// armAssertions has the failure of a test stop the program where it is thrown. The framework's own
// passing on of it, once the project's code is off the stack, does not.
func (s *Session) armAssertions() {
	if s.loan == nil || s.loan.Test == nil {
		return
	}
	isAssertion := descendantsOf("java.lang.AssertionError")
	s.target.Add(&core.Request{
		On: core.Thrown,
		Accept: func(e *core.Event) bool {
			if s.passUncaught || !isAssertion(s.machine.ClassOf(e.Exception())) || s.throws.isReported(s.target, e) {
				return false
			}
			_, inProject := s.projectDepth(e.Thread)
			return inProject
		},
		Report: func(*core.Event) { s.stopFor(ReasonException) },
	})
}

// selectProjectFrame passes over the frames of the assertion library, at a throw in a test.
func (s *Session) selectProjectFrame(stop *Stop) {
	if s.loan == nil || s.loan.Test == nil || stop.Reason != ReasonException {
		return
	}
	t, err := s.thread(stop.ThreadID)
	if err != nil {
		return
	}
	if depth, ok := s.projectDepth(t); ok {
		s.selected.Depth = depth
		frame, _ := s.Frame(s.selected) // It has just been found.
		stop.Frame = &frame
	}
}

// projectDepth finds the newest frame whose class the build has compiled, and so lies in a folder.
func (s *Session) projectDepth(t *vm.Thread) (depth int, ok bool) {
	for f := range t.Frames() {
		if s.symbols.IsOwn(f.Method) {
			origin := s.catalog.Origin(f.Method.Class.Name)
			if origin != "" && !strings.HasSuffix(origin, ".jar") {
				return depth, true
			}
		}
		depth++
	}
	return 0, false
}
