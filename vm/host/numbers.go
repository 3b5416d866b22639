package host

// A descriptor's number is the kernel's, so that it means the same to C code and under /proc/self/fd.
// It is another only where the kernel's will not do and the one that would is taken:
//
//   - Under a seed, numbers must not depend on what else this process has open, since the program hashes
//     them. They are given out in order from firstSeededFD, and the kernel's descriptor is moved there.
//   - A file that is opened again after going back must have the number that it had.
//   - 0, 1 and 2 are the program's streams, which need not be this process's.

import "golang.org/x/sys/unix"

// firstSeededFD lies above vmdbg's own descriptors. It lies below 64, where the kernel first grows
// its table, which stalls a process with threads for milliseconds.
const firstSeededFD FD = 32

// chooseNumber finds the number for a new descriptor. The caller holds h.mu.
func (h *direct) chooseNumber(d *descriptor) FD {
	fd := FD(d.kernel)
	former := h.find(fd)
	if former != nil && former.kernel == d.kernel { // C code has closed it
		former.endWatches()
		h.descriptors[fd] = nil
	}
	if h.config.Seed != nil {
		for h.find(h.lowestFree) != nil {
			h.lowestFree++
		}
		fd = h.lowestFree
	}
	for {
		for h.find(fd) != nil {
			fd++
		}
		next := d.moveTo(fd)
		if next == fd || !h.sharedWithC {
			return fd
		}
		fd = next
	}
}

// moveTo makes fd the kernel's number for d. If that is taken, it returns the next that is free.
func (d *descriptor) moveTo(fd FD) FD {
	if d.kernel == int(fd) {
		return fd
	}
	spare, err := unix.FcntlInt(uintptr(d.kernel), unix.F_DUPFD_CLOEXEC, int(fd))
	if err != nil {
		return fd // there is none below the limit
	}
	next := FD(spare)
	if next == fd {
		spare, d.kernel = d.kernel, spare
	}
	_ = unix.Close(spare)
	return next
}

// ShareDescriptors comes before C code joins the program. From then on the program may use
// descriptors that C has opened, and C finds the program's in the mode that the program has set.
// It leaves the journal alone.
func (h *Host) ShareDescriptors() {
	d := h.direct
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sharedWithC = true
	for _, open := range d.descriptors {
		if open != nil {
			open.shareMode()
		}
	}
}

// shareMode gives the kernel the program's mode, where only the host has kept it so far.
func (d *descriptor) shareMode() {
	if d.isPrivate() && !d.modeInKernel {
		d.modeInKernel = unix.SetNonblock(d.kernel, !d.blocking) == nil
	}
}

// suspendBlocking keeps one call from blocking on a descriptor whose mode is in the kernel.
func (d *descriptor) suspendBlocking() {
	flags, _ := unix.FcntlInt(uintptr(d.kernel), unix.F_GETFL, 0) // the call itself will meet any error
	d.blocking = flags&unix.O_NONBLOCK == 0
	_ = unix.SetNonblock(d.kernel, true)
}

func (d *descriptor) resumeBlocking() { _ = unix.SetNonblock(d.kernel, !d.blocking) }

// resolve is find for a number that comes from the program, which may have it from C code.
func (h *direct) resolve(fd FD) *descriptor {
	d := h.find(fd)
	if d != nil || !h.sharedWithC || fd < 0 || !isOpen(int(fd)) {
		return d
	}
	d = &descriptor{kernel: int(fd), name: "a descriptor of C's", fromC: true, modeInKernel: true}
	h.install(fd, d)
	return d
}

func isOpen(kernel int) bool {
	_, err := unix.FcntlInt(uintptr(kernel), unix.F_GETFD, 0)
	return err == nil
}
