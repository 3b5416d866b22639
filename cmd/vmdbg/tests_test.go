package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// The long tests use the real tools. This stand-in for Maven forks three JVMs at once, and has an exit code of its own.
const forkingBuild = `#!/bin/sh
for word; do java=${word#-Djvm=}; done
for fork in 1 2 3; do "$java" -cp "$1" org.junit.Suite "$2" & done
wait
echo "the build is over"
exit 7
`

const suite = `package org.junit;
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface Test {}
public class Suite {
    @Deprecated void prepare() {}
    @Test void check(String how) throws Exception {
        System.out.println("checked " + System.getenv("VMDBG_TEST"));
        while (how.equals("endless")) Thread.sleep(10);
    }
    public static void main(String[] args) throws Exception {
        new Suite().prepare();
        new Suite().check(args[0]);
    }
}`

func forkingCommand(t *testing.T, how string) []string {
	mvnw := filepath.Join(t.TempDir(), "mvnw")
	if err := os.WriteFile(mvnw, []byte(forkingBuild), 0o755); err != nil {
		t.Fatal(err)
	}
	return []string{"--", mvnw, javatest.CompileText(t, "Suite.java", suite), how}
}

func TestForksAreOfferedInTurnUntilOneIsKilled(t *testing.T) {
	build := forkingCommand(t, "quick")
	for command, want := range map[string]struct{ sessions, checks int }{"next": {3, 3}, "kill": {1, 2}} {
		got := javatest.Run(t, javatest.Binary(t), append([]string{"test", "--batch", "--ex", command}, build...)...)
		wantParts(t, got, 7, "the build is over")
		if strings.Count(got.Stdout, "entry in Suite.check") != want.sessions || strings.Count(got.Stdout, "checked null") != want.checks {
			t.Errorf("%s: want %+v, got:\n%s", command, want, got.Stdout)
		}
	}
}

func TestASignalEndsTheBuildDuringASession(t *testing.T) {
	test := startProcess(t, append([]string{"test", "--batch", "--ex", "continue"}, forkingCommand(t, "endless")...)...)
	test.await("checked")
	_ = test.cmd.Process.Signal(syscall.SIGINT)
	test.await("pause in")
	test.await("entry in Suite.check")
	_ = test.cmd.Process.Signal(syscall.SIGTERM)
	test.ends(143)
}
