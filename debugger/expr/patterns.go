package expr

// A pattern's variables are declared in the block around it, whether it matches or not. That is wider
// than Java's scope for them, and gives the same result for whatever javac accepts.

import (
	"cmp"
	"slices"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/classfile"
)

func (e *evaluator) instanceOf(n *syntax.Node) value {
	v := e.eval(n.Args[0])
	pattern := n.Args[1]
	typ := e.resolveType(pattern)
	if v.typ != anyType && !isReference(v.typ) || !isReference(typ) {
		syntax.Fail(pattern.At, "instanceof does not apply to %s and %s", spell(v.typ), spell(typ))
	}
	result := boolValue(e.match(pattern, v, ""))
	result.unknown = v.unknown || e.rehearsing && pattern.Kind == syntax.RecordPattern
	return result
}

// match tests a value against a pattern, and binds the pattern's variables. A record's component has
// a declared type, for which the pattern matches null too.
func (e *evaluator) match(pattern *syntax.Node, v value, declared string) bool {
	if pattern.Type == "var" {
		e.bind(pattern.Text, v)
		return true
	}
	typ := e.resolveType(pattern)
	matches := e.isInstance(v, typ) || isPrimitive(typ) && v.typ == typ
	if pattern.Kind == syntax.RecordPattern {
		return e.matchComponents(pattern, v, typ, matches)
	}
	matches = matches || v.isNull() && e.isSubtype(declared, typ)
	if !matches {
		v = value{unknown: e.rehearsing}
	}
	v.typ = typ
	v.erased = false
	e.bind(pattern.Text, v)
	return matches
}

func (e *evaluator) matchComponents(pattern *syntax.Node, record value, typ string, matches bool) bool {
	file := e.scope.ClassFile(classOfType(typ))
	if file == nil || !file.IsRecord {
		syntax.Fail(pattern.At, "%s is not a record", spell(typ))
	}
	if len(file.Components) != len(pattern.Args) {
		syntax.Fail(pattern.At, "%s has %d components, not %d", spell(typ), len(file.Components), len(pattern.Args))
	}
	for i, component := range file.Components {
		if !matches || e.rehearsing {
			e.branch(false, func() value { return boolValue(e.match(pattern.Args[i], unknown(anyType), "")) })
			continue
		}
		matches = e.match(pattern.Args[i], e.send(pattern.At, record, inspect.UTF8(component.Name)), component.Descriptor)
	}
	return matches
}

// switchValue applies JLS 15.28. If no case yields, it is a statement after all.
func (e *evaluator) switchValue(n *syntax.Node) value {
	end := e.switchStatement(n, true)
	switch {
	case e.rehearsing:
		return end.value
	case end.by == nil:
		return voidValue()
	case end.by.Kind != syntax.Yield:
		end.mustBeNormal()
	}
	return end.value
}

func (e *evaluator) switchStatement(n *syntax.Node, yields bool) ending {
	defer e.leave(len(e.locals))
	selector := e.eval(n.Args[0])
	cases := n.Args[1:]
	typ := anyType
	if yields || e.rehearsing {
		typ = e.rehearseCases(selector, cases)
	}
	if e.rehearsing {
		return ending{value: unknown(typ)}
	}
	first := e.chooseCase(n, selector)
	if first < 0 && yields && typ != "V" {
		syntax.Fail(n.At, "no case matches, and there is no default")
	}
	if first < 0 {
		return ending{}
	}
	for _, c := range cases[first:] {
		body := c.Last()
		if yields && !body.IsStatement() {
			v := e.eval(body)
			if isNumeric(typ) {
				v = convert(e.unbox(body.At, v), typ)
			}
			return ending{&syntax.Node{Kind: syntax.Yield}, v}
		}
		end := e.execute(body)
		if end.is(syntax.Break, "") {
			break
		}
		if end.by != nil || c.Text == "->" {
			return end
		}
	}
	return ending{}
}

// rehearseCases checks all the cases, and returns the type that their values share, as far as it can tell.
func (e *evaluator) rehearseCases(selector value, cases []*syntax.Node) (typ string) {
	defer e.leave(len(e.locals))
	var types []string
	for _, c := range cases {
		v := e.branch(false, func() value {
			e.matchCase(c, selector)
			if !c.Last().IsStatement() {
				return e.eval(c.Last())
			}
			e.execute(c.Last())
			return unknown(anyType)
		})
		if c.Last().Kind != syntax.Throw {
			types = append(types, v.typ)
		}
	}
	types = slices.Compact(types)
	if len(types) == 1 {
		return types[0]
	}
	for _, other := range types {
		other = cmp.Or(unboxedType(other), other)
		if !isNumeric(other) {
			return anyType
		}
		typ = promoted(typ, other)
	}
	return typ
}

// chooseCase returns the index of the case that a switch goes to, or -1.
func (e *evaluator) chooseCase(n *syntax.Node, selector value) int {
	cases := n.Args[1:]
	if i := slices.IndexFunc(cases, func(c *syntax.Node) bool { return e.matchCase(c, selector) }); i >= 0 {
		return i
	}
	if selector.isNull() {
		e.nullPointer(n, anyType)
	}
	return slices.IndexFunc(cases, func(c *syntax.Node) bool {
		return slices.ContainsFunc(c.Args[0].Args, func(label *syntax.Node) bool { return label.Kind == syntax.Default })
	})
}

func (e *evaluator) matchCase(c *syntax.Node, selector value) bool {
	matches := slices.ContainsFunc(c.Args[0].Args, func(label *syntax.Node) bool { return e.matchLabel(label, selector) })
	guard := c.Args[1]
	if guard != nil && (matches || e.rehearsing) {
		return e.condition(guard).slot.Int() != 0
	}
	return matches
}

func (e *evaluator) matchLabel(label *syntax.Node, selector value) bool {
	switch {
	case label.Kind == syntax.Default:
		return false
	case label.Kind == syntax.TypePattern || label.Kind == syntax.RecordPattern:
		return e.match(label, selector, "")
	case label.Kind == syntax.Name && e.isInstance(selector, "Ljava/lang/Enum;"):
		return e.isConstant(selector, label)
	case label.Kind == syntax.Name && (selector.unknown || selector.isNull()): // it may name a constant of an enum
		return false
	}
	constant := e.eval(label)
	switch {
	case constant.isNull() || selector.isNull():
		return constant.isNull() && selector.isNull()
	case selector.unknown:
		return false
	case e.isString(constant) && e.isString(selector):
		return e.sameText(selector, constant)
	}
	return e.binary(label.At, "==", selector, constant).slot.Int() != 0
}

// isConstant reports whether a value of an enum is the one with a name.
func (e *evaluator) isConstant(v value, name *syntax.Node) bool {
	c := e.classOf(v)
	f := findField(c, name.Text)
	if f == nil || !f.Flags.Has(classfile.Enum) {
		syntax.Fail(name.At, "%s has no constant %s", spell(c.Descriptor()), name.Text)
	}
	return f.Get(e.object(v)).Ref() == e.object(v)
}
