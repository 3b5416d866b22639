// Package prompt is the debugger as a line prompt, with history and completion. It is not offered as API.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-delve/liner"
	"golang.org/x/sys/unix"

	"example.com/vmdbg/ui/guard"
	"example.com/vmdbg/ui/internal/history"
)

// A prompt holds the terminal in liner's mode only while a line is being edited. The rest of the time
// it is as the shell left it, so that Ctrl-C is a signal and the program can read it.
type prompt struct {
	debugger       Debugger
	session        guard.Session
	editor         *liner.State
	cooked, edited liner.ModeApplier
}

// Run starts the session, if that has not been done, runs the given commands, and then those that the
// user types on the process's terminal. It returns the exit code: 0, unless the program ended before main.
func Run(d Debugger, commands []string, session guard.Session) (code int, err error) {
	p := &prompt{debugger: d, session: session}
	p.cooked, err = liner.TerminalMode()
	if err != nil {
		return 0, fmt.Errorf("cannot use the terminal: %w", err)
	}
	p.editor = liner.NewLiner()
	defer p.editor.Close()
	p.edited, err = editingMode()
	if err != nil {
		return 0, fmt.Errorf("cannot use the terminal: %w", err)
	}
	defer p.restoreOnSignal()()

	first := p.do(d.Start)
	if first.Over {
		return first.ExitCode, nil
	}
	for _, line := range commands {
		reply := p.do(func(ctx context.Context) Reply { return d.Execute(ctx, line) })
		if reply.Over {
			return 0, nil
		}
	}
	return 0, p.converse()
}

// editingMode is liner's mode, in which no key sends a signal. liner itself turns those keys off only after
// it has shown the prompt, and a Ctrl-Z in between would leave the shell with a terminal in that mode.
func editingMode() (liner.ModeApplier, error) {
	mode, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if err != nil {
		return nil, err
	}
	linerEdits := mode.Lflag&unix.ICANON == 0 // on a dumb terminal it leaves that to the kernel
	if linerEdits {
		mode.Lflag &^= unix.ISIG
		if err := unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, mode); err != nil {
			return nil, err
		}
	}
	return liner.TerminalMode()
}

func (p *prompt) converse() error {
	past := history.Open(history.DefaultPath())
	for _, line := range past.Lines() {
		p.editor.AppendHistory(line)
	}
	p.editor.SetCompleter(p.debugger.Complete)
	p.editor.SetTabCompletionStyle(liner.TabPrints)
	p.editor.SetCtrlZStop(true)
	for {
		if err := p.edited.ApplyMode(); err != nil {
			return err
		}
		line, err := p.editor.Prompt("(vmdbg) ")
		if errors.Is(err, io.EOF) {
			fmt.Println()
			return nil
		} else if err != nil {
			return err
		}
		if strings.TrimSpace(line) != "" {
			past.Add(line)
			p.editor.AppendHistory(line)
		}
		reply := p.do(func(ctx context.Context) Reply { return p.debugger.Interact(ctx, line) })
		if reply.Over {
			return nil
		}
	}
}

// do runs one command, which Ctrl-C interrupts.
func (p *prompt) do(run func(context.Context) Reply) Reply {
	ctx, stop := p.session.Interruptible()
	defer stop()
	_ = p.cooked.ApplyMode() // if the terminal is gone, the next prompt says so
	return run(ctx)
}

// restoreOnSignal lets SIGTERM and SIGHUP end the process as usual, but on a restored terminal.
// liner offers no way to interrupt a prompt. A Ctrl-C that comes between two commands is dropped.
func (p *prompt) restoreOnSignal() (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP)
	dropped := make(chan os.Signal, 1)
	signal.Notify(dropped, os.Interrupt)
	go func() {
		if sig, ok := <-signals; ok {
			_ = p.cooked.ApplyMode()
			os.Exit(128 + int(sig.(syscall.Signal)))
		}
	}()
	return func() {
		signal.Stop(dropped)
		signal.Stop(signals)
		close(signals)
	}
}
