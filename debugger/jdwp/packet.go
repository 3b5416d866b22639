package jdwp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf8"

	"example.com/vmdbg/debugger/internal/inspect"
)

const (
	headerSize = 11
	replyFlag  = 0x80
	// maxPacket is the length of the longest packet that is read. Only new classes and array contents come near it.
	maxPacket = 64 << 20
)

// A packet is a command or a reply.
type packet struct {
	id    uint32
	flags byte
	// code is a command's set and number, or a reply's error.
	code uint16
	data []byte
}

// readPacket takes memory only as the bytes arrive, whatever length the header claims.
func readPacket(r io.Reader) (packet, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return packet{}, err
	}
	length := int64(binary.BigEndian.Uint32(header[:]))
	if length < headerSize || length > maxPacket {
		return packet{}, fmt.Errorf("a packet claims a length of %d bytes, where %d to %d are allowed", length, headerSize, maxPacket)
	}
	var data bytes.Buffer
	if _, err := io.CopyN(&data, r, length-headerSize); err != nil {
		return packet{}, err
	}
	return packet{binary.BigEndian.Uint32(header[4:]), header[8], binary.BigEndian.Uint16(header[9:]), data.Bytes()}, nil
}

func (p packet) encode() []byte {
	out := make([]byte, 0, headerSize+len(p.data))
	out = binary.BigEndian.AppendUint32(out, uint32(headerSize+len(p.data)))
	out = binary.BigEndian.AppendUint32(out, p.id)
	out = append(out, p.flags)
	out = binary.BigEndian.AppendUint16(out, p.code)
	return append(out, p.data...)
}

// A decoder reads the plain values of a packet's data.
type decoder struct{ rest []byte }

func (d *decoder) take(n int) []byte {
	require(n >= 0 && n <= len(d.rest), errInternal)
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) byte() byte { return d.take(1)[0] }

func (d *decoder) bool() bool { return d.byte() != 0 }

func (d *decoder) int() int { return int(int32(binary.BigEndian.Uint32(d.take(4)))) }

func (d *decoder) long() int64 { return int64(binary.BigEndian.Uint64(d.take(8))) }

func (d *decoder) bytes() []byte { return d.take(d.int()) }

// string also reads the modified UTF-8 that Eclipse's client sends.
func (d *decoder) string() string {
	text := string(d.bytes())
	if utf8.ValidString(text) {
		return text
	}
	return inspect.UTF8(text)
}

// count reads the length of a list. Each item takes at least a byte, so the packet bounds it.
func (d *decoder) count() int {
	n := d.int()
	require(n >= 0, errIllegalArgument)
	require(n <= len(d.rest), errInternal)
	return n
}

// An encoder writes the plain values of a packet's data.
type encoder struct{ data []byte }

func (e *encoder) byte(v byte) { e.data = append(e.data, v) }

func (e *encoder) bool(v bool) {
	if v {
		e.byte(1)
	} else {
		e.byte(0)
	}
}

func (e *encoder) int(v int) { e.data = binary.BigEndian.AppendUint32(e.data, uint32(v)) }

func (e *encoder) long(v int64) { e.data = binary.BigEndian.AppendUint64(e.data, uint64(v)) }

func (e *encoder) string(v string) {
	e.int(len(v))
	e.data = append(e.data, v...)
}

// writeList writes a count and then each item.
func writeList[T any](out *writer, items []T, write func(T)) {
	out.int(len(items))
	for _, item := range items {
		write(item)
	}
}

// readList reads a count and then each item.
func readList[T any](in *reader, read func() T) (items []T) {
	for range in.count() {
		items = append(items, read())
	}
	return items
}
