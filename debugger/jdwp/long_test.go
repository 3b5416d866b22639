//go:build long

package jdwp

import (
	"fmt"
	"strings"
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

func TestLongEclipsesClientSeesWhatItSeesOnHotSpot(t *testing.T) {
	client := []string{"org.eclipse.jdi.Bootstrap"}
	for _, jar := range strings.Fields("eclipse-jdt-debug eclipse-osgi eclipse-core-runtime eclipse-debug-core equinox-common equinox-preferences") {
		client = append(client, "/usr/share/java/"+jar+".jar")
	}
	compareTranscripts(t, defaultJDK(t), "-Xmixed", strings.Fields("values invocations steps events threads frames redefinition"), client...)
}
