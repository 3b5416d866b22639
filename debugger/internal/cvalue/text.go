package cvalue

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/vmdbg/vm/memory"
)

const (
	longestString  = 1000
	longestGlimpse = 160
	deepestGlimpse = 3
)

// Text is a value as a person reads it.
type Text struct {
	Value string
	// Summary is a glimpse of what a pointer points to.
	Summary string
	// IsString says that Value is a string's own characters, and Truncated that it has only the first.
	IsString, Truncated bool
}

// A Namer says what a pointer stands for, such as a function or a Java object, or returns "".
type Namer func(pointer uint64) string

// Text describes the value. What cannot be read is described as such.
func (v Value) Text(name Namer) Text {
	if text, ok := v.asString(); ok {
		return text
	}
	text := Text{Value: v.glimpse(name, 0)}
	if address, _ := v.Pointer(); address == 0 || name(address) != "" {
		return text
	}
	if target, err := v.element(0); err == nil {
		text.Summary = target.glimpse(name, 1)
		if target.typ.kind != record && target.Err() == nil {
			text.Summary = "→ " + text.Summary
		}
	}
	return text
}

func (v Value) asString() (text Text, ok bool) {
	if v.typ.kind != pointer && v.typ.kind != array || !v.typ.element.isCharacter {
		return text, false
	}
	first, err := v.element(0)
	if err != nil || first.Err() != nil {
		return text, false
	}
	var characters []byte
	text.IsString = true
	for i := int64(0); v.typ.length == 0 || i < v.typ.length; i++ {
		character, err := first.part("", first.typ, i).bits()
		if err == nil && character == 0 {
			break
		}
		if err != nil || i == longestString {
			text.Truncated = true
			break
		}
		characters = append(characters, byte(character))
	}
	text.Value = strings.ToValidUTF8(string(characters), "\uFFFD")
	return text, true
}

// glimpse follows no pointer but one to a string.
func (v Value) glimpse(name Namer, depth int) string {
	if text, ok := v.asString(); ok {
		return fmt.Sprintf("%.40q", text.Value)
	}
	if err := v.Err(); err != nil {
		return "<" + err.Error() + ">"
	}
	switch v.typ.kind {
	case record:
		return v.glimpseParts("{", "}", name, depth)
	case array:
		return v.glimpseParts("[", "]", name, depth)
	case opaque:
		return "<" + v.typ.name + ">"
	}
	text, err := v.scalarText(name)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

func (v Value) glimpseParts(opening, closing string, name Namer, depth int) string {
	var parts []string
	length := 0
	for _, child := range v.Children(0, longestGlimpse) {
		if length > longestGlimpse>>depth || depth >= deepestGlimpse {
			parts = append(parts, "…")
			break
		}
		part := child.glimpse(name, depth+1)
		if v.typ.kind == record {
			part = child.Name + ": " + part
		}
		parts = append(parts, part)
		length += len(part) + len(", ")
	}
	return opening + strings.Join(parts, ", ") + closing
}

func (v Value) scalarText(name Namer) (string, error) {
	if v.typ.kind == float {
		value, err := v.float()
		width := 64
		if v.typ.size == 4 {
			width = 32
		}
		return strconv.FormatFloat(value, 'g', -1, width), err
	}
	bits, err := v.bits()
	switch {
	case v.typ.kind == pointer:
		return pointerText(bits, name), err
	case v.typ.kind == boolean:
		return strconv.FormatBool(bits != 0), err
	case v.typ.enumerators[int64(bits)] != "":
		return v.typ.enumerators[int64(bits)], err
	case v.typ.size > 8:
		high, err := v.part("", longType(), 8).bits()
		return fmt.Sprintf("%#x%016x", high, bits), err
	case v.typ.kind == unsigned:
		return strconv.FormatUint(bits, 10), err
	}
	return strconv.FormatInt(int64(bits), 10), err
}

func pointerText(bits uint64, name Namer) string {
	if bits == 0 {
		return "NULL"
	}
	if named := name(bits); named != "" {
		return named
	}
	return fmt.Sprintf("%#x", memory.Addr(bits))
}

// Character reports whether the value is a char, and gives it.
func (v Value) Character() (rune, bool) {
	if !v.typ.isCharacter {
		return 0, false
	}
	bits, err := v.bits()
	return rune(byte(bits)), err == nil
}
