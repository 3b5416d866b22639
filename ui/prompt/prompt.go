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

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/guard"
	"example.com/vmdbg/ui/internal/history"
)

// A prompt holds the terminal in liner's mode only while a line is being edited. The rest of the time
// it is as the shell left it, so that Ctrl-C is a signal and the program can read it.
type prompt struct {
	interpreter    *command.Interpreter
	printer        *command.Printer
	session        guard.Session
	editor         *liner.State
	cooked, edited liner.ModeApplier
}

// Run starts the session, if that has not been done, runs the given commands, and then those that the
// user types on the process's terminal. It returns the exit code: 0, unless the program ended before main.
func Run(in *command.Interpreter, printer *command.Printer, commands []string, session guard.Session) (code int, err error) {
	p := &prompt{interpreter: in, printer: printer, session: session}
	p.cooked, err = liner.TerminalMode()
	if err != nil {
		return 0, fmt.Errorf("cannot use the terminal: %w", err)
	}
	p.editor = liner.NewLiner()
	defer p.editor.Close()
	p.edited, err = liner.TerminalMode()
	if err != nil {
		return 0, fmt.Errorf("cannot use the terminal: %w", err)
	}
	defer p.restoreOnSignal()()

	if in.Session().Status().State == debugger.Starting {
		first := p.do(in.Start)
		if first.Err != nil {
			return 1, nil
		}
		if stop := first.Result.(command.Stopped); stop.Reason == debugger.ReasonExit {
			return stop.ExitCode, nil
		}
	}
	for _, line := range commands {
		if quits(p.do(func(ctx context.Context) command.Outcome { return in.Execute(ctx, line) })) {
			return 0, nil
		}
	}
	return 0, p.converse()
}

func quits(o command.Outcome) bool { return o.Result == command.Quit{} }

func (p *prompt) converse() error {
	past := history.Open(history.DefaultPath())
	for _, line := range past.Lines() {
		p.editor.AppendHistory(line)
	}
	p.editor.SetCompleter(p.interpreter.Complete)
	p.editor.SetTabCompletionStyle(liner.TabPrints)
	p.editor.SetCtrlZStop(true)
	for p.printer.Err() == nil {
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
		if quits(p.do(func(ctx context.Context) command.Outcome { return p.interpreter.Interact(ctx, line) })) {
			return nil
		}
	}
	return p.printer.Err()
}

// do runs one command, which Ctrl-C interrupts, and prints its outcome.
func (p *prompt) do(run func(context.Context) command.Outcome) command.Outcome {
	ctx, stop := p.session.Interruptible()
	defer stop()
	_ = p.cooked.ApplyMode() // if the terminal is gone, the next prompt says so
	o := run(ctx)
	if ctx.Err() != nil {
		fmt.Println() // after the terminal's ^C
	}
	p.printer.Print(o)
	return o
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
