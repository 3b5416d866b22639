package deflate

import "encoding/binary"

// A bitWriter packs bits into bytes, lowest first, and keeps them until the caller has room.
type bitWriter struct {
	bytes []byte
	taken int // how many of bytes have been handed out
	held  uint64
	count uint // of the bits in held
}

func (w *bitWriter) reset() { *w = bitWriter{bytes: w.bytes[:0]} }

// write adds a value of at most 32 bits.
func (w *bitWriter) write(value, width uint) {
	w.held |= uint64(value) << (w.count % 64)
	w.count += width
	if w.count >= 32 {
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes, uint32(w.held))
		w.held >>= 32
		w.count -= 32
	}
}

func (w *bitWriter) releaseWholeBytes() {
	for ; w.count >= 8; w.count -= 8 {
		w.bytes = append(w.bytes, byte(w.held))
		w.held >>= 8
	}
}

// align pads the last byte with zeros.
func (w *bitWriter) align() {
	w.write(0, -w.count%8)
	w.releaseWholeBytes()
}

func (w *bitWriter) waiting() int { return len(w.bytes) - w.taken }

// take moves whole bytes to out, and returns how many.
func (w *bitWriter) take(out []byte) int {
	w.releaseWholeBytes()
	n := copy(out, w.bytes[w.taken:])
	w.taken += n
	if w.waiting() == 0 {
		w.bytes = w.bytes[:0]
		w.taken = 0
	}
	return n
}

// A blockType is the BTYPE of RFC 1951, 3.2.3.
type blockType uint

const (
	storedType blockType = iota
	fixedType
	dynamicType

	blockHeaderBits = 3
	storedLengths   = 4 // the bytes of a stored block's length and its complement
)

func (w *bitWriter) blockHeader(kind blockType, last bool) {
	header := uint(kind) << 1
	if last {
		header |= 1
	}
	w.write(header, blockHeaderBits)
}

// storedHeaderSize is how many bytes a stored block would take now, beside its text.
func (w *bitWriter) storedHeaderSize() int { return (int(w.count)+blockHeaderBits+7)/8 + storedLengths }

func (w *bitWriter) storedHeader(length int, last bool) {
	w.blockHeader(storedType, last)
	w.align()
	w.bytes = binary.LittleEndian.AppendUint16(w.bytes, uint16(length))
	w.bytes = binary.LittleEndian.AppendUint16(w.bytes, ^uint16(length))
}

func (w *bitWriter) storedBlock(text []byte, last bool) {
	w.storedHeader(len(text), last)
	w.bytes = append(w.bytes, text...)
}
