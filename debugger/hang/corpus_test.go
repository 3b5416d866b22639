package hang_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/vmdbg/debugger"
	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/vm/javatest"
)

const (
	// patience is how long a program may take on a busy machine. A test that passes never waits it out.
	patience = time.Minute
	slice    = 150 * time.Millisecond
	seeded   = "--seed=7"
)

func corpus(t *testing.T) (classDir string) {
	return javatest.Compile(t, javatest.Glob(t, "hangs/*.java")...)
}

func TestCorpus(t *testing.T) { checkTable(t, "hangs/expected.tsv", "-cp", corpus(t)) }

func TestThreadStuckInC(t *testing.T) {
	library := javatest.Library(t, t.TempDir(), javatest.Testdata(t, "hangs/native/device.c"))
	classes := javatest.Compile(t, javatest.Testdata(t, "hangs/native/Device.java"))
	session := start(t, new(printed), "-cp", classes, "Device", library)
	checkSuspected(t, session, "io-wait", []string{"reader", "main"})
}

// printed notes that a program has written something.
type printed struct{ atomic.Bool }

func (p *printed) Write(b []byte) (int, error) {
	p.Store(true)
	return len(b), nil
}

func start(t *testing.T, output *printed, args ...string) *debugger.Session {
	t.Helper()
	program, err := debugger.ParseProgram(args, nil)
	if err != nil {
		t.Fatal(err)
	}
	session, err := debugger.NewSession(program, debugger.Options{Stdout: output, Stderr: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	if _, err := session.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	return session
}

func runFor(t *testing.T, session *debugger.Session, limit time.Duration) *debugger.Stop {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	stop, err := session.Continue(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return stop
}

func checkTable(t *testing.T, table string, options ...string) {
	text, err := os.ReadFile(javatest.Testdata(t, filepath.FromSlash(table)))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		cells := append(strings.Split(row, "\t"), "")
		isTimed := strings.HasPrefix(cells[0], "Suspected.") || strings.HasPrefix(cells[0], "Services.") || cells[0] == "LockerRental" || cells[0] == "Live.besideAnotherLatch"
		if slices.Contains(options, seeded) && isTimed {
			continue // the virtual clock lets their timeouts pass at once
		}
		t.Run(cells[0], func(t *testing.T) {
			t.Parallel()
			var output printed
			session := start(t, &output, slices.Concat([]string{"-XX:ActiveProcessorCount=4"}, options, strings.Split(cells[0], "."))...)
			kind := cells[1]
			threads := strings.Split(cells[3], ",")
			switch {
			case kind == "healthy":
				if stop := runFor(t, session, patience); stop.Reason != debugger.ReasonExit || stop.ExitCode != 0 {
					t.Errorf("it did not end well: %s", describe(stop))
				}
			case kind == "serves":
				checkServes(t, session, &output)
			case kind == "works":
				checkWorks(t, session, &output)
			case cells[2] == "yes":
				stop := runFor(t, session, patience)
				if stop.Reason != debugger.ReasonHang || !blames(stop.Findings, kind, true, threads) {
					t.Errorf("want a certain %s of %v, got %s", kind, threads, describe(stop))
				}
				t.Log(describe(stop))
				checkCause(t, stop, cells[4])
			default:
				checkCause(t, checkSuspected(t, session, kind, threads), cells[4])
			}
		})
	}
}

func describe(stop *debugger.Stop) string {
	return string(stop.Reason) + "\n" + command.Hang{Findings: stop.Findings}.Text()
}

// blames reports whether the findings of a kind name all the threads between them. A dash is any thread.
func blames(findings []debugger.Finding, kind string, certain bool, threads []string) bool {
	return !slices.ContainsFunc(threads, func(thread string) bool {
		return !slices.ContainsFunc(findings, func(f debugger.Finding) bool {
			return string(f.Kind) == kind && f.Certain == certain && (thread == "-" || slices.Contains(f.Threads, thread))
		})
	})
}

// checkSuspected wants a finding that lasts, and is the only one.
func checkSuspected(t *testing.T, session *debugger.Session, kind string, threads []string) *debugger.Stop {
	deadline := time.Now().Add(patience / 2)
	for inARow := 0; ; {
		stop := runFor(t, session, slice)
		if stop.Reason != debugger.ReasonPause || time.Now().After(deadline) {
			t.Fatalf("want a suspected %s of %v, got %s", kind, threads, describe(stop))
		}
		inARow++
		if !blames(stop.Findings, kind, false, threads) || len(stop.Findings) > 1 {
			inARow = 0
		}
		if inARow == 2 {
			t.Log(describe(stop))
			return stop
		}
	}
}

// checkCause wants a cause of the form "kind: part of its summary", in the line after the headline.
func checkCause(t *testing.T, stop *debugger.Stop, want string) {
	kind, text, wanted := strings.Cut(want, ": ")
	if !wanted {
		return
	}
	causes := stop.Findings[0].Causes
	if len(causes) == 0 || string(causes[0].Kind) != kind || !strings.Contains(strings.Split(describe(stop), "\n")[2], text) {
		t.Errorf("want the cause %s, got %s", want, describe(stop))
	}
}

// checkWorks wants no finding at any pause, until well after a wait would count as settled.
func checkWorks(t *testing.T, session *debugger.Session, output *printed) {
	for pauses := 0; pauses < 9; {
		stop := runFor(t, session, slice)
		if stop.Reason != debugger.ReasonPause || output.Load() && stop.Findings != nil {
			t.Fatalf("want no finding, got %s", describe(stop))
		}
		if output.Load() {
			pauses++
		}
	}
}

func TestEqualFindingsAreOne(t *testing.T) {
	t.Parallel()
	session := start(t, new(printed), "-cp", corpus(t), "Many")
	var stop *debugger.Stop
	for stop == nil || len(stop.Findings[0].Threads) < 200 { // the first report may come before the last pair has met
		stop = runFor(t, session, patience)
	}
	if len(stop.Findings) != 1 || stop.Findings[0].Alike != 99 || strings.Count(describe(stop), "\n") > 25 {
		t.Errorf("got %s", describe(stop))
	}
}

func TestLocksListsPermits(t *testing.T) {
	t.Parallel()
	session := start(t, new(printed), "-cp", corpus(t), "Leak")
	runFor(t, session, patience)
	locks, err := session.Locks()
	const want = "main holds 1 permit, taken at Leak.main(Leak.java:9)\n  main waits for a permit"
	if text := (command.Locks{Locks: locks}).Text(); err != nil || !strings.Contains(text, want) {
		t.Errorf("got %v:\n%s", err, text)
	}
}

func checkServes(t *testing.T, session *debugger.Session, output *printed) {
	canRun := func(thread debugger.Thread) bool { return strings.HasPrefix(thread.State, "run") }
	for deadline := time.Now().Add(patience); ; {
		stop := runFor(t, session, slice)
		settled := output.Load() && !slices.ContainsFunc(session.Threads(), canRun)
		if stop.Reason != debugger.ReasonPause || time.Now().After(deadline) || settled && stop.Findings != nil {
			t.Fatalf("want a quiet server, got %s", describe(stop))
		}
		if settled {
			return
		}
	}
}
