package debugger

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/framescope"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/stepping"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

// Return ends a frame at once, and those above it, without running the rest of their code. Their
// monitors are released. The expression gives the frame's result, and is empty for a void method.
// The program then stops in the caller, as after a step out.
func (s *Session) Return(ctx context.Context, id FrameID, expression string) (*Stop, error) {
	scope, err := s.scopeOf(id)
	if err != nil {
		return nil, err
	}
	t := scope.Thread()
	name := s.names.methodOf(scope.Frame.Method).Short()
	if err := t.CanReturnFrom(scope.Frame.Height); err != nil {
		return nil, fmt.Errorf("%s cannot return now: %w", name, err)
	}
	assignment, err := parseResult(name, scope.Frame.Method, expression)
	if err != nil {
		return nil, err
	}
	outcome, err := s.forceReturn(ctx, scope, assignment)
	s.noticeExit()
	if err != nil {
		return nil, err
	}
	var ending Stop
	s.addOutcome(&ending, outcome)
	arrival := s.target.Add(&core.Request{
		On:     core.Instruction,
		Accept: func(e *core.Event) bool { return e.Thread == t && !symbols.IsGlue(e.Frame.Method) },
		Report: func(*core.Event) { s.stopFor(ReasonStep).Value = ending.Value },
	})
	defer arrival.Remove()
	stepping.StepBelow(t, scope.Frame.Height, func(*vm.Method) bool { return true })
	defer t.Step(0)
	return s.run(ctx)
}

// parseResult makes an assignment of the expression, so that Java's conversions apply. It is nil for a void method.
func parseResult(name string, m *vm.Method, expression string) (*expr.Expr, error) {
	result := classfile.ResultOf(m.Descriptor)
	given := strings.TrimSpace(expression) != ""
	switch {
	case result == "V" && given:
		return nil, fmt.Errorf("%s is void, so it takes no value", name)
	case result == "V":
		return nil, nil
	case !given:
		return nil, fmt.Errorf("%s needs a value of type %s", name, inspect.UTF8(classfile.SourceName(result)))
	}
	return expr.ParseAssignment("$result = " + expression)
}

// forceReturn arranges the return, as a change that each replay makes again.
func (s *Session) forceReturn(ctx context.Context, scope *framescope.Scope, assignment *expr.Expr) (core.Outcome, error) {
	id := core.ThreadIDOf(scope.Thread())
	height := scope.Frame.Height
	declared := scope.Declared.Clone()
	scope.OnChange = sync.OnceFunc(func() {
		s.change("a frame was made to return", func() {
			t := s.target.Thread(id)
			frame, _ := core.FrameAt(t, height)
			again := s.scopes.Scope(t, frame)
			again.Repeat(scope)
			again.Declared = declared.Clone()
			_, _ = s.returnIn(context.Background(), again, assignment) // It ends as it did the first time.
		})
	})
	outcome, err := s.returnIn(ctx, scope, assignment)
	if err != nil && ctx.Err() != nil {
		s.machine.Unrepeatable("a call in an expression was interrupted")
	}
	return outcome, err
}

func (s *Session) returnIn(ctx context.Context, scope *framescope.Scope, assignment *expr.Expr) (core.Outcome, error) {
	result := inspect.Variable{Descriptor: classfile.ResultOf(scope.Frame.Method.Descriptor)}
	if assignment != nil {
		if _, err := assignment.Eval(ctx, resultScope{scope, &result}); err != nil {
			return core.Outcome{}, err
		}
	}
	scope.Changing()
	t := scope.Thread()
	for f := range t.Frames() {
		if f.Height < scope.Frame.Height {
			break
		}
		s.framePops.Remove(t, f)
	}
	return core.Outcome{Value: result}, t.ReturnFrom(scope.Frame.Height, result.Slot)
}

// A resultScope is a frame in which $result can be assigned.
type resultScope struct {
	*framescope.Scope
	result *inspect.Variable
}

func (sc resultScope) Variable(name string) (expr.Variable, bool) {
	if name != "$result" {
		return sc.Scope.Variable(name)
	}
	present, _ := sc.Scope.Variable(name)
	store := func(slot interp.Slot) { sc.result.Slot = slot }
	return expr.Variable{Descriptor: sc.result.Descriptor, Slot: present.Slot, Store: store}, true
}
