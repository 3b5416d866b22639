//go:build long

package conformance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// releasePrograms builds those programs of testdata/releases that a release can run.
func releasePrograms(t *testing.T, release int) (programs []javatest.Program) {
	for _, source := range javatest.Glob(t, "releases/*/*.java") {
		if filepath.Base(filepath.Dir(source)) <= fmt.Sprint(release) {
			name := strings.TrimSuffix(filepath.Base(source), ".java")
			classes := javatest.CompileWith(t, javatest.JDK(t, release), nil, source)
			programs = append(programs, javatest.Program{Name: name, Args: []string{"-cp", classes, name}})
		}
	}
	return programs
}

func TestLongReleases(t *testing.T) {
	common, _ := javaPrograms(t)
	for _, release := range []int{21, 25} {
		jdk := javatest.JDK(t, release)
		for _, program := range slices.Concat(common, releasePrograms(t, release)) {
			t.Run(fmt.Sprintf("%d/%s", release, program.Name), func(t *testing.T) {
				t.Parallel()
				want := javatest.JavaWith(t, jdk, append([]string{"-Xint"}, program.Args...)...)
				if want.Stdout == "" {
					t.Fatalf("the program itself is broken; java gives %+v", want)
				}
				got := javatest.Run(t, javatest.Binary(t), append([]string{"run", "--jdk", jdk.Home}, program.Args...)...)
				if got.Stdout != want.Stdout || got.ExitCode != want.ExitCode || want.Stderr == "" && got.Stderr != "" {
					t.Errorf("exit code %d, and java's is %d\n%s\nstandard error:\n%.4000s",
						got.ExitCode, want.ExitCode, javatest.FirstDifferingLine(got.Stdout, want.Stdout), got.Stderr)
				}
			})
		}
	}
}
