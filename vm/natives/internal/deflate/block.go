package deflate

import (
	"math/bits"
	"sync"
)

// The alphabets of RFC 1951, 3.2.5.
const (
	endOfBlock      = 256
	firstLength     = 257
	literalSymbols  = 286 // with the end of the block and the lengths
	distanceSymbols = 30
	longestCode     = 15
)

// blockTokens is how many literals and matches end a block.
const blockTokens = 1<<14 - 1

// A token is a match or, without a distance, a literal.
type token struct{ lengthOrByte, distance uint16 }

// A block gathers tokens, and counts their symbols.
type block struct {
	tokens    []token
	literals  [literalSymbols]int32
	distances [distanceSymbols]int32
	extraBits int // that follow the symbols of lengths and distances
}

func (b *block) reset() { *b = block{tokens: b.tokens[:0]} }

func (b *block) addLiteral(literal byte) {
	b.tokens = append(b.tokens, token{lengthOrByte: uint16(literal)})
	b.literals[literal]++
}

func (b *block) addMatch(m match) {
	b.tokens = append(b.tokens, token{uint16(m.length), uint16(m.distance)})
	length, distance := lengthSymbol(uint(m.length)), distanceSymbol(uint(m.distance))
	b.literals[length.symbol]++
	b.distances[distance.symbol]++
	b.extraBits += int(length.width + distance.width)
}

// A spelling is a symbol, and the extra bits that choose among the values that it stands for.
type spelling struct{ symbol, extra, width uint }

// spell gives each of the first values a symbol, and then 1<<precision symbols to each power of two.
func spell(value, precision uint) spelling {
	width := uint(max(bits.Len(value)-1-int(precision), 0))
	return spelling{symbol: width<<precision + value>>width, extra: value & (1<<width - 1), width: width}
}

func lengthSymbol(length uint) spelling {
	if length == maxMatch {
		return spelling{symbol: literalSymbols - 1}
	}
	s := spell(length-minMatch, 2)
	s.symbol += firstLength
	return s
}

func distanceSymbol(distance uint) spelling { return spell(distance-1, 1) }

// fixedCodes are the codes for literals and distances of RFC 1951, 3.2.6.
var fixedCodes = sync.OnceValues(func() (literals, distances code) {
	literals, distances = make(code, 288), make(code, distanceSymbols)
	for symbol := range literals {
		switch {
		case symbol < 144 || symbol >= 280:
			literals[symbol].length = 8
		case symbol < 256:
			literals[symbol].length = 9
		default:
			literals[symbol].length = 7
		}
	}
	for symbol := range distances {
		distances[symbol].length = 5
	}
	literals.assignBits()
	distances.assignBits()
	return literals, distances
})

// write writes the block in the shortest of the three types, and empties it. Its text is nil if that
// is no longer at hand.
func (b *block) write(w *bitWriter, text []byte, last bool) {
	b.literals[endOfBlock]++
	size := func(headerBits int, literals, distances code) int {
		return (blockHeaderBits + headerBits + literals.cost(b.literals[:]) + distances.cost(b.distances[:]) + b.extraBits + 7) / 8
	}
	fixedLiterals, fixedDistances := fixedCodes()
	literals, distances := buildCode(b.literals[:], longestCode), buildCode(b.distances[:], longestCode)
	header := describeCodes(literals, distances)
	fixed, dynamic := size(0, fixedLiterals, fixedDistances), size(header.bits, literals, distances)
	switch {
	case text != nil && len(text)+storedLengths <= min(fixed, dynamic):
		w.storedBlock(text, last)
	case fixed <= dynamic:
		w.blockHeader(fixedType, last)
		b.writeTokens(w, fixedLiterals, fixedDistances)
	default:
		w.blockHeader(dynamicType, last)
		header.write(w)
		b.writeTokens(w, literals, distances)
	}
	if last {
		w.align()
	}
	b.reset()
}

func (b *block) writeTokens(w *bitWriter, literals, distances code) {
	for _, t := range b.tokens {
		if t.distance == 0 {
			literals.write(w, spelling{symbol: uint(t.lengthOrByte)})
			continue
		}
		literals.write(w, lengthSymbol(uint(t.lengthOrByte)))
		distances.write(w, distanceSymbol(uint(t.distance)))
	}
	literals.write(w, spelling{symbol: endOfBlock})
}
