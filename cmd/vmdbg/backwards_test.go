//go:build long

package main_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// runsTwice runs a program to its end, goes back to the start, and replays it. The journal checks
// each of the replay's calls on the outside world against the first time. It returns the output.
func runsTwice(t *testing.T, dir string, args []string) string {
	options := []string{"--json", "--batch"}
	for _, command := range []string{"events uncaught off", "continue", "rev continue", "continue"} {
		options = append(options, "--ex", command)
	}
	got := javatest.RunIn(t, dir, javatest.Binary(t), slices.Concat(options, args)...)
	var stdout string
	var story []string
	for line := range strings.Lines(got.Stdout) {
		var e struct {
			Event, Reason, Stream, Text, Message string
			Code                                 int
		}
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		switch {
		case e.Event == "output" && e.Stream == "stdout":
			stdout += e.Text
		case e.Event == "exit":
			story = append(story, fmt.Sprint("exit ", e.Code))
		case e.Event == "stop", e.Event == "error":
			story = append(story, e.Reason+e.Message)
		}
	}
	if len(story) != 4 || !strings.HasPrefix(story[1], "exit") || story[2] != "start" || story[3] != story[1] {
		t.Fatalf("%q\n%s", story, got.Stderr)
	}
	return stdout
}

const mapsForWriting = "FileChannels"

func TestLongAWritableMappingIsNamedAsTheEndOfHistory(t *testing.T) {
	_, classes := javatest.Programs(t)
	got := javatest.Run(t, javatest.Binary(t), "--batch", "--ex", "continue", "--ex", "rev continue", "-cp", classes, mapsForWriting)
	if text := got.Stdout + got.Stderr; !strings.Contains(text, "for writing") {
		t.Error(text)
	}
}

func TestLongEveryProgramReplaysFromItsStart(t *testing.T) {
	programs, _ := javatest.Programs(t)
	for _, program := range slices.DeleteFunc(programs, func(p javatest.Program) bool { return p.Name == mapsForWriting }) {
		t.Run(program.Name, func(t *testing.T) {
			t.Parallel()
			if got, want := runsTwice(t, "", program.Args), program.OnHotSpot(t).Stdout; got != want {
				t.Error(javatest.FirstDifferingLine(got, want))
			}
		})
	}
	for _, workload := range javatest.Workloads(t) {
		t.Run(workload.Name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			workload.Prepare(t, dir)
			if got := runsTwice(t, dir, workload.Args); got != workload.Expected {
				t.Error(javatest.FirstDifferingLine(got, workload.Expected))
			}
		})
	}
}
