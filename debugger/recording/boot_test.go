package recording_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/recording"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/javatest"
)

// keptBootTicks is the length of testdata/recordings/boot/17.rec. It changes only with that file.
const keptBootTicks = 120_970

// The boot's ticks depend on the JDK's build and on all that it learns of its surroundings, so they
// are counted in a replay. If this fails, a change has broken users' recordings: see docs/recording-format.md.
func TestTheReleasedBootKeepsItsTicks(t *testing.T) {
	home := javatest.JDK(t, javatest.DefaultRelease).Home
	kept := open(t, javatest.Testdata(t, "recordings/boot/17.rec"))
	mismatch := kept.Match(home)
	if mismatch == nil {
		ticks := replayHello(t, kept)
		if ticks != keptBootTicks {
			t.Errorf("hello world takes %d ticks under version 1 of the rules, and took %d", ticks, keptBootTicks)
		}
		return
	}

	// There is no count to compare with, but the replay checks the tick of each call on the outside world.
	t.Logf("the first release records the boot again, since the kept recording does not fit: %v", mismatch)
	file := filepath.Join(t.TempDir(), "boot.rec")
	classes := javatest.Compile(t, javatest.Testdata(t, "bench/Hello.java"))
	javatest.Run(t, javatest.BinaryOf(t, javatest.ReleasedCommits()[0]), "run", "--record", file, "-cp", classes, "Hello")
	fresh := open(t, file)
	if err := fresh.Match(home); err != nil {
		t.Fatal(err)
	}
	replayHello(t, fresh)
}

func open(t *testing.T, path string) *recording.Recording {
	t.Helper()
	r, err := recording.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func replayHello(t *testing.T, r *recording.Recording) (ticks int64) {
	t.Helper()
	var output bytes.Buffer
	runtime, err := boot.New(r.Local, boot.Options{Replay: r, Host: host.Config{Stdout: &output}})
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.Close()
	runtime.Machine.Subscribe(vm.Listener{TurnEnded: func(_ *vm.Thread, used int64) { ticks += used }})
	if err := runtime.Machine.Run(); err != nil {
		t.Fatal(err)
	}
	runtime.Machine.Host().Close() // which completes the output
	if output.String() != "Hello, world\n" {
		t.Fatalf("the replay printed %q", &output)
	}
	return ticks
}
