package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"
)

// cutOff is the ending of a recording that has none.
const cutOff = "it was cut off, as by a kill or a full disk"

// A Recording is the contents of a file that Record has written.
type Recording struct {
	Header    []byte
	Classes   []Class
	Output    []Output
	Diagnosis []byte // the latest, or nil
	// Ending says why it ends. If Cut, that is because the file does.
	Ending string
	Cut    bool

	chunks []chunk
	end    Cursor
}

// Class identifies a class file that a run has loaded.
type Class struct {
	Name string
	Hash [sha256.Size]byte
}

// Output is a piece of what a run wrote to standard output, stream 1, or to standard error.
type Output struct {
	Stream int
	Text   []byte
}

// Read reads a recording. Its errors are worded to follow the file's name.
func Read(file io.Reader) (*Recording, error) {
	in := &frameReader{Reader: bufio.NewReaderSize(file, chunkSize)}
	if err := in.checkSignature(); err != nil {
		return nil, err
	}
	r := &Recording{Ending: cutOff, Cut: true}
	for {
		start := in.offset
		kind, payload, err := in.frame()
		switch {
		case errors.Is(err, io.EOF) && r.Header == nil:
			return nil, errCutAtStart
		case errors.Is(err, io.EOF) && (r.Cut || in.offset == start):
			r.dropIncomplete()
			return r, nil
		case errors.Is(err, io.EOF), errors.Is(err, errChecksum), err == nil && !r.add(kind, payload):
			return nil, fmt.Errorf("is damaged in the part that starts at byte %d", start)
		case err != nil:
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
	}
}

var (
	errCutAtStart = errors.New("was cut off before it says what was run")
	errChecksum   = errors.New("wrong checksum")
)

// add reports whether a frame may stand where it does.
func (r *Recording) add(kind frameType, payload []byte) bool {
	if !r.Cut || (kind == headerFrame) != (r.Header == nil) {
		return false
	}
	switch {
	case kind == headerFrame && len(payload) > 0:
		r.Header = payload
	case kind == entriesFrame && len(payload) > 0:
		r.chunks = append(r.chunks, chunk{start: r.size(), data: slices.Clip(payload)})
	case kind == turnFrame:
		turn, n := binary.Uvarint(payload)
		if n <= 0 || turn < r.end.turn {
			return false
		}
		r.end = Cursor{offset: r.size(), turn: turn}
	case kind == outputFrame && len(payload) > 0 && (payload[0] == 1 || payload[0] == 2):
		r.Output = append(r.Output, Output{int(payload[0]), payload[1:]})
	case kind == classFrame && len(payload) > sha256.Size:
		r.Classes = append(r.Classes, Class{string(payload[sha256.Size:]), [sha256.Size]byte(payload)})
	case kind == diagnosisFrame:
		r.Diagnosis = payload
	case kind == endFrame:
		r.Ending = string(payload)
		r.Cut = false
	default:
		return false
	}
	return true
}

func (r *Recording) size() int64 {
	if len(r.chunks) == 0 {
		return 0
	}
	return r.chunks[len(r.chunks)-1].end()
}

// dropIncomplete drops the entries after the last turn frame, since it is not known how far they reach.
func (r *Recording) dropIncomplete() {
	r.chunks = slices.DeleteFunc(r.chunks, func(c chunk) bool { return c.start >= r.end.offset })
}

// Replay returns a journal that replays the recording from its start.
func (r *Recording) Replay() *Journal {
	j := New()
	j.chunks = slices.Clone(r.chunks)
	j.end = r.end
	j.replaying = true
	j.recorded = true
	j.ending = &Stop{Reason: r.Ending}
	return j
}

type frameReader struct {
	*bufio.Reader
	offset int64
	chain  uint32
}

func (in *frameReader) checkSignature() error {
	const longest = len(signature) + 10
	start, err := in.Peek(longest)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot be read: %w", err)
	}
	line, _, complete := strings.Cut(string(start), "\n")
	number, signed := strings.CutPrefix(line, signature)
	version, err := strconv.ParseUint(number, 10, 32)
	switch {
	case len(start) == 0:
		return errors.New("is empty")
	case !complete && len(start) < longest && (signed || strings.HasPrefix(signature, line)):
		return errCutAtStart
	case !signed:
		return errors.New("is not a recording")
	case !complete || err != nil || version == 0:
		return errors.New("is damaged in its first line")
	case version > FormatVersion:
		return fmt.Errorf("has format version %d, and this vmdbg reads only up to version %d: use a newer one", version, FormatVersion)
	}
	n, _ := in.Discard(len(line) + 1) // it has been peeked at
	in.offset = int64(n)
	return nil
}

// take returns io.EOF if the bytes are not all there. It never allocates much more than there is.
func (in *frameReader) take(n int64) ([]byte, error) {
	var buffer bytes.Buffer
	if n <= chunkSize {
		data := make([]byte, n)
		read, err := io.ReadFull(in, data)
		in.offset += int64(read)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = io.EOF
		}
		return data, err
	}
	read, err := io.CopyN(&buffer, in, n)
	in.offset += read
	return bytes.Clone(buffer.Bytes()), err
}

func (in *frameReader) frame() (frameType, []byte, error) {
	const lengthAt, sumAt, chainAt = 1, 5, 9
	header, err := in.take(frameHeaderSize)
	if err != nil {
		return 0, nil, err
	}
	in.chain = crc32.Update(in.chain, crc32.IEEETable, header[:chainAt])
	if in.chain != binary.LittleEndian.Uint32(header[chainAt:]) {
		return 0, nil, errChecksum
	}
	payload, err := in.take(int64(binary.LittleEndian.Uint32(header[lengthAt:])))
	if err == nil && crc32.ChecksumIEEE(payload) != binary.LittleEndian.Uint32(header[sumAt:]) {
		err = errChecksum
	}
	return frameType(header[0]), payload, err
}
