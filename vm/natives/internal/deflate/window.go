package deflate

import (
	"encoding/binary"
	"math/bits"
)

const (
	windowSize = 32 << 10
	minMatch   = 3
	maxMatch   = 258
	// minLookahead is the input that must be known before a match is chosen, short of a flush.
	minLookahead = maxMatch + minMatch + 1
	maxDistance  = windowSize - minLookahead
	hashSize     = 1 << 15
)

// A window holds up to twice windowSize of the input, and hash chains that link the places where the
// same three bytes may start. A chain ends at 0, so nothing matches the very first byte.
//
//	text:  | history ... | the block so far | lookahead |
//	                     blockStart         at
type window struct {
	text       []byte
	at         int
	blockStart int // negative once the block's first bytes have slid out
	unlinked   int // how many places just before at are still to be linked

	newest *[hashSize]uint16 // by hash, or nil until there is a chain
	older  []uint16          // by place, modulo windowSize
}

func (w *window) reset() {
	w.forgetChains()
	*w = window{text: w.text[:0], newest: w.newest, older: w.older}
}

func (w *window) forgetChains() {
	if w.newest != nil {
		clear(w.newest[:])
	}
}

func (w *window) lookahead() int { return len(w.text) - w.at }

func (w *window) room() int { return 2*windowSize - len(w.text) }

// slide drops the older half.
func (w *window) slide() {
	w.text = append(w.text[:0], w.text[windowSize:]...)
	w.at -= windowSize
	w.blockStart -= windowSize
	w.unlinked = min(w.unlinked, w.at)
	if w.newest == nil {
		return
	}
	for _, links := range [][]uint16{w.newest[:], w.older} {
		for i, place := range links {
			links[i] = max(place, windowSize) - windowSize
		}
	}
}

// fill takes as much of in as fits, and returns how much that is.
func (w *window) fill(in []byte) int {
	if w.at >= windowSize+maxDistance {
		w.slide()
	}
	n := min(len(in), w.room())
	if n == 0 {
		return 0
	}
	w.text = append(w.text, in[:n]...)
	if w.newest == nil {
		w.newest = new([hashSize]uint16)
	}
	missing := min(len(w.text), windowSize) - len(w.older)
	if missing > 0 {
		w.older = append(w.older, make([]uint16, missing)...)
	}
	for w.unlinked > 0 && w.lookahead()+w.unlinked >= minMatch {
		w.link(w.at - w.unlinked)
		w.unlinked--
	}
	return n
}

// preload adds text that belongs to no block.
func (w *window) preload(text []byte) {
	for {
		text = text[w.fill(text):]
		if w.lookahead() < minMatch && len(text) == 0 {
			break
		}
		for ; w.lookahead() >= minMatch; w.at++ {
			w.link(w.at)
		}
	}
	w.unlinked = w.lookahead()
	w.at = len(w.text)
	w.blockStart = w.at
}

// link puts a place at the head of its chain, and returns the one that was there.
func (w *window) link(place int) int {
	three := w.text[place : place+minMatch]
	hash := (uint(three[0])<<10 ^ uint(three[1])<<5 ^ uint(three[2])) % hashSize
	previous := w.newest[hash]
	w.older[uint(place)%windowSize] = previous
	w.newest[hash] = uint16(place)
	return int(previous)
}

// linkAll is link for the places from first up to end. Each hash comes from the one before.
func (w *window) linkAll(first, end int) {
	if first >= end {
		return
	}
	newest, older := w.newest, w.older
	hash := uint(w.text[first])<<5 ^ uint(w.text[first+1])
	for i, third := range w.text[first+2 : end+2] {
		hash = (hash<<5 ^ uint(third)) % hashSize
		older[uint(first+i)%windowSize] = newest[hash]
		newest[hash] = uint16(first + i)
	}
}

// candidate links the current place, and returns the nearest one that may match it, or 0.
func (w *window) candidate() int {
	if w.lookahead() < minMatch {
		return 0
	}
	place := w.link(w.at)
	if w.at-place > maxDistance {
		return 0
	}
	return place
}

// A match says that the bytes at a place were seen some distance before.
type match struct{ length, distance int }

// longestMatch searches the chain from candidate on for a match longer than toBeat. If there is none,
// the result is no longer than that.
func (w *window) longestMatch(candidate, toBeat int, effort *effort) match {
	text, older := w.text, w.older
	wanted := text[w.at:min(w.at+maxMatch, len(text))]
	best := match{length: toBeat}
	if toBeat >= len(wanted) {
		return best
	}
	tries := effort.chain
	if toBeat >= effort.good {
		tries /= 4
	}
	enough := min(effort.nice, len(wanted))
	farthest := max(w.at-maxDistance, 0)
	// A longer match must agree in the two bytes around the end of the best, which rules out most.
	end := binary.LittleEndian.Uint16(text[w.at+toBeat-1:])
	for ; tries > 0; tries-- {
		if binary.LittleEndian.Uint16(text[candidate+best.length-1:]) == end {
			length := commonPrefix(wanted, text[candidate:])
			if length > best.length && length >= minMatch {
				best = match{length, w.at - candidate}
				if length >= enough {
					break
				}
				end = binary.LittleEndian.Uint16(wanted[length-1:])
			}
		}
		candidate = int(older[uint(candidate)%windowSize])
		if candidate <= farthest {
			break
		}
	}
	return best
}

// commonPrefix counts the bytes at the start of a that the longer b has too.
func commonPrefix(a, b []byte) int {
	n := 0
	for ; n+8 <= len(a); n += 8 {
		difference := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:])
		if difference != 0 {
			return n + bits.TrailingZeros64(difference)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}
