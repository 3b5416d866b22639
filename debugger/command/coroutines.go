package command

import (
	"context"
	"fmt"
	"strings"

	"example.com/vmdbg/debugger"
)

func coroutineCommands() []Command {
	return []Command{{
		Name: "coroutines", Aliases: []string{"info coroutines"},
		Summary: "List Kotlin's coroutines, with their logical stacks",
		Details: "Each frame ends with the number of its continuation, whose fields hold its variables.",
		run:     listCoroutines,
	}}
}

// Coroutines is the result of coroutines.
type Coroutines struct {
	Coroutines []debugger.Coroutine `json:"coroutines"`
}

// Text has a heading for each coroutine, and a row for each of its frames.
func (r Coroutines) Text() string {
	var parts []string
	for _, co := range r.Coroutines {
		title := co.Name + ": " + co.State + when(co.Thread != "", " in thread "+co.Thread) + when(co.WaitsFor != "", ", waits for "+co.WaitsFor)
		var c columns
		for _, f := range co.Frames {
			c.add("    "+f.Method.Short(), fileAndLine(debugger.Frame{File: f.File, Line: f.Line}), fmt.Sprint("#", f.Continuation))
		}
		parts = append(parts, debugger.Escape(title), c.or(""))
	}
	return strings.Join(parts, "\n") + when(parts == nil, "No coroutines.")
}

func listCoroutines(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	all, err := in.session.Coroutines()
	return Coroutines{orEmpty(all)}, err
}
