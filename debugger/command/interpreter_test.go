package command

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/vm/javatest"
)

func startSteps(t *testing.T) *Interpreter {
	classes := javatest.Compile(t, javatest.Testdata(t, "scenarios/Steps.java"))
	program, err := debugger.ParseProgram([]string{"--jdk", javatest.JDK(t, javatest.DefaultRelease).Home, "-cp", classes, "Steps"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	session, err := debugger.NewSession(program, debugger.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	in := New(session)
	if o := in.Start(t.Context()); o.Err != nil {
		t.Fatal(o.Err)
	}
	return in
}

func TestCompletion(t *testing.T) {
	in := startSteps(t)
	for line, want := range map[string][]string{
		"ste":                    {"step", "stepi", "stepinto", "stepm", "stepout"},
		"wher":                   {"where"},
		"break St":               {"break Steps$Limits.", "break Steps$Shape.", "break Steps$Square.", "break Steps."},
		"b Steps.w":              {"b Steps.weight"},
		"stop in Square.ar":      {"stop in Square.area"},
		"break --e":              {"break --exit"},
		"break java.util.conc":   {"break java.util.concurrent."},
		"disasm HashMap.putV":    {"disasm HashMap.putVal"},
		"thread ma":              {"thread main"},
		"help frame":             {"help frame", "help framepop"},
		"nonsense Steps.":        nil,
		"break Steps.weight(@:[": nil,
	} {
		if got := in.Complete(line); !slices.Equal(got, want) {
			t.Errorf("Complete(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestEmptyLineRepeatsOnlyAStep(t *testing.T) {
	in := startSteps(t)
	var got []string
	for _, line := range []string{"", "stepi", "locals", " ", "tbreak Steps.weight", "continue", ""} {
		got = append(got, in.Interact(t.Context(), line).Command)
	}
	if want := []string{"", "stepi", "locals", "stepi", "tbreak", "continue", ""}; !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}
}

func isTerminalSafe(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}

// Whatever is typed, in whatever state, the answer is one well-formed event and harmless text.
func TestAnyLineGetsAnAnswer(t *testing.T) {
	in := startSteps(t)
	t.Chdir(t.TempDir()) // some commands write files
	var names []string
	for _, c := range Table() {
		if c.Name != "restart" && c.Name != "continue" && c.Name != "stepout" {
			names = append(names, c.Name)
		}
	}
	words := rapid.SampledFrom([]string{
		"0", "1", "2", "-1", "99999999999999999999", "9223372036854775807x", "--start", "--max", "--all", "--exit", "--machine", "--x", "list", "clear",
		"compile", "deopt", "framepop", "on", "main", "Steps.weight", "Steps:37", "Steps.main@1", "Shape.area", "Nowhere.x", "@2", "(", "\x1b[2J", "\xff",
	})
	rapid.Check(t, func(rt *rapid.T) {
		line := rapid.SampledFrom(names).Draw(rt, "command") + " " + strings.Join(rapid.SliceOfN(words, 0, 3).Draw(rt, "words"), " ")
		o := in.Execute(t.Context(), line)
		var out strings.Builder
		NewPrinter(&out, &out, true).Print(o)
		if !json.Valid([]byte(out.String())) || strings.Count(out.String(), "\n") != 1 || !isTerminalSafe(o.Text()) {
			rt.Fatalf("%q gave %q and %q", line, out.String(), o.Text())
		}
	})
}

func TestOutputSurvivesAnySplitting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		var asJSON, asText strings.Builder
		for _, p := range []*Printer{NewPrinter(&asJSON, nil, true), NewPrinter(&asText, nil, false)} {
			stdout, _ := p.ProgramOutput()
			for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 5).Draw(t, "size")) {
				_, _ = stdout.Write(chunk)
			}
			if err := p.Close(); err != nil {
				t.Fatal(err)
			}
		}
		joined := ""
		for line := range strings.Lines(asJSON.String()) {
			var event struct{ Text string }
			if err := json.Unmarshal([]byte(line), &event); err != nil {
				t.Fatal(err)
			}
			joined += event.Text
		}
		if joined != text || !isTerminalSafe(asText.String()) {
			t.Fatalf("%q came out as %q and %q", text, joined, asText.String())
		}
	})
}

func TestScriptAsSavedOnWindows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my script")
	if err := os.WriteFile(path, []byte("\ufeffBreak Steps.weight\r\n\r\n  # why\r\n\tcontinue \r\nlocals"), 0o644); err != nil {
		t.Fatal(err)
	}
	lines, err := ReadScript(path)
	if err != nil {
		t.Fatal(err)
	}
	in, last := startSteps(t), Outcome{}
	for _, line := range lines {
		last = in.Execute(t.Context(), line)
		if last.Err != nil {
			t.Fatal(last.Err)
		}
	}
	if want := "kind  int  2"; last.Text() != want {
		t.Errorf("got %q, want %q", last.Text(), want)
	}
}
