package host

// A program reads a mapped file without a call, so the journal cannot see it do so. A replay is
// faithful all the same while the file stays as it was. So under a journal a read-only mapping
// stays in place for as long as the past can be visited, a recording holds its bytes, and the file is
// watched for changes. What the program itself writes to a mapping cannot be undone.

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/journal"
)

const (
	// largestRecordedMapping bounds what one entry holds.
	largestRecordedMapping = 256 << 20
	// mostKeptMappings leaves the program most of the mappings that Linux allows a process.
	mostKeptMappings = 4096
)

type mappedFile struct {
	path     string
	info     FileInfo // when it was last seen
	address  uintptr
	writable bool
	// made and dropped are offsets in the journal; dropped is zero while the program has the mapping.
	made, dropped int64
}

// Map maps part of a file, with the protection and flags of mmap(2), and returns its address.
func (h *Host) Map(fd FD, offset int64, length, protection, flags int) (address uintptr, err error) {
	f := &mappedFile{path: strings.TrimPrefix(h.ledger.Describe(fd), "file "), writable: protection&unix.PROT_WRITE != 0}
	replayed := h.replaying()
	if h.logging() && !replayed {
		if f.writable {
			h.unrepeatable(f.whyWritable())
		} else if length > largestRecordedMapping {
			h.journal.EndRecording(fmt.Sprintf("the program maps more than %d MiB of %s at once", largestRecordedMapping>>20, f.path))
		}
	}
	var content []byte
	err = h.pass(call{callMap, "Map", acts, fd, ""},
		func(d *direct) (err error) {
			address, err = d.Map(fd, offset, length, protection, flags)
			if err == nil && h.journal.Recording() {
				content = d.mapping(address)
			}
			return err
		},
		func(c *journal.Coder) { address, content = codeValue(c, address), c.Bytes(content) })
	if err == nil && h.journal == nil { // A journal may come later.
		f.address = address
		f.info, _ = h.direct.Stat(Opened(fd)) // it is open
		h.mapped = append(h.mapped, f)
	}
	if err != nil || !h.logging() {
		return address, err
	}
	f.made = h.journal.Cursor().Offset()
	i := slices.IndexFunc(h.mapped, func(kept *mappedFile) bool { return kept.made == f.made })
	if i >= 0 {
		return h.mapped[i].address, nil
	}
	f.address = address
	if !replayed {
		f.info, _ = h.direct.Stat(Opened(fd)) // it is open
	} else {
		f.address, err = h.direct.mapCopy(address, content)
	}
	if replayed && (err != nil || len(content) != length) {
		h.journal.Diverge("the mapped part of %s is not to be had", f.path)
	}
	h.mapped = append(h.mapped, f)
	return f.address, nil
}

func (f *mappedFile) whyWritable() string { return "the program has mapped " + f.path + " for writing" }

// Unmap removes the mapping that starts at address.
func (h *Host) Unmap(address uintptr) error {
	if h.journal == nil {
		h.mapped = slices.DeleteFunc(h.mapped, func(f *mappedFile) bool { return f.address == address })
		return h.direct.Unmap(address)
	}
	replayed := h.replaying()
	_ = h.order(call{callUnmap, "Unmap", looks, noFD, ""}, func(*direct) error { return nil })
	if replayed || h.isSealed() {
		return nil
	}
	kept := 0
	for _, f := range h.mapped {
		if f.address == address {
			f.dropped = h.journal.Cursor().Offset()
			if f.writable {
				h.unrepeatable(f.whyWritable())
			}
		}
		if f.dropped != 0 {
			kept++
		}
	}
	if kept > mostKeptMappings {
		h.unrepeatable(fmt.Sprintf("the program has mapped and unmapped more than %d files", mostKeptMappings))
	}
	h.release(func(f *mappedFile) bool {
		return f.dropped != 0 && (f.writable || kept > mostKeptMappings || f.dropped <= h.journal.Oldest())
	})
	return nil
}

func (h *Host) release(unwanted func(*mappedFile) bool) {
	h.mapped = slices.DeleteFunc(h.mapped, func(f *mappedFile) bool { return unwanted(f) && h.direct.Unmap(f.address) == nil })
}

// detachMappings lets the program's mappings outlast a journal, and ends those kept only for its past.
func (h *Host) detachMappings() {
	h.release(func(f *mappedFile) bool { return f.dropped != 0 })
	for _, f := range h.mapped {
		f.made = 0
	}
}

// forgetMappingsFrom undoes what was mapped and unmapped after an offset in the journal.
func (h *Host) forgetMappingsFrom(offset int64) {
	h.release(func(f *mappedFile) bool { return f.made > offset })
	for _, f := range h.mapped {
		if f.dropped > offset {
			f.dropped = 0
		}
	}
}

// fileChanged notes that the program has written to an open file.
func (h *Host) fileChanged(fd FD) {
	if len(h.mapped) == 0 || h.replaying() || h.isSealed() {
		return
	}
	a := h.ledger.find(fd)
	for _, f := range h.mapped {
		if f.info.Dev == a.Device && f.info.Ino == a.Inode {
			f.info, _ = h.direct.Stat(Opened(fd)) // it is open
			h.unrepeatable(f.whyChanged())
		}
	}
	h.release(func(f *mappedFile) bool { return f.dropped != 0 && f.info.Dev == a.Device && f.info.Ino == a.Inode })
}

func (f *mappedFile) whyChanged() string { return "the mapped file " + f.path + " has changed" }

// Instability says why the mapped files may not be as they were at the last call, or is empty.
func (h *Host) Instability() (reason string) {
	if len(h.mapped) == 0 || h.journal == nil || h.isSealed() {
		return ""
	}
	for _, f := range h.mapped {
		if f.writable {
			return f.whyWritable()
		}
		// A file that has been removed or replaced stays mapped as it was.
		now, err := h.direct.Stat(At(f.path))
		if err == nil && now.Dev == f.info.Dev && now.Ino == f.info.Ino && (now.Mtime != f.info.Mtime || now.Size != f.info.Size) {
			reason = f.whyChanged()
			if !h.replaying() {
				f.info = now
			}
		}
	}
	return reason
}
