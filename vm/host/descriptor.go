package host

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// FD is a descriptor as the program knows it. See numbers.go.
type FD int32

// WorkingDir stands for the working directory where a call takes a directory.
const WorkingDir FD = unix.AT_FDCWD

// noFD is the descriptor of a call that has none.
const noFD FD = -1

type descriptor struct {
	// kernel is -1 for one that could not be connected, or brought back from the past.
	kernel int
	serial uint64
	stream standardStream
	// path and flags are those of a regular file that can be opened again.
	path  string
	flags int
	// name describes the descriptor; a socket has none, since its ends change.
	name string
	// blocking is the mode that the program asked for, whatever the kernel's is.
	blocking bool
	// pollFirst marks a pipe or terminal that other processes may share. It has
	// to stay blocking in the kernel, so it is polled before each transfer.
	pollFirst bool
	terminal  bool
	// modeInKernel says that the kernel has the program's mode too, for C code to find it there.
	modeInKernel bool
	fromC        bool     // C code has opened it, and may have closed it since
	owned        *os.File // this process's own descriptor for a stream, if that is closed with the program's
	sink         *sink
	random       bool     // reading it takes the host's entropy
	process      PID      // the child at the other end of a pipe
	entries      []string // names read from a directory and not yet handed out
	watches      map[*watch]Events
	polled       bool // the poller may know it
}

// add enters d in the table. The caller holds h.mu.
func (h *direct) add(d *descriptor) (FD, error) {
	if h.life.Err() != nil {
		_ = unix.Close(d.kernel)
		return -1, ErrClosed
	}
	fd := h.chooseNumber(d)
	if h.sharedWithC {
		d.shareMode()
	}
	h.install(fd, d)
	return fd, nil
}

func (h *direct) install(fd FD, d *descriptor) {
	h.serial++
	d.serial = h.serial
	h.descriptors = reaching(h.descriptors, fd)
	h.descriptors[fd] = d
	h.touch(fd)
}

// reaching lengthens a table until it has a place for fd.
func reaching[T any](table []T, fd FD) []T {
	return append(table, make([]T, max(int(fd)+1-len(table), 0))...)
}

// touch has the ledger's entry for fd renewed. The caller holds h.mu.
func (h *direct) touch(fd FD) {
	if h.find(fd) != nil && !slices.Contains(h.changed, fd) {
		h.changed = append(h.changed, fd)
	}
}

// adopt takes over the result of a system call that made a descriptor.
func (h *direct) adopt(name string, kernel int, err error) (FD, error) {
	if err != nil {
		return -1, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.add(&descriptor{kernel: kernel, name: name, blocking: true})
}

// find returns an open descriptor or nil. The caller holds h.mu.
func (h *direct) find(fd FD) *descriptor {
	if fd < 0 || int(fd) >= len(h.descriptors) {
		return nil
	}
	return h.descriptors[fd]
}

// kernelNumber translates fd for a system call, which will itself refuse the
// -1 that stands for a closed descriptor. The caller holds h.mu.
func (h *direct) kernelNumber(fd FD) int {
	if fd == WorkingDir {
		return unix.AT_FDCWD
	}
	d := h.resolve(fd)
	if d == nil {
		return -1
	}
	return d.kernel
}

// query runs a call that does not block on fd, which stays open meanwhile.
func query[T any](h *direct, fd FD, call func(*descriptor) (T, error)) (result T, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.resolve(fd)
	if d == nil {
		return result, unix.EBADF
	}
	if d.modeInKernel {
		d.suspendBlocking()
		defer d.resumeBlocking()
	}
	result, err = uninterrupted(func() (T, error) { return call(d) })
	if d.blocking && errors.Is(err, unix.EAGAIN) {
		err = ErrWouldBlock
	}
	return result, err
}

// alter is apply for a call that may change a socket's ends.
func (h *direct) alter(fd FD, call func(*descriptor) error) error {
	return h.apply(fd, func(d *descriptor) error {
		h.touch(fd)
		return call(d)
	})
}

// apply is query for a call without a result.
func (h *direct) apply(fd FD, call func(*descriptor) error) error {
	_, err := query(h, fd, func(d *descriptor) (struct{}, error) { return struct{}{}, call(d) })
	return err
}

// uninterrupted repeats a call that one of the Go runtime's signals cut short.
func uninterrupted[T any](call func() (T, error)) (T, error) {
	for {
		result, err := call()
		if !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}

func (h *direct) Dup(fd FD) (FD, error) {
	return query(h, fd, func(d *descriptor) (FD, error) {
		kernel, err := dupKernel(d.kernel)
		if err != nil {
			return -1, err
		}
		return h.add(d.twin(kernel))
	})
}

func (h *direct) SetBlocking(fd FD, blocking bool) error {
	return h.apply(fd, func(d *descriptor) error {
		d.blocking = blocking
		return nil
	})
}

func (h *direct) DescriptorLimit() (uint64, error) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	return limit.Max, err
}

func (d *descriptor) twin(kernel int) *descriptor {
	return &descriptor{
		kernel: kernel, stream: d.stream, name: d.name, sink: d.sink, process: d.process,
		blocking: d.blocking, pollFirst: d.pollFirst, terminal: d.terminal, modeInKernel: d.modeInKernel,
	}
}

// isPrivate reports whether d could block, and has been kept from it because nobody else has it open.
func (d *descriptor) isPrivate() bool {
	return !d.pollFirst && d.stream == notStandard && mayBlock(d.kernel)
}

func dupKernel(kernel int) (int, error) {
	const firstAfterStandardStreams = 3
	return unix.FcntlInt(uintptr(kernel), unix.F_DUPFD_CLOEXEC, firstAfterStandardStreams)
}

// mayBlock reports whether a transfer on a kernel descriptor can wait for somebody else.
func mayBlock(kernel int) bool {
	// The memory devices never wait, apart from the kernel's log. Yet /dev/random never polls as writable.
	const memoryDevices, kernelLog = 1, 11
	var stat unix.Stat_t
	_ = unix.Fstat(kernel, &stat) // a lost descriptor is of no kind
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFIFO, unix.S_IFSOCK:
		return true
	case unix.S_IFCHR:
		return unix.Major(stat.Rdev) != memoryDevices || unix.Minor(stat.Rdev) == kernelLog
	}
	return false
}
