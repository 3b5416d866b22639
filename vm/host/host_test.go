package host

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func newHost(t *testing.T, config Config) *Host {
	h := New(config)
	t.Cleanup(h.Close)
	return h
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// await returns what arrives next.
func await(h *Host) Arrival {
	for {
		if arrival, ok := h.NextArrival(); ok {
			return arrival
		}
		<-h.Doorbell()
	}
}

func wait(h *Host, interest Interest) {
	must(h.Watch(Forever, interest))
	await(h)
}

// readAll reads to the end of file the way a native method does.
func readAll(h *Host, fd FD) string {
	var text []byte
	for buf := make([]byte, 100); ; {
		n, err := h.Read(fd, buf)
		if errors.Is(err, ErrWouldBlock) {
			wait(h, Interest{fd, Readable})
			continue
		}
		if must(n, err) == 0 {
			return string(text)
		}
		text = append(text, buf[:n]...)
	}
}

func TestStreamsNeedNotBeFiles(t *testing.T) {
	var out bytes.Buffer
	h := newHost(t, Config{Stdin: strings.NewReader("typed"), Stdout: &out, Stderr: &out})
	if got := readAll(h, 0); got != "typed" {
		t.Errorf("read %q", got)
	}
	must(h.Write(1, []byte("before ")))
	pid, _, err := h.Start(Command{Args: []string{"printf", "child "}, Streams: [3]FD{0, 1, 2}})
	must(h.WaitChild(must(pid, err)))
	await(h)
	must(h.Write(must(h.Open(At("/dev/stderr"), unix.O_WRONLY, 0)), []byte("after")))
	h.Close()
	if out.String() != "before child after" {
		t.Errorf("wrote %q", out.String())
	}
}

func TestWatchSaysWhyItEnded(t *testing.T) {
	for name, test := range map[string]struct {
		act  func(h *Host, w Ticket, read, write FD)
		want Outcome
	}{
		"data":        {func(h *Host, _ Ticket, _, write FD) { must(h.Write(write, []byte{1})) }, Ready},
		"end of file": {func(h *Host, _ Ticket, _, write FD) { check(h.CloseFD(write)) }, Ready},
		"close":       {func(h *Host, _ Ticket, read, _ FD) { check(h.CloseFD(read)) }, Closed},
		"sever":       {func(h *Host, _ Ticket, read, _ FD) { check(h.Sever(read)) }, Closed},
		"interrupt":   {func(h *Host, w Ticket, _, _ FD) { h.Interrupt(w) }, Interrupted},
		"host closed": {func(h *Host, _ Ticket, _, _ FD) { h.Close() }, Interrupted},
	} {
		for _, delay := range []time.Duration{0, 5 * time.Millisecond} {
			h := newHost(t, Config{})
			read, write, err := h.Pipe()
			w := must(h.Watch(Forever, Interest{must(read, err), Readable}))
			time.Sleep(delay)
			test.act(h, w, read, write)
			if got := await(h).Answer.Outcome; got != test.want {
				t.Errorf("%s after %v: outcome %v, want %v", name, delay, got, test.want)
			}
		}
	}
	h := newHost(t, Config{})
	must(h.Watch(time.Millisecond))
	if got := await(h).Answer.Outcome; got != TimedOut {
		t.Errorf("timeout: outcome %v", got)
	}
}

func TestConnectionIsDescribedWithItsOtherEnd(t *testing.T) {
	h := newHost(t, Config{})
	server := must(h.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	client := must(h.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	check(h.Bind(server, Address{IP: netip.MustParseAddr("127.0.0.1")}))
	check(h.Listen(server, 1))
	address := must(h.LocalAddress(server))
	for errors.Is(h.Connect(client, address), ErrWouldBlock) {
		wait(h, Interest{client, Writable})
	}
	wait(h, Interest{server, Readable})
	peer, remote, err := h.Accept(server)
	if got, want := h.Ledger().Describe(must(peer, err)), fmt.Sprintf("socket 127.0.0.1:%d→127.0.0.1:%d", address.Port, remote.Port); got != want {
		t.Errorf("described as %q, want %q", got, want)
	}
	if other, ok := h.Ledger().OtherEnds()[client]; !ok || other != peer {
		t.Errorf("the other end is %d, want %d", other, peer)
	}
	if other, ok := h.Ledger().OtherEnds()[server]; ok {
		t.Errorf("a server socket has the other end %d", other)
	}
}

func TestPipeToChildNamesIt(t *testing.T) {
	h := newHost(t, Config{})
	pid, pipes, err := h.Start(Command{Args: []string{"seq", "2"}, Streams: [3]FD{NewPipe, NewPipe, NewPipe}})
	if got, want := h.Ledger().Describe(pipes[1]), fmt.Sprintf("stdout of process %d (seq)", must(pid, err)); got != want {
		t.Errorf("described as %q, want %q", got, want)
	}
	if got := readAll(h, pipes[1]); got != "1\n2\n" {
		t.Errorf("read %q", got)
	}
}

func TestHostsInOneProcessAreSeparate(t *testing.T) {
	file := At(filepath.Join(t.TempDir(), "lock"))
	first := newHost(t, Config{Seed: new(uint64)})
	second := newHost(t, Config{Seed: new(uint64)})
	a := must(first.Open(file, unix.O_RDWR|unix.O_CREAT, 0o600))
	b := must(second.Open(file, unix.O_RDWR, 0))
	if a != firstSeededFD || b != a {
		t.Errorf("descriptors %d and %d, want %d for both", a, b, firstSeededFD)
	}
	check(first.Lock(a, ExclusiveLock, 0, 0))
	if err := second.Lock(b, SharedLock, 0, 0); !errors.Is(err, ErrWouldBlock) {
		t.Errorf("second lock: %v", err)
	}
	first.Close()
	check(second.Lock(b, SharedLock, 0, 0))
}

func TestOnlyCaughtSignalsAreQueued(t *testing.T) {
	h := newHost(t, Config{})
	h.CatchSignal(unix.SIGTERM, true)
	if h.RaiseSignal(unix.SIGHUP) || !h.RaiseSignal(unix.SIGTERM) || await(h).Signal != unix.SIGTERM {
		t.Error("the wrong signal was queued")
	}
}
