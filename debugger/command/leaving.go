package command

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"example.com/vmdbg/debugger"
)

func leavingCommands() []Command {
	return []Command{{
		Name:    "detach",
		Summary: "Remove the breakpoints and let the program go on",
		Details: "Under `vmdbg attach` and `vmdbg test` that ends the session. A program that the debugger has started goes on inside it.",
		run:     detach, runs: true,
	}, {
		Name:    "kill",
		Summary: "End the program and leave, even if the debugger is only attached",
		run:     kill,
	}, {
		Name: "quit", Aliases: []string{"q", "exit"},
		Summary: "End the program and leave",
		Details: "Under `vmdbg attach` and `vmdbg test` it is `detach`: the program goes on.",
		run:     func(_ context.Context, _ *Interpreter, args *arguments) (Result, error) { return Quit{}, args.end() },
	}}
}

// An attachment is what differs for an interpreter whose user is in another process.
type attachment struct {
	attached bool
	folder   string // the user's working folder
	killed   bool
}

// NewAttached is New for a session on a borrowed program. Relative paths start from the user's folder.
func NewAttached(session *debugger.Session, folder string) *Interpreter {
	in := New(session)
	in.attachment = attachment{attached: true, folder: folder}
	return in
}

// Killed reports whether the session was ended by kill.
func (a *attachment) Killed() bool { return a.killed }

// userPath is where this process finds a file that the user has named.
func (a *attachment) userPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	if a.folder == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.folder, path)
}

func kill(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	in.killed = true
	return Quit{}, nil
}

func detach(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	if in.attached {
		return Quit{}, nil
	}
	s := in.session
	for _, b := range s.Breakpoints() {
		if err := s.DeleteBreakpoint(b.ID); err != nil {
			return nil, err
		}
	}
	for _, thread := range s.Threads() {
		if err := s.Freeze(thread.ID, false); err != nil {
			return nil, err
		}
	}
	s.DeliverFramePops(false)
	s.StopAtUncaught(false)
	s.StopTrace()
	stop, err := s.Continue(ctx)
	return in.stopped(stop, false), err
}
