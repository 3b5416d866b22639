// Package platformtext converts between Java's text and the bytes of arguments and file names, which
// are in the locale's encoding. The natives must do that as java.nio does in Java, or one would not
// find the files that the other lists. The package is not offered as API.
package platformtext

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// An Encoding is a locale's. The zero value is UTF-8.
type Encoding struct {
	characters []rune // of each byte
}

// Named returns the encoding that the C library calls by a name. One that has several bytes to a
// character is taken for UTF-8.
func Named(name string) Encoding {
	if name == "ANSI_X3.4-1968" {
		return firstOf(charmap.ISO8859_1, utf8.RuneSelf)
	}
	name = strings.NewReplacer("ISO-", "ISO ", "CP", "Windows ").Replace(name)
	for _, known := range charmap.All {
		table, ok := known.(*charmap.Charmap)
		if ok && table.String() == name {
			return firstOf(table, 256)
		}
	}
	return Encoding{}
}

func firstOf(table *charmap.Charmap, count int) Encoding {
	characters := make([]rune, count)
	for b := range characters {
		characters[b] = table.DecodeByte(byte(b))
	}
	return Encoding{characters}
}

// Encode writes a question mark for a character that the encoding lacks, and for half a surrogate pair.
func (e *Encoding) Encode(chars []uint16) string {
	encoded := make([]byte, 0, len(chars))
	for _, r := range utf16.Decode(chars) {
		if r == utf8.RuneError && chars[0] != utf8.RuneError {
			r = '?'
		}
		chars = chars[utf16.RuneLen(r):]
		encoded = e.appendRune(encoded, r)
	}
	return string(encoded)
}

func (e *Encoding) appendRune(encoded []byte, r rune) []byte {
	if r < utf8.RuneSelf || e.characters == nil {
		return utf8.AppendRune(encoded, r)
	}
	b := slices.Index(e.characters, r)
	if b < 0 || r == utf8.RuneError {
		b = '?'
	}
	return append(encoded, byte(b))
}

// Decode turns bytes from outside into UTF-8.
func (e *Encoding) Decode(bytes string) string {
	if e.characters == nil {
		return bytes
	}
	var text strings.Builder
	for _, b := range []byte(bytes) {
		if int(b) < len(e.characters) {
			text.WriteRune(e.characters[b])
		} else {
			text.WriteRune(utf8.RuneError)
		}
	}
	return text.String()
}
