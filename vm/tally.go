package vm

// The machine counts these for the management beans. The times differ from run to run, so a native
// method passes them through Host.Measured before the program sees them.

import (
	"time"

	"example.com/vmdbg/vm/heap"
)

// Tally is what the machine counts for the management beans, which may reset the peaks.
type Tally struct {
	// Started is when the machine first ran.
	Started time.Time

	StartedThreads, PeakThreads int
	// Usage is that of all threads together, and Compiling the time that the compilers have taken.
	Usage     Usage
	Compiling time.Duration
	// TimesWaits says that threads add up how long they are blocked.
	TimesWaits bool

	Minor, Major    Collections
	PeakHeap        uint64 // the most that was in use before a collection
	AfterCollection heap.Stats
	// Unreported has the collections that a thread in AwaitCollections has yet to hear of.
	Unreported []Collection

	reporter  *Thread
	allocated uint64 // up to the latest collection
	charged   Usage  // the clock and the allocation count when a thread was last charged
}

// Usage is how long something has run, and how many bytes it has allocated.
type Usage struct {
	Time  time.Duration
	Bytes uint64
}

// Collections counts the collections of one depth.
type Collections struct {
	Count  int64
	Time   time.Duration
	Last   time.Time // when the latest ended, or zero
	Latest Collection
}

// A Collection is one run of the collector.
type Collection struct {
	Number        int64 // among those of its depth, from 1
	Major         bool
	Requested     bool          // by System.gc
	Start, End    time.Duration // since Tally.Started
	Before, After heap.Stats
}

// WaitTally counts how often a thread has been blocked on a monitor, and has waited, parked or slept.
// While Tally.TimesWaits, it also adds up for how long.
type WaitTally struct {
	Blocked, Waited         int64
	BlockedTime, WaitedTime time.Duration

	since int64 // when the present wait began to be timed
}

func (m *Machine) countThread() {
	m.Tally.StartedThreads++
	m.Tally.PeakThreads = max(m.Tally.PeakThreads, len(m.threads)-m.ended)
}

func (m *Machine) readMeters() Usage {
	sinceCollection := m.Heap.Stats().Used - m.Tally.AfterCollection.Used
	return Usage{time.Duration(m.Nanotime()), m.Tally.allocated + sinceCollection}
}

// ChargeThread brings the Usage of the running thread, and of all together, up to date.
func (m *Machine) ChargeThread() {
	if m.current == nil {
		return
	}
	now, before := m.readMeters(), m.Tally.charged
	m.Tally.charged = now
	for _, usage := range [...]*Usage{&m.current.Usage, &m.Tally.Usage} {
		usage.Time += max(now.Time-before.Time, 0)
		usage.Bytes += now.Bytes - before.Bytes
	}
}

// skipIdleTime charges nobody for the time since the last charge.
func (m *Machine) skipIdleTime() { m.Tally.charged.Time = time.Duration(m.Nanotime()) }

// countCollection is called before a collection, and its result afterwards.
func (m *Machine) countCollection() (done func()) {
	tally := &m.Tally
	collection := Collection{Before: m.Heap.Stats(), Start: m.Now().Sub(tally.Started)}
	tally.allocated = m.readMeters().Bytes
	start := m.Nanotime()
	return func() {
		took := time.Duration(m.Nanotime() - start)
		collection.After = m.Heap.Stats()
		collection.End = collection.Start + took
		collection.Major = collection.After.Major != collection.Before.Major
		kind := &tally.Minor
		if collection.Major {
			kind = &tally.Major
		}
		kind.Count++
		collection.Number = kind.Count
		kind.Latest = collection
		kind.Last = m.Now()
		kind.Time += took
		tally.PeakHeap = max(tally.PeakHeap, collection.Before.Used)
		tally.AfterCollection = collection.After
		tally.report(collection)
	}
}

// mostUnreported bounds what piles up behind a listener that is slow or stuck. Later ones are dropped.
const mostUnreported = 1000

func (t *Tally) report(collection Collection) {
	if t.reporter == nil || len(t.Unreported) == mostUnreported {
		return
	}
	t.Unreported = append(t.Unreported, collection)
	if t.reporter.Wait.Kind == WaitReferences {
		t.reporter.wake()
	}
}

// StartReporter starts the daemon thread that hears of collections, with a native method as its body.
func (c *Call) StartReporter(name string, method *Method, body Native) {
	m := c.thread.machine
	m.SetNative(method, body)
	m.Tally.reporter = m.Spawn(name, true, method)
}

// AwaitCollections blocks the reporter until Tally.Unreported has some.
func (c *Call) AwaitCollections() error {
	if len(c.Tally().Unreported) > 0 {
		return nil
	}
	return c.thread.block(Wait{Kind: WaitReferences})
}

func (t *Thread) countWait() {
	switch t.Wait.Kind {
	case WaitMonitor:
		t.Waits.Blocked++
	case WaitNotify, WaitPark, WaitSleep:
		t.Waits.Waited++
	}
	if t.machine.Tally.TimesWaits {
		t.Waits.since = t.machine.Nanotime()
	}
}

// TimeWait brings the thread's BlockedTime and WaitedTime up to date.
func (t *Thread) TimeWait() {
	if !t.machine.Tally.TimesWaits {
		return
	}
	now := t.machine.Nanotime()
	passed := time.Duration(now - t.Waits.since)
	t.Waits.since = now
	switch t.Wait.Kind {
	case WaitMonitor:
		t.Waits.BlockedTime += passed
	case WaitNotify, WaitPark, WaitSleep:
		t.Waits.WaitedTime += passed
	}
}
