// Package command is the debugger's command language: one table that serves the screen, the prompt,
// scripts, completion, help and the reference page. It is not offered as API.
//
// To add a command, write its row, handler and result type in the file of its topic, and name a new
// topic's rows in Table. Then run the tests with -update to regenerate docs/commands.md.
package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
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
	Then    []Outcome // of the commands that it brought about: those of a breakpoint or a script
}

// Failed reports whether the command failed, or one that it brought about.
func (o Outcome) Failed() bool { return o.Err != nil || slices.ContainsFunc(o.Then, Outcome.Failed) }

// Fatal reports whether the machine itself has failed, so that the session cannot go on.
func (o Outcome) Fatal() bool { return errors.As(o.Err, new(*vm.Fault)) }

// Text is the result or the error, and those of Then, for a terminal.
func (o Outcome) Text() string {
	texts := []string{o.ownText()}
	for _, next := range o.Then {
		texts = append(texts, next.Text())
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func (o Outcome) ownText() string {
	switch {
	case o.Err != nil:
		return "error: " + escapeLines(o.Err.Error())
	case o.Result != nil:
		return o.Result.Text()
	}
	return ""
}

// An Interpreter runs commands on a session. Like the session, it is for one goroutine at a time.
type Interpreter struct {
	// Progress, unless nil, is given lines about a slow command while it runs, on another goroutine.
	Progress func(text string)

	session  *debugger.Session
	commands map[string]*Command // by name and alias; never changed
	repeat   string              // what an empty line does
	scripts  []string            // those that are being run, one inside the other
	attachment
}

// New returns an interpreter for a session.
func New(session *debugger.Session) *Interpreter {
	in := &Interpreter{session: session, commands: map[string]*Command{}}
	for _, c := range Table() {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			in.commands[name] = &c
		}
	}
	return in
}

// Session is the session that the commands act on.
func (in *Interpreter) Session() *debugger.Session { return in.session }

// Start runs the program to its first stop. The result is a Stopped.
func (in *Interpreter) Start(ctx context.Context) Outcome {
	stop, err := in.session.Start(ctx)
	if err != nil {
		return Outcome{Command: "start", Err: err}
	}
	return in.warned(Outcome{Command: "start", Result: in.stopped(stop, false)})
}

// lookup splits a line into its command, or nil, and the arguments.
func (in *Interpreter) lookup(line string) (c *Command, args string) {
	first, args := cutWord(line)
	if name, format, found := strings.Cut(first, "/"); found { // as in print/x
		first, args = name, "/"+format+" "+args
	}
	second, rest := cutWord(args)
	if c := in.commands[strings.ToLower(first+" "+second)]; c != nil {
		return c, rest
	}
	return in.commands[strings.ToLower(first)], args
}

func (in *Interpreter) unknown(word string) error {
	hint := spelling.Hint(word, func(yield func(string) bool) {
		for name := range in.commands {
			if len(name) > 2 && !yield(name) { // any short word is near a one-letter alias
				return
			}
		}
	})
	if hint == "" {
		hint = "; help lists the commands"
	}
	return fmt.Errorf("unknown command %s%s", word, hint)
}

// Execute runs one line; blank lines and # comments do nothing. If the command runs the program, the
// end of ctx pauses it.
func (in *Interpreter) Execute(ctx context.Context, line string) Outcome {
	word, _ := cutWord(line)
	if word == "" || word[0] == '#' {
		return Outcome{}
	}
	c, args := in.lookup(line)
	if c == nil {
		return Outcome{Command: word, Err: in.unknown(word)}
	}
	before := in.session.Breakpoints() // a temporary one is gone by the time that it has stopped
	result, err := c.run(ctx, in, &arguments{text: args})
	if errors.As(err, new(usageError)) {
		err = fmt.Errorf("%w; usage: %s", err, c.synopsis())
	}
	if err != nil {
		return in.warned(Outcome{Command: c.Name, Err: err})
	}
	if stopped, ok := result.(Stopped); ok && errors.Is(ctx.Err(), context.Canceled) {
		result = in.interrupted(stopped)
	}
	if c.repeats {
		in.repeat = line
	} else if c.runs {
		in.repeat = ""
	}
	return in.warned(in.follow(ctx, Outcome{Command: c.Name, Result: result}, before))
}

// Interact is Execute for a line that a person typed: an empty one repeats the last step.
func (in *Interpreter) Interact(ctx context.Context, line string) Outcome {
	if strings.TrimSpace(line) == "" {
		line = in.repeat
	}
	return in.Execute(ctx, line)
}

// Runs reports whether a line's command runs the program. It is safe to call at any time.
func (in *Interpreter) Runs(line string) bool {
	c, _ := in.lookup(line)
	return c != nil && c.runs
}

// Complete returns the whole lines that line could be the start of, completing its last word.
func (in *Interpreter) Complete(line string) []string {
	split := strings.LastIndexAny(line, " \t") + 1
	before, word := line[:split], line[split:]
	var candidates, lines []string
	if strings.TrimSpace(before) == "" {
		candidates = commandNames(in, word)
	} else if c, _ := in.lookup(before); c != nil && c.complete != nil {
		candidates = c.complete(in, word)
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, word) && candidate == debugger.Escape(candidate) {
			lines = append(lines, before+candidate)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// commandNames offers aliases only where no name begins with the word.
func commandNames(in *Interpreter, word string) []string {
	var names []string
	for name, c := range in.commands {
		if name == c.Name && strings.HasPrefix(name, word) {
			names = append(names, name)
		}
	}
	if names == nil {
		return slices.Collect(maps.Keys(in.commands))
	}
	return names
}
