package debugger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr"
)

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

// A displayList is a session's displayed expressions.
type displayList struct {
	all  []display
	last DisplayID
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
	s.displays.last++
	s.displays.all = append(s.displays.all, display{s.displays.last, x})
	return s.displays.last, nil
}

// RemoveDisplay undoes AddDisplay.
func (s *Session) RemoveDisplay(id DisplayID) error {
	i := slices.IndexFunc(s.displays.all, func(d display) bool { return d.id == id })
	if i < 0 {
		return fmt.Errorf("there is no display %d", id)
	}
	s.displays.all = slices.Delete(s.displays.all, i, i+1)
	return nil
}

// ClearDisplays removes all displayed expressions.
func (s *Session) ClearDisplays() { s.displays.all = nil }

// Displays evaluates the displayed expressions in a frame. Asking again gives the same values
// until the program has run or an expression has changed it.
func (s *Session) Displays(ctx context.Context, id FrameID) (all []Display) {
	if s.shown.values == nil || s.shown.stop != s.latestStop() || s.shown.frame != id {
		s.shown = shownDisplays{s.latestStop(), id, map[DisplayID]Display{}}
	}
	for _, d := range s.displays.all {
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
