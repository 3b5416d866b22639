package host

// C code in the process reaches the outside world by itself. These calls keep its view and the
// program's in step. None is journalled, since no run can be replayed past C.

import (
	"os"

	"golang.org/x/sys/unix"
)

// ShareEnvironment makes the program's environment, and so its children's, the one that read returns.
func (h *Host) ShareEnvironment(read func() []string) { h.direct.sharedEnvironment = read }

func (h *direct) environment() []string {
	if h.sharedEnvironment != nil {
		return h.sharedEnvironment()
	}
	return h.config.Env
}

// Catches reports whether the program has asked for a signal.
func (h *Host) Catches(sig Signal) bool {
	h.direct.mu.Lock()
	defer h.direct.mu.Unlock()
	_, caught := h.direct.caught[sig]
	return caught
}

// VacateOutput moves os.Stdout and os.Stderr to other descriptors, which leaves 1 and 2 to ShareOutput.
// It must come before anything has kept either.
func VacateOutput() (restore func()) {
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout = duplicateFarAbove(stdout)
	os.Stderr = duplicateFarAbove(stderr)
	return func() {
		// These fail only for a stream that was never moved.
		_ = unix.Dup3(int(os.Stdout.Fd()), unix.Stdout, 0)
		_ = unix.Dup3(int(os.Stderr.Fd()), unix.Stderr, 0)
		os.Stdout = stdout
		os.Stderr = stderr
	}
}

// duplicateFarAbove avoids the numbers that a program is likely to get. If it cannot, it returns file.
func duplicateFarAbove(file *os.File) *os.File {
	const lowest = 200
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, lowest)
	if err != nil {
		return file
	}
	return os.NewFile(uintptr(fd), file.Name())
}

// ShareOutput makes the kernel's descriptors 1 and 2 the program's standard output and error, if
// VacateOutput has freed them. It reports whether it has.
func (h *Host) ShareOutput() (shared bool) {
	if os.Stdout.Fd() == uintptr(unix.Stdout) || os.Stderr.Fd() == uintptr(unix.Stderr) {
		return false
	}
	h.direct.mu.Lock()
	defer h.direct.mu.Unlock()
	for _, fd := range []int{unix.Stdout, unix.Stderr} {
		d := h.direct.find(FD(fd))
		if d != nil && d.sink != nil && unix.Dup3(d.kernel, fd, 0) == nil {
			d.sink.share()
			shared = true
		}
	}
	return shared
}

// FlushSharedOutput passes on what C has written so far.
func (h *Host) FlushSharedOutput() {
	for _, s := range h.direct.sinks {
		s.flush()
	}
}
