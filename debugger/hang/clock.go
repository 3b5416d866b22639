package hang

import (
	"slices"
	"time"

	"example.com/vmdbg/vm"
)

const (
	// markSpacing is the least time between two marks, and marksKept bounds their number.
	markSpacing = 50 * time.Millisecond
	marksKept   = 1024
)

// A clock measures how long the machine has been let run. In a seeded run it follows the virtual clock,
// so that one seed always gives one report.
type clock struct {
	machine *vm.Machine
	reading int64 // of the machine's clock, when elapsed was last brought up to date
	elapsed time.Duration
	busy    time.Duration // how much of elapsed it was not idle
	resting bool
	stopped bool
	marks   []mark
}

// A mark says that a turn was over at some time.
type mark struct {
	turn vm.Turn
	at   time.Duration
}

// resume leaves out the time since the last reading, in which the machine was stopped.
func (c *clock) resume() {
	c.reading = c.machine.Nanotime()
	c.resting = false
	c.stopped = false
}

func (c *clock) stop() {
	c.now()
	c.stopped = true
}

// now brings the clock up to date.
func (c *clock) now() time.Duration {
	if c.stopped {
		return c.elapsed
	}
	reading := c.machine.Nanotime()
	passed := time.Duration(max(reading-c.reading, 0))
	c.reading = reading
	c.elapsed += passed
	if !c.resting {
		c.busy += passed
	}
	return c.elapsed
}

// rest says whether the machine is idle from now on.
func (c *clock) rest(resting bool) {
	if c.stopped {
		c.resume()
	}
	c.now()
	c.resting = resting
	c.mark()
}

// mark notes the time of the present turn. A rest is noted exactly, since it may be long.
func (c *clock) mark() {
	here := mark{c.machine.Turn(), c.elapsed}
	n := len(c.marks)
	switch {
	case n > 0 && c.marks[n-1].turn == here.turn:
	case n > 1 && here.at-c.marks[n-2].at < markSpacing:
		c.marks[n-1] = here
	case n == marksKept:
		c.marks = append(slices.Delete(c.marks, 1, n/2), here)
	default:
		c.marks = append(c.marks, here)
	}
}

// sinceTurn is how much time has passed since the end of a turn, at least.
func (c *clock) sinceTurn(turn vm.Turn) time.Duration {
	i, _ := slices.BinarySearchFunc(c.marks, turn, func(m mark, turn vm.Turn) int { return int(m.turn - turn) })
	if i == len(c.marks) {
		return 0
	}
	return c.elapsed - c.marks[i].at
}

// An allowance bounds what recording may cost: a number of events at first, and one more in each interval.
type allowance struct {
	spent int64
}

func (a *allowance) spend(c *clock, first int64) (ok bool) {
	const interval = 50 * time.Microsecond
	a.spent++
	return a.spent <= first || a.spent <= first+int64(c.now()/interval)
}
