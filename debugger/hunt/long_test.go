//go:build long

package hunt

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/run"
	"example.com/vmdbg/vm/javatest"
)

// failsAgain runs a seed as a user would, in each execution mode by turns.
func failsAgain(times int) func(*testing.T, []string, *command.Found) {
	return func(t *testing.T, args []string, found *command.Found) {
		if found.Kind == "spin" || args[2] == "HookedGate" {
			return // it never ends, and the hunt has confirmed that
		}
		for i := range times {
			mode := []string{"-Xmixed", "-Xint", "-Xcomp"}[i%3]
			got := javatest.Run(t, javatest.Binary(t), append([]string{"run", mode, "--seed", strconv.FormatUint(found.Seed, 10)}, args...)...)
			ok := got.ExitCode == run.ExitHung && strings.Contains(got.Stderr, found.Summary)
			switch found.Kind {
			case exceptionKind:
				ok = strings.Contains(got.Stderr, `Exception in thread "`+found.Threads[0]+`"`)
			case exitKind:
				ok = got.ExitCode == found.Code
			}
			if !ok {
				t.Fatalf("seed %d, %s: got %+v, want %s", found.Seed, mode, got, found.Summary)
			}
		}
	}
}

func TestLongRareSeedsFailEveryTime(t *testing.T) { huntCorpus(t, "hunt/rare", 500, failsAgain(20)) }

func TestLongManyKindsOfBugAreFound(t *testing.T) { huntCorpus(t, "hunt", 150, failsAgain(3)) }

func TestLongALongRunIsNoSpin(t *testing.T) {
	got := hunt(t, 1, "-cp", javatest.Compile(t, javatest.Testdata(t, "hunt/LongHaul.java")), "LongHaul")
	if got.Found != nil || got.Summary.Runs != 1 {
		t.Errorf("got %+v after %d runs", got.Found, got.Summary.Runs)
	}
}

func TestLongAJUnitTestFails(t *testing.T) {
	workloads := javatest.Workloads(t)
	junit := workloads[slices.IndexFunc(workloads, func(w javatest.Workload) bool { return w.Name == "junit5" })].Args
	jars := strings.TrimPrefix(junit[slices.Index(junit, "-cp")+1], ".:")
	classes := javatest.CompileWith(t, javatest.JDK(t, javatest.DefaultRelease), []string{"-cp", jars}, javatest.Testdata(t, "hunt/junit/StockTest.java"))
	found := hunt(t, 300, "-cp", classes+string(os.PathListSeparator)+jars, "org.junit.platform.console.ConsoleLauncher", "-c", "StockTest").Found
	inTest := func(s command.Switch) bool {
		return s.Why == command.Preempted && s.At != nil && s.At.Method == "StockTest.buy"
	}
	if found == nil || found.Code != 1 || !found.Repeats || !slices.ContainsFunc(found.Switches, inTest) {
		t.Errorf("got %+v", found)
	}
}
