package classfile

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errTruncated = errors.New("truncated class file")

// reader consumes big-endian data. After the first failure it yields zeros, so callers check once.
type reader struct {
	data []byte
	pos  int
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.pos = len(r.data)
}

func (r *reader) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *reader) left() int { return len(r.data) - r.pos }

func (r *reader) bytes(n int) []byte {
	if n < 0 || n > r.left() {
		r.fail(errTruncated)
		return nil
	}
	r.pos += n
	return r.data[r.pos-n : r.pos : r.pos]
}

func (r *reader) u1() int {
	if b := r.bytes(1); b != nil {
		return int(b[0])
	}
	return 0
}

func (r *reader) u2() int {
	if r.left() < 2 {
		r.fail(errTruncated)
		return 0
	}
	r.pos += 2
	return int(binary.BigEndian.Uint16(r.data[r.pos-2:]))
}

func (r *reader) u4() int { return r.u2()<<16 | r.u2() }

func (r *reader) index() Index { return Index(r.u2()) }

// count reads the length of a table whose entries take at least size bytes, so that a
// false length cannot make the caller allocate more than the file could describe.
func (r *reader) count(size int) int {
	n := r.u2()
	if n*size > r.left() {
		r.fail(errTruncated)
		return 0
	}
	return n
}
