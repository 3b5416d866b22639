package stepping

// What a step by lines does about Kotlin's inline functions and coroutines.

import (
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/coroutine"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
)

func positionOf(f vm.Frame) linemap.Position {
	return linemap.At(f.Method.File, f.Method.Code, f.BCI())
}

func inlinedAt(f vm.Frame) []linemap.Call {
	return linemap.Calls(f.Method.File, f.Method.Method, f.BCI())
}

// passesInlined reports whether a frame stands in an inline function that the step would pass if it were a method.
func (s *Step) passesInlined(f vm.Frame) bool {
	if f.Method.File.SourceDebugExtension == "" {
		return false
	}
	if at := positionOf(f); at.Foreign && !s.inLibrary && s.target.Symbols.FiltersName(at.Class, "") {
		return true
	}
	if s.plan.Kind != OverLine || s.accepts != nil || f.Height != s.height {
		return false
	}
	// A lambda that was written in the function where the leg began is a part of that function.
	calls := inlinedAt(f)
	deeper := linemap.Depth(calls) - linemap.Depth(s.inlined)
	return deeper > 0 || deeper < 0 && len(calls) > len(s.inlined)
}

// followsCoroutine reports whether the coroutine that a frame belongs to is leaving the thread. The
// step then waits for it to go on, wherever that is.
func (s *Step) followsCoroutine(f vm.Frame) bool {
	if !coroutine.MaySuspend(f.Method) || s.accepts != nil || s.inLibrary || f.Index < 0 {
		return false
	}
	suspends := coroutine.IsSuspending(s.target.Machine, f)
	if !suspends && f.Method.Decoded().Instrs[f.Index].Op != bytecode.Areturn {
		return false
	}
	continuation, found := coroutine.Of(s.target.Machine, f)
	switch {
	case !found:
		return false
	case suspends:
		s.await(continuation, f.Height == s.height && f.Method == s.method)
		return true
	case !coroutine.WasResumed(s.thread, f.Height):
		return false
	}
	caller, found := continuation.Caller()
	if found {
		s.await(caller, false)
	}
	return found
}

// await parts the step from its thread until a continuation is resumed. If that is of the frame that
// the leg began in, the leg goes on; otherwise it ends at the first line that it comes to.
func (s *Step) await(continuation coroutine.Object, sameFrame bool) {
	s.endLeg()
	s.thread.Step(0)
	s.thread = nil
	id := s.target.Inspector.ID(continuation.Ref)
	method := continuation.StateMachine()
	points := coroutine.ResumePoints(method)
	sites := core.SitesWhere(method, func(at core.Site) bool { return slices.Contains(points, at.BCI()) })
	s.entries = s.target.Add(&core.Request{Accept: func(e *core.Event) bool {
		awaited, _ := s.target.Inspector.Object(id) // If it has been collected, nothing can resume it.
		if resumed, found := coroutine.Of(s.target.Machine, e.Frame); found && resumed.Ref == awaited {
			s.resume(e, sameFrame)
		}
		return false
	}}, sites...)
}

func (s *Step) resume(e *core.Event, sameFrame bool) {
	s.entries.Remove()
	s.entries = nil
	s.thread = e.Thread
	s.method = e.Frame.Method
	s.height = e.Frame.Height
	s.headLine = e.Frame.Line()
	if !sameFrame {
		s.passedAt = nil
		s.inlined = nil
		s.plan.Kind = OverLine
		s.plan.Call = nil
		s.line = -1
		s.position = linemap.Position{}
	}
	s.thread.Step(s.height)
}
