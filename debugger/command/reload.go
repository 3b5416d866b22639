package command

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/vmdbg/debugger"
)

func reloadCommands() []Command {
	return []Command{{
		Name: "reload", Usage: "[FILE…]",
		Summary: "Give the program new code from .java or .class files",
		Details: "Without files it takes all that have changed. Methods, lambdas and static fields may come and go. A frame that is in a changed method " +
			"finishes in the old code. In the past it drops the future, so `rev stepout`, `reload`, `continue` runs a mended method on the same data.",
		run: runReload,
	}}
}

func runReload(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	// A path may have spaces, so a file's name ends only at its extension.
	var files, words []string
	for word := args.word(); word != ""; word = args.word() {
		words = append(words, word)
		path := strings.Trim(strings.Join(words, " "), `"'`)
		if filepath.Ext(path) != "" || !args.more() {
			files = append(files, in.userPath(path))
			words = nil
		}
	}
	done, err := in.session.Reload(ctx, files)
	return Reloaded{done}, err
}

// Reloaded is the result of reload.
type Reloaded struct{ debugger.Reloaded }

// Text says what has new code, and what follows from that.
func (r Reloaded) Text() string {
	var lines []string
	if len(r.Classes) > 0 {
		lines = append(lines, "Reloaded "+debugger.Escape(strings.Join(r.Classes, ", "))+".")
	}
	if len(r.Added) > 0 {
		lines = append(lines, "Loaded "+debugger.Escape(strings.Join(r.Added, ", "))+".")
	}
	if len(lines) == 0 {
		return "Nothing has changed."
	}
	for _, b := range r.Moved {
		lines = append(lines, fmt.Sprintf("Breakpoint %d has moved to %s.", b.ID, debugger.Escape(b.Location)))
	}
	if r.OldFrames > 0 {
		lines = append(lines, Plural(r.OldFrames, "frame")+" will finish in the old code. To call a method again, use rev stepout before reload.")
	}
	return strings.Join(lines, "\n")
}
