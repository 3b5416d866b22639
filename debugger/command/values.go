package command

import (
	"context"

	"example.com/vmdbg/debugger"
)

func valueCommands() []Command {
	return []Command{{
		Name: "locals", Aliases: []string{"info locals"},
		Summary: "Show the selected frame's variables",
		Details: "Without debug information, the variables are named for their slots. Looking runs none of the program's code.",
		run:     locals,
	}, {
		Name:    "stack",
		Summary: "Show the selected frame's operand stack, bottom first",
		run:     operands,
	}}
}

// Locals is the result of locals.
type Locals struct {
	Values []debugger.Value `json:"values"`
}

// Text has a row for each variable.
func (r Locals) Text() string {
	var c columns
	for _, v := range r.Values {
		c.add(v.Name, v.Type, v)
	}
	return c.or("No variables.")
}

func locals(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	if c, inC := in.session.SelectedC(); inC {
		values, err := in.session.CLocals(c)
		return Locals{orEmpty(values)}, err
	}
	values, err := in.session.Locals(in.session.Selected())
	return Locals{orEmpty(values)}, err
}

// Operands is the result of stack.
type Operands struct {
	Values []debugger.Value `json:"values"`
}

// Text has a row for each operand.
func (r Operands) Text() string {
	var c columns
	for i, v := range r.Values {
		c.add(i, v.Type, v)
	}
	return c.or("The operand stack is empty.")
}

func operands(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	values, err := in.session.Operands(in.session.Selected())
	return Operands{orEmpty(values)}, err
}
