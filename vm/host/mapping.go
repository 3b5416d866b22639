package host

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Map maps part of a file, with the protection and flags of mmap(2), and returns its address.
func (h *Host) Map(fd FD, offset int64, length, protection, flags int) (uintptr, error) {
	return query(h, fd, func(d *descriptor) (uintptr, error) {
		mapped, err := unix.Mmap(d.kernel, offset, length, protection, flags)
		if err != nil {
			return 0, err
		}
		address := addressOf(mapped)
		h.mappings[address] = mapped
		return address, nil
	})
}

// Unmap removes the mapping that starts at address.
func (h *Host) Unmap(address uintptr) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	mapped := h.mappings[address]
	delete(h.mappings, address)
	return unix.Munmap(mapped)
}

func (h *Host) unmapAll() {
	for _, mapped := range h.mappings {
		_ = unix.Munmap(mapped)
	}
	clear(h.mappings)
}

// SyncMapped writes changed pages of a mapping to their file.
func (h *Host) SyncMapped(pages []byte) error { return unix.Msync(pages, unix.MS_SYNC) }

// AdviseMapped tells the kernel how pages will be used, as madvise(2) does.
func (h *Host) AdviseMapped(pages []byte, advice int) error { return unix.Madvise(pages, advice) }

// IsResident reports whether all the pages are in physical memory.
func (h *Host) IsResident(pages []byte) (bool, error) {
	states := make([]byte, len(pages)/os.Getpagesize()+1)
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, addressOf(pages), uintptr(len(pages)), uintptr(unsafe.Pointer(&states[0])))
	if errno != 0 {
		return false, errno
	}
	for page := 0; page*os.Getpagesize() < len(pages); page++ {
		if states[page]&1 == 0 {
			return false, nil
		}
	}
	return true, nil
}

// addressOf is only for mapped memory, which Go's collector neither moves nor frees.
func addressOf(mapped []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(mapped))) }
