package vm

// A seeded run takes its schedule, its clock, its entropy and its identity hashes from one number.
// Its clock counts ticks. The number takes effect just before the main class is initialised: up to
// there all seeds give one and the same run, so one checkpoint serves them all.

import (
	"math/rand/v2"
	"time"
)

const (
	// tickTime is about what a tick takes in real time.
	tickTime = 10 * time.Nanosecond
	// seededEpoch is where the wall clock starts: 2026-01-01T00:00:00Z.
	seededEpoch = 1_767_225_600
)

// The streams of random numbers that one seed gives.
const (
	scheduleStream = iota
	hashStream
	choiceStream
)

type seededRun struct {
	seed uint64
	// clock is the time at which the current quantum's ticks will be used up.
	clock     time.Duration
	prelinker *prelinker // nil except just before main
	shuffler  *shuffler  // nil before main, and under a director
	director  Director
	// waiters chooses whom notify wakes. It is nil if that is the one that has waited longest.
	waiters *rand.Rand
}

// A Director schedules in place of the seed. It is given some of the ready threads, oldest first,
// and names the one that runs next. If that one is in a timed wait, the clock skips to its timeout.
type Director func(ready []*Thread) *Thread

func (m *Machine) plantSeed(seed uint64) { m.seeded = &seededRun{seed: seed} }

// Reseed gives a seeded machine another seed, and a director unless that is nil. The machine must not
// have run on from the MainClass hook.
func (m *Machine) Reseed(seed uint64, director Director) {
	m.seeded.seed = seed
	m.seeded.director = director
}

// stream gives unrelated numbers for neighbouring seeds.
func (r *seededRun) stream(number uint64) *rand.Rand {
	mixer := rand.NewPCG(r.seed, number)
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

func (t *Thread) applySeed() {
	r := t.seeded
	t.hashes.Seed(r.seed, hashStream)
	t.host.Reseed(r.seed)
	t.shortenTurn(0)
	// Random takes its own seed from the clock.
	choices := r.stream(choiceStream)
	now := time.Duration(t.Nanotime())
	r.clock += now.Truncate(time.Second) + time.Second - now + time.Duration(choices.Int64N(int64(time.Millisecond)))
	plan := newStrategy(r.stream(scheduleStream))
	if plan.notifiesAny {
		r.waiters = choices
	}
	if r.director != nil {
		return
	}
	r.shuffler = &shuffler{Machine: t.Machine, strategy: plan, visits: map[visit]int32{}, slack: mostSlack, turnBegan: t.Nanotime()}
	t.standing.ended = outOfTicks
	for _, other := range t.Threads() {
		plan.draw(other)
	}
}

// setTicks changes what is left of the quantum without moving the virtual clock.
func (m *Machine) setTicks(ticks int64) {
	if m.seeded != nil {
		m.seeded.clock += time.Duration(ticks-m.context.Ticks) * tickTime
	}
	m.context.Ticks = ticks
}

// nextThread takes a runnable thread off the queue, and says how long it may run.
func (m *Machine) nextThread() (t *Thread, ticks int64) {
	switch r := m.seeded; {
	case r == nil || m.ready.len() == 0:
	case r.shuffler != nil:
		return r.shuffler.next()
	case r.director != nil:
		t = r.director(m.ready.first(mostRivals))
		if t.state == Blocked {
			m.skipTo(t)
		}
		if !m.ready.removeRecent(t) {
			t = m.ready.pop()
		}
		t.standing.ended = outOfTicks
		return t, quantum
	}
	return m.ready.pop(), quantum
}

// skipTo moves the clock on to the end of a thread's timed wait, and says by how much.
func (m *Machine) skipTo(t *Thread) time.Duration {
	deadline := t.Wait.Deadline
	skipped := time.Duration(max(deadline-m.Nanotime(), 0))
	for m.seeded.clock += skipped; len(m.timers) > 0 && m.timers[0].Wait.Deadline <= deadline; {
		m.timers[0].cutShort()
	}
	return skipped
}

// chooseWaiter is the thread that notify wakes.
func (m *Machine) chooseWaiter(waiting *waitSet) *Thread {
	t := waiting.first
	for m.seeded != nil && m.seeded.waiters != nil && t.waitLinks.newer != nil && m.seeded.waiters.IntN(2) == 0 {
		t = t.waitLinks.newer
	}
	return t
}

// Nanotime is the program's monotonic clock, for those who watch: no journal hears of it.
func (m *Machine) Nanotime() int64 {
	if m.seeded == nil {
		return m.host.Uptime()
	}
	return int64(m.seeded.clock - time.Duration(m.context.Ticks)*tickTime)
}

// Now is the program's wall clock, likewise.
func (m *Machine) Now() time.Time {
	if m.seeded == nil {
		return time.Now()
	}
	return time.Unix(seededEpoch, m.Nanotime())
}

// idleSeeded moves the virtual clock on while no thread can run: to the next timeout at once, or
// with real time if the outside world may answer first.
func (m *Machine) idleSeeded() {
	if len(m.timers) > 0 && m.pendingIO == 0 {
		m.seeded.clock += time.Duration(m.timers[0].Wait.Deadline - m.Nanotime())
		return
	}
	start := m.host.Uptime()
	m.idle()
	if m.pendingIO > 0 {
		m.seeded.clock += time.Duration(m.host.Uptime() - start)
	}
}
