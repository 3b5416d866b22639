package core

import (
	"iter"
	"time"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// A Kind is a kind of event. Kinds are bits, so that a request can be for several.
type Kind uint32

// The kinds of event.
const (
	// Instruction comes before an instruction that has a probe or is being stepped. It is offered first
	// to the requests with a site there, and then, if it is stepped, to those for this kind.
	Instruction Kind = 1 << iota
	// Unwinding comes before an exception pops the top frame. It too goes first to the requests with a site.
	Unwinding
	// Exiting is no event of its own: a request for it is offered, last of all, the Instruction and
	// Unwinding events after which a frame pops.
	Exiting
	// Thrown comes in the frame that throws.
	Thrown
	// Uncovered comes when a frame that was given to vm.Frame.Watch is on top again.
	Uncovered
	// MainClassLoaded comes once the JDK has booted, before Class is initialised.
	MainClassLoaded
	// Booted comes once the JDK is up, before any of the program's classes is loaded.
	Booted
	// ClassPrepared comes when Class has been linked.
	ClassPrepared
	// ClassUnloaded comes when Class is gone. Only its names may be used.
	ClassUnloaded
	// ThreadStarted comes before Thread's first instruction.
	ThreadStarted
	// ThreadExited comes after its last, while it is still alive.
	ThreadExited
	// ThreadEnded comes when it no longer is.
	ThreadEnded
	// MonitorContended comes before Thread blocks to enter Monitor, and MonitorEntered once it has entered that.
	MonitorContended
	MonitorEntered
	// MonitorWaiting comes as Object.wait begins, and MonitorWaited as it ends. Class is the monitor's.
	MonitorWaiting
	MonitorWaited
	// BetweenTurns comes when no thread has the processor.
	BetweenTurns
)

// An Event is something that the program has done or is about to do. It is valid until the program runs again.
type Event struct {
	Kind   Kind
	Thread *vm.Thread
	// Frame is the thread's top frame. Its Method is nil if there is none.
	Frame vm.Frame
	// Stepped says that the instruction is announced for a step. A request at its site may set it.
	Stepped bool
	Class   *vm.Class
	// Monitor is an identity, since the collector may run before the machine stops. Timeout is zero for none.
	Monitor  ObjectID
	Timeout  time.Duration
	TimedOut bool
	// Hits lists the requests that have accepted the event, in order.
	Hits []*Request
}

// NewEvent makes an event in a thread's top frame.
func NewEvent(kind Kind, t *vm.Thread) *Event {
	frame, _ := t.TopFrame()
	return &Event{Kind: kind, Thread: t, Frame: frame}
}

// Site is the instruction of the event's frame.
func (e *Event) Site() Site { return Site{e.Frame.Method, e.Frame.Index} }

// Exception is the exception of a Thrown or Unwinding event, and otherwise null.
func (e *Event) Exception() heap.Ref {
	if e.Kind&(Thrown|Unwinding) == 0 {
		return heap.Null
	}
	return e.Thread.Exception()
}

// AtExit reports whether the event's frame pops next.
func (e *Event) AtExit() bool {
	return e.Kind == Unwinding || e.Kind == Instruction && e.Site().IsReturn()
}

// An Outcome is how a frame ends.
type Outcome struct {
	// Value is the result or the exception. Its Descriptor is "V" if there is neither.
	Value  inspect.Variable
	Thrown bool
}

// Outcome is what the event's frame is about to return or throw.
func (e *Event) Outcome() Outcome {
	if exception := e.Exception(); exception != heap.Null {
		return Outcome{Value: inspect.Reference(exception), Thrown: true}
	}
	result := classfile.ResultOf(e.Frame.Method.Descriptor)
	return Outcome{Value: inspect.Variable{Descriptor: result, Slot: e.Frame.ReturnValue().Slot}}
}

// Report has each request that accepted the event report it.
func (e *Event) Report() {
	for _, r := range e.Hits {
		r.Report(e)
	}
}

// HasEvents reports whether the queue has any.
func (t *Target) HasEvents() bool { return len(t.queue) > 0 }

// Events takes the events from the queue, oldest first.
func (t *Target) Events() iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for len(t.queue) > 0 {
			e := t.queue[0]
			t.queue = t.queue[1:]
			if !yield(e) {
				return
			}
		}
	}
}

// Divert hands accepted events to note, without queueing them or stopping, until the result is called.
func (t *Target) Divert(note func(*Event)) (end func()) {
	t.divert = note
	return func() { t.divert = nil }
}

// Offer offers one request an event that the client has made itself.
func (t *Target) Offer(e *Event, r *Request) {
	r.consider(e)
	t.conclude(e)
}

// conclude queues an event and stops the machine, if a request has accepted it.
func (t *Target) conclude(e *Event) {
	switch {
	case len(e.Hits) == 0:
	case t.divert != nil:
		t.divert(e)
	default:
		t.queue = append(t.queue, e)
		if e.Kind == Unwinding {
			t.unwinding = e.Thread
		}
		t.Machine.Stop()
	}
}

// ExitOf returns the event of a stopped thread whose top frame pops next, or else nil.
func (t *Target) ExitOf(thread *vm.Thread) *Event {
	if thread == t.unwinding {
		return NewEvent(Unwinding, thread)
	}
	e := NewEvent(Instruction, thread)
	if e.Frame.Method == nil || thread.Exception() != heap.Null || !e.AtExit() {
		return nil
	}
	return e
}
