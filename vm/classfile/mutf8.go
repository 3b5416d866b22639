package classfile

import "unicode/utf8"

// DecodeString turns modified UTF-8 (JVMS 4.4.7) into UTF-16. A malformed byte becomes U+FFFD.
func DecodeString(mutf8 string) []uint16 {
	chars := make([]uint16, 0, len(mutf8))
	for mutf8 != "" {
		char, size := decodeChar(mutf8)
		chars = append(chars, char)
		mutf8 = mutf8[size:]
	}
	return chars
}

func decodeChar(s string) (char uint16, size int) {
	b := uint16(s[0])
	switch {
	case b < 0x80:
		return b, 1
	case b&0xe0 == 0xc0 && len(s) > 1 && s[1]&0xc0 == 0x80:
		return b&0x1f<<6 | uint16(s[1]&0x3f), 2
	case b&0xf0 == 0xe0 && len(s) > 2 && s[1]&0xc0 == 0x80 && s[2]&0xc0 == 0x80:
		return b<<12 | uint16(s[1]&0x3f)<<6 | uint16(s[2]&0x3f), 3
	}
	return utf8.RuneError, 1
}

func encodedSize(char uint16) int {
	switch {
	case char != 0 && char < 0x80:
		return 1
	case char < 0x800:
		return 2
	}
	return 3
}

// EncodeString turns UTF-16 into modified UTF-8.
func EncodeString(chars []uint16) string {
	out := make([]byte, 0, len(chars))
	for _, c := range chars {
		switch encodedSize(c) {
		case 1:
			out = append(out, byte(c))
		case 2:
			out = append(out, 0xc0|byte(c>>6), 0x80|byte(c&0x3f))
		default:
			out = append(out, 0xe0|byte(c>>12), 0x80|byte(c>>6&0x3f), 0x80|byte(c&0x3f))
		}
	}
	return string(out)
}

// validString reports whether s is modified UTF-8. Old compilers wrote overlong forms.
func validString(s string, allowOverlong bool) bool {
	for s != "" {
		char, size := decodeChar(s)
		if want := encodedSize(char); size < want || size > want && !allowOverlong {
			return false
		}
		s = s[size:]
	}
	return true
}
