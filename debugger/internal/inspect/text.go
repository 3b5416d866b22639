package inspect

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	// MaxChars is the most characters of a string that Text gives.
	MaxChars = 1 << 16

	glimpsedChildren = 8
	glimpsedChars    = 60
)

// Text is a primitive as Java prints it, a string's own characters, null, or an object's name.
func (in *Inspector) Text(v Variable) (text string, truncated bool) {
	switch object := v.Object(); {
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
	switch size := math.Abs(v); {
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
	bytes, wide := in.machine.Bytes(value), in.machine.IntField(object, "coder") != 0
	if count = max(min(count, len(bytes)), 0); wide {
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

// Summary is a glimpse of an object's contents, of bounded size. It is "" for a string, and an
// exception has only its message.
func (in *Inspector) Summary(object heap.Ref) string {
	c := in.machine.ClassOf(object)
	if isString(c) {
		return ""
	}
	if text, ok := in.essence(object); ok {
		return text
	}
	if c.Extends("java/lang/Throwable") {
		if message := in.machine.RefField(object, "detailMessage"); message != heap.Null {
			return in.quoted(message, math.MaxInt)
		}
		return ""
	}
	count, open, shut := in.Count(object), "{", "}"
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

// essence is the one thing that people want to know of the JDK's simple objects.
func (in *Inspector) essence(object heap.Ref) (text string, ok bool) {
	m := in.machine
	if descriptor, value := m.Unbox(object); descriptor != 0 {
		return in.glimpse(Variable{Descriptor: string(descriptor), Slot: value}), true
	}
	switch c := m.ClassOf(object); {
	case isString(c):
		return in.quoted(object, math.MaxInt), true
	case c.Extends("java/lang/AbstractStringBuilder"):
		return in.quoted(object, int(m.IntField(object, "count"))), true
	case c.Name == "java/lang/Class":
		return UTF8(m.ClassOfMirror(object).SourceName()), true
	case c.Extends("java/lang/Enum"):
		return m.GoString(m.RefField(object, "name")), true
	case c.Name == "java/math/BigInteger" || c.Name == "java/math/BigDecimal":
		return in.bigNumber(object)
	}
	return "", false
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
	if text, ok := in.essence(object); ok {
		return text
	}
	if contents, ok := in.contentsOf(object); ok {
		return fmt.Sprintf("%s(%d)", in.shortType(object), contents.count)
	}
	return in.shortType(object) + in.smallFields(object)
}

// smallFields spells out an object that is little more than a value, such as Money{cents: 5}.
func (in *Inspector) smallFields(object heap.Ref) string {
	const mostFields = 2
	fields := instanceFields(in.machine.ClassOf(object))
	if len(fields) == 0 || len(fields) > mostFields {
		return ""
	}
	var parts []string
	for _, f := range fields {
		v := Variable{Descriptor: f.Descriptor, Slot: f.Get(object)}
		if v.Object() != heap.Null {
			if _, simple := in.essence(v.Object()); !simple {
				return ""
			}
		}
		parts = append(parts, UTF8(f.Name)+": "+in.glimpse(v))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// bigNumber spells a BigInteger or a BigDecimal, unless it is too long for a glimpse.
func (in *Inspector) bigNumber(object heap.Ref) (text string, ok bool) {
	const mostWords = 8
	n, scale := big.NewInt(in.field(object, "intCompact").Long()), in.number(object, "scale")
	if inflated := in.ref(object, "intVal"); inflated != heap.Null {
		object = inflated
	}
	if magnitude := in.ref(object, "mag"); magnitude != heap.Null {
		if in.machine.Heap.Length(magnitude) > mostWords {
			return "", false
		}
		n.SetInt64(0)
		for _, word := range in.machine.Ints(magnitude) {
			n.Lsh(n, 32).Add(n, big.NewInt(int64(uint32(word))))
		}
		n.Mul(n, big.NewInt(int64(in.number(object, "signum"))))
	}
	if scale < 0 || scale > glimpsedChars {
		return fmt.Sprintf("%dE%+d", n, -scale), true
	}
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale), true
}
