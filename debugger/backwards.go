package debugger

// Going backwards is a search and then a jump. The search (see scan.go) finds the last moment at which
// a forward run would have stopped for the same command, so each backward step undoes a forward one.

import (
	"context"
	"errors"
	"fmt"

	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A destination is where a backward run ends, and why. With no reason, a breakpoint gives it.
type destination struct {
	at     vm.Moment
	reason Reason
}

// ContinueBack runs backwards to the latest breakpoint, watchpoint or uncaught exception, or to the
// start of history. It also works after the program's exit. If ctx ends, the program stays where it was.
func (s *Session) ContinueBack(ctx context.Context) (*Stop, error) {
	return s.goBack(ctx, func(start vm.Moment) (destination, error) {
		return s.latestBreakpoint(ctx, destination{start, ReasonStart}, s.machine.Moment())
	})
}

// StepBack undoes count steps of the selected thread; those by lines are taken in the selected
// frame. A breakpoint on the way ends them early.
func (s *Session) StepBack(ctx context.Context, kind StepKind, count int) (*Stop, error) {
	if kind < StepInstruction || kind > StepOut || count < 1 {
		return nil, fmt.Errorf("cannot take %d steps of kind %d", count, kind)
	}
	q, err := s.quarryOf(kind)
	if err != nil {
		return nil, err
	}
	return s.goBack(ctx, func(start vm.Moment) (destination, error) {
		from := s.machine.Moment()
		found, err := s.stepsBefore(ctx, q, from, count)
		to := destination{start, ReasonStart}
		switch {
		case err != nil:
			return to, err
		case found != nil:
			to = destination{found.at, ReasonStep}
		case q.young:
			return to, fmt.Errorf("thread %s has nowhere to step back to: this is as early as it gets", q.name)
		}
		if len(s.breakpoints) == 0 {
			return to, nil
		}
		return s.latestBreakpoint(ctx, to, from)
	})
}

// quarryOf says what the first step back looks for.
func (s *Session) quarryOf(kind StepKind) (*quarry, error) {
	q := &quarry{kind: kind, thread: max(s.selected.Thread, 1), height: vm.AnyHeight}
	if s.alive() != nil {
		if kind == StepOut {
			return nil, fmt.Errorf("%w, and has no frame to step out of; step back into one first", ErrExited)
		}
		return q, nil
	}
	from := s.selected
	if kind == StepInstruction || kind == NextInstruction {
		from.Depth = 0
	}
	t, frame, err := s.frame(from)
	if err != nil {
		return nil, err
	}
	q.name, q.linking, q.inLibrary = t.Name(), t.LinkDepth(), !s.isOwn(frame.Method)
	q.leave(frame.Height)
	return q, nil
}

// stepsBefore finds where count steps back end. It is nil if history has too few.
func (s *Session) stepsBefore(ctx context.Context, q *quarry, end vm.Moment, count int) (found *find, err error) {
	if q.kind == StepInstruction {
		return s.lastFinds(ctx, q, vm.Moment{}, end, count)
	}
	for ; count > 0; count-- {
		if found, err = s.lastFinds(ctx, q, vm.Moment{}, end, 1); found == nil {
			return nil, err
		}
		if q.leave(found.height); q.kind == StepLine || q.kind == NextLine {
			if found, err = s.startOfLine(ctx, *q, found); err != nil {
				return nil, err
			}
		}
		end = found.at
	}
	return found, nil
}

// startOfLine finds where the thread came onto the line on which it was last.
func (s *Session) startOfLine(ctx context.Context, q quarry, last *find) (*find, error) {
	q.notOn = &last.line
	before, err := s.lastFinds(ctx, &q, vm.Moment{}, last.at, 1)
	if err != nil {
		return nil, err
	}
	var from vm.Moment
	if before != nil {
		from = before.at
	}
	q.notOn, q.on = nil, &last.line
	window := &scan{quarry: &q, from: from, end: last.at, firstOnly: true}
	if err := s.runScan(ctx, window); err != nil || len(window.finds) == 0 {
		return last, err
	}
	return &window.finds[0], nil
}

// latestBreakpoint is the last stop for a breakpoint on the way back from end to a destination, or else that.
func (s *Session) latestBreakpoint(ctx context.Context, to destination, end vm.Moment) (destination, error) {
	found, err := s.lastFinds(ctx, nil, to.at, end, 1)
	if found != nil && found.at != to.at {
		to = destination{at: found.at}
	}
	return to, err
}

// goBack takes the program to where search says, or leaves it where it is.
func (s *Session) goBack(ctx context.Context, search func(start vm.Moment) (destination, error)) (*Stop, error) {
	start, origin, err := s.history.Start()
	if err != nil {
		return nil, fmt.Errorf("cannot go back: %w", err)
	}
	defer s.allowCalls(ctx)()
	defer s.history.Pin()()
	before, requests := s.status, len(s.framePops)
	s.publish(Running, before.LatestStop)
	s.leaveMachineCode()
	here := s.history.Mark()
	defer s.history.Release(here)

	s.backwards = true
	defer func() { s.backwards = false }()
	to, err := search(start)
	if err == nil {
		err = s.history.Visit(ctx, to.at)
	}
	if err == nil && s.machine.Moment() != to.at {
		err = rewind.ErrDiverged
	}
	if err != nil {
		s.history.Return(here)
	}
	s.unmute()
	s.startTracer()
	s.watcher.Resume()
	if requests > 0 {
		s.warn("Going back has ended the frame-pop requests.")
	}
	switch {
	case err == nil:
	case errors.Is(err, ctx.Err()) && before.State != Exited:
		return s.stopped(&Stop{Reason: ReasonPause, ThreadID: s.selected.Thread}), nil
	default:
		if s.publish(before.State, before.LatestStop); errors.Is(err, ctx.Err()) {
			err = errors.New("the search was interrupted, and the program is still at its exit")
		}
		return nil, err
	}
	if to.reason == ReasonStart {
		s.warn(beginsWhere(origin))
	}
	stop := s.arrive(to.reason)
	s.history.CatchUp()
	return s.stopped(stop), nil
}

// arrive makes the stop for the moment that the machine has jumped to.
func (s *Session) arrive(reason Reason) *Stop {
	s.stop = nil
	s.offerPresent()
	stop := s.stop
	switch {
	case stop != nil && reason == ReasonStart:
		stop.Reason = reason
	case stop != nil:
	case s.machine.Moment().IsBetweenTurns():
		stop = &Stop{Reason: reason, ThreadID: s.threadToShow()}
	case reason == "":
		stop = &Stop{Reason: ReasonBreakpoint, ThreadID: ThreadID(s.machine.Current().ID)}
	default:
		stop = &Stop{Reason: reason, ThreadID: ThreadID(s.machine.Current().ID)}
	}
	return stop
}

// offerPresent calls the hook for the moment at which the machine stands, which it passed unwatched.
func (s *Session) offerPresent() {
	now, t := s.machine.Moment(), s.machine.Current()
	frame, hasFrames := topFrame(t)
	switch {
	case now.IsBetweenTurns() || !hasFrames:
	case now.IsThrow():
		s.thrown(t, t.Exception())
	case now.IsUnwinding():
		s.beforeUnwinding(t, t.Exception())
	case t.Exception() == heap.Null && !frame.IsPreamble():
		s.beforeInstruction(t, true, t.IsStepped())
	}
}
