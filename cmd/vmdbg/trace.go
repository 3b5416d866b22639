package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

// exitClosedPipe is what a shell reports of a program whose reader has left.
const exitClosedPipe = 128 + int(syscall.SIGPIPE)

// traceFlags are the flags that only trace has.
type traceFlags struct {
	config trace.Config
	format trace.Format
	out    string
	list   bool
}

func (f *traceFlags) add(flags *flag.FlagSet) {
	var events string
	flags.Func("events", "the categories `A,B` to trace, by default calls; --events list explains them", func(list string) (err error) {
		if f.list = f.list || strings.EqualFold(list, "list"); !f.list {
			events += "," + list
			f.config.Categories, err = trace.ParseCategories(events)
		}
		return err
	})
	f.config.Categories, _ = trace.ParseCategories("calls")
	f.config.Scope.AddFlags(flags)
	flags.Var(&f.format, "format", "`text|json|perfetto`: lines to read, JSON Lines, or the Trace Event format")
	flags.StringVar(&f.out, "out", "", "write the trace to `FILE` rather than to standard error")
}

func traceMain(args []string) int {
	flags := newFlags("trace")
	options := run.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ()}
	var chosen traceFlags
	chosen.add(flags)
	program, err := launch.Parse(args, flags, os.Getenv)
	switch {
	case chosen.list:
		return listCategories()
	case err != nil:
		return parseFailure(err, flags)
	}
	for _, note := range program.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
	out := os.Stderr
	if chosen.out != "" {
		if out, err = os.OpenFile(chosen.out, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666); err != nil {
			return complain(exitUsage, fmt.Errorf("cannot write the trace: %w", err))
		}
	}
	// A closed pipe is then an error of one write, and not the end of the process with the trace cut off.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	stream := trace.NewStream(out, chosen.format)
	stream.Shared = chosen.out == ""
	var tracer *trace.Tracer
	options.Attach = func(machine *vm.Machine, compiler *jit.Compiler) {
		tracer = trace.Start(machine, compiler, chosen.config, stream)
	}
	code, err := run.Program(program, options)
	if err != nil {
		code = complain(exitFailure, err)
	}
	if tracer != nil {
		tracer.Stop()
	}
	if err = stream.Close(); chosen.out != "" {
		err = errors.Join(err, out.Close())
	}
	switch {
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	case err != nil:
		return complain(exitFailure, fmt.Errorf("the trace is incomplete: %w", err))
	case tracer != nil:
		for _, glob := range tracer.Unmatched() {
			fmt.Fprintf(os.Stderr, "vmdbg: --only %s matched no method in --scope %s\n", glob, &tracer.Reach)
		}
	}
	return code
}

func listCategories() int {
	var text strings.Builder
	for _, c := range trace.Categories() {
		fmt.Fprintf(&text, "%-11s %s\n", c.Name, c.Summary)
	}
	if _, err := os.Stdout.WriteString(text.String()); err != nil {
		return complain(exitFailure, err)
	}
	return 0
}
