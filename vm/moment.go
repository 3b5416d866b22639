package vm

// A moment is a position in a run that is the same in every tier and in every replay, and that needs no
// count of instructions. It begins with the turn and the tick, which are counted anyway. Between two
// ticks there is no call of a Java method and no backward branch, so the thread can only go forward in
// its method or return to a lower frame. The height and the instruction of its newest Java frame
// therefore tell all positions within one tick apart, and put them in order.

import (
	"cmp"
	"math"

	"example.com/vmdbg/vm/heap"
)

// A Turn is the number of a quantum, from 1.
type Turn int64

// A Moment is a position at which a run can stop: before an instruction, at a throw, before an exception
// pops a frame, or between two turns. With only Turn and Tick set, it comes before everything in that tick.
type Moment struct {
	Turn  Turn
	Tick  int64
	depth Height // AnyHeight less the frame's height, so that a return makes it greater
	index int32
	stage stage
}

// A stage is how far an instruction has come.
type stage uint8

const (
	beforeInstruction stage = iota
	enteringNative
	leavingNative
	throwingInNative
	unwindingNative
	throwing
	unwinding
)

// EndOf is the moment between a turn and the next.
func EndOf(turn Turn) Moment { return Moment{Turn: turn, Tick: math.MaxInt64} }

// Never is after all moments.
func Never() Moment { return EndOf(math.MaxInt64) }

// Compare orders two moments.
func (a Moment) Compare(b Moment) int {
	return cmp.Or(cmp.Compare(a.Turn, b.Turn), cmp.Compare(a.Tick, b.Tick),
		cmp.Compare(a.depth, b.depth), cmp.Compare(a.index, b.index), cmp.Compare(a.stage, b.stage))
}

// Before reports whether a is earlier than b.
func (a Moment) Before(b Moment) bool { return a.Compare(b) < 0 }

// IsBetweenTurns reports whether no thread has the processor.
func (a Moment) IsBetweenTurns() bool { return a == EndOf(a.Turn) }

// IsThrow reports whether an exception has just been thrown.
func (a Moment) IsThrow() bool { return a.stage == throwing || a.stage == throwingInNative }

// IsUnwinding reports whether an exception is about to pop a frame.
func (a Moment) IsUnwinding() bool { return a.stage == unwinding || a.stage == unwindingNative }

// Turn is the current turn, or the last.
func (m *Machine) Turn() Turn { return m.turn }

// LastTurn is the latest turn that the thread has had, and its length so far. It is zero before the first.
func (t *Thread) LastTurn() (turn Turn, ticks int64) {
	if t.lastTurn == t.machine.turn {
		return t.lastTurn, t.machine.ticksUsed()
	}
	return t.lastTurn, t.lastTicks
}

func (m *Machine) ticksUsed() int64 { return m.granted - m.context.Ticks - m.held }

// Moment is where the run is, during an event or between two runs.
func (m *Machine) Moment() Moment {
	if !m.midQuantum || m.exited {
		return EndOf(m.turn)
	}
	t := m.current
	now := Moment{Turn: m.turn, Tick: m.ticksUsed(), depth: AnyHeight}
	if t.exception != heap.Null {
		now.stage = throwing
		if t.unwindAnnounced {
			now.stage = unwinding
		}
	}
	top := true
	for f := range t.Frames() {
		switch {
		case f.Method.Code != nil:
			now.depth = AnyHeight - f.Height
			now.index = int32(f.Index)
			return now
		case top && now.stage != beforeInstruction:
			now.stage -= throwing - throwingInNative
		case top:
			now.stage = enteringNative + stage(max(f.Index, 0))
		}
		top = false
	}
	return now
}

// An alarm stops the machine at a moment. The thread runs at full speed until just before the alarm's
// tick, and from there one instruction at a time.
type alarm struct {
	at Moment
	// held is the part of the quantum that has been taken away, so that fast code returns before that tick.
	held int64
	// singleStepping says that each instruction is being compared with the alarm.
	singleStepping bool
}

// SetAlarm makes Run return at the first moment that is not before at, after any event of that
// moment. It leaves the schedule as it is.
func (m *Machine) SetAlarm(at Moment) { m.alarm.at = at }

// runToAlarm is run, which also stops at the alarm.
func (t *Thread) runToAlarm() {
	if t.machine.alarm.at.Turn != t.machine.turn {
		t.run()
		return
	}
	// A switch point at which the ticks run out is charged again, so a seeded turn cannot be split.
	if free := t.machine.alarm.at.Tick - t.machine.ticksUsed() - 1; free >= t.context.Ticks {
		t.run()
		return
	} else if free >= 0 && t.machine.seeded == nil {
		t.machine.held = t.context.Ticks - free
		t.context.Ticks = free
		t.run()
		t.machine.held, t.context.Ticks = 0, t.context.Ticks+t.machine.held
	}
	t.machine.singleStepping = true
	t.run()
	t.machine.singleStepping = false
}

// stopIfAlarmIsDue is called wherever a turn could stop.
func (t *Thread) stopIfAlarmIsDue() {
	if t.machine.singleStepping && t.machine.ticksUsed() >= t.machine.alarm.at.Tick && !t.machine.Moment().Before(t.machine.alarm.at) {
		t.machine.Stop()
	}
}

// PassTurn counts a turn in which no thread runs. A debugger that changes the program between two
// turns calls it, so that a replay knows which outside events came before the change and which after.
// With admit, the events of the present turn are taken in first.
func (m *Machine) PassTurn(admit bool) {
	if admit {
		m.admit()
	}
	m.nextTurn()
}
