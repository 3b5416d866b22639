package vm

// Under HotSpot a virtual thread runs on one of a few carriers. Up to JDK 23 it keeps its carrier while it
// blocks inside a monitor or a class initialiser: it is pinned. When all carriers are so occupied, no other
// virtual thread can run, and a program may hang for that reason alone.
//
// Here there are no carriers, so this file only counts. A virtual thread that has been started, or has
// blocked without being pinned, gets no turn while as many are pinned as there would be carriers.
// Object.wait and file I/O do not count, since the JDK adds a carrier for them.

import (
	"cmp"
	"strconv"

	"example.com/vmdbg/vm/heap"
)

// lastPinningRelease is the last JDK in which a monitor pins.
const lastPinningRelease = 23

// A mount is a thread's relation to the carriers.
type mount uint8

const (
	needsNoCarrier mount = iota
	unmounted
	mounted
	pinned // and blocked
)

type carriers struct {
	limit   int // zero until the first virtual thread starts
	pinned  int
	waiting ThreadQueue
}

// IsPinned reports whether the thread is a virtual one that is blocked, and keeps a carrier from the others.
func (t *Thread) IsPinned() bool { return t.mount == pinned }

// Carriers is how many virtual threads can be pinned before no other runs.
func (m *Machine) Carriers() int { return m.carriers.limit }

// noteVirtual is told of each thread that is started.
func (t *Thread) noteVirtual() {
	m := t.machine
	if !m.rules.PinsCarriers || m.Program.JDK.Release > lastPinningRelease || !t.ClassOf(t.Object()).Extends("java/lang/BaseVirtualThread") {
		return
	}
	t.mount = unmounted
	if m.carriers.limit == 0 {
		number := func(key string) int {
			text, _ := m.Program.Property("jdk.virtualThreadScheduler." + key)
			n, _ := strconv.Atoi(text) // zero stands for the default
			return max(n, 0)
		}
		m.carriers.limit = cmp.Or(number("parallelism"), m.Program.Processors, m.host.System().Processors)
		m.carriers.limit = min(m.carriers.limit, cmp.Or(number("maxPoolSize"), m.carriers.limit))
	}
}

// leaveCarrier is told when the running virtual thread blocks.
func (t *Thread) leaveCarrier(kind WaitKind) {
	switch {
	case kind == WaitMonitor && t.holdsItsWait(), kind == WaitClass, (kind == WaitPark || kind == WaitSleep) && t.isPinnedByFrames():
		t.mount = pinned
		t.machine.carriers.pinned++
	case kind == WaitPark || kind == WaitSleep:
		t.mount = unmounted
	}
}

// holdsItsWait is false for a thread that is only getting a monitor back at the end of Object.wait, or
// that is ending.
func (t *Thread) holdsItsWait() bool {
	top, hasFrames := t.TopFrame()
	return hasFrames && top.Method.Class.Name != "java/lang/Object" && top.Method.Class.Name != "java/lang/Thread"
}

func (t *Thread) isPinnedByFrames() (found bool) {
	for f := range t.Frames() {
		found = f.Method.Name == "<clinit>"
		f.VisitRefs(func(ref *heap.Ref) { found = found || *ref != heap.Null && t.machine.MonitorOwner(*ref) == t })
		if found {
			return true
		}
	}
	return false
}

// unpin is told when a pinned thread is woken.
func (t *Thread) unpin() {
	t.mount = mounted
	t.machine.carriers.pinned--
	t.machine.carriers.offer()
}

// offer wakes the thread that has waited longest for a carrier. That one wakes the next, if there is still room.
func (c *carriers) offer() {
	if c.pinned < c.limit && c.waiting.Len() > 0 {
		c.waiting.pop().wake()
	}
}

// takeCarrier comes before the turn of an unmounted thread, and blocks it if there is no carrier.
func (t *Thread) takeCarrier() {
	c := &t.machine.carriers
	if c.pinned >= c.limit {
		c.waiting.Push(t)
		_ = t.block(Wait{Kind: WaitCarrier}) // no instruction is under way
		return
	}
	t.mount = mounted
	c.offer()
}
