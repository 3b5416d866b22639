package syntax

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// An Error is a mistake or a failure at one place in an expression.
type Error struct {
	Text    string // the whole expression, which may be an earlier one that made a lambda
	Offset  int    // in bytes
	Message string
	// OutOfScope says that a name means nothing in this frame, though it may in another.
	OutOfScope bool
	Name       string // that name
}

// Error has three lines: the message, the expression around the place, and a caret under that.
func (e *Error) Error() string {
	const margin = 60
	visible := func(text string) []rune {
		return []rune(strings.Map(func(r rune) rune {
			if !unicode.IsGraphic(r) || r == unicode.ReplacementChar {
				return ' '
			}
			return r
		}, text))
	}
	before, after := visible(e.Text[:e.Offset]), visible(e.Text[e.Offset:])
	if len(before) > margin {
		before = append([]rune{'…'}, before[len(before)-margin:]...)
	}
	if len(after) > margin {
		after = append(after[:margin], '…')
	}
	return fmt.Sprintf("%s\n  %s%s\n  %s^", e.Message, string(before), string(after), strings.Repeat(" ", ansi.StringWidth(string(before))))
}

// Fail abandons parsing or evaluation. Both recurse deeply, and recover at their entry points.
func Fail(at int, format string, args ...any) {
	panic(&Error{Offset: at, Message: fmt.Sprintf(format, args...)})
}

// Recover is deferred by those entry points.
func Recover(text string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		cause.Text = cmp.Or(cause.Text, text)
		*err = cause
	default:
		panic(cause)
	}
}
