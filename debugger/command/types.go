package command

import (
	"context"

	"example.com/vmdbg/debugger"
)

func typeCommands() []Command {
	return []Command{{
		Name: "whatis", Aliases: []string{"ptype"}, Usage: "EXPR",
		Summary: "Show an expression's type, and the class of its object",
		Details: "It leaves the program as it is.",
		run:     whatis, complete: expressionOr(),
	}, {
		Name: "methods", Usage: "CLASS",
		Summary: "List a class's methods, and those that it inherits",
		run:     listMethods,
	}}
}

// Typed is the result of whatis.
type Typed struct{ debugger.Typing }

// Text is the type, and the class if that says more.
func (r Typed) Text() string {
	return debugger.Escape(r.Type + when(r.Class != "", ", now a "+r.Class))
}

func whatis(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	text, err := args.expression()
	if err != nil {
		return nil, err
	}
	typing, err := in.session.TypeOf(ctx, in.session.Selected(), text)
	return Typed{typing}, err
}

// Methods is the result of methods.
type Methods struct {
	Methods []debugger.Declaration `json:"methods"`
}

// Text has a row for each method, which begins with its location.
func (r Methods) Text() string {
	var c columns
	for _, d := range r.Methods {
		c.add(d.Method.Short()+d.Method.Parameters(), when(d.Static, "static ")+d.Result)
	}
	return c.or("No methods.")
}

func listMethods(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	class := args.word()
	if class == "" {
		args.fail("the class is missing")
	}
	if err := args.end(); err != nil {
		return nil, err
	}
	all, err := in.session.Declarations(in.session.Selected(), class)
	return Methods{orEmpty(all)}, err
}
