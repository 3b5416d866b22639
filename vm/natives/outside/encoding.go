package outside

// The natives of java.io spell the names of files in the locale's encoding, as java.nio does in Java.
// Otherwise one would not find the files that the other lists.

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// nameEncoding has the character of each byte. Without any, names are in UTF-8.
type nameEncoding struct{ characters []rune }

// SpellNamesIn sets the encoding of names, as the C library calls it. One that has several bytes to a
// character is taken for UTF-8.
func SpellNamesIn(c *vm.Call, encoding string) {
	if c.Rules().LocaleFileNames {
		vm.StateOf[nameEncoding](c).characters = charactersOf(encoding)
	}
}

func charactersOf(encoding string) []rune {
	const ascii = "ANSI_X3.4-1968"
	table, count := charmap.ISO8859_1, utf8.RuneSelf
	if encoding != ascii {
		count = 0
		name := strings.NewReplacer("ISO-", "ISO ", "CP", "Windows ").Replace(encoding)
		for _, known := range charmap.All {
			if found, ok := known.(*charmap.Charmap); ok && found.String() == name {
				table, count = found, 256
			}
		}
	}
	var characters []rune
	for b := range count {
		characters = append(characters, table.DecodeByte(byte(b)))
	}
	return characters
}

// platformText gives the bytes that stand for a String outside.
func platformText(c *vm.Call, s heap.Ref) string {
	text, characters := c.GoString(s), vm.StateOf[nameEncoding](c).characters
	if characters == nil {
		if c.Rules().LocaleFileNames && strings.ContainsRune(text, utf8.RuneError) {
			return encodeUTF8(c.Chars(s))
		}
		return text
	}
	encoded := make([]byte, 0, len(text))
	for _, r := range text {
		encoded = append(encoded, encodeRune(characters, r))
	}
	return string(encoded)
}

// encodeUTF8 writes a question mark for half a surrogate pair, as Java does.
func encodeUTF8(chars []uint16) string {
	runes, at := utf16.Decode(chars), 0
	for i, r := range runes {
		if r == utf8.RuneError && chars[at] != utf8.RuneError {
			runes[i] = '?'
		}
		at += utf16.RuneLen(r)
	}
	return string(runes)
}

func encodeRune(characters []rune, r rune) byte {
	if r < utf8.RuneSelf {
		return byte(r)
	}
	b := slices.Index(characters, r)
	if b < 0 || r == utf8.RuneError {
		return '?'
	}
	return byte(b)
}

// decodeName turns bytes from outside into UTF-8.
func decodeName(c *vm.Call, name string) string {
	characters := vm.StateOf[nameEncoding](c).characters
	if characters == nil {
		return name
	}
	var text strings.Builder
	for _, b := range []byte(name) {
		if int(b) < len(characters) {
			text.WriteRune(characters[b])
		} else {
			text.WriteRune(utf8.RuneError)
		}
	}
	return text.String()
}

// NewPlatformString makes a String of bytes from outside.
func NewPlatformString(c *vm.Call, name string) heap.Ref { return c.NewString(decodeName(c, name)) }

func newPlatformStrings(c *vm.Call, names []string) heap.Ref {
	return vm.ArrayOf(c, "java/lang/String", names, func(name string) heap.Ref { return NewPlatformString(c, name) })
}
