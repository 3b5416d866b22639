package vm

import (
	"math/rand/v2"
	"time"
)

// A Strategy schedules a seeded run from main on. Package explore has the ones that search.
type Strategy interface {
	// Next takes a thread out of the ready queue, which is not empty, and says for how many ticks it runs.
	Next() (t *Thread, ticks int64)
	// Readied hears that a thread has been started or woken. Like the next two, it may end the
	// running thread's turn.
	Readied(t *Thread, started bool) (endTurn bool)
	// Resolved hears that the running thread has come to an instruction of the program's that no
	// thread has carried out before.
	Resolved() (endTurn bool)
	// RuntimeWorkEnded hears that the running thread is back from runtime work.
	RuntimeWorkEnded() (endTurn bool)
	// PassesOverWaiter is asked by Object.notify for each waiter but the last, oldest first.
	PassesOverWaiter() bool
}

// A NewStrategy makes the strategy of a run, at the moment when its seed takes effect.
type NewStrategy func(*Scheduler) Strategy

// A Scheduler is all that a Strategy may touch of the machine.
type Scheduler struct {
	Ready *ThreadQueue `snapshot:"shallow"`

	machine *Machine `snapshot:"shallow"`
	random  *rand.Rand
	coins   *rand.Rand
	// skippedTo is the deadline of the latest SkipTo in the present Next, or zero.
	skippedTo int64
}

// Random is the strategy's own stream of the seed's numbers.
func (s *Scheduler) Random() *rand.Rand { return s.random }

// Seed is the seed itself.
func (s *Scheduler) Seed() uint64 { return s.machine.seeded.seed }

// Coin tosses a coin from another stream, which leaves Random as it is.
func (s *Scheduler) Coin() bool { return s.coins.IntN(2) == 0 }

// Rules are those of the run.
func (s *Scheduler) Rules() *Rules { return s.machine.Rules() }

// Current is the thread that ran last.
func (s *Scheduler) Current() *Thread { return s.machine.current }

// Threads lists the live threads in the order of their starting.
func (s *Scheduler) Threads() []*Thread { return s.machine.Threads() }

// Nanotime reads the run's clock.
func (s *Scheduler) Nanotime() int64 { return s.machine.Nanotime() }

// NextTimeout is the earliest deadline of a timed wait, if there is one.
func (s *Scheduler) NextTimeout() (deadline int64, exists bool) {
	if len(s.machine.timers) == 0 {
		return 0, false
	}
	return s.machine.timers[0].Wait.Deadline, true
}

// SkipTo moves the clock on to a deadline, ends the waits that are over by then, and says how much
// time it has skipped. Only Next may call it.
func (s *Scheduler) SkipTo(deadline int64) time.Duration {
	skipped := time.Duration(max(deadline-s.Nanotime(), 0))
	s.machine.seeded.clock += skipped
	s.machine.endTimedWaits(deadline)
	s.skippedTo = max(s.skippedTo, deadline)
	return skipped
}

// RoundRobin is the strategy that gives each ready thread a whole quantum in turn.
type RoundRobin struct{ *Scheduler }

// Next takes the thread that has waited longest.
func (r RoundRobin) Next() (*Thread, int64) { return r.Ready.pop(), Quantum }

// Readied lets the running thread go on.
func (RoundRobin) Readied(*Thread, bool) bool { return false }

// Resolved lets the running thread go on.
func (RoundRobin) Resolved() bool { return false }

// RuntimeWorkEnded lets the running thread go on.
func (RoundRobin) RuntimeWorkEnded() bool { return false }

// PassesOverWaiter has the oldest waiter woken.
func (RoundRobin) PassesOverWaiter() bool { return false }

// A TurnEnd is why a thread that is ready left off.
type TurnEnd uint8

const (
	// NotRunYet means that it has not run since it was started or woken.
	NotRunYet TurnEnd = iota
	// OutOfTicks means that it has used up its quantum.
	OutOfTicks
	// ResolvedNew means that Strategy.Resolved has ended its turn, at an instruction that it has begun.
	ResolvedNew
	// Yielded means that it has given up its turn by itself.
	Yielded
)

// LeftOff is why a ready thread of a seeded run is not running.
func (t *Thread) LeftOff() TurnEnd { return t.leftOff }

// InRuntimeWork reports whether the thread is loading or linking, or initialising a class of the JDK's.
func (t *Thread) InRuntimeWork() bool { return t.runtimeWork > 0 }

// strategy is the one that is in charge of the running thread, or nil.
func (m *Machine) strategy() Strategy {
	if m.seeded == nil || m.seeded.strategy == nil || m.current.standsIn {
		return nil
	}
	return m.seeded.strategy
}

// nextThread takes a runnable thread off the queue, and says how long it may run.
func (m *Machine) nextThread() (t *Thread, ticks int64) {
	if m.SeedIsDue() {
		m.applySeed()
	}
	if m.ready.Len() == 0 || m.strategy() == nil {
		t = m.ready.pop()
		return t, m.plainQuantum(t)
	}
	t, ticks = m.seeded.strategy.Next()
	t.leftOff = OutOfTicks
	return t, ticks
}

// plainQuantum is the length of a turn that no strategy chooses. Optimised code runs through a
// Quantum in a few microseconds, and must be left at its end. So once a run is well under way, a
// thread that has just had a turn, and that no other is waiting behind, gets several in one.
func (m *Machine) plainQuantum(t *Thread) int64 {
	const firstLongTurn, longTurn = 256, 5 * Quantum
	if m.rules.LongLoneTurns && m.seeded == nil && m.turn >= firstLongTurn && t == m.current && m.ready.Len() == 0 {
		return longTurn
	}
	return Quantum
}

// shortenTurn leaves the running thread at most so many ticks.
func (m *Machine) shortenTurn(ticks int64) {
	if taken := m.context.Ticks - ticks; taken > 0 {
		m.granted -= taken
		m.setTicks(ticks)
	}
}

// noteReady is told of a thread that has been started or woken.
func (m *Machine) noteReady(t *Thread, started bool) {
	t.leftOff = NotRunYet
	if s := m.strategy(); s != nil && s.Readied(t, started) {
		m.shortenTurn(0)
	}
}

// noteResolved is told when the thread has come to an instruction that no thread has carried out before.
func (t *Thread) noteResolved(method *Method) {
	if r := t.machine.seeded; r != nil && r.start != nil && !t.standsIn && !method.Class.IsTrusted() {
		t.checkSeedStart()
	}
	s := t.machine.strategy()
	if s == nil || method.Class.IsTrusted() || t.InRuntimeWork() {
		return
	}
	if s.Resolved() && t.context.Ticks >= 0 {
		t.machine.shortenTurn(-1)
		t.leftOff = ResolvedNew
	}
}

func (t *Thread) endRuntimeWork() {
	t.runtimeWork--
	if s := t.machine.strategy(); s != nil && !t.InRuntimeWork() && s.RuntimeWorkEnded() {
		t.machine.shortenTurn(0)
	}
}

// chooseWaiter is the thread that notify wakes.
func (m *Machine) chooseWaiter(waiting *waitSet) *Thread {
	t := waiting.first
	for m.seeded != nil && m.seeded.strategy != nil && t.waitLinks.newer != nil && m.seeded.strategy.PassesOverWaiter() {
		t = t.waitLinks.newer
	}
	return t
}
