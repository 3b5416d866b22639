package backward

import (
	"context"
	"errors"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/stepping"
	"example.com/vmdbg/vm"
)

// The ways in which a step back finds nowhere to end.
var (
	ErrStartOfHistory = errors.New("history begins later")
	ErrStartOfThread  = errors.New("the thread begins later")
)

// A Step describes the instructions at which a step back could end.
type Step struct {
	stepping.Survey
	Thread core.ThreadID

	on, notOn    *sourceLine // Unless nil, they narrow a step by lines.
	beforeThread bool        // The search has come to a time before the thread's first turn.
}

// A sourceLine is a line in one frame. It outlasts the restore of a checkpoint.
type sourceLine struct {
	height vm.Height
	method core.MethodID
	number int
}

func lineOf(f vm.Frame) sourceLine { return sourceLine{f.Height, core.MethodIDOf(f.Method), f.Line()} }

// From aims the step so that it goes back from a frame of some height.
func (s *Step) From(height vm.Height) {
	switch s.Kind {
	case stepping.OverInstruction, stepping.OverLine:
		s.Height = height
	case stepping.Out:
		s.Height = height - 1
		s.InLibrary = true
	}
}

func (s *Step) acceptsLine(f vm.Frame) bool {
	line := lineOf(f)
	if line.number < 0 && len(f.Method.Code.Lines()) > 0 {
		return false
	}
	return (s.on == nil || line == *s.on) && (s.notOn == nil || line != *s.notOn)
}

// arm starts to survey the step's thread, as soon as that exists.
func (s *Step) arm(target *core.Target) {
	if t := target.Thread(s.Thread); t != nil {
		s.Begin(target, t, s.acceptsLine)
		return
	}
	waiting := &core.Request{On: core.BetweenTurns}
	waiting.Accept = func(*core.Event) bool {
		if t := target.Thread(s.Thread); t != nil {
			waiting.Remove()
			s.Begin(target, t, s.acceptsLine)
		}
		return false
	}
	target.Add(waiting)
}

// StepsBefore finds where count steps back from a moment end. The machine must be at that moment.
func (s Search) StepsBefore(ctx context.Context, step Step, end vm.Moment, count int) (vm.Moment, error) {
	atOnce := 1
	if step.Kind == stepping.IntoInstruction { // These steps are all alike, so one search serves them.
		atOnce = count
	}
	for ; count > 0; count -= atOnce {
		found, err := s.nthLast(ctx, &step, vm.Moment{}, end, atOnce)
		switch {
		case err != nil:
			return end, err
		case found == nil && step.beforeThread:
			return end, ErrStartOfThread
		case found == nil:
			return end, ErrStartOfHistory
		}
		surveyed := step.Height
		step.From(found.height)
		switch {
		case !step.Kind.ByLines():
			end = found.at
		case found.hasLineStart && step.Height == surveyed: // The same pass has seen it.
			end = found.lineStart
		default:
			end, err = s.startOfLine(ctx, step, found)
		}
		if err != nil {
			return end, err
		}
	}
	return end, nil
}

// startOfLine finds where the thread came onto the line on which it was last.
func (s Search) startOfLine(ctx context.Context, step Step, last *match) (vm.Moment, error) {
	elsewhere := step
	elsewhere.notOn = &last.line
	before, err := s.nthLast(ctx, &elsewhere, vm.Moment{}, last.at, 1)
	if err != nil {
		return last.at, err
	}
	step.on = &last.line
	w := &window{step: &step, end: last.at, firstOnly: true}
	if before != nil {
		w.from = before.at
	}
	if err := s.Target.History.GoTo(ctx, w.from); err != nil {
		return last.at, err
	}
	if err := s.replay(ctx, w); err != nil || len(w.matches) == 0 {
		return last.at, err
	}
	return w.matches[0].at, nil
}
