package host

// Every call of the program's goes through pass. Its entry is, after the journal's own start, an
// outcome; the changes to the ledger, if the outcome is odd; and the result, if the call succeeded.

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/journal"
)

// An effect says what a call may do to the outside world.
type effect uint8

const (
	looks        effect = iota // nothing, or only what its descriptor allows
	acts                       // something that leaves no trace once the program has ended
	changesFiles               // beyond writing to one
	affectsProcess
)

// A call is one use of a method, without its result.
type call struct {
	kind   journal.Kind
	name   string
	effect effect
	// fd and text are the arguments that a replay checks.
	fd   FD
	text string
}

func (c call) question() journal.Question {
	about := uint64(c.fd)
	for i := range len(c.text) {
		about = about*31 + uint64(c.text[i])
	}
	return journal.Question{Kind: c.kind, Name: c.name, About: about}
}

// The outcomes of a call, before they are doubled. An errno is added to failedWithErrno.
const (
	succeeded = iota
	failedWouldBlock
	failedClosed
	failedWithText
	failedWithErrno
)

func outcomeOf(err error) uint64 {
	errno, isErrno := err.(unix.Errno) //nolint:errorlint // pass has unwrapped it
	switch {
	case err == nil:
		return succeeded
	case isErrno:
		return failedWithErrno + uint64(errno)
	case errors.Is(err, ErrWouldBlock):
		return failedWouldBlock
	case errors.Is(err, ErrClosed):
		return failedClosed
	}
	return failedWithText
}

// codeOutcome codes an error, and one more bit.
func codeOutcome(c *journal.Coder, err error, bit bool) (bool, error) {
	number := outcomeOf(err) << 1
	if bit {
		number |= 1
	}
	number = c.Uint(number)
	bit = number&1 != 0
	switch number >> 1 {
	case succeeded:
		return bit, nil
	case failedWouldBlock:
		return bit, ErrWouldBlock
	case failedClosed:
		return bit, ErrClosed
	case failedWithText:
		var text []byte
		if err != nil {
			text = []byte(err.Error())
		}
		return bit, errors.New(string(c.Bytes(text)))
	}
	return bit, unix.Errno(number>>1 - failedWithErrno)
}

func (h *Host) logging() bool { return h.journal != nil && !h.journal.Detouring() }

func (h *Host) replaying() bool { return h.logging() && h.journal.Replaying() }

// pass makes a call with do, unless it is being replayed, and has code log or restore its result.
func (h *Host) pass(call call, do func(*direct) error, code func(*journal.Coder)) (err error) {
	var changes []change
	if !h.replaying() {
		d := h.world()
		if d == h.sealed && (call.effect != looks || d.isLost(call.fd) && call.kind != callCloseFD && call.kind != callSever) {
			err = errRefused
		} else {
			err = bareErrno(do(d))
		}
		changes = d.takeChanges(h.ledger)
	}
	if h.logging() {
		changes, err = h.log(call, changes, err, code)
	}
	for _, change := range changes {
		if !h.ledger.apply(change) {
			h.journal.Diverge("the logged descriptor %d cannot exist", change.FD)
		}
	}
	return err
}

func (h *Host) log(call call, changes []change, err error, code func(*journal.Coder)) ([]change, error) {
	c := h.journal.Call(call.question())
	changed, err := codeOutcome(c, err, changes != nil)
	if changed {
		changes = codeValue(c, changes)
	}
	if err == nil {
		code(c)
		switch call.effect {
		case changesFiles:
			h.journal.Effects().FileChanges++
		case affectsProcess:
			h.journal.Effects().Processes++
		default:
		}
	}
	h.journal.Close()
	return changes, err
}

// codeValue keeps the caller's variable off Go's heap.
func codeValue[T any](c *journal.Coder, value T) T {
	c.Value(&value)
	return value
}

// ask passes a call that has a result.
func ask[T any](h *Host, call call, do func(*direct) (T, error)) (T, error) {
	var result, none T
	if err := h.pass(call,
		func(d *direct) (err error) { result, err = do(d); return err },
		func(c *journal.Coder) { result = codeValue(c, result) },
	); err != nil {
		return none, err
	}
	return result, nil
}

// learn passes a call that cannot fail.
func learn[T any](h *Host, call call, do func(*direct) T) T {
	result, _ := ask(h, call, func(d *direct) (T, error) { return do(d), nil })
	return result
}

// order passes a call without a result.
func (h *Host) order(call call, do func(*direct) error) error {
	return h.pass(call, do, func(*journal.Coder) {})
}

// A pair is two results as one.
type pair[A, B any] struct {
	First  A
	Second B
}

func both[A, B any](a A, b B, err error) (pair[A, B], error) { return pair[A, B]{a, b}, err }

func (p pair[A, B]) split() (A, B) { return p.First, p.Second }

// Uptime is what Nanotime last said or would say now. It is for the machine and for a debugger, and
// leaves the journal alone.
func (h *Host) Uptime() int64 {
	if h.replaying() {
		return h.journal.Latest(journal.Monotonic)
	}
	now := h.direct.Nanotime()
	if h.journal != nil {
		h.skew = max(h.skew, h.journal.Latest(journal.Monotonic)-now)
	}
	return now + h.skew
}

// Nanotime returns the nanoseconds since the host was made, on a monotonic clock.
func (h *Host) Nanotime() int64 {
	return h.readClock(journal.Question{Kind: callNanotime, Name: "Nanotime"}, journal.Monotonic, h.Uptime())
}

// Now returns the time of day.
func (h *Host) Now() time.Time {
	return time.Unix(0, h.readClock(journal.Question{Kind: callNow, Name: "Now"}, journal.Wall, time.Now().UnixNano()))
}

// readClock is a short way for the most frequent calls: their entries have no outcome.
func (h *Host) readClock(q journal.Question, clock journal.Clock, now int64) int64 {
	if h.logging() {
		now = h.journal.Call(q).Time(clock, now)
		h.journal.Close()
	}
	return now
}

// Learn lets the program see what find comes up with by itself, which must change nothing outside.
func Learn[T any](h *Host, find func() T) T {
	return learn(h, call{callLearn, "Learn", looks, noFD, ""}, func(*direct) T { return find() })
}

// Measured is Learn for a number that may differ from run to run, such as a collection's time.
func (h *Host) Measured(value int64) int64 { return Learn(h, func() int64 { return value }) }
