package objects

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

func (s *Store) newString(size int, coder interp.Slot) (str, value heap.Ref) {
	str, value = s.Heap.New(s.Known.String.Offset), s.Heap.NewArray(s.Known.Bytes.Offset, int32(size))
	s.Known.StringValue.Set(str, RefSlot(value))
	s.Known.StringCoder.Set(str, coder)
	return str, value
}

// NewString makes a String of UTF-8 text.
func (s *Store) NewString(text string) heap.Ref {
	if !isASCII(text) {
		return s.NewStringOfChars(utf16.Encode([]rune(text)))
	}
	str, value := s.newString(len(text), coderLatin1)
	copy(s.Bytes(value), text)
	return str
}

// NewName makes a String of modified UTF-8, the encoding of class files.
func (s *Store) NewName(name string) heap.Ref {
	if isASCII(name) {
		return s.NewString(name)
	}
	return s.NewStringOfChars(classfile.DecodeString(name))
}

// NewStringOfChars makes a String of UTF-16 units.
func (s *Store) NewStringOfChars(chars []uint16) heap.Ref {
	if slices.ContainsFunc(chars, func(c uint16) bool { return c > 0xFF }) {
		str, value := s.newString(2*len(chars), coderUTF16)
		copy(heap.Elements[uint16](s.Heap, value), chars)
		return str
	}
	str, value := s.newString(len(chars), coderLatin1)
	bytes := s.Bytes(value)
	for i, c := range chars {
		bytes[i] = byte(c)
	}
	return str
}

// Chars copies the UTF-16 units of a String.
func (s *Store) Chars(str heap.Ref) []uint16 {
	value := s.Known.StringValue.Get(str).Ref()
	if value == heap.Null { // under construction
		return nil
	}
	if s.Known.StringCoder.Get(str) == coderUTF16 {
		return slices.Clone(heap.Elements[uint16](s.Heap, value)[:s.Heap.Length(value)/2])
	}
	chars := make([]uint16, s.Heap.Length(value))
	for i, b := range s.Bytes(value) {
		chars[i] = uint16(b)
	}
	return chars
}

func (s *Store) asciiString(str heap.Ref) (string, bool) {
	if str == heap.Null {
		return "", true
	}
	value := s.Known.StringValue.Get(str).Ref()
	if value == heap.Null || s.Known.StringCoder.Get(str) != coderLatin1 || !isASCII(s.Bytes(value)) {
		return "", false
	}
	return string(s.Bytes(value)), true
}

// GoString is a String in UTF-8. Null gives "".
func (s *Store) GoString(str heap.Ref) string {
	if text, ok := s.asciiString(str); ok {
		return text
	}
	return string(utf16.Decode(s.Chars(str)))
}

// GoName is a String in modified UTF-8, the encoding of class files. Null gives "".
func (s *Store) GoName(str heap.Ref) string {
	if text, ok := s.asciiString(str); ok {
		return text
	}
	return classfile.EncodeString(s.Chars(str))
}

// Intern is String.intern.
func (s *Store) Intern(str heap.Ref) heap.Ref {
	return s.intern(s.GoName(str), str)
}

// InternName is the interned String of modified UTF-8 text.
func (s *Store) InternName(name string) heap.Ref { return s.intern(name, heap.Null) }

// Interned is InternName, but null for text that has not been interned.
func (s *Store) Interned(name string) heap.Ref {
	if handle, ok := s.strings.interned[name]; ok {
		return s.Heap.GetWeak(handle)
	}
	return heap.Null
}

func (s *Store) intern(name string, str heap.Ref) heap.Ref {
	table := &s.strings
	handle, ok := table.interned[name]
	if !ok {
		if len(table.interned) >= table.sweepAt {
			s.sweepStrings()
		}
		handle = s.Heap.NewWeakHandle(heap.Null)
		table.interned[name] = handle
	}
	if s.Heap.GetWeak(handle) == heap.Null {
		if str == heap.Null {
			str = s.NewName(name)
		}
		s.Heap.SetWeak(handle, str)
	}
	return s.Heap.GetWeak(handle)
}

func (s *Store) sweepStrings() {
	table, alive := &s.strings, map[string]heap.WeakHandle{}
	if table.literals == nil {
		table.literals = map[string]heap.Handle{}
	}
	for name, handle := range table.interned {
		if s.Heap.GetWeak(handle) == heap.Null {
			s.Heap.FreeWeakHandle(handle)
		} else {
			alive[name] = handle
		}
	}
	table.interned = alive
	table.sweepAt = 2*len(alive) + 4096
}

// Literal is the root that holds a string constant.
func (s *Store) Literal(name string) heap.Handle {
	handle, ok := s.strings.literals[name]
	if !ok {
		handle = s.Heap.NewHandle(s.InternName(name))
		s.strings.literals[name] = handle
	}
	return handle
}
