package debugger

// A search for the last time that something happened replays windows of the past with a step or the
// breakpoints armed, and notes where they would have stopped. The first window is the few ticks
// before the present, and each is far longer than the one before, so the cost follows the distance.
// A window with a great many finds is left unfinished, and its later half is tried first.

import (
	"context"
	"slices"

	"example.com/vmdbg/vm"
)

const (
	firstWindow  = 32 // ticks
	windowGrowth = 16
	// ticksPerTurn is a guess that turns a window's length into turns.
	ticksPerTurn = 16_000
	// mostFinds is how many more than were asked for make a window worth halving.
	mostFinds = 2_000
)

// A quarry is the instructions at which a step back could end.
type quarry struct {
	kind      StepKind
	thread    ThreadID
	name      string
	height    vm.Height // of the highest frame
	linking   int
	inLibrary bool
	on, notOn *sourceLine
	young     bool // the search has come to a time before the thread
}

// A sourceLine is a line in one frame. Its method is named so that it outlasts a restore.
type sourceLine struct {
	height vm.Height
	method uint32
	number int
}

func lineOf(f vm.Frame) sourceLine {
	return sourceLine{f.Height, uint32(f.Method.Record().ID), f.Line()}
}

// leave aims at the next step back, from a frame of some height.
func (q *quarry) leave(height vm.Height) {
	switch q.kind {
	case NextInstruction, NextLine:
		q.height = height
	case StepOut:
		q.height, q.inLibrary = height-1, true
	}
}

func (q *quarry) accepts(f vm.Frame) bool {
	if q.kind != StepLine && q.kind != NextLine {
		return true
	}
	line := lineOf(f)
	if line.number < 0 && len(f.Method.Code.Lines()) > 0 {
		return false
	}
	return (q.on == nil || line == *q.on) && (q.notOn == nil || line != *q.notOn)
}

// A find is a moment at which a search could end.
type find struct {
	at     vm.Moment
	height vm.Height
	line   sourceLine
}

// A scan is the replay of one window.
type scan struct {
	quarry    *quarry // nil for the breakpoints
	from, end vm.Moment
	firstOnly bool
	wanted    int

	armed      bool
	finds      []find // the latest
	count      int
	unfinished context.CancelFunc
	gaveUp     bool
}

// lastFinds looks back from end as far as floor, for the count-th find. It is nil if there are too few.
// The machine must be at end, or end must be in a turn of the quarry's.
func (s *Session) lastFinds(ctx context.Context, q *quarry, floor, end vm.Moment, count int) (*find, error) {
	if start, _, _ := s.history.Start(); floor.Before(start) {
		floor = start
	}
	if s.machine.Moment() == end {
		end = s.latestChance(q, end)
	}
	for width := int64(firstWindow); floor.Before(end); width = min(width*windowGrowth, 1<<50) {
		from := vm.EndOf(end.Turn - 1 - vm.Turn(width/ticksPerTurn))
		if width < end.Tick && !end.IsBetweenTurns() {
			from = vm.Moment{Turn: end.Turn, Tick: end.Tick - width}
		}
		if from.Before(floor) {
			from = floor
		}
		finds, next, err := s.lastIn(ctx, q, from, end, count)
		if err != nil {
			return nil, err
		}
		if len(finds) >= count {
			return &finds[len(finds)-count], nil
		}
		count, end = count-len(finds), next
	}
	return nil, nil
}

// latestChance moves a search's end, where the machine is, back past the time in which its thread has not run.
func (s *Session) latestChance(q *quarry, end vm.Moment) vm.Moment {
	if q == nil {
		return end
	}
	var turn vm.Turn
	var ticks int64
	if t := s.liveThread(q.thread); t != nil {
		turn, ticks = t.LastTurn()
	} else if int(q.thread) <= s.machine.Tally.StartedThreads {
		return end // it has ended
	}
	q.young = turn == 0
	if last := (vm.Moment{Turn: turn, Tick: ticks + 1}); last.Before(end) {
		return last
	}
	return end
}

func (s *Session) liveThread(id ThreadID) *vm.Thread {
	threads := s.machine.Threads()
	i, found := slices.BinarySearchFunc(threads, id, func(t *vm.Thread, id ThreadID) int { return t.ID - int(id) })
	if !found {
		return nil
	}
	return threads[i]
}

// lastIn returns the latest finds of a window, or of its later part, and the end of what is left to search.
func (s *Session) lastIn(ctx context.Context, q *quarry, from, end vm.Moment, wanted int) ([]find, vm.Moment, error) {
	for {
		goTo := s.history.GoTo
		if q == nil && len(s.breakpoints) > 0 { // they may name objects
			goTo = s.history.Visit
		}
		if err := goTo(ctx, from); err != nil {
			return nil, end, err
		}
		rest := s.latestChance(q, from)
		window := &scan{quarry: q, from: from, end: end, wanted: wanted}
		if err := s.scanFromHere(ctx, window); err != nil || !window.gaveUp {
			return window.finds, rest, err
		}
		reached := s.machine.Turn()
		later := vm.EndOf((min(reached, end.Turn-1) + end.Turn - 1) / 2)
		finds, rest, err := s.lastIn(ctx, q, later, end, wanted)
		if err != nil || len(finds) > 0 {
			return finds, rest, err
		}
		from, end = window.finds[0].at, rest
	}
}

func (s *Session) runScan(ctx context.Context, window *scan) error {
	if err := s.history.GoTo(ctx, window.from); err != nil {
		return err
	}
	return s.scanFromHere(ctx, window)
}

func (s *Session) scanFromHere(ctx context.Context, window *scan) error {
	scanning, cancel := context.WithCancel(ctx)
	defer cancel()
	s.scan, window.unfinished = window, cancel
	defer func() { s.scan = nil }()
	if window.quarry == nil {
		s.unmute()
	}
	s.armScan()
	s.offerPresent()
	if err := s.history.RunTo(scanning, window.end); !window.gaveUp {
		return err
	}
	return ctx.Err()
}

// armScan starts the scan's step, as soon as its thread exists.
func (s *Session) armScan() {
	q := s.scan.quarry
	if q == nil || s.scan.armed {
		return
	}
	if t := s.liveThread(q.thread); t != nil {
		s.scan.armed, s.step = true, &step{kind: q.kind, thread: t, inLibrary: q.inLibrary, accepts: q.accepts}
		t.Announce(q.height, q.linking)
	}
}

// note takes the place of a stop.
func (w *scan) note(e *event) {
	now := e.thread.Moment()
	if w.gaveUp || now.Before(w.from) || !now.Before(w.end) {
		return
	}
	if n := len(w.finds); n > 0 && w.finds[n-1].at == now { // the window began just before its first instruction
		return
	}
	if len(w.finds) >= 2*w.wanted+mostFinds {
		w.finds = slices.Delete(w.finds, 0, len(w.finds)-w.wanted)
	}
	found := find{at: now, height: e.frame.Height}
	if w.quarry != nil && (w.quarry.kind == StepLine || w.quarry.kind == NextLine) {
		found.line = lineOf(e.frame)
	}
	w.finds, w.count = append(w.finds, found), w.count+1
	if w.gaveUp = w.firstOnly || w.count > w.wanted+mostFinds && now.Turn < w.end.Turn; w.gaveUp {
		w.unfinished()
		e.thread.Stop()
	}
}
