// Vmdbg is a terminal debugger for Java that contains its own JVM.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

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
		{"run", programUsage, "runs a program as java does", runMain},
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
	if named {
		args = args[1:]
	}
	os.Exit(chosen.main(args))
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
	var unusable *launch.ProgramError
	switch {
	case errors.Is(err, flag.ErrHelp):
		printFlags(os.Stdout, flags)
		return nil, 0
	case errors.As(err, &unusable):
		return nil, complain(exitFailure, err)
	case err != nil:
		return nil, complain(exitUsage, err)
	}
	for _, note := range program.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
	return program, 0
}
