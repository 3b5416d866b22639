package prompt

import (
	"context"
	"fmt"
	"io"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
)

// A Debugger carries out commands and prints their outcomes, in this process or another. Its methods
// are those of command.Interpreter.
type Debugger interface {
	Start(ctx context.Context) Reply
	Execute(ctx context.Context, line string) Reply
	Interact(ctx context.Context, line string) Reply
	Complete(line string) []string
}

// A Reply is what a front end must know of a command that has been printed.
type Reply struct {
	Failed bool
	// Over says that the session is. ExitCode is then 0, unless the program has ended before its first stop.
	Over     bool
	ExitCode int
}

// Local is a Debugger in this process.
type Local struct {
	Interpreter *command.Interpreter
	Printer     *command.Printer
	// Terminal, unless nil, gets a line break after the ^C that it has echoed.
	Terminal io.Writer
}

// Start runs the program to its first stop, if that has not been done.
func (l *Local) Start(ctx context.Context) Reply {
	if l.Interpreter.Session().Status().State != debugger.Starting {
		return Reply{}
	}
	first := l.Interpreter.Start(ctx)
	reply := l.print(ctx, first)
	if first.Err != nil {
		return Reply{Failed: true, Over: true, ExitCode: 1}
	}
	if stop := first.Result.(command.Stopped); stop.Reason == debugger.ReasonExit {
		return Reply{Over: true, ExitCode: stop.ExitCode}
	}
	return reply
}

// Execute runs a line.
func (l *Local) Execute(ctx context.Context, line string) Reply {
	return l.print(ctx, l.Interpreter.Execute(ctx, line))
}

// Interact runs a line that a person has typed.
func (l *Local) Interact(ctx context.Context, line string) Reply {
	return l.print(ctx, l.Interpreter.Interact(ctx, line))
}

// Complete returns the lines that line could be the start of.
func (l *Local) Complete(line string) []string { return l.Interpreter.Complete(line) }

func (l *Local) print(ctx context.Context, o command.Outcome) Reply {
	if ctx.Err() != nil && l.Terminal != nil {
		fmt.Fprintln(l.Terminal)
	}
	l.Printer.Print(o)
	_, quits := o.Result.(command.Quit)
	return Reply{Failed: o.Failed(), Over: quits || l.Printer.Err() != nil}
}
