package snapshot

import (
	"bytes"

	"example.com/vmdbg/vm/memory"
)

// Changes are found by comparing. The kernel's ways to track writes are for a whole process, and
// one process runs many machines.
const pageBytes = 16 << 10

// A page never changes. The last of a span may be short, and nil stands for zeros.
type page struct {
	data  []byte
	users int32
}

type savedSpan struct {
	memory.Span
	pages []*page
}

func pageOf(span memory.Span, i int) []byte {
	return (span.Start + memory.Addr(i*pageBytes)).Bytes(min(pageBytes, span.Size-i*pageBytes))
}

func isZero(data []byte) bool { return data[0] == 0 && bytes.Equal(data[1:], data[:len(data)-1]) }

func (k *Keeper) saveSpans(spans []memory.Span) []savedSpan {
	saved := make([]savedSpan, len(spans))
	for n, span := range spans {
		pages := make([]*page, (span.Size+pageBytes-1)/pageBytes)
		copy(pages, k.pages[span.Start])
		for i, p := range pages {
			live := pageOf(span, i)
			if p == nil || !bytes.Equal(p.data, live) {
				if pages[i] = nil; isZero(live) {
					continue
				}
				p = &page{data: bytes.Clone(live)}
			}
			if pages[i], p.users = p, p.users+1; p.users == 1 {
				k.size += int64(len(p.data))
			}
		}
		k.size += wordBytes * int64(len(pages))
		saved[n], k.pages[span.Start] = savedSpan{span, pages}, pages
	}
	return saved
}

func (k *Keeper) restoreSpans(saved []savedSpan, current []memory.Span) {
	sizes := map[memory.Addr]int{}
	for _, span := range saved {
		for i, p := range span.pages {
			if live := pageOf(span.Span, i); p != nil {
				copy(live, p.data)
			} else if !isZero(live) { // reading leaves an untouched page without memory
				clear(live)
			}
		}
		k.pages[span.Start], sizes[span.Start] = span.pages, span.Size
	}
	for _, span := range current {
		if kept := sizes[span.Start]; span.Size > kept && !span.Scratch {
			memory.Zero(span.Start+memory.Addr(kept), span.Size-kept)
		}
	}
}

func (k *Keeper) releaseSpans(saved []savedSpan) {
	for _, span := range saved {
		k.size -= wordBytes * int64(len(span.pages))
		for _, p := range span.pages {
			if p == nil {
				continue
			}
			if p.users--; p.users == 0 {
				k.size -= int64(len(p.data))
			}
		}
	}
}
