package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/vm/launch"
)

func defineRecord(flags *flag.FlagSet, path *string) {
	flags.Func("record", "save the run in `FILE`, for replay", setFileName(path))
}

func setFileName(path *string) func(string) error {
	return func(text string) error {
		*path = text
		if text == "" {
			return errors.New("it must name a file")
		}
		return nil
	}
}

func replayMain(f *debugFlags, args []string) int {
	agent, args, err := cutJDWP(args)
	if err != nil {
		return complain(exitUsage, err)
	}
	flags := newFlags("replay")
	f.define(flags)
	jdk := flags.String("jdk", "", "the `DIR` of the recorded JDK, if it has moved and is not JAVA_HOME")
	show := flags.Bool("show", false, "only show the recording's command, output and diagnosis")
	interpret := flags.Bool("Xint", false, "never compile, whatever the recorded run did")
	compile := flags.Bool("Xcomp", false, "compile at the first call, whatever the recorded run did")
	paths, err := parseAmong(flags, args)
	if err != nil {
		return parseFailure(err, flags)
	}
	if len(paths) != 1 {
		return complain(exitUsage, errors.New("replay takes one file, which --record has written"))
	}
	recorded, err := recording.Open(paths[0])
	if err != nil {
		return complain(exitFailure, err)
	}
	if *show {
		return showRecording(recorded, f.json, nil)
	}
	if err := recorded.Match(*jdk); err != nil {
		return showRecording(recorded, f.json, fmt.Errorf("%s cannot be replayed here: %w", paths[0], err))
	}
	if *interpret {
		recorded.Local.Execution = launch.InterpretOnly
	} else if *compile {
		recorded.Local.Execution = launch.CompileAlways
	}
	if agent == nil {
		return f.debug(run.Recorded(recorded))
	}
	code, err := run.ServeRecording(recorded, agent, os.Stdout, os.Stderr)
	if err != nil {
		return complain(exitFailure, err)
	}
	return code
}

// cutJDWP takes java's option for a JDWP server out of some arguments, if it is among them.
func cutJDWP(args []string) (agent *launch.JDWP, rest []string, err error) {
	i := slices.IndexFunc(args, launch.IsJDWP)
	if i < 0 {
		return nil, args, nil
	}
	agent, err = launch.ParseJDWP(args[i])
	return agent, slices.Concat(args[:i], args[i+1:]), err
}

// showRecording tells what a recording holds, and then why it is not replayed, unless that is nil.
func showRecording(r *recording.Recording, asJSON bool, refusal error) int {
	printer := command.NewPrinter(os.Stdout, os.Stderr, asJSON)
	command.ShowRecording(printer, r)
	if refusal != nil {
		printer.Print(command.Outcome{Command: "replay", Err: refusal})
	}
	if err := printer.Close(); err != nil {
		return complain(exitFailure, err)
	}
	if refusal != nil {
		return exitFailure
	}
	return 0
}
