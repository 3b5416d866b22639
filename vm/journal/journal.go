// Package journal logs all that reaches a program from outside, so that it can be fed back: after a
// checkpoint has been restored, or from a recording. It is not offered as API.
//
// A journal is a sequence of entries and a cursor. While the cursor is at the end, the journal is
// live: things really happen, and each appends an entry. Anywhere else it is replaying: nothing
// happens, and each entry is read where it was written. There are two sorts. A call is an answer to
// a question of the program's, and carries a check of when and about what it was asked. An event,
// such as a timeout, comes unasked between two turns of the scheduler, and carries the turn's number.
//
// Turns in which nothing comes in leave no entry. So the end is a turn as well as a place: past the
// last entry, the journal goes on replaying "nothing happened" until that turn.
//
// A Journal belongs to its machine's goroutine.
package journal

import (
	"encoding/binary"
	"fmt"
)

// Kind says what an entry is. The numbers are part of the format of recordings.
type Kind uint8

// The kinds of event, and the first number that is left for calls.
const (
	NoEvent   Kind = iota
	Timeouts       // the clock's reading at which timed waits were ended
	Idled          // how far a seeded run's clock moved while no thread could run
	Answered       // a wait for the outside world has ended
	Signalled      // a signal has come
	Requested      // a tool has sent a request of the attach protocol
	FirstCall Kind = 8
)

// The kinds of call with which a seeded run's scheduler asks its strategy. The host's kinds count up
// from FirstCall, and these down from the top.
const (
	ThreadChosen Kind = 255 // the deadline to which the clock skips or zero, a thread's number, and its ticks
	Decided      Kind = 254 // a yes or no in the course of a turn
)

// A Cursor is a place in a journal.
type Cursor struct {
	offset    int64
	turn      uint64
	eventTurn uint64   // that of the latest event, from which the next is counted
	clocks    [2]int64 // the latest readings, likewise
	effects   Effects  // all so far
}

// Offset is the number of bytes that were logged before the cursor.
func (c Cursor) Offset() int64 { return c.offset }

// A Client owns the live things that a journal stands in for.
type Client interface {
	// Branched says that the moment at the cursor has become the present.
	Branched()
	// DetourEnded says that what a detour has opened can go.
	DetourEnded()
}

// A Stop is why a replay cannot go on. It is raised as a panic, which the machine returns as an error.
type Stop struct {
	// Diverged says that the program did not do what it did the first time. Else a recording has ended.
	Diverged bool
	Reason   string
}

func (s *Stop) Error() string {
	if s.Diverged {
		return "the replay has diverged from the original run: " + s.Reason
	}
	return "the recording ends here: " + s.Reason
}

// A Journal is the log of one run. Its questions, and the methods that only add to a recording, may
// be called on nil.
type Journal struct {
	store
	at        Cursor
	end       Cursor // only while replaying
	replaying bool
	detouring bool
	coder     Coder

	client Client
	ticks  func() int64

	// ending is set while the entries are those of a recording, after which nothing can follow.
	ending    *Stop
	recorded  bool  // the run began as the replay of a recording
	reached   int64 // the furthest that a recording has been replayed
	recorder  *recorder
	forgetful bool
}

// New returns an empty journal.
func New() *Journal { return &Journal{ticks: func() int64 { return 0 }} }

// Connect gives the journal its client, and the count of ticks that tells the moments of a turn apart.
func (j *Journal) Connect(client Client, ticks func() int64) {
	j.client = client
	j.ticks = ticks
}

// Cursor is the place of the next entry.
func (j *Journal) Cursor() Cursor { return j.at }

// Seek has the entries from c on replayed. After the last, the journal goes live by itself.
func (j *Journal) Seek(c Cursor) {
	if !j.replaying {
		j.Flush()
		j.end = j.at
		j.replaying = true
	}
	j.at = c
	j.catchUp()
}

func (j *Journal) catchUp() {
	j.replaying = j.ending != nil || j.at.offset < j.end.offset || j.at.turn < j.end.turn
}

// Replaying reports whether what comes next is taken from the journal.
func (j *Journal) Replaying() bool { return j != nil && j.replaying }

// Detouring reports whether a Detour is under way.
func (j *Journal) Detouring() bool { return j != nil && j.detouring }

// Recorded reports whether the run comes from a recording, so that its files and peers are not there.
func (j *Journal) Recorded() bool { return j != nil && j.recorded }

// DropFuture forgets the entries from the cursor on and goes live. The machine must be in the state
// that belongs to the cursor. It returns what the dropped part has done to the outside world.
func (j *Journal) DropFuture() Effects {
	if !j.replaying {
		return Effects{}
	}
	j.EndRecording("its past was changed in the debugger")
	j.truncate(j.at.offset)
	j.replaying = false
	j.ending = nil
	if j.client != nil {
		j.client.Branched()
	}
	if j.recorded {
		return Effects{}
	}
	return j.end.effects.since(j.at.effects)
}

// DropBefore frees the entries before c, to which nobody may Seek afterwards.
func (j *Journal) DropBefore(c Cursor) {
	j.Flush()
	j.dropBefore(c.offset)
}

// Detour runs work without reading or writing entries. In it the clocks run, files can be read and
// the standard streams written; all else is refused. The caller rolls the machine back afterwards.
func (j *Journal) Detour(work func()) {
	if j == nil || j.detouring {
		work()
		return
	}
	j.detouring = true
	defer func() {
		j.detouring = false
		if j.client != nil {
			j.client.DetourEnded()
		}
	}()
	work()
}

// Effects is where the client counts what the program does to the outside world, live or not.
func (j *Journal) Effects() *Effects { return &j.at.effects }

// Diverge stops a replay that has gone wrong.
func (j *Journal) Diverge(format string, args ...any) {
	panic(&Stop{Diverged: true, Reason: fmt.Sprintf("in turn %d, ", j.at.turn) + fmt.Sprintf(format, args...)})
}

// StopAtEnd stops the replay of a recording that has nothing more to give.
func (j *Journal) StopAtEnd() {
	if j.ending != nil && j.at.offset == j.end.offset && j.at.turn >= j.end.turn {
		panic(j.ending)
	}
}

// NextTurn says that the scheduler has chosen a thread.
func (j *Journal) NextTurn() {
	switch {
	case j.detouring:
	case j.replaying:
		j.StopAtEnd()
		if j.at.turn >= j.end.turn {
			j.Diverge("the program has left out something that it asked for the first time")
		}
		j.at.turn++
		j.catchUp()
	default:
		j.at.turn++
		j.tidy()
	}
}

// Exited says that the program has ended by itself, which in a replay it must not do early.
func (j *Journal) Exited() {
	if j.replaying && !j.detouring && (j.at.offset < j.end.offset || j.at.turn < j.end.turn) {
		j.Diverge("the program has ended too soon")
	}
}

// A Question is what a call asks.
type Question struct {
	Kind Kind
	// Name is for the message if a replay diverges.
	Name string
	// About is a hash of the arguments that matter.
	About uint64
}

// Call opens the entry of a call, to write or to read. Close ends it.
func (j *Journal) Call(q Question) *Coder {
	const spread = 0x9e3779b97f4a7c15
	check := uint16(((j.at.turn*spread+uint64(j.ticks()))*spread + q.About) * spread >> 48)
	c := &j.coder
	if !j.replaying {
		c.startWriting(j)
		c.data = binary.LittleEndian.AppendUint16(append(c.data, byte(q.Kind)), check)
		return c
	}
	j.StopAtEnd()
	c.startReading(j)
	if len(c.data) == 0 || Kind(c.take(1)[0]) != q.Kind {
		j.Diverge("the program calls %s, which it did not do there", q.Name)
	}
	if binary.LittleEndian.Uint16(c.take(2)) != check {
		j.Diverge("the program calls %s at another moment or about something else", q.Name)
	}
	return c
}

// LogEvent opens the entry of an event, to write. Close ends it.
func (j *Journal) LogEvent(kind Kind) *Coder {
	c := &j.coder
	c.startWriting(j)
	c.data = binary.AppendUvarint(append(c.data, byte(kind)), j.at.turn-j.at.eventTurn)
	j.at.eventTurn = j.at.turn
	return c
}

// NextEvent opens the next entry, to read, if it is an event that came before the next turn.
func (j *Journal) NextEvent() (Kind, *Coder) {
	if !j.Replaying() || j.detouring {
		return NoEvent, nil
	}
	c := &j.coder
	c.startReading(j)
	if len(c.data) == 0 || Kind(c.data[0]) >= FirstCall {
		return NoEvent, nil
	}
	kind := Kind(c.take(1)[0])
	switch turn := j.at.eventTurn + c.uvarint(); {
	case turn > j.at.turn:
		return NoEvent, nil
	case turn < j.at.turn:
		j.Diverge("the program has left out something that it asked for the first time")
	}
	j.at.eventTurn = j.at.turn
	return kind, c
}

// Close ends the entry that is open.
func (j *Journal) Close() {
	if c := &j.coder; c.reading {
		j.at.offset += int64(c.next)
		j.catchUp()
	} else {
		j.append(j.at.offset, c.data)
		j.at.offset += int64(len(c.data))
		c.release()
	}
}

// Output hears what the program has written to a standard stream, 1 or 2, in the entry just closed.
// It reports whether that is a recording's output which is yet to be shown.
func (j *Journal) Output(stream int, text []byte) (show bool) {
	if j.recorder != nil && !j.replaying && j.at.offset > j.reached {
		j.recorder.output(stream, text)
	}
	show = j.ending != nil && j.at.offset > j.reached
	j.reached = max(j.reached, j.at.offset)
	return show
}
