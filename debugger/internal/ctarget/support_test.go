package ctarget_test

// These tests drive the binary, since C's threads and signals belong to a whole process.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

var builds = map[string][]string{"plain": {"-O0", "-g"}, "optimised": {"-O2", "-g"}, "stripped": {"-O2", "-s"}}

// layers is the program of testdata/jni/Layers.java with one build of its library.
type layers struct {
	*testing.T
	library string
}

func build(t *testing.T, options ...string) layers {
	return layers{t, javatest.Library(t, t.TempDir(), javatest.Testdata(t, "jni/layers.c"), options...)}
}

func inEveryBuild(t *testing.T, test func(l layers, name string)) {
	t.Parallel()
	for name, options := range builds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(build(t, options...), name)
		})
	}
}

func (l layers) args(which string) []string {
	return []string{"-cp", javatest.Compile(l, javatest.Testdata(l, "jni/Layers.java")), "Layers", l.library, which}
}

func (l layers) run(which string, flags ...string) javatest.Result {
	return javatest.Run(l, javatest.Binary(l), slices.Concat([]string{"run"}, flags, l.args(which))...)
}

// line finds the line of layers.c that ends with a comment.
func (l layers) line(comment string) int {
	text, err := os.ReadFile(javatest.Testdata(l, "jni/layers.c"))
	i := slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasSuffix(line, "// "+comment) })
	if i < 0 {
		l.Fatalf("no line ends with %q: %v", comment, err)
	}
	return i + 1
}

type cFrame struct {
	Address, Library, Symbol, File string
	Line                           int
}

type frame struct {
	Method string
	Line   int
	C      []cFrame
}

// own lists the symbols of the frames that are not in the C library, with ? for none.
func (f frame) own() (symbols []string) {
	for _, c := range f.C {
		if !strings.HasPrefix(filepath.Base(c.Library), "libc.so") {
			symbols = append(symbols, cmp.Or(c.Symbol, "?"))
		}
	}
	return symbols
}

type value struct{ Name, Type, Value, Summary string }

type event struct {
	Event, Reason, Signal, Thread, Message, Stream, Text string
	Code                                                 int
	CFrame                                               *int
	Frame                                                frame
	Frames                                               []frame
	Value                                                value
	Values                                               []value
	Findings                                             []struct{ Kind, Summary string }
	raw                                                  string
}

// String is such as "step width:51", "step Layers.back:8", "= 10" or "exit 0".
func (e event) String() string {
	switch {
	case e.Event == "exit":
		return fmt.Sprint("exit ", e.Code)
	case e.Event == "error":
		return "error: " + e.Message
	case e.Event == "stop" && e.CFrame != nil:
		return fmt.Sprintf("%s %s:%d", e.Reason, e.Frame.C[*e.CFrame].Symbol, e.Frame.C[*e.CFrame].Line)
	case e.Event == "stop":
		method, _, _ := strings.Cut(e.Frame.Method, "(")
		return fmt.Sprintf("%s %s:%d", e.Reason, method, e.Frame.Line)
	}
	return "= " + e.Value.Value
}

// debug returns the event of each command, and all that the program has written.
func (l layers) debug(which string, commands ...string) (events []event, output string) {
	l.Helper()
	args := []string{"--batch", "--json"}
	for _, command := range commands {
		args = append(args, "--ex", command)
	}
	result := javatest.Run(l, javatest.Binary(l), append(args, l.args(which)...)...)
	for line := range strings.Lines(result.Stdout) {
		e := event{raw: line}
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			l.Fatalf("%v in %q", err, line)
		}
		if e.Event == "output" {
			output += e.Text
		} else if e.Event != "warning" {
			events = append(events, e)
		}
	}
	if len(events) != 1+len(commands) || result.Stderr != "" {
		l.Fatalf("%q give %+v", commands, result)
	}
	return events[1:], output
}

// script runs commands, each followed by a part of its event's text or JSON.
func (l layers) script(which string, pairs ...string) {
	l.Helper()
	var commands []string
	for pair := range slices.Chunk(pairs, 2) {
		commands = append(commands, pair[0])
	}
	events, _ := l.debug(which, commands...)
	for i, e := range events {
		want := pairs[2*i+1]
		if e.String() != want && (!strings.Contains(e.raw, want) || e.Event == "error" && want == "") {
			l.Errorf("command %d, %s, gives %s, want %s\n%s", i+1, commands[i], e, want, e.raw)
		}
	}
}

func (l layers) at(reason, symbol, comment string) string {
	return fmt.Sprintf("%s %s:%d", reason, symbol, l.line(comment))
}

func (l layers) equal(got any, want string) {
	l.Helper()
	if fmt.Sprint(got) != want {
		l.Errorf("got %v, want %s", got, want)
	}
}
