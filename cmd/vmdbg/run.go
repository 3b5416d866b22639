package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/vm/host"
)

// newRun is the start of each subcommand that runs a program without a debugger.
func newRun(name, jsonUsage string) (*flag.FlagSet, *run.Options) {
	flags := newFlags(name)
	options := &run.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ()}
	flags.BoolVar(&options.JSON, "json", false, jsonUsage)
	flags.Func("timeout", "after a `TIME` such as 5s, report what every thread is doing and exit 124", setDuration(&options.Timeout))
	return flags, options
}

// setDuration reads a flag whose value is a time above zero.
func setDuration(value *time.Duration) func(string) error {
	return func(text string) (err error) {
		*value, err = time.ParseDuration(text)
		if err != nil || *value <= 0 {
			return errors.New("it must be a duration such as 5s or 500ms")
		}
		return nil
	}
}

func runMain(args []string) int {
	flags, options := newRun("run", "write only JSON Lines to standard output")
	flags.BoolVar(&options.StressCollector, "gc-stress", false, "collect garbage constantly, to test vmdbg itself")
	flags.Var(&options.OnHang, "on-hang", "`WHAT` to do at a certain hang: report and exit 124 (the default), debug, or wait as java does")
	defineRecord(flags, &options.Record)
	program, code := parseProgram(args, flags)
	if program == nil {
		return code
	}
	if options.JSON { // C must not write into the stream of events
		defer host.VacateOutput()()
		options.Stdout, options.Stderr = os.Stdout, os.Stderr
	}
	options.Debugger = func(hung *debugger.Program) int { return (&debugFlags{json: options.JSON}).debug(hung) }
	code, err := run.Program(program, *options)
	if err != nil {
		return complain(exitFailure, err)
	}
	return code
}

// reportUnmatched tells of the patterns of --only that were of no use.
func reportUnmatched(globs []string, scope *trace.Scope) {
	for _, glob := range globs {
		fmt.Fprintf(os.Stderr, "vmdbg: --only %s matched no method in --scope %s\n", glob, &scope.Reach)
	}
}
