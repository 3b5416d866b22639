package debugger

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Escape makes the program's text safe for a terminal: what is not printable, line breaks and tabs
// included, is spelt as in Java source.
func Escape(text string) string {
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		i := strings.IndexRune("\b\t\n\f\r", r)
		switch {
		case i >= 0:
			b.WriteString(`\` + "btnfr"[i:i+1])
		case !needsEscape(r):
			b.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&b, `\u%04x\u%04x`, 0xd7c0+r>>10, 0xdc00+r&0x3ff)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// needsEscape also holds for U+FFFD, which is how a stray byte reads.
func needsEscape(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }

func quote(text, mark string) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	return mark + Escape(strings.ReplaceAll(text, mark, `\`+mark)) + mark
}

// String is the value for a terminal, on one line: strings and characters as Java literals, and
// objects with their summary.
func (v Value) String() string {
	used := v.Used
	switch {
	case used != nil && *used:
		v.Used = nil
		return v.String() + " (used)"
	case used != nil:
		v.Used = nil
		return v.String() + " (unused)"
	case v.Type == "char":
		return quote(v.Text, "'")
	case v.Truncated:
		return quote(v.Text, `"`) + "…"
	case v.Type == "java.lang.String" && v.Object != 0 || v.made:
		return quote(v.Text, `"`)
	case v.caption != "":
		return Escape(strings.TrimSpace(v.caption))
	case v.Summary != "":
		return Escape(v.Text + " " + v.Summary)
	}
	return Escape(v.Text)
}

func (a Address) String() string { return "0x" + strconv.FormatUint(uint64(a), 16) }

// MarshalText spells the address in hexadecimal, since JSON's numbers may lose digits.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }
