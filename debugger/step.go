package debugger

import (
	"context"
	"fmt"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/stepping"
)

// Step takes count steps in the selected thread. Any other stop ends them early. If the thread ends
// first, the program runs on.
func (s *Session) Step(ctx context.Context, kind StepKind, count int) (*Stop, error) {
	if err := checkSteps(kind, count); err != nil {
		return nil, err
	}
	if s.runtime.C.InUse() {
		return s.stepsInC(ctx, kind, count)
	}
	return s.stepInJava(ctx, kind, count)
}

func (s *Session) stepInJava(ctx context.Context, kind StepKind, count int) (*Stop, error) {
	t, frame, err := s.frame(s.steppedFrame(kind))
	if err != nil {
		return nil, err
	}
	var ending Stop // It holds what the frame that a step out leaves has returned or thrown.
	step := stepping.Begin(s.target, t, frame, stepping.Plan{
		Kind:     stepping.Kind(kind),
		Count:    count,
		Finished: func(outcome core.Outcome) { s.addOutcome(&ending, outcome) },
		Report: func(*core.Event) {
			stop := s.stopFor(ReasonStep)
			if stop.Reason == ReasonStep {
				stop.Value, stop.ByException = ending.Value, ending.ByException
			}
		},
	})
	defer step.End()
	return s.run(ctx)
}

func checkSteps(kind StepKind, count int) error {
	if kind < StepInstruction || kind > StepOut || count < 1 {
		return fmt.Errorf("cannot take %d steps of kind %d", count, kind)
	}
	return nil
}
