package jdwp

import (
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A thread is what the server knows of a java.lang.Thread, which need not be alive.
type thread struct {
	id       core.ObjectID
	suspends int
	// generation counts its resumptions. A frame's ID holds it, and so is valid for one suspension.
	generation uint32
	// atEvent says that an event has suspended it. Only then can it call a method.
	atEvent  bool
	invoking bool
	owed     owed
}

// A threadTable counts suspensions. It has an entry only for the threads that the debugger or an event
// has singled out, so suspending everything costs the same however many threads there are.
type threadTable struct {
	target *core.Target
	known  map[core.ObjectID]*thread
	// all is the count of every live thread without an entry, and of those that start.
	all         int
	frozen      bool // Some threads may be.
	invocations int  // under way
	lifetimes   *core.Request
}

// follow makes the machine return when a thread starts that may have to be frozen, and drops the
// entries of those that end.
func (tt *threadTable) follow() {
	tt.lifetimes = tt.target.Add(&core.Request{
		On: core.ThreadStarted | core.ThreadEnded,
		Accept: func(e *core.Event) bool {
			if e.Kind == core.ThreadEnded && len(tt.known) > 0 {
				delete(tt.known, tt.target.ObjectIDOf(e.Thread.Object()))
			}
			return e.Kind == core.ThreadStarted && tt.anySuspended()
		},
		Report: func(*core.Event) {},
	})
}

// of returns the entry of a java.lang.Thread, and makes it if need be.
func (tt *threadTable) of(object heap.Ref) *thread {
	id := tt.target.ObjectIDOf(object)
	if tt.known[id] == nil {
		tt.known[id] = &thread{id: id, suspends: tt.count(object)}
	}
	return tt.known[id]
}

// count is the suspend count of a java.lang.Thread.
func (tt *threadTable) count(object heap.Ref) int {
	if th := tt.known[tt.target.ObjectIDOf(object)]; th != nil {
		return th.suspends
	}
	if object == heap.Null || tt.target.Machine.ThreadOf(object) != nil {
		return tt.all
	}
	return 0
}

// live is the machine's thread for an entry, or nil.
func (tt *threadTable) live(th *thread) *vm.Thread {
	object, err := tt.target.Object(th.id)
	if err != nil {
		return nil
	}
	return tt.target.Machine.ThreadOf(object)
}

func (th *thread) resume() {
	if th.suspends == 0 {
		return
	}
	th.suspends--
	if th.suspends == 0 {
		th.generation++
		th.atEvent = false
	}
}

func (tt *threadTable) suspendAll() {
	tt.all++
	for _, th := range tt.known {
		th.suspends++
	}
}

func (tt *threadTable) resumeAll() {
	tt.all = max(tt.all-1, 0)
	for _, th := range tt.known {
		th.resume()
	}
}

// anyLive reports whether a live thread's entry passes a test.
func (tt *threadTable) anyLive(test func(*thread) bool) bool {
	for _, th := range tt.known {
		if test(th) && tt.live(th) != nil {
			return true
		}
	}
	return false
}

func (tt *threadTable) anySuspended() bool {
	return tt.all > 0 || tt.anyLive(func(th *thread) bool { return th.suspends > 0 })
}

func (tt *threadTable) allSuspended() bool {
	return tt.all > 0 && !tt.anyLive(func(th *thread) bool { return th.suspends == 0 })
}

// freeze keeps the suspended threads from running, and lets the others run.
func (tt *threadTable) freeze() {
	wasFrozen := tt.frozen
	tt.frozen = tt.anySuspended()
	if !tt.frozen && !wasFrozen {
		return
	}
	for _, t := range tt.target.Machine.Threads() {
		t.Freeze(tt.count(t.Object()) > 0)
	}
}

// releaseAll resumes every thread, however often it was suspended.
func (tt *threadTable) releaseAll() {
	tt.lifetimes.Remove()
	tt.all = 0
	clear(tt.known)
	tt.freeze()
}
