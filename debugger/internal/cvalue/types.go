// Package cvalue reads the variables of a C frame by their DWARF types, and evaluates C expressions
// over them. It never runs C or writes to its memory, and a bad pointer is an error.
//
// It is not offered as API.
package cvalue

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"strings"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"example.com/vmdbg/debugger/internal/cstack"
)

type kind uint8

const (
	opaque kind = iota // void, a function, or a struct that is only declared
	signed
	unsigned
	boolean
	float
	enum
	pointer
	reference
	array
	record // a struct, class or union
)

// The encodings of DWARF's base types.
const (
	encodedBoolean      = 2
	encodedFloat        = 4
	encodedSigned       = 5
	encodedSignedChar   = 6
	encodedUnsigned     = 7
	encodedUnsignedChar = 8
	encodedUTF          = 16
)

const pointerSize = 8

// cType is a type with its typedefs and qualifiers resolved, though its name keeps them.
type cType struct {
	kind        kind
	name        string
	size        int64
	isCharacter bool
	isFunction  bool
	element     *cType // of a pointer, reference or array
	length      int64  // of an array
	enumerators map[int64]string
	members     func() []member // read on demand, since types refer to each other
}

type member struct {
	name   string // empty for an anonymous one, and for a base class
	typ    *cType
	offset int64
	// A bit field starts so many bits after offset.
	bitOffset, bitSize int64
}

func longType() *cType   { return &cType{kind: signed, name: "long", size: 8} }
func doubleType() *cType { return &cType{kind: float, name: "double", size: 8} }
func boolType() *cType   { return &cType{kind: boolean, name: "bool", size: 1} }

func pointerTo(element *cType) *cType {
	return &cType{kind: pointer, name: withSuffix(element.name, "*"), size: pointerSize, element: element}
}

func withSuffix(name, suffix string) string {
	if strings.HasSuffix(name, "*") {
		return name + suffix
	}
	return name + " " + suffix
}

// typeReader reads the types of one frame, on which the length of an array may depend.
type typeReader struct {
	frame cstack.Frame
	info  *cstack.Info
	depth int
}

func number(entry *dwarf.Entry, attribute dwarf.Attr) int64 {
	value, _ := entry.Val(attribute).(int64)
	return value
}

// entryAt reads an entry and its own children.
func (r typeReader) entryAt(offset dwarf.Offset) (entry *dwarf.Entry, children []*dwarf.Entry) {
	reader := r.info.Reader()
	reader.Seek(offset)
	entry, _ = reader.Next() // nil says as much
	for entry != nil && entry.Children {
		child, _ := reader.Next()
		if child == nil || child.Tag == 0 {
			break
		}
		children = append(children, child)
		reader.SkipChildren()
	}
	return entry, children
}

// typeOf reads the type that an entry names.
func (r typeReader) typeOf(entry godwarf.Entry) *cType {
	offset, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
	return r.read(offset)
}

func (r typeReader) read(offset dwarf.Offset) *cType {
	const deepest = 50 // damaged information may have a cycle
	if offset == 0 {
		return &cType{name: "void"}
	}
	entry, children := r.entryAt(offset)
	r.depth++
	if entry == nil || r.depth > deepest {
		return &cType{name: "?"}
	}
	name, _ := entry.Val(dwarf.AttrName).(string)
	t := &cType{name: name, size: number(entry, dwarf.AttrByteSize)}
	switch entry.Tag {
	case dwarf.TagBaseType:
		t.setEncoding(number(entry, dwarf.AttrEncoding))
	case dwarf.TagTypedef:
		t = r.typeOf(entry)
		t.name = name
	case dwarf.TagConstType:
		t = qualified(r.typeOf(entry), "const")
	case dwarf.TagVolatileType:
		t = qualified(r.typeOf(entry), "volatile")
	case dwarf.TagRestrictType, dwarf.TagAtomicType:
		t = r.typeOf(entry)
	case dwarf.TagPointerType:
		t = pointerTo(r.typeOf(entry))
		t.name = cmp.Or(name, t.name)
	case dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		t = pointerTo(r.typeOf(entry))
		t.kind = reference
		t.name = withSuffix(t.element.name, "&")
	case dwarf.TagSubroutineType:
		t.name = r.typeOf(entry).name + " ()"
		t.isFunction = true
	case dwarf.TagArrayType:
		t = r.arrayOf(r.typeOf(entry), children)
	case dwarf.TagEnumerationType:
		t.kind = enum
		t.name = tagged("enum", name)
		t.enumerators = map[int64]string{}
		for _, child := range children {
			t.enumerators[number(child, dwarf.AttrConstValue)], _ = child.Val(dwarf.AttrName).(string)
		}
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		t.name = tagged(map[dwarf.Tag]string{dwarf.TagStructType: "struct", dwarf.TagClassType: "class", dwarf.TagUnionType: "union"}[entry.Tag], name)
		if entry.Val(dwarf.AttrDeclaration) == nil {
			t.kind = record
			t.members = func() []member { return r.membersOf(children) }
		}
	}
	return t
}

func tagged(keyword, name string) string { return keyword + " " + cmp.Or(name, "{…}") }

func qualified(t *cType, qualifier string) *cType {
	switch {
	case strings.HasSuffix(t.name, "*"):
		t.name += qualifier
	case t.kind != array: // its elements have the qualifier too
		t.name = qualifier + " " + t.name
	}
	return t
}

func (t *cType) setEncoding(encoding int64) {
	switch encoding {
	case encodedBoolean:
		t.kind = boolean
	case encodedFloat:
		t.kind = float
	case encodedSigned, encodedSignedChar:
		t.kind = signed
	case encodedUnsigned, encodedUnsignedChar, encodedUTF:
		t.kind = unsigned
	}
	// Signed and unsigned chars, such as jbyte, are more often numbers.
	t.isCharacter = t.name == "char"
}

func (r typeReader) arrayOf(element *cType, dimensions []*dwarf.Entry) *cType {
	t, suffix := element, ""
	for i := len(dimensions) - 1; i >= 0; i-- {
		length := max(r.lengthOf(dimensions[i]), 0)
		suffix = fmt.Sprintf("[%d]%s", length, suffix)
		t = &cType{kind: array, name: element.name + suffix, size: length * t.size, element: t, length: length}
	}
	return t
}

func (r typeReader) lengthOf(dimension *dwarf.Entry) int64 {
	field, beyond := dimension.AttrField(dwarf.AttrCount), int64(0)
	if field == nil {
		field, beyond = dimension.AttrField(dwarf.AttrUpperBound), 1
	}
	if field == nil {
		return 0
	}
	if bound, ok := field.Val.(int64); ok {
		return bound + beyond
	}
	if bound, ok := r.frame.Bound(field); ok {
		return bound + beyond
	}
	return 0
}

func (r typeReader) membersOf(children []*dwarf.Entry) (members []member) {
	r.depth = 0
	for _, child := range children {
		if child.Tag != dwarf.TagMember && child.Tag != dwarf.TagInheritance || child.Val(dwarf.AttrDeclaration) != nil {
			continue
		}
		if _, computed := child.Val(dwarf.AttrDataMemberLoc).([]byte); computed { // a virtual base
			continue
		}
		m := member{typ: r.typeOf(child), offset: number(child, dwarf.AttrDataMemberLoc), bitSize: number(child, dwarf.AttrBitSize)}
		m.name, _ = child.Val(dwarf.AttrName).(string)
		m.bitOffset = number(child, dwarf.AttrDataBitOffset)
		if fromTop, ok := child.Val(dwarf.AttrBitOffset).(int64); ok { // as before DWARF 5
			m.bitOffset = 8*m.typ.size - fromTop - m.bitSize
		}
		m.offset += m.bitOffset / 8
		m.bitOffset %= 8
		members = append(members, m)
	}
	return members
}
