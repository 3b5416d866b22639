package vm

// Each function here hands one event of Listener to the subscriptions.

import (
	"slices"
	"time"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

func (m *Machine) announceClassLoaded(c *Class) {
	for _, s := range m.lastingListeners() {
		if hear := s.listener.ClassLoaded; hear != nil {
			hear(c)
		}
	}
}

func (m *Machine) announceClassUnloaded(c *Class) {
	for _, s := range m.lastingListeners() {
		if hear := s.listener.ClassUnloaded; hear != nil {
			hear(c)
		}
	}
}

func (m *Machine) announceClassRedefined(c *Class, replaced Replacements) {
	for _, s := range m.lastingListeners() {
		if hear := s.listener.ClassRedefined; hear != nil {
			hear(c, replaced)
		}
	}
}

func (m *Machine) announceMethodPrepared(method *Method) {
	for _, s := range m.audience.all { // it may come in the middle of an instruction, where the log cannot be drained
		if hear := s.listener.MethodPrepared; hear != nil {
			hear(method)
		}
	}
}

func (m *Machine) announceFieldExposed(f *Field) {
	for _, s := range m.lastingListeners() {
		if hear := s.listener.FieldExposed; hear != nil {
			hear(f)
		}
	}
}

func (m *Machine) announceUnrepeatable(reason string) {
	for _, s := range m.lastingListeners() {
		if hear := s.listener.Unrepeatable; hear != nil {
			hear(reason)
		}
	}
}

func (m *Machine) announceMainClass(c *Class) {
	for _, s := range m.listeners() {
		if hear := s.listener.MainClass; hear != nil {
			hear(c)
		}
	}
}

func (m *Machine) announceTurnEnded(t *Thread, ticks int64) {
	for _, s := range m.listeners() {
		if hear := s.listener.TurnEnded; hear != nil {
			hear(t, ticks)
		}
	}
}

func (m *Machine) announceBetweenTurns(ended *Thread) {
	for _, s := range m.listeners() {
		if hear := s.listener.BetweenTurns; hear != nil {
			hear(ended)
		}
	}
}

func (m *Machine) announceIdle() {
	for _, s := range m.listeners() {
		if hear := s.listener.Idle; hear != nil {
			hear()
		}
	}
}

func (m *Machine) announceCollecting() {
	for _, s := range m.listeners() {
		if hear := s.listener.Collecting; hear != nil {
			hear()
		}
	}
}

func (m *Machine) announceCollected() {
	for _, s := range m.listeners() {
		if hear := s.listener.Collected; hear != nil {
			hear()
		}
	}
}

func (m *Machine) announceStopped() {
	for _, s := range m.listeners() {
		if hear := s.listener.Stopped; hear != nil {
			hear()
		}
	}
}

func (t *Thread) announceUncovered() {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Uncovered; hear != nil {
			hear(t)
		}
	}
}

func (t *Thread) announceThrown(exception heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Thrown; hear != nil {
			hear(t, exception)
		}
	}
}

func (t *Thread) announceCaught(exception heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Caught; hear != nil {
			hear(t, exception)
		}
	}
}

func (t *Thread) announceUnwinding(exception heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Unwinding; hear != nil {
			hear(t, exception)
		}
	}
}

func (t *Thread) announceThreadStarted(started *Thread) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.ThreadStarted; hear != nil {
			hear(t, started)
		}
	}
}

func (t *Thread) announceThreadEnding() {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.ThreadEnding; hear != nil {
			hear(t)
		}
	}
}

func (t *Thread) announceThreadEnded() {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.ThreadEnded; hear != nil {
			hear(t)
		}
	}
}

func (t *Thread) announceBlocked() {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Blocked; hear != nil {
			hear(t)
		}
	}
}

func (t *Thread) announceWoken() {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Woken; hear != nil {
			hear(t)
		}
	}
}

func (t *Thread) announceNotified(object heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Notified; hear != nil {
			hear(t, object)
		}
	}
}

func (t *Thread) announceLocked(f Frame, object heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Locked; hear != nil {
			hear(t, f, object)
		}
	}
}

func (t *Thread) announceUnlocked(f Frame, object heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Unlocked; hear != nil {
			hear(t, f, object)
		}
	}
}

func (t *Thread) announceAttempting(f Frame) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Attempting; hear != nil {
			hear(t, f)
		}
	}
}

func (t *Thread) announceExecuted(f Frame, thrown heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Executed; hear != nil {
			hear(t, f, thrown)
		}
	}
}

func (t *Thread) announceReturned(f Frame, result interp.Slot, thrown heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Returned; hear != nil {
			hear(t, f, result, thrown)
		}
	}
}

// announceInstruction tells each listener whether a probe of its own is among the given ones.
func (t *Thread) announceInstruction(probes []link.ProbeOwner, stepped bool) {
	for _, s := range t.machine.listeners() {
		probed := slices.Contains(probes, s.owner)
		if hear := s.listener.Instruction; hear != nil && (probed || stepped) {
			hear(t, probed, stepped)
		}
	}
}

// announceCalled reports whether any listener wants Returned.
func (t *Thread) announceCalled(f Frame) (wantsReturn bool) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Called; hear != nil && hear(t, f) {
			wantsReturn = true
		}
	}
	return wantsReturn
}

func (t *Thread) announceLogged(calls []LoggedCall) {
	for _, s := range t.machine.audience.present() {
		if hear := s.listener.Logged; hear != nil {
			hear(t, calls)
		}
	}
}

func (m *Machine) announceClassPrepared(c *Class) {
	for _, s := range m.listeners() {
		if hear := s.listener.ClassPrepared; hear != nil {
			hear(c)
		}
	}
}

func (t *Thread) announceBooted() {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Booted; hear != nil {
			hear(t)
		}
	}
}

func (t *Thread) announceThreadExited() {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.ThreadExited; hear != nil {
			hear(t)
		}
	}
}

func (t *Thread) announceContended(object heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Contended; hear != nil {
			hear(t, object)
		}
	}
}

func (t *Thread) announceContendedEntered(object heap.Ref) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.ContendedEntered; hear != nil {
			hear(t, object)
		}
	}
}

func (t *Thread) announceWaiting(object heap.Ref, timeout time.Duration) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Waiting; hear != nil {
			hear(t, object, timeout)
		}
	}
}

func (t *Thread) announceWaited(object heap.Ref, timedOut bool) {
	for _, s := range t.machine.listeners() {
		if hear := s.listener.Waited; hear != nil {
			hear(t, object, timedOut)
		}
	}
}
