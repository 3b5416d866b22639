package host

import "golang.org/x/sys/unix"

// EpollEvent is a descriptor and the epoll(7) conditions that hold for it.
type EpollEvent struct {
	FD     FD
	Events uint32
}

func (h *direct) EpollCreate() (FD, error) {
	kernel, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return h.adopt("selector", kernel, err)
}

func (h *direct) EpollControl(epoll FD, operation int, interest EpollEvent) error {
	return h.apply(epoll, func(d *descriptor) error {
		event := unix.EpollEvent{Events: interest.Events, Fd: int32(interest.FD)}
		return unix.EpollCtl(d.kernel, operation, h.kernelNumber(interest.FD), &event)
	})
}

func (h *direct) EpollEvents(epoll FD, limit int) ([]EpollEvent, error) {
	return query(h, epoll, func(d *descriptor) ([]EpollEvent, error) {
		var batch [256]unix.EpollEvent
		n, err := unix.EpollWait(d.kernel, batch[:min(limit, len(batch))], 0)
		if err != nil {
			return nil, err
		}
		events := make([]EpollEvent, n)
		for i, event := range batch[:n] {
			events[i] = EpollEvent{FD(event.Fd), event.Events}
		}
		return events, nil
	})
}

func (h *direct) EventCounter() (FD, error) {
	kernel, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	return h.adopt("wake-up counter", kernel, err)
}

func (h *direct) InotifyCreate() (FD, error) {
	kernel, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	return h.adopt("file system watcher", kernel, err)
}

func (h *direct) InotifyAdd(fd FD, path string, mask uint32) (int, error) {
	return query(h, fd, func(d *descriptor) (int, error) { return unix.InotifyAddWatch(d.kernel, path, mask) })
}

func (h *direct) InotifyRemove(fd FD, watch int) error {
	return h.apply(fd, func(d *descriptor) error {
		_, err := unix.InotifyRmWatch(d.kernel, uint32(watch))
		return err
	})
}
