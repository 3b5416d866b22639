package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"example.com/vmdbg/debugger/outfile"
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
		f.list = f.list || strings.EqualFold(list, "list")
		if !f.list {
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
	flags, options := newRun("trace", "write only JSON Lines to standard output: without --out, the records too")
	var chosen traceFlags
	chosen.add(flags)
	flags.Func("on-hang", "`WHAT` to do at a certain hang: report and exit 124 (the default), or wait as java does", func(word string) error {
		options.OnHang = run.OnHang(word)
		if options.OnHang != run.Report && options.OnHang != run.Wait {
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
	stream, err := chosen.open(flags, program, options)
	if err != nil {
		return complain(exitUsage, err)
	}
	printNotes(program)
	// A closed pipe is then an error of one write, and not the end of the process with the trace cut off.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	job := &trace.Job{Config: chosen.config, Stream: stream}
	options.Trace = job
	code, runErr := run.Program(program, *options)
	err = job.Err
	for _, out := range options.Outputs {
		err = errors.Join(err, out.Close())
	}
	if errors.Is(err, syscall.EPIPE) {
		return exitClosedPipe
	}
	reportUnmatched(job.Unmatched, &job.Scope)
	if err != nil {
		code = complain(exitFailure, fmt.Errorf("the trace is incomplete: %w", err))
	}
	if runErr != nil {
		code = complain(exitFailure, runErr)
	}
	return code
}

// open returns the stream that the records go to. If that is a file, it joins the run's outputs.
func (f *traceFlags) open(flags *flag.FlagSet, program *launch.Program, options *run.Options) (*trace.Stream, error) {
	if f.out != "" {
		out, err := outfile.Open(f.out, outfile.Shared, program)
		if err != nil {
			return nil, fmt.Errorf("cannot write the trace: %w", err)
		}
		options.Outputs = append(options.Outputs, out)
		return trace.NewStream(out, f.format), nil
	}
	out := os.Stderr
	if options.JSON {
		if isGiven(flags, "format") && f.format != trace.JSON {
			return nil, fmt.Errorf("with --json, --format %s needs --out", &f.format)
		}
		out = os.Stdout
		f.format = trace.JSON
	}
	stream := trace.NewStream(out, f.format)
	stream.Shared = true
	return stream, nil
}

func isGiven(flags *flag.FlagSet, name string) (given bool) {
	flags.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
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
