package javatest

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A Program is a main class, with the arguments that make java run it.
type Program struct {
	Name string
	Args []string
}

// Programs builds testdata/programs, and returns the folder of their classes too.
func Programs(t T) (programs []Program, classDir string) {
	t.Helper()
	sources := Glob(t, "programs/*.java")
	classDir = Compile(t, sources...)
	for _, source := range sources {
		text := ReadFile(t, source)
		if !strings.Contains(text, "static void main(") {
			continue
		}
		var options []string
		if rest, ok := strings.CutPrefix(text, "// options:"); ok {
			line, _, _ := strings.Cut(rest, "\n")
			options = strings.Fields(line)
		}
		name := strings.TrimSuffix(filepath.Base(source), ".java")
		programs = append(programs, Program{name, append(options, "-cp", classDir, name)})
	}
	return programs, classDir
}

// OnHotSpot only interprets, because HotSpot's compiled code drops the messages of exceptions that come often.
func (p Program) OnHotSpot(t T) Result {
	t.Helper()
	result := Java(t, append([]string{"-Xint"}, p.Args...)...)
	if result.Stdout == "" || result.Stderr != "" {
		t.Fatalf("the program itself is broken; java gives %+v", result)
	}
	return result
}

// FirstDifferingLine says where vmdbg's output departs from java's.
func FirstDifferingLine(got, want string) string {
	const end = "(end of output)"
	gotLines := append(strings.Split(got, "\n"), end)
	wantLines := append(strings.Split(want, "\n"), end)
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("line %d of the output differs:\nvmdbg: %s\njava:  %s", i+1, gotLines[i], wantLines[i])
		}
	}
	return "the output is the same"
}
