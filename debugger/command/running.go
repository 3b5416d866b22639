package command

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"example.com/vmdbg/debugger"
)

func runningCommands() []Command {
	return []Command{{
		Name: "continue", Aliases: []string{"c", "cont", "run", "resume"}, Usage: "[--for DURATION]",
		Summary: "Run until something stops the program",
		Details: "Ctrl-C pauses the program, whatever it is doing. So does the end of DURATION, which is wall time such as `2s` or `500ms`.",
		run:     continueRunning, complete: oneOf("--for"), runs: true,
	}, {
		Name: "stepi", Aliases: []string{"si", "i"}, Usage: "[N]",
		Summary: "Run one bytecode, into calls",
		Details: "It enters library methods and static initialisers, but not the class loading or linkage that the VM itself starts. With N, there is one stop, after the last.",
		run:     stepping(debugger.StepInstruction), steps: new(debugger.StepInstruction), runs: true, repeats: true,
	}, {
		Name: "nexti", Aliases: []string{"ni"}, Usage: "[N]",
		Summary: "Run one bytecode, over calls",
		run:     stepping(debugger.NextInstruction), steps: new(debugger.NextInstruction), runs: true, repeats: true,
	}, {
		Name: "step", Aliases: []string{"s"}, Usage: "[N | METHOD]",
		Summary: "Run one source line, into calls",
		Details: "It passes through the JDK, generated glue and what `skip` lists, and stops in the next method of the program's own, such as the body of a lambda. A step that begins in the JDK also stops there. It enters C that has line information.",
		run:     stepOrInto, complete: callNames, steps: new(debugger.StepLine), runs: true, repeats: true,
	}, {
		Name: "next", Aliases: []string{"n"}, Usage: "[N]",
		Summary: "Run one source line, over calls",
		run:     stepping(debugger.NextLine), steps: new(debugger.NextLine), runs: true, repeats: true,
	}, {
		Name: "stepout", Aliases: []string{"so", "o", "finish", "step up"}, Usage: "[N]",
		Summary: "Run until the selected frame has ended, and show what it returned",
		run:     stepping(debugger.StepOut), steps: new(debugger.StepOut), runs: true, repeats: true,
	}, {
		Name: "restart", Aliases: []string{"r"},
		Summary: "Start the program again, keeping breakpoints",
		run:     restart, runs: true,
	}}
}

func continueRunning(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	if args.option("--for") {
		word := args.word()
		limit, err := time.ParseDuration(word)
		if err != nil || limit <= 0 {
			return nil, usagef("--for needs a duration such as 2s or 500ms, not %q", word)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	stop, err := in.session.Continue(ctx)
	return in.stopped(stop, false), err
}

func stepping(kind debugger.StepKind) handler {
	return func(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
		count := args.count()
		if err := args.end(); err != nil {
			return nil, err
		}
		stop, err := in.session.Step(ctx, kind, count)
		return in.stopped(stop, byBytecode(kind)), err
	}
}

func byBytecode(kind debugger.StepKind) bool {
	return kind == debugger.StepInstruction || kind == debugger.NextInstruction
}

func restart(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	stop, err := in.session.Restart(ctx)
	return in.stopped(stop, false), err
}

// Stopped is the result of a command that ran the program.
type Stopped struct {
	*debugger.Stop
	excerpt   string             // the current line of a listing
	Displays  []debugger.Display // those that are in scope
	selection *Selection         // after Ctrl-C, if that is not the newest frame
}

func (in *Interpreter) stopped(stop *debugger.Stop, bytecode bool) Stopped {
	if stop == nil || stop.Frame == nil {
		return Stopped{Stop: stop}
	}
	if c, inC := in.session.SelectedC(); inC {
		return Stopped{Stop: stop, excerpt: in.cExcerpt(c)}
	}
	return Stopped{Stop: stop, excerpt: in.excerpt(*stop.Frame, bytecode)}
}

// interrupted selects the user's own code after Ctrl-C, which mostly finds a thread deep in a library.
func (in *Interpreter) interrupted(s Stopped) Stopped {
	own := in.session.OwnFrame(s.ThreadID)
	if _, inC := in.session.SelectedC(); inC || s.Reason != debugger.ReasonPause || own.Depth == 0 {
		return s
	}
	chosen, _ := in.choose(own) // The frame has just been seen.
	if selection, ok := chosen.(Selection); ok {
		s.selection = &selection
	}
	return s
}

// Text says why and where the program stopped.
func (s Stopped) Text() string {
	if s.Reason == debugger.ReasonExit {
		return fmt.Sprintf("The program exited with code %d.", s.ExitCode)
	}
	text := string(s.Reason)
	for _, id := range s.Breakpoints {
		text += fmt.Sprintf(" %d", id)
	}
	text = fmt.Sprintf("[%s] %s", s.Thread, text)
	if s.Signal != "" {
		text += ": " + s.Signal
	}
	if s.BadAddress != nil {
		text += " at address " + s.BadAddress.String()
	}
	if s.CFrame != nil {
		text += " in " + describeC(s.Frame.C.Frames()[*s.CFrame])
	} else if s.Frame != nil {
		text += " in " + describe(*s.Frame)
	}
	text = findingsText(s.Stop) + debugger.Escape(text)
	if s.Value != nil {
		text += fmt.Sprintf("\n%s %s", s.verb(), s.Value)
	}
	if s.Uncaught {
		text += ", which nothing catches"
	}
	if s.Access != nil {
		text += "\n" + accessText(s.Access)
	}
	if s.Problem != "" {
		text += "\n" + escapeLines(s.Problem)
	}
	if s.selection != nil {
		s.excerpt = s.selection.Text()
	}
	return strings.TrimSuffix(text+"\n"+s.excerpt, "\n") + when(len(s.Displays) > 0, "\n"+Displays{s.Displays}.Text())
}

// verb tells a frame that is about to end from one that a step has left.
func (s Stopped) verb() string {
	left := s.Reason == debugger.ReasonStep
	switch {
	case left && s.ByException:
		return "threw"
	case left:
		return "returned"
	case s.ByException:
		return "throws"
	}
	return "returns"
}

func (s Stopped) event() string {
	if s.Reason == debugger.ReasonExit {
		return "exit"
	}
	return "stop"
}

// MarshalJSON gives the fields of a stop or exit event.
func (s Stopped) MarshalJSON() ([]byte, error) {
	if s.Reason == debugger.ReasonExit {
		return json.Marshal(map[string]int{"code": s.ExitCode})
	}
	fields := struct {
		*debugger.Stop
		ByException *bool              `json:"byException,omitempty"`
		Displays    []debugger.Display `json:"displays,omitempty"`
	}{Stop: s.Stop, Displays: s.Displays}
	if s.Reason == debugger.ReasonFramePop || s.Value != nil {
		fields.ByException = &s.ByException
	}
	return marshal(fields)
}
