//go:build long

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// failsItsBuild runs a build whose test hangs, and wants a part of the diagnosis.
func failsItsBuild(t *testing.T, flags, build []string, want string) {
	t.Parallel()
	dir := bankProject(t)
	test := javatest.ReadFile(t, javatest.Testdata(t, "builds/HangTest.java"))
	if err := os.WriteFile(filepath.Join(dir, "src/test/java/bank/HangTest.java"), []byte(test), 0o600); err != nil {
		t.Fatal(err)
	}
	got := javatest.RunIn(t, dir, javatest.Binary(t), slices.Concat([]string{"test", "--record", "hang.rec"}, flags, []string{"--"}, build)...)
	recordings, err := filepath.Glob(filepath.Join(dir, "hang*.rec")) // Gradle starts a JVM for each class
	if err != nil {
		t.Fatal(err)
	}
	var shown string
	for _, recording := range recordings {
		shown += javatest.RunIn(t, dir, javatest.Binary(t), "replay", "--show", recording).Stdout
	}
	if got.ExitCode != 1 || !strings.Contains(shown, want) {
		t.Errorf("want a failure with %q, got %+v and\n%s", want, got, shown)
	}
}

func TestLongAHangingTestFailsItsBuild(t *testing.T) {
	const starved = "pool-starvation: Every worker of pool"
	t.Run("maven", func(t *testing.T) { failsItsBuild(t, nil, maven(t, "test", "-Dtest=HangTest#starves"), starved) })
	t.Run("maven, stuck", func(t *testing.T) {
		failsItsBuild(t, []string{"--stuck", "1s"}, maven(t, "test", "-Dtest=HangTest#waitsBesideATimer"), "no-waker (suspected): main waits for CountDownLatch")
	})
	t.Run("gradle", func(t *testing.T) {
		gradle := []string{javatest.Tool(t, "gradle"), "--offline", "--no-daemon", "--gradle-user-home", t.TempDir(), "test", "--tests", "*HangTest.starves"}
		failsItsBuild(t, nil, gradle, starved)
	})
}
