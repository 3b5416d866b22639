package host

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (h *direct) Map(fd FD, offset int64, length, protection, flags int) (uintptr, error) {
	return query(h, fd, func(d *descriptor) (uintptr, error) {
		start, err := unix.MmapPtr(d.kernel, offset, nil, uintptr(length), protection, flags)
		if err != nil {
			return 0, err
		}
		h.mappings[uintptr(start)] = unsafe.Slice((*byte)(start), length)
		return uintptr(start), nil
	})
}

// mapCopy maps bytes that are no file's, at an address if that is free.
func (h *direct) mapCopy(address uintptr, content []byte) (uintptr, error) {
	start, err := unix.MmapPtr(-1, 0, unsafe.Add(nil, address), uintptr(len(content)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return 0, err
	}
	mapped := unsafe.Slice((*byte)(start), len(content))
	copy(mapped, content)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.mappings[addressOf(mapped)] = mapped
	return addressOf(mapped), nil
}

func (h *direct) mapping(address uintptr) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.mappings[address]
}

func unmap(mapped []byte) error {
	return unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(mapped)), uintptr(len(mapped)))
}

func (h *direct) Unmap(address uintptr) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	mapped := h.mappings[address]
	delete(h.mappings, address)
	return unmap(mapped)
}

func (h *direct) unmapAll() {
	for _, mapped := range h.mappings {
		_ = unmap(mapped)
	}
	clear(h.mappings)
}

func (h *direct) SyncMapped(pages []byte) error { return unix.Msync(pages, unix.MS_SYNC) }

func (h *direct) AdviseMapped(pages []byte, advice int) error { return unix.Madvise(pages, advice) }

func (h *direct) IsResident(pages []byte) (bool, error) {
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
