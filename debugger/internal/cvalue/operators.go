package cvalue

// Integers are calculated in 64 bits, and fractions as doubles.

import (
	"errors"
	"fmt"
	"math"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/debugger/internal/spelling"
)

func constant(v Value) Expression { return func(cstack.Frame) (Value, error) { return v, nil } }

func (e Expression) then(next func(Value) (Value, error)) Expression {
	return func(frame cstack.Frame) (Value, error) {
		v, err := e(frame)
		if err != nil {
			return v, err
		}
		return next(v)
	}
}

func variable(name string) Expression {
	return func(frame cstack.Frame) (Value, error) {
		if found, ok := frame.Lookup(name); ok {
			return valueOf(frame, found), nil
		}
		if this, ok := frame.Lookup("this"); ok {
			if member, err := valueOf(frame, this).memberNamed(name); err == nil {
				return member, nil
			}
		}
		if !frame.HasVariables() {
			return Value{}, fmt.Errorf("there is no variable %s: the frame has no debug information", name)
		}
		return Value{}, fmt.Errorf("there is no variable %s in %s%s", name, frame.Symbol, hint(name, Locals(frame)))
	}
}

func hint(name string, among []Value) string {
	return spelling.Hint(name, func(yield func(string) bool) {
		for _, v := range among {
			if !yield(v.Name) {
				return
			}
		}
	})
}

// memberNamed looks through a pointer, so . and -> are the same.
func (v Value) memberNamed(name string) (member Value, err error) {
	if v.typ.kind == pointer {
		v, err = v.element(0)
		if err != nil {
			return v, err
		}
	}
	if v.typ.kind != record {
		return v, fmt.Errorf("%s has no members", v.typ.name)
	}
	members := v.members(0)
	for _, member := range members {
		if member.Name == name {
			return member, nil
		}
	}
	return v, fmt.Errorf("%s has no member %s%s", v.typ.name, name, hint(name, members))
}

func addressOf(v Value) (Value, error) {
	if v.bytes != nil || v.unavailable != nil {
		return v, errors.New("the value is not in memory, so it has no address")
	}
	return ofBits(pointerTo(v.typ), uint64(v.address)), nil
}

// scalar turns an array into a pointer, and refuses what has no number.
func (v Value) scalar() (Value, error) {
	switch v.typ.kind {
	case array:
		return addressOf(v.part("", v.typ.element, 0))
	case record, opaque:
		return v, fmt.Errorf("%s is no number or pointer", v.typ.name)
	}
	return v, v.Err()
}

// IsTrue tests the value as an if would.
func (v Value) IsTrue() (bool, error) {
	v, err := v.scalar()
	if err != nil {
		return false, err
	}
	number, err := v.float()
	return number != 0, err
}

func ofBool(truth bool) Value {
	if truth {
		return ofBits(boolType(), 1)
	}
	return ofBits(boolType(), 0)
}

func combined(operator string, left, right Expression) Expression {
	return func(frame cstack.Frame) (Value, error) {
		a, err := left(frame)
		if err != nil {
			return a, err
		}
		if operator != "&&" && operator != "||" {
			return right.then(func(b Value) (Value, error) { return apply(operator, a, b) })(frame)
		}
		truth, err := a.IsTrue()
		if err != nil || truth == (operator == "||") {
			return ofBool(truth), err
		}
		return right.then(func(b Value) (Value, error) {
			truth, err := b.IsTrue()
			return ofBool(truth), err
		})(frame)
	}
}

func apply(operator string, a, b Value) (Value, error) {
	b, err := b.scalar()
	if err != nil {
		return b, err
	}
	y, _ := b.bits() // scalar has tried
	if operator == "[" {
		return a.element(int64(y))
	}
	a, err = a.scalar()
	if err != nil {
		return a, err
	}
	x, _ := a.bits()
	isSum := operator == "+" || operator == "-"
	switch {
	case a.typ.kind == float || b.typ.kind == float:
		return applyToFractions(operator, a, b)
	case a.typ.kind == pointer && b.typ.kind == pointer && operator == "-":
		return ofBits(longType(), uint64(int64(x-y)/max(a.typ.element.size, 1))), nil
	case a.typ.kind == pointer && isSum:
		address, _ := calculate(operator, x, y*uint64(max(a.typ.element.size, 1)))
		return ofBits(a.typ, address), nil
	case a.typ.kind == unsigned && a.typ.size == 8:
		return applyToIntegers(operator, a.typ, x, y)
	}
	return applyToIntegers(operator, longType(), int64(x), int64(y))
}

func applyToIntegers[T int64 | uint64](operator string, typ *cType, x, y T) (Value, error) {
	if truth, ok := compare(operator, x, y); ok {
		return ofBool(truth), nil
	}
	if y == 0 && (operator == "/" || operator == "%") {
		return Value{}, errors.New("division by zero")
	}
	result, _ := calculate(operator, x, y)
	switch operator {
	case "%":
		result = x % y
	case "&":
		result = x & y
	case "|":
		result = x | y
	case "^":
		result = x ^ y
	case "<<":
		result = x << uint64(y)
	case ">>":
		result = x >> uint64(y)
	}
	return ofBits(typ, uint64(result)), nil
}

func applyToFractions(operator string, a, b Value) (Value, error) {
	x, _ := a.float() // scalar has tried
	y, _ := b.float()
	if truth, ok := compare(operator, x, y); ok {
		return ofBool(truth), nil
	}
	if result, ok := calculate(operator, x, y); ok {
		return ofBits(doubleType(), math.Float64bits(result)), nil
	}
	return Value{}, fmt.Errorf("%s needs integers", operator)
}

func calculate[T int64 | uint64 | float64](operator string, x, y T) (result T, ok bool) {
	switch operator {
	case "+":
		return x + y, true
	case "-":
		return x - y, true
	case "*":
		return x * y, true
	case "/":
		return x / y, true
	}
	return 0, false
}

func compare[T int64 | uint64 | float64](operator string, x, y T) (truth, ok bool) {
	truth, ok = map[string]bool{"==": x == y, "!=": x != y, "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y}[operator]
	return truth, ok
}
