package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/outfile"
	"example.com/vmdbg/debugger/profile"
	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

// A profileFile is one form of the report that can be asked for.
type profileFile struct {
	flag, usage string
	write       func(*profile.Report, io.Writer) error
	path        string
	file        *outfile.File
}

// profileFlags are the flags that only profile has.
type profileFlags struct {
	config  profile.Config
	files   []*profileFile // the table is first
	perfMap bool
}

func (f *profileFlags) add(flags *flag.FlagSet) {
	f.config.Scope.Reach = trace.All
	f.config.Scope.AddFlags(flags)
	f.files = []*profileFile{
		{flag: "out", usage: "write the table to `FILE` rather than to standard error", write: (*profile.Report).WriteText},
		{flag: "pprof", usage: "write the samples to `FILE`, for go tool pprof", write: (*profile.Report).WritePprof},
		{flag: "flame", usage: "write a flame graph to `FILE`, for a browser", write: (*profile.Report).WriteFlameGraph},
	}
	for _, file := range f.files {
		flags.StringVar(&file.path, file.flag, "", file.usage)
	}
	flags.BoolVar(&f.config.Stats, "stats", false, "count bytecodes, calls, allocations and memory accesses exactly, which interprets all code in scope")
	flags.BoolVar(&f.config.VM, "vm", false, "sample vmdbg's own code rather than the program")
	flags.BoolVar(&f.perfMap, "perf-map", false, "name compiled code for Linux perf, in /tmp/perf-PID.map")
}

// open makes sure of every file, and returns those that were asked for.
func (f *profileFlags) open(program *launch.Program) (opened []*outfile.File, err error) {
	for _, out := range f.files {
		if out.path == "" {
			continue
		}
		out.file, err = outfile.Open(out.path, outfile.Shared, program)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", out.flag, err)
		}
		if slices.ContainsFunc(opened, out.file.SameAs) {
			return nil, fmt.Errorf("--%s: %s is given for two outputs", out.flag, out.path)
		}
		opened = append(opened, out.file)
	}
	if f.perfMap {
		// The place is perf's choice. Anyone may write there, so the file is made afresh.
		path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
		_ = os.Remove(path) // if that matters, the next call says so
		f.config.PerfMap, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	return opened, err
}

func (out *profileFile) save(report *profile.Report) error {
	if out.file == nil {
		return nil
	}
	buffer := bufio.NewWriter(out.file)
	return errors.Join(cmp.Or(out.write(report, buffer), buffer.Flush()), out.file.Close())
}

func profileMain(args []string) int {
	flags, options := newRun("profile", "write only JSON Lines to standard output, the report too")
	var chosen profileFlags
	chosen.add(flags)
	program, code := parseProgram(args, flags)
	if program == nil {
		return code
	}
	outputs, err := chosen.open(program)
	if err != nil {
		return complain(exitUsage, err)
	}
	options.Outputs = outputs
	var profiler *profile.Profiler
	var failure error
	options.Attach = func(machine *vm.Machine, compiler *jit.Compiler) {
		profiler = profile.Start(machine, compiler, chosen.config)
	}
	options.Summary = func() (outcome command.Outcome) {
		var report *profile.Report
		report, failure = profiler.Stop()
		if report == nil {
			return outcome
		}
		for _, file := range chosen.files {
			failure = errors.Join(failure, file.save(report))
		}
		reportUnmatched(report.Unmatched, &chosen.config.Scope)
		if options.JSON || chosen.files[0].file == nil {
			outcome = command.Outcome{Command: "profile", Result: report}
		}
		return outcome
	}
	code, err = run.Program(program, *options)
	if failure != nil {
		code = complain(exitFailure, fmt.Errorf("the profile is incomplete: %w", failure))
	}
	if err != nil {
		code = complain(exitFailure, err)
	}
	return code
}
