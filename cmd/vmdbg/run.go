package main

import (
	"os"

	"example.com/vmdbg/debugger/run"
)

func runMain(args []string) int {
	flags := newFlags("run")
	options := run.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ()}
	flags.BoolVar(&options.StressCollector, "gc-stress", false, "collect garbage constantly, to test vmdbg itself")
	program, code := parseProgram(args, flags)
	if program == nil {
		return code
	}
	code, err := run.Program(program, options)
	if err != nil {
		return complain(exitFailure, err)
	}
	return code
}
