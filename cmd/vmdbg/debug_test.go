package main

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/vm/javatest"
)

const echoProgram = `
public class Echo {
	public static void main(String[] args) throws Exception {
		System.out.println(new String(System.in.readAllBytes()));
		while (args.length > 0) {}
		System.exit(3);
	}
}`

func debugCommand(t *testing.T, args ...string) *exec.Cmd {
	binary, classes := javatest.Binary(t), javatest.CompileText(t, "Echo.java", echoProgram)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, append([]string{"--json", "-cp", classes}, args...)...)
	cmd.Env = javatest.Env(t)
	return cmd
}

// gist is an event's kind and its most telling field.
func gist(t *testing.T, line string) string {
	var e struct{ Event, Reason, Command, Text string }
	if err := json.Unmarshal([]byte(line), &e); err != nil {
		t.Fatalf("%q on standard output: %v", line, err)
	}
	text, _, _ := strings.Cut(e.Text, "\n")
	return strings.TrimSpace(e.Event + " " + e.Reason + e.Command + text)
}

func TestDebugWithoutATerminal(t *testing.T) {
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte("# look\r\nbt\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args, stdin, want string
		code              int
	}{
		{"--batch --ex locals --script " + script + " --ex continue Echo", "hello", "stop entry, result locals, result bt, output hello, exit", 0},
		{"--batch --ex nonsense --ex bt Echo", "", "stop entry, error nonsense, result bt", 1},
		{"--batch --ex continue --ex stepi Echo", "x", "stop entry, output x, exit, error stepi", 1},
		{"--ex bt Echo", "input hi\n\ninput --eof\ncontinue", "stop entry, result bt, result input, result input, output hi, exit", 0},
		{"Echo", "quit\nbt\n", "stop entry, result quit", 0},
		{"--batch --ex bt Missing", "", "output Error: Could not find or load main class Missing", 1},
		{"--script /no/such/file Echo", "", "", 2},
		{"--sourcepath /no/such/folder Echo", "", "", 2},
	} {
		t.Run(c.args, func(t *testing.T) {
			cmd := debugCommand(t, strings.Fields(c.args)...)
			cmd.Stdin = strings.NewReader(c.stdin)
			out, _ := cmd.Output() // the exit code is checked below
			var events []string
			for line := range strings.Lines(string(out)) {
				if event := gist(t, line); event != "output" {
					events = append(events, event)
				}
			}
			got := strings.Join(events, ", ")
			if strings.HasSuffix(c.args, "Missing") {
				got, _, _ = strings.Cut(got, ", ") // the JDK goes on to name the cause
			}
			if code := cmd.ProcessState.ExitCode(); got != c.want || code != c.code {
				t.Errorf("got %q and exit code %d, want %q and %d", got, code, c.want, c.code)
			}
		})
	}
}

func TestInterruptPausesABatch(t *testing.T) {
	cmd := debugCommand(t, "--batch", "--ex", "continue", "--ex", "bt", "Echo", "forever")
	cmd.Stdin = strings.NewReader("running")
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var events []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		event := gist(t, lines.Text())
		if event == "output running" {
			_ = cmd.Process.Signal(os.Interrupt) // if it is gone, the events say so
		} else if event != "output" {
			events = append(events, event)
		}
	}
	if got, want := strings.Join(events, ", "), "stop entry, stop pause, result bt"; cmd.Wait() != nil || got != want {
		t.Errorf("got %q and %v, want %q", got, cmd.ProcessState, want)
	}
}
