package tui

import (
	"context"
	"errors"
	"fmt"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// A job is work on the session. Jobs run one at a time, off the screen's goroutine.
type job struct {
	// work returns what the screen is to do afterwards, which may be nil.
	work func(ctx context.Context, in *command.Interpreter) request
	// runs says that the job runs the program, and resumable that it merely continues it, so that it
	// may be paused for other jobs and taken up again.
	runs, resumable bool
	backwards       bool
	echo            string // for the console, as the job starts
}

// sessionJob makes a job of a call that returns a few words for the bottom row.
func sessionJob(work func(*debugger.Session) (string, error)) job {
	return job{work: func(_ context.Context, in *command.Interpreter) request {
		text, err := work(in.Session())
		return func(m *model) { m.report(text, err) }
	}}
}

func start() job {
	return job{runs: true, work: func(ctx context.Context, in *command.Interpreter) request {
		if in.Session().Status().State != debugger.Starting {
			return nil
		}
		outcome := in.Start(ctx)
		return func(m *model) { m.started(outcome) }
	}}
}

// typedCommand runs a line from the command line, and answers in the console.
func typedCommand(in *command.Interpreter, line string) job {
	j := job{runs: line == "" || in.Runs(line), resumable: continues(line), backwards: goesBack(line)}
	if line != "" {
		j.echo = commandPrompt + line
	}
	j.work = func(ctx context.Context, in *command.Interpreter) request {
		outcome := in.Interact(ctx, line)
		if c, ok := outcome.Result.(command.Comparison); ok {
			if len(c.Frames) == 0 {
				return func(m *model) { m.compare([2]pin{}) }
			}
			side := func(i int) debugger.CFrameID {
				id := inJava(debugger.FrameID{Thread: c.Thread, Depth: c.Frames[i].Depth})
				if index := c.Frames[i].CFrame; index != nil {
					id.Index = *index
				}
				return id
			}
			return compareFrames(side(0), side(1)).work(ctx, in)
		}
		return func(m *model) { m.conclude(outcome, true) }
	}
	return j
}

// keyCommand runs the command of a key. Its answer shows only where the panes cannot tell it.
func keyCommand(in *command.Interpreter, line string) job {
	return job{runs: in.Runs(line), resumable: continues(line), backwards: goesBack(line), work: func(ctx context.Context, in *command.Interpreter) request {
		before := selectionOf(in.Session())
		outcome := in.Execute(ctx, line)
		moved := selectionOf(in.Session()) != before && !in.Runs(line)
		return func(m *model) {
			if !moved {
				m.conclude(outcome, false)
			}
		}
	}}
}

func continues(line string) bool { return line == "continue" || line == "cont" || line == "c" }

func runTo(location string) job {
	return job{runs: true, work: func(ctx context.Context, in *command.Interpreter) request {
		b, err := in.Session().Break(debugger.BreakpointRequest{Location: location, Temporary: true})
		if err != nil {
			return func(m *model) { m.report("", err) }
		}
		outcome := in.Execute(ctx, "continue")
		_ = in.Session().DeleteBreakpoint(b.ID) // it is gone already if it was hit
		return func(m *model) { m.conclude(outcome, false) }
	}}
}

func setBreakpoint(location string) job {
	return sessionJob(func(s *debugger.Session) (string, error) {
		b, err := s.Break(debugger.BreakpointRequest{Location: location})
		if b.Warning != "" {
			err = errors.New(b.Warning)
		}
		return fmt.Sprintf("Breakpoint %d at %s", b.ID, location), err
	})
}

func deleteBreakpoint(id debugger.BreakpointID) job {
	return sessionJob(func(s *debugger.Session) (string, error) {
		return fmt.Sprintf("Deleted breakpoint %d", id), s.DeleteBreakpoint(id)
	})
}

func enableBreakpoint(id debugger.BreakpointID, enabled bool) job {
	return sessionJob(func(s *debugger.Session) (string, error) { return "", s.EnableBreakpoint(id, enabled) })
}

func compile(method debugger.Method) job {
	return sessionJob(func(s *debugger.Session) (string, error) { return "Compiled " + method.Short(), s.Compile(method) })
}

func deoptimize(method debugger.Method) job {
	return sessionJob(func(s *debugger.Session) (string, error) {
		return "Dropped the code of " + method.Short(), s.Deoptimize(method)
	})
}

func selectFrame(id debugger.FrameID) job { return selectAnyFrame(inJava(id)) }

func selectAnyFrame(id debugger.CFrameID) job {
	return job{work: func(_ context.Context, in *command.Interpreter) request {
		err := in.Session().Select(id.FrameID)
		if err == nil && id.Index >= 0 {
			err = in.Session().SelectC(id)
		}
		return func(m *model) {
			m.query.browsing = debugger.Method{}
			m.report("", err)
		}
	}}
}

func switchFramePop(id debugger.FrameID) job {
	return sessionJob(func(s *debugger.Session) (string, error) {
		frame, err := s.Frame(id)
		switch {
		case err != nil:
			return "", err
		case frame.FramePop:
			return "Withdrew the frame-pop request", s.CancelFramePop(id)
		}
		_, err = s.RequestFramePop(id)
		return "Will stop when this frame of " + frame.Method.Short() + " pops", err
	})
}

func pinBoth(s *debugger.Session, a, b debugger.CFrameID) (pins [2]pin, err error) {
	pins[0], _, err = pinOf(s, a)
	if err == nil {
		pins[1], _, err = pinOf(s, b)
	}
	return pins, err
}

func compareFrames(a, b debugger.CFrameID) job {
	return job{work: func(_ context.Context, in *command.Interpreter) request {
		pins, err := pinBoth(in.Session(), a, b)
		if err != nil {
			return func(m *model) { m.report("", err) }
		}
		return func(m *model) { m.compare(pins) }
	}}
}

// browse shows a method in the code panes, with the cursor at a bytecode index.
func browse(method debugger.Method, bci int) job {
	return job{work: func(context.Context, *command.Interpreter) request {
		return func(m *model) { m.browse(method, bci) }
	}}
}
