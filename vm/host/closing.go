package host

import (
	"cmp"

	"golang.org/x/sys/unix"
)

func (h *direct) CloseFD(fd FD) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.resolve(fd)
	if d == nil {
		return unix.EBADF
	}
	return h.remove(fd, d)
}

// remove closes a descriptor. The caller holds h.mu.
func (h *direct) remove(fd FD, d *descriptor) error {
	h.touch(fd)
	h.descriptors[fd] = nil
	h.lowestFree = max(min(h.lowestFree, fd), firstSeededFD)
	return h.letGo(d, func() error { return unix.Close(d.kernel) })
}

func (h *direct) Dup2(source, target FD) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.resolve(source)
	old := h.resolve(target)
	if d == nil || old == nil || d.kernel < 0 || old.kernel < 0 {
		return unix.EBADF
	}
	if d == old {
		return nil
	}
	return h.replace(target, old, d.kernel, d.twin(old.kernel))
}

func (h *direct) Sever(fd FD) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	old := h.resolve(fd)
	if old == nil {
		return unix.EBADF
	}
	return h.replace(fd, old, h.severed, &descriptor{kernel: old.kernel, name: "closed channel", blocking: old.blocking})
}

// newSeveredSocket returns a socket whose other end is closed, or -1. A host makes one at its start,
// so that a program that has run out of descriptors can still close some.
func newSeveredSocket() int {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|privateSocket, 0)
	if err != nil {
		return -1
	}
	_ = unix.Close(pair[1])
	return pair[0]
}

// replace makes fd refer to what the kernel's source does. The caller holds h.mu.
func (h *direct) replace(fd FD, old *descriptor, source int, fresh *descriptor) error {
	h.install(fd, fresh)
	if old.owned != nil {
		withKernelNumber(old.owned, func(own int) { _ = unix.Dup3(source, own, 0) }) // at worst, it stays open
	}
	return h.letGo(old, func() error { return unix.Dup3(source, old.kernel, unix.O_CLOEXEC) })
}

// letGo ends the use of d, and has drop give up the kernel's descriptor. The last close of a
// lingering socket blocks, whatever its mode. That is left to a goroutine, and reported as ErrWouldBlock.
func (h *direct) letGo(d *descriptor, drop func() error) error {
	d.endWatches()
	if d.kernel < 0 {
		return nil
	}
	h.poller.forget(d)
	if !d.lingers() {
		return drop()
	}
	last, err := dupKernel(d.kernel)
	if err != nil {
		return drop()
	}
	err = drop()
	closed := make(chan struct{})
	h.lingering = closed
	go func() {
		defer close(closed)
		_ = unix.Close(last) // a socket's close reports nothing
	}()
	return cmp.Or(err, ErrWouldBlock)
}

func (d *descriptor) lingers() bool {
	if d.name != "" && !d.fromC {
		return false
	}
	linger, err := unix.GetsockoptLinger(d.kernel, unix.SOL_SOCKET, unix.SO_LINGER)
	return err == nil && linger.Onoff != 0 && linger.Linger != 0
}

// lingerWait returns a function that blocks until the latest lingering close has ended.
func (h *direct) lingerWait() func() Answer {
	h.mu.Lock()
	defer h.mu.Unlock()
	closed := h.lingering
	return func() Answer {
		if closed != nil {
			<-closed
		}
		return Answer{}
	}
}
