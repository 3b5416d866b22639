package inflate

import (
	"errors"
	"math/bits"
	"slices"
)

const (
	longestCode    = 15
	tableBits      = 10
	literalSymbols = 286
	distanceCodes  = 30
	endOfBlock     = 256
	badSymbol      = 511
)

// A code is a canonical Huffman code. Short codes, nearly all that occur, are
// found in one look-up; longer ones are counted out a bit at a time.
type code struct {
	table  [1 << tableBits]uint16 // symbol<<4 | length, or 0
	counts [longestCode + 1]uint16
	sorted [288]uint16 // symbols in the order of their codes
}

var fixedLiterals, fixedDistances = fixedCodes()

func fixedCodes() (literals, distances code) {
	run := func(length uint8, n int) []uint8 { return slices.Repeat([]uint8{length}, n) }
	literals.build(slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)))
	distances.build(run(5, 32))
	return literals, distances
}

// build reports whether the lengths make a usable code: a complete one, or one
// with at most a single symbol, of one bit.
func (c *code) build(lengths []uint8) bool {
	c.counts = [longestCode + 1]uint16{}
	for _, length := range lengths {
		c.counts[length]++
	}
	var nextCode, nextIndex [longestCode + 2]uint16
	unused := 1
	for length := 1; length <= longestCode; length++ {
		unused = unused<<1 - int(c.counts[length])
		if unused < 0 {
			return false
		}
		nextCode[length+1] = (nextCode[length] + c.counts[length]) << 1
		nextIndex[length+1] = nextIndex[length] + c.counts[length]
	}
	if unused > 0 && int(c.counts[0]+c.counts[1]) != len(lengths) {
		return false
	}
	clear(c.table[:])
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		c.sorted[nextIndex[length]] = uint16(symbol)
		if length <= tableBits {
			entry := uint16(symbol)<<4 | uint16(length)
			for i := int(bits.Reverse16(nextCode[length]) >> (16 - length)); i < len(c.table); i += 1 << length {
				c.table[i] = entry
			}
		}
		nextIndex[length]++
		nextCode[length]++
	}
	return true
}

// decode returns the symbol at the start of buffer and the length of its code.
// The answer counts only if the buffer really holds that many bits.
func (c *code) decode(buffer uint64) (symbol, length uint) {
	entry := c.table[buffer%(1<<tableBits)]
	if entry == 0 {
		entry = c.longEntry(buffer)
	}
	return uint(entry >> 4), uint(entry & 15)
}

func (c *code) longEntry(buffer uint64) uint16 {
	value, first, index := 0, 0, 0
	for length := 1; length <= longestCode; length++ {
		value |= int(buffer & 1)
		count := int(c.counts[length])
		if value-first < count {
			return c.sorted[index+value-first]<<4 | uint16(length)
		}
		index += count
		first, value, buffer = (first+count)<<1, value<<1, buffer>>1
	}
	return badSymbol<<4 | 1 // only a code of one bit can be incomplete
}

// tableHeader is the description of a block's own codes, while it is being read.
type tableHeader struct {
	literals, distances, lengthCodes int
	have                             int
	lengths                          [literalSymbols + distanceCodes]uint8
}

var lengthCodeOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

func (r *run) tableSizes() error {
	if r.nbits < 14 {
		return errNeedsInput
	}
	r.header = tableHeader{literals: int(r.bits&31) + 257, distances: int(r.bits>>5&31) + 1, lengthCodes: int(r.bits>>10&15) + 4}
	if r.header.literals > literalSymbols || r.header.distances > distanceCodes {
		return errors.New("too many length or distance symbols")
	}
	r.take(14)
	r.phase = inLengthCodes
	return nil
}

// lengthCode reads one length of the code in which the other lengths are written.
// That code borrows the place of the literals' code.
func (r *run) lengthCode() error {
	h := &r.header
	if h.have < h.lengthCodes {
		if r.nbits < 3 {
			return errNeedsInput
		}
		h.lengths[lengthCodeOrder[h.have]] = uint8(r.take(3))
		h.have++
		return nil
	}
	if !r.literals.build(h.lengths[:len(lengthCodeOrder)]) {
		return errors.New("invalid code lengths set")
	}
	h.have = 0
	r.phase = inCodeLengths
	return nil
}

// repeats describes the length symbols from 16 on: extra bits, and the least count.
var repeats = [...]struct{ extra, least uint }{{2, 3}, {3, 3}, {7, 11}}

func (r *run) codeLength() error {
	const repeatPrevious = 16
	h := &r.header
	total := h.literals + h.distances
	if h.have == total {
		return r.buildCodes()
	}
	symbol, used := r.literals.decode(r.bits)
	if used > r.nbits {
		return errNeedsInput
	}
	if symbol == badSymbol {
		return errors.New("invalid code lengths set")
	}
	length, count := uint8(symbol), 1
	if symbol >= repeatPrevious {
		repeat := repeats[symbol-repeatPrevious]
		length, count = 0, int(repeat.least)+int(low(r.bits>>used, repeat.extra))
		used += repeat.extra
		if used > r.nbits {
			return errNeedsInput
		}
		if h.have+count > total || symbol == repeatPrevious && h.have == 0 {
			return errors.New("invalid bit length repeat")
		}
		if symbol == repeatPrevious {
			length = h.lengths[h.have-1]
		}
	}
	r.take(used)
	for range count {
		h.lengths[h.have] = length
		h.have++
	}
	return nil
}

func (r *run) buildCodes() error {
	h := &r.header
	switch {
	case h.lengths[endOfBlock] == 0:
		return errors.New("invalid code -- missing end-of-block")
	case !r.literals.build(h.lengths[:h.literals]):
		return errors.New("invalid literal/lengths set")
	case !r.distances.build(h.lengths[h.literals:h.have]):
		return errors.New("invalid distances set")
	}
	r.phase = inSymbols
	return nil
}
