package vm

// A seeded run takes its schedule, its clock and its identity hashes from one number.
//
// Its quanta have random lengths, and each goes to a random thread. So that threads can also change
// places in the middle of a statement, every access to a field, an array element or a monitor in
// the program's own classes is a switch point, which costs a tick. Its clock counts ticks.

import (
	"math/rand/v2"
	"time"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/interp"
)

const (
	// tickTime is about what a tick takes in real time.
	tickTime = 10 * time.Nanosecond
	// seededEpoch is where the wall clock starts: 2026-01-01T00:00:00Z.
	seededEpoch = 1_767_225_600
	// Quanta are spread evenly over the powers of two up to this one.
	longestQuantumShift = 14
)

// The streams of random numbers that one seed gives.
const (
	scheduleStream = iota
	hashStream
)

type seededRun struct {
	random *rand.Rand
	// shuffling starts with main, so that all seeds boot the JDK alike.
	shuffling bool
	// clock is the time at which the current quantum's ticks will be used up.
	clock time.Duration
}

func (m *Machine) plantSeed(seed uint64) {
	m.seeded = &seededRun{random: rand.New(rand.NewPCG(seed, scheduleStream))}
}

func (m *Machine) startShuffling() {
	m.seeded.shuffling = true
	m.hashes.Seed(*m.Program.Seed, hashStream)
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
	if m.seeded == nil || !m.seeded.shuffling || m.ready.len() == 0 {
		return m.ready.pop(), quantum
	}
	random := m.seeded.random
	m.ready.bringForward(random.IntN(m.ready.len()))
	return m.ready.pop(), 1 + random.Int64N(1<<random.IntN(longestQuantumShift+1))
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

func (m *Method) isSwitchPoint(op bytecode.Op) bool {
	if m.Class.machine.seeded == nil || m.Class.trusted {
		return false
	}
	return op >= bytecode.Getstatic && op <= bytecode.Putfield ||
		op >= bytecode.Iaload && op <= bytecode.Saload || op >= bytecode.Iastore && op <= bytecode.Sastore ||
		op == bytecode.Monitorenter || op == bytecode.Monitorexit
}

// unprobedOp is what an instruction's Op is while it has no probe.
func (m *Method) unprobedOp(index int) interp.Op {
	if m.Code != nil && m.isSwitchPoint(m.Decoded().Instrs[index].Op) {
		return interp.SwitchPoint
	}
	return m.Instr(index).Real
}

// chargeSwitchPoint does for an instruction that is carried out by itself what the interpreter's
// loop does at a switch point. It reports whether the thread may go on.
func (t *Thread) chargeSwitchPoint(instr *interp.Instr) bool {
	op := instr.Op
	if op == interp.Probe && t.seeded != nil {
		frame := t.topFrame()
		op = frame.Method.unprobedOp(frame.Index)
	}
	if op == interp.SwitchPoint {
		t.context.Ticks--
	}
	return t.context.Ticks >= 0
}
