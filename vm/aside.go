package vm

// A debugger calls methods aside from the program. The work is done by a stand-in: a thread with a
// stack of its own that borrows a stopped thread's java.lang.Thread, monitors and unfinished class
// initialisations. So the stopped thread's frames, ticks and wait stay exactly as they are, even if
// it is blocked, throwing or out of stack. No other thread runs meanwhile.
//
// Work that cannot finish is abandoned in ways that let Java's own cleanup run. A parked stand-in is
// interrupted, since java.util.concurrent unlinks its waiters only then. Otherwise it is thrown an
// Error, so that finally blocks release their locks. If it outlasts several of those, its frames go.

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	// asideIOPatience is how long a stand-in waits for the outside world.
	asideIOPatience = time.Second
	// An abandoned stand-in is told so mostAbandons times, and gets cleanupQuanta after each.
	mostAbandons  = 8
	cleanupQuanta = 10
)

// The ways in which work aside ends early, besides WouldBlock, Thrown and its context's error.
var (
	ErrOverBudget = errors.New("the budget is used up")
	ErrHalted     = errors.New("the program has ended")
)

// WouldBlock is work aside that needed another thread, or time, to go on.
type WouldBlock struct{ Wait Wait }

func (WouldBlock) Error() string { return "it would block" }

type aside struct {
	*Thread  // the stand-in
	done     bool
	thrown   heap.Ref
	abandons int
	why      error       // it was abandoned
	awaited  heap.Handle // the object of a WouldBlock
}

// Aside runs Java in the name of a stopped thread, for at most budget ticks and without breakpoints.
// It may be called from a listener. Like an instruction, work is tried until it returns nil or throws.
// Objects may move.
func (t *Thread) Aside(ctx context.Context, budget int64, work func(standIn *Thread) error) (err error) {
	m := t.machine
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			m.fail(m.newFault(cause))
			err = m.failure
		}
	}()
	a := &aside{Thread: t.newStandIn(), awaited: m.Heap.NewHandle(heap.Null)}
	defer m.Heap.FreeHandle(a.awaited)
	a.next = func(standIn *Thread) (err error) {
		if a.why == nil {
			err = work(standIn)
		}
		if err == nil {
			a.finish(heap.Null)
		}
		return err
	}
	a.escaped = func(_ *Thread, exception heap.Ref) error {
		a.finish(exception)
		return nil
	}
	defer a.takeOver(t)()
	a.drive(ctx, budget)
	var blocked WouldBlock
	switch {
	case m.exited:
		return errors.Join(ErrHalted, m.failure)
	case errors.As(a.why, &blocked):
		blocked.Wait.Object = m.Heap.Get(a.awaited)
		return blocked
	case a.why == nil && a.thrown != heap.Null:
		return Thrown{a.thrown}
	}
	return a.why
}

func (t *Thread) newStandIn() *Thread {
	standIn := t.machine.allocateThread(t.ID, t.Daemon)
	standIn.owner = t.owner
	standIn.object = t.object
	standIn.standsIn = true
	return standIn
}

func (a *aside) finish(thrown heap.Ref) {
	a.done = true
	a.thrown = thrown
	a.machine.stopped = true
}

// takeOver gives the machine to the stand-in, and returns the function that gives it back.
func (a *aside) takeOver(t *Thread) (giveBack func()) {
	m := a.machine
	wasAside := m.audience.aside
	current := m.current
	stopped := m.stopped
	ticks := m.context.Ticks
	wasInterrupted := t.isInterrupted()
	var clock time.Duration
	if m.seeded != nil {
		clock = m.seeded.clock
	}
	alarm, granted := m.alarm, m.granted
	m.audience.aside = true
	m.held = 0
	m.singleStepping = false
	m.threads = append(slices.Clone(m.threads), a.Thread)
	t.handOver(a.Thread)
	m.switchTo(a.Thread)
	return func() {
		a.state = Ended
		m.threads = slices.DeleteFunc(slices.Clone(m.threads), func(other *Thread) bool { return other == a.Thread })
		m.Space.Stacks.Free(a.stack.start)
		a.handOver(t)
		m.switchTo(current)
		current.Touch()
		m.audience.aside = wasAside
		m.stopped = stopped || m.exited
		m.context.Ticks = ticks
		m.alarm = alarm
		m.granted = granted
		if m.seeded != nil {
			m.seeded.clock = clock
		}
		t.setStatus(statusAlive | t.Wait.status())
		switch {
		case a.why != nil:
			m.Known.ThreadInterrupted.Set(t.Object(), interp.BoolSlot(wasInterrupted))
		case t.isInterrupted() && !wasInterrupted:
			t.Interrupt()
		case a.permit:
			t.Unpark()
		}
	}
}

// handOver passes on all that the thread owns.
func (t *Thread) handOver(successor *Thread) {
	t.machine.numbered[t.number()] = successor
	for _, mon := range t.machine.monitors.all {
		if mon.owner == t && mon.count > 0 {
			mon.owner = successor
		}
	}
	for _, running := range t.machine.initializations {
		if running.thread == t {
			running.thread = successor
		}
	}
}

func (a *aside) drive(ctx context.Context, budget int64) {
	for !a.done && !a.machine.exited {
		if a.Heap.Spilled() {
			a.machine.Collect(a.Heap.NextDepth(0))
		}
		a.machine.stopped = false
		a.machine.setTicks(Quantum)
		a.run()
		if a.Wait.Kind == WaitIO && a.why == nil {
			a.awaitIO(ctx)
		}
		budget -= Quantum - max(a.context.Ticks, 0)
		switch {
		case a.done || a.machine.exited:
			continue
		case a.why == nil && ctx.Err() != nil:
			a.abandon(ctx.Err())
		case a.state == Blocked:
			a.abandon(WouldBlock{a.Wait})
		case budget < 0:
			a.abandon(ErrOverBudget)
		default:
			continue
		}
		budget = cleanupQuanta * Quantum
	}
}

func (a *aside) awaitIO(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, asideIOPatience)
	defer cancel()
	for a.machine.runPosted(); a.state == Blocked; a.machine.runPosted() {
		if a.machine.admitOne() {
			continue
		}
		select {
		case <-a.machine.host.Doorbell():
		case <-ctx.Done():
			a.machine.Unrepeatable("a call in an expression has waited in vain for the outside world")
			return
		}
	}
	a.machine.ready.remove(a.Thread)
}

func (a *aside) abandon(why error) {
	wait := a.Wait
	a.abandons++
	if a.why == nil {
		a.why = why
		a.Heap.Set(a.awaited, wait.Object)
		if wait.Kind == WaitPark {
			a.Heap.Set(a.awaited, a.RefField(a.Object(), "parkBlocker"))
		}
	}
	a.unblock()
	switch {
	case a.abandons > mostAbandons || wait.IO.InC:
		a.dropFrames()
	case wait.Kind == WaitPark && a.abandons == 1:
		a.Known.ThreadInterrupted.Set(a.Object(), interp.BoolSlot(true))
	case wait.Kind == WaitPark:
		a.raise(a.leaveLockQueue())
	default:
		a.raise(a.throwAbandoned())
	}
}

func (t *Thread) throwAbandoned() error {
	return t.Throw("java/lang/Error", "the debugger has abandoned this call")
}

func (a *aside) unblock() {
	if a.Wait.Kind == WaitMonitor {
		mon := a.machine.inflate(a.Wait.Object)
		mon.entering = slices.DeleteFunc(mon.entering, func(t *Thread) bool { return t == a.Thread })
		a.machine.deflateIfIdle(mon)
	}
	a.machine.timers.remove(a.Thread)
	a.state = Runnable
	a.Wait = Wait{}
}

// leaveLockQueue abandons a wait that ignores interrupts. Lock.lock must give up its place in the
// queue first, or the threads that queue behind it would never be woken.
func (a *aside) leaveLockQueue() error {
	a.SetRefField(a.Object(), "parkBlocker", heap.Null)
	for f := range a.Frames() {
		cancel := f.Method.Class.DeclaredMethod("cancelAcquire", "")
		if cancel != nil && cancel.Class.IsTrusted() && f.Method.Name == "acquire" && f.Method.Layout.ArgSlots > 3 {
			args := []interp.Slot{*f.Local(0), *f.Local(1), interp.BoolSlot(false), interp.BoolSlot(false)}
			return a.upcall(Reflective, cancel, args, func(t *Thread, _ interp.Slot, _ heap.Ref) error { return t.throwAbandoned() })
		}
	}
	return a.throwAbandoned()
}

// dropFrames ends the stand-in without running its handlers, and leaves the monitors that it entered.
func (a *aside) dropFrames() {
	for a.catchers = nil; a.top != 0; {
		if a.exception == heap.Null {
			a.raise(a.throwAbandoned())
		}
		frame := a.topFrame()
		for _, local := range frame.blockLocks() {
			_ = a.Unlock(frame.Local(local).Ref()) // it may have left it already
		}
		a.nextHandler = len(frame.Method.Handlers())
		if err := a.unwind(); err != nil {
			a.raise(err)
		}
	}
	a.finish(heap.Null)
}

// CallAside is Aside for one call. It initialises the method's class, and only then asks for the
// arguments, since they may move. With virtual, the receiver's class selects the method.
func (t *Thread) CallAside(ctx context.Context, budget int64, method *Method, virtual bool, args func() []interp.Slot) (result interp.Slot, err error) {
	returned := false
	err = t.Aside(ctx, budget, func(t *Thread) (err error) {
		if returned {
			return nil
		}
		if method.IsStatic() {
			err = t.Initialize(method.Class)
		} else if virtual {
			method, err = t.Select(t.ClassOf(args()[0].Ref()), method)
		}
		if err != nil {
			return err
		}
		return t.upcall(Reflective, method, args(), onSuccess(func(t *Thread, value interp.Slot) error {
			result = value
			returned = true
			t.machine.setTicks(Quantum) // so that nothing collects before the caller has the result
			return nil
		}))
	})
	return result, err
}
