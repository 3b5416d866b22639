package expr

// Comparison is a name, one of == != < >= > <=, and a whole number.
type Comparison struct {
	Name, Operator string
	Value          int64
}

// Precondition finds a comparison that the expression makes first, and without which it is false.
func (x *Expr) Precondition() (Comparison, bool) {
	n := x.root
	for n.kind == binaryNode && n.text == "&&" {
		n = n.args[0]
	}
	mirrored := map[string]string{"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
	if n.kind != binaryNode || mirrored[n.text] == "" {
		return Comparison{}, false
	}
	name, number, operator := n.args[0], n.args[1], n.text
	if name.kind != nameNode {
		name, number, operator = number, name, mirrored[operator]
	}
	value, _, ok := number.wholeNumber()
	return Comparison{name.text, operator, value}, ok && name.kind == nameNode
}

// wholeNumber works out sums and products of int and long literals.
func (n *node) wholeNumber() (value int64, isLong, ok bool) {
	var left int64
	switch n.kind {
	case literalNode:
		value, isLong, ok = n.value.slot.Long(), n.value.typ == "J", n.value.typ == "J" || n.value.typ == "I"
	case unaryNode:
		value, isLong, ok = n.args[0].wholeNumber()
	case binaryNode:
		var leftLong, leftOK bool
		left, leftLong, leftOK = n.args[0].wholeNumber()
		value, isLong, ok = n.args[1].wholeNumber()
		isLong, ok = isLong || leftLong, ok && leftOK
	default:
	}
	switch {
	case n.kind == literalNode:
	case n.text == "+":
		value += left
	case n.text == "-":
		value = left - value
	case n.text == "*":
		value *= left
	default:
		ok = false
	}
	if !isLong {
		value = int64(int32(value))
	}
	return value, isLong, ok
}
