// Package host is the one boundary through which the outside world reaches a
// machine: time, entropy, files, sockets, processes and signals. It is not
// offered as API.
//
// Plain data goes in and out and nothing here knows Java. Failed system calls
// are reported as their unix.Errno, beside a result that is zero.
//
// No method blocks. One that would, on a descriptor in blocking mode,
// returns ErrWouldBlock; the caller then starts a Watch, and tries again when
// its Answer arrives. So data moves only while the caller's thread runs, never
// behind its back, and a blocked thread costs no thread of the operating system.
//
// There are two layers. A direct really does things. A Host passes each of the
// program's calls to one and logs the result in a journal or, in a replay,
// takes the result from there. What a debugger may ask is in the Ledger, which
// never touches the journal. A Host belongs to its machine's goroutine.
package host

import (
	"errors"
	"io"
	"os"

	"example.com/vmdbg/vm/journal"
)

var (
	// ErrWouldBlock reports that a call in blocking mode cannot finish yet.
	ErrWouldBlock = errors.New("call would block")
	// ErrClosed reports that the host was closed before or during a call.
	ErrClosed = errors.New("host is closed")

	errRefused = errors.New("a replay may not touch the outside world")
)

// Config says how a program is connected to the world.
type Config struct {
	// Stdin, Stdout and Stderr become descriptors 0, 1 and 2. An *os.File is
	// used as it is, so that a terminal stays one; nil means the null device.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Env is the program's environment as NAME=value; nil means this process's.
	Env []string
	// Command, unless nil, is what this process seems to have been started with, so that a program
	// that starts itself again gets a java.
	Command []string
	// OwnsSignals gives the program the signals sent to this process, once it
	// catches them. Without it, the program sees only those from RaiseSignal.
	OwnsSignals bool
	// OwnedFiles are those of the three streams that nothing else in this process needs. When the
	// program closes one, it is closed for the process too, so that the other end learns of it.
	OwnedFiles []*os.File
	// OnSignal, if set, hears of each such signal before the program does.
	OnSignal func(Signal)
	// Seed, unless nil, fixes the entropy. It also makes a write to Stdout or
	// Stderr wait in the kernel, so that a slow reader cannot change the schedule.
	Seed *uint64
}

// Host is one machine's view of the world. Many can live in one process.
type Host struct {
	direct *direct
	// sealed stands in for direct where nothing outside may change: in a detour, and once a replayed
	// recording has been left. It is made when it is first needed.
	sealed *direct
	ledger *Ledger
	// skew keeps the monotonic clock from going back when a recording is left.
	skew int64

	journal      *journal.Journal
	unrepeatable func(reason string)
	mapped       []*mappedFile
	copies       [2]io.Writer // of standard output and standard error; see CopyOutput
	mailbox
	tools toolRequests
}

// New returns a host with descriptors 0, 1 and 2 open.
func New(config Config) *Host {
	h := &Host{ledger: &Ledger{}, unrepeatable: func(string) {}}
	h.mailbox.init()
	h.direct = newDirect(config, h.signalled)
	h.direct.openStandardStreams()
	return h
}

// A Connection is what a Host knows of its machine.
type Connection struct {
	Journal *journal.Journal // nil for none
	Ticks   func() int64
	// Unrepeatable hears of what the journal cannot hold.
	Unrepeatable func(reason string)
}

// Attach comes before the program's first call, and again whenever the journal changes.
func (h *Host) Attach(c Connection) {
	h.detachMappings()
	h.journal = c.Journal
	h.unrepeatable = c.Unrepeatable
	if h.journal != nil {
		h.journal.Connect(h, c.Ticks)
	}
}

// Ledger is the part of the host that a checkpoint must save.
func (h *Host) Ledger() *Ledger { return h.ledger }

// Close closes every descriptor and mapping and ends every wait.
// Child processes live on, as they do when any other program exits.
func (h *Host) Close() {
	h.DetourEnded()
	h.direct.close()
}
