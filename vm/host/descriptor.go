package host

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// FD is a descriptor as the program knows it. Each host numbers its own, lowest
// free first, so the numbers do not depend on what else runs in this process.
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
	sink      *sink
	random    bool     // reading it takes the host's entropy
	process   PID      // the child at the other end of a pipe
	entries   []string // names read from a directory and not yet handed out
	watches   map[*watch]struct{}
}

// add enters d in the table. The caller holds h.mu.
func (h *direct) add(d *descriptor) (FD, error) {
	if h.life.Err() != nil {
		_ = unix.Close(d.kernel)
		return -1, ErrClosed
	}
	fd := h.lowestFree
	for int(fd) < len(h.descriptors) && h.descriptors[fd] != nil {
		fd++
	}
	if int(fd) == len(h.descriptors) {
		h.descriptors = append(h.descriptors, nil)
	}
	h.install(fd, d)
	h.lowestFree = fd + 1
	return fd, nil
}

func (h *direct) install(fd FD, d *descriptor) {
	h.serial++
	h.descriptors[fd], d.serial = d, h.serial
	h.touch(fd)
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

func (h *direct) remove(fd FD, d *descriptor) error {
	d.endWatches()
	h.touch(fd)
	h.descriptors[fd] = nil
	if h.lowestFree = min(h.lowestFree, fd); d.kernel < 0 {
		return nil
	}
	return unix.Close(d.kernel)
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
	if d := h.find(fd); d != nil {
		return d.kernel
	}
	return -1
}

// query runs a call that does not block on fd, which stays open meanwhile.
func query[T any](h *direct, fd FD, call func(*descriptor) (T, error)) (result T, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.find(fd)
	if d == nil {
		return result, unix.EBADF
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
		if result, err := call(); !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}

func (h *direct) CloseFD(fd FD) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.find(fd)
	if d == nil {
		return unix.EBADF
	}
	return h.remove(fd, d)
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

func (h *direct) Dup2(source, target FD) error {
	return h.apply(target, func(old *descriptor) error {
		d := h.find(source)
		if d == nil {
			return unix.EBADF
		}
		if d == old {
			return nil
		}
		if err := unix.Dup3(d.kernel, old.kernel, unix.O_CLOEXEC); err != nil {
			return err
		}
		old.endWatches()
		h.install(target, d.twin(old.kernel))
		return nil
	})
}

func (h *direct) Sever(fd FD) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|privateSocket, 0)
	if err != nil {
		return err
	}
	_ = unix.Close(pair[1])
	defer func() { _ = unix.Close(pair[0]) }()
	return h.apply(fd, func(d *descriptor) error {
		d.endWatches()
		*d = descriptor{kernel: d.kernel, name: "closed channel", blocking: d.blocking}
		if h.install(fd, d); d.kernel < 0 {
			return nil
		}
		return unix.Dup3(pair[0], d.kernel, unix.O_CLOEXEC)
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
	return &descriptor{kernel: kernel, name: d.name, blocking: d.blocking, pollFirst: d.pollFirst, sink: d.sink, process: d.process, stream: d.stream}
}

func dupKernel(kernel int) (int, error) {
	const firstAfterStandardStreams = 3
	return unix.FcntlInt(uintptr(kernel), unix.F_DUPFD_CLOEXEC, firstAfterStandardStreams)
}

// mayBlock reports whether a transfer on a kernel descriptor can wait for somebody else.
func mayBlock(kernel int) bool {
	kind := fileKind(kernel)
	return kind == unix.S_IFIFO || kind == unix.S_IFCHR || kind == unix.S_IFSOCK
}

func fileKind(kernel int) uint32 {
	var stat unix.Stat_t
	if unix.Fstat(kernel, &stat) != nil {
		return 0
	}
	return stat.Mode & unix.S_IFMT
}
