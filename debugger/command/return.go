package command

import "context"

func returnCommands() []Command {
	return []Command{{
		Name: "return", Usage: "[EXPR]",
		Summary: "End the selected frame now, with a value",
		Details: "The rest of its code does not run, nor do its finally blocks, and the frames above it end too. Their monitors are released. In the past it drops the future, as `set` does.",
		run:     returnEarly, complete: expressionOr(), runs: true,
	}}
}

func returnEarly(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	stop, err := in.session.Return(ctx, in.session.Selected(), args.rest())
	return in.stopped(stop, false), err
}
