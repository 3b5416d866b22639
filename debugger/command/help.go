package command

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/vmdbg/debugger"
)

func sessionCommands() []Command {
	return []Command{{
		Name: "input", Usage: "TEXT | --eof",
		Summary: "Give the program a line on its standard input, or end that",
		Details: "With `--batch` or `--plain`, the program reads vmdbg's own standard input instead.",
		run:     input, complete: oneOf("--eof"),
	}, {
		Name:    "status",
		Summary: "Show the program's state, heap use and amount of compiled code",
		run:     status,
	}, {
		Name: "help", Aliases: []string{"?"}, Usage: "[COMMAND]",
		Summary: "List the commands, or explain one",
		run:     help, complete: commandNames,
	}}
}

func input(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if args.text == "--eof" {
		return Done{"Closed the program's input."}, in.session.CloseInput()
	}
	return Done{"Gave the program a line."}, in.session.Input(args.text + "\n")
}

// Status is the result of status.
type Status struct{ debugger.Status }

// Text is one line.
func (r Status) Text() string {
	return debugger.Escape(fmt.Sprintf("%s on JDK %s: %s; heap %d of %d MiB; %d classes; %s",
		r.Program, r.JDK, r.State, r.HeapUsed>>20, r.HeapLimit>>20, r.Classes, Plural(r.Regions, "region")))
}

func status(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	return Status{in.session.Status()}, args.end()
}

// Quit is the result of quit: the caller ends the session.
type Quit struct{}

// Text is empty.
func (Quit) Text() string { return "" }

// Help is the result of help: all commands, or one.
type Help struct {
	Commands []Command `json:"commands"`
}

func help(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if !args.more() {
		return Help{Table()}, nil
	}
	c, _ := in.lookup(args.text)
	if c == nil {
		return nil, in.unknown(args.word())
	}
	return Help{[]Command{*c}}, nil
}

// Text explains one command, or sums up several.
func (r Help) Text() string {
	if len(r.Commands) == 1 {
		c := r.Commands[0]
		return c.synopsis() + "\n\n" + c.explanation(func(text string) string { return wrap(strings.ReplaceAll(text, "`", "")) })
	}
	var b strings.Builder
	for i, c := range r.Commands {
		if i == 0 || c.Group != r.Commands[i-1].Group {
			b.WriteString(c.Group + "\n")
		}
		fmt.Fprintf(&b, "  %-12s %s\n", c.Name, c.Summary)
	}
	return b.String() + "help COMMAND explains one. An empty line repeats the last step."
}

// explanation is the command's paragraphs, each passed through format.
func (c *Command) explanation(format func(markdown string) string) string {
	text := strings.TrimSpace(c.Summary + ". " + c.Details)
	if c.Aliases != nil {
		text += "\n\nAlso: `" + strings.Join(c.Aliases, "`, `") + "`."
	}
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = format(paragraph)
	}
	return strings.Join(paragraphs, "\n\n")
}

func wrap(paragraph string) string { return ansi.Wordwrap(paragraph, 78, "") }

// Reference is the manual's page of commands, in Markdown.
func Reference() string {
	var b strings.Builder
	b.WriteString("# Commands\n\n" +
		"<!-- Generated from the command table: go test ./debugger/command -run Reference -update -->\n\n" +
		"The same commands work on the screen's command line, at the `--plain` prompt, after `--ex`, in a `--script` and from a pipe. " +
		"Names follow Delve and gdb, and jdb's spellings work too. At a prompt, an empty line repeats the last step. " +
		"A line that begins with `#` is a comment. [json.md](json.md) lists the fields of each result.\n")
	table := Table()
	for i, c := range table {
		if i == 0 || c.Group != table[i-1].Group {
			fmt.Fprintf(&b, "\n## %s\n", c.Group)
		}
		fmt.Fprintf(&b, "\n### `%s`\n\n%s\n", c.synopsis(), c.explanation(strings.TrimSpace))
	}
	return b.String()
}
