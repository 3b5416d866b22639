package command

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

const locationHelp = "LOCATION is `Class.method` (every overload), `Class.method(int,String)`, `Class.method(I)I`, " +
	"`Class.method@12` (a bytecode index), `File.java:42`, `Class:42`, or a glob such as `com.acme.*.save*`. " +
	"A class may be named without its package, and a nested one with a dot in place of `$`. " +
	"In C it is `file.c:42` or the name of a function, and a condition is then written in C. " +
	"A bare `42` or `@12` is in the selected frame's file and method, and no location at all is its current bytecode."

func breakpointCommands() []Command {
	return []Command{{
		Name: "break", Aliases: []string{"b", "stop in", "stop at"}, Usage: "[--exit] [OPTIONS] [LOCATION] [if EXPR]",
		Summary: "Set a breakpoint",
		Details: locationHelp + "\n\nWith `--exit`, it stops when the method is about to return or to be ended by an exception. " +
			"A breakpoint is pending until its class is loaded. One on an abstract method stops in all its implementations, lambdas included.\n\n" + optionsHelp,
		run: setting(debugger.BreakpointRequest{}), complete: locationOr(triggerOptions("--exit")...),
	}, {
		Name: "tbreak", Aliases: []string{"tb"}, Usage: "[--exit] [OPTIONS] [LOCATION] [if EXPR]",
		Summary: "Set a breakpoint that is deleted when it is hit",
		run:     setting(debugger.BreakpointRequest{Temporary: true}), complete: locationOr(triggerOptions("--exit")...),
	}, {
		Name: "breakpoints", Aliases: []string{"bp", "info breakpoints", "info break", "info watchpoints"},
		Summary: "List the breakpoints",
		run:     listBreakpoints,
	}, {
		Name: "delete", Aliases: []string{"d", "clear", "unwatch"}, Usage: "[ID…]",
		Summary: "Delete breakpoints, or all of them",
		Details: "A breakpoint may also be named by the location that it was set with.",
		run:     changing("Deleted", (*debugger.Session).DeleteBreakpoint), complete: breakpointIDs,
	}, {
		Name: "enable", Usage: "[ID…]",
		Summary: "Switch breakpoints on, or all of them",
		run:     changing("Enabled", switching(true)), complete: breakpointIDs,
	}, {
		Name: "disable", Usage: "[ID…]",
		Summary: "Switch breakpoints off, or all of them",
		run:     changing("Disabled", switching(false)), complete: breakpointIDs,
	}}
}

// absolute completes a location that is relative to the selected frame.
func (in *Interpreter) absolute(location string, wholeMethod bool) (string, error) {
	line, _, _ := strings.Cut(location, "#")
	_, notLine := strconv.Atoi(line)
	if notLine != nil && location != "" && location[0] != '@' {
		return location, nil
	}
	if c, inC := in.session.SelectedC(); inC && !strings.HasPrefix(location, "@") {
		return in.cLocation(c, location)
	}
	f, err := in.session.Frame(in.session.Selected())
	switch {
	case err != nil:
		return "", err
	case notLine == nil:
		outer, _, _ := strings.Cut(f.Method.Class, "$")
		if f.File == "" {
			return outer + ":" + location, nil
		}
		folder := strings.ReplaceAll(outer[:strings.LastIndexByte(outer, '.')+1], ".", "/")
		if f.Inline != nil { // Its file may be in another package.
			folder = ""
		}
		return folder + f.File + ":" + location, nil
	case location == "" && f.BCI >= 0 && !wholeMethod:
		return fmt.Sprintf("%s@%d", f.Method, f.BCI), nil
	}
	return f.Method.String() + location, nil
}

// BreakpointSet is the result of break and tbreak.
type BreakpointSet struct {
	Breakpoint debugger.Breakpoint `json:"breakpoint"`
}

// Text says where the breakpoint is.
func (r BreakpointSet) Text() string {
	b, preposition := r.Breakpoint, "at"
	if b.Kind != debugger.AtLocation {
		preposition = "on"
	}
	text := debugger.Escape(fmt.Sprintf("Breakpoint %d %s %s", b.ID, preposition, request(b)) + when(sites(b) != "", ": "+sites(b)))
	return text + when(b.Warning != "", "\nwarning: "+debugger.Escape(b.Warning))
}

func request(b debugger.Breakpoint) string {
	return strings.TrimSpace(Subject(b.BreakpointRequest) + " " + TriggerText(b.Trigger))
}

func sites(b debugger.Breakpoint) string {
	const mostShown = 3
	if b.Pending && b.Kind == debugger.Watch {
		return "pending until a class that makes such an access is loaded"
	} else if b.Pending && b.InC {
		return "pending until its library is loaded"
	} else if b.Pending {
		return "pending until its class is loaded"
	}
	var shown []string
	for _, site := range b.Sites[:min(len(b.Sites), mostShown)] {
		if b.InC {
			shown = append(shown, describeC(site.C))
			continue
		}
		shown = append(shown, position(site.Method, site.BCI)+when(site.Line >= 0, fmt.Sprintf(" (line %d)", site.Line)))
	}
	return strings.Join(shown, ", ") + when(len(b.Sites) > mostShown, fmt.Sprintf(" and %d more", len(b.Sites)-mostShown))
}

// Breakpoints is the result of breakpoints.
type Breakpoints struct {
	Breakpoints []debugger.Breakpoint `json:"breakpoints"`
}

// Text has a row for each breakpoint.
func (r Breakpoints) Text() string {
	var c columns
	for _, b := range r.Breakpoints {
		state := when(b.Enabled, "on") + when(!b.Enabled, "off") + when(b.Temporary, ", once")
		c.add(b.ID, state, request(b), Plural(b.Hits, "hit"), sites(b), b.Warning)
	}
	return c.or("No breakpoints.")
}

func listBreakpoints(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	return Breakpoints{orEmpty(in.session.Breakpoints())}, args.end()
}

type change func(*debugger.Session, debugger.BreakpointID) error

func switching(on bool) change {
	return func(s *debugger.Session, id debugger.BreakpointID) error { return s.EnableBreakpoint(id, on) }
}

func changing(verb string, apply change) handler {
	return func(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
		ids, err := chooseBreakpoints(in.session.Breakpoints(), args)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if err := apply(in.session, id); err != nil {
				return nil, err
			}
		}
		if len(ids) == 1 {
			return done("%s breakpoint %d.", verb, ids[0])
		}
		return done("%s %s.", verb, Plural(len(ids), "breakpoint"))
	}
}

func chooseBreakpoints(all []debugger.Breakpoint, args *arguments) ([]debugger.BreakpointID, error) {
	var ids []debugger.BreakpointID
	for _, b := range all {
		if !args.more() || b.Location == args.text {
			ids = append(ids, b.ID)
		}
	}
	if ids != nil {
		return ids, nil
	}
	for args.more() {
		id := debugger.BreakpointID(args.integer("a breakpoint's ID", 1))
		if args.err == nil && !slices.ContainsFunc(all, func(b debugger.Breakpoint) bool { return b.ID == id }) {
			return nil, fmt.Errorf("there is no breakpoint %d", id)
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), args.end()
}

func breakpointIDs(in *Interpreter, _ string) (ids []string) {
	for _, b := range in.session.Breakpoints() {
		ids = append(ids, fmt.Sprint(b.ID))
	}
	return ids
}
