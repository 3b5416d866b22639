package host

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"io"
	seeded "math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A direct makes system calls for one machine. Its methods are safe for concurrent use.
type direct struct {
	config  Config
	started time.Time
	life    context.Context
	end     context.CancelFunc
	deliver func(Signal)
	booted  func() (time.Time, error)
	sinks   []*sink
	entropy io.Reader
	// sharedEnvironment, unless nil, reads the one that C may have changed.
	sharedEnvironment func() []string

	mu          sync.Mutex
	descriptors []*descriptor
	lowestFree  FD // under a seed, no number from firstSeededFD up to this is free
	sharedWithC bool
	poller      poller
	severed     int           // the kernel's socket that Sever puts in a descriptor's place
	lingering   chan struct{} // closed when the latest lingering close has ended
	serial      uint64
	changed     []FD // the descriptors whose entries in the ledger are out of date
	mappings    map[uintptr][]byte
	children    map[PID]*child
	caught      map[Signal]chan os.Signal
}

func newDirect(config Config, deliver func(Signal)) *direct {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	h := &direct{
		config:     config,
		started:    time.Now(),
		deliver:    deliver,
		booted:     sync.OnceValues(readBootTime),
		entropy:    rand.Reader,
		lowestFree: firstSeededFD,
		poller:     newPoller(),
		severed:    newSeveredSocket(),
		mappings:   map[uintptr][]byte{},
		children:   map[PID]*child{},
		caught:     map[Signal]chan os.Signal{},
	}
	h.life, h.end = context.WithCancel(context.Background())
	if config.Seed != nil {
		h.entropy = seededEntropy(0) // the boot is the same for all seeds
	}
	return h
}

func (h *direct) close() {
	if h.life.Err() != nil {
		return
	}
	h.end()
	h.mu.Lock()
	for fd, d := range h.descriptors {
		if d != nil && !d.fromC {
			_ = h.remove(FD(fd), d) // nobody is left to hear of a failure
		}
	}
	h.descriptors = nil
	h.sharedWithC = false
	h.unmapAll()
	for sig := range h.caught {
		h.releaseSignal(sig)
	}
	h.mu.Unlock()
	h.poller.close()
	_ = unix.Close(h.severed)
	for _, s := range h.sinks {
		s.close()
	}
}

// Nanotime returns the nanoseconds since the host was made, on a monotonic clock.
func (h *direct) Nanotime() int64 { return int64(time.Since(h.started)) }

func (h *direct) Environ() []string { return slices.Clone(h.environment()) }

func (h *direct) LookupEnv(name string) (string, bool) {
	for _, entry := range h.environment() {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

func seededEntropy(seed uint64) io.Reader {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	return seeded.NewChaCha8(key)
}

// Reseed makes all further entropy a function of seed. A replay has its entropy from the journal.
func (h *Host) Reseed(seed uint64) {
	if !h.journal.Replaying() {
		h.direct.entropy = seededEntropy(seed)
	}
}
