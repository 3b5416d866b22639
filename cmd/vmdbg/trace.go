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
	flags.Var(&f.format, "format", "the `FORMAT`: text (the default), json for JSON Lines, or perfetto for the Trace Event format")
	flags.StringVar(&f.out, "out", "", "write the trace to `FILE` rather than to standard error")
}

func traceMain(args []string) int {
	flags := newFlags("trace")
	options := run.Options{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ()}
	var chosen traceFlags
	chosen.add(flags)
	flags.BoolVar(&options.JSON, "json", false, "write only JSON Lines to standard output: without --out, the records too")
	defineTimeout(flags, &options)
	flags.Func("on-hang", "`WHAT` to do at a certain hang: report and exit 124 (the default), or wait as java does", func(word string) error {
		if options.OnHang = run.OnHang(word); options.OnHang != run.Report && options.OnHang != run.Wait {
			return errors.New("it must be report or wait; in the debugger, use the trace command")
		}
		return nil
	})
	program, err := launch.Parse(args, flags, os.Getenv)
	switch {
	case chosen.list:
		return listCategories()
	case err != nil:
		return parseFailure(err, flags)
	}
	if err := chosen.config.Check(program); err != nil {
		return complain(exitUsage, err)
	}
	out, err := chosen.open(flags, options.JSON)
	if err != nil {
		return complain(exitUsage, err)
	}
	for _, note := range program.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
	// A closed pipe is then an error of one write, and not the end of the process with the trace cut off.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	job := &trace.Job{Config: chosen.config, Stream: trace.NewStream(out, chosen.format)}
	job.Stream.Shared, options.Trace = chosen.out == "", job
	code, runErr := run.Program(program, options)
	if err = job.Err; chosen.out != "" {
		err = errors.Join(err, out.Close())
	}
	if errors.Is(err, syscall.EPIPE) {
		return exitClosedPipe
	}
	for _, glob := range job.Unmatched {
		fmt.Fprintf(os.Stderr, "vmdbg: --only %s matched no method in --scope %s\n", glob, &job.Scope.Reach)
	}
	if err != nil {
		code = complain(exitFailure, fmt.Errorf("the trace is incomplete: %w", err))
	}
	if runErr != nil {
		code = complain(exitFailure, runErr)
	}
	return code
}

// open returns where the records go, and settles their format.
func (f *traceFlags) open(flags *flag.FlagSet, asJSON bool) (*os.File, error) {
	formatGiven := false
	flags.Visit(func(given *flag.Flag) { formatGiven = formatGiven || given.Name == "format" })
	switch {
	case f.out != "":
		out, err := os.OpenFile(f.out, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
		if err != nil {
			return nil, fmt.Errorf("cannot write the trace: %w", err)
		}
		return out, nil
	case !asJSON:
		return os.Stderr, nil
	case formatGiven && f.format != trace.JSON:
		return nil, fmt.Errorf("with --json, --format %s needs --out", &f.format)
	}
	f.format = trace.JSON
	return os.Stdout, nil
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
