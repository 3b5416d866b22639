package journal

import (
	"slices"
	"sort"
)

const chunkSize = 64 << 10

// A chunk holds whole entries, so that each can be read in place.
type chunk struct {
	start int64
	data  []byte
	owned int64 // the memory that it takes, which is none if it belongs to a Recording
}

func (c *chunk) end() int64 { return c.start + int64(len(c.data)) }

// store holds the entries' bytes. It never copies them to grow.
type store struct {
	chunks  []chunk
	current int // the chunk that was read last
	first   int64
	size    int64
}

// Size is the memory that the entries take, in bytes.
func (s *store) Size() int64 { return s.size }

// Oldest is the offset before which the entries have been dropped.
func (s *store) Oldest() int64 { return s.first }

func (s *store) append(offset int64, entry []byte) {
	last := len(s.chunks) - 1
	if last < 0 || cap(s.chunks[last].data)-len(s.chunks[last].data) < len(entry) {
		room := chunkSize
		if len(entry) > chunkSize/8 { // with room for the small entries that come between large ones
			room = len(entry) + chunkSize/128
		}
		s.chunks = append(s.chunks, chunk{offset, make([]byte, 0, room), int64(room)})
		s.size += int64(room)
		last++
	}
	s.chunks[last].data = append(s.chunks[last].data, entry...)
}

// from returns the bytes from an offset to the end of its chunk.
func (s *store) from(offset int64) []byte {
	if s.current >= len(s.chunks) || offset < s.chunks[s.current].start || offset >= s.chunks[s.current].end() {
		s.current = s.find(offset)
		if s.current == len(s.chunks) || offset < s.chunks[s.current].start {
			return nil
		}
	}
	c := &s.chunks[s.current]
	return c.data[offset-c.start:]
}

// find returns the index of the first chunk that ends after an offset.
func (s *store) find(offset int64) int {
	return sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].end() > offset })
}

func (s *store) truncate(offset int64) {
	i := s.find(offset)
	if i < len(s.chunks) && s.chunks[i].start < offset {
		s.chunks[i].data = slices.Clip(s.chunks[i].data[:offset-s.chunks[i].start])
		i++
	}
	s.remove(i, len(s.chunks))
}

func (s *store) dropBefore(offset int64) {
	s.first = max(s.first, offset)
	s.remove(0, min(s.find(offset), max(len(s.chunks)-1, 0)))
}

func (s *store) remove(from, to int) {
	for _, c := range s.chunks[from:to] {
		s.size -= c.owned
	}
	s.chunks = slices.Delete(s.chunks, from, to)
}
