// Package tui is the full-screen debugger. It draws snapshots of a session and sends it commands.
// It is not offered as API.
package tui

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/guard"
	"example.com/vmdbg/ui/internal/history"
	_ "example.com/vmdbg/ui/internal/noquery"
)

// A Screen is the debugger on a terminal. Make it before the session, whose output it takes.
type Screen struct{ inbox inbox }

// Stdout takes the program's standard output. It never blocks for the terminal.
func (s *Screen) Stdout() io.Writer { return inboxWriter{&s.inbox, plain} }

// Stderr takes the program's standard error.
func (s *Screen) Stderr() io.Writer { return inboxWriter{&s.inbox, bad} }

// Options say how a screen opens.
type Options struct {
	Commands []string // to run at the first stop
	Hint     string   // to show at the first stop
	Guard    guard.Session
}

// A LaunchError says that the program ended before it reached main.
type LaunchError struct {
	Output   string // which says why
	ExitCode int
}

func (e *LaunchError) Error() string { return e.Output }

// A SignalError says that a signal closed the screen.
type SignalError struct{ Signal syscall.Signal }

func (e *SignalError) Error() string { return e.Signal.String() }

// Run starts the session, if that has not been done, and holds the process's terminal until the user
// quits. However it ends, the terminal is as it was and the session is free for the caller to close.
func (s *Screen) Run(in *command.Interpreter, options Options) error {
	m := newModel(s, in, options, newTheme(Colors(), true), history.Open(history.DefaultPath()))
	program := newProgram(m, os.Stdin, os.Stdout)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, options.Guard.Interrupt(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	go func() {
		for sig := range signals {
			program.Send(request(func(m *model) { m.signalled(sig.(syscall.Signal)) }))
		}
	}()

	revoke := options.Guard.Bequeath(LeaveScreen)
	_, err := program.Run()
	revoke()
	if m.pause() {
		select {
		case <-m.active.finished:
		case <-time.After(5 * time.Second):
			return errStuck
		}
	}
	if m.err != nil {
		return m.err
	}
	return err
}

// Colors is what this process's terminal can show.
func Colors() termenv.Profile {
	return termenv.NewOutput(os.Stdout, termenv.WithTTY(true)).EnvColorProfile()
}

func newProgram(m *model, in *os.File, out io.Writer) *tea.Program {
	keys := &keyboard{File: in}
	program := tea.NewProgram(guarded{m, out}, tea.WithInput(keys), tea.WithOutput(out), tea.WithAltScreen(), tea.WithMouseCellMotion(),
		tea.WithoutSignalHandler(), tea.WithFPS(120))
	keys.onBackground = func(dark bool) { program.Send(backgroundMsg{dark}) }
	return program
}

// EnterScreen is what bubbletea sets, and LeaveScreen undoes it.
const (
	EnterScreen = ansi.SetModeMouseButtonEvent + ansi.SetModeMouseExtSgr + ansi.SetModeBracketedPaste +
		ansi.SetModeAltScreenSaveCursor + ansi.HideCursor
	LeaveScreen = ansi.ResetStyle + ansi.ResetModeMouseButtonEvent + ansi.ResetModeMouseExtSgr + ansi.ResetModeBracketedPaste +
		ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor
)

var errStuck = errors.New("internal error: the program did not pause")

func (m *model) signalled(sig syscall.Signal) {
	if sig == syscall.SIGTERM || sig == syscall.SIGHUP {
		m.closing = true
		m.err = &SignalError{sig}
	} else {
		m.pause()
	}
}

// guarded turns a panic of the screen's own into an orderly end, so that it is reported on a
// restored terminal. It draws in Update, from where it can quit.
type guarded struct {
	m   *model
	out io.Writer
}

// Init runs once the terminal is in raw mode, where its answer is not echoed.
func (g guarded) Init() tea.Cmd {
	if g.m.theme.profile < termenv.ANSI {
		fmt.Fprint(g.out, ansi.RequestBackgroundColor)
	}
	return g.m.Init()
}

func (g guarded) Update(msg tea.Msg) (self tea.Model, cmd tea.Cmd) {
	defer func() {
		if value := recover(); value != nil {
			g.m.err = fault{value, debug.Stack()}
			self = g
			cmd = tea.Quit
		}
	}()
	if g.m.err != nil || g.m.closing {
		return g, nil
	}
	_, cmd = g.m.Update(msg)
	if !g.m.closing {
		g.m.drawn = g.m.View()
	}
	return g, cmd
}

func (g guarded) View() string { return g.m.drawn }
