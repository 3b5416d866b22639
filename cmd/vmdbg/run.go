package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"example.com/vmdbg/cmd/vmdbg/internal/jdkhome"
	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/ui/attach"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/launch"
)

const (
	timeoutUsage = "after a `TIME` such as 5s, report what every thread is doing and exit 124"
	stuckUsage   = "report a suspected hang that has held unchanged for a `TIME` such as 10s, and exit 124"
)

// newRun is the start of each subcommand that runs a program without a debugger.
func newRun(name, jsonUsage string) (*flag.FlagSet, *run.Options) {
	flags := newFlags(name)
	options := &run.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ()}
	flags.BoolVar(&options.JSON, "json", false, jsonUsage)
	flags.Var(new(encodingFlag), "encoding", encodingUsage)
	flags.Func("timeout", timeoutUsage, setDuration(&options.Timeout))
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

// newRunFlags makes the flags of run, which home takes too.
func newRunFlags(name string) (*flag.FlagSet, *run.Options) {
	flags, options := newRun(name, "write only JSON Lines to standard output")
	flags.BoolVar(&options.StressCollector, "gc-stress", false, "collect garbage constantly, to test vmdbg itself")
	flags.Var(&options.OnHang, "on-hang", "`WHAT` to do at a certain hang: report and exit 124 (the default), debug, attach to report and wait for vmdbg attach, or wait as java does")
	flags.Func("stuck", stuckUsage, setDuration(&options.Stuck))
	flags.BoolVar(&options.Races, "races", false, "report data races, and exit 66 if there was one")
	flags.BoolVar(&options.Suspend, "suspend", false, "wait at main until vmdbg attach comes")
	flags.Func("history", "keep history from main on, in up to `SIZE` such as 1g, so that vmdbg attach can go back before it came", setHistory(&options.History))
	defineRecord(flags, &options.Record)
	return flags, options
}

func runMain(args []string) int {
	flags, options := newRunFlags("run")
	program, code := parseProgram(args, flags)
	if program == nil {
		return code
	}
	if options.JSON { // C must not write into the stream of events
		defer host.VacateOutput()()
		options.Stdout, options.Stderr = os.Stdout, os.Stderr
	}
	if err := admitDebuggers(program, options); err != nil {
		return complain(exitFailure, err)
	}
	options.Attach = saveMemoryIfLarge
	options.Debugger = func(hung *debugger.Program) int { return (&debugFlags{json: options.JSON}).debug(hung) }
	code, err := run.Program(program, *options)
	if err != nil {
		return complain(exitFailure, err)
	}
	return code
}

// admitDebuggers lets vmdbg attach and vmdbg test reach a run.
func admitDebuggers(program *launch.Program, options *run.Options) error {
	build := attach.JoinBuild()
	if build != nil {
		program.JDK = jdkhome.Real(program.JDK) // The build's folder will be gone when a recording is replayed.
		options.Env = os.Environ()              // It has lost the build's address.
		options.Record = build.Record
		if build.Record == "" {
			options.TestDebugger = build.Debug
		}
	}
	options.Gate = run.NewGate()
	err := attach.Serve(options.Gate, append([]string{program.Main}, program.Args...))
	if err != nil && (options.Suspend || options.OnHang == run.Attach) { // Any other run does without.
		return fmt.Errorf("no debugger could attach: %w", err)
	}
	return nil
}

// reportUnmatched tells of the patterns of --only that were of no use.
func reportUnmatched(globs []string, scope *trace.Scope) {
	for _, glob := range globs {
		fmt.Fprintf(os.Stderr, "vmdbg: --only %s matched no method in --scope %s\n", glob, &scope.Reach)
	}
}
