package debugger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/vm/heap"
)

// A Trigger says which arrivals at a breakpoint count, and what they do. The zero Trigger stops at each.
type Trigger struct {
	Thread    string `json:"thread,omitempty"`    // only the threads with this name or ID
	Condition string `json:"condition,omitempty"` // a Java expression that must be true
	// HitCount picks among the arrivals that pass those two: "5" the fifth, ">=5" or ">4" that and
	// all later ones, "%5" every fifth.
	HitCount string `json:"hitCount,omitempty"`
	// Log is written to Options.Stdout in place of a stop, with each {expression} replaced by its
	// value. A brace is written twice to stand for itself.
	Log string `json:"log,omitempty"`
	// Commands are kept for whoever runs the session to carry out at a stop.
	Commands []string `json:"commands,omitempty"`
}

// trigger is a Trigger that has been parsed.
type trigger struct {
	condition *expr.Expr
	picks     func(hit int) bool
	log       []logPart
}

// A logPart is some text and then, unless it is the last, an expression.
type logPart struct {
	text string
	expr *expr.Expr
}

func parseTrigger(t Trigger) (parsed trigger, err error) {
	if t.Condition != "" {
		if parsed.condition, err = expr.Parse(t.Condition); err != nil {
			return parsed, err
		}
	}
	if parsed.picks, err = parseHitCount(t.HitCount); err == nil && t.Log != "" {
		parsed.log, err = parseLog(t.Log)
	}
	return parsed, err
}

func parseHitCount(text string) (func(hit int) bool, error) {
	digits := strings.TrimLeft(text, "=>%")
	n, err := strconv.Atoi(digits)
	switch op := text[:len(text)-len(digits)]; {
	case text == "":
		return nil, nil
	case err != nil || n < 0:
	case op == ">":
		return func(hit int) bool { return hit > n }, nil
	case n == 0:
	case op == "" || op == "==":
		return func(hit int) bool { return hit == n }, nil
	case op == ">=":
		return func(hit int) bool { return hit >= n }, nil
	case op == "%":
		return func(hit int) bool { return hit%n == 0 }, nil
	}
	return nil, fmt.Errorf("a hit count is 5 (the fifth hit), >=5 (from the fifth on) or %%5 (every fifth), not %s", text)
}

func parseLog(template string) (parts []logPart, err error) {
	var text strings.Builder
	for i := 0; i < len(template); i++ {
		switch rest := template[i:]; {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			text.WriteByte(rest[0])
			i++
		case rest[0] == '{':
			inside, _, closed := strings.Cut(rest[1:], "}")
			if !closed {
				return nil, errors.New("a { in the log text is never closed; write {{ for the brace itself")
			}
			x, err := expr.Parse(inside)
			if err != nil {
				return nil, err
			}
			parts, i = append(parts, logPart{text.String(), x}), i+len(inside)+1
			text.Reset()
		default:
			text.WriteByte(rest[0])
		}
	}
	return append(parts, logPart{text: text.String()}), nil
}

// SetTrigger changes a breakpoint's trigger. Its hits go on counting.
func (s *Session) SetTrigger(id BreakpointID, t Trigger) error {
	b, err := s.breakpoint(id)
	if err != nil {
		return err
	}
	parsed, err := parseTrigger(t)
	if err == nil {
		t.Commands = slices.Clone(t.Commands)
		b.request.Trigger, b.trigger = t, parsed
	}
	return err
}

// allowCalls sets the context of the calls that triggers make during a run. It outlasts the run's
// own by a moment, so that a pause abandons only a call that is stuck.
func (s *Session) allowCalls(run context.Context) (end func()) {
	const grace = time.Second
	ctx, cancel := context.WithCancel(context.WithoutCancel(run))
	forget := context.AfterFunc(run, func() { time.AfterFunc(grace, cancel) })
	s.ctx = ctx
	return func() {
		forget()
		cancel()
	}
}

// triggers counts an arrival and reports whether it stops. A condition that fails does, and says why.
func (s *Session) triggers(b *breakpoint, e *event) bool {
	if name := b.request.Thread; name != "" && name != e.thread.Name() && name != strconv.Itoa(e.thread.ID) {
		return false
	}
	if s.backwards && b.trigger.log != nil {
		return false
	}
	scope := &frameScope{session: s, thread: e.thread, frame: e.frame, access: e.access}
	if b.reason == ReasonWatch {
		scope.watchpoint = b
	}
	defer func() {
		if e.exception != heap.Null { // a call may have moved it
			e.exception = e.thread.Exception()
		}
	}()
	if x := b.trigger.condition; x != nil {
		var holds bool
		var err error
		s.keepingHistory(s.ctx, scope, x, func() { holds, err = x.Test(s.ctx, scope) })
		if err != nil {
			e.stopFor(b.reason).Problem = fmt.Sprintf("the condition of breakpoint %d failed: %v", b.id, err)
			return true
		} else if !holds {
			return false
		}
	}
	if !b.arrivals.pick(s.machine.Moment(), !s.backwards, b.trigger.picks) {
		return false
	}
	if b.trigger.log == nil {
		return true
	}
	if line := s.logLine(b.trigger.log, scope); s.options.Stdout != nil {
		fmt.Fprintln(s.options.Stdout, line)
	}
	if b.request.Temporary {
		s.deleteBreakpoint(b)
	}
	return false
}

func (s *Session) logLine(parts []logPart, scope *frameScope) string {
	var line strings.Builder
	for _, part := range parts {
		if line.WriteString(part.text); part.expr == nil {
			break
		}
		value, err := s.evaluate(s.ctx, scope, part.expr)
		if err != nil {
			message, _, _ := strings.Cut(err.Error(), "\n")
			value.Text = "<" + message + ">"
		}
		if line.WriteString(value.Text); value.Summary != "" {
			line.WriteString(" " + value.Summary)
		}
	}
	return line.String()
}
