package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

func aimedStepCommands() []Command {
	return []Command{{
		Name: "stepinto", Aliases: []string{"step into"}, Usage: "[N | METHOD]",
		Summary: "Step into one of the calls on the line, or list them",
		Details: "It goes over the others, and into the JDK too. Lambdas and method references are among the choices. `step METHOD` does the same.",
		run:     stepInto, complete: callNames, runs: true,
	}, {
		Name: "until", Aliases: []string{"advance"}, Usage: "LINE | LOCATION",
		Summary: "Run until this thread comes to a line, or the selected frame has ended",
		run:     until, complete: locationOr(), runs: true,
	}, {
		Name: "skip", Aliases: []string{"info skip", "exclude"}, Usage: "[PATTERN… | --defaults]",
		Summary: "Add step filters, or list them",
		Details: "`step` and `next` pass through a class or method that fits one, as they do through the JDK. " +
			"PATTERN is such as `Money`, `*.toString` or `com.fasterxml.*`. `--defaults` goes back to those for proxies, mocks and the runtimes of other languages.",
		run: skip, complete: locationOr("--defaults"),
	}, {
		Name: "unskip", Usage: "PATTERN… | --all",
		Summary: "Remove step filters",
		run:     unskip, complete: func(in *Interpreter, _ string) []string { return append(in.session.StepFilters(), "--all") },
	}}
}

// Calls is the result of stepinto without a choice.
type Calls struct {
	Calls []debugger.Call `json:"calls"`
}

// Text numbers the calls.
func (r Calls) Text() string {
	var c columns
	for i, call := range r.Calls {
		c.add(i+1, when(call.Passed, "  -> ")+call.Method.Short()+call.Method.Parameters())
	}
	return c.or("No calls are to come on this line.")
}

func callNames(in *Interpreter, _ string) (names []string) {
	calls, _ := in.session.Calls() // without a frame there are none
	for _, call := range calls {
		names = append(names, callName(call.Method))
	}
	return names
}

// callName is a method's name, or its class's for a constructor.
func callName(m debugger.Method) string {
	if m.Name == "<init>" {
		return m.Class[strings.LastIndexAny(m.Class, ".$")+1:]
	}
	return m.Name
}

func stepInto(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	choice := args.word()
	if err := args.end(); err != nil {
		return nil, err
	}
	calls, err := in.session.Calls()
	if err != nil || choice == "" {
		return Calls{orEmpty(calls)}, err
	}
	number, err := strconv.Atoi(choice)
	if err != nil {
		number = 1 + slices.IndexFunc(calls, func(call debugger.Call) bool {
			return callName(call.Method) == choice || strings.HasSuffix(strings.ReplaceAll("."+call.Method.Short(), "$", "."), "."+choice)
		})
	}
	switch {
	case calls == nil:
		return nil, errors.New("no calls are to come on this line")
	case number < 1 || number > len(calls):
		return nil, fmt.Errorf("%s is not among the calls to come on this line:\n%s", choice, Calls{calls}.Text())
	}
	stop, err := in.session.StepIntoCall(ctx, number-1)
	return in.stopped(stop, false), err
}

// stepOrInto lets step take a method's name in place of a count.
func stepOrInto(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	if args.more() && !strings.ContainsAny(args.text[:1], "0123456789-+") {
		return stepInto(ctx, in, args)
	}
	return stepping(debugger.StepLine)(ctx, in, args)
}

func until(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	location := args.rest()
	if location == "" {
		args.fail("name a line")
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	location, err := in.absolute(location, false)
	if err != nil {
		return nil, err
	}
	stop, err := in.session.Until(ctx, location)
	return in.stopped(stop, false), err
}

// Filters is the result of skip and unskip.
type Filters struct {
	Filters []string `json:"filters"`
}

// Text lists the patterns.
func (r Filters) Text() string {
	return debugger.Escape("Steps pass through the JDK" + when(len(r.Filters) > 0, " and through ") + strings.Join(r.Filters, "  "))
}

func (in *Interpreter) setFilters(patterns []string) (Result, error) {
	return Filters{orEmpty(patterns)}, in.session.SetStepFilters(patterns)
}

func skip(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	filters := in.session.StepFilters()
	if args.take("--defaults") {
		filters = debugger.DefaultStepFilters()
	}
	for pattern := range strings.FieldsSeq(args.rest()) {
		if !slices.Contains(filters, pattern) {
			filters = append(filters, pattern)
		}
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	return in.setFilters(filters)
}

func unskip(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	filters := in.session.StepFilters()
	if !args.more() {
		args.fail("name a filter")
	}
	if args.take("--all") {
		filters = nil
	}
	for pattern := range strings.FieldsSeq(args.rest()) {
		i := slices.Index(filters, pattern)
		if i < 0 {
			return nil, fmt.Errorf("%s is not a step filter; skip lists them", pattern)
		}
		filters = slices.Delete(filters, i, i+1)
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	return in.setFilters(filters)
}
