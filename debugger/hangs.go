package debugger

import (
	"fmt"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
)

// The plain values that explain a hang. Their fields are API, though their package is not.
type (
	// A Finding is one hang.
	Finding = hang.Finding
	// A Cause is what has brought a finding about.
	Cause = hang.Cause
	// A Party is a thread in a finding or at a lock.
	Party = hang.Party
	// A Place is a line of code in a party's stack.
	Place = hang.Place
	// A Lock is a monitor or lock with its owners and waiters.
	Lock = hang.Lock
	// A ThreadGroup is threads in one state with equal stacks.
	ThreadGroup = hang.Group
)

// Hangs explains what is stuck: first what is certain, then suspicions. It does not run the program.
func (s *Session) Hangs() ([]Finding, error) {
	if err := s.alive(); err != nil {
		return nil, err
	}
	return s.watcher.Diagnose(true), nil
}

// Locks lists the locks that are awaited, and then the others that the program's code holds.
func (s *Session) Locks() ([]Lock, error) {
	if err := s.alive(); err != nil {
		return nil, err
	}
	return s.watcher.Locks(), nil
}

// ThreadGroups says what the threads hold and await. The selected thread is a group by itself.
func (s *Session) ThreadGroups() []ThreadGroup {
	if s.alive() != nil {
		return nil
	}
	return s.watcher.Groups(int(s.selected.Thread))
}

// Freeze keeps a thread from running, or lets it run again. When only frozen threads could go on,
// the program pauses.
func (s *Session) Freeze(id ThreadID, frozen bool) error {
	t, err := s.thread(id)
	if err == nil && t.Frozen() != frozen {
		s.steer(t, func(t *vm.Thread) { t.Freeze(frozen) })
	}
	return err
}

// RunNext makes a thread the first to run when the program goes on, thaws it and selects it.
func (s *Session) RunNext(id ThreadID) error {
	t, err := s.thread(id)
	if err != nil {
		return err
	}
	if t.State() != vm.Runnable {
		return fmt.Errorf("thread %s cannot run, since it %s", hang.ThreadName(t), s.watcher.Doing(t))
	}
	s.steer(t, func(t *vm.Thread) {
		t.Freeze(false)
		t.RunNext()
	})
	s.selected = FrameID{Thread: id}
	return nil
}

func (s *Session) watchForHangs() {
	options := hang.Options{Inspector: s.inspector, Source: s.sourceLines, OnHang: s.stopAtHang, OnFrozen: func() {
		if !s.backwards && !s.hasStop() {
			s.stop = &Stop{Reason: ReasonPause, ThreadID: s.threadToShow()}
			s.machine.Stop()
		}
	}}
	options.OnRacyLoop = func(warning string) {
		if !s.backwards && !s.options.Races {
			s.warn(warning)
		}
	}
	if s.watcher == nil {
		s.watcher = hang.Watch(s.machine, options)
	} else {
		s.watcher.SetOptions(options)
	}
}

func (s *Session) stopAtHang() {
	if s.backwards || s.hasStop() {
		return
	}
	findings := s.watcher.Diagnose(false)
	if len(findings) > 0 {
		s.stop = &Stop{Reason: ReasonHang, ThreadID: ThreadID(findings[0].Parties[0].ThreadID), Findings: findings}
		s.machine.Stop()
	}
}

// explainStop adds the suspicions to a pause, and at a hang selects the frame of the user's own code.
func (s *Session) explainStop(stop *Stop) {
	switch stop.Reason {
	case ReasonPause, ReasonEnd:
		findings := s.watcher.Diagnose(true)
		if len(findings) > 0 {
			stop.Findings = findings
		}
	case ReasonRace:
		s.selectCaller(stop)
	case ReasonHang:
		if at := stop.Findings[0].Parties[0].At; at != nil {
			s.selected.Depth = at.Depth
			frame, _ := s.Frame(s.selected) // the finding has just seen it
			stop.Frame = &frame
		}
	}
}

func (s *Session) sourceLines(file linemap.File) []string {
	if source := s.catalog.Source(file); source != nil {
		return source.Lines
	}
	return nil
}

// findingsAsText follows the thread dump that a tool has asked for.
func (s *Session) findingsAsText() (text string) {
	for _, finding := range s.watcher.Diagnose(true) {
		text += fmt.Sprintf("vmdbg finds %s: %s\n", finding.Kind, Escape(finding.Summary))
	}
	return text
}
