package expr

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/vmdbg/vm/interp"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	symbolToken
	literalToken
	objectToken
)

type token struct {
	kind  tokenKind
	at    int
	text  string
	value value // of a literal; an object's number is in the slot
}

var (
	symbolPattern = regexp.MustCompile(`^(>>>=?|<<=?|>>=?|&&|\|\||\+\+|--|->|::|[-+*/%&|^<>=!]=?|[~?:.,()\[\]])`)
	numberPattern = regexp.MustCompile(`^(0[xX][\w.]*[pP][-+]\w+|0[xX][\w.]*|[\d_.]*[eE][-+]\w*|[\w.]+)`)
)

func isWordPart(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isDigit(text string, i int) bool { return i < len(text) && text[i] >= '0' && text[i] <= '9' }

func lex(text string) (tokens []token) {
	for at := 0; ; at += len(tokens[len(tokens)-1].text) {
		at = len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
		if at == len(text) {
			return append(tokens, token{at: at})
		}
		tokens = append(tokens, nextToken(text[at:], at))
	}
}

func nextToken(rest string, at int) token {
	first, _ := utf8.DecodeRuneInString(rest)
	word := func(from int) string { return rest[:len(rest)-len(strings.TrimLeftFunc(rest[from:], isWordPart))] }
	switch {
	case isDigit(rest, 0) || first == '.' && isDigit(rest, 1):
		text := numberPattern.FindString(rest)
		return token{literalToken, at, text, number(text, at)}
	case isWordPart(first):
		return token{kind: wordToken, at: at, text: word(0)}
	case first == '#':
		id, err := strconv.ParseUint(word(1)[1:], 10, 31)
		if err != nil {
			fail(at, "# must be followed by an object's number, as in #17")
		}
		return token{objectToken, at, word(1), value{slot: interp.Slot(id)}}
	case first == '"' || first == '\'':
		return quoted(rest, at)
	}
	symbol := symbolPattern.FindString(rest)
	if symbol == "" {
		fail(at, "unexpected %q", first)
	}
	return token{kind: symbolToken, at: at, text: symbol}
}

// number reads a literal. It lets the least int and long through, which only the parser can judge.
func number(text string, at int) value {
	lower := strings.ToLower(text)
	hex := strings.HasPrefix(lower, "0x")
	if hex && strings.Contains(lower, "p") || !hex && strings.ContainsAny(lower, ".efd") {
		digits, bits := strings.TrimSuffix(lower, "d"), 64
		if strings.HasSuffix(lower, "f") {
			digits, bits = lower[:len(lower)-1], 32
		}
		f, err := strconv.ParseFloat(strings.ReplaceAll(digits, "_", ""), bits)
		if err != nil {
			fail(at, "%s is not a number that Java can hold", text)
		}
		if bits == 32 {
			return value{typ: "F", slot: interp.FloatSlot(float32(f))}
		}
		return value{typ: "D", slot: interp.DoubleSlot(f)}
	}
	digits, isLong := strings.CutSuffix(lower, "l")
	n, err := strconv.ParseUint(strings.ReplaceAll(digits, "_", ""), 0, 64)
	most := uint64(math.MaxUint32)
	if isLong {
		most = math.MaxUint64
	}
	if text[0] != '0' {
		most = most/2 + 1
	}
	switch {
	case err != nil || strings.HasSuffix(digits, "_") || strings.HasPrefix(digits, "0o"):
		fail(at, "%s is not a number that Java can hold", text)
	case n > most:
		fail(at, "%s is too large for its type", text)
	case isLong:
		return value{typ: "J", slot: interp.Slot(n)}
	}
	return value{typ: "I", slot: interp.IntSlot(int32(n)), constant: true}
}

var escapePattern = regexp.MustCompile(`^\\(u+[[:xdigit:]]{4}|[0-3][0-7]{2}|[0-7]{1,2}|[btnfrs"'\\])`)

func quoted(rest string, at int) token {
	var chars []uint16
	i := 1
	for i < len(rest) && rest[i] != rest[0] {
		r, size := utf8.DecodeRuneInString(rest[i:])
		if r == '\\' {
			escape := escapePattern.FindString(rest[i:])
			if escape == "" {
				fail(at+i, "Java has no such escape")
			}
			chars, size = append(chars, unescape(escape[1:])), len(escape)
		} else {
			chars = utf16.AppendRune(chars, r)
		}
		i += size
	}
	switch {
	case i == len(rest):
		fail(at, "this %c is never closed", rest[0])
	case rest[0] == '"':
		return token{literalToken, at, rest[:i+1], textValue(chars)}
	case len(chars) != 1:
		fail(at, "single quotes hold one char; a string takes double quotes")
	}
	return token{literalToken, at, rest[:i+1], value{typ: "C", slot: interp.Slot(chars[0]), constant: true}}
}

func unescape(escape string) uint16 {
	if i := strings.IndexByte(`btnfrs"'\`, escape[0]); i >= 0 {
		return uint16("\b\t\n\f\r \"'\\"[i])
	}
	base := 8
	if escape[0] == 'u' {
		base = 16
	}
	n, _ := strconv.ParseUint(strings.TrimLeft(escape, "u"), base, 16) // the pattern has checked it
	return uint16(n)
}
