package command

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A usageError is a mistake in the form of a command. Its message ends with the command's synopsis.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arguments are the rest of a command line. They are read from the left, so that a location or an
// expression at the end keeps its spaces. The first mistake is kept, and end reports it.
type arguments struct {
	text string
	err  error
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (a *arguments) fail(format string, args ...any) {
	if a.err == nil {
		a.err = usagef(format, args...)
	}
}

func (a *arguments) more() bool { return a.err == nil && a.text != "" }

// word takes the next word, or "" at the end.
func (a *arguments) word() (word string) {
	word, a.text = cutWord(a.text)
	return word
}

// take takes the next word if it is the given one.
func (a *arguments) take(want string) bool {
	word, rest := cutWord(a.text)
	if word == want {
		a.text = rest
	}
	return word == want
}

// option takes an option's name if it is next. Its value is then the next word, even after an equals sign.
func (a *arguments) option(name string) bool {
	if value, ok := strings.CutPrefix(a.text, name+"="); ok {
		a.text = value
		return true
	}
	return a.take(name)
}

// integer takes a number that is at least lowest. what names it in a message.
func (a *arguments) integer(what string, lowest int) int {
	word := a.word()
	n, err := strconv.Atoi(word)
	switch {
	case word == "":
		a.fail("%s is missing", what)
	case err != nil:
		a.fail("%s must be a whole number, not %s", what, word)
	case n < lowest:
		a.fail("%s must be at least %d, not %d", what, lowest, n)
	}
	return n
}

// count takes an optional number of times.
func (a *arguments) count() int {
	if !a.more() {
		return 1
	}
	return a.integer("the count", 1)
}

// rest takes all that is left, which must not begin with an option.
func (a *arguments) rest() (text string) {
	if strings.HasPrefix(a.text, "--") {
		a.reject()
	}
	text, a.text = a.text, ""
	return text
}

// reject fails on the next word.
func (a *arguments) reject() {
	if word := a.word(); strings.HasPrefix(word, "--") {
		a.fail("unknown option %s", word)
	} else {
		a.fail("unexpected %s", word)
	}
}

// end returns the first mistake, if any. Arguments that are left over are one.
func (a *arguments) end() error {
	if a.more() {
		a.reject()
	}
	return a.err
}
