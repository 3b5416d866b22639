package vm

// A seeded run takes its schedule, its clock, its entropy and its identity hashes from one number.
// Its clock counts ticks. The number takes effect just before the main class is initialised: up to
// there all seeds give one and the same run, so one checkpoint serves them all.

import (
	"math/rand/v2"
	"time"
)

const (
	// TickTime is about what a tick takes in real time.
	TickTime = 10 * time.Nanosecond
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
	clock       time.Duration
	prelinker   *prelinker // nil except just before main
	newStrategy NewStrategy
	strategy    Strategy // nil until the seed takes effect
	// start is nil unless the seed is to take effect later than at main, and due says that it is to do so now.
	start *seedStart
	due   bool
	// journalsChoices says that the run is or was recorded, under rules by which the file holds the strategy's answers.
	journalsChoices bool
}

func (m *Machine) setSeed(seed uint64, newStrategy NewStrategy) {
	isRecorded := m.journal.Recording() || m.journal.Recorded()
	m.seeded = &seededRun{seed: seed, newStrategy: newStrategy, journalsChoices: m.rules.JournalledChoices && isRecorded}
	if m.Program.SeedFrom != "" {
		m.seeded.start = parseSeedStart(m.Program.SeedFrom)
	}
}

// Reseed gives a seeded machine another seed and strategy. It must not have run on from the event MainClass or,
// with Program.SeedFrom, from the turn after which SeedIsDue.
func (m *Machine) Reseed(seed uint64, newStrategy NewStrategy) {
	m.seeded.seed = seed
	m.seeded.newStrategy = newStrategy
}

// stream gives unrelated numbers for neighbouring seeds.
func (r *seededRun) stream(number uint64) *rand.Rand {
	mixer := rand.NewPCG(r.seed, number)
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

func (m *Machine) applySeed() {
	r := m.seeded
	r.due = false
	m.SeedHashes(r.seed, hashStream)
	m.host.Reseed(r.seed)
	m.shortenTurn(0)
	m.current.leftOff = OutOfTicks

	// The clock moves to a random moment of the next second, since java.util.Random takes its own seed from it.
	choices := r.stream(choiceStream)
	now := time.Duration(m.Nanotime())
	r.clock += now.Truncate(time.Second) + time.Second - now + time.Duration(choices.Int64N(int64(time.Millisecond)))

	scheduler := &Scheduler{Ready: &m.ready, machine: m, random: r.stream(scheduleStream), coins: choices}
	r.strategy = m.journalChoices(scheduler, r.newStrategy)
}

// setTicks changes what is left of the quantum without moving the virtual clock.
func (m *Machine) setTicks(ticks int64) {
	if m.seeded != nil {
		m.seeded.clock += time.Duration(ticks-m.context.Ticks) * TickTime
	}
	m.context.Ticks = ticks
}

// Nanotime is the program's monotonic clock, for those who watch: no journal hears of it.
func (m *Machine) Nanotime() int64 {
	if m.seeded == nil {
		return m.host.Uptime()
	}
	return int64(m.seeded.clock - time.Duration(m.context.Ticks)*TickTime)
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
