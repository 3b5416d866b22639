package host

import (
	"io"
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// A Mark is what a host had open at one time.
type Mark struct {
	descriptors []*descriptor
	offsets     map[*descriptor]int64
	mappings    []uintptr
	caught      int
}

// Mark notes what is open, for Rewind.
func (h *Host) Mark() Mark { return h.direct.mark() }

func (h *direct) mark() Mark {
	h.mu.Lock()
	defer h.mu.Unlock()
	mark := Mark{slices.Clone(h.descriptors), map[*descriptor]int64{}, slices.Sorted(maps.Keys(h.mappings)), len(h.caught)}
	for _, d := range h.descriptors {
		if d == nil {
			continue
		}
		if offset, err := unix.Seek(d.kernel, 0, io.SeekCurrent); err == nil {
			mark.offsets[d] = offset
		}
	}
	return mark
}

// Rewind closes what has been opened since a mark and puts the other files back at their offsets, so
// that a program can run again from there. It reports false if more has changed than that undoes.
func (h *Host) Rewind(mark Mark) bool { return h.direct.rewind(mark) }

func (h *direct) rewind(mark Mark) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.children) > 0 || len(h.caught) != mark.caught || !slices.Equal(slices.Sorted(maps.Keys(h.mappings)), mark.mappings) {
		return false
	}
	for fd, d := range h.descriptors {
		kept := fd < len(mark.descriptors) && mark.descriptors[fd] != nil
		switch offset, seekable := mark.offsets[d]; {
		case kept && d != mark.descriptors[fd]:
			return false
		case seekable:
			if _, err := unix.Seek(d.kernel, offset, io.SeekStart); err != nil {
				return false
			}
		case !kept && d != nil:
			_ = h.remove(FD(fd), d) // the run that could have heard of a failure is over
		}
	}
	return true
}
