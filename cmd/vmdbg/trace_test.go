package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/vm/javatest"
)

type tracedValue struct{ Type, Name, Value string }

type tracedAccess struct {
	Local             *int
	Addr, Name, Value string
	Size              int
}

type traced struct {
	Event, Thread, Method, Kind, Receiver, Op, Class, Object, Operation, Reason, Started, Text string
	BCI, Depth, Allocated, Used, Bytes, Code                                                   int
	ByException                                                                                bool
	Value, Thrown, Exception                                                                   tracedValue
	Arguments, Stack                                                                           []tracedValue
	Reads, Writes                                                                              []tracedAccess
}

func parseRecords(t *testing.T, lines string) (records []traced) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var r traced
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		records = append(records, r)
	}
	return records
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// traceOf traces a program that must succeed, and returns the records and what the program printed.
func traceOf(t *testing.T, args ...string) ([]traced, string) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "a trace")
	got := javatest.Run(t, javatest.Binary(t), append([]string{"trace", "--format", "json", "--out", out}, args...)...)
	if got.ExitCode != 0 || got.Stderr != "" {
		t.Fatalf("%v: got %+v", args, got)
	}
	return parseRecords(t, readFile(t, out)), got.Stdout
}

// spellEach spells the records for which spell has words.
func spellEach(records []traced, spell func(traced) string) (lines []string) {
	for _, r := range records {
		if line := spell(r); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func inEachMode(t *testing.T, test func(t *testing.T, mode string)) {
	t.Parallel()
	modes := []string{"-Xint", "-Xmixed", "-Xcomp"}
	if runtime.GOARCH != "amd64" {
		modes = modes[:1]
	}
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) { test(t, mode) })
	}
}

func tracingClasses(t *testing.T) string {
	return javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), []string{"-encoding", "UTF-8"}, javatest.Glob(t, "tracing/*.java")...)
}

func scenarioClasses(t *testing.T) string {
	return javatest.Compile(t, javatest.Glob(t, "scenarios/*.java")...)
}

func TestTraceEqualsHotSpotsDebugger(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		classes := scenarioClasses(t)
		records, _ := traceOf(t, mode, "--events", "calls,bytecodes", "-cp", classes, "Steps")
		calls, _ := traceOf(t, mode, "-cp", classes, "Steps")
		for _, c := range []struct {
			question, event string
			records         []traced
		}{{"steps", "bytecode", records}, {"calls", "call", records}, {"calls", "call", calls}} {
			oracle := javatest.Java(t, "-cp", classes, "JdiOracle", c.question, classes, "Steps").Stdout
			wantLines(t, spellEach(c.records, func(r traced) string {
				if r.Event != c.event || strings.Contains(r.Method, "<clinit>") {
					return ""
				}
				return fmt.Sprint(r.Method, " ", r.BCI)
			}), strings.Split(strings.TrimSpace(oracle), "\n")...)
		}
		last := calls[len(calls)-2]
		if !last.ByException || last.Depth != 2 || last.Value.Type != "java.lang.IllegalStateException" {
			t.Errorf("the last call should end by an exception: %+v", last)
		}
	})
}

func TestTraceSeesReceiversAndCallsInEveryTier(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		records, _ := traceOf(t, mode, "--events", "receivers", "-cp", scenarioClasses(t), "Receivers")
		wantLines(t, spellEach(records, spellUse), "Receivers$Cell 1000 250")

		got := javatest.Run(t, javatest.Binary(t), "trace", mode, "--only", "*.touch", "-cp", scenarioClasses(t), "Receivers")
		calls, compiled := strings.Count(got.Stderr, "→ Receivers$Cell.touch() on"), strings.Count(got.Stderr, "  compiled\n")
		least := map[string]int{"-Xmixed": 190_000, "-Xcomp": 200_000}[mode]
		if calls != 200_000 || strings.Count(got.Stderr, "\n") != 2*calls || compiled < least || mode == "-Xint" && compiled > 0 {
			t.Errorf("got %d calls, %d of them compiled", calls, compiled)
		}
	})
}

func spellUse(r traced) string {
	if r.Event != "used" {
		return ""
	}
	return fmt.Sprint(r.Class, " ", r.Allocated, " ", r.Used)
}

func TestTraceFollowsObjectsThroughCollections(t *testing.T) {
	t.Parallel()
	records, _ := traceOf(t, "--events", "calls,receivers,gc", "--only", "Kept.touch", "-Xmx8m", "-cp", tracingClasses(t), "Churn")
	wantLines(t, spellEach(records, spellUse), "Churn$Kept 30001 10001")
	kept, names, collections := 0, map[string]bool{}, map[string]bool{}
	for _, r := range records {
		switch r.Event {
		case "gc":
			collections[r.Kind] = true
		case "call":
			names[r.Receiver] = true
			if r.Receiver == "Churn$Kept#1" {
				kept++
			}
		}
	}
	if kept != 10_000 || len(names) != 10_001 || len(collections) != 2 {
		t.Errorf("got %d calls of the object that lives on, %d names, and collections %v", kept, len(names), collections)
	}
}

func TestTraceIncludesNativeMethods(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		library := javatest.Library(t, t.TempDir(), javatest.Testdata(t, "scenarios/sandwich.c"))
		records, _ := traceOf(t, mode, "--events", "natives", "-cp", scenarioClasses(t), "Sandwich", library)
		wantLines(t, spellEach(records, func(r traced) string { return fmt.Sprint(r.Event, r.Depth, r.Kind, r.Arguments, r.Value.Value) }),
			"call1native[{int  1} {java.lang.String  rye} {double  1.5}]",
			"call2native[{int  0} {java.lang.String  rye} {double  3.0}]",
			"return2[]"+records[2].Value.Value, "return1[]"+strings.TrimSpace(javatest.Java(t, "-cp", scenarioClasses(t), "Sandwich", library).Stdout))
	})
}

func TestTraceOfEveryCategory(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		records, output := traceOf(t, mode, "--events", "calls,receivers,threads,locks,classes,jit,gc,exceptions,io",
			"-cp", tracingClasses(t), "Busy", filepath.Join(t.TempDir(), "file"))
		if output != "true\n" {
			t.Errorf("the mark has changed an identity hash: %q", output)
		}
		of := func(spell func(traced) any, events ...string) []string {
			return spellEach(records, func(r traced) string {
				if !slices.Contains(events, r.Event) || r.Thread == "helper" && r.Event != "thread-end" {
					return ""
				}
				return fmt.Sprint(spell(r))
			})
		}
		class := func(object string) string { return strings.Split(object, "#")[0] }
		wantLines(t, spellEach(records, spellUse), "Busy$Colour 3 1", "Busy 1 1")
		wantLines(t, of(func(r traced) any { return r.Class }, "class"), "Busy", "Busy$Late", "Busy$Broken", "Busy$Colour")
		wantLines(t, of(func(r traced) any { return r.Thread + ">" + r.Started }, "thread-start", "thread-end"), "main>helper", "helper>", "main>")
		wantLines(t, of(func(r traced) any { return r.Event + " " + class(r.Object) }, "lock", "unlock"),
			"lock Busy", "unlock Busy", "lock Busy", "unlock Busy", "lock Object", "unlock Object", "lock ReentrantLock", "unlock ReentrantLock")
		wantLines(t, of(func(r traced) any { return r.Reason }, "block")[:2], "wait", "monitor")
		wantLines(t, of(func(r traced) any { return r.Event + " " + class(r.Exception.Value) }, "throw", "catch"),
			"throw ArrayIndexOutOfBoundsException", "catch ArrayIndexOutOfBoundsException",
			"throw ArithmeticException", "throw ExceptionInInitializerError", "catch ExceptionInInitializerError")
		wantLines(t, of(func(r traced) any { return fmt.Sprint(r.Operation, r.Bytes) }, "io")[:6], "open0", "write5", "close0", "open0", "read5", "close0")
		wantLines(t, of(func(r traced) any { return r.Kind }, "gc"), "major")
		if compiled := of(func(r traced) any { return r.Method }, "compile"); slices.Contains(compiled, "Busy.store([I)V") != (mode == "-Xcomp") {
			t.Errorf("compiled: %v", compiled)
		}
		greet := slices.IndexFunc(records, func(r traced) bool { return strings.Contains(r.Method, "greet") && r.Event == "call" })
		if want := []tracedValue{{"java.lang.String", "text", "\x1b[2J\"é\n"}, {"char", "mark", "\n"}}; !slices.Equal(records[greet].Arguments, want) {
			t.Errorf("got arguments %q", records[greet].Arguments)
		}
	})
}

func TestTraceOfBytecodesHasWhatTheyReadAndWrite(t *testing.T) {
	t.Parallel()
	records, _ := traceOf(t, "--events", "bytecodes", "-cp", tracingClasses(t), "Busy", filepath.Join(t.TempDir(), "file"))
	addresses := map[string]int{}
	wantLines(t, spellEach(records, func(r traced) (line string) {
		for i, a := range slices.Concat(r.Reads, r.Writes) {
			if a.Local == nil && strings.Contains(r.Method, "store") {
				if addresses[a.Addr] == 0 {
					addresses[a.Addr] = len(addresses) + 1
				}
				line = fmt.Sprintf("%s %s at %d, size %d, written %v: %s", r.Op, a.Name, addresses[a.Addr], a.Size, i >= len(r.Reads), a.Value)
			}
		}
		if r.Thrown.Type != "" {
			line = fmt.Sprint(r.Op, " ", len(r.Stack), " ", len(r.Writes), " ", r.Thrown.Type)
		}
		return line
	}),
		"putfield small at 1, size 2, written true: 4464", "getfield small at 1, size 2, written false: 4464",
		"iastore [2] at 2, size 4, written true: 4464", "getstatic total at 3, size 8, written false: 0",
		"iaload [2] at 2, size 4, written false: 4464", "putstatic total at 3, size 8, written true: 4464",
		"putfield small at 1, size 2, written true: 4464", "getfield small at 1, size 2, written false: 4464",
		"iastore 3 0 java.lang.ArrayIndexOutOfBoundsException", "idiv 2 0 java.lang.ArithmeticException",
		"getstatic 0 0 java.lang.ExceptionInInitializerError")
}

func TestTraceScopes(t *testing.T) {
	t.Parallel()
	puts := func(scope string) []string {
		records, _ := traceOf(t, "--scope", scope, "--only", "java.util.HashMap.put", "-cp", tracingClasses(t), "Churn", "map")
		return spellEach(records, func(r traced) string {
			if r.Event != "call" {
				return ""
			}
			return r.Arguments[0].Value
		})
	}
	wantLines(t, puts("behalf"), "before", "in a lambda", "after")
	if all := puts("all"); len(all) < 100 || !slices.Contains(all, "after") {
		t.Errorf("all should have the JDK's own calls too: got %d", len(all))
	}
	got := javatest.Run(t, javatest.Binary(t), "trace", "--only", "java.util.HashMap.put", "-cp", tracingClasses(t), "Churn", "map")
	if want := "vmdbg: --only java.util.HashMap.put matched no method in --scope user\n"; got.Stderr != want {
		t.Errorf("got %+v", got)
	}
}

func TestTraceLeavesASeededRunAsItIs(t *testing.T) {
	t.Parallel()
	vmdbg, classes := javatest.Binary(t), javatest.Compile(t, javatest.Testdata(t, "seeded/Racy.java"))
	const most = "calls,receivers,threads,locks,classes,jit,gc,exceptions,io"
	for _, seed := range []string{"1", "2"} {
		program := []string{"--seed", seed, "-cp", classes, "Racy"}
		want := javatest.Run(t, vmdbg, append([]string{"run"}, program...)...).Stdout
		for _, way := range [][]string{
			{"trace", "--out", os.DevNull, "--events", most, "--scope", "behalf"},
			{"trace", "--out", os.DevNull, "--events", "bytecodes,locks"},
			{"--batch", "--ex", "trace calls", "--ex", "continue"},
		} {
			if got := javatest.Run(t, vmdbg, append(way, program...)...); want == "" || !strings.Contains(got.Stdout, want) {
				t.Errorf("seed %s, %v: got\n%s%s\nwant\n%s", seed, way, got.Stdout, got.Stderr, want)
			}
		}
	}
}

func TestTraceAsTextKeepsOrderAndEscapes(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), javatest.Binary(t), "trace", "-cp", tracingClasses(t), "Busy", filepath.Join(t.TempDir(), "file"))
	cmd.Env = javatest.Env(t)
	text, err := cmd.CombinedOutput()
	for _, want := range []string{
		`[main]   → Busy$Late.greet(text="\x1b[2J\"é\n", mark='\n')  interpreted` + "\n",
		"[main]   ← Busy.store threw ArrayIndexOutOfBoundsException#",
		"[helper] ← Busy.pass\ntrue\n[main] ← Busy.main\n",
	} {
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%v: want %q in\n%s", err, want, text)
		}
	}
}

// checkTimeline wants a whole Trace Event file, in which every slice ends.
func checkTimeline(t *testing.T, path, wantCall string) {
	t.Helper()
	var file struct {
		TraceEvents []struct {
			Ph, Name string
			Tid      int
		}
	}
	if err := json.Unmarshal([]byte(readFile(t, path)), &file); err != nil {
		t.Fatal(err)
	}
	open, found := map[int]int{}, false
	for _, e := range file.TraceEvents {
		open[e.Tid] += map[string]int{"B": 1, "E": -1}[e.Ph]
		found = found || e.Name == wantCall
	}
	for id, count := range open {
		if count != 0 || !found {
			t.Errorf("thread %d has %d slices open; %s found: %v", id, count, wantCall, found)
		}
	}
}

func TestTraceIsWellFormedHoweverTheRunEnds(t *testing.T) {
	t.Parallel()
	vmdbg, classes, out := javatest.Binary(t), tracingClasses(t), filepath.Join(t.TempDir(), "trace.json")
	timeline := []string{"trace", "--format", "perfetto", "--out", out, "--only", "take", "--only", "main", "-cp", classes}
	start := func(args ...string) (*exec.Cmd, io.ReadCloser) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		t.Cleanup(cancel)
		cmd := exec.CommandContext(ctx, vmdbg, args...)
		cmd.Env = javatest.Env(t)
		pipe, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err == nil {
			_, err = bufio.NewReader(pipe).ReadString('\n')
		}
		if err != nil {
			t.Fatal(err)
		}
		return cmd, pipe
	}

	if got := javatest.Run(t, vmdbg, append(timeline, "Stuck")...); got.ExitCode != 124 || !strings.Contains(strings.ToLower(got.Stderr), "deadlock") {
		t.Errorf("a hang: got %+v", got)
	}
	checkTimeline(t, out, "Stuck.take")

	if got := javatest.Run(t, vmdbg, append(timeline, "--timeout", "2s", "Stuck", "spin")...); got.ExitCode != 124 {
		t.Errorf("a timeout: got %+v", got)
	}
	checkTimeline(t, out, "Stuck.main")

	cmd, _ := start(append(timeline, "Stuck", "spin")...)
	if err := cmd.Process.Signal(os.Interrupt); err != nil || cmd.Wait() == nil || cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("Ctrl-C: got %v, %v", err, cmd.ProcessState)
	}
	checkTimeline(t, out, "Stuck.main")

	cmd, pipe := start("trace", "--json", "-cp", classes, "Stuck", "spin")
	if err := pipe.Close(); err != nil || cmd.Wait() == nil || cmd.ProcessState.ExitCode() != exitClosedPipe {
		t.Errorf("the trace's reader leaves: got %v, %v", err, cmd.ProcessState)
	}

	cmd, pipe = start(append(timeline, "Churn", "chatter")...)
	if err := errors.Join(pipe.Close(), cmd.Wait()); err != nil {
		t.Errorf("the program's reader leaves: %v", err)
	}
	checkTimeline(t, out, "Churn.main")
}

func TestTraceSharesTheJSONStream(t *testing.T) {
	t.Parallel()
	got := javatest.Run(t, javatest.Binary(t), "trace", "--json", "--events", "calls,receivers", "--only", "main", "--only", "area", "-cp", scenarioClasses(t), "Steps")
	events := slices.Compact(spellEach(parseRecords(t, got.Stdout), func(r traced) string { return r.Event }))
	wantLines(t, events[len(events)-5:], "return", "output", "return", "used", "exit")

	got = javatest.Run(t, javatest.Binary(t), "trace", "--json", "-cp", tracingClasses(t), "Stuck")
	events = spellEach(parseRecords(t, got.Stdout), func(r traced) string { return r.Event })
	wantLines(t, events[len(events)-3:], "call", "hang", "exit")
}

func TestTraceRefusesBeforeTheProgramStarts(t *testing.T) {
	t.Parallel()
	kept := filepath.Join(t.TempDir(), "kept")
	if err := os.WriteFile(kept, []byte("an earlier trace"), 0o644); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		`no category "cals"`: {"--events", "calls,cals"},
		"no category given":  {"--events", ","},
		"is not a glob":      {"--only", "Steps.[a"},
		"a glob names":       {"--only", "a,b"},
		`no scope "mine"`:    {"--scope", "mine"},
		`no format "xml"`:    {"--format", "xml"},
		"no such file":       {"--out", filepath.Join(kept+"-not", "trace")},
		"is a directory":     {"--out", t.TempDir()},
		"needs --out":        {"--json", "--format", "perfetto", "--out", ""},
	} {
		got := javatest.Run(t, javatest.Binary(t), slices.Concat([]string{"trace", "--out", kept}, args, []string{"-cp", scenarioClasses(t), "Steps"})...)
		if got.ExitCode != exitUsage || got.Stdout != "" || !strings.Contains(got.Stderr, want) || readFile(t, kept) != "an earlier trace" {
			t.Errorf("%v: want %q, got %+v", args, want, got)
		}
	}
	list := javatest.Run(t, javatest.Binary(t), "trace", "--events", "list")
	if list.ExitCode != 0 || strings.Count(list.Stdout, "\n") != len(trace.Categories()) {
		t.Errorf("--events list: got %+v", list)
	}
}

func TestTraceReportsAFullDisk(t *testing.T) {
	t.Parallel()
	for _, program := range [][]string{{scenarioClasses(t), "Steps"}, {tracingClasses(t), "Stuck", "spin"}} {
		got := javatest.Run(t, javatest.Binary(t), append([]string{"trace", "--out", "/dev/full", "-cp"}, program...)...)
		if got.ExitCode != exitFailure || !strings.Contains(got.Stderr, "no space left") {
			t.Errorf("%s: got %+v", program[1], got)
		}
	}
}
