package boot

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/javatest"
	"example.com/vmdbg/vm/journal"
	"example.com/vmdbg/vm/launch"
)

// A past is a run of Everything.java, with a checkpoint from every so many turns.
type past struct {
	*vm.Machine
	output  bytes.Buffer
	folder  string
	moments []moment
}

type moment struct {
	checkpoint vm.Checkpoint
	cursor     journal.Cursor
	printed    string
	accepting  bool // a thread waits for a connection
}

func runEverything(t *testing.T, options ...string) *past {
	p := &past{folder: t.TempDir()}
	classes := javatest.Compile(t, javatest.Testdata(t, "recordings/Everything.java"))
	program, err := launch.Parse(append(options, "-cp", classes, "Everything", p.folder), nil, os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := New(program, Options{Host: host.Config{Stdin: strings.NewReader("typed\n"), Stdout: &p.output, Stderr: &p.output}, Journal: journal.New()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runtime.Close() })
	p.Machine = runtime.Machine
	p.Subscribe(vm.Listener{Unrepeatable: func(reason string) { t.Errorf("unrepeatable: %s", reason) }})
	var last moment
	noting := p.Subscribe(vm.Listener{TurnEnded: func(*vm.Thread, int64) {
		now := moment{printed: p.output.String()}
		for _, thread := range p.Threads() {
			now.accepting = now.accepting || strings.HasPrefix(thread.Wait.IO.Description, "accept a connection on server socket 127.0.0.1:")
		}
		if now != last {
			last, p.moments = now, append(p.moments, now)
			p.Stop()
		}
	}})
	for exited := false; !exited; _, exited = p.Exited() {
		if n := len(p.moments); n > 0 {
			p.moments[n-1].checkpoint, p.moments[n-1].cursor = p.Save(), p.Journal().Cursor()
		}
		if err := p.Run(); err != nil {
			t.Fatal(err, p.output.String())
		}
	}
	noting.Cancel()
	if !strings.HasSuffix(p.output.String(), "signalled\ndone\n") {
		t.Fatalf("it printed:\n%s", &p.output)
	}
	p.moments = p.moments[:len(p.moments)-1]
	return p
}

func (p *past) goTo(m moment) {
	p.Restore(m.checkpoint)
	p.Journal().Seek(m.cursor)
}

func (p *past) finish(t *testing.T) {
	t.Helper()
	err := p.Run()
	if code, exited := p.Exited(); err != nil || !exited || code != 3 || p.Journal().Replaying() {
		t.Fatalf("it ended with %d, %v:\n%s", code, err, &p.output)
	}
}

// A replay checks each call and all that is written, so reaching the end proves it the same run.
func TestThePastIsReplayedWithoutTouchingTheOutside(t *testing.T) {
	for _, options := range [][]string{nil, {"-Xint"}} {
		p := runEverything(t, options...)
		printed, end := p.output.String(), p.Journal().Cursor()
		if err := os.Remove(p.folder); err != nil {
			t.Fatal(err)
		}
		for i := len(p.moments) - 1; i >= 0; i -= 3 {
			p.goTo(p.moments[i])
			p.finish(t)
			if p.Journal().Cursor() != end || p.output.String() != printed {
				t.Fatalf("%v: the replay from moment %d ends elsewhere, or has printed:\n%s", options, i, &p.output)
			}
		}
	}
}

func TestAProgramGoesOnLiveFromItsPast(t *testing.T) {
	p := runEverything(t)
	from := p.moments[0]
	p.goTo(from)
	if effects := p.Journal().DropFuture(); effects.Output != int64(p.output.Len()-len(from.printed)) || effects.Processes != 1 || effects.FileChanges != 2 || effects.Sent == 0 {
		t.Errorf("the dropped future %v", effects)
	}
	first := p.output.String()
	p.output.Reset()
	p.finish(t)
	if !strings.Contains(p.output.String(), "served from port") || strings.HasSuffix(first, p.output.String()) {
		t.Errorf("after\n%sit printed\n%s", first, &p.output)
	}
	second := p.output.String()
	p.goTo(from)
	p.finish(t)
	if p.output.String() != second {
		t.Errorf("the replay of the new future printed:\n%s", &p.output)
	}
}

func TestAWaitInThePastIsDescribedAndEndsWhenItsSocketIsLost(t *testing.T) {
	p := runEverything(t)
	for _, m := range p.moments {
		if !m.accepting {
			continue
		}
		p.goTo(m)
		if len(p.Ledger().ListeningPorts()) != 1 {
			t.Errorf("it listens on %v", p.Ledger().ListeningPorts())
		}
		p.Journal().DropFuture()
		if err := p.Run(); err != nil || !strings.Contains(p.output.String(), "Exception") {
			t.Errorf("%v:\n%s", err, &p.output)
		}
		return
	}
	t.Error("no thread ever waited for a connection")
}

func TestADetourLeavesTheJournalAndTheFilesAlone(t *testing.T) {
	p := runEverything(t)
	p.goTo(p.moments[0])
	p.output.Reset()
	p.Journal().Detour(func() {
		h := p.Host()
		_, readErr := h.ReadDir(p.folder)
		_, writeErr := h.Write(1, []byte("aside"))
		if err := errors.Join(readErr, writeErr); err != nil || h.Mkdir(p.folder+"/new", 0o700) == nil || h.Nanotime() <= p.Journal().Latest(journal.Monotonic) {
			t.Errorf("it could change files, or had no clock, or %v", err)
		}
	})
	if p.Journal().Cursor() != p.moments[0].cursor {
		t.Error("the cursor has moved")
	}
	p.goTo(p.moments[0])
	p.finish(t)
	if p.output.String() != "aside" {
		t.Errorf("it printed %q", &p.output)
	}
}

func TestAReplayThatDivergesStopsAndSaysSo(t *testing.T) {
	p := runEverything(t)
	p.goTo(p.moments[0])
	for _, class := range p.Classes() {
		if class.Name == "Everything" {
			class.FindField("raced", "I").Set(0, 1000)
		}
	}
	for range 2 {
		if stop, ok := errors.AsType[*journal.Stop](p.Run()); !ok || !stop.Diverged {
			t.Fatalf("it stopped with %v", stop)
		}
	}
	p.goTo(p.moments[0])
	p.finish(t)
}
