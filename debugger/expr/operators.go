package expr

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm/interp"
)

// maxText is the most chars that + makes.
const maxText = 1 << 24

func (e *evaluator) unary(n *node) value {
	v := e.unbox(n.at, e.eval(n.args[0]))
	switch {
	case v.typ == anyType:
		return v
	case n.text == "!" && v.typ == "Z":
		v.slot = interp.BoolSlot(v.slot.Int() == 0)
		return v
	case n.text == "!" || !isNumeric(v.typ) || n.text == "~" && !isIntegral(v.typ):
		fail(n.at, "%s does not apply to %s", n.text, spell(v.typ))
	}
	switch v = convert(v, promoted(v.typ, "I")); {
	case n.text == "~":
		v.slot = ^v.slot
	case n.text == "+":
	case v.typ == "D":
		v.slot = interp.DoubleSlot(-v.slot.Double())
	case v.typ == "F":
		v.slot = interp.FloatSlot(-v.slot.Float())
	default:
		v.slot = -v.slot
	}
	return v
}

func (e *evaluator) condition(n *node) value {
	v := e.unbox(n.at, e.eval(n))
	if v.typ != "Z" && v.typ != anyType {
		fail(n.at, "expected a boolean, not %s", spell(v.typ))
	}
	return v
}

func (e *evaluator) logical(n *node) value {
	left := e.condition(n.args[0])
	decided := (left.slot.Int() != 0) == (n.text == "||")
	if decided && e.proven && !left.unknown {
		return left
	}
	right := e.branch(!left.unknown && !decided, func() value { return e.condition(n.args[1]) })
	switch {
	case left.unknown:
		return unknown("Z")
	case decided:
		return left
	}
	return right
}

// choice applies JLS 15.25.
func (e *evaluator) choice(n *node) value {
	test := e.condition(n.args[0])
	first := test.slot.Int() != 0
	chosen := e.branch(!test.unknown && first, func() value { return e.eval(n.args[1]) })
	other := e.branch(!test.unknown && !first, func() value { return e.eval(n.args[2]) })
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
		chosen = convert(e.unbox(n.at, chosen), typ)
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
		fail(at, "%s does not apply to void", op)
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
	switch shifts := strings.HasPrefix(op, "<<") || strings.HasPrefix(op, ">>"); {
	case (x.typ == anyType || y.typ == anyType) && compares:
		return unknown("Z")
	case x.typ == anyType || y.typ == anyType:
		return unknown(anyType)
	case x.typ == "Z" && y.typ == "Z" && (op == "==" || op == "!="):
		result = boolValue(compare(op, x.long(), y.long()))
	case x.typ == "Z" && y.typ == "Z" && strings.Contains("&|^", op):
		result = boolValue(integerOp(op, x.long(), y.long()) != 0)
	case !isNumeric(x.typ) || !isNumeric(y.typ) || (shifts || strings.Contains("&|^", op)) && (!isIntegral(x.typ) || !isIntegral(y.typ)):
		fail(at, "%s does not apply to %s and %s", op, spell(a.typ), spell(b.typ))
	case shifts:
		result = shift(op, convert(x, promoted(x.typ, "I")), y.long())
	default:
		typ := promoted(x.typ, y.typ)
		if isIntegral(typ) && (op == "/" || op == "%") && y.long() == 0 {
			return e.fault(at, typ, "division by zero")
		}
		result = arithmetic(op, compares, convert(x, typ), convert(y, typ))
	}
	result.unknown, result.constant = x.unknown || y.unknown, x.constant && y.constant && result.typ == "I"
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
	if by &= 63; x.typ == "I" {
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
		fail(at, "the string would be longer than the limit of %d chars", maxText)
	}
	return textValue(slices.Concat(left, right))
}

// stringOf is String.valueOf. It runs Java only for an object that is neither a string nor a box.
func (e *evaluator) stringOf(at int, v value) []uint16 {
	if !v.isNull() {
		v = e.unbox(at, v)
	}
	if c := e.classOf(v); c != nil && !e.isString(v) {
		v = e.invoke(at, c.FindMethod("toString", "()"+stringType), true, []value{v})
	}
	text := "null"
	if chars, isString := e.chars(v); isString {
		return chars
	} else if v.typ == "C" {
		return []uint16{uint16(v.slot)}
	} else if isPrimitive(v.typ) {
		text = inspect.Primitive(v.typ[0], v.slot)
	}
	return utf16.Encode([]rune(text))
}

func (e *evaluator) cast(n *node) value {
	to, v := e.resolveType(n), e.eval(n.args[0])
	if isPrimitive(to) {
		v = e.unbox(n.at, v)
	}
	switch {
	case v.typ == anyType:
		return unknown(to)
	case v.typ == to && isPrimitive(to), isNumeric(v.typ) && isNumeric(to):
		return convert(v, to)
	case isPrimitive(v.typ) && e.fits(v, to, true):
		v = e.box(v)
	case !isReference(v.typ) || isPrimitive(to):
		fail(n.at, "%s cannot be cast to %s", spell(v.typ), spell(to))
	case e.classOf(v) != nil && !e.isInstance(v, to):
		return e.fault(n.at, to, "%s cannot be cast to %s", spell(e.exact(v).typ), spell(to))
	}
	v.typ = to
	return v
}

func (e *evaluator) instanceOf(n *node) value {
	v, typ := e.eval(n.args[0]), e.resolveType(n)
	if v.typ != anyType && !isReference(v.typ) || !isReference(typ) {
		fail(n.at, "instanceof does not apply to %s and %s", spell(v.typ), spell(typ))
	}
	result := boolValue(e.isInstance(v, typ))
	result.unknown = v.unknown
	return result
}
