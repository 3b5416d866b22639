package debugger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/inspect"
)

// Evaluate computes a Java expression in a frame. Only a call in it runs the program's code, and
// the end of ctx abandons that. An error about one place in the expression has a caret under it.
func (s *Session) Evaluate(ctx context.Context, id FrameID, expression string) (Value, error) {
	x, err := expr.Parse(expression)
	if err != nil {
		return Value{}, err
	}
	if x.Calls() {
		s.shown = shownDisplays{}
	}
	return s.evaluateIn(ctx, id, x)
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

func (s *Session) scopeOf(id FrameID) (*frameScope, error) {
	t, f, err := s.frame(id)
	return &frameScope{session: s, thread: t, frame: f}, err
}

func (s *Session) evaluateIn(ctx context.Context, id FrameID, x *expr.Expr) (Value, error) {
	scope, err := s.scopeOf(id)
	if err != nil {
		return Value{}, err
	}
	value, err := s.evaluate(ctx, scope, x)
	if code, exited := s.machine.Exited(); exited {
		s.publish(Exited, &Stop{Reason: ReasonExit, ExitCode: code})
	}
	return value, err
}

func (s *Session) evaluate(ctx context.Context, scope *frameScope, x *expr.Expr) (value Value, err error) {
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

// A DisplayID names a displayed expression for the whole session. The first is 1.
type DisplayID int

// A Display is an expression that is shown at every stop, with its value in one frame.
type Display struct {
	ID         DisplayID `json:"id"`
	Expression string    `json:"expression"`
	Value      *Value    `json:"value,omitempty"`
	Problem    string    `json:"problem,omitempty"`    // why it has no value here
	OutOfScope bool      `json:"outOfScope,omitempty"` // the problem is a name that this frame lacks
}

type display struct {
	id DisplayID
	*expr.Expr
}

// shownDisplays keeps a call in a display from running again each time that the screen is drawn.
type shownDisplays struct {
	stop   *Stop
	frame  FrameID
	values map[DisplayID]Display
}

// AddDisplay adds an expression to those that Displays evaluates.
func (s *Session) AddDisplay(expression string) (DisplayID, error) {
	x, err := expr.Parse(expression)
	if err != nil {
		return 0, err
	}
	s.lastDisplay++
	s.displays = append(s.displays, display{s.lastDisplay, x})
	return s.lastDisplay, nil
}

// RemoveDisplay undoes AddDisplay.
func (s *Session) RemoveDisplay(id DisplayID) error {
	i := slices.IndexFunc(s.displays, func(d display) bool { return d.id == id })
	if i < 0 {
		return fmt.Errorf("there is no display %d", id)
	}
	s.displays = slices.Delete(s.displays, i, i+1)
	return nil
}

// ClearDisplays removes all displayed expressions.
func (s *Session) ClearDisplays() { s.displays = nil }

// Displays evaluates the displayed expressions in a frame. Asking again gives the same values
// until the program has run or an expression has changed it.
func (s *Session) Displays(ctx context.Context, id FrameID) (all []Display) {
	if s.shown.values == nil || s.shown.stop != s.status.LatestStop || s.shown.frame != id {
		s.shown = shownDisplays{s.status.LatestStop, id, map[DisplayID]Display{}}
	}
	for _, d := range s.displays {
		shown, known := s.shown.values[d.id]
		if !known {
			shown = Display{ID: d.id, Expression: d.String()}
			if value, err := s.evaluateIn(ctx, id, d.Expr); err != nil {
				shown.Problem, _, _ = strings.Cut(err.Error(), "\n")
				mistake, placed := errors.AsType[*expr.Error](err)
				shown.OutOfScope = placed && mistake.OutOfScope
			} else {
				shown.Value = &value
			}
			s.shown.values[d.id] = shown
		}
		all = append(all, shown)
	}
	return all
}
