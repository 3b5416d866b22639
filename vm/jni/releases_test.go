//go:build long

package jni_test

import (
	"fmt"
	"regexp"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

func TestLongProgramsBehaveAsOnHotSpotOnNewerReleases(t *testing.T) {
	programsBehaveAsOnHotSpot(t, map[int][]string{21: {"-Xmixed"}, 25: {"-Xmixed"}})
}

func TestLongJDKsOwnLibrariesDrawOnNewerReleases(t *testing.T) {
	checkDrawing(t, 21)
	checkDrawing(t, 25) // whose text is laid out through foreign functions
}

func TestLongForeignFunctionsBehaveAsOnHotSpot(t *testing.T) {
	library := javatest.Library(t, t.TempDir(), javatest.Testdata(t, "jni/foreign/functions.c"), "-g")
	for release, modes := range map[int][]string{21: {"-Xmixed"}, 25: {"-Xint", "-Xcomp"}} {
		jdk := javatest.JDK(t, release)
		preview := []string{"--enable-preview", "--release", fmt.Sprint(release), "-g"}
		classes := javatest.CompileWith(t, jdk, preview, javatest.Testdata(t, "jni/foreign/Functions.java"))
		args := []string{"--enable-preview", "--enable-native-access=ALL-UNNAMED", "-cp", classes, "Functions", library}
		want := javatest.Run(t, jdk.Tool("java"), args...)
		if want.ExitCode != 0 {
			t.Fatalf("HotSpot fails: %+v", want)
		}
		for _, mode := range modes {
			if got := run(t, append([]string{"--jdk", jdk.Home, mode}, args...)...); got != want {
				t.Errorf("JDK %d %s gives\n%+v\nand HotSpot\n%+v", release, mode, got, want)
			}
		}
		session := []string{"--batch", "--jdk", jdk.Home, "--ex", "break Functions.mix", "--ex", "continue", "--ex", "bt", "--ex", "next", "--ex", "print pair.weight"}
		got := javatest.Run(t, javatest.Binary(t), append(session, args...)...)
		if !regexp.MustCompile(`(?s)\.0 +C +apply .*step in apply .*\n2.5\n$`).MatchString(got.Stdout) {
			t.Errorf("JDK %d: the debugger does not follow an upcall into C: %+v", release, got)
		}
	}
}
