package expr

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/interp"
)

// maxText is the most chars that + makes.
const maxText = 1 << 24

func (e *evaluator) unary(n *syntax.Node) value {
	v := e.unbox(n.At, e.eval(n.Args[0]))
	switch {
	case v.typ == anyType:
		return v
	case n.Text == "!" && v.typ == "Z":
		v.slot = interp.BoolSlot(v.slot.Int() == 0)
		return v
	case n.Text == "!" || !isNumeric(v.typ) || n.Text == "~" && !isIntegral(v.typ):
		syntax.Fail(n.At, "%s does not apply to %s", n.Text, spell(v.typ))
	}
	v = convert(v, promoted(v.typ, "I"))
	switch {
	case n.Text == "~":
		v.slot = ^v.slot
	case n.Text == "+":
	case v.typ == "D":
		v.slot = interp.DoubleSlot(-v.slot.Double())
	case v.typ == "F":
		v.slot = interp.FloatSlot(-v.slot.Float())
	default:
		v.slot = -v.slot
	}
	return v
}

func (e *evaluator) condition(n *syntax.Node) value { return e.truth(n.At, e.eval(n)) }

func (e *evaluator) truth(at int, v value) value {
	v = e.unbox(at, v)
	if v.typ != "Z" && v.typ != anyType {
		syntax.Fail(at, "expected a boolean, not %s", spell(v.typ))
	}
	return v
}

func (e *evaluator) logical(n *syntax.Node) value {
	left := e.condition(n.Args[0])
	decided := (left.slot.Int() != 0) == (n.Text == "||")
	if decided && !left.unknown && !e.hasPatterns {
		if !e.proven { // This must leave no trace, since a replay may skip it.
			met := len(e.objects)
			e.branch(false, func() value { return e.condition(n.Args[1]) })
			e.objects = e.objects[:met]
		}
		return left
	}
	right := e.branch(!left.unknown && !decided, func() value { return e.condition(n.Args[1]) })
	switch {
	case left.unknown:
		return unknown("Z")
	case decided:
		return left
	}
	return right
}

// conditional applies JLS 15.25. It evaluates the alternatives with eval.
func (e *evaluator) conditional(n *syntax.Node, eval func(*syntax.Node) value) value {
	test := e.condition(n.Args[0])
	first := test.slot.Int() != 0
	chosen := e.branch(!test.unknown && first, func() value { return eval(n.Args[1]) })
	other := e.branch(!test.unknown && !first, func() value { return eval(n.Args[2]) })
	if !first {
		chosen, other = other, chosen
	}
	a, b := cmp.Or(unboxedType(chosen.typ), chosen.typ), cmp.Or(unboxedType(other.typ), other.typ)
	switch {
	case chosen.typ == other.typ:
	case isNumeric(a) && isNumeric(b):
		typ := promoted(a, b)
		if a == b || b == "I" && holds(a, other) || a == "S" && b == "B" {
			typ = a
		} else if a == "I" && holds(b, chosen) || a == "B" && b == "S" {
			typ = b
		}
		chosen = convert(e.unbox(n.At, chosen), typ)
	case test.unknown:
		return unknown(anyType)
	}
	if test.unknown {
		return unknown(chosen.typ)
	}
	return chosen
}

// holds reports whether a constant may be narrowed to a type.
func holds(typ string, v value) bool {
	return v.constant && isIntegral(typ) && typ != "J" && convert(v, typ).long() == v.long()
}

func (e *evaluator) binary(at int, op string, a, b value) value {
	switch {
	case a.typ == "V" || b.typ == "V":
		syntax.Fail(at, "%s does not apply to void", op)
	case op == "+" && (e.isString(a) || e.isString(b)):
		return e.concatenate(at, a, b)
	case (op == "==" || op == "!=") && isReference(a.typ) && isReference(b.typ):
		same := boolValue(e.same(a, b) == (op == "=="))
		same.unknown = a.unknown || b.unknown
		return same
	}
	x, y := e.unbox(at, a), e.unbox(at, b)
	compares := slices.Contains([]string{"==", "!=", "<", ">", "<=", ">="}, op)
	var result value
	shifts := strings.HasPrefix(op, "<<") || strings.HasPrefix(op, ">>")
	switch {
	case (x.typ == anyType || y.typ == anyType) && compares:
		return unknown("Z")
	case x.typ == anyType || y.typ == anyType:
		return unknown(anyType)
	case x.typ == "Z" && y.typ == "Z" && (op == "==" || op == "!="):
		result = boolValue(compare(op, x.long(), y.long()))
	case x.typ == "Z" && y.typ == "Z" && strings.Contains("&|^", op):
		result = boolValue(integerOp(op, x.long(), y.long()) != 0)
	case !isNumeric(x.typ) || !isNumeric(y.typ) || (shifts || strings.Contains("&|^", op)) && (!isIntegral(x.typ) || !isIntegral(y.typ)):
		syntax.Fail(at, "%s does not apply to %s and %s", op, spell(a.typ), spell(b.typ))
	case shifts:
		result = shift(op, convert(x, promoted(x.typ, "I")), y.long())
	default:
		typ := promoted(x.typ, y.typ)
		if isIntegral(typ) && (op == "/" || op == "%") && y.long() == 0 {
			return e.fault(at, typ, "java/lang/ArithmeticException", "division by zero")
		}
		result = arithmetic(op, compares, convert(x, typ), convert(y, typ))
	}
	result.unknown = x.unknown || y.unknown
	result.constant = x.constant && y.constant && result.typ == "I"
	return result
}

func (e *evaluator) isString(v value) bool { return e.exact(v).typ == stringType }

// same is identity, except that a string which the expression has made equals any with its text.
func (e *evaluator) same(a, b value) bool {
	if !a.isText && !b.isText {
		return e.object(a) == e.object(b)
	}
	return e.sameText(a, b)
}

func (e *evaluator) sameText(a, b value) bool {
	x, isString := e.chars(a)
	y, alsoString := e.chars(b)
	return isString && alsoString && slices.Equal(x, y)
}

func arithmetic(op string, compares bool, x, y value) value {
	switch {
	case compares && isIntegral(x.typ):
		return boolValue(compare(op, x.long(), y.long()))
	case compares:
		return boolValue(compare(op, x.double(), y.double()))
	case isIntegral(x.typ):
		return convert(value{typ: "J", slot: interp.Slot(integerOp(op, x.long(), y.long()))}, x.typ)
	}
	// A double has enough digits for one operation on floats to round as if it were done in floats.
	return convert(value{typ: "D", slot: interp.DoubleSlot(floatOp(op, x.double(), y.double()))}, x.typ)
}

func compare[T int64 | float64](op string, x, y T) bool {
	switch op {
	case "==":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case ">":
		return x > y
	case "<=":
		return x <= y
	}
	return x >= y
}

func integerOp(op string, x, y int64) int64 {
	switch op {
	case "&":
		return x & y
	case "|":
		return x | y
	case "^":
		return x ^ y
	case "%":
		return x % y
	}
	return commonOp(op, x, y)
}

func floatOp(op string, x, y float64) float64 {
	if op == "%" {
		return math.Mod(x, y)
	}
	return commonOp(op, x, y)
}

func commonOp[T int64 | float64](op string, x, y T) T {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	return x / y
}

func shift(op string, x value, by int64) value {
	n, unsigned := x.long(), uint64(x.long())
	by &= 63
	if x.typ == "I" {
		by, unsigned = by&31, uint64(uint32(n))
	}
	switch op {
	case "<<":
		n <<= by
	case ">>":
		n >>= by
	default:
		n = int64(unsigned >> by)
	}
	return convert(value{typ: "J", slot: interp.Slot(n)}, x.typ)
}

func (e *evaluator) concatenate(at int, a, b value) value {
	if e.rehearsing {
		return unknown(stringType)
	}
	left := e.stringOf(at, a)
	right := e.stringOf(at, b)
	if len(left)+len(right) > maxText {
		syntax.Fail(at, "the string would be longer than the limit of %d chars", maxText)
	}
	joined := textValue(slices.Concat(left, right))
	joined.constant = a.constant && b.constant
	return joined
}

// stringOf is String.valueOf. It runs Java only for an object that is neither a string nor a box.
func (e *evaluator) stringOf(at int, v value) []uint16 {
	if !v.isNull() {
		v = e.unbox(at, v)
	}
	c := e.classOf(v)
	if c != nil && !e.isString(v) {
		v = e.invoke(at, c.FindMethod("toString", "()"+stringType), true, []value{v})
	}
	if chars, isString := e.chars(v); isString {
		return chars
	}
	if v.typ == "C" {
		return []uint16{uint16(v.slot)}
	}
	text := "null"
	if isPrimitive(v.typ) {
		text = inspect.Primitive(v.typ[0], v.slot)
	}
	return utf16.Encode([]rune(text))
}
