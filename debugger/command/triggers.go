package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

const optionsHelp = "With `if EXPR` it stops only when that is true, or cannot be evaluated. OPTIONS are:\n\n" +
	"`--thread NAME|ID`: only in that thread.\n\n" +
	"`--hit N`: only at the Nth hit; `>=N` from then on; `%N` at every Nth.\n\n" +
	"`--log TEXT`: write TEXT and go on, with each `{EXPR}` replaced by its value.\n\n" +
	"`--do COMMAND`: run a command at each stop; repeatable.\n\n" +
	"`--once`: delete it at its first stop. `--disabled`: set it switched off.\n\n" +
	"An option's value takes quotes if it has spaces."

func triggerOptions(more ...string) []string {
	return append(more, "--thread", "--hit", "--log", "--do", "--once", "--disabled")
}

func triggerCommands() []Command {
	return []Command{{
		Name: "catch", Aliases: []string{"catch throw", "catch all"}, Usage: "[--uncaught] [OPTIONS] [CLASS] [if EXPR]",
		Summary: "Stop where an exception of a class, or of a subclass, is thrown",
		Details: "`--uncaught` takes only those that nothing will catch. These stop the program anyway, until `events uncaught off`. " +
			"`$exception` is the exception, and OPTIONS are those of `break`.",
		run: setting(debugger.BreakpointRequest{Kind: debugger.Catch}), complete: classOr(triggerOptions("--uncaught")...),
	}, {
		Name: "watch", Usage: "[--read] [--write] [OPTIONS] TARGET [if EXPR]",
		Summary: "Stop before a field or an array element is written or read",
		Details: "TARGET is `Class.field` for that field of every object, or an expression such as `order.total`, `#17.next` or `cells[3]` for just that one. " +
			"It stops at writes, with `--read` at reads, and with both options at both. " +
			"In EXPR, `$old` and `$new` are the value before and after. OPTIONS are those of `break`.",
		run: setting(debugger.BreakpointRequest{Kind: debugger.Watch}), complete: expressionOr(triggerOptions("--read", "--write")...),
	}, {
		Name: "rwatch", Aliases: []string{"watch access"}, Usage: "[OPTIONS] TARGET [if EXPR]",
		Summary: "Watch reads",
		run:     setting(debugger.BreakpointRequest{Kind: debugger.Watch, Read: true}), complete: expressionOr(triggerOptions()...),
	}, {
		Name: "awatch", Aliases: []string{"watch all"}, Usage: "[OPTIONS] TARGET [if EXPR]",
		Summary: "Watch reads and writes",
		run:     setting(debugger.BreakpointRequest{Kind: debugger.Watch, Read: true, Write: true}), complete: expressionOr(triggerOptions()...),
	}, {
		Name: "condition", Aliases: []string{"cond"}, Usage: "ID [EXPR]",
		Summary: "Change a breakpoint's condition, or remove it",
		run: retriggering(func(_ *Interpreter, b *debugger.Breakpoint, args *arguments) error {
			b.Condition = args.rest()
			return nil
		}),
		complete: breakpointIDs,
	}, {
		Name: "ignore", Usage: "ID COUNT",
		Summary: "Let a breakpoint's next hits pass",
		run: retriggering(func(_ *Interpreter, b *debugger.Breakpoint, args *arguments) error {
			b.HitCount = fmt.Sprint(">", b.Hits+args.integer("the count", 0))
			return nil
		}),
		complete: breakpointIDs,
	}, {
		Name: "on", Aliases: []string{"commands"}, Usage: "ID [COMMAND]",
		Summary: "Add a command to run when a breakpoint stops, or remove them all",
		Details: "The command must not run the program. To print and go on, use `break --log`.",
		run: retriggering(func(in *Interpreter, b *debugger.Breakpoint, args *arguments) error {
			b.Commands = append(slices.Clone(b.Commands), args.rest())
			if b.Commands[len(b.Commands)-1] == "" {
				b.Commands = nil
			}
			return in.checkCommands(b.Commands)
		}),
		complete: breakpointIDs,
	}}
}

func classOr(words ...string) completer {
	return func(in *Interpreter, word string) (names []string) {
		for _, name := range locationOr(words...)(in, word) {
			names = append(names, strings.TrimSuffix(name, "."))
		}
		return names
	}
}

// quotedWord takes an option's value: a word, or text in quotes.
func (a *arguments) quotedWord(option string) string {
	switch {
	case a.text == "":
		a.fail("%s needs a value", option)
	case a.text[0] == '\'':
		if text, rest, closed := strings.Cut(a.text[1:], "'"); closed {
			a.text = strings.TrimSpace(rest)
			return text
		}
		a.fail("the quote after %s is never closed", option)
	case a.text[0] == '"':
		quoted, err := strconv.QuotedPrefix(a.text)
		if err != nil {
			a.fail("the quote after %s is never closed, or has a bad escape in it", option)
		}
		a.text = strings.TrimSpace(a.text[len(quoted):])
		text, _ := strconv.Unquote(quoted) // it is well formed, or reported
		return text
	}
	return a.word()
}

// readRequest reads options and the words of a location in any order, and then a condition.
func readRequest(r *debugger.BreakpointRequest, args *arguments) (disabled bool) {
	switches := map[string]*bool{"--once": &r.Temporary, "--disabled": &disabled}
	switch r.Kind {
	case debugger.AtLocation:
		switches["--exit"] = &r.Exit
	case debugger.Catch:
		switches["--uncaught"], switches["uncaught"] = &r.Uncaught, &r.Uncaught // the second is jdb's
	case debugger.Watch:
		switches["--read"], switches["--write"] = &r.Read, &r.Write
	}
	var words []string
	for args.more() {
		word, _ := cutWord(args.text)
		switch {
		case switches[word] != nil:
			*switches[args.word()] = true
		case args.option("--thread"):
			r.Thread = args.quotedWord("--thread")
		case args.option("--hit"):
			r.HitCount = args.quotedWord("--hit")
		case args.option("--log"):
			r.Log = args.quotedWord("--log")
		case args.option("--do"):
			r.Commands = append(r.Commands, args.quotedWord("--do"))
		case word == "if" || strings.HasPrefix(word, "if("):
			r.Condition, args.text = strings.TrimSpace(args.text[len("if"):]), ""
			if r.Condition == "" {
				args.fail("a condition must follow if")
			}
		case strings.HasPrefix(word, "--"):
			args.reject()
		default:
			words = append(words, args.word())
		}
	}
	r.Location = strings.Join(words, " ")
	return disabled
}

func setting(template debugger.BreakpointRequest) handler {
	return func(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
		request := template
		disabled := readRequest(&request, args)
		if request.Kind == debugger.Watch && request.Location == "" {
			args.fail("name a field or an element")
		}
		err := cmp.Or(args.end(), in.checkCommands(request.Commands))
		if err == nil && request.Kind == debugger.AtLocation {
			request.Location, err = in.absolute(request.Location, request.Exit)
		}
		if err != nil {
			return nil, err
		}
		b, err := in.session.Break(request)
		if err == nil && disabled {
			b.Enabled, err = false, in.session.EnableBreakpoint(b.ID, false)
		}
		return BreakpointSet{b}, err
	}
}

func (in *Interpreter) checkCommands(lines []string) error {
	for _, line := range lines {
		word, _ := cutWord(line)
		c, _ := in.lookup(line)
		switch {
		case c == nil:
			return in.unknown(word)
		case c.runs || c.Name == "quit":
			return fmt.Errorf("a breakpoint's command must leave the program stopped, and %s does not; to print and go on, use --log", word)
		}
	}
	return nil
}

func retriggering(change func(*Interpreter, *debugger.Breakpoint, *arguments) error) handler {
	return func(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
		id, all := debugger.BreakpointID(args.integer("a breakpoint's ID", 1)), in.session.Breakpoints()
		i := slices.IndexFunc(all, func(b debugger.Breakpoint) bool { return b.ID == id })
		if i < 0 {
			return nil, cmp.Or(args.err, fmt.Errorf("there is no breakpoint %d", id))
		}
		if err := cmp.Or(change(in, &all[i], args), args.end()); err != nil {
			return nil, err
		}
		return BreakpointSet{all[i]}, in.session.SetTrigger(id, all[i].Trigger)
	}
}

// Subject says in a few words what a breakpoint waits for.
func Subject(r debugger.BreakpointRequest) string {
	switch r.Kind {
	case debugger.Catch:
		return when(r.Uncaught, "uncaught ") + "throws of " + r.Location
	case debugger.Watch:
		return when(r.Read, "reads ") + when(r.Read && r.Write, "and ") + when(r.Write, "writes ") + "of " + r.Location
	}
	return when(r.Exit, "exit of ") + r.Location
}

// TriggerText spells a trigger as it is typed.
func TriggerText(t debugger.Trigger) string {
	var words []string
	option := func(name, value string) {
		if strings.ContainsAny(value, ` "'`) || debugger.Escape(value) != value {
			value = strconv.Quote(value)
		}
		if value != "" {
			words = append(words, name, value)
		}
	}
	option("--thread", t.Thread)
	option("--hit", t.HitCount)
	option("--log", t.Log)
	for _, command := range t.Commands {
		option("--do", command)
	}
	if t.Condition != "" {
		words = append(words, "if", t.Condition)
	}
	return strings.Join(words, " ")
}

func accessText(a *debugger.Access) string {
	text := debugger.Escape(a.Target)
	switch {
	case a.New == nil && a.Old == nil:
		return text + " is read"
	case a.New == nil:
		return fmt.Sprintf("%s is read: %s", text, a.Old)
	case a.Old == nil:
		return fmt.Sprintf("%s is written: new %s", text, a.New)
	}
	return fmt.Sprintf("%s is written: old %s, new %s", text, a.Old, a.New)
}
