// Package host is the one boundary through which the outside world reaches a
// machine: time, entropy, files, sockets, processes and signals. It is not
// offered as API.
//
// Plain data goes in and out and nothing here knows Java. Failed system calls
// are reported as their unix.Errno. Every method is safe for concurrent use.
//
// Almost no method blocks. One that would, on a descriptor in blocking mode,
// returns ErrWouldBlock; the caller then waits on a Watch and tries again. So
// data moves only while the caller's thread runs, never behind its back, and
// a blocked thread costs no thread of the operating system. The few methods
// that do block say so, and Close ends them all.
package host

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	seeded "math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	// ErrWouldBlock reports that a call in blocking mode cannot finish yet.
	ErrWouldBlock = errors.New("call would block")
	// ErrClosed reports that the host was closed before or during a call.
	ErrClosed = errors.New("host is closed")
)

// Config says how a program is connected to the world.
type Config struct {
	// Stdin, Stdout and Stderr become descriptors 0, 1 and 2. An *os.File is
	// used as it is, so that a terminal stays one; nil means the null device.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Env is the program's environment as NAME=value; nil means this process's.
	Env []string
	// OwnsSignals gives the program the signals sent to this process, once it
	// catches them. Without it, the program sees only those from RaiseSignal.
	OwnsSignals bool
	// OnSignal, if set, hears of each such signal before the program does.
	OnSignal func(Signal)
	// Seed, unless nil, fixes the entropy. It also makes a write to Stdout or
	// Stderr wait in the kernel, so that a slow reader cannot change the schedule.
	Seed *uint64
}

// Host is one machine's view of the world. Many can live in one process.
type Host struct {
	config  Config
	started time.Time
	life    context.Context
	end     context.CancelFunc
	signals chan Signal
	booted  func() (time.Time, error)
	sinks   []*sink
	entropy io.Reader

	mu          sync.Mutex
	descriptors []*descriptor
	lowestFree  FD
	mappings    map[uintptr][]byte
	children    map[PID]*child
	caught      map[Signal]chan os.Signal
}

// New returns a host with descriptors 0, 1 and 2 open.
func New(config Config) *Host {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	h := &Host{
		config:   config,
		started:  time.Now(),
		signals:  make(chan Signal, pendingSignalLimit),
		booted:   sync.OnceValues(readBootTime),
		mappings: map[uintptr][]byte{},
		children: map[PID]*child{},
		caught:   map[Signal]chan os.Signal{},
	}
	h.life, h.end = context.WithCancel(context.Background())
	h.openStandardStreams()
	h.entropy = rand.Reader
	if config.Seed != nil {
		var key [32]byte
		binary.LittleEndian.PutUint64(key[:], *config.Seed)
		h.entropy = seeded.NewChaCha8(key)
		h.descriptors[1].pollFirst, h.descriptors[2].pollFirst = false, false
	}
	return h
}

// Close closes every descriptor and mapping and ends every blocked call.
// Child processes live on, as they do when any other program exits.
func (h *Host) Close() {
	h.end()
	h.mu.Lock()
	for fd, d := range h.descriptors {
		if d != nil {
			_ = h.remove(FD(fd), d) // nobody is left to hear of a failure
		}
	}
	h.unmapAll()
	for sig := range h.caught {
		h.releaseSignal(sig)
	}
	h.mu.Unlock()
	for _, s := range h.sinks {
		s.close()
	}
}

// Now returns the time of day.
func (h *Host) Now() time.Time { return time.Now() }

// Nanotime returns the nanoseconds since the host was made, on a monotonic clock.
func (h *Host) Nanotime() int64 { return int64(time.Since(h.started)) }

// Environ returns the program's environment as NAME=value.
func (h *Host) Environ() []string { return slices.Clone(h.config.Env) }

// LookupEnv returns the value of one variable of the program's environment.
func (h *Host) LookupEnv(name string) (string, bool) {
	for _, entry := range h.config.Env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}
