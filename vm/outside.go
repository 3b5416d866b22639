package vm

// The outside world reaches a program in two ways: as the results of its calls on the host, and
// between turns, when a timeout passes, a wait ends or a signal comes. With a journal, the host logs
// the first and this file the second. In a replay the scheduler asks neither clock nor mailbox, and
// never waits: it carries out the events that are logged for the turn.

import (
	"time"

	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/journal"
)

// Journal is the log of what the program has got from outside, or nil.
func (m *Machine) Journal() *journal.Journal { return m.journal }

// SetJournal begins to log in a new journal, or with nil ends that, between two runs. No checkpoint
// may cross the change.
func (m *Machine) SetJournal(j *journal.Journal) {
	m.journal = j
	m.host.Attach(host.Connection{Journal: j, Ticks: m.ticksUsed, Unrepeatable: m.Unrepeatable})
}

// Ledger says what the program has open. Unlike the Host, it may be asked by those who only watch.
func (m *Machine) Ledger() *host.Ledger { return m.ledger }

// admit takes in all that has come from outside since the last turn. A collection that is due comes
// after each single thing, since a replay does not know which of them came together.
func (m *Machine) admit() {
	m.collectIfSpilled()
	if m.journal.Replaying() {
		m.replayEvents()
		if m.journal.Replaying() {
			return
		}
	}
	for m.admitOne() {
	}
	if len(m.timers) == 0 {
		return
	}
	if now := m.Nanotime(); m.timers[0].Wait.Deadline <= now {
		if m.isLogging() {
			m.journal.LogEvent(journal.Timeouts).Time(journal.Monotonic, now)
			m.journal.Close()
		}
		m.endTimedWaits(now)
	}
}

func (m *Machine) isLogging() bool { return m.journal != nil && !m.journal.Detouring() }

// collectIfSpilled is for threads that allocate only in native methods.
func (m *Machine) collectIfSpilled() {
	if m.Heap.Spilled() {
		m.Collect(m.Heap.NextDepth(0))
	}
}

// admitOne takes in one answer or signal, if there is one, and leaves timeouts alone.
func (m *Machine) admitOne() bool {
	if kind, entry := m.journal.NextEvent(); kind != journal.NoEvent {
		m.deliver(m.host.ReplayArrival(kind, entry))
		return true
	}
	if len(m.unlogged) > 0 && !m.journal.Detouring() && !m.journal.Replaying() {
		work := m.unlogged[0]
		m.unlogged = m.unlogged[1:]
		m.Unrepeatable(BecauseOfC)
		work()
		return true
	}
	arrival, ok := m.host.NextArrival()
	if ok {
		m.deliver(arrival)
	}
	return ok
}

func (m *Machine) deliver(arrival host.Arrival) {
	if a, ok := m.awaiters[arrival.Ticket]; ok {
		delete(m.awaiters, arrival.Ticket)
		m.pendingIO--
		a.thread.resumeWith(func(c *Call) error { return a.then(c, arrival.Answer) })
		a.thread.wake()
	} else if arrival.Tool.ID != 0 {
		m.serveTool(arrival.Tool)
		m.collectIfSpilled()
	} else if arrival.Signal != 0 && m.signalDispatcher != nil {
		if dispatch := m.signalDispatcher(arrival.Signal); dispatch != nil {
			m.Spawn("Signal Dispatcher", true, dispatch, interp.IntSlot(int32(arrival.Signal)))
		}
		m.collectIfSpilled()
	}
}

func (m *Machine) endTimedWaits(now int64) {
	for len(m.timers) > 0 && m.timers[0].Wait.Deadline <= now {
		m.timers[0].cutShort()
	}
}

func (m *Machine) replayEvents() {
	j := m.journal
	for kind, entry := j.NextEvent(); kind != journal.NoEvent; kind, entry = j.NextEvent() {
		switch {
		case kind == journal.Timeouts:
			now := entry.Time(journal.Monotonic, 0)
			j.Close()
			if len(m.timers) == 0 || m.timers[0].Wait.Deadline > now {
				j.Diverge("a timeout passes for which no thread waits")
			}
			m.endTimedWaits(now)
		case kind == journal.Idled && m.seeded != nil:
			m.seeded.clock += time.Duration(entry.Int(0))
			j.Close()
		default:
			m.deliver(m.host.ReplayArrival(kind, entry))
		}
	}
	if m.ready.Len() > 0 {
		j.StopAtEnd()
	}
}

// awaitOutside waits, while no thread can run, for something that may change that.
func (m *Machine) awaitOutside() {
	if m.journal.Replaying() {
		m.journal.StopAtEnd()
		m.journal.Diverge("no thread can run, though one did")
	}
	if m.seeded == nil {
		m.idle()
		return
	}
	before := m.seeded.clock
	m.idleSeeded()
	if m.isLogging() && m.seeded.clock != before {
		m.journal.LogEvent(journal.Idled).Int(int64(m.seeded.clock - before))
		m.journal.Close()
	}
}
