package vm

import (
	"time"

	"example.com/vmdbg/vm/heap"
)

// Tally is what the machine counts for the management beans, which may reset the peaks.
type Tally struct {
	// Started is when the machine first ran.
	Started time.Time

	StartedThreads, PeakThreads int

	Minor, Major    Collections
	PeakHeap        uint64 // the most that was in use before a collection
	AfterCollection heap.Stats
}

// Collections counts the collections of one depth.
type Collections struct {
	Count int64
	Time  time.Duration
	Last  time.Time // when the latest ended, or zero
}

// WaitTally counts how often a thread has been blocked on a monitor, and has waited, parked or slept.
type WaitTally struct{ Blocked, Waited int64 }

func (m *Machine) countThread() {
	m.Tally.StartedThreads++
	m.Tally.PeakThreads = max(m.Tally.PeakThreads, len(m.threads)-m.ended)
}

// countCollection is called before a collection, and its result afterwards.
func (m *Machine) countCollection() (done func()) {
	before := m.Heap.Stats()
	start := m.Nanotime()
	return func() {
		tally := &m.Tally
		after := m.Heap.Stats()
		kind := &tally.Minor
		if after.Major != before.Major {
			kind = &tally.Major
		}
		kind.Count++
		kind.Last = m.Now()
		kind.Time += time.Duration(m.Nanotime() - start)
		tally.PeakHeap = max(tally.PeakHeap, before.Used)
		tally.AfterCollection = after
	}
}

func (w *WaitTally) count(kind WaitKind) {
	switch kind {
	case WaitMonitor:
		w.Blocked++
	case WaitNotify, WaitPark, WaitSleep:
		w.Waited++
	}
}
