package snapshot

import (
	"bytes"
	"errors"

	"example.com/vmdbg/vm/memory"
)

// pageBytes is the unit in which changes are found: by comparing, where a writeTracker cannot rule them out.
const pageBytes = 16 << 10

// A page never changes while it has users. The last of a span may be short, and nil stands for zeros.
type page struct {
	data  []byte
	users int32
}

func (p *page) holds(data []byte) bool { return p != nil && bytes.Equal(p.data, data) }

type savedSpan struct {
	memory.Span
	pages []*page
}

// A pageStore keeps pages outside Go's heap, which would grow to twice their size between its collections.
type pageStore struct {
	slabs slabs
	free  []*page
	bytes int64
	// latest is what each span held at the latest Save or Restore.
	latest []savedSpan
	writes writeTracker
}

func (s *pageStore) newPage(contents []byte) *page {
	if len(s.free) == 0 {
		s.free = append(s.free, &page{data: s.slabs.take(pageBytes)})
	}
	p := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	s.bytes += pageBytes
	p.data = append(p.data[:0], contents...)
	return p
}

func (s *pageStore) close() error {
	err := errors.Join(s.writes.close(), s.slabs.close())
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
				s.bytes -= pageBytes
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

func (s *pageStore) save(spans []memory.Span, alike []savedSpan) []savedSpan {
	saved := make([]savedSpan, len(spans))
	before := s.bytes
	for n, span := range spans {
		pages := make([]*page, (span.Size+pageBytes-1)/pageBytes)
		latest := spanAt(s.latest, span.Start)
		unchanged := s.unchanged(span, latest)
		other := spanAt(alike, span.Start).pages
		copy(pages, latest.pages)
		for i, p := range pages {
			live := pageOf(span, i)
			switch {
			case i < len(unchanged) && unchanged[i]:
			case p.holds(live):
			case i < len(other) && other[i].holds(live):
				pages[i] = other[i]
			case isZero(live):
				pages[i] = nil
			default:
				pages[i] = s.newPage(live)
			}
		}
		saved[n] = savedSpan{span, pages}
	}
	s.slabs.prepare(int(s.bytes-before) - len(s.free)*pageBytes) // The next is likely to need as much.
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
