//go:build long

package conformance

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongKernelsPrintTheirChecksums(t *testing.T) {
	sources := javatest.Glob(t, "bench/kernels/*.java")
	classes := javatest.Compile(t, sources...)
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".java")
		for _, mode := range []string{"-Xint", "-Xmixed", "-Xcomp"} {
			t.Run(name+mode, func(t *testing.T) {
				t.Parallel()
				want := javatest.Java(t, "-cp", classes, name, "1")
				if got := javatest.Run(t, javatest.Binary(t), "run", mode, "-Xmx64m", "-cp", classes, name, "1"); got != want {
					t.Errorf("got %+v, want %+v", got, want)
				}
			})
		}
	}
}
