package vm

import (
	"time"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
)

// WaitKind is the primitive in which a thread is blocked.
type WaitKind uint8

// The ways to be blocked.
const (
	NotWaiting     WaitKind = iota
	WaitMonitor             // to enter Object's monitor
	WaitNotify              // in Object.wait
	WaitPark                // in LockSupport.park
	WaitSleep               // in Thread.sleep
	WaitClass               // for another thread to initialise Class
	WaitIO                  // for the outside world
	WaitReferences          // for the collector: the JDK's reference handler, or the thread that reports collections
	WaitCarrier             // a virtual thread, while pinned ones have all carriers
)

// Wait says what a blocked thread waits for.
type Wait struct {
	Kind   WaitKind
	Object heap.Ref
	Class  *Class
	IO     IOWait
	// Deadline is on the clock of Machine.Nanotime, if Timed.
	Deadline int64
	Timed    bool
}

// IOWait describes a wait for the outside world.
type IOWait struct {
	Description string // such as "read from socket 127.0.0.1:5→127.0.0.1:6"
	FD          host.FD
	HasFD       bool
	Timed       bool
	InC         bool // the thread is running a JNI library's code
}

func (w *Wait) status() int32 {
	duration := int32(statusWaiting | statusIndefinite)
	if w.Timed {
		duration = statusWaiting | statusTimed
	}
	switch w.Kind {
	case WaitMonitor:
		return statusBlocked
	case WaitNotify:
		return duration | statusInWait
	case WaitPark:
		return duration | statusParked
	case WaitSleep:
		return duration | statusSleeping
	}
	return statusRunnable
}

// within limits a wait, unless timeout is host.Forever.
func (m *Machine) within(w Wait, timeout time.Duration) Wait {
	const century = 100 * 365 * 24 * time.Hour
	if timeout != host.Forever {
		w.Deadline = m.readNanotime() + int64(min(timeout, century))
		w.Timed = true
	}
	return w
}

// block takes the thread off the processor. When it is woken it tries its instruction again.
func (t *Thread) block(w Wait) error {
	if t.mount == mounted && t.state == Runnable {
		t.leaveCarrier(w.Kind)
	}
	t.state = Blocked
	t.Wait = w
	t.countWait()
	t.announceBlocked()
	t.setStatus(statusAlive | w.status())
	if w.Timed {
		t.machine.timers.add(t)
		t.TimedWaits++
	} else if w.Kind != WaitMonitor {
		t.TimedWaits = 0
	}
	return errNotYet
}

func (t *Thread) wake() {
	if t.state != Blocked {
		return
	}
	t.announceWoken()
	t.TimeWait()
	t.machine.timers.remove(t)
	t.state = Runnable
	t.Wait = Wait{}
	t.setStatus(statusAlive | statusRunnable)
	t.machine.noteReady(t, false)
	if !t.frozen {
		t.machine.ready.Push(t)
	}
	if t.mount == pinned {
		t.unpin()
	}
}

// cutShort ends a wait by timeout or interrupt.
func (t *Thread) cutShort() {
	if t.Wait.Kind == WaitNotify {
		t.leaveWaitSet()
	}
	t.wake()
}

// Interrupt wakes the thread if its wait is one that an interrupt ends. The flag itself is Java's.
func (t *Thread) Interrupt() {
	t.Unpark()
	if t.Wait.Kind == WaitNotify || t.Wait.Kind == WaitSleep {
		t.cutShort()
	}
}

func (t *Thread) isInterrupted() bool { return t.Known.ThreadInterrupted.Get(t.Object()) != 0 }

// checkInterrupt clears the interrupt flag and throws, if that was set.
func (t *Thread) checkInterrupt(message string) error {
	if !t.isInterrupted() {
		return nil
	}
	t.Known.ThreadInterrupted.Set(t.Object(), interp.BoolSlot(false))
	return t.Throw(interrupted, message)
}

// Sleep is Thread.sleep.
func (c *Call) Sleep(duration time.Duration) error {
	const message = "sleep interrupted"
	if err := c.thread.checkInterrupt(message); err != nil {
		return err
	}
	return c.Then(c.thread.block(c.thread.machine.within(Wait{Kind: WaitSleep}, duration)), func(c *Call) error { return c.thread.checkInterrupt(message) })
}

// Park is LockSupport.park, for at most timeout unless that is host.Forever.
func (c *Call) Park(timeout time.Duration) error {
	takePermit := func(c *Call) error {
		c.thread.permit = false
		return nil
	}
	if c.thread.permit || c.thread.isInterrupted() || timeout == 0 {
		return takePermit(c)
	}
	return c.Then(c.thread.block(c.thread.machine.within(Wait{Kind: WaitPark}, timeout)), takePermit)
}

// Unpark is LockSupport.unpark.
func (t *Thread) Unpark() {
	t.permit = true
	if t.Wait.Kind == WaitPark {
		t.wake()
	}
}

// Yield ends the running thread's quantum.
func (m *Machine) Yield() {
	m.current.leftOff = Yielded
	if m.seeded != nil {
		m.shortenTurn(-1)
	} else {
		m.context.Ticks = -1
		m.held = 0
	}
}
