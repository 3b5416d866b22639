// Package backward finds the moment at which a backward command ends: the last one at which a forward
// run would have stopped for the same command. So each step back undoes a step forward.
//
// A search replays a window of the past with a step or the breakpoints armed, and notes where they
// would have stopped. The first window is the few ticks before the present, and each is far longer than
// the one before, so the cost follows the distance. A window with a great many matches is left
// unfinished, and its later half is tried first.
//
// It is not offered as API.
package backward

import (
	"context"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
)

const (
	firstWindow  = 32 // ticks
	windowGrowth = 16
	widestWindow = 1 << 50
	// ticksPerTurn is a guess that turns a window's length into turns.
	ticksPerTurn = 16_000
	// mostMatches is how many more than were asked for make a window worth halving.
	mostMatches = 2_000
)

// A Search looks through the history of a target. It leaves the machine at some moment of the past,
// with no requests but those of its last window.
type Search struct {
	Target *core.Target
	// ArmBreakpoints adds the requests that LastStop looks for. It is called after each restore.
	ArmBreakpoints func()
	// NumbersObjects says that those requests may name objects, which must then have their numbers.
	NumbersObjects bool
}

// A match is a moment at which a search could end.
type match struct {
	at     vm.Moment
	height vm.Height
	line   sourceLine
	// lineStart is where the thread came onto the line, if that lies in the match's window.
	lineStart    vm.Moment
	hasLineStart bool
}

// LastStop finds the last hit of the breakpoints from floor up to end, if there is one.
func (s Search) LastStop(ctx context.Context, floor, end vm.Moment) (at vm.Moment, found bool, err error) {
	last, err := s.nthLast(ctx, nil, floor, end, 1)
	if last == nil {
		return at, false, err
	}
	return last.at, true, nil
}

// nthLast looks back from end as far as floor for the nth match of a step, or of the breakpoints if
// step is nil. It is nil if there are too few. The machine must be at end, or else end must be in a
// turn of the step's thread.
func (s Search) nthLast(ctx context.Context, step *Step, floor, end vm.Moment, n int) (*match, error) {
	start, _, _ := s.Target.History.Start()
	if floor.Before(start) {
		floor = start
	}
	if s.Target.Machine.Moment() == end {
		end = s.skipIdleTime(step, end)
	}
	for width := int64(firstWindow); floor.Before(end); width = min(width*windowGrowth, widestWindow) {
		from := vm.EndOf(end.Turn - 1 - vm.Turn(width/ticksPerTurn))
		if width < end.Tick && !end.IsBetweenTurns() {
			from = vm.Moment{Turn: end.Turn, Tick: end.Tick - width}
		}
		// A window that reached past a checkpoint would need a replay from the one before.
		from = slices.MaxFunc([]vm.Moment{from, floor, s.Target.History.CheckpointBefore(end)}, vm.Moment.Compare)
		matches, rest, err := s.lastIn(ctx, step, from, end, n)
		if err != nil {
			return nil, err
		}
		if len(matches) >= n {
			return &matches[len(matches)-n], nil
		}
		n -= len(matches)
		end = rest
	}
	return nil, nil
}

// skipIdleTime moves the end of a search, where the machine is, back to when the step's thread last ran.
func (s Search) skipIdleTime(step *Step, end vm.Moment) vm.Moment {
	if step == nil {
		return end
	}
	var turn vm.Turn
	var ticks int64
	if t := s.Target.Thread(step.Thread); t != nil {
		turn, ticks = t.LastTurn()
	} else if int(step.Thread) <= s.Target.Machine.Tally.StartedThreads {
		return end // The thread has ended, and nothing says when.
	}
	step.beforeThread = turn == 0
	last := vm.Moment{Turn: turn, Tick: ticks + 1}
	if last.Before(end) {
		return last
	}
	return end
}

// lastIn returns the latest matches of a window, or of its later part, and the end of what is left to search.
func (s Search) lastIn(ctx context.Context, step *Step, from, end vm.Moment, wanted int) ([]match, vm.Moment, error) {
	goTo := s.Target.History.GoTo
	if step == nil && s.NumbersObjects {
		goTo = s.Target.History.Visit
	}
	for {
		if err := goTo(ctx, from); err != nil {
			return nil, end, err
		}
		rest := s.skipIdleTime(step, from)
		w := &window{step: step, from: from, end: end, wanted: wanted}
		if err := s.replay(ctx, w); err != nil || !w.cutShort {
			return w.matches, rest, err
		}
		reached := s.Target.Machine.Turn()
		middle := vm.EndOf((min(reached, end.Turn-1) + end.Turn - 1) / 2)
		matches, rest, err := s.lastIn(ctx, step, middle, end, wanted)
		if err != nil || len(matches) > 0 {
			return matches, rest, err
		}
		from, end = w.matches[0].at, rest
	}
}

// A window is a stretch of the past, and what its replay has found.
type window struct {
	step      *Step // nil for the breakpoints
	from, end vm.Moment
	firstOnly bool
	wanted    int

	matches  []match // the latest
	count    int     // of all
	cutShort bool
}

// replay runs through a window, at whose start the machine stands.
func (s Search) replay(ctx context.Context, w *window) error {
	replaying, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.Target.Divert(func(e *core.Event) {
		w.note(s.Target.Machine.Moment(), e)
		if w.cutShort {
			cancel()
			s.Target.Machine.Stop()
		}
	})()
	if w.step == nil {
		s.ArmBreakpoints()
	} else {
		w.step.arm(s.Target)
	}
	s.Target.OfferPresent()
	err := s.Target.History.RunTo(replaying, w.end)
	if w.cutShort {
		return ctx.Err()
	}
	return err
}

// note takes the place of a stop.
func (w *window) note(now vm.Moment, e *core.Event) {
	if w.cutShort || now.Before(w.from) || !now.Before(w.end) {
		return
	}
	if len(w.matches) > 0 && w.matches[len(w.matches)-1].at == now {
		return // The window began just before this instruction, which was offered then.
	}
	if len(w.matches) >= 2*w.wanted+mostMatches {
		w.matches = slices.Delete(w.matches, 0, len(w.matches)-w.wanted)
	}
	found := match{at: now, height: e.Frame.Height}
	if w.step != nil && w.step.Kind.ByLines() {
		found.line = lineOf(e.Frame)
		found.lineStart, found.hasLineStart = w.startOfLine(found)
	}
	w.matches = append(w.matches, found)
	w.count++
	w.cutShort = w.firstOnly || w.count > w.wanted+mostMatches && now.Turn < w.end.Turn
}

// startOfLine is where the window has seen the line of its next match begin, if it has.
func (w *window) startOfLine(next match) (start vm.Moment, seen bool) {
	if len(w.matches) == 0 {
		return start, false
	}
	previous := w.matches[len(w.matches)-1]
	if previous.line == next.line {
		return previous.lineStart, previous.hasLineStart
	}
	return next.at, true
}
