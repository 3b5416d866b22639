package inspect

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	// MaxChars is the most characters of a string that Text gives.
	MaxChars = 1 << 16

	glimpsedChildren = 8
	glimpsedChars    = 60
	// mostReadableChars bounds the summary of an object that reads like its toString.
	mostReadableChars = 500
)

// Text is a primitive as Java prints it, a string's own characters, null, or an object's name.
func (in *Inspector) Text(v Variable) (text string, truncated bool) {
	object := v.Object()
	switch {
	case object == heap.Null:
		return Primitive(v.Descriptor[0], v.Slot), false
	case isString(in.machine.ClassOf(object)):
		return in.chars(object, math.MaxInt, MaxChars)
	default:
		return in.Name(object), false
	}
}

// Primitive is a primitive as Java prints it, or null.
func Primitive(descriptor byte, slot interp.Slot) string {
	switch descriptor {
	case 'L', '[':
		return "null"
	case 'Z':
		return strconv.FormatBool(slot.Int() != 0)
	case 'C':
		return string(rune(uint16(slot)))
	case 'J':
		return strconv.FormatInt(slot.Long(), 10)
	case 'F':
		return floating(float64(slot.Float()), 32)
	case 'D':
		return floating(slot.Double(), 64)
	}
	return strconv.Itoa(int(slot.Int()))
}

// floating follows Double.toString.
func floating(v float64, bits int) string {
	size := math.Abs(v)
	switch {
	case math.IsNaN(v):
		return "NaN"
	case math.IsInf(v, 1):
		return "Infinity"
	case math.IsInf(v, -1):
		return "-Infinity"
	case size == 0 || size >= 1e-3 && size < 1e7:
		text := strconv.FormatFloat(v, 'f', -1, bits)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text
	}
	text := strconv.FormatFloat(v, 'E', -1, bits)
	if !strings.Contains(text, ".") { // Java always has a second digit, and takes the closest
		text = strconv.FormatFloat(v, 'E', 1, bits)
	}
	digits, exponent, _ := strings.Cut(text, "E")
	power, _ := strconv.Atoi(exponent)
	return digits + "E" + strconv.Itoa(power)
}

// chars reads at most limit of the first count characters of a String or a string builder.
func (in *Inspector) chars(object heap.Ref, count, limit int) (text string, truncated bool) {
	value := in.machine.RefField(object, "value")
	if value == heap.Null { // under construction
		return "", false
	}
	bytes := in.machine.Bytes(value)
	wide := in.machine.IntField(object, "coder") != 0
	count = max(min(count, len(bytes)), 0)
	if wide {
		count = min(count, len(bytes)/2)
	}
	units := make([]uint16, min(count, limit))
	for i := range units {
		if wide {
			units[i] = binary.NativeEndian.Uint16(bytes[2*i:])
		} else {
			units[i] = uint16(bytes[i])
		}
	}
	return string(utf16.Decode(units)), count > limit
}

func (in *Inspector) quoted(object heap.Ref, count int) string {
	text, truncated := in.chars(object, count, glimpsedChars)
	if truncated {
		return `"` + text + `"…`
	}
	return `"` + text + `"`
}

// FullSummary is an object's toString if the tables know it, and otherwise a glimpse of its contents.
// Its size is bounded, and it is "" for a string.
func (in *Inspector) FullSummary(object heap.Ref) string {
	c := in.machine.ClassOf(object)
	if isString(c) {
		return ""
	}
	if text := in.scalarText(object, mostReadableChars); text != "" {
		return text
	}
	count := in.Count(object)
	open, shut := "{", "}"
	contents, isCollection := in.contentsOf(object)
	children := in.Children(object, 0)
	if isCollection {
		count, children = contents.count, contents.all
		if !contents.keyed {
			open, shut = "[", "]"
		}
	}
	var parts []string
	for child := range children {
		switch {
		case child.Key != nil:
			parts = append(parts, in.glimpse(*child.Key)+": "+in.glimpse(child.Variable))
		case isCollection || c.IsArray():
			parts = append(parts, in.glimpse(child.Variable))
		default:
			parts = append(parts, child.Name+": "+in.glimpse(child.Variable))
		}
		if len(parts) == glimpsedChildren {
			break
		}
	}
	if count > glimpsedChildren {
		parts = append(parts, fmt.Sprintf("… %d more", count-glimpsedChildren))
	}
	return open + strings.Join(parts, ", ") + shut
}

// Summary is the FullSummary for a line that has the object's name before it. So it leaves out the class of an exception.
func (in *Inspector) Summary(object heap.Ref) string {
	if !in.IsException(object) {
		return in.FullSummary(object)
	}
	var parts []string
	exception := in.at(object)
	message := exception.child("detailMessage")
	if !message.isNull() {
		parts = append(parts, in.quoted(message.ref, math.MaxInt))
	}
	for cause := range exception.causes() {
		if cause != exception {
			parts = append(parts, "caused by "+shorten(cause.text(), mostReadableChars))
			break
		}
	}
	return strings.Join(parts, ", ")
}

// IsException reports whether an object is a Throwable.
func (in *Inspector) IsException(object heap.Ref) bool {
	return in.machine.ClassOf(object).Extends("java/lang/Throwable")
}

// scalarText is the text of an object that people think of as one value, or "" for any other.
func (in *Inspector) scalarText(object heap.Ref, limit int) string {
	m := in.machine
	if descriptor, value := m.Unbox(object); descriptor != 0 {
		return in.glimpse(Variable{Descriptor: string(descriptor), Slot: value})
	}
	c := m.ClassOf(object)
	switch {
	case isString(c):
		return in.quoted(object, math.MaxInt)
	case c.Extends("java/lang/AbstractStringBuilder"):
		return in.quoted(object, int(m.IntField(object, "count")))
	}
	return shorten(in.at(object).readable(), limit)
}

func shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit]) + "…"
}

// glimpse is a child in a summary. It follows no chain of references, and gives no object a number.
func (in *Inspector) glimpse(v Variable) string {
	object := v.Object()
	switch {
	case v.Descriptor == "C":
		return "'" + Primitive('C', v.Slot) + "'"
	case object == heap.Null:
		return Primitive(v.Descriptor[0], v.Slot)
	}
	if text := in.scalarText(object, glimpsedChars); text != "" {
		return text
	}
	if contents, ok := in.contentsOf(object); ok {
		return fmt.Sprintf("%s(%d)", in.shortType(object), contents.count)
	}
	return in.shortType(object) + in.smallFields(object)
}

// smallFields spells out an object that is little more than a value, such as Money{cents: 5}.
func (in *Inspector) smallFields(object heap.Ref) string {
	c := in.machine.ClassOf(object)
	fields := instanceFields(c)
	mostFields := 2
	if c.Extends("java/lang/Record") {
		mostFields = 4
	}
	if len(fields) == 0 || len(fields) > mostFields {
		return ""
	}
	var parts []string
	for _, f := range fields {
		v := Variable{Descriptor: f.Descriptor, Slot: f.Get(object)}
		if v.Object() != heap.Null && in.scalarText(v.Object(), glimpsedChars) == "" {
			return ""
		}
		parts = append(parts, UTF8(f.Name)+": "+in.glimpse(v))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
