package vm

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// The values of String.coder.
const (
	coderLatin1 interp.Slot = iota
	coderUTF16
)

// stringTable holds the interned strings, by their modified UTF-8.
type stringTable struct {
	interned map[string]heap.WeakHandle `snapshot:"grows"`
	literals map[string]heap.Handle     `snapshot:"grows"`
	sweepAt  int
}

func isASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf || text[i] == 0 {
			return false
		}
	}
	return true
}

func (m *Machine) newString(size int, coder interp.Slot) (s, value heap.Ref) {
	s, value = m.Heap.New(m.known.string.Offset), m.Heap.NewArray(m.known.bytes.Offset, int32(size))
	m.known.stringValue.Set(s, RefSlot(value))
	m.known.stringCoder.Set(s, coder)
	return s, value
}

// NewString makes a String of UTF-8 text.
func (m *Machine) NewString(text string) heap.Ref {
	if !isASCII(text) {
		return m.NewStringOfChars(utf16.Encode([]rune(text)))
	}
	s, value := m.newString(len(text), coderLatin1)
	copy(m.Bytes(value), text)
	return s
}

// NewName makes a String of modified UTF-8, the encoding of class files.
func (m *Machine) NewName(name string) heap.Ref {
	if isASCII(name) {
		return m.NewString(name)
	}
	return m.NewStringOfChars(classfile.DecodeString(name))
}

// NewStringOfChars makes a String of UTF-16 units.
func (m *Machine) NewStringOfChars(chars []uint16) heap.Ref {
	if slices.ContainsFunc(chars, func(c uint16) bool { return c > 0xFF }) {
		s, value := m.newString(2*len(chars), coderUTF16)
		copy(heap.Elements[uint16](m.Heap, value), chars)
		return s
	}
	s, value := m.newString(len(chars), coderLatin1)
	bytes := m.Bytes(value)
	for i, c := range chars {
		bytes[i] = byte(c)
	}
	return s
}

// Chars copies the UTF-16 units of a String.
func (m *Machine) Chars(s heap.Ref) []uint16 {
	value := m.known.stringValue.Get(s).Ref()
	if value == heap.Null { // under construction
		return nil
	}
	if m.known.stringCoder.Get(s) == coderUTF16 {
		return slices.Clone(heap.Elements[uint16](m.Heap, value)[:m.Heap.Length(value)/2])
	}
	chars := make([]uint16, m.Heap.Length(value))
	for i, b := range m.Bytes(value) {
		chars[i] = uint16(b)
	}
	return chars
}

func (m *Machine) asciiString(s heap.Ref) (string, bool) {
	if s == heap.Null {
		return "", true
	}
	value := m.known.stringValue.Get(s).Ref()
	if value == heap.Null || m.known.stringCoder.Get(s) != coderLatin1 || !isASCII(m.Bytes(value)) {
		return "", false
	}
	return string(m.Bytes(value)), true
}

// GoString is a String in UTF-8. Null gives "".
func (m *Machine) GoString(s heap.Ref) string {
	if text, ok := m.asciiString(s); ok {
		return text
	}
	return string(utf16.Decode(m.Chars(s)))
}

// GoName is a String in modified UTF-8, the encoding of class files. Null gives "".
func (m *Machine) GoName(s heap.Ref) string {
	if text, ok := m.asciiString(s); ok {
		return text
	}
	return classfile.EncodeString(m.Chars(s))
}

// Intern is String.intern.
func (m *Machine) Intern(s heap.Ref) heap.Ref {
	return m.intern(m.GoName(s), s)
}

// InternName is the interned String of modified UTF-8 text.
func (m *Machine) InternName(name string) heap.Ref { return m.intern(name, heap.Null) }

func (m *Machine) intern(name string, s heap.Ref) heap.Ref {
	table := &m.strings
	handle, ok := table.interned[name]
	if !ok {
		if len(table.interned) >= table.sweepAt {
			m.sweepStrings()
		}
		handle = m.Heap.NewWeakHandle(heap.Null)
		table.interned[name] = handle
	}
	if m.Heap.GetWeak(handle) == heap.Null {
		if s == heap.Null {
			s = m.NewName(name)
		}
		m.Heap.SetWeak(handle, s)
	}
	return m.Heap.GetWeak(handle)
}

func (m *Machine) sweepStrings() {
	table, alive := &m.strings, map[string]heap.WeakHandle{}
	if table.literals == nil {
		table.literals = map[string]heap.Handle{}
	}
	for name, handle := range table.interned {
		if m.Heap.GetWeak(handle) == heap.Null {
			m.Heap.FreeWeakHandle(handle)
		} else {
			alive[name] = handle
		}
	}
	table.interned = alive
	table.sweepAt = 2*len(alive) + 4096
}

// literal is the root that holds a string constant.
func (m *Machine) literal(name string) heap.Handle {
	handle, ok := m.strings.literals[name]
	if !ok {
		handle = m.Heap.NewHandle(m.InternName(name))
		m.strings.literals[name] = handle
	}
	return handle
}
