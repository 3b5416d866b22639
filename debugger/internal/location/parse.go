// Package location reads the places in code that users name, and finds them in class files. It
// is not offered as API.
package location

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/vm/classfile"
)

// Entry is the BCI of a location that names whole methods.
const Entry = -1

// AnyLambda is the Lambda of a location that names all the code on a line.
const AnyLambda = -1

// maxLength is the most bytes that a location may have.
const maxLength = 4096

// A Location is a set of methods, a bytecode in each of them, or a source line.
type Location struct {
	File   string // a source file with any folders, if the location names no class
	Class  string // a pattern, as it was typed
	Line   int    // 0 if the location names methods
	Lambda int    // which on the line, from 1; 0 for the code outside them, or AnyLambda
	Method string // a pattern
	BCI    int

	dotted     string   // Class, with dots for all separators
	params     []string // types as in source; nil if any will do
	descriptor string
}

const forms = "write Class.method, Class.method(int,String), Class.method@12, File.java:42 or Class:42"

var (
	sourceFile = regexp.MustCompile(`(?i)\.(java|kt|kts|scala|groovy|clj)$`)
	typeArgs   = regexp.MustCompile(`<[^<>]*>`)
	separators = strings.NewReplacer("/", ".", "$", ".", "+", ".") // the last is in the names of hidden classes
)

// Parse reads a location. A method without a class stands for that method in any class.
func Parse(text string) (*Location, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("no location given: " + forms)
	}
	if len(text) > maxLength {
		return nil, fmt.Errorf("the location is longer than the limit of %d bytes", maxLength)
	}
	l := &Location{BCI: Entry, Lambda: AnyLambda}
	var err error
	encoded := classfile.EncodeString(utf16.Encode([]rune(text)))
	if colon := strings.LastIndexByte(encoded, ':'); colon >= 0 && !strings.Contains(encoded, "::") {
		err = l.parseLine(encoded[:colon], encoded[colon+1:])
	} else {
		err = l.parseMethod(encoded)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a location: %w", text, err)
	}
	l.dotted = separators.Replace(l.Class)
	return l, nil
}

func (l *Location) parseLine(where, line string) (err error) {
	line, lambda, hasLambda := strings.Cut(line, "#")
	if hasLambda {
		l.Lambda, err = strconv.Atoi(strings.TrimSpace(lambda))
		if err != nil || l.Lambda < 0 {
			return errors.New("the number of a lambda on the line must follow the #, or 0 for the code outside them")
		}
	}
	l.Line, err = strconv.Atoi(strings.TrimSpace(line))
	if err != nil || l.Line < 1 {
		return errors.New("a line number, from 1 up, must follow the colon")
	}
	where = strings.TrimSpace(where)
	switch {
	case sourceFile.MatchString(where):
		l.File = path.Clean(where)
	case where == "" || strings.ContainsAny(where, " \t()"):
		return errors.New(forms)
	default:
		l.Class = where
	}
	return nil
}

func (l *Location) parseMethod(text string) (err error) {
	text, bci, hasBCI := strings.Cut(text, "@")
	if hasBCI {
		l.BCI, err = strconv.Atoi(strings.TrimSpace(bci))
		if err != nil || l.BCI < 0 {
			return errors.New("a bytecode index, from 0 up, must follow the @")
		}
	}
	name, signature, hasSignature := strings.Cut(text, "(")
	if hasSignature {
		if err := l.parseSignature(strings.TrimSpace(signature)); err != nil {
			return err
		}
	}
	name = strings.NewReplacer("::", ".", "#", ".").Replace(strings.TrimSpace(name))
	if !hasSignature && strings.HasSuffix(name, ".java") {
		return errors.New("a file needs a line number, as in " + name + ":42")
	}
	l.Class, l.Method = "*", name
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		l.Class, l.Method = name[:dot], name[dot+1:]
	}
	if l.Class == "" || l.Method == "" || strings.ContainsAny(name, " \t)") {
		return errors.New(forms)
	}
	return nil
}

// parseSignature reads what follows the opening parenthesis.
func (l *Location) parseSignature(signature string) error {
	params, result, closed := strings.Cut(signature, ")")
	switch {
	case !closed:
		return errors.New("the parenthesis is not closed")
	case result != "":
		l.descriptor = "(" + signature
		if !classfile.ValidMethodDescriptor(l.descriptor) {
			return fmt.Errorf("%s is neither a list of types nor a method descriptor", l.descriptor)
		}
		return nil
	}
	for typeArgs.MatchString(params) {
		params = typeArgs.ReplaceAllString(params, "")
	}
	params = strings.NewReplacer("...", "[]", " ", "", "\t", "").Replace(params)
	l.params = []string{}
	if params != "" {
		l.params = strings.Split(separators.Replace(params), ",")
	}
	return nil
}
