package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/guard"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/launch"
)

// debugFlags are the flags of a subcommand that opens the debugger.
type debugFlags struct {
	json, batch, plain bool
	races              bool
	commands           []string // of --ex and --script, in their order
	sourcePath         []string
	encoding           encodingFlag
	history            int64
	record             string
	// What to try, for an example.
	screenHint, promptHint string
	session                guard.Session
}

// define adds the flags of a debugger that starts its program.
func (f *debugFlags) define(flags *flag.FlagSet) {
	f.defineAttached(flags)
	flags.BoolVar(&f.races, "races", false, "stop at each data race")
}

// defineAttached adds those flags that need no say in how the program starts.
func (f *debugFlags) defineAttached(flags *flag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "write only JSON Lines to standard output")
	flags.BoolVar(&f.batch, "batch", false, "quit after the commands of --ex and --script; exit 1 if one failed")
	flags.BoolVar(&f.plain, "plain", false, "a line prompt instead of the full screen")
	flags.Func("ex", "run `CMD` at the first stop; repeatable", func(line string) error {
		f.commands = append(f.commands, line)
		return nil
	})
	flags.Func("script", "run the commands in `FILE`, one a line", func(path string) error {
		lines, err := command.ReadScript(path)
		f.commands = append(f.commands, lines...)
		return err
	})
	flags.Func("history", "the memory `SIZE` that going backwards may take, such as 200m, or off (default 1g)", setHistory(&f.history))
	flags.Var(&f.encoding, "encoding", encodingUsage)
	flags.Func("sourcepath", "also look for source in the folders and jars of `PATH`", func(path string) error {
		for _, entry := range filepath.SplitList(path) {
			if _, err := os.Stat(entry); err != nil && entry != "" {
				return err
			}
			f.sourcePath = append(f.sourcePath, filepath.Clean(entry))
		}
		return nil
	})
}

const encodingUsage = "source files are in the charset `NAME`, as for javac (default UTF-8)"

// An encodingFlag is the name of a known charset. ParseProgram reads it too, to compile a .java file.
type encodingFlag string

func (e *encodingFlag) String() string { return string(*e) }

func (e *encodingFlag) Set(name string) error {
	*e = encodingFlag(name)
	return debugger.CheckEncoding(name)
}

// setHistory reads a size, or off, which it stores as less than zero.
func setHistory(budget *int64) func(string) error {
	return func(size string) (err error) {
		*budget = 0
		if !strings.EqualFold(size, "off") {
			*budget, err = launch.ParseSize(size)
		}
		*budget = cmp.Or(*budget, -1)
		return err
	}
}

func debugMain(f *debugFlags, args []string) int {
	flags := newFlags("debug")
	f.define(flags)
	defineRecord(flags, &f.record)
	program, err := parseWithProgress(args, flags)
	if err != nil {
		return parseFailure(err, flags)
	}
	return f.debug(program)
}

// debug opens the debugger in the form that the flags and the streams call for.
func (f *debugFlags) debug(program *debugger.Program) int {
	switch {
	case !f.attended():
		defer host.VacateOutput()()
		return f.printed(program, f.unattended)
	case f.wantsPrompt():
		return f.printed(program, f.prompted)
	}
	defer host.VacateOutput()()
	return f.fullScreen(program)
}

// A frontEnd runs a session to its end, and returns the exit code.
type frontEnd func(*command.Interpreter, *command.Printer) (int, error)

// printed gives a front end a session whose output goes to the standard streams.
func (f *debugFlags) printed(program *debugger.Program, front frontEnd) int {
	printer := command.NewPrinter(os.Stdout, os.Stderr, f.json)
	options := debugger.Options{SourcePath: f.sourcePath, Encoding: string(f.encoding), HistoryBudget: f.history, Record: f.record, Races: f.races}
	options.Stdout, options.Stderr = printer.ProgramOutput()
	if f.batch || f.attended() {
		options.Stdin = os.Stdin
	}
	session, err := debugger.NewSession(program, options)
	if err != nil {
		return complain(exitUsage, err)
	}
	in := command.New(session)
	in.Progress = printer.Progress
	code, err := front(in, printer)
	if err := errors.Join(err, session.Close(), printer.Close()); err != nil {
		return complain(exitFailure, err)
	}
	return code
}

// unattended runs the given commands and then, unless this is a batch, those on standard input.
func (f *debugFlags) unattended(in *command.Interpreter, printer *command.Printer) (code int, err error) {
	driver := command.Driver{Interpreter: in, Printer: printer, Interruptible: f.session.Interruptible}
	code = driver.Run(func(yield func(string) bool) {
		quit := slices.ContainsFunc(f.commands, func(line string) bool { return !yield(line) })
		if !quit && !f.batch {
			command.Lines(os.Stdin, &err)(yield)
		}
	})
	if err != nil {
		err = fmt.Errorf("cannot read commands: %w", err)
	}
	return code, err
}
