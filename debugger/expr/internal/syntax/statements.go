package syntax

func (p *parser) topLevel() *Node {
	start := p.peek()
	var statements []*Node
	for statements == nil || !p.atEnd() {
		statements = append(statements, p.bareStatement())
	}
	if len(statements) == 1 {
		return statements[0]
	}
	return p.node(Sequence, start, statements...)
}

func (p *parser) block() *Node {
	start := p.peek()
	p.expect("{")
	statements := p.statementsUpTo("}")
	p.expect("}")
	return p.node(Block, start, statements...)
}

func (p *parser) statementsUpTo(ends ...string) (statements []*Node) {
	for !p.at(ends...) && !p.atEnd() {
		statements = append(statements, p.statement())
	}
	return statements
}

func (p *parser) statement() *Node { return p.nested(p.bareStatement) }

func (p *parser) bareStatement() *Node {
	t := p.peek()
	switch {
	case p.at("{"):
		return p.block()
	case p.take(";"):
		return p.node(Block, t)
	case p.take("if"):
		return p.ifStatement(t)
	case p.at("for", "while", "do"):
		return p.loop("")
	case p.take("try"):
		return p.tryStatement(t)
	case p.at("switch") && p.nesting > 0:
		return p.switchBlock()
	case p.atName() && p.ahead(1).text == ":":
		p.tokens = p.tokens[2:]
		if p.at("for", "while", "do") {
			return p.node(Labeled, t, p.loop(t.text))
		}
		return p.node(Labeled, t, p.statement())
	}
	n := p.simpleStatement()
	p.endStatement()
	return n
}

// endStatement takes a semicolon, which may be left out at the end of the text or of a block.
func (p *parser) endStatement() {
	if p.take(";") || p.atEnd() || p.at("}") && p.nesting > 0 {
		return
	}
	if p.nesting == 0 {
		p.unexpected("an operator")
	}
	p.unexpected(";")
}

func (p *parser) simpleStatement() *Node {
	t := p.peek()
	switch {
	case p.take("return"):
		if p.at(";", "}") {
			return p.node(Return, t, nil)
		}
		return p.node(Return, t, p.expression())
	case p.take("throw"):
		return p.node(Throw, t, p.expression())
	case p.at("yield") && p.nesting > 0 && p.ahead(1).text != "=" && p.ahead(1).text != ".":
		p.next()
		return p.node(Yield, t, p.expression())
	case p.take("break"):
		return p.jump(Break, t)
	case p.take("continue"):
		return p.jump(Continue, t)
	case p.atDeclaration():
		return p.declaration()
	}
	return p.expression()
}

func (p *parser) jump(kind Kind, t token) *Node {
	t.text = ""
	if p.atName() {
		t.text = p.next().text
	}
	return p.node(kind, t)
}

func (p *parser) atDeclaration() bool {
	rest, _, ok := p.afterType()
	if !ok || !rest.atName() {
		return false
	}
	rest.next()
	rest.dimensions()
	return rest.at("=", ";", ",", ":")
}

func (p *parser) declaration() *Node {
	p.take("final")
	typ := p.mustType()
	var variables []*Node
	for variables == nil || p.take(",") {
		name := p.name()
		dimensions := p.dimensions()
		var initialiser *Node
		if p.take("=") {
			initialiser = p.initialiser()
		}
		n := p.node(Declare, name, initialiser)
		n.Type = typ.text + dimensions
		variables = append(variables, n)
	}
	if len(variables) == 1 {
		return variables[0]
	}
	return p.node(Sequence, typ, variables...)
}

func (p *parser) ifStatement(t token) *Node {
	condition := p.parenthesised()
	then := p.statement()
	if p.take("else") {
		return p.node(If, t, condition, then, p.statement())
	}
	return p.node(If, t, condition, then, nil)
}

func (p *parser) loop(label string) *Node {
	keyword := p.next()
	t := token{at: keyword.at, text: label}
	switch keyword.text {
	case "while":
		condition := p.parenthesised()
		return p.node(For, t, condition, nil, p.statement())
	case "do":
		body := p.statement()
		p.expect("while")
		n := p.node(DoWhile, t, p.parenthesised(), nil, body)
		p.endStatement()
		return n
	}
	p.expect("(")
	var start, condition *Node
	if p.atDeclaration() {
		start = p.declaration()
		if start.Kind == Declare && p.take(":") {
			source := p.expression()
			p.expect(")")
			return p.node(ForEach, t, start, source, p.statement())
		}
		p.expect(";")
	} else {
		start = p.node(Sequence, t, p.list(";", p.expression)...)
	}
	if !p.at(";") {
		condition = p.expression()
	}
	p.expect(";")
	update := p.node(Sequence, t, p.list(")", p.expression)...)
	return p.node(Block, t, start, p.node(For, t, condition, update, p.statement()))
}

// tryStatement turns each resource into a declaration, and a finally block that closes it.
func (p *parser) tryStatement(t token) *Node {
	var resources []*Node
	if p.take("(") {
		for !p.take(")") {
			resources = append(resources, p.declaration())
			p.take(";")
		}
	}
	body := p.block()
	for i := len(resources) - 1; i >= 0; i-- {
		name := token{at: resources[i].At, text: resources[i].Text}
		closing := p.node(Call, token{at: name.at, text: "close"}, p.node(Name, name))
		body = p.node(Block, t, resources[i], p.node(Try, t, body, closing))
	}
	parts := []*Node{body, nil}
	for p.take("catch") {
		p.expect("(")
		p.take("final")
		var classes []*Node
		for classes == nil || p.take("|") {
			classes = append(classes, p.typed(TypePattern, p.mustType()))
		}
		name := p.name()
		p.expect(")")
		parts = append(parts, p.node(Catch, name, append([]*Node{p.block()}, classes...)...))
	}
	if p.take("finally") {
		parts[1] = p.block()
	}
	return p.node(Try, t, parts...)
}

func (p *parser) switchBlock() *Node {
	t := p.next()
	parts := []*Node{p.parenthesised()}
	p.expect("{")
	for !p.take("}") {
		parts = append(parts, p.switchCase())
	}
	return p.node(Switch, t, parts...)
}

func (p *parser) switchCase() *Node {
	start := p.peek()
	if !p.at("default") && !p.take("case") {
		p.unexpected("case, default or }")
	}
	p.inLabel = true
	var labels []*Node
	for labels == nil || p.take(",") {
		labels = append(labels, p.label())
	}
	var guard, body *Node
	if p.take("when") {
		guard = p.expression()
	}
	p.inLabel = false
	separator := p.peek()
	if p.take(":") {
		body = p.node(Sequence, separator, p.statementsUpTo("case", "default", "}")...)
	} else {
		p.expect("->")
		body = p.arm()
	}
	return p.node(Case, separator, p.node(Sequence, start, labels...), guard, body)
}

// arm is what follows the arrow of a case.
func (p *parser) arm() *Node {
	if !p.at("switch") {
		return p.statement()
	}
	n := p.expression()
	p.take(";")
	return n
}

func (p *parser) label() *Node {
	if p.at("default") {
		return p.node(Default, p.next())
	}
	if rest, _, ok := p.afterType(); ok && (rest.at("(") || rest.atName() && !rest.at("when")) {
		return p.pattern()
	}
	return p.nested(func() *Node { return p.binary(0) })
}
