package race

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const (
	// Beyond fewSlots, a new thread takes over the slot of one that has ended, even if it has not joined that.
	// Beyond mostSlots, live threads share. Either orders what is not ordered, so it can only hide a race.
	fewSlots  = 256
	mostSlots = 1024
)

// A vector is a vector clock, indexed by slot. It is never changed, so that variables can share it.
type vector []uint32

// An epoch is one thread's time.
type epoch struct {
	slot int32
	time uint32
}

func (v vector) hasSeen(e epoch) bool { return int(e.slot) < len(v) && e.time <= v[e.slot] }

func (v vector) covers(other vector) bool {
	if len(other) > len(v) {
		return false
	}
	if len(other) == 0 || &other[0] == &v[0] {
		return true
	}
	for slot, time := range other {
		if time > v[slot] {
			return false
		}
	}
	return true
}

func (v vector) join(other vector) vector {
	switch {
	case v.covers(other):
		return v
	case other.covers(v):
		return other
	}
	joined := make(vector, max(len(v), len(other)))
	copy(joined, v)
	for slot, time := range other {
		joined[slot] = max(joined[slot], time)
	}
	return joined
}

func (v vector) with(e epoch) vector {
	changed := make(vector, max(len(v), int(e.slot)+1))
	copy(changed, v)
	changed[e.slot] = e.time
	return changed
}

// A thread is what the detector keeps of one.
type thread struct {
	*vm.Thread `snapshot:"shallow"`
	now        epoch
	clock      vector `snapshot:"shallow"`
	// published says that others may have seen now, so that the next access needs a later time.
	published bool
	// fenced is the clock at its last release fence, and glimpsed what its opaque reads have found since.
	fenced, glimpsed vector `snapshot:"shallow"`

	// entering is the monitor that it is about to get, or to get back after a wait.
	entering *entry
	// beforeLock is its clock when it last began to take a lock of java.util.concurrent.
	beforeLock vector `snapshot:"shallow"`
	held       []entry
	// postponed are accesses to static fields that wait for their class to be loaded and initialised.
	postponed    []postponedAccess
	initializing []*vm.Class `snapshot:"shallow"`
	// optimistic says that it is in an optimistic read of a StampedLock, which races by design.
	optimistic bool
	wakings    int
	// isService holds for the JDK's finalizer and cleaners, which the collector orders after the program.
	isService bool
}

// A slot is a place in all vector clocks.
type slot struct {
	time  uint32 // the latest that has been given out
	users int
}

func (d *Detector) threadOf(t *vm.Thread) *thread {
	if d.current == nil || d.current.Thread != t {
		d.current = d.threads[t]
	}
	if d.current == nil { // the machine itself has started it, as it does to shut the program down
		d.current = d.addThread(t, d.ended)
	}
	return d.current
}

func (d *Detector) addThread(t *vm.Thread, clock vector) *thread {
	number := d.freeSlot(clock)
	if number == len(d.slots) {
		d.slots = append(d.slots, slot{})
	}
	d.slots[number].users++
	added := &thread{Thread: t, now: epoch{slot: int32(number)}, clock: clock, published: true}
	d.threads[t] = added
	return added
}

func (d *Detector) freeSlot(clock vector) int {
	for number, s := range d.slots {
		if s.users == 0 && (s.time == 0 || clock.hasSeen(epoch{int32(number), s.time})) {
			return number
		}
	}
	if len(d.slots) < fewSlots {
		return len(d.slots)
	}
	if unused := slices.IndexFunc(d.slots, func(s slot) bool { return s.users == 0 }); unused >= 0 {
		return unused
	}
	if len(d.slots) < mostSlots {
		return len(d.slots)
	}
	return d.starts % mostSlots
}

// stamp returns the epoch of what a thread does now.
func (d *Detector) stamp(t *thread) epoch {
	if t.published {
		d.slots[t.now.slot].time++
		t.now.time = d.slots[t.now.slot].time
		t.clock = t.clock.with(t.now)
		t.published = false
	}
	return t.now
}

// publish returns the clock for a release.
func (t *thread) publish() vector {
	t.published = true
	return t.clock
}

func (t *thread) release(v *variable) { v.clock = v.clock.join(t.publish()) }

// release is for a monitor or a volatile variable.
func (d *Detector) release(t *thread, object heap.Ref, at offset) {
	if !fillsCache(t) {
		t.release(d.shadows.variable(d.shadows.of(object), at))
	}
}

// acquire takes nil for a variable that has never been released.
func (t *thread) acquire(v *variable) {
	if v != nil {
		t.clock = t.clock.join(v.clock)
	}
}
