package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxArgfileSize = 16 << 20
	blanks         = " \t\f\r\n"
)

// arguments is a command line whose @files are read as they are reached, since
// those after the program's name belong to the program. Files do not nest.
type arguments struct {
	fromFile []string
	rest     []string
	literal  bool // set by --disable-@files
}

func (a *arguments) next() (arg string, ok bool, err error) {
	for !a.literal && len(a.fromFile) == 0 && len(a.rest) > 0 && len(a.rest[0]) > 1 && a.rest[0][0] == '@' {
		name := a.rest[0][1:]
		a.rest = a.rest[1:]
		if name[0] == '@' {
			return name, true, nil
		}
		a.fromFile, err = readArgfile(name)
		if err != nil {
			return "", false, fmt.Errorf("cannot read the argument file %s: %w", name, err)
		}
	}
	arg, ok = a.nextLiteral()
	return arg, ok, nil
}

func (a *arguments) nextLiteral() (arg string, ok bool) {
	switch {
	case len(a.fromFile) > 0:
		arg = a.fromFile[0]
		a.fromFile = a.fromFile[1:]
	case len(a.rest) > 0:
		arg = a.rest[0]
		a.rest = a.rest[1:]
	default:
		return "", false
	}
	return arg, true
}

// valueOf returns what follows the = in option, or else the next argument.
func (a *arguments) valueOf(option string) (string, error) {
	if _, value, ok := strings.Cut(option, "="); ok {
		return value, nil
	}
	value, ok, err := a.next()
	if err == nil && (!ok || strings.HasPrefix(value, "-")) {
		err = fmt.Errorf("%s needs a value", option)
	}
	return value, err
}

func (a *arguments) remaining() []string { return slices.Concat(a.fromFile, a.rest) }

func readArgfile(name string) ([]string, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxArgfileSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxArgfileSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxArgfileSize>>20)
	case slices.Contains(text, 0):
		return nil, errors.New("it has NUL bytes: save it as UTF-8 text")
	}
	return splitArgfile(string(text)), nil
}

// splitArgfile splits at blanks. Quotes may cover any part of an argument and
// end with their line; only inside them is a backslash an escape. Outside them
// # starts a comment, which as in java also swallows a word that touches it.
func splitArgfile(text string) []string {
	var args []string
	var arg []byte
	started := false
	finish := func() {
		if started {
			args = append(args, string(arg))
		}
		arg = arg[:0]
		started = false
	}
	for text != "" {
		c := text[0]
		text = text[1:]
		switch {
		case strings.IndexByte(blanks, c) >= 0:
			finish()
		case c == '#':
			end := strings.IndexAny(text, "\r\n")
			if end < 0 {
				end = len(text)
			}
			text = text[end:]
			arg = arg[:0]
			started = false
		case c == '"' || c == '\'':
			arg, text = appendQuoted(arg, text, c)
			started = true
		default:
			arg = append(arg, c)
			started = true
		}
	}
	finish()
	return args
}

func appendQuoted(arg []byte, text string, quote byte) (longer []byte, rest string) {
	for text != "" && text[0] != '\r' && text[0] != '\n' {
		c := text[0]
		text = text[1:]
		switch {
		case c == quote:
			return arg, text
		case c != '\\':
			arg = append(arg, c)
		case text == "" || text[0] == '\r' || text[0] == '\n':
			text = strings.TrimLeft(text, blanks) // the argument goes on in the next line
		default:
			c = text[0]
			text = text[1:]
			if strings.IndexByte("nrtf", c) >= 0 {
				c = "\n\r\t\f"[strings.IndexByte("nrtf", c)]
			}
			arg = append(arg, c)
		}
	}
	return arg, text
}

// splitVariable splits an environment variable, which has quotes but neither escapes nor comments.
func splitVariable(text string) ([]string, error) {
	var args []string
	for text = strings.TrimLeft(text, blanks); text != ""; text = strings.TrimLeft(text, blanks) {
		var arg strings.Builder
		for text != "" && !strings.Contains(blanks, text[:1]) {
			part, rest := text[:1], text[1:]
			if part == `"` || part == "'" {
				var closed bool
				part, rest, closed = strings.Cut(rest, part)
				if !closed {
					return nil, errors.New("a quote is not closed")
				}
			}
			arg.WriteString(part)
			text = rest
		}
		args = append(args, arg.String())
	}
	return args, nil
}
