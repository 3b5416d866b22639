package journal

import (
	"encoding"
	"encoding/binary"
	"hash/crc32"
	"reflect"
)

// A Coder writes the values of an entry or reads them back. The same calls do both, so that the two
// directions cannot drift apart.
//
// A number is a varint, zigzag if its type is signed, and a bool is the number 0 or 1. A string or
// slice is its length and its elements, an array its elements, and a struct its fields in order. A
// type with a binary form of its own, such as an IP address or a time, is that as a string.
type Coder struct {
	journal *Journal
	reading bool
	data    []byte
	next    int
	scratch []byte
}

func (c *Coder) startWriting(j *Journal) {
	c.journal = j
	c.reading = false
	c.data = c.scratch[:0]
}

func (c *Coder) startReading(j *Journal) {
	c.journal, c.reading, c.data, c.next = j, true, j.from(j.at.offset), 0
}

// release keeps the buffer of a written entry for the next, unless it is large.
func (c *Coder) release() {
	if cap(c.data) <= 4*chunkSize {
		c.scratch = c.data
	}
	c.data = nil
}

// Reading reports whether the values are being set from the entry.
func (c *Coder) Reading() bool { return c.reading }

func (c *Coder) misfit() { c.journal.Diverge("the logged answer does not fit the question") }

func (c *Coder) take(n uint64) []byte {
	if n > uint64(len(c.data)-c.next) {
		c.misfit()
	}
	c.next += int(n)
	return c.data[c.next-int(n) : c.next]
}

func (c *Coder) uvarint() uint64 {
	value, n := binary.Uvarint(c.data[c.next:])
	if n <= 0 {
		c.misfit()
	}
	c.next += n
	return value
}

// Uint codes a number that is never negative.
func (c *Coder) Uint(value uint64) uint64 {
	if c.reading {
		return c.uvarint()
	}
	c.data = binary.AppendUvarint(c.data, value)
	return value
}

// Int codes a number.
func (c *Coder) Int(value int64) int64 {
	zigzag := c.Uint(uint64(value<<1) ^ uint64(value>>63))
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Count codes a number from zero to a limit.
func (c *Coder) Count(value, limit int) int {
	count := c.Uint(uint64(value))
	if count > uint64(limit) {
		c.misfit()
	}
	return int(count)
}

// A Clock is one of the two clocks.
type Clock int

// The clocks.
const (
	Monotonic Clock = iota
	Wall
)

// Time codes a reading of a clock, as its distance from the one before.
func (c *Coder) Time(clock Clock, nanoseconds int64) int64 {
	latest := &c.journal.at.clocks[clock]
	*latest += c.Int(nanoseconds - *latest)
	return *latest
}

// Latest is the last reading of a clock before the cursor.
func (j *Journal) Latest(clock Clock) int64 { return j.at.clocks[clock] }

// Fill codes the contents of a buffer whose length is known.
func (c *Coder) Fill(buffer []byte) {
	if c.reading {
		copy(buffer, c.take(uint64(len(buffer))))
	} else {
		c.data = append(c.data, buffer...)
	}
}

// Bytes codes a length and as many bytes. What it reads must not be changed.
func (c *Coder) Bytes(value []byte) []byte {
	if n := c.Uint(uint64(len(value))); c.reading {
		return c.take(n)
	}
	c.data = append(c.data, value...)
	return value
}

// Same codes only a checksum of bytes that the program makes, and stops a replay in which they differ.
func (c *Coder) Same(made []byte) {
	sum := crc32.ChecksumIEEE(made)
	if !c.reading {
		c.data = binary.LittleEndian.AppendUint32(c.data, sum)
	} else if binary.LittleEndian.Uint32(c.take(4)) != sum {
		c.journal.Diverge("the program writes other bytes than it did there")
	}
}

// Value codes what a pointer points to.
func (c *Coder) Value(pointer any) { c.value(reflect.ValueOf(pointer).Elem()) }

type binaryForm interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func (c *Coder) value(v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(c.Int(v.Int()))
	case v.CanUint():
		v.SetUint(c.Uint(v.Uint()))
	case v.Kind() == reflect.Bool:
		var bit uint64
		if v.Bool() {
			bit = 1
		}
		v.SetBool(c.Uint(bit) != 0)
	case v.Kind() == reflect.String:
		if text := c.Bytes([]byte(v.String())); c.reading {
			v.SetString(string(text))
		}
	case v.Kind() == reflect.Struct:
		c.structure(v)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		if content := c.Bytes(v.Bytes()); c.reading {
			v.SetBytes(append([]byte(nil), content...))
		}
	case v.Kind() == reflect.Slice:
		if n := c.Uint(uint64(v.Len())); c.reading {
			if n > uint64(len(c.data)-c.next) { // each element takes a byte at least
				c.misfit()
			}
			v.Grow(int(n))
			v.SetLen(int(n))
		}
		fallthrough
	default:
		for i := range v.Len() {
			c.value(v.Index(i))
		}
	}
}

func (c *Coder) structure(v reflect.Value) {
	own, ok := v.Addr().Interface().(binaryForm)
	switch {
	case !ok:
		for i := range v.NumField() {
			c.value(v.Field(i))
		}
	case !c.reading:
		form, _ := own.MarshalBinary() // addresses never fail, nor do times in UTC
		c.Bytes(form)
	case own.UnmarshalBinary(c.Bytes(nil)) != nil:
		c.misfit()
	}
}
