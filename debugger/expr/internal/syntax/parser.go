package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// The limits on an expression.
const (
	MaxDepth  = 200
	MaxLength = 1 << 16
)

// Parse reads an expression, or statements. It refuses an assignment that is the whole text, since
// that is more often a mistyped comparison.
func Parse(text string) (*Node, error) { return parse(text, false) }

// ParseAssignment reads "place = expression", a compound assignment, or ++ or -- with a place.
func ParseAssignment(text string) (*Node, error) { return parse(text, true) }

func parse(text string, assigns bool) (root *Node, err error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the expression is longer than the limit of %d bytes", MaxLength)
	}
	defer Recover(text, &err)
	p := parser{tokens: lex(text)}
	root = p.topLevel()
	isAssignment := root.Kind == Assign || root.Kind == Postfix
	if assigns && !isAssignment && !root.IsStatement() {
		p.unexpected("=")
	}
	if !assigns && root.Kind == Assign && !isIncrement(text[root.At:]) {
		Fail(root.At, "only set assigns; to compare, write ==")
	}
	return root, nil
}

func isIncrement(text string) bool {
	return strings.HasPrefix(text, "++") || strings.HasPrefix(text, "--")
}

type parser struct {
	tokens  []token
	nesting int
	// inLabel says that an arrow ends a case's label, and does not belong to a lambda.
	inLabel bool
}

func (p *parser) peek() token { return p.tokens[0] }

// ahead is the token that has a number of others before it.
func (p *parser) ahead(n int) token { return p.tokens[min(n, len(p.tokens)-1)] }

func (p *parser) at(texts ...string) bool { return slices.Contains(texts, p.peek().text) }

func (p *parser) atEnd() bool { return p.peek().kind == endToken }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) take(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.take(text) {
		p.unexpected(text)
	}
}

func (p *parser) unexpected(wanted string) {
	t := p.peek()
	if p.atEnd() {
		Fail(t.at, "expected %s, but the expression ends", wanted)
	}
	Fail(t.at, "expected %s, not %s", wanted, t.text)
}

// atName reports whether the next token is a word that could name a variable or a type.
func (p *parser) atName() bool {
	return p.peek().kind == wordToken && !p.at("new", "instanceof", "switch", "true", "false", "null", "class", "default", "else")
}

func (p *parser) name() token {
	if !p.atName() {
		p.unexpected("a name")
	}
	return p.next()
}

func checkDepth(depth, at int) {
	if depth > MaxDepth {
		Fail(at, "the expression nests deeper than the limit of %d levels", MaxDepth)
	}
}

func (p *parser) node(kind Kind, t token, args ...*Node) *Node {
	n := &Node{Kind: kind, At: t.at, Text: t.text, Value: t.value, Args: args}
	for _, arg := range args {
		if arg != nil {
			n.depth = max(n.depth, arg.depth+1)
		}
	}
	checkDepth(n.depth, t.at)
	return n
}

// typed makes a node for a token that typeName has read.
func (p *parser) typed(kind Kind, typ token, args ...*Node) *Node {
	n := p.node(kind, token{at: typ.at}, args...)
	n.Type = typ.text
	return n
}

// nested guards the parser's own recursion.
func (p *parser) nested(parse func() *Node) *Node {
	checkDepth(p.nesting, p.peek().at)
	p.nesting++
	n := parse()
	p.nesting--
	return n
}

// list reads items that commas separate, and the token that closes them.
func (p *parser) list(closing string, item func() *Node) (items []*Node) {
	wasInLabel := p.inLabel
	p.inLabel = false
	for !p.take(closing) {
		if items != nil && !p.take(",") {
			p.unexpected(", or " + closing)
		}
		if closing == "}" && p.take(closing) { // an array's elements may end with a comma
			break
		}
		items = append(items, item())
	}
	p.inLabel = wasInLabel
	return items
}

// typeName reads a type as one token, without its type arguments. If it fails, it may have read some tokens.
func (p *parser) typeName() (typ token, ok bool) {
	typ = p.peek()
	if !p.atName() {
		return typ, false
	}
	parts := []string{p.next().text}
	for p.at(".") && p.ahead(1).kind == wordToken && p.ahead(1).text != "class" {
		parts = append(parts, p.next().text, p.next().text)
	}
	if !p.skipTypeArguments() {
		return typ, false
	}
	typ.text = strings.Join(parts, "") + p.dimensions()
	return typ, true
}

// dimensions reads pairs of empty brackets.
func (p *parser) dimensions() string {
	count := 0
	for p.at("[") && p.ahead(1).text == "]" {
		p.tokens = p.tokens[2:]
		count++
	}
	return strings.Repeat("[]", count)
}

// skipTypeArguments returns false if a < begins something else.
func (p *parser) skipTypeArguments() bool {
	if !p.take("<") {
		return true
	}
	open := 1
	for open > 0 {
		t := p.next()
		switch {
		case t.text == "<":
			open++
		case t.text != "" && strings.Trim(t.text, ">") == "":
			open -= len(t.text)
		case t.kind != wordToken && !slices.Contains([]string{",", ".", "?", "[", "]"}, t.text):
			return false
		}
	}
	return open == 0
}

func (p *parser) mustType() token {
	typ, ok := p.typeName()
	if !ok {
		Fail(typ.at, "expected a type")
	}
	return typ
}

// afterType returns a copy of the parser that has read a type, if one comes next.
func (p *parser) afterType() (rest *parser, typ token, ok bool) {
	rest = &parser{tokens: p.tokens}
	rest.take("final")
	typ, ok = rest.typeName()
	return rest, typ, ok
}
