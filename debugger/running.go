package debugger

// How a stop comes about. The machine calls a hook at each instruction that has a probe or is being
// stepped, and before an exception pops a frame. The hook makes an event of that moment and offers
// it to the probes at its site, then to the step, then to a frame-pop request. Any of them may ask
// to stop; together they make one Stop, whose reason is the first one given.
//
// A new kind of stop is a probe, or a hook of its own that makes an event and ends with conclude.

import (
	"context"
	"errors"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// An event is a moment at which the program could stop. It is valid inside one hook.
type event struct {
	thread    *vm.Thread
	frame     vm.Frame // the top one
	exception heap.Ref // the one that is about to pop the frame, or null
	stepped   bool
	access    *access // what the watchpoint that is being offered the event has found
	stop      *Stop
}

func newEvent(t *vm.Thread, exception heap.Ref) *event {
	frame, _ := topFrame(t)
	return &event{thread: t, frame: frame, exception: exception}
}

// stopFor asks for a stop, and returns it for the caller to add to.
func (e *event) stopFor(reason Reason) *Stop {
	if e.stop == nil {
		e.stop = &Stop{Reason: reason}
	}
	return e.stop
}

// atExit reports whether the frame pops next.
func (e *event) atExit() bool {
	return e.exception != heap.Null || e.frame.Index >= 0 && isReturn(e.frame.Method, e.frame.Index)
}

// addOutcome gives a stop what the event's frame is about to return or throw.
func (s *Session) addOutcome(stop *Stop, e *event) {
	if stop.ByException = e.exception != heap.Null; stop.ByException {
		stop.Value = new(s.value(inspect.Reference(e.exception)))
	} else if result := classfile.ResultOf(e.frame.Method.Descriptor); result != "V" {
		stop.Value = new(s.value(inspect.Variable{Descriptor: result, Slot: e.frame.ReturnValue().Slot}))
	}
}

func (s *Session) subscribe() {
	s.watchForHangs()
	s.subscription = s.machine.Subscribe(vm.Listener{
		ClassLoaded:  s.classLoaded,
		FieldExposed: s.fieldExposed,
		MainClass:    s.mainClassLoaded,
		Instruction:  s.beforeInstruction,
		Thrown:       s.thrown,
		Unwinding:    s.beforeUnwinding,
		Uncovered:    s.uncovered,
		ThreadEnded:  s.threadEnded,

		BetweenTurns: s.betweenTurns,
		Unrepeatable: s.history.Unrepeatable,
	})
	s.history.Restored = s.restored
}

func (s *Session) classLoaded(c *vm.Class) {
	if !s.launched || c.File == nil {
		return
	}
	for _, b := range s.breakpoints {
		if !s.muted {
			s.place(b, c)
		}
	}
	if s.step != nil && s.step.entries != nil {
		s.watchEntries(c)
	}
}

func (s *Session) mainClassLoaded(main *vm.Class) {
	s.launched = true
	s.history.Begin()
	var entries []*probe
	arrive := func(e *event) {
		s.removeProbes(entries)
		if e.stopFor(ReasonEntry); s.status.LatestStop == nil {
			s.history.Begin()
		}
	}
	if m := main.MainMethod(); m != nil {
		entries = s.addProbes([]site{{m, 0}}, arrive)
	}
	for _, b := range s.breakpoints {
		s.placeEverywhere(b)
	}
}

func (s *Session) beforeInstruction(t *vm.Thread, probed, stepped bool) {
	e := newEvent(t, heap.Null)
	if e.stepped = stepped; probed {
		s.fire(site{e.frame.Method, e.frame.Index}, e)
	}
	if e.stepped && s.step != nil && s.step.thread == t {
		s.advance(e)
	}
	s.offerFramePop(e)
	s.conclude(e)
}

func (s *Session) beforeUnwinding(t *vm.Thread, exception heap.Ref) {
	if len(s.probes) == 0 && s.step == nil {
		return
	}
	e := newEvent(t, exception)
	s.fire(site{e.frame.Method, unwinding}, e)
	if s.step != nil {
		s.noteEnd(e)
	}
	s.offerFramePop(e)
	if s.conclude(e); e.stop != nil {
		s.unwinding = t
	}
}

func (s *Session) betweenTurns(t *vm.Thread) {
	if s.history.BetweenTurns(t); s.scan != nil {
		s.armScan()
	}
}

func (s *Session) threadEnded(t *vm.Thread) {
	if s.step != nil && s.step.thread == t {
		s.endStep()
	}
}

// conclude stops the machine if anything has asked for that.
func (s *Session) conclude(e *event) {
	switch {
	case e.stop == nil:
	case s.scan != nil:
		s.scan.note(e)
	default:
		e.stop.ThreadID, s.stop = ThreadID(e.thread.ID), e.stop
		s.machine.Stop()
	}
}

// Start boots the class library and runs to the first bytecode of main, or to the program's exit if
// it cannot be launched, which the program's standard error then explains.
func (s *Session) Start(ctx context.Context) (*Stop, error) {
	if s.status.State != Starting {
		return nil, errors.New("the program has been started already")
	}
	return s.run(ctx)
}

// Restart starts the program again from the top, keeping breakpoints.
func (s *Session) Restart(ctx context.Context) (*Stop, error) {
	if err := s.beginLife(); err != nil {
		return nil, err
	}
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
	if s.stop = nil; s.hung {
		s.hung = false
		s.stopAtHang()
	}
	var err error
	if s.deliverDuePop(); s.stop == nil {
		err = s.stopAtRecordingsEnd(s.runMachine(ctx))
	}
	if code, exited := s.machine.Exited(); exited {
		stop := &Stop{Reason: ReasonExit, ExitCode: code}
		s.step = nil
		s.runtime.FinishRecording()
		s.history.Stopped()
		s.publish(Exited, stop)
		if err != nil {
			return nil, err
		}
		return stop, nil
	}
	stop := s.stop
	if stop == nil {
		stop = &Stop{Reason: ReasonPause, ThreadID: s.threadToShow()}
	}
	if stop = s.stopped(stop); err != nil {
		return nil, err
	}
	return stop, nil
}

// stopped completes a stop, and makes it the latest.
func (s *Session) stopped(stop *Stop) *Stop {
	s.endStep()
	s.history.Stopped()
	s.selected = FrameID{Thread: stop.ThreadID}
	if t, err := s.thread(stop.ThreadID); err == nil {
		stop.Thread, stop.Frame = t.Name(), s.describeTop(t)
	}
	s.explainStop(stop)
	s.recordDiagnosis(stop)
	s.publish(Stopped, stop)
	return stop
}

// runMachine runs until a hook stops the machine, the program exits or ctx ends.
func (s *Session) runMachine(ctx context.Context) error {
	s.popping, s.unwinding = nil, nil
	defer s.allowCalls(ctx)()
	s.watcher.Resume()
	s.leaveMachineCode()
	defer s.measureHeat()()
	s.setRunning(s.machine)
	defer s.setRunning(nil)
	defer context.AfterFunc(ctx, s.machine.Pause)()
	for s.stop == nil && s.alive() == nil && ctx.Err() == nil {
		if s.launched {
			s.publish(Running, s.status.LatestStop)
		} else {
			s.publish(Starting, nil)
		}
		if err := s.history.Run(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) setRunning(machine *vm.Machine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = machine
}

// threadToShow chooses among the threads of a paused program: one that has the program's own code
// on its stack, above all if it can run. Among equals, the selection stays.
func (s *Session) threadToShow() (best ThreadID) {
	bestScore := -1
	for _, t := range s.machine.Threads() {
		own := false
		for f := range t.Frames() {
			if own = s.isOwn(f.Method); own {
				break
			}
		}
		score := 0
		for _, merit := range []bool{own, own && t.State() == vm.Runnable, ThreadID(t.ID) == s.selected.Thread, !t.Daemon} {
			if score *= 2; merit {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = ThreadID(t.ID), score
		}
	}
	return best
}
