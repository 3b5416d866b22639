// Package expr parses Java expressions and evaluates them on a stopped machine. It is not offered as API.
package expr

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/vmdbg/vm/interp"
)

// The limits on an expression.
const (
	MaxDepth  = 200
	MaxLength = 1 << 16
)

type nodeKind uint8

const (
	literalNode  nodeKind = iota
	objectNode            // #17
	nameNode              // text
	memberNode            // args[0].text
	indexNode             // args[0][args[1]]
	callNode              // args[0].text(args[1:]); args[0] may be nil
	newNode               // new text(args)
	unaryNode             // text args[0]
	binaryNode            // args[0] text args[1]
	choiceNode            // args[0] ? args[1] : args[2]
	castNode              // (text) args[0]
	instanceNode          // args[0] instanceof text
	assignNode            // args[0] text args[1]
)

type node struct {
	kind  nodeKind
	at    int
	text  string
	value value
	args  []*node
	depth int
}

// An Expr is a parsed expression. It can be evaluated any number of times, in any scope.
type Expr struct {
	text  string
	root  *node
	calls bool
	// proven says that it has worked as a condition, so that later tests need no rehearsal.
	proven bool
}

func (x *Expr) String() string { return x.text }

// Calls reports whether evaluating it may run Java.
func (x *Expr) Calls() bool { return x.calls }

// Parse reads an expression that assigns nothing.
func Parse(text string) (*Expr, error) { return parse(text, false) }

// ParseAssignment reads "place = expression", or a compound assignment.
func ParseAssignment(text string) (*Expr, error) { return parse(text, true) }

func parse(text string, assigns bool) (x *Expr, err error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the expression is longer than the limit of %d bytes", MaxLength)
	}
	defer catch(text, &err)
	p := parser{tokens: lex(text)}
	root := p.expression()
	t := p.peek()
	switch isAssignment := t.kind == symbolToken && strings.HasSuffix(t.text, "="); {
	case isAssignment && assigns:
		root = p.node(assignNode, p.next(), root, p.expression())
	case isAssignment:
		fail(t.at, "only set assigns; to compare, write ==")
	case assigns:
		p.expect("=")
	}
	if p.peek().kind != endToken {
		p.unexpected("an operator")
	}
	return &Expr{text: text, root: root, calls: p.calls}, nil
}

type parser struct {
	tokens  []token
	nesting int
	calls   bool
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) take(text string) bool {
	found := p.peek().text == text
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
	switch t := p.peek(); t.text {
	case "":
		fail(t.at, "expected %s, but the expression ends", wanted)
	case "->", "::":
		fail(t.at, "an expression cannot make a lambda or a method reference")
	case "++", "--":
		fail(t.at, "%s is not supported; use set with %c= 1", t.text, t.text[0])
	default:
		fail(t.at, "expected %s, not %s", wanted, t.text)
	}
}

func checkDepth(depth, at int) {
	if depth > MaxDepth {
		fail(at, "the expression nests deeper than the limit of %d levels", MaxDepth)
	}
}

func (p *parser) node(kind nodeKind, t token, args ...*node) *node {
	n := &node{kind: kind, at: t.at, text: t.text, value: t.value, args: args}
	for _, arg := range args {
		if arg != nil {
			n.depth = max(n.depth, arg.depth+1)
		}
	}
	checkDepth(n.depth, t.at)
	return n
}

// nested guards the parser's own recursion.
func (p *parser) nested(parse func() *node) *node {
	checkDepth(p.nesting, p.peek().at)
	p.nesting++
	n := parse()
	p.nesting--
	return n
}

func (p *parser) expression() *node {
	return p.nested(func() *node {
		n := p.binary(0)
		if t := p.peek(); p.take("?") {
			yes := p.expression()
			p.expect(":")
			return p.node(choiceNode, t, n, yes, p.expression())
		}
		return n
	})
}

// precedence lists the binary operators, loosest first.
var precedence = [][]string{
	{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">=", "instanceof"}, {"<<", ">>", ">>>"}, {"+", "-"}, {"*", "/", "%"},
}

func (p *parser) binary(least int) *node {
	left := p.unary()
	for {
		level := slices.IndexFunc(precedence, func(ops []string) bool { return slices.Contains(ops, p.peek().text) })
		if level < least {
			return left
		}
		if op := p.next(); op.text == "instanceof" {
			left = p.node(instanceNode, p.mustType(), left)
		} else {
			left = p.node(binaryNode, op, left, p.binary(level+1))
		}
	}
}

// isLeast reports whether a token is 2147483648 or its long counterpart, which need a minus sign.
func isLeast(t token) bool {
	return t.kind == literalToken && t.text[0] != '0' &&
		(t.value.typ == "I" && t.value.slot.Int() == math.MinInt32 || t.value.typ == "J" && t.value.slot.Long() == math.MinInt64)
}

func (p *parser) unary() *node {
	switch t := p.peek(); t.text {
	case "-", "+", "!", "~":
		if p.next(); t.text == "-" && isLeast(p.peek()) {
			return p.node(literalNode, p.next())
		}
		return p.node(unaryNode, t, p.nested(p.unary))
	case "(":
		before := p.tokens
		p.next()
		if typ, ok := p.typeName(); ok && p.take(")") && (primitives[typ.text] != "" || startsOperand(p.peek())) {
			return p.node(castNode, typ, p.nested(p.unary))
		}
		p.tokens = before
	}
	return p.postfix(p.primary())
}

func startsOperand(t token) bool {
	return t.kind != endToken && t.kind != symbolToken && t.text != "instanceof" || t.text == "(" || t.text == "!" || t.text == "~"
}

// typeName reads a type as one token, without its type arguments.
func (p *parser) typeName() (typ token, ok bool) {
	if typ = p.peek(); typ.kind != wordToken {
		return typ, false
	}
	parts := []string{p.next().text}
	for p.peek().text == "." && p.tokens[1].kind == wordToken {
		parts = append(parts, p.next().text, p.next().text)
	}
	if p.take("<") {
		for open := 1; open > 0; {
			switch t := p.next(); {
			case t.text == "<":
				open++
			case t.text != "" && strings.Trim(t.text, ">") == "":
				open -= len(t.text)
			case t.kind != wordToken && !slices.Contains([]string{",", ".", "?", "[", "]"}, t.text):
				return typ, false
			}
		}
	}
	for p.peek().text == "[" && p.tokens[1].text == "]" {
		parts = append(parts, p.next().text, p.next().text)
	}
	typ.text = strings.Join(parts, "")
	return typ, true
}

func (p *parser) mustType() token {
	typ, ok := p.typeName()
	if !ok {
		fail(typ.at, "expected a type")
	}
	return typ
}

func (p *parser) primary() *node {
	p.skipObjectsClass()
	t := p.peek()
	switch {
	case isLeast(t):
		fail(t.at, "%s is too large for its type", t.text)
	case t.kind == literalToken:
		return p.node(literalNode, p.next())
	case t.kind == objectToken:
		return p.node(objectNode, p.next())
	case p.take("("):
		n := p.expression()
		p.expect(")")
		return n
	case t.kind != wordToken:
		p.unexpected("a value")
	}
	switch p.next(); t.text {
	case "true", "false":
		t.value = value{typ: "Z", slot: interp.BoolSlot(t.text == "true")}
		return p.node(literalNode, t)
	case "null":
		t.value = value{typ: nullType}
		return p.node(literalNode, t)
	case "new":
		return p.node(newNode, p.mustType(), p.arguments()...)
	}
	return p.member(nameNode, t, nil)
}

// skipObjectsClass lets an object be typed as it is shown: Cell#17, int[]#3.
func (p *parser) skipObjectsClass() {
	if p.peek().kind != wordToken {
		return
	}
	rest := p.tokens[1:]
	for rest[0].text == "[" && rest[1].text == "]" {
		rest = rest[2:]
	}
	if rest[0].kind == objectToken {
		p.tokens = rest
	}
}

// member is a name that has been read, with its arguments if it is a method's.
func (p *parser) member(kind nodeKind, name token, of *node) *node {
	if p.peek().text == "(" {
		return p.node(callNode, name, append([]*node{of}, p.arguments()...)...)
	}
	return p.node(kind, name, of)
}

func (p *parser) arguments() (args []*node) {
	p.expect("(")
	for p.calls = true; !p.take(")"); {
		if args != nil && !p.take(",") {
			p.unexpected(", or )")
		}
		args = append(args, p.expression())
	}
	return args
}

func (p *parser) postfix(n *node) *node {
	for {
		switch t := p.peek(); {
		case p.take("."):
			if p.peek().kind != wordToken {
				p.unexpected("the name of a field or a method")
			}
			n = p.member(memberNode, p.next(), n)
		case p.take("["):
			n = p.node(indexNode, t, n, p.expression())
			p.expect("]")
		default:
			return n
		}
	}
}
