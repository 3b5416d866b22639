package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
)

func jitCommands() []Command {
	return []Command{{
		Name: "jit", Usage: "[compile METHOD | deopt METHOD | explain METHOD | LOCATION | 0xADDRESS]",
		Summary: "List the regions of compiled code, or compile or deoptimise a method",
		Details: "Each region has its address range, its tier, the methods inlined in it, and why it was compiled or dropped. " +
			"METHOD is a location, and by itself narrows the list. An address gives its method and bytecode, and a bytecode or a line its address. `deopt` also moves the method's frames to the interpreter. " +
			"`explain` shows what the optimiser inlined and what not, its intermediate form, and its machine code with the method and bytecode of each instruction.",
		run: jit, complete: locationOr("compile", "deopt", "explain"),
	}}
}

// Regions is the result of jit.
type Regions struct {
	Regions []debugger.Region `json:"regions"`
}

// Text has a row for each region.
func (r Regions) Text() string {
	var c columns
	for _, region := range r.Regions {
		var inlined []string
		for _, m := range region.Inlined {
			inlined = append(inlined, m.Short())
		}
		c.add(addressRange(region), fmt.Sprint("tier ", region.Tier), region.Method.Short(), region.Why,
			when(inlined != nil, "inlines "+strings.Join(inlined, ", ")), when(region.Dropped != "", "dropped: "+region.Dropped))
	}
	return c.or("No compiled code.")
}

func addressRange(r debugger.Region) string {
	return fmt.Sprintf("%s-%s", r.Start, r.Start+debugger.Address(r.Size))
}

func jit(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if args.take("explain") {
		return in.explainOptimizations(args.rest())
	}
	var act func(debugger.Method) error
	if args.take("compile") {
		act = in.session.Compile
	} else if args.take("deopt") {
		act = in.session.Deoptimize
	}
	location := args.rest()
	if err := args.end(); err != nil {
		return nil, err
	}
	if location == "" && act != nil {
		return nil, usagef("name a method")
	} else if location == "" {
		return Regions{orEmpty(in.session.Regions())}, nil
	}
	if act == nil {
		if place, err := in.findPlace(location); place != nil || err != nil {
			return place, err
		}
	}
	methods, err := in.session.FindMethods(location)
	if err == nil && act != nil {
		err = forAny(methods, act)
	}
	others := func(r debugger.Region) bool { return !slices.Contains(methods, r.Method) }
	return Regions{orEmpty(slices.DeleteFunc(in.session.Regions(), others))}, err
}

// forAny acts on each method, and fails only if it did for all: a glob may take in native ones.
func forAny(methods []debugger.Method, act func(debugger.Method) error) (failure error) {
	succeeded := false
	for _, m := range methods {
		if err := act(m); err != nil {
			failure = err
		} else {
			succeeded = true
		}
	}
	if succeeded {
		return nil
	}
	return failure
}
