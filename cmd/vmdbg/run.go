package main

import (
	"errors"
	"flag"
	"os"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/run"
)

func runMain(args []string) int {
	flags := newFlags("run")
	options := run.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ()}
	flags.BoolVar(&options.StressCollector, "gc-stress", false, "collect garbage constantly, to test vmdbg itself")
	flags.BoolVar(&options.JSON, "json", false, "write only JSON Lines to standard output")
	flags.Var(&options.OnHang, "on-hang", "`WHAT` to do at a certain hang: report and exit 124 (the default), debug, or wait as java does")
	defineTimeout(flags, &options)
	defineRecord(flags, &options.Record)
	program, code := parseProgram(args, flags)
	if program == nil {
		return code
	}
	options.Debugger = func(hung *debugger.Program) int { return (&debugFlags{json: options.JSON}).debug(hung) }
	code, err := run.Program(program, options)
	if err != nil {
		return complain(exitFailure, err)
	}
	return code
}

func defineTimeout(flags *flag.FlagSet, options *run.Options) {
	flags.Func("timeout", "after a `TIME` such as 5s, report what every thread is doing and exit 124", func(text string) (err error) {
		if options.Timeout, err = time.ParseDuration(text); err != nil || options.Timeout <= 0 {
			return errors.New("it must be a duration such as 5s or 500ms")
		}
		return nil
	})
}
