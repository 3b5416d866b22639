package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/ui/attach"
)

func attachMain(f *debugFlags, args []string) int {
	flags := newFlags("attach")
	f.defineAttached(flags)
	words, err := parseAmong(flags, args)
	if err != nil {
		return parseFailure(err, flags)
	}
	pid, err := pidIn(words)
	if err != nil {
		return complain(exitUsage, err)
	}
	runs, err := attach.Runs(pid)
	switch {
	case err != nil:
		return complain(exitFailure, err)
	case len(runs) == 0 && pid != 0:
		return complain(exitFailure, fmt.Errorf("process %d is no `vmdbg run` of yours; `vmdbg ps` lists those", pid))
	case len(runs) == 0:
		return complain(exitFailure, errors.New("you have no `vmdbg run` going to attach to"))
	case len(runs) > 1:
		printRuns(runs, f.json)
		return complain(exitUsage, errors.New("there are several runs: give the PID of one"))
	}
	ending, err := f.client().Attach(runs[0])
	if err != nil {
		return complain(exitFailure, err)
	}
	return ending.ExitCode
}

// pidIn returns zero if there are no words.
func pidIn(words []string) (int, error) {
	if len(words) == 0 {
		return 0, nil
	}
	pid, err := strconv.Atoi(words[0])
	if len(words) > 1 || err != nil || pid <= 0 {
		return 0, fmt.Errorf("attach takes one PID, as `vmdbg ps` lists them, not %q", strings.Join(words, " "))
	}
	return pid, nil
}

// client makes the client for a debugger in another process, in the form that the flags and the streams call for.
func (f *debugFlags) client() *attach.Client {
	options := attach.Options{Form: attach.Screen, JSON: f.json, Commands: f.commands, Batch: f.batch, History: f.history, Encoding: string(f.encoding)}
	if !f.attended() {
		options.Form = attach.Unattended
	} else if f.wantsPrompt() {
		options.Form = attach.Prompt
	}
	for _, entry := range f.sourcePath {
		absolute, _ := filepath.Abs(entry) // It has been found, so there is a working folder.
		options.SourcePath = append(options.SourcePath, absolute)
	}
	return &attach.Client{Options: options, Guard: f.session}
}

func psMain(args []string) int {
	flags := newFlags("ps")
	asJSON := flags.Bool("json", false, "write only JSON Lines to standard output")
	if err := flags.Parse(args); err != nil {
		return parseFailure(err, flags)
	}
	if flags.NArg() > 0 {
		return complain(exitUsage, fmt.Errorf("unexpected argument %q; usage: vmdbg ps [--json]", flags.Arg(0)))
	}
	runs, err := attach.Runs(0)
	if err != nil {
		return complain(exitFailure, err)
	}
	printRuns(runs, *asJSON)
	return 0
}

func printRuns(runs []attach.Run, asJSON bool) {
	if asJSON {
		for _, run := range runs {
			line, _ := json.Marshal(struct { // Strings and numbers cannot fail.
				Event string `json:"event"`
				attach.Run
			}{"run", run})
			fmt.Printf("%s\n", line)
		}
		return
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PID\tSTATE\tFOLDER\tPROGRAM")
	for _, run := range runs {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", run.PID, run.State, debugger.Escape(run.Folder), debugger.Escape(strings.Join(run.Command, " ")))
	}
	_ = table.Flush() // It writes to memory.
	fmt.Print(text.String())
}
