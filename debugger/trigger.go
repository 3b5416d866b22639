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
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/framescope"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/trigger"
	"example.com/vmdbg/debugger/internal/watch"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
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

func (t Trigger) parse() (trigger.Trigger, error) {
	return trigger.Parse(t.Condition, t.HitCount, t.Log)
}

// SetTrigger changes a breakpoint's trigger. Its hits go on counting.
func (s *Session) SetTrigger(id BreakpointID, t Trigger) error {
	b, err := s.breakpoints.find(id)
	if err != nil {
		return err
	}
	parsed, err := b.parseTrigger(t)
	if err != nil {
		return err
	}
	t.Commands = slices.Clone(t.Commands)
	b.request.Trigger = t
	b.trigger = parsed
	if b.armed != nil && b.enabled { // The probes are set anew, since their preconditions come from the old condition.
		b.armed.Enable(false)
		b.armed.Enable(true)
	}
	return nil
}

// allowCalls sets the context of the calls that triggers make during a run. It outlasts the run's
// own by a moment, so that a pause abandons only a call that is stuck.
func (s *Session) allowCalls(run context.Context) (end func()) {
	const grace = time.Second
	ctx, cancel := context.WithCancel(context.WithoutCancel(run))
	forget := context.AfterFunc(run, func() { time.AfterFunc(grace, cancel) })
	s.calls = ctx
	return func() {
		forget()
		cancel()
	}
}

// triggers counts an arrival at a breakpoint and reports whether it stops. It does if the condition
// cannot be evaluated, so that the user learns why.
func (s *Session) triggers(b *breakpoint, e *core.Event) bool {
	name := b.request.Thread
	if name != "" && name != inspect.ThreadName(e.Thread) && name != strconv.Itoa(e.Thread.ID) {
		return false
	}
	if s.backwards && b.trigger.Log != nil {
		return false
	}
	scope := s.scopeAt(e.Thread, e.Frame, b.watched)
	b.problem = ""
	holds, err := s.test(b.trigger.Condition, scope)
	if missing, ok := errors.AsType[*expr.Error](err); ok && missing.OutOfScope && b.hasVariable(missing.Name) {
		return false
	}
	if err != nil {
		b.problem = fmt.Sprintf("the condition of breakpoint %d failed: %v", b.id, err)
		return true
	}
	if !holds {
		return false
	}
	picked := b.hits.Arrive(s.machine.Moment(), !s.backwards, b.trigger.Picks)
	if !picked || b.trigger.Log == nil {
		return picked
	}
	s.log(b.trigger.Log, scope)
	if b.request.Temporary {
		s.breakpoints.delete(b)
	}
	return false
}

// hasVariable reports whether a variable exists at any of a breakpoint's sites. If so, a condition
// that names it is meant for those alone, such as one of the lambdas on a line.
func (b *breakpoint) hasVariable(name string) bool {
	return slices.ContainsFunc(b.markedSites(), func(at core.Site) bool {
		bci := at.BCI()
		if bci < 0 {
			return false
		}
		live := slices.DeleteFunc(at.Method.Code.Variables(), func(v classfile.Variable) bool { return bci < v.Start || bci >= v.Start+v.Length })
		written := linemap.AsWritten(at.Method.File, at.Method.Method, bci, live)
		return slices.ContainsFunc(written, func(v classfile.Variable) bool { return inspect.UTF8(v.Name) == name })
	})
}

// scopeAt is the scope of a frame that stands at a breakpoint. Watched is nil unless that is a watchpoint.
func (s *Session) scopeAt(t *vm.Thread, f vm.Frame, watched watch.Point) *framescope.Scope {
	scope := s.scopes.Scope(t, f)
	if watched != nil {
		scope.Watched = watched
		scope.Access = watched.AccessAt(s.target, f)
	}
	return scope
}

func (s *Session) test(condition *expr.Expr, scope *framescope.Scope) (holds bool, err error) {
	if condition == nil {
		return true, nil
	}
	if condition.MayChange() && s.history.InPast() && scope.Thread() == s.machine.Current() {
		if holds, ok := condition.TestDry(s.calls, scope); ok {
			return holds, nil
		}
	}
	s.keepingHistory(s.calls, scope, condition, func() { holds, err = condition.Test(s.calls, scope) })
	return holds, err
}

func (s *Session) log(template trigger.Template, scope *framescope.Scope) {
	line := template.Expand(func(x *expr.Expr) string {
		value, err := s.evaluate(s.calls, scope, x)
		switch {
		case err != nil:
			message, _, _ := strings.Cut(err.Error(), "\n")
			return "<" + message + ">"
		case value.caption != "":
			return strings.TrimSpace(value.caption)
		case value.Summary != "":
			return value.Text + " " + value.Summary
		}
		return value.Text
	})
	if s.options.Stdout != nil {
		fmt.Fprintln(s.options.Stdout, line)
	}
}
