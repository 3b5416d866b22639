package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// A javaProgram is a main class, with the arguments that make java run it.
type javaProgram struct {
	name string
	args []string
}

// javaPrograms builds testdata/programs and the handmade class, and returns their class path too.
func javaPrograms(t *testing.T) (programs []javaProgram, classPath string) {
	sources := javatest.Glob(t, "programs/*.java")
	classes := javatest.Compile(t, sources...)
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(text), "static void main(") {
			continue
		}
		var options []string
		if rest, ok := strings.CutPrefix(string(text), "// options:"); ok {
			line, _, _ := strings.Cut(rest, "\n")
			options = strings.Fields(line)
		}
		name := strings.TrimSuffix(filepath.Base(source), ".java")
		programs = append(programs, javaProgram{name, append(options, "-cp", classes, name)})
	}

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, handmadeName+".class"), handmadeClass(), 0o644); err != nil {
		t.Fatal(err)
	}
	classPath = dir + ":" + classes
	return append(programs, javaProgram{handmadeName, []string{"-cp", classPath, handmadeName}}), classPath
}

// onHotSpot only interprets, because HotSpot's compiled code drops the messages of exceptions that come often.
func (p javaProgram) onHotSpot(t *testing.T) javatest.Result {
	result := javatest.Java(t, append([]string{"-Xint"}, p.args...)...)
	if result.Stdout == "" || result.Stderr != "" {
		t.Fatalf("the program itself is broken; java gives %+v", result)
	}
	return result
}

func TestPrograms(t *testing.T) {
	t.Parallel()
	programs, _ := javaPrograms(t)
	modes := [][]string{nil, {"-Xint"}, {"-Xcomp"}, {"--gc-stress"}}
	for _, program := range programs {
		for _, mode := range modes {
			modeName := "default"
			if mode != nil {
				modeName = strings.TrimLeft(mode[0], "-")
			}
			t.Run(program.name+"/"+modeName, func(t *testing.T) {
				t.Parallel()
				want := program.onHotSpot(t)
				args := slices.Concat([]string{"run"}, mode, program.args)
				got := javatest.Run(t, javatest.Binary(t), args...)
				if got.Stdout != want.Stdout || got.ExitCode != want.ExitCode {
					t.Errorf("vmdbg %s\nexit code %d, and java's is %d\n%s\nstandard error:\n%.4000s",
						strings.Join(args, " "), got.ExitCode, want.ExitCode, firstDifferingLine(got.Stdout, want.Stdout), got.Stderr)
				}
			})
		}
	}
}

func firstDifferingLine(got, want string) string {
	const end = "(end of output)"
	gotLines, wantLines := append(strings.Split(got, "\n"), end), append(strings.Split(want, "\n"), end)
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("line %d of the output differs:\nvmdbg: %s\njava:  %s", i+1, gotLines[i], wantLines[i])
		}
	}
	return "the output is the same"
}
