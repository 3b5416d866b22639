package debugger

import (
	"context"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/debugger/internal/ctarget"
	"example.com/vmdbg/debugger/internal/cvalue"
	"example.com/vmdbg/vm/trap"
)

// stopInC hears that a thread has crashed, met a breakpoint or ended a step in C.
func (s *Session) stopInC(found ctarget.Stop) {
	thread := found.Thread
	id, _ := s.threadOn(thread.ID)
	s.stop = &Stop{ThreadID: id, CFrame: new(0)}
	s.machine.Stop()
	s.reportHitsInC(found.Hits)
	if thread.Cause != trap.Crashed {
		s.stopFor(ReasonStep)
	} else {
		s.stopFor(ReasonCrash).Signal = unix.SignalName(thread.Signal)
	}
	if thread.HasAddress {
		s.stop.BadAddress = new(Address(thread.Address))
	}
	if found.Left == nil {
		return
	}
	if result, ok := cvalue.Result(*found.Left, thread.Registers()); ok {
		s.stop.Value = new(s.cValue(result))
	}
}

// completeInC halts C at any stop, and completes a stop that is in C.
func (s *Session) completeInC(stop *Stop) {
	s.runtime.C.Freeze()
	s.c.selected = nil
	if thread, ok := s.unattached(stop.ThreadID); ok {
		described := s.describeUnattached(thread)
		stop.Thread = described.Name
		stop.Frame = described.Frame
	}
	if stop.CFrame == nil {
		return
	}
	stop.CFrame = nil
	if stop.Reason == ReasonCrash {
		s.selectNewestC(stop.ThreadID)
	} else {
		_ = s.SelectC(CFrameID{FrameID: FrameID{Thread: stop.ThreadID}}) // SelectedC tells
	}
	if id, ok := s.SelectedC(); ok {
		stop.CFrame = &id.Index
	}
}

// finishC comes when the program has exited.
func (s *Session) finishC() {
	s.runtime.C.Leave()
	s.runtime.JNI.Finalize()
	s.c = cView{}
}

// stepsInC is Step for a program with C. It takes the steps one by one, since each may end in either language.
func (s *Session) stepsInC(ctx context.Context, kind StepKind, count int) (stop *Stop, err error) {
	for range count {
		stop, err = s.stepInC(ctx, kind)
		if err != nil || stop.Reason != ReasonStep {
			break
		}
	}
	return stop, err
}

func (s *Session) stepInC(ctx context.Context, kind StepKind) (*Stop, error) {
	defer s.runtime.C.EndStep()
	from := CFrameID{FrameID: FrameID{Thread: s.selected.Thread}}
	selected, inC := s.SelectedC()
	if kind == StepOut {
		from = CFrameID{s.selected, selected.Index}
	}
	cKind, byLines := map[StepKind]ctarget.StepKind{StepLine: ctarget.IntoLine, NextLine: ctarget.OverLine, StepOut: ctarget.Out}[kind]
	frames, err := s.cFrames(from.FrameID)
	switch {
	case err != nil:
		return nil, err
	case !byLines:
	case len(frames) > 0 && (inC || kind != StepOut):
		s.beginStepInC(cKind, from.Thread, frames[from.Index:])
	default:
		if t, f, err := s.frame(from.FrameID); err == nil {
			s.runtime.C.StepFromJava(cKind, t, f)
		}
	}
	return s.runStepInC(ctx, kind)
}

func (s *Session) beginStepInC(kind ctarget.StepKind, id ThreadID, frames []cstack.Frame) {
	if thread, ok := s.unattached(id); ok {
		s.runtime.C.StepFrom(kind, nil, thread, frames)
	} else if t, err := s.thread(id); err == nil {
		s.runtime.C.StepFrom(kind, t, s.runtime.JNI.OSThreadOf(t), frames)
	}
}

// runStepInC adds the step in Java that goes with one in C, and runs.
func (s *Session) runStepInC(ctx context.Context, kind StepKind) (*Stop, error) {
	if _, ok := s.unattached(s.selected.Thread); ok {
		return s.run(ctx)
	}
	return s.stepInJava(ctx, kind, 1)
}

// standsInC reports whether the selected frame is one of the selected thread's newest C frames.
func (s *Session) standsInC() bool {
	id, inC := s.SelectedC()
	return inC && id.Depth == 0
}

// stepMachineInC is StepMachine from a C frame. It ends early if it comes to Java.
func (s *Session) stepMachineInC(ctx context.Context, count int) (stop *Stop, err error) {
	top := CFrameID{FrameID: FrameID{Thread: s.selected.Thread}}
	first, err := s.cFrame(top)
	if err != nil {
		return nil, err
	}
	for range count {
		frames, _ := s.cFrames(top.FrameID)
		s.beginStepInC(ctarget.Instruction, top.Thread, frames)
		stop, err = s.runStepInC(ctx, StepInstruction)
		s.runtime.C.EndStep()
		if err != nil || stop.Reason != ReasonStep || stop.CFrame == nil {
			return stop, err
		}
		now, _ := s.cFrame(top)
		stop.Machine = s.cMachineState(frames[0], now)
		if count > 1 {
			stop.Machine.Registers = s.cMachineState(first, now).Registers
		}
	}
	return stop, nil
}
