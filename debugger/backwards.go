package debugger

// Going backwards is a search and then a jump. The search (see internal/backward) finds the last moment
// at which a forward run would have stopped for the same command.

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/vmdbg/debugger/internal/backward"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/stepping"
	"example.com/vmdbg/vm"
)

// A destination is where a backward run ends, and why.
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
	if err := checkSteps(kind, count); err != nil {
		return nil, err
	}
	step, threadName, err := s.firstStepBack(kind)
	if err != nil {
		return nil, err
	}
	return s.goBack(ctx, func(start vm.Moment) (destination, error) {
		from := s.machine.Moment()
		at, err := s.search().StepsBefore(ctx, step, from, count)
		to := destination{at, ReasonStep}
		switch {
		case errors.Is(err, backward.ErrStartOfHistory):
			to = destination{start, ReasonStart}
		case errors.Is(err, backward.ErrStartOfThread):
			return to, fmt.Errorf("thread %s has nowhere to step back to: this is as early as it gets", threadName)
		case err != nil:
			return to, err
		}
		if len(s.breakpoints.all) == 0 {
			return to, nil
		}
		return s.latestBreakpoint(ctx, to, from)
	})
}

func (s *Session) search() backward.Search {
	return backward.Search{Target: s.target, ArmBreakpoints: s.armBreakpoints, NumbersObjects: len(s.breakpoints.all) > 0}
}

// firstStepBack says what the first step back looks for.
func (s *Session) firstStepBack(kind StepKind) (step backward.Step, threadName string, err error) {
	step.Kind = stepping.Kind(kind)
	step.Thread = core.ThreadID(max(s.selected.Thread, 1))
	step.Height = vm.AnyHeight
	if s.target.Exited() {
		if kind == StepOut {
			err = fmt.Errorf("%w, and has no frame to step out of; step back into one first", ErrExited)
		}
		return step, "", err
	}
	from := s.selected
	if kind == StepInstruction || kind == NextInstruction {
		from.Depth = 0
	}
	t, frame, err := s.frame(from)
	if err != nil {
		return step, "", err
	}
	step.LinkDepth = t.LinkDepth()
	step.InLibrary = !s.symbols.IsOwn(frame.Method)
	step.From(frame.Height)
	return step, inspect.ThreadName(t), nil
}

// latestBreakpoint is the last stop for a breakpoint on the way back from end to a destination, or else that.
func (s *Session) latestBreakpoint(ctx context.Context, to destination, end vm.Moment) (destination, error) {
	at, found, err := s.search().LastStop(ctx, to.at, end)
	if found && at != to.at {
		to = destination{at, ReasonBreakpoint}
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
	before := s.board.status
	if s.framePops.Len() > 0 {
		s.warn("Going back has ended the frame-pop requests.")
	}
	s.publish(Running, before.LatestStop)
	s.code.stepper.release()
	s.backwards = true
	s.history.Replayed = s.board.setReplayed
	defer func() {
		s.backwards = false
		s.history.Replayed = nil
	}()

	to, err := s.jump(ctx, func() (destination, error) { return search(start) })
	interrupted := err != nil && errors.Is(err, ctx.Err())
	if interrupted && before.State != Exited {
		return s.stopped(&Stop{Reason: ReasonPause, ThreadID: s.selected.Thread}), nil
	}
	if interrupted {
		err = errors.New("the search was interrupted, and the program is still at its exit")
	}
	if err != nil {
		s.publish(before.State, before.LatestStop)
		return nil, err
	}
	if to.reason == ReasonStart {
		s.warn(beginsWhere(origin))
	}
	stop := s.arrive(to.reason)
	s.history.CatchUp()
	return s.stopped(stop), nil
}

// jump takes the machine to the destination that search finds, or after an error to where it was.
// Either way a checkpoint has been restored, so it arms again all that the session had armed.
func (s *Session) jump(ctx context.Context, search func() (destination, error)) (destination, error) {
	defer s.adviseIfSlow(time.Now())
	here := s.history.Mark()
	defer s.history.Release(here)
	to, err := search()
	if err == nil {
		err = s.history.Visit(ctx, to.at)
	}
	if err == nil && s.machine.Moment() != to.at {
		err = rewind.ErrDiverged
	}
	if err != nil {
		s.history.Return(here)
	}
	s.armBreakpoints()
	s.startTracer()
	s.watcher.Resume()
	return to, err
}

// adviseIfSlow says which flag would have made a backward command quicker, if one would.
func (s *Session) adviseIfSlow(began time.Time) {
	const slow = time.Second
	if s.history.TakeStarved() && time.Since(began) > slow {
		_, _, budget := s.history.Usage()
		s.warn(fmt.Sprintf("Going back was slow, because history has too few checkpoints in its %d MiB; raise --history.", budget>>20))
	}
}

// arrive makes the stop for the moment that the machine has jumped to. A breakpoint there gives its own reason.
func (s *Session) arrive(reason Reason) *Stop {
	s.stop = nil
	s.target.OfferPresent()
	s.reportEvents()
	switch {
	case s.stop == nil && s.machine.Moment().IsBetweenTurns():
		return &Stop{Reason: reason, ThreadID: s.threadToShow()}
	case s.stop == nil:
		return &Stop{Reason: reason, ThreadID: ThreadID(s.machine.Current().ID)}
	case reason == ReasonStart:
		s.stop.Reason = reason
	}
	return s.stop
}
