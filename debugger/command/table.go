package command

import (
	"context"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
)

// A Command is one row of the table.
type Command struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"` // one or two words each
	Group   string   `json:"group"`
	Usage   string   `json:"usage,omitempty"` // the arguments, such as "[--exit] LOCATION"
	Summary string   `json:"summary"`         // one line
	Details string   `json:"details,omitempty"`

	run      handler
	complete completer          // of the arguments; may be nil
	steps    *debugger.StepKind // nil unless it is a step, which rev can undo
	runs     bool               // it runs the program
	repeats  bool               // an empty line does it again
}

// A handler carries a command out. It must read all arguments before it changes anything.
type handler func(ctx context.Context, in *Interpreter, args *arguments) (Result, error)

// A completer returns candidates for the word being typed. Those that do not begin with it are ignored.
type completer func(in *Interpreter, word string) []string

// Table lists the commands, in the order of help.
func Table() []Command {
	return slices.Concat(
		group("Running", runningCommands(), aimedStepCommands(), returnCommands(), backwardCommands(), reloadCommands()),
		group("Breakpoints", breakpointCommands(), triggerCommands(), framePopCommands()),
		group("Threads and frames", stackCommands(), coroutineCommands(), compareCommands()),
		group("Hangs", hangCommands()),
		group("Values", valueCommands(), expressionCommands(), typeCommands(), heapCommands()),
		group("Code", codeCommands(), jitCommands(), machineCommands()),
		group("Tracing", traceCommands()),
		group("Session", scriptCommands(), sessionCommands(), leavingCommands()),
	)
}

func group(name string, parts ...[]Command) []Command {
	commands := slices.Concat(parts...)
	for i := range commands {
		commands[i].Group = name
	}
	return commands
}

// synopsis is the command's name with its arguments.
func (c *Command) synopsis() string { return strings.TrimSpace(c.Name + " " + c.Usage) }

// oneOf completes from fixed words.
func oneOf(words ...string) completer {
	return func(*Interpreter, string) []string { return words }
}

// locationOr completes a location, or one of some fixed words.
func locationOr(words ...string) completer {
	return func(in *Interpreter, word string) []string {
		if strings.HasPrefix(word, "-") {
			return words
		}
		return slices.Concat(words, in.session.CompleteLocation(word))
	}
}
