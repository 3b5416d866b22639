// Package command is the debugger's command language: one table that serves the screen, the prompt,
// scripts, completion, help and the reference page. It is not offered as API.
package command

import (
	"context"
	"errors"

	"example.com/vmdbg/debugger"
)

// A Result is what a command gives. It marshals to the fields of its JSON event.
type Result interface {
	// Text is the result for a terminal: lines without a final line break, with the program's text escaped.
	Text() string
}

// An Outcome is what became of one command line.
type Outcome struct {
	Command string // its name in the table, or the word that was typed if there is no such command
	Result  Result // nil if the command failed or the line was blank
	Err     error
}

// Text is the result or the error, for a terminal.
func (o Outcome) Text() string { return "" }

// Stopped is the result of a command that ran the program.
type Stopped struct{ *debugger.Stop }

// Text says why and where the program stopped.
func (s Stopped) Text() string { return "" }

// Quit is the result of quit: the caller ends the session.
type Quit struct{}

// Text is empty.
func (Quit) Text() string { return "" }

// An Interpreter runs commands on a session. Like the session, it is for one goroutine at a time.
type Interpreter struct{ session *debugger.Session }

// New returns an interpreter for a session.
func New(session *debugger.Session) *Interpreter { return &Interpreter{session} }

// Session is the session that the commands act on.
func (in *Interpreter) Session() *debugger.Session { return in.session }

// Start runs the program to its first stop. The result is a Stopped.
func (in *Interpreter) Start(ctx context.Context) Outcome { return Outcome{Err: errors.ErrUnsupported} }

// Execute runs one line; blank lines and # comments do nothing. If the command runs the program, the
// end of ctx pauses it.
func (in *Interpreter) Execute(ctx context.Context, line string) Outcome {
	return Outcome{Err: errors.ErrUnsupported}
}

// Interact is Execute for a line that a person typed: an empty one repeats the last step.
func (in *Interpreter) Interact(ctx context.Context, line string) Outcome {
	return in.Execute(ctx, line)
}

// Complete returns the whole lines that line could be the start of, completing its last word.
func (in *Interpreter) Complete(line string) []string { return nil }

// Runs reports whether a line's command runs the program. It is safe to call at any time.
func (in *Interpreter) Runs(line string) bool { return false }

// A Command is one row of the table.
type Command struct {
	Name    string
	Aliases []string
	Group   string
	Usage   string // the arguments, such as "[--exit] LOCATION"
	Summary string // one line
	Details string // paragraphs; may be empty
}

// Table lists the commands, in the order of help.
func Table() []Command { return nil }
