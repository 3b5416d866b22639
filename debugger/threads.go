package debugger

import (
	"fmt"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func (s *Session) thread(id ThreadID) (*vm.Thread, error) {
	if err := s.alive(); err != nil {
		return nil, err
	}
	if _, ok := s.unattached(id); ok {
		return nil, errNoJavaFrames
	}
	t := s.target.Thread(core.ThreadID(id))
	if t == nil {
		return nil, fmt.Errorf("there is no thread %d", id)
	}
	return t, nil
}

// Threads lists the live threads, oldest first, and then those that only C knows.
func (s *Session) Threads() (threads []Thread) {
	if s.alive() != nil {
		return nil
	}
	for _, t := range s.machine.Threads() {
		threads = append(threads, s.describeThread(t))
	}
	return append(threads, s.unattachedThreads()...)
}

// Thread describes one live thread.
func (s *Session) Thread(id ThreadID) (Thread, error) {
	if thread, ok := s.unattached(id); ok {
		return s.describeUnattached(thread), nil
	}
	t, err := s.thread(id)
	if err != nil {
		return Thread{}, err
	}
	return s.describeThread(t), nil
}

func (s *Session) describeThread(t *vm.Thread) Thread {
	described := Thread{ID: ThreadID(t.ID), Name: inspect.ThreadName(t), Daemon: t.Daemon, Frozen: t.Frozen(), Frame: s.describeTop(t)}
	described.State, described.WaitsFor = s.stateOf(t)
	return described
}

// lockName names a monitor: by its object, or as Ledger.class if a static method has locked it.
func (s *Session) lockName(object heap.Ref) string {
	if s.machine.ClassOf(object).Name == "java/lang/Class" {
		return symbols.SimpleName(s.inspector.Summary(object)) + ".class"
	}
	return s.inspector.Name(object)
}

// stateOf gives the State and WaitsFor of a Thread.
func (s *Session) stateOf(t *vm.Thread) (state, waitsFor string) {
	wait := t.Wait
	switch wait.Kind {
	case vm.WaitMonitor:
		waitsFor = "monitor of " + s.lockName(wait.Object)
		if owner := s.machine.MonitorOwner(wait.Object); owner != nil {
			waitsFor += ", held by " + inspect.ThreadName(owner)
		}
		return "blocked", waitsFor
	case vm.WaitClass:
		return "blocked", "initialisation of " + inspect.UTF8(wait.Class.JavaName())
	case vm.WaitNotify:
		return "waiting", "notify on " + s.lockName(wait.Object)
	case vm.WaitPark:
		if blocker := s.machine.RefField(t.Object(), "parkBlocker"); blocker != heap.Null {
			return "waiting", "parked on " + s.inspector.Name(blocker)
		}
		return "waiting", "parked"
	case vm.WaitIO:
		return "waiting", wait.IO.Description
	case vm.WaitCarrier:
		return "waiting", "a carrier"
	case vm.WaitReferences:
		return "waiting", "the collector"
	case vm.WaitSleep:
		return "sleeping", ""
	}
	if t == s.machine.Current() {
		return "running", ""
	}
	return "runnable", ""
}

// threadToShow chooses among the threads of a paused program: one that has the program's own code
// on its stack, above all if it can run. Among equals, the selection stays.
func (s *Session) threadToShow() (best ThreadID) {
	bestScore := -1
	for _, t := range s.machine.Threads() {
		own := s.hasOwnCode(t)
		score := 0
		for _, merit := range []bool{own, own && t.State() == vm.Runnable, ThreadID(t.ID) == s.selected.Thread, !t.Daemon} {
			score *= 2 // Each merit outweighs all later ones.
			if merit {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = ThreadID(t.ID), score
		}
	}
	return best
}

func (s *Session) hasOwnCode(t *vm.Thread) bool {
	for f := range t.Frames() {
		if s.symbols.IsOwn(f.Method) {
			return true
		}
	}
	return false
}
