// Package inflate decompresses DEFLATE and zlib streams (RFC 1951 and 1950) a
// piece at a time. It is not offered as API.
//
// Go's own reader cannot go on once its input has run out. This one can stop
// anywhere, and its whole state is one value without pointers, so a checkpoint
// is an assignment.
//
// Each step (a header, a code length, a literal, a whole match) needs at most
// 48 bits. It looks at the bit buffer and consumes either all that it needs or
// nothing, so there are no states inside a step: after more input it simply
// runs again. Bytes fetched ahead are handed back before a call returns, which
// makes the count of consumed bytes exact.
package inflate

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"example.com/vmdbg/vm/natives/internal/adler"
)

const windowSize = 32 << 10

type phase uint8

const (
	atStreamHeader phase = iota
	atDictionaryID
	needsDictionary
	atBlockHeader
	atStoredLength
	inStored
	atTableSizes
	inLengthCodes
	inCodeLengths
	inSymbols
	atTrailer
	finished
)

// Inflater is a stream being decompressed. Reset prepares it.
type Inflater struct {
	raw       bool // no zlib header and trailer
	phase     phase
	lastBlock bool
	checksum  uint32

	bits  uint64
	nbits uint

	remaining int // bytes left of a stored block, or of a match that did not fit
	distance  int

	header              tableHeader
	literals, distances code
	window              window
}

// run is one call of Inflate.
type run struct {
	*Inflater
	in, out       []byte
	read, written int
	summed        int // how much of out is in the checksum
}

// Why a step stopped, when the data is not at fault.
var (
	errNeedsInput = errors.New("needs input")
	errPaused     = errors.New("needs room, a dictionary, or nothing more")
)

// Reset starts a new stream: bare DEFLATE if raw, or else zlib.
func (z *Inflater) Reset(raw bool) {
	z.raw = raw
	z.phase = atStreamHeader
	z.checksum = adler.Initial
	if raw {
		z.phase = atBlockHeader
	}
	z.bits = 0
	z.nbits = 0
	z.remaining = 0
	z.window.filled = 0
}

// Raw reports whether the stream is bare DEFLATE.
func (z *Inflater) Raw() bool { return z.raw }

// Finished reports whether the end of the stream has been reached.
func (z *Inflater) Finished() bool { return z.phase == finished }

// NeedsDictionary reports whether the stream waits for SetDictionary.
func (z *Inflater) NeedsDictionary() bool { return z.phase == needsDictionary }

// Adler returns the checksum of the output so far, or of the dictionary while one is needed.
func (z *Inflater) Adler() uint32 { return z.checksum }

// SetDictionary supplies the text that matches may refer to, and reports
// whether the stream accepts it. A raw stream accepts any.
func (z *Inflater) SetDictionary(dictionary []byte) bool {
	if !z.raw {
		if z.phase != needsDictionary || adler.Update(adler.Initial, dictionary) != z.checksum {
			return false
		}
		z.phase = atBlockHeader
		z.checksum = adler.Initial
	}
	z.window.append(dictionary)
	return true
}

// Inflate decompresses until in is used up, out is full, a dictionary is needed
// or the stream ends. Errors are worded as zlib's, which programs show to users.
func (z *Inflater) Inflate(in, out []byte) (read, written int, err error) {
	r := run{Inflater: z, in: in, out: out}
	for err == nil {
		err = r.step()
	}
	if !errors.Is(err, errNeedsInput) {
		r.unread()
	}
	r.sum()
	if z.phase != finished {
		z.window.append(out[:r.written])
	}
	if errors.Is(err, errNeedsInput) || errors.Is(err, errPaused) {
		err = nil
	}
	return r.read, r.written, err
}

func (r *run) step() error {
	r.refill()
	switch r.phase {
	case atStreamHeader:
		return r.streamHeader()
	case atDictionaryID:
		return r.dictionaryID()
	case atBlockHeader:
		return r.blockHeader()
	case atStoredLength:
		return r.storedLength()
	case inStored:
		return r.stored()
	case atTableSizes:
		return r.tableSizes()
	case inLengthCodes:
		return r.lengthCode()
	case inCodeLengths:
		return r.codeLength()
	case inSymbols:
		return r.symbols()
	case atTrailer:
		return r.trailer()
	default:
		return errPaused
	}
}

// refill leaves at least 56 bits in the buffer, or all of the input.
func (r *run) refill() {
	if r.read+8 <= len(r.in) {
		fetched := (63 - r.nbits) / 8
		r.bits |= low(binary.LittleEndian.Uint64(r.in[r.read:]), fetched*8) << r.nbits
		r.read += int(fetched)
		r.nbits += fetched * 8
		return
	}
	for r.nbits < 56 && r.read < len(r.in) {
		r.bits |= uint64(r.in[r.read]) << r.nbits
		r.read++
		r.nbits += 8
	}
}

// unread hands back the whole bytes that this call fetched and did not use.
func (r *run) unread() {
	n := min(int(r.nbits/8), r.read)
	r.read -= n
	r.nbits -= uint(n) * 8
	r.bits = low(r.bits, r.nbits)
}

func low(value uint64, n uint) uint64 { return value & (1<<(n&63) - 1) }

func (r *run) take(n uint) uint32 {
	value := low(r.bits, n)
	r.bits >>= n
	r.nbits -= n
	return uint32(value)
}

func (r *run) sum() {
	if !r.raw {
		r.checksum = adler.Update(r.checksum, r.out[r.summed:r.written])
		r.summed = r.written
	}
}

func (r *run) streamHeader() error {
	if r.nbits < 16 {
		return errNeedsInput
	}
	const deflateMethod, largestWindow, hasDictionary = 8, 7, 0x20
	method, flags := r.bits&0xff, r.bits>>8&0xff
	switch {
	case (method<<8|flags)%31 != 0:
		return errors.New("incorrect header check")
	case method&15 != deflateMethod:
		return errors.New("unknown compression method")
	case method>>4 > largestWindow:
		return errors.New("invalid window size")
	}
	r.take(16)
	r.phase = atBlockHeader
	if flags&hasDictionary != 0 {
		r.phase = atDictionaryID
	}
	return nil
}

func (r *run) dictionaryID() error {
	if r.nbits < 32 {
		return errNeedsInput
	}
	r.checksum = bits.ReverseBytes32(r.take(32))
	r.phase = needsDictionary
	return nil
}

func (r *run) blockHeader() error {
	if r.nbits < 3 {
		return errNeedsInput
	}
	switch r.bits >> 1 & 3 {
	case 0:
		r.phase = atStoredLength
	case 1:
		r.literals = fixedLiterals
		r.distances = fixedDistances
		r.phase = inSymbols
	case 2:
		r.phase = atTableSizes
	default:
		return errors.New("invalid block type")
	}
	r.lastBlock = r.take(3)&1 != 0
	return nil
}

func (r *run) endBlock() {
	r.phase = atBlockHeader
	if r.lastBlock {
		r.phase = atTrailer
	}
}

func (r *run) storedLength() error {
	r.take(r.nbits % 8)
	if r.nbits < 32 {
		return errNeedsInput
	}
	if uint16(r.bits) != ^uint16(r.bits>>16) {
		return errors.New("invalid stored block lengths")
	}
	r.remaining = int(uint16(r.take(32)))
	r.phase = inStored
	return nil
}

func (r *run) stored() error {
	r.unread() // empties the buffer: earlier calls kept only bytes that the length needed
	n := copy(r.out[r.written:], r.in[r.read:min(len(r.in), r.read+r.remaining)])
	r.read += n
	r.written += n
	r.remaining -= n
	if r.remaining > 0 {
		return errPaused
	}
	r.endBlock()
	return nil
}

func (r *run) trailer() error {
	r.take(r.nbits % 8)
	if !r.raw {
		if r.nbits < 32 {
			return errNeedsInput
		}
		r.sum()
		if bits.ReverseBytes32(uint32(r.bits)) != r.checksum {
			return errors.New("incorrect data check")
		}
		r.take(32)
	}
	r.phase = finished
	return nil
}
