//go:build long

package jdwp

import (
	"fmt"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongJDISeesTheSameInEveryModeAndRelease(t *testing.T) {
	for _, run := range []struct {
		release int
		mode    string
	}{{17, "-Xint"}, {17, "-Xcomp"}, {21, "-Xmixed"}, {25, "-Xmixed"}} {
		t.Run(fmt.Sprint(run.release, run.mode), func(t *testing.T) {
			all := scenarios()
			if run.release >= 21 {
				all = append(all, "virtual")
			}
			compareTranscripts(t, javatest.JDK(t, run.release), run.mode, all)
		})
	}
}
