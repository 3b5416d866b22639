package conformance

import (
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// javaPrograms builds testdata/programs and the handmade class, and returns their class path too.
func javaPrograms(t *testing.T) (programs []javatest.Program, classPath string) {
	programs, classes := javatest.Programs(t)
	dir := t.TempDir()
	javatest.Files{handmadeName + ".class": string(handmadeClass())}.Write(t, dir)
	classPath = dir + ":" + classes
	return append(programs, javatest.Program{Name: handmadeName, Args: []string{"-cp", classPath, handmadeName}}), classPath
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
			t.Run(program.Name+"/"+modeName, func(t *testing.T) {
				t.Parallel()
				want := program.OnHotSpot(t)
				args := slices.Concat([]string{"run"}, mode, program.Args)
				got := javatest.Run(t, javatest.Binary(t), args...)
				if got.Stdout != want.Stdout || got.ExitCode != want.ExitCode {
					t.Errorf("vmdbg %s\nexit code %d, and java's is %d\n%s\nstandard error:\n%.4000s",
						strings.Join(args, " "), got.ExitCode, want.ExitCode, javatest.FirstDifferingLine(got.Stdout, want.Stdout), got.Stderr)
				}
			})
		}
	}
}
