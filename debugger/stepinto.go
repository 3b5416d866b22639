package debugger

import (
	"context"
	"fmt"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/stepping"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
)

// A Call is a method that the current line is still to call, or to pass on as a lambda or a method reference.
type Call struct {
	Method Method `json:"method"`
	Passed bool   `json:"passed,omitempty"`
}

// Calls lists what StepIntoCall can choose from, in the order of the line.
func (s *Session) Calls() (calls []Call, err error) {
	_, frame, err := s.frame(s.steppedFrame(StepLine))
	if err != nil {
		return nil, err
	}
	for _, call := range stepping.CallsAhead(frame) {
		callee := Method{Class: symbols.BinaryName(call.Callee.Class), Name: inspect.UTF8(call.Callee.Name), Descriptor: inspect.UTF8(call.Callee.Descriptor)}
		calls = append(calls, Call{callee, call.Passed})
	}
	return calls, nil
}

// StepIntoCall steps into one of Calls, by its index, and over the others. If the line ends without
// that call, it stops at the next.
func (s *Session) StepIntoCall(ctx context.Context, index int) (*Stop, error) {
	t, frame, err := s.frame(s.steppedFrame(StepLine))
	if err != nil {
		return nil, err
	}
	calls := stepping.CallsAhead(frame)
	if index < 0 || index >= len(calls) {
		return nil, fmt.Errorf("there is no such call: the number of those to come on this line is %d", len(calls))
	}
	plan := stepping.Plan{Kind: stepping.OverLine, Count: 1, Call: &calls[index], Report: func(*core.Event) { s.stopFor(ReasonStep) }}
	defer stepping.Begin(s.target, t, frame, plan).End()
	return s.run(ctx)
}

// Until runs at full speed until the selected thread comes to a location, or the selected frame has
// ended. A deeper call of the frame's own method does not count.
func (s *Session) Until(ctx context.Context, location string) (*Stop, error) {
	t, frame, err := s.frame(s.selected)
	if err != nil {
		return nil, err
	}
	b := &breakpoint{request: BreakpointRequest{Location: location}}
	if err := s.prepareLocation(b); err != nil {
		return nil, err
	}
	if b.inC != nil {
		return nil, fmt.Errorf("%s is no place in Java, such as a line or Class.method; tbreak stops in C", location)
	}
	arrival := b.newRequest()
	arrival.Accept = func(e *core.Event) bool {
		return e.Thread == t && (e.Frame.Method != frame.Method || e.Frame.Height <= frame.Height)
	}
	arrival.Report = func(*core.Event) { s.stopFor(ReasonStep) }
	defer s.target.Add(arrival).Remove()
	return s.Step(ctx, StepOut, 1)
}

// steppedFrame is the frame in which a step begins. One by lines begins in the selected frame if there
// is only library code above that, as after Ctrl-C.
func (s *Session) steppedFrame(kind StepKind) FrameID {
	if kind == StepOut || stepping.Kind(kind).ByLines() && s.selected == s.OwnFrame(s.selected.Thread) {
		return s.selected
	}
	return FrameID{Thread: s.selected.Thread}
}

// OwnFrame is a thread's newest frame of the user's own code, or its newest of all if it has none.
func (s *Session) OwnFrame(thread ThreadID) FrameID {
	if t, err := s.thread(thread); err == nil {
		for depth, f := range core.Numbered(t) {
			if s.isUsers(f.Method) {
				return FrameID{thread, depth}
			}
		}
	}
	return FrameID{Thread: thread}
}

func (s *Session) isUsers(m *vm.Method) bool { return s.watcher.IsOwn(m) && s.symbols.IsOwn(m) }

// StepFilters lists the patterns of the classes and methods that steps by lines pass through, as they do through the JDK.
func (s *Session) StepFilters() []string { return s.catalog.Filters() }

// SetStepFilters replaces those. They outlast a restart.
func (s *Session) SetStepFilters(patterns []string) error { return s.symbols.SetFilters(patterns) }

// DefaultStepFilters are those that a session begins with.
func DefaultStepFilters() []string { return symbols.DefaultFilters() }
