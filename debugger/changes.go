package debugger

// What the user changes in a run becomes part of its history, so that each replay changes it again.

import (
	"context"

	"example.com/vmdbg/debugger/expr"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/framescope"
	"example.com/vmdbg/vm"
)

// change comes just before the session changes the program. A replay calls again to repeat the change.
func (s *Session) change(what string, again func()) {
	warning := s.history.Change(what, again)
	if warning == "" {
		return
	}
	s.warn(warning)
	now := s.machine.Moment()
	for _, b := range s.breakpoints.all {
		b.hits.DropAfter(now)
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
func (s *Session) keepingHistory(ctx context.Context, scope *framescope.Scope, x *expr.Expr, work func()) {
	if !x.MayChange() {
		work()
		return
	}
	defer func() { scope.OnChange = nil }()
	if s.history.InPast() && !x.Assigns(scope) {
		s.detour(ctx, scope, work)
		return
	}
	changed := false
	declared := scope.Declared.Clone()
	scope.OnChange = func() {
		if !changed {
			changed = true
			s.change("an expression changed the program or called a method", s.evaluating(scope, x, declared))
		}
	}
	work()
	if changed && ctx.Err() != nil {
		s.machine.Unrepeatable("a call in an expression was interrupted")
	}
}

// detour calls work, and then undoes what it did to the program.
func (s *Session) detour(ctx context.Context, scope *framescope.Scope, work func()) {
	loadedClasses := false
	s.history.Detour(func(changing func()) {
		before := len(s.machine.Classes())
		scope.OnChange = changing
		work()
		loadedClasses = len(s.machine.Classes()) != before
	})
	if loadedClasses {
		s.forgetClasses()
	}
	if ctx.Err() != nil { // A turn full of detours would take minutes to end.
		s.machine.Stop()
	}
}

// evaluating makes the function that evaluates x again, in the frame that a replay has in place of scope's,
// and with the user's variables as they were.
func (s *Session) evaluating(scope *framescope.Scope, x *expr.Expr, declared *expr.Variables) func() {
	id := ThreadID(scope.Thread().ID)
	height := scope.Frame.Height
	watched := scope.Watched
	return func() {
		t, err := s.thread(id)
		if err != nil {
			return
		}
		frame, _ := core.FrameAt(t, height)
		again := s.scopeAt(t, frame, watched)
		again.Repeat(scope)
		again.Declared = declared.Clone()
		_, _ = x.Eval(context.Background(), again) // It ends as it did the first time.
	}
}
