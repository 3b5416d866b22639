package race_test

import (
	"context"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/vm/javatest"
)

func programs(t *testing.T) (classDir string) {
	return javatest.Compile(t, append(javatest.Glob(t, "races/*.java"), javatest.Testdata(t, "hangs/Cases.java"))...)
}

func start(t *testing.T, args ...string) *debugger.Session {
	t.Helper()
	program, err := debugger.ParseProgram(append([]string{"-XX:ActiveProcessorCount=4", "-cp", programs(t)}, args...), nil)
	if err != nil {
		t.Fatal(err)
	}
	session, err := debugger.NewSession(program, debugger.Options{Races: true, Stderr: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	goOn(t, session.Start)
	return session
}

func goOn(t *testing.T, run func(context.Context) (*debugger.Stop, error)) *debugger.Stop {
	t.Helper()
	stop, err := run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return stop
}

// racesOf runs a program to its end, and returns its races and its warnings.
func racesOf(t *testing.T, args ...string) (races []debugger.Race, report string) {
	t.Helper()
	session := start(t, args...)
	stop := goOn(t, session.Continue)
	for stop.Reason == debugger.ReasonRace {
		races = append(races, session.Races()...)
		stop = goOn(t, session.Continue)
	}
	if stop.Reason != debugger.ReasonExit || stop.ExitCode != 0 {
		t.Fatalf("got %+v", stop)
	}
	for _, found := range races {
		report += command.Race{Race: found}.Text() + "\n"
	}
	return races, report + strings.Join(session.Warnings(), "\n")
}

func checkRacy(t *testing.T, options ...string) {
	for name, target := range map[string]string{
		"field": "Racy.hits", "staticOfANewClass": "Racy$Late.value", "element": "int[]", "copiedElement": "long[]",
		"list": "java.util.ArrayList.", "map": "java.util.HashMap.table", "format": "java.text.SimpleDateFormat.calendar",
		"differentLocks": "Racy.total", "afterTheRelease": "Racy.total", "opaqueFlag": "Racy.hits", "plainHandle": "Racy.hits",
		"finalFields": "Racy.frozen", "inHotCode": "Racy.hits", "acrossCollections": "Racy.hits", "inAPool": "Racy.total",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			races, report := racesOf(t, append(options[:len(options):len(options)], "Racy", name)...)
			if len(races) != 1 || !strings.HasPrefix(races[0].Target, target) {
				t.Fatalf("want one race on %s, got\n%s", target, report)
			}
			earlier, later := races[0].Accesses[0], races[0].Accesses[1]
			if earlier.Thread == later.Thread || !earlier.Write && !later.Write || earlier.At.File != "Racy.java" || later.At.File != "Racy.java" {
				t.Errorf("got\n%s", report)
			}
			t.Log(report)
		})
	}
}

func checkOrdered(t *testing.T, options ...string) {
	t.Parallel()
	if _, report := racesOf(t, append(options, "Ordered")...); report != "" {
		t.Errorf("got\n%s", report)
	}
}

func TestEachRaceIsReportedOnce(t *testing.T) { checkRacy(t) }

func TestWhatJavaOrdersIsNoRace(t *testing.T) { checkOrdered(t) }

func TestALoopOnARacyFieldIsNamed(t *testing.T) {
	t.Parallel()
	races, report := racesOf(t, "--seed", "1", "WindGauge")
	if len(races) != 1 || !strings.Contains(report, "The loop at WindGauge.sample(WindGauge.java:5) may never end under java") {
		t.Errorf("got\n%s", report)
	}
}

func TestOppositeOrdersOfLockingAreReported(t *testing.T) {
	t.Parallel()
	races, report := racesOf(t, "--seed", "1", "Racy", "lockOrder")
	if races != nil || !strings.Contains(report, "a and b take locks in orders that could deadlock") || !strings.Contains(report, "a takes ReentrantLock#") {
		t.Errorf("got\n%s", report)
	}
}

func TestOneCommandGoesToTheOtherAccess(t *testing.T) {
	t.Parallel()
	session := start(t, "Racy", "list")
	later := goOn(t, session.Continue)
	earlier := goOn(t, session.OtherAccess)
	again := goOn(t, session.OtherAccess)
	for _, stop := range []*debugger.Stop{later, earlier, again} {
		if stop.Reason != debugger.ReasonRace || stop.Frame.File != "Racy.java" {
			t.Errorf("got %+v", stop)
		}
	}
	if earlier.Thread == later.Thread || again.Thread != later.Thread {
		t.Errorf("went from %s to %s and to %s", later.Thread, earlier.Thread, again.Thread)
	}
}
