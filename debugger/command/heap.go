package command

import (
	"context"
	"fmt"

	"example.com/vmdbg/debugger"
)

func heapCommands() []Command {
	return []Command{{
		Name: "heap", Usage: "[--max N] [instances CLASS | path EXPR]",
		Summary: "Count the live objects by class, list a class's instances, or show what keeps one alive",
		Details: "Live objects are those that strong references reach. Instances include those of subtypes. `--max` sets how many rows are shown.",
		run:     heap, complete: classOr("--max", "instances", "path"),
	}}
}

// Histogram is the result of heap.
type Histogram struct {
	Classes   []debugger.HeapShare `json:"classes"`
	Instances int                  `json:"instances"`
	Bytes     int64                `json:"bytes"`
	all       int
}

// Text has a row for each class.
func (r Histogram) Text() string {
	text := fmt.Sprintf("%12s %10s  class\n", "bytes", "instances")
	for _, use := range r.Classes {
		text += fmt.Sprintf("%12d %10d  %s\n", use.Bytes, use.Instances, debugger.Escape(use.Class))
	}
	return text + fmt.Sprintf("%12d %10d  in all, of %d classes", r.Bytes, r.Instances, r.all)
}

// Instances is the result of heap instances.
type Instances struct {
	Count  int              `json:"count"`
	Values []debugger.Value `json:"values"`
}

// Text has a row for each instance.
func (r Instances) Text() string {
	var c columns
	for _, v := range r.Values {
		c.add(when(v.Type == "java.lang.String", fmt.Sprintf("String#%d ", v.Object)) + v.String())
	}
	c.add(when(len(r.Values) < r.Count, fmt.Sprint(len(r.Values), " of ")) + Plural(r.Count, "instance") + ".")
	return c.or("")
}

// Path is the result of heap path.
type Path struct {
	Path    []debugger.Value `json:"path"`
	Omitted int              `json:"omitted,omitempty"`
}

// Text has a row for each reference, from the root on.
func (r Path) Text() string {
	var c columns
	for i, v := range r.Path {
		if i == len(r.Path)/2 && r.Omitted > 0 {
			c.add(fmt.Sprintf("  … %d more", r.Omitted))
		}
		if i < len(r.Path)-1 {
			v.Summary = ""
		}
		c.add(when(i > 0, "  ") + v.Name + " = " + v.String())
	}
	return c.or("")
}

func heap(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	limit := shownChildren
	takeLimit := func() {
		if args.option("--max") {
			limit = args.integer("--max", 1)
		}
	}
	takeLimit()
	if args.take("path") {
		takeLimit()
		return heapPath(ctx, in, args, limit)
	}
	listing := args.take("instances")
	takeLimit()
	class := args.word()
	takeLimit()
	if listing && class == "" {
		args.fail("name a class")
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	if class != "" {
		count, values, err := in.session.Instances(class, limit)
		return Instances{count, orEmpty(values)}, err
	}
	uses, err := in.session.Histogram()
	r := Histogram{Classes: uses[:min(len(uses), limit)], all: len(uses)}
	for _, use := range uses {
		r.Instances, r.Bytes = r.Instances+use.Instances, r.Bytes+use.Bytes
	}
	return r, err
}

func heapPath(ctx context.Context, in *Interpreter, args *arguments, limit int) (Result, error) {
	text, err := args.expression()
	if err != nil {
		return nil, err
	}
	v, err := in.session.Evaluate(ctx, in.session.Selected(), text)
	if err != nil {
		return nil, err
	}
	if v.Object == 0 {
		return nil, fmt.Errorf("%s is not an object on the heap", text)
	}
	path, omitted, err := in.session.PathTo(v.Object, limit)
	return Path{path, omitted}, err
}
