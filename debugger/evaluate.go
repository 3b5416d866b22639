package debugger

import (
	"context"
	"unicode/utf16"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/framescope"
	"example.com/vmdbg/debugger/internal/inspect"
)

// Evaluate computes a Java expression in a frame. Only a call in it runs the program's code, and
// the end of ctx abandons that. An error about one place in the expression has a caret under it.
func (s *Session) Evaluate(ctx context.Context, id FrameID, expression string) (value Value, err error) {
	err = s.Examine(ctx, id, expression, func(v Value) { value = v })
	return value, err
}

// Examine is Evaluate for a caller that wants the value's Children. In the past the objects that an
// expression makes are undone, so they exist only while look runs.
func (s *Session) Examine(ctx context.Context, id FrameID, expression string, look func(Value)) error {
	x, scope, err := s.parseIn(id, expression)
	if err != nil {
		return err
	}
	if x.HasEffects() {
		s.shown = shownDisplays{}
	}
	defer s.noticeExit()
	s.keepingHistory(ctx, scope, x, func() {
		var value Value
		value, err = s.describeResult(x.Eval(ctx, scope))
		if err == nil {
			look(value)
		}
	})
	return err
}

func (s *Session) parseIn(id FrameID, expression string) (*expr.Expr, *framescope.Scope, error) {
	x, err := expr.Parse(expression)
	if err != nil {
		return nil, nil, err
	}
	scope, err := s.scopeOf(id)
	return x, scope, err
}

// Assign carries out an assignment such as "total += 2" in a frame, and returns the new value.
func (s *Session) Assign(ctx context.Context, id FrameID, assignment string) (Value, error) {
	x, err := expr.ParseAssignment(assignment)
	if err != nil {
		return Value{}, err
	}
	s.shown = shownDisplays{}
	return s.evaluateIn(ctx, id, x)
}

func (s *Session) scopeOf(id FrameID) (*framescope.Scope, error) {
	t, f, err := s.frame(id)
	if err != nil {
		return nil, err
	}
	return s.scopes.Scope(t, f), nil
}

func (s *Session) evaluateIn(ctx context.Context, id FrameID, x *expr.Expr) (Value, error) {
	scope, err := s.scopeOf(id)
	if err != nil {
		return Value{}, err
	}
	defer s.noticeExit()
	return s.evaluate(ctx, scope, x)
}

// noticeExit follows an evaluation, since a call may end the program.
func (s *Session) noticeExit() {
	if code, exited := s.machine.Exited(); exited {
		s.publish(Exited, &Stop{Reason: ReasonExit, ExitCode: code})
	}
}

func (s *Session) evaluate(ctx context.Context, scope *framescope.Scope, x *expr.Expr) (value Value, err error) {
	s.keepingHistory(ctx, scope, x, func() { value, err = s.describeResult(x.Eval(ctx, scope)) })
	return value, err
}

func (s *Session) describeResult(result expr.Result, err error) (Value, error) {
	switch {
	case err != nil:
		return Value{}, err
	case result.IsText:
		shown := result.Chars[:min(len(result.Chars), inspect.MaxChars)]
		return Value{Type: "java.lang.String", Text: string(utf16.Decode(shown)), Truncated: len(shown) < len(result.Chars), made: true}, nil
	case result.Descriptor == "V":
		return Value{Type: "void", Text: "void"}, nil
	}
	return s.value(result.Variable), nil
}

// CompleteExpression returns the ways to finish the name with which an expression ends. It runs no Java.
func (s *Session) CompleteExpression(id FrameID, start string) (completed []string) {
	scope, err := s.scopeOf(id)
	if err != nil {
		return nil
	}
	return expr.Complete(scope, start)
}
