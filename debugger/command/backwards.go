package command

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"example.com/vmdbg/debugger"
)

const timelineColumns = 56

func backwardCommands() []Command {
	return []Command{{
		Name: "rev", Aliases: []string{"reverse"}, Usage: "stepi|nexti|step|next|stepout [N] | continue",
		Summary: "Run backwards",
		Details: "Each form undoes its forward namesake, and stops early at a breakpoint or watchpoint. `rev stepout` goes to the call of the selected frame. " +
			"`rev continue` goes to the latest hit or uncaught exception, or to the start; after `watch`, that is the last write of the field. " +
			"All but `rev stepout` work after the program's exit too. Ctrl-C gives up and leaves the program where it was.",
		run: runBackwards, complete: oneOf("stepi", "nexti", "step", "next", "stepout", "continue"), runs: true, repeats: true,
	}, {
		Name: "timeline", Aliases: []string{"history"},
		Summary: "Show when each thread has run, and how far back the program can go",
		run:     showTimeline,
	}}
}

func runBackwards(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	defer in.showProgress()()
	word := args.word()
	forward := in.commands[strings.ToLower(word)]
	if forward != nil && forward.Name == "continue" {
		if err := args.end(); err != nil {
			return nil, err
		}
		stop, err := in.session.ContinueBack(ctx)
		return in.stopped(stop, false), err
	}
	if word == "" {
		return nil, usagef("rev needs the command to run backwards")
	} else if forward == nil || forward.steps == nil {
		return nil, usagef("%s cannot run backwards", word)
	}
	count := args.count()
	if err := args.end(); err != nil {
		return nil, err
	}
	stop, err := in.session.StepBack(ctx, *forward.steps, count)
	return in.stopped(stop, byBytecode(*forward.steps)), err
}

// showProgress tells Progress how a backward command is getting on, once that has become slow.
func (in *Interpreter) showProgress() (stop func()) {
	if in.Progress == nil {
		return func() {}
	}
	var showing sync.WaitGroup
	stopped := make(chan struct{})
	showing.Go(func() {
		for pause := time.Second; ; pause = min(2*pause, time.Minute) {
			select {
			case <-stopped:
				return
			case <-time.After(pause):
				in.Progress(fmt.Sprintf("Going back: the current replay is %d%% done. Ctrl-C gives up.", in.session.Status().Replayed))
			}
		}
	})
	return func() {
		close(stopped)
		showing.Wait()
	}
}

func showTimeline(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	return Timeline{in.session.History(timelineColumns)}, nil
}

// Timeline is the result of timeline.
type Timeline struct{ debugger.History }

// Text has a row for each thread, and a mark under the column in which the program is.
func (t Timeline) Text() string {
	if t.Problem != "" {
		return "There is no history: " + escapeLines(t.Problem) + "."
	}
	const mostLanes, longestName = 40, 22
	var text strings.Builder
	row := func(name, cells string) { fmt.Fprintf(&text, "%-*.*s %s\n", longestName, longestName, name, cells) }
	for _, lane := range t.Lanes[:min(len(t.Lanes), mostLanes)] {
		var cells string
		for _, ran := range lane.Ran {
			cells += map[bool]string{true: "█", false: "·"}[ran]
		}
		row(debugger.Escape(lane.Thread), cells)
	}
	row("", strings.Repeat(" ", t.Column)+"▲")
	if more := len(t.Lanes) - mostLanes; more > 0 {
		fmt.Fprintf(&text, "%d more threads are left out.\n", more)
	}
	fmt.Fprintf(&text, "Turn %d of %d. History takes %d of its %d MiB.", t.Turn-t.FirstTurn+1, t.LastTurn-t.FirstTurn+1, t.Bytes>>20, t.Budget>>20)
	return text.String() + when(t.Begins != "", "\n"+escapeLines(t.Begins))
}

// A Warning is something that the user should know about the command before it.
type Warning struct {
	Message string `json:"message"`
}

// Text is the warning for a terminal.
func (w Warning) Text() string { return "warning: " + escapeLines(w.Message) }

func (Warning) event() string { return "warning" }

// warned adds the session's races and warnings to an outcome.
func (in *Interpreter) warned(o Outcome) Outcome {
	for _, found := range in.session.Races() {
		o.Then = append(o.Then, Outcome{Command: o.Command, Result: Race{found}})
	}
	for _, message := range in.session.Warnings() {
		o.Then = append(o.Then, Outcome{Command: o.Command, Result: Warning{message}})
	}
	return o
}
