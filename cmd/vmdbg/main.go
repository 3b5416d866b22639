// Vmdbg is a terminal debugger for Java that contains its own JVM.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"example.com/vmdbg/ui/guard"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/launch"
)

// The exit codes of vmdbg's own.
const (
	exitFailure = 1
	exitUsage   = 2
)

// subcommand is one way to call vmdbg. Its main returns the exit code.
type subcommand struct {
	name, usage, summary string
	main                 func(args []string) int
}

const programUsage = "[flags] [java options] PROGRAM [args…]"

// subcommands lists them for dispatch and for help. The first is the default.
func subcommands() []subcommand {
	return []subcommand{
		{"debug", programUsage, "opens the debugger at main's first bytecode; the word debug may be left out", guarded(guard.EndOrphans, debugMain)},
		{"run", programUsage, "runs a program as java does", runMain},
		{"trace", programUsage, "writes what a program does: its calls, bytecodes, locks and more", traceMain},
		{"profile", programUsage, "shows where a program spends its time", profileMain},
		{"hunt", programUsage, "runs a program under many thread schedules, until one makes it fail", huntMain},
		{"replay", "[flags] RECORDING", "opens the debugger on a run that --record has saved", guarded(guard.EndOrphans, replayMain)},
		{"attach", "[PID] [flags]", "opens the debugger on a vmdbg run of yours, which goes on when you leave", guarded(guard.EndOrphans, attachMain)},
		{"ps", "[--json]", "lists the runs that can be attached to", psMain},
		{"test", "[flags] -- mvn|gradle ARGS", "runs a build, and opens the debugger at its first test", guarded(guard.LeaveOrphans, testMain)},
		{"home", "DIR [flags of run]", "makes a JDK folder whose bin/java is vmdbg run with those flags", homeMain},
		{"natives", "[--jdk DIR]", "lists the native methods of java.base that vmdbg lacks", nativesMain},
		{"demo", "[NAME] [flags]", "opens the debugger on an example: " + demoNames(), guarded(guard.EndOrphans, demoMain)},
		{"completion", "bash|zsh|fish", "writes a completion script, as in: source <(vmdbg completion bash)", completionMain},
		{"version", "", "names this build and the JDK in use", versionMain},
		{"help", "[SUBCOMMAND]", "shows this page, or a subcommand's flags", helpMain},
	}
}

func findSubcommand(name string) (subcommand, bool) {
	all := subcommands()
	i := slices.IndexFunc(all, func(s subcommand) bool { return s.name == name })
	return all[max(i, 0)], i >= 0
}

func main() {
	putOffFirstCollection()
	args := os.Args[1:]
	if len(args) == 0 {
		printHelp(os.Stderr)
		os.Exit(exitUsage)
	}
	switch args[0] {
	case "-h", "-help", "--help", "-?":
		args[0] = "help"
	case "-version", "--version":
		args[0] = "version"
	}
	chosen, named := findSubcommand(args[0])
	if named && givesWay(args[0]) {
		chosen = subcommands()[0]
	} else if named {
		args = args[1:]
	}
	os.Exit(chosen.main(args))
}

// givesWay reports whether a subcommand's name is that of a main class on the class path. The first
// release debugged a class with any of these names, and scripts may rely on that.
func givesWay(name string) bool {
	if !slices.Contains([]string{"attach", "ps", "test", "home"}, name) {
		return false
	}
	program, err := launch.Parse([]string{name}, nil, os.Getenv)
	if err != nil {
		return false
	}
	path := program.OpenPath()
	defer path.Close()
	data, _, err := path.Class(name)
	if err != nil {
		return false
	}
	class, err := classfile.Parse(data)
	if err != nil {
		return false
	}
	mayInherit := class.Super != "java/lang/Object"
	return mayInherit || slices.ContainsFunc(class.Methods, func(m classfile.Method) bool { return m.Name == "main" })
}

// complain reports a problem of vmdbg's own and returns code.
func complain(code int, err error) int {
	fmt.Fprintln(os.Stderr, "vmdbg:", err)
	return code
}

// newFlags makes the flag set of a subcommand that takes a program.
func newFlags(name string) *flag.FlagSet {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseProgram reads a subcommand's arguments. Without a program, it has said why and gives the exit code.
func parseProgram(args []string, flags *flag.FlagSet) (*launch.Program, int) {
	program, err := launch.Parse(args, flags, os.Getenv)
	if err != nil {
		return nil, parseFailure(err, flags)
	}
	printNotes(program)
	return program, 0
}

func printNotes(program *launch.Program) {
	for _, note := range program.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
}

// parseAmong reads flags that may stand before, between and after other words, and returns those.
func parseAmong(flags *flag.FlagSet, args []string) (words []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return words, nil
		}
		words = append(words, flags.Arg(0))
		args = flags.Args()[1:]
	}
}

// parseFailure answers a command line that gives no program, and returns the exit code.
func parseFailure(err error, flags *flag.FlagSet) int {
	var unusable *launch.ProgramError
	switch {
	case errors.Is(err, flag.ErrHelp):
		printFlags(os.Stdout, flags)
		return 0
	case errors.As(err, &unusable):
		return complain(exitFailure, err)
	}
	return complain(exitUsage, err)
}
