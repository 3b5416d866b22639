package cvalue

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/vmdbg/debugger/internal/cstack"
)

// An Expression has been parsed, and can be evaluated in any frame.
type Expression func(cstack.Frame) (Value, error)

var tokenPattern = regexp.MustCompile(`[\pL_][\pL\w]*|\d[\w.]*|'(?:\\.|[^'])+'|->|<<|>>|[<>=!]=|&&|\|\||\S`)

// binaryOperators lists them from the loosest to the tightest.
var binaryOperators = [][]string{{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

type parser struct {
	tokens []string
	err    error
}

// Parse reads a C expression without calls, casts or assignments.
func Parse(text string) (Expression, error) {
	const mostTokens = 1000
	p := &parser{tokens: tokenPattern.FindAllString(text, -1)}
	if len(p.tokens) > mostTokens {
		return nil, errors.New("the expression is too long")
	}
	e := p.binary(0)
	if len(p.tokens) > 0 {
		p.unexpected()
	}
	return e, p.err
}

// unexpected keeps the first error, and ends the parse.
func (p *parser) unexpected() {
	switch {
	case p.err != nil:
	case len(p.tokens) == 0:
		p.err = errors.New("the expression ends too soon")
	case p.tokens[0] == "(" || p.tokens[0] == "=":
		p.err = errors.New("an expression in a C frame can only read: it has no calls or assignments")
	default:
		p.err = fmt.Errorf("unexpected %s in a C expression", p.tokens[0])
	}
	p.tokens = nil
}

// take returns the next token if it is one of those given, and else "".
func (p *parser) take(wanted ...string) string {
	if len(p.tokens) == 0 || !slices.Contains(wanted, p.tokens[0]) {
		return ""
	}
	return p.next()
}

func (p *parser) next() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) expect(token string) {
	if p.take(token) == "" {
		p.unexpected()
	}
}

func (p *parser) binary(level int) Expression {
	if level == len(binaryOperators) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		operator := p.take(binaryOperators[level]...)
		if operator == "" {
			return left
		}
		left = combined(operator, left, p.binary(level+1))
	}
}

func (p *parser) unary() Expression {
	switch p.take("*", "&", "-", "!", "~", "sizeof") {
	case "*":
		return p.unary().then(func(v Value) (Value, error) { return v.element(0) })
	case "&":
		return p.unary().then(addressOf)
	case "-":
		return combined("-", constant(ofBits(longType(), 0)), p.unary())
	case "!":
		return combined("==", constant(ofBits(longType(), 0)), p.unary())
	case "~":
		return combined("^", constant(ofBits(longType(), math.MaxUint64)), p.unary())
	case "sizeof":
		return p.unary().then(func(v Value) (Value, error) { return ofBits(longType(), uint64(v.typ.size)), nil })
	}
	return p.postfix()
}

func (p *parser) postfix() Expression {
	e := p.primary()
	for {
		switch p.take(".", "->", "[") {
		case ".", "->":
			name := p.name()
			e = e.then(func(v Value) (Value, error) { return v.memberNamed(name) })
		case "[":
			e = combined("[", e, p.binary(0))
			p.expect("]")
		default:
			return e
		}
	}
}

func (p *parser) name() string {
	if len(p.tokens) == 0 || strings.IndexFunc(p.tokens[0], func(r rune) bool { return r == '_' || unicode.IsLetter(r) }) != 0 {
		p.unexpected()
		return ""
	}
	return p.next()
}

func (p *parser) primary() Expression {
	if p.take("(") != "" {
		e := p.binary(0)
		p.expect(")")
		return e
	}
	if len(p.tokens) > 0 {
		if value, ok := literal(p.tokens[0]); ok {
			p.next()
			return constant(value)
		}
	}
	return variable(p.name())
}

func literal(token string) (Value, bool) {
	switch token {
	case "NULL", "nullptr", "false", `'\0'`:
		return ofBits(longType(), 0), true
	case "true":
		return ofBits(longType(), 1), true
	}
	if character, err := strconv.Unquote(token); err == nil && character != "" {
		return ofBits(longType(), uint64(character[0])), true
	}
	if !unicode.IsDigit(rune(token[0])) {
		return Value{}, false
	}
	if integer, err := strconv.ParseUint(strings.TrimRight(token, "uUlL"), 0, 64); err == nil {
		return ofBits(longType(), integer), true
	}
	fraction, err := strconv.ParseFloat(strings.TrimRight(token, "fF"), 64)
	return ofBits(doubleType(), math.Float64bits(fraction)), err == nil
}
