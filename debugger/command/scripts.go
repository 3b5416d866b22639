package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
)

const (
	// mostScripts is how deeply scripts may run one another.
	mostScripts = 8
	savedHeader = "# Breakpoints saved by vmdbg. Load them with source or --script."
)

func scriptCommands() []Command {
	return []Command{{
		Name: "save", Aliases: []string{"save breakpoints"}, Usage: "FILE",
		Summary: "Write the breakpoints to a script",
		Details: "It replaces only a file that `save` has written. A watch on one object is left out, since no later run has that object.",
		run:     save,
	}, {
		Name: "source", Aliases: []string{"load", "read"}, Usage: "FILE",
		Summary: "Run the commands in a script, such as saved breakpoints",
		run:     runScript, runs: true,
	}}
}

// fileName takes the rest of the line, which may be in quotes.
func (in *Interpreter) fileName(a *arguments) (string, error) {
	name := strings.Trim(a.rest(), `"'`)
	if name == "" {
		a.fail("name a file")
	}
	return in.userPath(name), a.end()
}

func commandFor(b debugger.Breakpoint) string {
	words := []string{
		when(b.Kind == debugger.AtLocation, "break") + string(b.Kind), when(b.Temporary, "--once"), when(!b.Enabled, "--disabled"),
		when(b.Exit, "--exit"), when(b.Uncaught, "--uncaught"), when(b.Read, "--read"), when(b.Read && b.Write, "--write"),
		b.Location, TriggerText(b.Trigger),
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func save(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	path, err := in.fileName(args)
	if err != nil {
		return nil, err
	}
	if old, err := ReadScript(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if len(old) > 0 && old[0] != savedHeader {
		return nil, fmt.Errorf("%s exists and was not written by save; choose another name", path)
	}
	script := savedHeader + "\n"
	saved := 0
	skipped := 0
	for _, b := range in.session.Breakpoints() {
		if line := commandFor(b); b.Object != 0 || strings.ContainsAny(line, "\r\n") {
			skipped++
		} else {
			script, saved = script+line+"\n", saved+1
		}
	}
	if err := os.WriteFile(path, []byte(script), 0o644); err != nil {
		return nil, err
	}
	return done("Saved %s to %s%s.", Plural(saved, "breakpoint"), path, when(skipped > 0, fmt.Sprintf(", and left out %d that no later run could set", skipped)))
}

// ran is the result of source, until follow has taken it apart.
type ran struct {
	Result
	outcomes []Outcome
}

func runScript(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	path, err := in.fileName(args)
	if err != nil {
		return nil, err
	}
	lines, err := ReadScript(path)
	if err != nil {
		return nil, err
	}
	if slices.Contains(in.scripts, path) || len(in.scripts) == mostScripts {
		return nil, fmt.Errorf("%s runs itself, or scripts nest deeper than the limit of %d", path, mostScripts)
	}
	in.scripts = append(in.scripts, path)
	defer func() { in.scripts = in.scripts[:len(in.scripts)-1] }()
	r := ran{Result: Done{"From " + path + ":"}}
	for i, line := range lines {
		o := in.Execute(ctx, line)
		if o.Err != nil {
			o.Err = fmt.Errorf("%s:%d: %w", path, i+1, o.Err)
		}
		r.outcomes = append(r.outcomes, o)
		if _, quit := o.Result.(Quit); quit {
			r.Result = o.Result
			break
		} else if ctx.Err() != nil {
			break
		}
	}
	return r, nil
}

// follow adds to an outcome what comes of it: at a stop, the displays and the breakpoints' commands.
func (in *Interpreter) follow(ctx context.Context, o Outcome, before []debugger.Breakpoint) Outcome {
	switch result := o.Result.(type) {
	case ran:
		o.Result, o.Then = result.Result, result.outcomes
	case Stopped:
		if result.Stop == nil || result.Frame == nil {
			break
		}
		result.Displays = slices.DeleteFunc(in.session.Displays(ctx, in.session.Selected()), func(d debugger.Display) bool { return d.OutOfScope })
		o.Result = result
		for _, b := range before {
			if slices.Contains(result.Breakpoints, b.ID) {
				for _, line := range b.Commands {
					o.Then = append(o.Then, in.Execute(ctx, line))
				}
			}
		}
	}
	return o
}
