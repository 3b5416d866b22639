package inflate

import "errors"

// longestStep is the most bits that a match takes: two codes and their extra bits.
const longestStep = longestCode + 5 + longestCode + 13

// A span is the least value that a symbol stands for, and the extra bits added to it.
type span struct{ base, extra uint16 }

var lengthSpans, distanceSpans = spans()

func spans() (lengths [literalSymbols - endOfBlock - 1]span, distances [distanceCodes]span) {
	fill := func(table []span, base uint16, perExtraBit int) {
		for i := range table {
			table[i] = span{base, uint16(max(i/perExtraBit-1, 0))}
			base += 1 << table[i].extra
		}
	}
	fill(lengths[:], 3, 4)
	lengths[len(lengths)-1] = span{258, 0}
	fill(distances[:], 1, 2)
	return lengths, distances
}

// symbols decodes literals and matches until the block ends or it must stop.
func (r *run) symbols() error {
	for {
		if r.remaining > 0 {
			r.copyMatch()
			if r.remaining > 0 {
				return errPaused
			}
		}
		r.quickLiterals()
		if r.nbits < longestStep {
			r.refill()
		}
		symbol, used := r.literals.decode(r.bits)
		switch {
		case used > r.nbits:
			return errNeedsInput
		case symbol == endOfBlock:
			r.take(used)
			r.endBlock()
			return nil
		case r.written == len(r.out):
			return errPaused
		case symbol < endOfBlock:
			r.take(used)
			r.out[r.written] = byte(symbol)
			r.written++
		default:
			if err := r.match(symbol, used); err != nil {
				return err
			}
		}
	}
}

// quickLiterals writes the short-coded literals at the front of the bit buffer,
// with the state in registers.
func (r *run) quickLiterals() {
	buffer, nbits, out, written, table := r.bits, r.nbits, r.out, r.written, &r.literals.table
	for nbits >= tableBits && written < len(out) {
		entry := table[buffer%(1<<tableBits)]
		if entry-1 >= endOfBlock<<4 { // also true for the 0 of a long code
			break
		}
		out[written] = byte(entry >> 4)
		written++
		buffer >>= entry & 15
		nbits -= uint(entry & 15)
	}
	r.bits, r.nbits, r.written = buffer, nbits, written
}

// match reads the rest of a match whose length symbol took used bits.
func (r *run) match(symbol, used uint) error {
	if symbol >= literalSymbols {
		return errors.New("invalid literal/length code")
	}
	s := lengthSpans[symbol-endOfBlock-1]
	length := int(s.base) + int(low(r.bits>>(used&63), uint(s.extra)))
	used += uint(s.extra)
	symbol, codeLength := r.distances.decode(r.bits >> (used & 63))
	used += codeLength
	if used > r.nbits {
		return errNeedsInput
	}
	if symbol >= distanceCodes {
		return errors.New("invalid distance code")
	}
	s = distanceSpans[symbol]
	distance := int(s.base) + int(low(r.bits>>(used&63), uint(s.extra)))
	used += uint(s.extra)
	if used > r.nbits {
		return errNeedsInput
	}
	if distance > r.written+r.window.filled {
		return errors.New("invalid distance too far back")
	}
	r.take(used)
	r.remaining, r.distance = length, distance
	return nil
}

// copyMatch copies as much of the current match as fits.
func (r *run) copyMatch() {
	at, end := r.written, min(r.written+r.remaining, len(r.out))
	for at < r.distance && at < end {
		at += copy(r.out[at:end], r.window.from(r.distance-at))
	}
	for start := at - r.distance; at < end; { // a match that overlaps itself doubles each time
		at += copy(r.out[at:end], r.out[start:at])
	}
	r.remaining -= end - r.written
	r.written = end
}

// window is a ring of the last output of earlier calls.
type window struct {
	bytes        [windowSize]byte
	next, filled int
}

func (w *window) append(b []byte) {
	b = b[max(len(b)-windowSize, 0):]
	n := copy(w.bytes[w.next:], b)
	copy(w.bytes[:], b[n:])
	w.next = (w.next + len(b)) % windowSize
	w.filled = min(w.filled+len(b), windowSize)
}

// from returns bytes from back places before the end, as far as they are contiguous.
func (w *window) from(back int) []byte {
	if back <= w.next {
		return w.bytes[w.next-back : w.next]
	}
	return w.bytes[windowSize+w.next-back:]
}
