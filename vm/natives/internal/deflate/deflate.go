// Package deflate compresses to the DEFLATE and zlib formats (RFC 1951 and 1950). It is not offered
// as API.
//
// The formats leave a compressor many choices: which matches to take, where to end a block, how to
// break ties in a Huffman tree. This one makes them as zlib 1.2 and 1.3 do with their default window
// and memory level, so a program gets the bytes that it gets under java. Those bytes are part of the
// rules of a run: a recording replays only as long as they stay the same.
//
// A stream is plain data, which a checkpoint can save, and its buffers grow with its input.
package deflate

import (
	"encoding/binary"

	"example.com/vmdbg/vm/natives/internal/adler"
)

// Flush says how much of the input must be decodable from the output. The values are Java's.
type Flush int

// The kinds of flush.
const (
	NoFlush   Flush = 0
	SyncFlush Flush = 2
	FullFlush Flush = 3 // and later output refers to nothing earlier
	Finish    Flush = 4

	// endBlock ends the block without padding it to a whole byte. It is weaker than SyncFlush.
	endBlock Flush = 1
	// These two are only remembered as the last flush, and are weaker than any.
	outputWasFull Flush = -1
	neverCalled   Flush = -2
)

// Strategy says which matches are worth taking. The values are Java's.
type Strategy int

// The strategies.
const (
	DefaultStrategy Strategy = iota
	Filtered                 // only long ones
	HuffmanOnly              // none
)

// Settings choose between speed and size.
type Settings struct {
	Level    int // 0 to 9, or -1 for the default
	Strategy Strategy
}

const defaultLevel = 6

func (s Settings) resolved() Settings {
	if s.Level < 0 {
		s.Level = defaultLevel
	}
	return s
}

// A phase is how far a stream has come.
type phase uint8

const (
	beforeHeader phase = iota
	inBlocks
	afterLastBlock
	afterTrailer
)

// Deflater is a stream being compressed.
type Deflater struct {
	raw       bool
	settings  Settings
	phase     phase
	lastFlush Flush
	checksum  uint32

	window  window
	matches matches
	block   block
	bits    bitWriter

	// in and out are what is left of the caller's buffers, during a call.
	in, out []byte
}

// New starts a stream: bare DEFLATE if raw, or else zlib.
func New(settings Settings, raw bool) *Deflater {
	z := new(Deflater)
	z.Reuse(settings, raw)
	return z
}

// Reuse is New with the buffers of a stream that has ended.
func (z *Deflater) Reuse(settings Settings, raw bool) {
	z.raw = raw
	z.settings = settings.resolved()
	z.Reset()
}

// Reset starts a new stream with the same settings.
func (z *Deflater) Reset() {
	z.phase = beforeHeader
	z.lastFlush = neverCalled
	z.checksum = adler.Initial
	z.matches = noMatches()
	z.window.reset()
	z.block.reset()
	z.bits.reset()
}

// Adler returns the checksum of the input so far, or of the dictionary before any.
func (z *Deflater) Adler() uint32 { return z.checksum }

// Finished reports whether the whole stream has been handed out.
func (z *Deflater) Finished() bool { return z.phase == afterTrailer && z.bits.waiting() == 0 }

// SetDictionary supplies text that matches may refer to, and reports whether it came in time:
// before any input or, in a raw stream, after a flush.
func (z *Deflater) SetDictionary(dictionary []byte) bool {
	if !z.raw && z.phase != beforeHeader || z.window.lookahead() > 0 {
		return false
	}
	z.sum(dictionary)
	if len(dictionary) >= windowSize {
		if z.raw {
			z.window.reset()
		}
		dictionary = dictionary[len(dictionary)-windowSize:]
	}
	z.window.preload(dictionary)
	z.matches = noMatches()
	return true
}

// Configure changes the settings. If they need a new block, it first compresses in with the old ones.
// It reports false if out had no room for that, and must then be called again.
func (z *Deflater) Configure(settings Settings, in, out []byte) (read, written int, done bool) {
	settings = settings.resolved()
	sameMethod := settings.Strategy == z.settings.Strategy && efforts[settings.Level].parse == efforts[z.settings.Level].parse
	if !sameMethod && z.lastFlush != neverCalled {
		read, written = z.Deflate(in, out, endBlock)
		if read < len(in) || z.window.blockStart != len(z.window.text) {
			return read, written, false
		}
	}
	z.settings = settings
	return read, written, true
}

// Deflate compresses until in is used up and flushed as asked, or out is full.
func (z *Deflater) Deflate(in, out []byte, flush Flush) (read, written int) {
	if len(out) == 0 {
		return 0, 0
	}
	z.in, z.out = in, out
	z.advance(flush)
	if len(z.out) == 0 {
		z.lastFlush = outputWasFull // the caller will repeat its flush, which must not be taken for a duplicate
	}
	read, written = len(in)-len(z.in), len(out)-len(z.out)
	z.in, z.out = nil, nil
	return read, written
}

func (z *Deflater) advance(flush Flush) {
	duplicate := len(z.in) == 0 && z.bits.waiting() == 0 && flush <= z.lastFlush && flush != Finish
	z.lastFlush = flush
	z.handOut()
	if duplicate || len(z.out) == 0 {
		return
	}
	if z.phase == beforeHeader {
		z.writeHeader()
		z.handOut()
		if z.bits.waiting() > 0 {
			return
		}
	}
	if z.phase == inBlocks && !z.compress(flush) {
		return
	}
	if z.phase == afterLastBlock {
		z.writeTrailer()
	} else if flush == SyncFlush || flush == FullFlush {
		z.bits.storedBlock(nil, false)
		if flush == FullFlush {
			z.window.reset()
		}
	}
	z.handOut()
}

// compress reports whether all the input is in blocks that have ended.
func (z *Deflater) compress(flush Flush) bool {
	if z.settings.Level == 0 {
		return z.store(flush)
	}
	return z.parse(flush)
}

// handOut moves finished bytes to the caller's buffer.
func (z *Deflater) handOut() { z.out = z.out[z.bits.take(z.out):] }

// consume notes that the next n bytes of input have been used.
func (z *Deflater) consume(n int) {
	z.sum(z.in[:n])
	z.in = z.in[n:]
}

func (z *Deflater) sum(text []byte) {
	if !z.raw {
		z.checksum = adler.Update(z.checksum, text)
	}
}

// writeHeader follows RFC 1950, 2.2.
func (z *Deflater) writeHeader() {
	z.phase = inBlocks
	if z.raw {
		return
	}
	const method, withDictionary = 0x7800, 0x20
	header := uint16(method)
	if z.settings.Strategy != HuffmanOnly {
		header |= [...]uint16{0, 0, 1, 1, 1, 1, 2, 3, 3, 3}[z.settings.Level] << 6
	}
	hasDictionary := z.window.at > 0
	if hasDictionary {
		header |= withDictionary
	}
	z.bits.bytes = binary.BigEndian.AppendUint16(z.bits.bytes, header+31-header%31)
	if hasDictionary {
		z.bits.bytes = binary.BigEndian.AppendUint32(z.bits.bytes, z.checksum)
	}
	z.checksum = adler.Initial
}

func (z *Deflater) writeTrailer() {
	z.phase = afterTrailer
	if !z.raw {
		z.bits.bytes = binary.BigEndian.AppendUint32(z.bits.bytes, z.checksum)
	}
}
