package debugger

// What the user changes in a run becomes part of its history, so that each replay changes it again.

import (
	"context"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/vm"
)

// change comes just before the session changes the program in a way that again repeats.
func (s *Session) change(what string, again func()) {
	warning := s.history.Change(what, again)
	if warning == "" {
		return
	}
	s.warn(warning)
	now := s.machine.Moment()
	for _, b := range s.breakpoints {
		b.arrivals.dropAfter(now)
	}
	s.republish()
}

// steer is for the calls that change the schedule by hand.
func (s *Session) steer(t *vm.Thread, do func(*vm.Thread)) {
	id := ThreadID(t.ID)
	s.change("the schedule was changed by hand", func() {
		if t, err := s.thread(id); err == nil {
			do(t)
		}
	})
	do(t)
}

// keepingHistory calls work, which evaluates x in scope. If x calls a method, that is undone in the
// past and noted in the present. An assignment is always noted.
func (s *Session) keepingHistory(ctx context.Context, scope *frameScope, x *expr.Expr, work func()) {
	if !x.Calls() && !x.Assigns() {
		work()
		return
	}
	defer func() { scope.changing = nil }()
	if !x.Assigns() && s.history.InPast() {
		classes := len(s.machine.Classes())
		s.history.Detour(func(changing func()) {
			scope.changing = changing
			work()
			classes -= len(s.machine.Classes())
		})
		if classes != 0 {
			s.forgetNames()
		}
		if ctx.Err() != nil { // a turn full of detours would take minutes to end
			s.machine.Stop()
		}
		return
	}
	changed := false
	scope.changing = func() {
		if !changed {
			changed = true
			s.change("an expression changed the program or called a method", s.evaluating(scope, x))
		}
	}
	if work(); changed && ctx.Err() != nil {
		s.machine.Unrepeatable("a call in an expression was interrupted")
	}
}

// evaluating makes the function that evaluates x again, in the frame that a replay has in place of scope's.
func (s *Session) evaluating(scope *frameScope, x *expr.Expr) func() {
	id, height, watchpoint := ThreadID(scope.thread.ID), scope.frame.Height, scope.watchpoint
	return func() {
		t, err := s.thread(id)
		if err != nil {
			return
		}
		again := &frameScope{session: s, thread: t, frame: vm.Frame{Height: height}}
		if again.refresh(); watchpoint != nil {
			e := newEvent(t, t.Exception())
			watchpoint.admits(e)
			again.access = e.access
		}
		_, _ = x.Eval(context.Background(), again) // it ends as it did the first time
	}
}
