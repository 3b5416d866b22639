package host

// A program that goes on from its past, for a detour or for good, expects the descriptors that it had
// then. Those that are still open are kept and put back in their places, and files are opened again.
// A connection that has been closed since is lost: its number stays taken, and calls on it fail.

import (
	"io"
	"strings"

	"golang.org/x/sys/unix"
)

// Branched is for the journal.
func (h *Host) Branched() {
	h.forgetMappingsFrom(h.journal.Cursor().Offset())
	if !h.journal.Recorded() {
		h.direct.conform(h.ledger, false)
	}
	h.restartWaits()
}

// DetourEnded is for the journal.
func (h *Host) DetourEnded() {
	if h.sealed != nil {
		h.sealed.close()
		h.sealed = nil
	}
}

func (h *Host) isSealed() bool {
	return h.journal != nil && (h.journal.Detouring() || h.journal.Recorded())
}

// world returns the direct that serves the program's calls now.
func (h *Host) world() *direct {
	if !h.isSealed() {
		return h.direct
	}
	if h.sealed == nil {
		h.sealed = h.direct.seal(h.ledger)
	}
	return h.sealed
}

// seal makes a direct that has the ledger's output streams, and its files for reading only.
func (h *direct) seal(l *Ledger) *direct {
	sealed := newDirect(h.config, func(Signal) {})
	sealed.conform(l, true)
	h.mu.Lock()
	defer h.mu.Unlock()
	for fd, a := range l.descriptors {
		source := h.find(FD(a.Stream - 1))
		if a.Stream > standardIn && source != nil {
			kernel, _ := dupKernel(source.kernel) // without one, the stream is lost
			d := source.twin(kernel)
			d.pollFirst, d.serial, sealed.descriptors[fd] = false, a.Serial, d
		}
	}
	return sealed
}

// conform makes the open descriptors those of a ledger.
func (h *direct) conform(l *Ledger, readOnly bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for fd, d := range h.descriptors {
		if d != nil && d.serial != l.find(FD(fd)).Serial {
			_ = h.remove(FD(fd), d) // the program never had it
		}
	}
	for fd, a := range l.descriptors {
		h.descriptors = reaching(h.descriptors, FD(fd))
		if a.Serial != 0 && h.descriptors[fd] == nil {
			h.descriptors[fd] = a.reopen(readOnly)
			if a.Reopens && !readOnly {
				h.descriptors[fd].moveTo(FD(fd))
			}
		}
		h.serial = max(h.serial, a.Serial)
		if a.Reopens && a.Kind == unix.S_IFREG {
			_, _ = unix.Seek(h.descriptors[fd].kernel, a.position, io.SeekStart) // fails if it is lost
		}
	}
	h.lowestFree = firstSeededFD
	h.changed = nil
}

func (a *account) reopen(readOnly bool) *descriptor {
	d := &descriptor{kernel: -1, serial: a.Serial, name: a.Name, blocking: true}
	path := strings.TrimPrefix(a.Name, "file ")
	if a.Reopens {
		d.path, d.flags, d.random = path, a.Flags, isRandom(path)
		if readOnly {
			d.flags = unix.O_RDONLY
		}
		d.kernel, _ = unix.Open(path, d.flags|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	}
	return d
}

// isLost reports whether fd is open for the program and not in the kernel.
func (h *direct) isLost(fd FD) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.find(fd)
	return d != nil && d.kernel < 0
}
