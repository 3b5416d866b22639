package command

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/trace"
)

const defaultTail = 20

func traceCommands() []Command {
	categories := trace.Names(trace.Categories())
	return []Command{{
		Name: "trace", Usage: "[CATEGORIES [--scope user|behalf|all] [--only GLOB] | off | tail [N] | used | reset]",
		Summary: "Keep the last things that each thread does, and show them",
		Details: "The categories are " + strings.Join(categories, ", ") + ". `tail` shows each thread's last N records, 20 by default, " +
			"of the 1024 that are kept. While receivers are traced, objects show whether they have received a call: " +
			"`used` counts them by class, and `reset` marks all as unused. By itself, `trace` says what is being traced.",
		run: traceCommand, complete: oneOf(append(categories, "off", "tail", "used", "reset", "--scope", "--only")...),
	}}
}

// Tracing is the result of trace, when it starts, stops or asks.
type Tracing struct{ debugger.TraceOptions }

// Text says what is being traced.
func (r Tracing) Text() string {
	if len(r.Categories) == 0 {
		return "Tracing is off."
	}
	return debugger.Escape("Tracing " + strings.Join(r.Categories, ", ") + " in scope " + r.Scope +
		when(r.Only != nil, ", only "+strings.Join(r.Only, " and ")) + ".")
}

// Tail is the result of trace tail.
type Tail struct {
	Records []json.RawMessage `json:"records"`

	records []debugger.TraceRecord
}

// Text has a block for each thread.
func (r Tail) Text() string {
	const deepest = 24
	var lines []string
	records := slices.Clone(r.records)
	slices.SortStableFunc(records, func(a, b debugger.TraceRecord) int { return int(a.ThreadID - b.ThreadID) })
	for i, record := range records {
		if record.ThreadID != 0 && (i == 0 || records[i-1].ThreadID != record.ThreadID) {
			lines = append(lines, "Thread "+debugger.Escape(record.Thread)+":")
		}
		lines = append(lines, strings.Repeat("  ", 1+min(record.Depth, deepest))+record.Text)
	}
	if lines == nil {
		return "Nothing has been traced."
	}
	return strings.Join(lines, "\n")
}

// Uses is the result of trace used and trace reset.
type Uses struct {
	Classes []debugger.ClassUse `json:"classes"`
}

// Text has a row for each class.
func (r Uses) Text() string {
	var c columns
	for _, use := range r.Classes {
		c.add(use.Class, strconv.Itoa(use.Allocated)+" allocated", strconv.Itoa(use.Used)+" used")
	}
	return c.or("No class in scope has objects.")
}

func traceCommand(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	var err error
	switch {
	case !args.more():
	case args.take("tail"):
		return traceTail(in.session, args)
	case args.take("used"):
		return traceUses(in.session, args, false)
	case args.take("reset"):
		return traceUses(in.session, args, true)
	case args.take("off"):
		err = args.end()
		if err == nil {
			in.session.StopTrace()
		}
	default:
		err = startTrace(in.session, args)
	}
	options := in.session.Tracing()
	options.Categories = orEmpty(options.Categories)
	return Tracing{options}, err
}

func startTrace(session *debugger.Session, args *arguments) error {
	var options debugger.TraceOptions
	for args.more() {
		switch {
		case args.option("--scope"):
			options.Scope = args.word()
			if options.Scope == "" {
				args.fail("the scope is missing")
			}
		case args.option("--only"):
			options.Only = append(options.Only, strings.Trim(args.word(), `'"`))
		case strings.HasPrefix(args.text, "--"):
			args.reject()
		default:
			options.Categories = append(options.Categories, args.word())
		}
	}
	if err := args.end(); err != nil {
		return err
	}
	return session.Trace(options)
}

func traceTail(session *debugger.Session, args *arguments) (Result, error) {
	n := defaultTail
	if args.more() {
		n = args.count()
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	tail := Tail{Records: []json.RawMessage{}, records: session.TraceTail(0, n)}
	if tail.records == nil && session.Tracing().Categories == nil {
		return nil, errors.New("nothing is being traced; start with `trace calls`")
	}
	for _, record := range tail.records {
		tail.Records = append(tail.Records, record.JSON)
	}
	return tail, nil
}

func traceUses(session *debugger.Session, args *arguments, reset bool) (Result, error) {
	err := args.end()
	if err == nil && reset {
		err = session.ResetUses()
	}
	if err != nil {
		return nil, err
	}
	uses, err := session.Uses()
	return Uses{orEmpty(uses)}, err
}
