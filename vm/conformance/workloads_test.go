//go:build long

package conformance

import (
	"fmt"
	"slices"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongWorkloads(t *testing.T) {
	for _, setting := range []struct {
		release int
		mode    string
	}{{17, "-Xmixed"}, {17, "-Xint"}, {17, "-Xcomp"}, {21, "-Xmixed"}, {25, "-Xmixed"}} {
		for _, workload := range javatest.Workloads(t) {
			t.Run(fmt.Sprint(workload.Name, "/", setting.release, setting.mode), func(t *testing.T) {
				testWorkload(t, workload, setting.release, setting.mode)
			})
		}
	}
}

func TestLongLargePrograms(t *testing.T) {
	for _, program := range javatest.LargePrograms(t) {
		for _, release := range []int{17, 25} {
			t.Run(fmt.Sprint(program.Name, "/", release), func(t *testing.T) { testWorkload(t, program, release, "-Xmixed") })
		}
	}
}

func testWorkload(t *testing.T, workload javatest.Workload, release int, mode string) {
	t.Parallel()
	dir := t.TempDir()
	workload.Prepare(t, dir)
	args := slices.Concat([]string{"run", "--jdk", javatest.JDK(t, release).Home, mode}, workload.Args)
	got := javatest.RunIn(t, dir, javatest.Binary(t), args...)
	if got.ExitCode != 0 || got.Stdout != workload.Expected {
		t.Errorf("exit code %d\n%s\nstandard error:\n%.4000s", got.ExitCode, javatest.FirstDifferingLine(got.Stdout, workload.Expected), got.Stderr)
	}
}
