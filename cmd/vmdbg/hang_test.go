package main_test

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func hangArgs(t *testing.T, args ...string) []string {
	return append([]string{"run", "-cp", javatest.Compile(t, javatest.Glob(t, "hangs/*.java")...)}, args...)
}

func TestRunMeetsAHangAsItIsTold(t *testing.T) {
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"StockImport", 124, "import abandoned", "abandoned-lock: order-handler waits for StockImport.stockLock"},
		{"PrintSpooler", 124, "", "last signalled by tray-sensor at PrintSpooler$PaperTray.refill(PrintSpooler.java:13)"},
		{"Certain earlySignal", 124, "", "last signalled by early at"},
		{"--on-hang wait --timeout 1s AccountPosting", 124, "", "has not ended after 1s"},
		{"--timeout 1ms AccountPosting", 124, "", "All threads:"},
		{"--timeout 1m Healthy timerEndsTheWait", 0, "", ""},
		{"--stuck 300ms Leak beside", 124, "", "has been stuck for 300ms"},
		{"--stuck 100ms Healthy timerEndsTheWait", 0, "", ""},
		{"--stuck 0s Leak", 2, "", "a duration such as"},
		{"--on-hang never StockImport", 2, "", "report, debug, attach or wait"},
		{"--timeout 5 StockImport", 2, "", "a duration such as"},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			got := javatest.Run(t, javatest.Binary(t), hangArgs(t, strings.Fields(c.args)...)...)
			has := func(text, part string) bool { return strings.Contains(text, part) && (part != "" || text == "") }
			if got.ExitCode != c.code || !has(got.Stdout, c.stdout) || !has(got.Stderr, c.stderr) {
				t.Errorf("want %+v, got %+v", c, got)
			}
		})
	}
}

func TestRunReportsRaces(t *testing.T) {
	t.Parallel()
	classes := javatest.Compile(t, append(javatest.Glob(t, "races/*.java"), javatest.Testdata(t, "hangs/Cases.java"))...)
	for _, c := range []struct {
		args   string
		code   int
		output string
	}{
		{"--races Racy field", 66, "data race on Racy.hits: "},
		{"--races --json Racy element", 66, `{"event":"race","target":"int[]","accesses":[{"thread":"`},
		{"--races --seed 1 Racy lockOrder", 0, "could deadlock"},
		{"--seed 1 WindGauge", 0, "WindGauge.java:5) may never end under java"},
	} {
		got := javatest.Run(t, javatest.Binary(t), append([]string{"run", "-cp", classes}, strings.Fields(c.args)...)...)
		if got.ExitCode != c.code || !strings.Contains(got.Stdout+got.Stderr, c.output) {
			t.Errorf("want %+v, got %+v", c, got)
		}
	}
}

type runEvent struct {
	Event, Text, Reason string
	Code                int
	Findings            []debugger.Finding
}

func parseEvent(t *testing.T, line string) (e runEvent) {
	t.Helper()
	if err := json.Unmarshal([]byte(line), &e); err != nil {
		t.Fatalf("%v in %q", err, line)
	}
	return e
}

func TestRunAsJSONEndsWithTheHangAndTheExit(t *testing.T) {
	got := javatest.Run(t, javatest.Binary(t), hangArgs(t, "--json", "StockImport")...)
	var events []runEvent
	for line := range strings.Lines(got.Stdout) {
		events = append(events, parseEvent(t, line))
	}
	if len(events) < 3 || got.Stderr != "" {
		t.Fatalf("got %+v", got)
	}
	hang, exit := events[len(events)-2], events[len(events)-1]
	if !strings.HasPrefix(events[0].Text, "import abandoned") || exit.Event != "exit" || exit.Code != 124 || hang.Event != "hang" ||
		!hang.Findings[0].Certain || !slices.Equal(hang.Findings[0].Threads, []string{"order-handler", "csv-importer"}) {
		t.Errorf("got %+v", events)
	}
}

func TestSIGQUITReportsAndTheProgramGoesOn(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), javatest.Binary(t), hangArgs(t, "--json", "--timeout", "1m", "Healthy", "server")...)
	cmd.Env = javatest.Env(t)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stdout)
	await := func(event string) runEvent {
		for lines.Scan() {
			if e := parseEvent(t, lines.Text()); e.Event == event {
				return e
			}
		}
		t.Fatalf("there was no %s event", event)
		return runEvent{}
	}
	await("output")
	for _, step := range []struct {
		signal syscall.Signal
		event  string
		code   int
	}{{syscall.SIGQUIT, "hang", 0}, {syscall.SIGQUIT, "hang", 0}, {syscall.SIGINT, "exit", 130}} {
		if err := cmd.Process.Signal(step.signal); err != nil {
			t.Fatal(err)
		}
		if e := await(step.event); e.Code != step.code {
			t.Errorf("after %v: %+v", step.signal, e)
		}
	}
	_ = cmd.Wait() // the exit event had the code
}

func TestOnHangDebugOpensTheDebuggerOnTheSameRun(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), javatest.Binary(t), hangArgs(t, "--on-hang", "debug", "StockImport")...)
	cmd.Env, cmd.Stdin = javatest.Env(t), strings.NewReader("locals\nrestart\n")
	out, err := cmd.CombinedOutput()
	for _, want := range []string{"[order-handler] hang in StockImport.reserve", `"bolt"`, "[main] entry"} {
		if err != nil || !strings.Contains(string(out), want) || strings.Count(string(out), "import abandoned") != 1 {
			t.Fatalf("want %s, got %v:\n%s", want, err, out)
		}
	}
}
