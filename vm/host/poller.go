package host

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// A poller serves all the watches of a host with one epoll instance, which Go's poller watches in
// turn. That works for descriptors that must stay blocking, and a wait costs neither a thread nor a
// descriptor. The host's mutex guards it.
type poller struct {
	kernel  int
	file    *os.File // nil until the first watch
	failure error    // why there is no instance
}

func newPoller() poller {
	kernel, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return poller{kernel: kernel, failure: err}
}

// arm asks for one report of what the watches on a descriptor want.
func (p *poller) arm(fd FD, d *descriptor) error {
	event := unix.EpollEvent{Events: unix.EPOLLONESHOT, Fd: int32(fd)}
	for _, events := range d.watches {
		event.Events |= uint32(events)
	}
	d.polled = true
	err := unix.EpollCtl(p.kernel, unix.EPOLL_CTL_MOD, d.kernel, &event)
	if errors.Is(err, unix.ENOENT) {
		return unix.EpollCtl(p.kernel, unix.EPOLL_CTL_ADD, d.kernel, &event)
	}
	return err
}

// forget comes before a close, which the kernel overlooks while a duplicate is open.
func (p *poller) forget(d *descriptor) {
	if d.polled {
		_ = unix.EpollCtl(p.kernel, unix.EPOLL_CTL_DEL, d.kernel, nil) // fails if it could not be added
	}
}

// close must not be called with the host's mutex held, since it waits for dispatch.
func (p *poller) close() {
	if p.file != nil {
		_ = p.file.Close()
	} else {
		_ = unix.Close(p.kernel)
	}
}

// startPolling starts the poller's goroutine, unless it runs. The caller holds h.mu.
func (h *direct) startPolling() error {
	p := &h.poller
	if p.file != nil || p.failure != nil {
		return p.failure
	}
	_ = unix.SetNonblock(p.kernel, true) // makes os.NewFile hand it to Go's poller
	p.file = os.NewFile(uintptr(p.kernel), "poller")
	raw, err := p.file.SyscallConn()
	if err != nil {
		return err
	}
	go func() {
		_ = raw.Read(func(uintptr) bool { // returns when the file is closed
			h.dispatch()
			return false
		})
	}()
	return nil
}

// dispatch ends the watches whose interests are met.
func (h *direct) dispatch() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var batch [64]unix.EpollEvent
	for {
		n, _ := uninterrupted(func() (int, error) { return unix.EpollWait(h.poller.kernel, batch[:], 0) })
		for _, event := range batch[:max(n, 0)] {
			h.report(FD(event.Fd), Events(event.Events))
		}
		if n < len(batch) {
			return
		}
	}
}

func (h *direct) report(fd FD, met Events) {
	d := h.find(fd)
	if d == nil {
		return
	}
	for w, wanted := range d.watches {
		if met&(wanted|unix.POLLERR|unix.POLLHUP) != 0 {
			w.end(errReady)
			delete(d.watches, w)
		}
	}
	if len(d.watches) > 0 && h.poller.arm(fd, d) != nil {
		d.endWatches()
	}
}
