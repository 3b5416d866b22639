package syntax

import (
	"math"
	"slices"
	"strings"

	"example.com/vmdbg/vm/interp"
)

func (p *parser) expression() *Node {
	return p.nested(func() *Node {
		n := p.binary(0)
		t := p.peek()
		if p.take("?") {
			yes := p.expression()
			p.expect(":")
			return p.node(Conditional, t, n, yes, p.expression())
		}
		if t.kind == symbolToken && strings.HasSuffix(t.text, "=") { // binary has taken the comparisons
			p.next()
			return p.node(Assign, t, n, p.expression())
		}
		return n
	})
}

// precedence lists the binary operators, loosest first.
var precedence = [][]string{
	{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">=", "instanceof"}, {"<<", ">>", ">>>"}, {"+", "-"}, {"*", "/", "%"},
}

func (p *parser) binary(least int) *Node {
	left := p.unary()
	for {
		level := slices.IndexFunc(precedence, func(ops []string) bool { return p.at(ops...) })
		if level < least {
			return left
		}
		op := p.next()
		if op.text == "instanceof" {
			left = p.node(InstanceOf, op, left, p.pattern())
		} else {
			left = p.node(Binary, op, left, p.binary(level+1))
		}
	}
}

// pattern also reads a type that stands alone.
func (p *parser) pattern() *Node {
	p.take("final")
	if p.at("_") {
		return p.typed(TypePattern, token{at: p.next().at, text: "var"})
	}
	typ := p.mustType()
	if p.take("(") {
		return p.typed(RecordPattern, typ, p.list(")", func() *Node { return p.nested(p.pattern) })...)
	}
	n := p.typed(TypePattern, typ)
	if p.atName() && !p.at("when") {
		n.Text = p.next().text
	}
	return n
}

// isLeast reports whether a token is 2147483648 or its long counterpart, which need a minus sign.
func isLeast(t token) bool {
	v := t.value
	return t.kind == literalToken && t.text[0] != '0' &&
		(v.Type == "I" && v.Slot.Int() == math.MinInt32 || v.Type == "J" && v.Slot.Long() == math.MinInt64)
}

func (p *parser) unary() *Node {
	t := p.peek()
	switch {
	case p.at("-") && isLeast(p.ahead(1)):
		p.next()
		return p.node(Literal, p.next())
	case p.at("-", "+", "!", "~"):
		p.next()
		return p.node(Unary, t, p.nested(p.unary))
	case p.at("++", "--"):
		p.next()
		return p.increment(Assign, t, p.nested(p.unary))
	case p.atLambda():
		return p.lambda()
	case p.atCast():
		p.next()
		typ := p.mustType()
		p.next()
		return p.typed(Cast, typ, p.nested(p.unary))
	}
	return p.postfix(p.primary())
}

func (p *parser) increment(kind Kind, op token, place *Node) *Node {
	one := p.node(Literal, token{at: op.at, value: Constant{Type: "I", Slot: 1}})
	op.text = op.text[:1] + "="
	return p.node(kind, op, place, one)
}

func (p *parser) atCast() bool {
	if !p.at("(") {
		return false
	}
	rest := &parser{tokens: p.tokens[1:]}
	typ, ok := rest.typeName()
	if !ok || !rest.take(")") {
		return false
	}
	startsOperand := !rest.atEnd() && rest.peek().kind != symbolToken && !rest.at("instanceof", "when") || rest.at("(", "!", "~")
	return startsOperand || Primitive(typ.text) != ""
}

func (p *parser) atLambda() bool {
	if p.inLabel {
		return false
	}
	if !p.at("(") {
		return p.atName() && p.ahead(1).text == "->"
	}
	end := 1 + slices.IndexFunc(p.tokens[1:], func(t token) bool { return t.text == ")" || t.text == "(" })
	return p.ahead(end).text == ")" && p.ahead(end+1).text == "->"
}

func (p *parser) lambda() *Node {
	start := p.peek()
	var parts []*Node
	if p.take("(") {
		parts = p.list(")", p.parameter)
	} else {
		parts = append(parts, p.parameter())
	}
	p.expect("->")
	if p.at("{") {
		return p.node(Lambda, start, append(parts, p.block())...)
	}
	return p.node(Lambda, start, append(parts, p.expression())...)
}

func (p *parser) parameter() *Node {
	typ := "var"
	if rest, written, ok := p.afterType(); ok && rest.atName() {
		p.tokens = rest.tokens
		typ = written.text
	}
	n := p.node(Declare, p.name(), nil)
	n.Type = typ
	return n
}

func (p *parser) primary() *Node {
	p.skipObjectsClass()
	t := p.peek()
	switch {
	case isLeast(t):
		Fail(t.at, "%s is too large for its type", t.text)
	case t.kind == literalToken:
		return p.node(Literal, p.next())
	case t.kind == objectToken:
		return p.node(Object, p.next())
	case p.at("("):
		return p.parenthesised()
	case t.kind != wordToken:
		p.unexpected("a value")
	case p.at("true", "false"):
		p.next()
		t.value = Constant{Type: "Z", Slot: interp.BoolSlot(t.text == "true")}
		return p.node(Literal, t)
	case p.take("null"):
		t.value = Constant{Type: NullType}
		return p.node(Literal, t)
	case p.take("new"):
		return p.creation(nil)
	case p.at("switch"):
		return p.switchBlock()
	case p.atTypeName():
		return p.typed(TypeName, p.mustType())
	}
	return p.member(Name, p.next(), nil)
}

func (p *parser) parenthesised() *Node {
	wasInLabel := p.inLabel
	p.inLabel = false
	p.expect("(")
	n := p.expression()
	p.expect(")")
	p.inLabel = wasInLabel
	return n
}

// atTypeName holds before int.class, int[]::new and List<String>::size.
func (p *parser) atTypeName() bool {
	rest, typ, ok := p.afterType()
	if !ok || !rest.at("::") && (!rest.at(".") || rest.ahead(1).text != "class") {
		return false
	}
	last := p.tokens[len(p.tokens)-len(rest.tokens)-1]
	return last.kind == symbolToken || Primitive(typ.text) != "" || typ.text == "void"
}

// skipObjectsClass lets an object be typed as it is shown: Cell#17, int[]#3.
func (p *parser) skipObjectsClass() {
	if p.peek().kind != wordToken {
		return
	}
	rest := &parser{tokens: p.tokens[1:]}
	rest.dimensions()
	if rest.peek().kind == objectToken {
		p.tokens = rest.tokens
	}
}

// creation reads what follows the word new.
func (p *parser) creation(outer *Node) *Node {
	p.skipTypeArguments()
	typ := p.mustType()
	if strings.HasSuffix(typ.text, "]") {
		return p.elements(typ)
	}
	var lengths []*Node
	for p.at("[") && p.ahead(1).text != "]" {
		p.next()
		lengths = append(lengths, p.expression())
		p.expect("]")
	}
	if lengths != nil {
		typ.text += strings.Repeat("[]", len(lengths)) + p.dimensions()
		return p.typed(NewArray, typ, lengths...)
	}
	n := p.typed(New, typ, append([]*Node{outer}, p.arguments()...)...)
	if p.at("{") {
		Fail(p.peek().at, "an expression cannot declare a class; for an interface with one method, write a lambda")
	}
	return n
}

func (p *parser) elements(typ token) *Node {
	p.expect("{")
	return p.typed(Elements, typ, p.list("}", p.initialiser)...)
}

func (p *parser) initialiser() *Node {
	if p.at("{") {
		return p.nested(func() *Node { return p.elements(token{at: p.peek().at}) })
	}
	return p.expression()
}

// member is a name that has been read, with its arguments if it is a method's.
func (p *parser) member(kind Kind, name token, of *Node) *Node {
	if p.at("(") {
		return p.node(Call, name, append([]*Node{of}, p.arguments()...)...)
	}
	return p.node(kind, name, of)
}

func (p *parser) arguments() []*Node {
	p.expect("(")
	return p.list(")", p.expression)
}

// memberName reads a name after a dot or two colons, with any type arguments before it.
func (p *parser) memberName() token {
	if !p.skipTypeArguments() || p.peek().kind != wordToken {
		p.unexpected("the name of a field or a method")
	}
	return p.next()
}

func (p *parser) postfix(n *Node) *Node {
	for {
		t := p.peek()
		switch {
		case p.at(".") && p.ahead(1).text == "new":
			p.tokens = p.tokens[2:]
			n = p.creation(n)
		case p.take("."):
			n = p.member(Member, p.memberName(), n)
		case p.take("::"):
			n = p.node(MethodRef, p.memberName(), n)
		case p.take("["):
			n = p.node(Index, t, n, p.expression())
			p.expect("]")
		case p.at("++", "--"):
			n = p.increment(Postfix, p.next(), n)
		default:
			return n
		}
	}
}
