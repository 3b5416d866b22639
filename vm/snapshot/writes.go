package snapshot

// Comparing a heap of gigabytes at each checkpoint would take longer than most steps back. So for a
// large span the kernel is asked which pages have been written: it write-protects them through a
// userfaultfd, lifts that by itself at the first write, and reports those pages in a scan. This needs
// Linux 6.7, and a container may forbid it. Without it every page counts as written.
//
// Small spans are always compared, since protection costs a fault for each page and splits huge pages.

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

const (
	// leastTracked is the size from which a span is worth tracking.
	leastTracked = 128 << 20
	// Only whole huge pages are tracked, so that protecting them splits none.
	hugePage = 2 << 20
)

// These come from linux/userfaultfd.h and linux/fs.h.
const (
	uffdUserModeOnly     = 1
	uffdAPI              = 0xaa
	uffdWPUnpopulated    = 1 << 13
	uffdWPAsync          = 1 << 15
	uffdModeWriteProtect = 2
	uffdioAPI            = 0xc018aa3f
	uffdioRegister       = 0xc020aa00

	pagemapScan      = 0xc0606610
	scanProtects     = 1
	scanChecksAsync  = 2
	pageIsWritten    = 1 << 1
	pageIsFileBacked = 1 << 2
	pageIsPresent    = 1 << 3
)

type scanArguments struct {
	size, flags, start, end, reached     uint64
	regions, regionCount, mostPages      uint64
	inverted, allOf, anyOf, reportedMask uint64
}

type scannedRegion struct{ start, end, categories uint64 }

// A writeTracker finds the pages that may have changed. Its zero value is ready.
type writeTracker struct {
	unavailable   bool
	uffd, pagemap int
	regions       []scannedRegion // nil until the descriptors are open
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) (int, error) {
	result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
	if errno != 0 {
		return 0, errno
	}
	return int(result), nil
}

func (w *writeTracker) open() error {
	fd, _, errno := unix.Syscall(unix.SYS_USERFAULTFD, unix.O_CLOEXEC|uffdUserModeOnly, 0, 0)
	if errno != 0 {
		return errno
	}
	w.uffd = int(fd)
	handshake := [3]uint64{uffdAPI, uffdWPAsync | uffdWPUnpopulated}
	_, err := ioctl(w.uffd, uffdioAPI, unsafe.Pointer(&handshake))
	if err == nil {
		w.pagemap, err = unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return errors.Join(err, unix.Close(w.uffd))
	}
	w.regions = make([]scannedRegion, 1024)
	return nil
}

// close also lifts all protection.
func (w *writeTracker) close() error {
	if w.regions == nil {
		return nil
	}
	w.regions = nil
	return errors.Join(unix.Close(w.uffd), unix.Close(w.pagemap))
}

// takeUnwritten says which of a span's pages have not been written since the last call that covered them.
// The result may be shorter than the span, or nil.
func (w *writeTracker) takeUnwritten(span memory.Span) []bool {
	if span.Size < leastTracked || w.unavailable {
		return nil
	}
	unwritten, err := w.scan(span)
	if err != nil {
		w.unavailable = true
		_ = w.close() // Comparing needs nothing of it.
	}
	return unwritten
}

func (w *writeTracker) scan(span memory.Span) ([]bool, error) {
	if w.regions == nil {
		if err := w.open(); err != nil {
			return nil, err
		}
	}
	base := uint64(span.Start)
	start := (base + hugePage - 1) &^ (hugePage - 1)
	end := (base + uint64(span.Size)) &^ (hugePage - 1)
	registration := [4]uint64{start, end - start, uffdModeWriteProtect}
	if _, err := ioctl(w.uffd, uffdioRegister, unsafe.Pointer(&registration)); err != nil {
		return nil, err
	}
	unwritten := make([]bool, (end-base)/pageBytes)
	for i := (start - base + pageBytes - 1) / pageBytes; i < uint64(len(unwritten)); i++ {
		unwritten[i] = true
	}
	// A page that was given back to the system has become zero without a write, so absent pages count too.
	arguments := scanArguments{
		size: uint64(unsafe.Sizeof(scanArguments{})), flags: scanProtects | scanChecksAsync, start: start, end: end,
		regions: uint64(uintptr(unsafe.Pointer(&w.regions[0]))), regionCount: uint64(len(w.regions)),
		inverted: pageIsPresent, anyOf: pageIsWritten | pageIsFileBacked | pageIsPresent, reportedMask: pageIsWritten,
	}
	for arguments.start < end {
		count, err := ioctl(w.pagemap, pagemapScan, unsafe.Pointer(&arguments))
		if err != nil {
			return nil, err
		}
		for _, region := range w.regions[:count] {
			first := (region.start - base) / pageBytes
			last := (region.end - base + pageBytes - 1) / pageBytes
			clear(unwritten[first:min(last, uint64(len(unwritten)))])
		}
		arguments.start = arguments.reached
	}
	return unwritten, nil
}
