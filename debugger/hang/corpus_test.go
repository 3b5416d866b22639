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
		cells := strings.Fields(row)
		if slices.Contains(options, seeded) && strings.HasPrefix(cells[0], "Suspected.") {
			continue // the virtual clock lets their timeouts pass at once
		}
		t.Run(cells[0], func(t *testing.T) {
			t.Parallel()
			var output printed
			session := start(t, &output, slices.Concat(options, strings.Split(cells[0], "."))...)
			switch kind, threads := cells[1], strings.Split(cells[3], ","); {
			case kind == "healthy":
				if stop := runFor(t, session, patience); stop.Reason != debugger.ReasonExit || stop.ExitCode != 0 {
					t.Errorf("it did not end well: %s", describe(stop))
				}
			case kind == "serves":
				checkServes(t, session, &output)
			case kind == "works":
				for range 3 {
					if stop := runFor(t, session, slice); stop.Reason != debugger.ReasonPause || stop.Findings != nil {
						t.Fatalf("want no finding, got %s", describe(stop))
					}
				}
			case cells[2] == "yes":
				stop := runFor(t, session, patience)
				if stop.Reason != debugger.ReasonHang || !blames(stop.Findings, kind, true, threads) {
					t.Errorf("want a certain %s of %v, got %s", kind, threads, describe(stop))
				}
				t.Log(describe(stop))
			default:
				checkSuspected(t, session, kind, threads)
			}
		})
	}
}

func describe(stop *debugger.Stop) string {
	return string(stop.Reason) + "\n" + command.Hang{Findings: stop.Findings}.Text()
}

// blames reports whether the findings of a kind name all the threads between them.
func blames(findings []debugger.Finding, kind string, certain bool, threads []string) bool {
	return !slices.ContainsFunc(threads, func(thread string) bool {
		return !slices.ContainsFunc(findings, func(f debugger.Finding) bool {
			return string(f.Kind) == kind && f.Certain == certain && slices.Contains(f.Threads, thread)
		})
	})
}

func checkSuspected(t *testing.T, session *debugger.Session, kind string, threads []string) {
	// The finding must also last, and be the only one.
	for deadline, inARow := time.Now().Add(patience/4), 0; inARow < 2; {
		stop := runFor(t, session, slice)
		if stop.Reason != debugger.ReasonPause || time.Now().After(deadline) {
			t.Fatalf("want a suspected %s of %v, got %s", kind, threads, describe(stop))
		}
		if inARow++; !blames(stop.Findings, kind, false, threads) || len(stop.Findings) > 1 {
			inARow = 0
		} else if inARow == 2 {
			t.Log(describe(stop))
		}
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
