package command

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/vmdbg/debugger"
)

// A radix is the letter after print's slash, or zero.
type radix byte

const radixLetters = "xotdc"

// apply respells a whole number, or a box or an array of them.
func (r radix) apply(v debugger.Value) debugger.Value {
	bits := map[string]int{
		"byte": 8, "short": 16, "char": 16, "int": 32, "long": 64,
		"java.lang.Byte": 8, "java.lang.Short": 16, "java.lang.Integer": 32, "java.lang.Long": 64,
	}[strings.TrimSuffix(v.Type, "[]")]
	switch {
	case r == 0 || bits == 0 || v.Type == "char" && r == 'c':
	case v.Type == "char":
		char, _ := utf8.DecodeRuneInString(v.Text)
		v.Type = "int"
		v.Text = r.spell(strconv.Itoa(int(char)), bits)
	case v.Object == 0:
		v.Text = r.spell(v.Text, bits)
	case !listsChildren(v):
		v.Summary = r.spell(v.Summary, bits)
	default:
		elements := strings.Split(strings.Trim(v.Summary, "{}"), ", ")
		for i, element := range elements {
			elements[i] = r.spell(element, bits)
		}
		v.Summary = "{" + strings.Join(elements, ", ") + "}"
	}
	return v
}

// spell writes a number as a Java literal, and leaves any other text as it is.
func (r radix) spell(decimal string, bits int) string {
	n, err := strconv.ParseInt(decimal, 10, 64)
	if err != nil {
		return decimal
	}
	unsigned := uint64(n) << (64 - bits) >> (64 - bits)
	switch r {
	case 'x':
		return fmt.Sprintf("%#x", unsigned)
	case 'o':
		return fmt.Sprintf("%#o", unsigned)
	case 't':
		return fmt.Sprintf("%#b", unsigned)
	case 'c':
		return fmt.Sprintf("%d '%c'", n, rune(uint16(unsigned)))
	}
	return decimal
}
