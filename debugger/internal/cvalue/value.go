package cvalue

import (
	"encoding/binary"
	"fmt"
	"math"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// A Value is a variable, a part of one, or the result of an expression. It is read only when it is looked at.
type Value struct {
	Name string
	typ  *cType
	// It lies at address, unless it has bytes or is unavailable.
	address     memory.Addr
	bytes       []byte
	unavailable error
}

// Type is as C spells it.
func (v Value) Type() string { return v.typ.name }

// Locals lists the variables of a frame.
func Locals(frame cstack.Frame) (values []Value) {
	for _, variable := range frame.Locals() {
		values = append(values, valueOf(frame, variable))
	}
	return values
}

// Result is the number or pointer that a frame has just returned, if it has.
func Result(frame cstack.Frame, after trap.Registers) (Value, bool) {
	variable, ok := frame.Result(after, trap.AX)
	if !ok {
		return Value{}, false
	}
	v := valueOf(frame, variable)
	if v.typ.kind == float {
		variable, _ = frame.Result(after, trap.XMM0)
		v = valueOf(frame, variable)
	}
	return v, v.typ.kind != record && v.typ.size <= pointerSize
}

func valueOf(frame cstack.Frame, variable cstack.Variable) Value {
	typ := typeReader{frame: frame, info: variable.Info}.read(variable.Type)
	return Value{Name: variable.Name, typ: typ, address: variable.Address, bytes: variable.Bytes, unavailable: variable.Err}.referent()
}

// referent looks through a C++ reference.
func (v Value) referent() Value {
	if v.typ.kind != reference {
		return v
	}
	address, err := v.bits()
	return Value{Name: v.Name, typ: v.typ.element, address: memory.Addr(address), unavailable: err}
}

func ofBits(typ *cType, bits uint64) Value {
	return Value{typ: typ, bytes: binary.LittleEndian.AppendUint64(nil, bits)}
}

func (v Value) read(buffer []byte) error {
	switch {
	case v.unavailable != nil:
		return v.unavailable
	case v.bytes == nil:
		return trap.Read(buffer, v.address)
	case len(v.bytes) < len(buffer):
		return cstack.ErrOptimizedOut
	}
	copy(buffer, v.bytes)
	return nil
}

// bits reads a scalar of at most eight bytes, with its sign extended.
func (v Value) bits() (uint64, error) {
	var word [8]byte
	size := min(max(v.typ.size, 0), 8)
	err := v.read(word[:size])
	return v.typ.extend(binary.LittleEndian.Uint64(word[:]), 8*size), err
}

func (t *cType) extend(bits uint64, width int64) uint64 {
	unused := min(max(64-width, 0), 63)
	if t.kind == signed || t.kind == enum {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}

func (v Value) float() (float64, error) {
	bits, err := v.bits()
	switch {
	case v.typ.kind == signed || v.typ.kind == enum:
		return float64(int64(bits)), err
	case v.typ.kind != float:
		return float64(bits), err
	case v.typ.size == 4:
		return float64(math.Float32frombits(uint32(bits))), err
	case v.typ.size == 8:
		return math.Float64frombits(bits), err
	}
	// A long double has a mantissa of 64 bits, and then its sign and exponent.
	const bias = 16383
	var extended [10]byte
	err = v.read(extended[:])
	top := binary.LittleEndian.Uint16(extended[8:])
	return math.Copysign(math.Ldexp(float64(bits), int(top&math.MaxInt16)-bias-63), float64(int16(top))), err
}

// Pointer reports whether the value is one, and gives its bits.
func (v Value) Pointer() (uint64, bool) {
	if v.typ.kind != pointer {
		return 0, false
	}
	bits, err := v.bits()
	return bits, err == nil
}

func (v Value) part(name string, typ *cType, offset int64) Value {
	part := Value{Name: name, typ: typ, address: v.address + memory.Addr(offset), unavailable: v.unavailable}
	if v.bytes != nil {
		part.bytes = v.bytes[min(max(offset, 0), int64(len(v.bytes))):]
	}
	return part
}

func (v Value) member(m member) Value {
	part := v.part(m.name, m.typ, m.offset)
	if m.bitSize == 0 {
		return part.referent()
	}
	var word [8]byte
	err := part.read(word[:min(max((m.bitOffset+m.bitSize+7)/8, 0), 8)])
	field := ofBits(m.typ, m.typ.extend(binary.LittleEndian.Uint64(word[:])>>uint64(m.bitOffset), m.bitSize))
	field.Name, field.unavailable = m.name, err
	return field
}

// members lists those of a record, with those of its bases and its anonymous members in their place.
func (v Value) members(depth int) (members []Value) {
	const deepest = 20
	for _, m := range v.typ.members() {
		if m.name == "" && m.typ.kind == record && depth < deepest {
			members = append(members, v.member(m).members(depth+1)...)
		} else {
			members = append(members, v.member(m))
		}
	}
	return members
}

// element is that of an array, or of the array that a pointer points into.
func (v Value) element(index int64) (Value, error) {
	if v.typ.kind != array && v.typ.kind != pointer {
		return Value{}, fmt.Errorf("%s is no pointer or array", v.typ.name)
	}
	element := v.typ.element
	if element.kind == opaque {
		return Value{}, fmt.Errorf("the debug information does not say what is in %s", element.name)
	}
	if v.typ.kind == pointer {
		address, err := v.bits()
		if err != nil {
			return Value{}, err
		}
		v = Value{address: memory.Addr(address)}
	}
	return v.part(fmt.Sprintf("[%d]", index), element, index*element.size), nil
}

// pointee is what a pointer leads to, and for any other value that value.
func (v Value) pointee() (Value, bool) {
	if v.typ.kind != pointer {
		return v, v.unavailable == nil
	}
	target, err := v.element(0)
	return target, err == nil && target.Err() == nil
}

// Err says why the value cannot be read, if that is so.
func (v Value) Err() error { return v.read(make([]byte, min(max(v.typ.size, 0), 1))) }

// Count is the number of members or elements, also behind a pointer.
func (v Value) Count() int {
	target, ok := v.pointee()
	switch {
	case ok && target.typ.kind == record:
		return len(target.members(0))
	case ok && target.typ.kind == array:
		return int(target.typ.length)
	}
	return 0
}

// Children lists at most limit of what Count counts, or all if limit is negative.
func (v Value) Children(start, limit int) (children []Value) {
	count := v.Count()
	start = min(max(start, 0), count)
	if limit < 0 || limit > count-start {
		limit = count - start
	}
	target, _ := v.pointee()
	if limit > 0 && target.typ.kind == record {
		return target.members(0)[start : start+limit]
	}
	for i := range limit {
		if element, err := target.element(int64(start + i)); err == nil {
			children = append(children, element)
		}
	}
	return children
}
