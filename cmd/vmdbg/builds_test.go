//go:build long

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/ui/termtest"
	"example.com/vmdbg/vm/javatest"
)

const debianRepository = "/usr/share/maven-repo"

var wideTerminal = termtest.Options{Width: 160, Height: 50}

// bankProject copies the project to a folder of the test's own.
func bankProject(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "my bank")
	if err := os.CopyFS(dir, os.DirFS(javatest.Testdata(t, "builds/bank"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

// maven is an offline mvn, with the plugins that Debian has.
func maven(t *testing.T, args ...string) []string {
	command := []string{"mvn", "--offline", "--batch-mode", "-Dmaven.repo.local=" + debianRepository}
	for _, plugin := range []string{"resources", "compiler", "surefire"} {
		// Debian has one jar of each plugin. Older version numbers that it lists are aliases of that.
		jars, _ := filepath.Glob(debianRepository + "/org/apache/maven/plugins/maven-" + plugin + "-plugin/*/*.jar")
		if len(jars) == 0 {
			t.Fatalf("Maven's %s plugin is not installed: run .ci/setup maven", plugin)
		}
		command = append(command, "-D"+plugin+".version="+filepath.Base(filepath.Dir(jars[0])))
	}
	return append(command, args...)
}

func testOnTerminal(t *testing.T, dir string, build []string, env ...string) *termtest.Terminal {
	cmd := onTerminal(t, append([]string{"test", "--"}, build...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, env...)
	term := startOnTerminal(t, cmd, wideTerminal)
	term.Patience *= 4
	return term
}

// failsItsAssertion goes through BankTest on the screen.
func failsItsAssertion(term *termtest.Terminal) {
	term.Expect(`■ entry +in BankTest.withdraws`, `▶ +bank.withdraw\(30\)`, "balance: 100")
	term.Type("s")
	term.Expect(`▶ +balance -= amount \+ 1`)
	term.Type("c")
	term.Expect(`■ exception +in BankTest.withdraws`, `▶ +assertEquals\(70`, "expected: <70> but was: <69>")
}

func TestLongMavenOpensTheDebuggerAtTheFirstTest(t *testing.T) {
	t.Parallel()
	dir := bankProject(t)
	term := testOnTerminal(t, dir, maven(t, "test", "-Dtest=BankTest"))
	term.Expect(`│ \[INFO\] Running bank.BankTest`)
	failsItsAssertion(term)
	term.Type("c")
	term.Expect("■ exited", `│ \[ERROR\] Tests run: 1, Failures: 1`)
	term.Type("q")
	expectExit(t, term, 1)
	term.Expect("BUILD FAILURE")

	test := func(flags []string, build ...string) javatest.Result {
		return javatest.RunIn(t, dir, javatest.Binary(t), slices.Concat([]string{"test"}, flags, []string{"--"}, maven(t, build...))...)
	}
	got := test([]string{"--json", "--batch"}, "surefire:test", "-Dtest=DepositTest")
	wantParts(t, got, 0, `"reason":"entry"`, "DepositTest.deposits", "BUILD SUCCESS")
	for line := range strings.Lines(got.Stdout) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	wantParts(t, test([]string{"--batch"}, "surefire:test", "-Dtest=DepositTest", "-DforkCount=0"), 0, "no test JVM on vmdbg")

	wantParts(t, test([]string{"--record", "ci.rec"}, "surefire:test"), 1, "recorded for vmdbg replay")
	replay := javatest.Run(t, javatest.Binary(t), "replay", filepath.Join(dir, "ci.rec"), "--batch", "--ex", "break Bank.withdraw", "--ex", "continue")
	wantParts(t, replay, 0, "breakpoint 1 in Bank.withdraw", "balance -= amount + 1;")
}

func TestLongGradleOffersEachForkInTurn(t *testing.T) {
	t.Parallel()
	gradle := []string{javatest.Tool(t, "gradle"), "--offline", "--no-daemon", "test", "--tests", "*BankTest", "--tests", "*DepositTest"}
	term := testOnTerminal(t, bankProject(t), gradle, "GRADLE_USER_HOME="+t.TempDir())
	// Gradle takes the classes in the order of the file system.
	for seen := ""; len(seen) < len("BankDeposit"); {
		var next string
		term.Until("a new test", func(screen string) bool {
			for _, name := range []string{"Bank", "Deposit"} {
				if !strings.Contains(seen, name) && strings.Contains(screen, "entry  in "+name+"Test") {
					next = name
				}
			}
			return next != ""
		})
		term.Expect("│ > Task :")
		if next == "Bank" {
			failsItsAssertion(term)
		}
		term.Type("q")
		seen += next
	}
	expectExit(t, term, 1)
	term.Expect("2 tests completed, 1 failed")
}
