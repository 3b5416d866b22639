package snapshot

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

const (
	// Changes are found by comparing, where a writeTracker cannot rule them out.
	pageBytes = 16 << 10
	slabBytes = 16 << 20
)

// A page never changes while it has users. The last of a span may be short, and nil stands for zeros.
type page struct {
	data  []byte
	users int32
}

type savedSpan struct {
	memory.Span
	pages []*page
}

// A pageStore keeps pages outside Go's heap, which would grow to twice their size between its collections.
type pageStore struct {
	slabs [][]byte
	fresh []byte // the rest of the last slab
	free  []*page
	bytes int64
	// latest is what each span held at the latest Save or Restore.
	latest []savedSpan
	writes writeTracker
}

func (s *pageStore) newPage(contents []byte) *page {
	if len(s.free) == 0 {
		if len(s.fresh) == 0 {
			s.addSlab()
		}
		s.free = append(s.free, &page{data: s.fresh[:pageBytes:pageBytes]})
		s.fresh = s.fresh[pageBytes:]
	}
	p := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	s.bytes = s.bytes + pageBytes
	p.data = append(p.data[:0], contents...)
	return p
}

func (s *pageStore) addSlab() {
	slab, err := unix.Mmap(-1, 0, slabBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		panic(memory.LimitError(fmt.Sprintf("there is no memory for a checkpoint: %v", err)))
	}
	_ = unix.Madvise(slab, unix.MADV_HUGEPAGE) // only advice
	s.slabs = append(s.slabs, slab)
	s.fresh = slab
}

func (s *pageStore) close() error {
	err := s.writes.close()
	for _, slab := range s.slabs {
		err = errors.Join(err, unix.Munmap(slab))
	}
	*s = pageStore{}
	return err
}

// use changes the number of users of all pages in some spans.
func (s *pageStore) use(spans []savedSpan, change int32) {
	for _, span := range spans {
		s.bytes += int64(change) * wordBytes * int64(len(span.pages))
		for _, p := range span.pages {
			if p == nil {
				continue
			}
			p.users += change
			if p.users == 0 {
				s.free = append(s.free, p)
				s.bytes = s.bytes - pageBytes
			}
		}
	}
}

func (s *pageStore) setLatest(spans []savedSpan) {
	s.use(spans, 1)
	s.use(s.latest, -1)
	s.latest = spans
}

func spanAt(spans []savedSpan, start memory.Addr) savedSpan {
	for _, span := range spans {
		if span.Start == start && span.Size > 0 {
			return span
		}
	}
	return savedSpan{}
}

func pageOf(span memory.Span, i int) []byte {
	return (span.Start + memory.Addr(i*pageBytes)).Bytes(min(pageBytes, span.Size-i*pageBytes))
}

func isZero(data []byte) bool { return data[0] == 0 && bytes.Equal(data[1:], data[:len(data)-1]) }

// unchanged says which of a span's pages are known to be as they are in latest. It may be shorter than the span.
func (s *pageStore) unchanged(span memory.Span, latest savedSpan) []bool {
	unwritten := s.writes.takeUnwritten(span)
	return unwritten[:min(len(unwritten), latest.Size/pageBytes)]
}

func (s *pageStore) save(spans []memory.Span) []savedSpan {
	saved := make([]savedSpan, len(spans))
	for n, span := range spans {
		pages := make([]*page, (span.Size+pageBytes-1)/pageBytes)
		latest := spanAt(s.latest, span.Start)
		unchanged := s.unchanged(span, latest)
		copy(pages, latest.pages)
		for i, p := range pages {
			live := pageOf(span, i)
			switch {
			case i < len(unchanged) && unchanged[i]:
			case p != nil && bytes.Equal(p.data, live):
			case isZero(live):
				pages[i] = nil
			default:
				pages[i] = s.newPage(live)
			}
		}
		saved[n] = savedSpan{span, pages}
	}
	s.use(saved, 1)
	s.setLatest(saved)
	return saved
}

func (s *pageStore) restore(saved []savedSpan, current []memory.Span) {
	for _, span := range saved {
		latest := spanAt(s.latest, span.Start)
		unchanged := s.unchanged(span.Span, latest)
		for i, p := range span.pages {
			live := pageOf(span.Span, i)
			switch {
			case i < len(unchanged) && unchanged[i] && p == latest.pages[i]:
			case p != nil:
				copy(live, p.data)
			case !isZero(live): // Reading leaves an untouched page without memory.
				clear(live)
			}
		}
		s.writes.takeUnwritten(span.Span) // What has just been written is what latest will hold.
	}
	for _, span := range current {
		if kept := spanAt(saved, span.Start).Size; span.Size > kept && !span.Scratch {
			memory.Zero(span.Start+memory.Addr(kept), span.Size-kept)
		}
	}
	s.setLatest(saved)
}
