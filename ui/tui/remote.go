package tui

import (
	"io"
	"os"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/internal/history"
)

// A Remote is a terminal that another process holds. That process sees to its mode, its signals and Ctrl-Z.
type Remote struct {
	Keys        *os.File
	Out         io.Writer
	Colors      termenv.Profile
	HistoryFile string
}

// Controls tell a screen what its own process cannot know of a Remote. Any goroutine may use them.
type Controls struct{ program *tea.Program }

// Resize gives the terminal's size, and has the screen drawn anew.
func (c Controls) Resize(width, height int) {
	c.program.Send(tea.WindowSizeMsg{Width: width, Height: height})
}

// Refresh shows output that has come while the program was stopped.
func (c Controls) Refresh() {
	c.program.Send(request(func(m *model) { m.screen.inbox.emptyInto(&m.console.scrollback) }))
}

// Close is as if the user had quit.
func (c Controls) Close() { c.program.Send(request(func(m *model) { m.closing = true })) }

// RunRemote is Run on a Remote. It calls control on a goroutine of its own.
func (s *Screen) RunRemote(in *command.Interpreter, options Options, remote Remote, control func(Controls)) error {
	m := newModel(s, in, options, newTheme(remote.Colors, true), history.Open(remote.HistoryFile))
	m.remote = true
	m.code.attached = true
	program := newProgram(m, remote.Keys, remote.Out)
	go control(Controls{program})
	_, err := program.Run()
	if m.pause() { // The program is to run on after the session, so the job must end first, however long it takes.
		<-m.active.finished
	}
	if m.err != nil {
		return m.err
	}
	return err
}
