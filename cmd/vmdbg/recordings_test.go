//go:build long

package main_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/javatest"
)

// programOutput takes the program's standard output from JSON Lines.
func programOutput(t *testing.T, events string) (output string) {
	for line := range strings.Lines(events) {
		var event struct{ Stream, Text string }
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatal(err, line)
		}
		if event.Stream == "stdout" {
			output += event.Text
		}
	}
	return output
}

var touching = regexp.MustCompile(`(?m)^.*(\b(socket|connect|bind|mkdirat|unlinkat|renameat2?|ftruncate)\(|O_WRONLY|O_RDWR|O_CREAT).*$`)

func TestLongWorkloadsReplayWithoutTouchingTheOutside(t *testing.T) {
	for _, workload := range javatest.Workloads(t) {
		if workload.Name != "jetty" && workload.Name != "h2" {
			continue
		}
		t.Run(workload.Name, func(t *testing.T) {
			t.Parallel()
			dir, file, calls := t.TempDir(), filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "calls")
			workload.Prepare(t, dir)
			wantResult(t, javatest.RunIn(t, dir, javatest.Binary(t), slices.Concat([]string{"run", "--record", file}, workload.Args)...), 0, workload.Expected)
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}
			got := javatest.Run(t, "strace", "-f", "--seccomp-bpf", "-e", "trace=%file,%network,ftruncate", "-e", "signal=none", "-o", calls,
				javatest.Binary(t), "replay", "--batch", "--json", "--ex", "continue", file)
			wantResult(t, got, 0, `{"event":"exit","code":0}`)
			if programOutput(t, got.Stdout) != workload.Expected {
				t.Errorf("the replay printed:\n%s", got.Stdout)
			}
			made := mustRead(t, calls)
			touched := slices.DeleteFunc(touching.FindAllString(string(made), -1), func(call string) bool { return strings.Contains(call, `"/dev/null"`) })
			if len(touched) > 0 || !bytes.Contains(made, []byte(file)) {
				t.Errorf("the replay made these calls, or never opened its file: %q", touched)
			}
		})
	}
}

// If this fails, a change has broken every user's recordings: see docs/recording-format.md.
func TestLongKeptRecordingsStillReplay(t *testing.T) {
	current := false
	for _, file := range javatest.Glob(t, "recordings/*.rec") {
		r, err := recording.Open(file)
		if err != nil {
			t.Fatal(err)
		}
		current = current || r.RulesVersion == vm.RulesVersion
		want := programOutput(t, replay(t, file, "--show", "--json").Stdout)
		for _, mode := range [][]string{nil, {"-Xint"}, {"-Xcomp"}} {
			got := replay(t, file, append(mode, "--json", "--jdk", javatest.PinnedJDK(t).Home, "--ex", "continue")...)
			wantResult(t, got, 0, `{"event":"exit","code":3}`, "signalled")
			if programOutput(t, got.Stdout) != want {
				t.Errorf("%s %v printed:\n%s", file, mode, got.Stdout)
			}
		}
	}
	if !current {
		t.Errorf("no recording of version %d of the rules is kept: run ./task recording", vm.RulesVersion)
	}
}

func TestLongARunThatIsCutAnywhereReplaysUpToThere(t *testing.T) {
	_, file, run := recordEverything(t, "-Xcomp")
	whole := mustRead(t, file)
	for size := len(whole); size > len(whole)/2; size -= 1 + (len(whole)-size)*2/3 + 60 {
		t.Run(fmt.Sprint(len(whole)-size), func(t *testing.T) {
			got := replay(t, mustWrite(t, file, whole[:size]), "-Xint", "--json", "--ex", "continue")
			complete := strings.Contains(got.Stdout, `"event":"exit"`)
			if !strings.HasPrefix(run.Stdout, programOutput(t, got.Stdout)) || !complete && !strings.Contains(got.Stdout, "cut off") || strings.Contains(got.Stdout, "diverged") {
				t.Errorf("%s%s", got.Stdout, got.Stderr)
			}
		})
	}
}

// All that the test programs ask of the outside must come back from a recording, in another tier.
func TestLongProgramsReplay(t *testing.T) {
	programs, _ := javatest.Programs(t)
	outward := []string{"ChildProcesses", "FileStreams", "Management", "NamedPipes", "NioFiles", "Platform", "Selectors", "Surroundings", "TcpSockets"}
	for _, name := range outward {
		i := slices.IndexFunc(programs, func(p javatest.Program) bool { return p.Name == name })
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "run")
			run := javatest.RunIn(t, t.TempDir(), javatest.Binary(t), slices.Concat([]string{"run", "--record", file}, programs[i].Args)...)
			got := replay(t, file, "-Xint", "--json", "--ex", "continue")
			wantResult(t, got, 0, `{"event":"exit","code":0}`)
			if programOutput(t, got.Stdout) != programOutput(t, replay(t, file, "--show", "--json").Stdout) || run.ExitCode != 0 {
				t.Errorf("the run printed:\n%s%s\nthe replay:\n%s", run.Stdout, run.Stderr, got.Stdout)
			}
		})
	}
}
