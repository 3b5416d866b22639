package core

// This file turns what the machine reports into events.

import (
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

func (t *Target) listener() vm.Listener {
	return vm.Listener{
		ClassLoaded:  t.classLoaded,
		FieldExposed: t.fieldExposed,
		Instruction:  t.instruction,
		Unwinding:    func(thread *vm.Thread, _ heap.Ref) { t.unwind(thread) },
		Thrown:       func(thread *vm.Thread, _ heap.Ref) { t.announce(Thrown, thread) },
		Uncovered:    func(thread *vm.Thread) { t.announce(Uncovered, thread) },
		ThreadEnded:  func(thread *vm.Thread) { t.announce(ThreadEnded, thread) },
		MainClass:    t.mainClassLoaded,

		Booted:         func(thread *vm.Thread) { t.announce(Booted, thread) },
		ClassPrepared:  func(c *vm.Class) { t.announceClass(ClassPrepared, c) },
		ClassRedefined: t.classRedefined,
		ClassUnloaded:  t.classUnloaded,
		ThreadStarted:  func(_, started *vm.Thread) { t.announce(ThreadStarted, started) },
		ThreadExited:   func(thread *vm.Thread) { t.announce(ThreadExited, thread) },

		Contended: func(thread *vm.Thread, object heap.Ref) {
			t.announceMonitor(Event{Kind: MonitorContended, Thread: thread}, object)
		},
		ContendedEntered: func(thread *vm.Thread, object heap.Ref) {
			t.announceMonitor(Event{Kind: MonitorEntered, Thread: thread}, object)
		},
		Waiting: func(thread *vm.Thread, object heap.Ref, timeout time.Duration) {
			if timeout == host.Forever {
				timeout = 0
			}
			t.announceMonitor(Event{Kind: MonitorWaiting, Thread: thread, Timeout: timeout}, object)
		},
		Waited: func(thread *vm.Thread, object heap.Ref, timedOut bool) {
			t.announceMonitor(Event{Kind: MonitorWaited, Thread: thread, TimedOut: timedOut}, object)
		},

		BetweenTurns: t.betweenTurns,
		Unrepeatable: t.History.Unrepeatable,
	}
}

// announce makes an event of a kind that has no site, if any request is for that kind.
func (t *Target) announce(kind Kind, thread *vm.Thread) {
	if t.wanted&kind != 0 {
		t.publish(NewEvent(kind, thread))
	}
}

func (t *Target) announceClass(kind Kind, c *vm.Class) {
	if t.wanted&kind != 0 {
		t.publish(&Event{Kind: kind, Thread: t.Machine.Current(), Class: c})
	}
}

func (t *Target) announceMonitor(about Event, object heap.Ref) {
	if t.wanted&about.Kind == 0 {
		return
	}
	e := new(about)
	e.Frame, _ = e.Thread.TopFrame()
	e.Monitor = t.ObjectIDOf(object)
	if e.Kind&(MonitorWaiting|MonitorWaited) != 0 {
		e.Class = t.Machine.ClassOf(object)
	}
	t.publish(e)
}

func (t *Target) publish(e *Event) {
	t.offerTo(e.Kind, e)
	t.conclude(e)
}

func (t *Target) classLoaded(c *vm.Class) {
	for _, r := range t.requests {
		r.place(c)
	}
}

// classRedefined finds the sites of each request in a class again. Those that were given to a request
// stay with their instructions, which is where the frames are that a step or a frame pop waits for.
func (t *Target) classRedefined(c *vm.Class, replaced vm.Replacements) {
	given := map[*Request][]Site{}
	for _, r := range t.requests {
		for _, at := range r.sites {
			if old, isReplaced := replaced[at.Method]; isReplaced {
				at.Method = old
			}
			if r.SitesIn == nil && at.Method != nil && at.Method.Class == c {
				given[r] = append(given[r], at)
			}
		}
	}
	t.forgetSitesIn(c)
	t.classLoaded(c)
	for _, r := range t.requests {
		r.AddSites(given[r])
	}
}

func (t *Target) classUnloaded(c *vm.Class) {
	t.forgetSitesIn(c)
	if c.File != nil && c.State != vm.Loaded {
		t.announceClass(ClassUnloaded, c)
	}
}

func (t *Target) fieldExposed(f *vm.Field) {
	for _, r := range t.requests {
		if r.SitesOfExposed != nil {
			r.AddSites(r.SitesOfExposed(f))
		}
	}
}

func (t *Target) mainClassLoaded(c *vm.Class) {
	t.History.Begin()
	t.announceClass(MainClassLoaded, c)
}

func (t *Target) betweenTurns(ended *vm.Thread) {
	t.History.BetweenTurns(ended)
	if t.wanted&BetweenTurns != 0 {
		t.publish(&Event{Kind: BetweenTurns, Thread: ended})
	}
}

func (t *Target) instruction(thread *vm.Thread, probed, stepped bool) {
	e := t.spare
	t.spare = nil
	if e == nil {
		e = new(Event)
	}
	*e = Event{Kind: Instruction, Thread: thread, Stepped: stepped}
	e.Frame, _ = thread.TopFrame()
	if probed {
		t.offerAt(e.Site(), e)
	}
	if e.Stepped {
		t.offerTo(Instruction, e)
	}
	if t.wanted&Exiting != 0 && e.AtExit() {
		t.offerTo(Exiting, e)
	}
	t.conclude(e)
	if len(e.Hits) == 0 {
		t.spare = e
	}
}

func (t *Target) unwind(thread *vm.Thread) {
	if len(t.probes) == 0 && t.wanted&Unwinding == 0 {
		return
	}
	e := NewEvent(Unwinding, thread)
	t.offerAt(Site{e.Frame.Method, ByException}, e)
	t.offerTo(Unwinding, e)
	t.offerTo(Exiting, e)
	t.conclude(e)
}

// HitsAt offers a stopped thread's instruction once more to the requests with a site there. The event
// is returned, and not queued.
func (t *Target) HitsAt(thread *vm.Thread) *Event {
	e := NewEvent(Instruction, thread)
	t.offerAt(e.Site(), e)
	return e
}

// OfferPresent makes the event of the moment at which the machine stands. It is for a machine that
// has been brought there with no requests in force.
func (t *Target) OfferPresent() {
	now := t.Machine.Moment()
	if now.IsBetweenTurns() {
		return
	}
	thread := t.Machine.Current()
	frame, hasFrames := thread.TopFrame()
	switch {
	case !hasFrames:
	case now.IsThrow():
		t.announce(Thrown, thread)
	case now.IsUnwinding():
		t.unwind(thread)
	case thread.Exception() == heap.Null && !frame.IsPreamble():
		t.instruction(thread, true, thread.IsStepped())
	}
}
