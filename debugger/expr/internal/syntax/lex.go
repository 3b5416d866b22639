package syntax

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
	value Constant // of a literal; an object's number is in the slot
}

var (
	blankPattern  = regexp.MustCompile(`^([\s\pZ]|//.*|/\*(?s:.*?)(\*/|$))*`)
	symbolPattern = regexp.MustCompile(`^(>>>=?|<<=?|>>=?|&&|\|\||\+\+|--|->|::|[-+*/%&|^<>=!]=?|[~?:;.,(){}\[\]])`)
	numberPattern = regexp.MustCompile(`^(0[xX][\w.]*[pP][-+]\w+|0[xX][\w.]*|[\d_.]*[eE][-+]\w*|[\w.]+)`)
)

// IsWordPart reports whether a character may stand in a name.
func IsWordPart(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isDigit(text string, i int) bool { return i < len(text) && text[i] >= '0' && text[i] <= '9' }

func lex(text string) (tokens []token) {
	at := 0
	for {
		at += len(blankPattern.FindString(text[at:]))
		if at == len(text) {
			return append(tokens, token{at: at})
		}
		t := nextToken(text[at:], at)
		tokens = append(tokens, t)
		at += len(t.text)
	}
}

func nextToken(rest string, at int) token {
	first, _ := utf8.DecodeRuneInString(rest)
	word := func(from int) string { return rest[:len(rest)-len(strings.TrimLeftFunc(rest[from:], IsWordPart))] }
	switch {
	case isDigit(rest, 0) || first == '.' && isDigit(rest, 1):
		text := numberPattern.FindString(rest)
		return token{literalToken, at, text, number(text, at)}
	case IsWordPart(first):
		return token{kind: wordToken, at: at, text: word(0)}
	case first == '#':
		id, err := strconv.ParseUint(word(1)[1:], 10, 31)
		if err != nil {
			Fail(at, "# must be followed by an object's number, as in #17")
		}
		return token{objectToken, at, word(1), Constant{Slot: interp.Slot(id)}}
	case strings.HasPrefix(rest, tripleQuote):
		return textBlock(rest, at)
	case first == '"' || first == '\'':
		return quoted(rest, at)
	}
	symbol := symbolPattern.FindString(rest)
	if symbol == "" {
		Fail(at, "unexpected %q", first)
	}
	return token{kind: symbolToken, at: at, text: symbol}
}

// number reads a literal. It lets the least int and long through, which only the parser can judge.
func number(text string, at int) Constant {
	lower := strings.ToLower(text)
	hex := strings.HasPrefix(lower, "0x")
	if hex && strings.Contains(lower, "p") || !hex && strings.ContainsAny(lower, ".efd") {
		digits, bits := strings.TrimSuffix(lower, "d"), 64
		if strings.HasSuffix(lower, "f") {
			digits, bits = lower[:len(lower)-1], 32
		}
		f, err := strconv.ParseFloat(strings.ReplaceAll(digits, "_", ""), bits)
		if err != nil {
			Fail(at, "%s is not a number that Java can hold", text)
		}
		if bits == 32 {
			return Constant{Type: "F", Slot: interp.FloatSlot(float32(f))}
		}
		return Constant{Type: "D", Slot: interp.DoubleSlot(f)}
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
		Fail(at, "%s is not a number that Java can hold", text)
	case n > most:
		Fail(at, "%s is too large for its type", text)
	case isLong:
		return Constant{Type: "J", Slot: interp.Slot(n)}
	}
	return Constant{Type: "I", Slot: interp.IntSlot(int32(n))}
}

var escapePattern = regexp.MustCompile(`^\\(u+[[:xdigit:]]{4}|[0-3][0-7]{2}|[0-7]{1,2}|[btnfrs"'\\])`)

// closing finds a quotation mark that has no backslash before it, or returns -1.
func closing(text, mark string) int {
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], mark) {
			return i
		}
		if text[i] == '\\' {
			i++
		}
	}
	return -1
}

func quoted(rest string, at int) token {
	length := closing(rest[1:], rest[:1])
	if length < 0 {
		Fail(at, "this %c is never closed", rest[0])
	}
	text := rest[:length+2]
	chars, bad := unquote(text[1 : length+1])
	switch {
	case bad >= 0:
		Fail(at+1+bad, "Java has no such escape")
	case rest[0] == '"':
		return token{literalToken, at, text, Constant{Type: StringType, Chars: chars}}
	case len(chars) != 1:
		Fail(at, "single quotes hold one char; a string takes double quotes")
	}
	return token{literalToken, at, text, Constant{Type: "C", Slot: interp.Slot(chars[0])}}
}

const tripleQuote = `"""`

// textBlock applies JLS 3.10.6. Unlike javac it takes a block on one line, as it is typed at a prompt.
func textBlock(rest string, at int) token {
	length := closing(rest[len(tripleQuote):], tripleQuote)
	if length < 0 {
		Fail(at, "this %s is never closed", tripleQuote)
	}
	content := strings.ReplaceAll(rest[len(tripleQuote):][:length], "\r\n", "\n")
	if first, lines, found := strings.Cut(content, "\n"); found && strings.TrimSpace(first) == "" {
		content = stripIndent(strings.Split(lines, "\n"))
	}
	chars, bad := unquote(content)
	if bad >= 0 {
		Fail(at, "this text block has an escape that Java does not")
	}
	return token{literalToken, at, rest[:length+2*len(tripleQuote)], Constant{Type: StringType, Chars: chars}}
}

func stripIndent(lines []string) string {
	const blanks = " \t\f"
	indent := math.MaxInt
	for i, line := range lines {
		text := strings.TrimLeft(line, blanks)
		if text != "" || i == len(lines)-1 {
			indent = min(indent, len(line)-len(text))
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line[min(indent, len(line)):], blanks)
	}
	return strings.Join(lines, "\n")
}

// unquote replaces the escapes in a text. bad is the place of one that Java does not have, or -1.
func unquote(text string) (chars []uint16, bad int) {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r != '\\':
			chars = utf16.AppendRune(chars, r)
		case strings.HasPrefix(text[i:], "\\\n"): // it joins two lines of a text block
			size++
		default:
			escape := escapePattern.FindString(text[i:])
			if escape == "" {
				return nil, i
			}
			chars = append(chars, unescape(escape[1:]))
			size = len(escape)
		}
		i += size
	}
	return chars, -1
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
