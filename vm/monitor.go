package vm

// A monitor without waiters is just the lock word in its object's header. One with waiters is
// inflated into a monitor struct, and deflated as soon as it has none.
//
// Leaving a monitor wakes the first waiter but does not give it the monitor: with one processor,
// that would force a thread switch at every entry. A waiter that wakes only to find the monitor
// taken again is handed it the next time, so that nobody starves.

import (
	"slices"
	"time"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

type monitor struct {
	object   heap.Ref
	owner    *Thread
	count    int // zero with an owner: handed to it, and not yet taken
	entering []*Thread
	waiting  waitSet
}

type monitorTable struct {
	all  []*monitor
	free []interp.LockWord
}

func (m *Machine) lockWord(object heap.Ref) *interp.LockWord {
	return heap.Field[interp.LockWord](m.Heap, object, heap.LockOffset)
}

func (m *Machine) inflate(object heap.Ref) *monitor {
	word := m.lockWord(object)
	table := &m.monitors
	if *word&interp.Inflated != 0 {
		return table.all[*word&^interp.Inflated]
	}
	index := interp.LockWord(len(table.all))
	if n := len(table.free); n > 0 {
		index = table.free[n-1]
		table.free = table.free[:n-1]
	} else {
		table.all = append(table.all, &monitor{})
	}
	mon := table.all[index]
	mon.object, mon.owner, mon.count = object, m.numbered[*word>>interp.OwnerShift], 0
	if mon.owner != nil {
		mon.count = int(*word&interp.MaxReentry) + 1
	}
	*word = interp.Inflated | index
	return mon
}

func (m *Machine) deflateIfIdle(mon *monitor) {
	if len(mon.entering) > 0 || mon.waiting.first != nil || mon.count > int(interp.MaxReentry) || mon.owner != nil && mon.count == 0 {
		return
	}
	word := m.lockWord(mon.object)
	m.monitors.free = append(m.monitors.free, *word&^interp.Inflated)
	*word = 0
	if mon.owner != nil {
		*word = mon.owner.owner + interp.LockWord(mon.count-1)
	}
	mon.object = heap.Null
	mon.owner = nil
}

// MonitorOwner is the thread that holds an object's monitor, or nil.
func (m *Machine) MonitorOwner(object heap.Ref) *Thread {
	word := *m.lockWord(object)
	if word&interp.Inflated != 0 {
		return m.monitors.all[word&^interp.Inflated].owner
	}
	return m.numbered[word>>interp.OwnerShift]
}

// MonitorOwner is the machine's, for those who have only a thread.
func (t *Thread) MonitorOwner(object heap.Ref) *Thread { return t.machine.MonitorOwner(object) }

// Lock enters an object's monitor.
func (t *Thread) Lock(object heap.Ref) error {
	if t.machine.lockWord(object).TryLock(t.owner) {
		t.overtaken = 0
		return nil
	}
	owner := t.machine.MonitorOwner(object)
	if owner != nil && owner != t && !t.contending && t.wantedMonitor() == object {
		t.contending = true
		t.announceContended(object)
		if t.machine.stopped { // The listener wants to see the thread before it blocks.
			return errNotYet
		}
	}
	return t.acquire(t.machine.inflate(object), 1)
}

// wantedMonitor is the object whose monitor the top frame's instruction enters, or null.
func (t *Thread) wantedMonitor() heap.Ref {
	if t.top == 0 {
		return heap.Null
	}
	in := t.instrAt(t.top)
	switch in.Real {
	case interp.MonitorEnter:
		return t.top.Slot(in.Slot).Ref()
	case interp.LockMethod:
		return t.top.Header().Locked
	}
	return heap.Null
}

// ContendedMonitor is the object whose monitor the thread has found taken and has yet to enter, or null.
func (t *Thread) ContendedMonitor() heap.Ref {
	if !t.contending {
		return heap.Null
	}
	return t.wantedMonitor()
}

// retryContended is execute for a thread that has had to wait for its instruction's monitor.
func (t *Thread) retryContended() error {
	object := t.wantedMonitor()
	err := t.execute()
	if err != nil || !t.contending {
		return err
	}
	// Machine code under a trace may have entered the monitor and left it again.
	movedOn := t.wantedMonitor() != object
	if movedOn || t.machine.MonitorOwner(object) == t {
		t.contending = false
		t.announceContendedEntered(object)
	}
	return nil
}

// MonitorEntries is how often the owner of an object's monitor has entered it, or zero.
func (m *Machine) MonitorEntries(object heap.Ref) int {
	word := *m.lockWord(object)
	switch {
	case word&interp.Inflated != 0:
		return m.monitors.all[word&^interp.Inflated].count
	case word == 0:
		return 0
	}
	return int(word&interp.MaxReentry) + 1
}

func (t *Thread) acquire(mon *monitor, count int) error {
	if mon.owner != nil && mon.owner != t {
		t.overtaken++
		mon.entering = append(mon.entering, t)
		return t.block(Wait{Kind: WaitMonitor, Object: mon.object})
	}
	mon.owner = t
	t.overtaken = 0
	mon.count += count
	t.machine.deflateIfIdle(mon)
	return nil
}

func (t *Thread) checkOwner(object heap.Ref) error {
	if t.machine.MonitorOwner(object) != t {
		return t.Throw(illegalMonitor, "current thread is not owner")
	}
	return nil
}

// Unlock leaves an object's monitor.
func (t *Thread) Unlock(object heap.Ref) error {
	if t.machine.lockWord(object).TryUnlock(t.owner) {
		return nil
	}
	if err := t.checkOwner(object); err != nil {
		return err
	}
	mon := t.machine.inflate(object)
	mon.count--
	if mon.count == 0 {
		mon.release()
	}
	t.machine.deflateIfIdle(mon)
	return nil
}

func (mon *monitor) release() {
	mon.owner = nil
	mon.count = 0
	if len(mon.entering) == 0 {
		return
	}
	// A thread that a debugger has frozen must not keep the others out.
	i := max(slices.IndexFunc(mon.entering, func(t *Thread) bool { return !t.frozen }), 0)
	next := mon.entering[i]
	copy(mon.entering[1:], mon.entering[:i])
	mon.entering = mon.entering[1:]
	if next.overtaken > 1 && !next.frozen {
		mon.owner = next
	}
	next.overtaken = 1
	next.wake()
}

// WaitOn is Object.wait on the call's receiver, for at most timeout unless that is host.Forever.
func (c *Call) WaitOn(timeout time.Duration) error {
	if err := c.thread.checkOwner(c.This()); err != nil {
		return err
	}
	c.thread.announceWaiting(c.This(), timeout)
	return c.afterListeners(func(c *Call) error { return c.wait(timeout) })
}

// afterListeners goes on with rest: at once, or when the machine runs again if a listener has stopped it.
func (c *Call) afterListeners(rest Native) error {
	if c.thread.machine.stopped {
		return c.Then(errNotYet, rest)
	}
	return rest(c)
}

func (c *Call) wait(timeout time.Duration) error {
	if err := c.thread.checkInterrupt(""); err != nil {
		return err
	}
	if c.thread.standsIn { // it will be abandoned, so it must keep the monitor
		return c.thread.block(Wait{Kind: WaitNotify, Object: c.This()})
	}
	mon := c.thread.machine.inflate(c.This())
	count := mon.count
	mon.waiting.add(c.thread)
	c.thread.notified = false
	mon.release()
	var reenter Native
	reenter = func(c *Call) error {
		if err := c.thread.acquire(c.thread.machine.inflate(c.This()), count); err != nil {
			return c.Then(err, reenter)
		}
		if c.thread.notified { // throwing now would lose the notification
			return nil
		}
		return c.thread.checkInterrupt("")
	}
	woken := func(c *Call) error {
		c.thread.announceWaited(c.This(), !c.thread.notified && !c.thread.isInterrupted())
		return c.afterListeners(reenter)
	}
	return c.Then(c.thread.block(c.thread.machine.within(Wait{Kind: WaitNotify, Object: mon.object}, timeout)), woken)
}

func (t *Thread) leaveWaitSet() { t.machine.inflate(t.Wait.Object).waiting.remove(t) }

// Notify is Object.notify or notifyAll.
func (t *Thread) Notify(object heap.Ref, all bool) error {
	t.announceNotified(object)
	if err := t.checkOwner(object); err != nil || *t.machine.lockWord(object)&interp.Inflated == 0 {
		return err
	}
	for mon := t.machine.inflate(object); mon.waiting.first != nil; {
		waiter := mon.waiting.first
		if !all {
			waiter = t.machine.chooseWaiter(&mon.waiting)
		}
		mon.waiting.remove(waiter)
		mon.entering = append(mon.entering, waiter)
		t.machine.timers.remove(waiter)
		waiter.notified = true
		_ = waiter.block(Wait{Kind: WaitMonitor, Object: object}) // it is blocked already
		if !all {
			break
		}
	}
	return nil
}
