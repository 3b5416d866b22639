package debugger

// How a stop comes about. The session runs its target until the core has queued an event. It then
// begins a Stop, and each request that accepted the event adds to it in its Report. The reason of the
// stop is the first one given.
//
// A new kind of stop is a core.Request whose Report calls stopFor.

import (
	"cmp"
	"context"
	"errors"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
)

// Start boots the class library and runs to the first bytecode of main, or to the program's exit if
// it cannot be launched, which the program's standard error then explains.
func (s *Session) Start(ctx context.Context) (*Stop, error) {
	if s.state() != Starting {
		return nil, errors.New("the program has been started already")
	}
	return s.run(ctx)
}

// Restart starts the program again from the top, keeping breakpoints.
func (s *Session) Restart(ctx context.Context) (*Stop, error) {
	if s.loan != nil {
		return nil, errBorrowed
	}
	if err := s.reread(); err != nil {
		return nil, err
	}
	if err := s.beginProcess(); err != nil {
		return nil, err
	}
	s.resettleBreakpoints()
	return s.run(ctx)
}

// Continue runs until something stops the program, it exits, or ctx ends.
func (s *Session) Continue(ctx context.Context) (*Stop, error) {
	if err := s.alive(); err != nil {
		return nil, err
	}
	return s.run(ctx)
}

func (s *Session) run(ctx context.Context) (*Stop, error) {
	s.stop = nil
	if s.hung {
		s.hung = false
		s.stopAtHang()
	}
	s.stopOnArrival()
	s.framePops.Resume()
	s.reportEvents()
	var err error
	if s.stop == nil {
		err = s.stopAtRecordingsEnd(s.runMachine(ctx))
	}
	stop := s.finishRun()
	if err != nil {
		return nil, err
	}
	return stop, nil
}

// runMachine runs until there is a stop, the program exits or ctx ends.
func (s *Session) runMachine(ctx context.Context) error {
	defer s.allowCalls(ctx)()
	s.watcher.Resume()
	s.code.stepper.release()
	if s.launched {
		defer s.code.measureHeat(s.machine)()
	}
	s.board.setRunning(s.target)
	defer s.board.setRunning(nil)
	defer context.AfterFunc(ctx, s.target.Pause)()
	s.c = cView{}
	s.runtime.C.Thaw()
	for s.stop == nil && !s.target.Exited() && ctx.Err() == nil {
		if s.launched {
			s.publish(Running, s.latestStop())
		} else {
			s.publish(Starting, nil)
		}
		err := s.target.Run()
		s.reportEvents()
		if err != nil {
			return err
		}
	}
	return nil
}

// hasStop reports whether the current run has found a reason to end.
func (s *Session) hasStop() bool { return s.stop != nil || s.target.HasEvents() }

// reportEvents empties the core's queue into s.stop.
func (s *Session) reportEvents() {
	for e := range s.target.Events() {
		s.stop = &Stop{ThreadID: ThreadID(core.ThreadIDOf(e.Thread))}
		e.Report()
		if e.Kind == core.Thrown {
			s.reportThrow(e)
		}
	}
}

// stopFor is for a request's Report. It returns the stop that is being made, for the caller to add to.
func (s *Session) stopFor(reason Reason) *Stop {
	s.stop.Reason = cmp.Or(s.stop.Reason, reason)
	return s.stop
}

// addOutcome gives a stop what a frame returns or throws.
func (s *Session) addOutcome(stop *Stop, outcome core.Outcome) {
	stop.ByException = outcome.Thrown
	if outcome.Value.Descriptor != "V" {
		stop.Value = new(s.value(outcome.Value))
	}
}

// finishRun makes the stop with which a run has ended: an exit, what was found, or else a pause.
func (s *Session) finishRun() *Stop {
	if code, exited := s.machine.Exited(); exited {
		stop := &Stop{Reason: ReasonExit, ExitCode: code}
		s.runtime.FinishRecording()
		s.finishC()
		s.history.Stopped()
		s.publish(Exited, stop)
		return stop
	}
	if s.stop == nil {
		return s.stopped(&Stop{Reason: ReasonPause, ThreadID: s.threadToShow()})
	}
	return s.stopped(s.stop)
}

// stopped completes a stop, and makes it the latest.
func (s *Session) stopped(stop *Stop) *Stop {
	s.history.Stopped()
	s.selected = FrameID{Thread: stop.ThreadID}
	s.completeInC(stop)
	if t, err := s.thread(stop.ThreadID); err == nil {
		stop.Thread = inspect.ThreadName(t)
		stop.Frame = s.describeTop(t)
	}
	s.explainStop(stop)
	s.selectProjectFrame(stop)
	s.recordDiagnosis(stop)
	s.publish(Stopped, stop)
	return stop
}
