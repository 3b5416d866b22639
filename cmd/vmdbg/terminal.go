package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/ui/guard"
	"example.com/vmdbg/ui/prompt"
	"example.com/vmdbg/ui/tui"
)

func onATerminal() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) }

// guarded makes the main of a subcommand that opens the debugger. On a terminal it runs under a guard,
// from before it reads its arguments, since some can be read only once.
func guarded(orphans guard.Orphans, main func(*debugFlags, []string) int) func([]string) int {
	return func(args []string) int {
		var f debugFlags
		if onATerminal() {
			session, code, ended := guard.Split(orphans)
			if ended {
				return code
			}
			f.session = session
		}
		return main(&f, args)
	}
}

// attended reports whether a person is to type the commands.
func (f *debugFlags) attended() bool {
	return !f.batch && !f.json && onATerminal()
}

func (f *debugFlags) wantsPrompt() bool { return f.plain || os.Getenv("TERM") == "dumb" }

// parseWithProgress is ParseProgram, which takes a second or more when it has to run javac. A terminal
// is told so meanwhile.
func parseWithProgress(args []string, flags *flag.FlagSet) (*debugger.Program, error) {
	if term.IsTerminal(os.Stderr.Fd()) && slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, ".java") }) {
		const progress = "Compiling…"
		fmt.Fprint(os.Stderr, progress)
		defer fmt.Fprintf(os.Stderr, "\r%*s\r", len(progress), "")
	}
	return debugger.ParseProgram(args, flags)
}

// prompted is the front end of --plain.
func (f *debugFlags) prompted(in *command.Interpreter, printer *command.Printer) (int, error) {
	if f.promptHint != "" {
		fmt.Println(f.promptHint)
	}
	return prompt.Run(&prompt.Local{Interpreter: in, Printer: printer, Terminal: os.Stdout}, f.commands, f.session)
}

func (f *debugFlags) fullScreen(program *debugger.Program) int {
	var screen tui.Screen
	session, err := debugger.NewSession(program, debugger.Options{Stdout: screen.Stdout(), Stderr: screen.Stderr(), SourcePath: f.sourcePath, Encoding: string(f.encoding), HistoryBudget: f.history, Record: f.record, Races: f.races})
	if err != nil {
		return complain(exitUsage, err)
	}
	err = screen.Run(command.New(session), tui.Options{Commands: f.commands, Hint: f.screenHint, Guard: f.session})
	var launch *tui.LaunchError
	var signal *tui.SignalError
	switch {
	case errors.As(err, &launch):
		fmt.Fprint(os.Stderr, launch.Output)
		return launch.ExitCode
	case errors.As(err, &signal):
		return 128 + int(signal.Signal)
	case err == nil: // after a fault, the session is not to be trusted even with closing
		err = session.Close()
	}
	if err != nil {
		return complain(exitFailure, err)
	}
	return 0
}
