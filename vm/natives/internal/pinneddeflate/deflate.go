// Package pinneddeflate is the compressor of version 1 of the rules, kept so that its recordings
// replay. It gives klauspost/compress the shape of zlib's deflate call. A test holds that library to
// the bytes that were recorded. The package is not offered as API.
package pinneddeflate

import (
	"bytes"
	"encoding/binary"

	"github.com/klauspost/compress/flate"

	"example.com/vmdbg/vm/natives/internal/adler"
	"example.com/vmdbg/vm/natives/internal/deflate"
)

const (
	defaultLevel = 6
	// inputStep bounds the output that waits here for the caller to make room.
	inputStep = 32 << 10
)

// Deflater is a stream being compressed.
type Deflater struct {
	raw      bool
	settings deflate.Settings
	writer   *flate.Writer // made on first use, since it takes about a megabyte
	pending  bytes.Buffer
	stream
}

// stream is the part of a Deflater that Reset clears.
type stream struct {
	dictionary []byte
	checksum   uint32
	started    bool          // the header is written
	writing    bool          // the writer is set up for this stream
	flushed    deflate.Flush // the strongest flush since the last input
}

// New starts a stream: bare DEFLATE if raw, or else zlib.
func New(settings deflate.Settings, raw bool) *Deflater {
	return &Deflater{raw: raw, settings: settings, stream: stream{checksum: adler.Initial}}
}

// Reset starts a new stream with the same settings.
func (z *Deflater) Reset() {
	z.pending.Reset()
	z.stream = stream{checksum: adler.Initial}
}

// Adler returns the checksum of the input so far, or of the dictionary before any.
func (z *Deflater) Adler() uint32 { return z.checksum }

// Finished reports whether the whole stream has been handed out.
func (z *Deflater) Finished() bool { return z.flushed == deflate.Finish && z.pending.Len() == 0 }

// SetDictionary supplies text that matches may refer to, and reports whether
// it came in time: before any input or, in a raw stream, after a flush.
func (z *Deflater) SetDictionary(dictionary []byte) bool {
	if z.started && (!z.raw || z.flushed == deflate.NoFlush) {
		return false
	}
	z.dictionary = append([]byte{}, dictionary...)
	z.writing = false
	if !z.raw {
		z.checksum = adler.Update(adler.Initial, dictionary)
	}
	return true
}

// Configure changes the settings for the input that follows.
func (z *Deflater) Configure(settings deflate.Settings) {
	huffmanOnly := settings.Strategy == deflate.HuffmanOnly
	if settings.Level == z.settings.Level && huffmanOnly == (z.settings.Strategy == deflate.HuffmanOnly) {
		return
	}
	if z.writing {
		z.flush(deflate.FullFlush)
	}
	z.settings = settings
	z.writer = nil
	z.writing = false
}

// Deflate compresses until in is used up and flushed as asked, or out is full.
func (z *Deflater) Deflate(in, out []byte, flush deflate.Flush) (read, written int) {
	if !z.started {
		z.start()
	}
	for {
		written += copy(out[written:], z.pending.Next(len(out)-written))
		switch {
		case z.pending.Len() > 0 || z.flushed == deflate.Finish:
			return read, written
		case read < len(in):
			piece := in[read:min(len(in), read+inputStep)]
			z.write(piece)
			read += len(piece)
		case flush > z.flushed:
			z.flush(flush)
		default:
			return read, written
		}
	}
}

func (z *Deflater) level() int {
	switch {
	case z.settings.Strategy == deflate.HuffmanOnly && z.settings.Level != flate.NoCompression:
		return flate.HuffmanOnly
	case z.settings.Level < 0 || z.settings.Level > flate.BestCompression:
		return defaultLevel
	}
	return z.settings.Level
}

// start writes the zlib header (RFC 1950, 2.2).
func (z *Deflater) start() {
	z.started = true
	if z.raw {
		return
	}
	const method, hasDictionary = 0x7800, 0x20
	efforts := [...]uint16{0, 0, 1, 1, 1, 1, 2, 3, 3, 3}
	header := method | efforts[max(z.level(), 0)]<<6
	if z.dictionary != nil {
		header |= hasDictionary
	}
	z.pending.Write(binary.BigEndian.AppendUint16(nil, header+31-header%31))
	if z.dictionary != nil {
		z.writeChecksum()
		z.checksum = adler.Initial
	}
}

func (z *Deflater) writeChecksum() { z.pending.Write(binary.BigEndian.AppendUint32(nil, z.checksum)) }

// compressor returns the writer, whose calls cannot fail: the level is valid
// and the destination is memory.
func (z *Deflater) compressor() *flate.Writer {
	if !z.writing {
		if z.writer == nil {
			z.writer, _ = flate.NewWriter(&z.pending, z.level())
		}
		z.writer.ResetDict(&z.pending, z.dictionary)
		z.dictionary = nil
		z.writing = true
	}
	return z.writer
}

func (z *Deflater) write(piece []byte) {
	_, _ = z.compressor().Write(piece)
	z.flushed = deflate.NoFlush
	if !z.raw {
		z.checksum = adler.Update(z.checksum, piece)
	}
}

func (z *Deflater) flush(flush deflate.Flush) {
	if flush <= z.flushed {
		return
	}
	z.flushed = flush
	if flush != deflate.Finish {
		_ = z.compressor().Flush()
		z.writing = flush != deflate.FullFlush
		return
	}
	_ = z.compressor().Close()
	if !z.raw {
		z.writeChecksum()
	}
}
