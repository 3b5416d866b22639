package expr

import (
	"math"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// Types are field descriptors, with these besides.
const (
	anyType    = "" // of an unknown value that may turn out to be anything
	nullType   = "null"
	stringType = "Ljava/lang/String;"
	objectType = "Ljava/lang/Object;"
)

var primitives = map[string]string{
	"boolean": "Z", "byte": "B", "char": "C", "short": "S", "int": "I", "long": "J", "float": "F", "double": "D",
}

// A value has the type that Java's compiler would give it.
type value struct {
	typ string
	// slot is a primitive, or an object's place in evaluator.objects, counted from 1; 0 is null.
	slot interp.Slot
	// text is a string that is not in the heap, so that looking allocates nothing there.
	text     []uint16
	isText   bool
	constant bool // an int or narrower that may be assigned to any type that holds it
	unknown  bool // in a rehearsal: there is only the type
}

func textValue(chars []uint16) value { return value{typ: stringType, text: chars, isText: true} }

func boolValue(b bool) value { return value{typ: "Z", slot: interp.BoolSlot(b)} }

func unknown(typ string) value { return value{typ: typ, unknown: true} }

func isPrimitive(typ string) bool { return len(typ) == 1 && typ != "V" }

func isReference(typ string) bool { return len(typ) > 1 }

func isNumeric(typ string) bool { return isPrimitive(typ) && typ != "Z" }

func isIntegral(typ string) bool { return isNumeric(typ) && typ != "F" && typ != "D" }

func (v value) isNull() bool { return isReference(v.typ) && v.slot == 0 && !v.isText && !v.unknown }

func classOfType(typ string) string {
	if typ[0] == 'L' {
		return typ[1 : len(typ)-1]
	}
	return typ
}

// spell is a type as a message names it.
func spell(typ string) string {
	if typ == nullType || typ == anyType {
		return typ
	}
	name := inspect.UTF8(classfile.SourceName(typ))
	return name[strings.LastIndexByte(name, '.')+1:]
}

// unboxedType is the primitive type that a box holds, or "".
func unboxedType(typ string) string {
	if strings.HasPrefix(typ, "Ljava/lang/") {
		for _, primitive := range primitives {
			if vm.BoxClass(primitive[0]) == classOfType(typ) {
				return primitive
			}
		}
	}
	return ""
}

// widens applies JLS 5.1.2, and also holds for equal types.
func widens(from, to string) bool {
	const order = "BSIJFD"
	if from == "C" && to != "C" {
		from = "I"
	}
	return from == to || strings.Contains(order, from) && strings.Index(order, from) < strings.Index(order, to)
}

// promoted applies JLS 5.6.
func promoted(a, b string) string {
	for _, typ := range []string{"D", "F", "J"} {
		if a == typ || b == typ {
			return typ
		}
	}
	return "I"
}

func (v value) long() int64 {
	if v.typ == "J" {
		return v.slot.Long()
	}
	return int64(v.slot.Int())
}

func (v value) double() float64 {
	switch v.typ {
	case "D":
		return v.slot.Double()
	case "F":
		return float64(v.slot.Float())
	}
	return float64(v.long())
}

// convert casts one primitive to another.
func convert(v value, to string) value {
	result := value{typ: to, unknown: v.unknown, constant: v.constant && widens(to, "I")}
	n := v.long()
	if v.typ == "F" || v.typ == "D" {
		n = truncate(v.double(), to == "J")
	}
	switch to {
	case v.typ:
		return v
	case "D":
		result.slot = interp.DoubleSlot(v.double())
	case "F":
		if result.slot = interp.FloatSlot(float32(n)); v.typ == "D" {
			result.slot = interp.FloatSlot(float32(v.double()))
		}
	case "J":
		result.slot = interp.Slot(n)
	case "B":
		result.slot = interp.IntSlot(int32(int8(n)))
	case "S":
		result.slot = interp.IntSlot(int32(int16(n)))
	case "C":
		result.slot = interp.Slot(uint16(n))
	default:
		result.slot = interp.IntSlot(int32(n))
	}
	return result
}

func truncate(f float64, toLong bool) int64 {
	most := int64(math.MaxInt32)
	if toLong {
		most = math.MaxInt64
	}
	switch {
	case math.IsNaN(f):
		return 0
	case f >= float64(most):
		return most
	case f <= float64(-most-1):
		return -most - 1
	}
	return int64(f)
}

// load makes a value of what a variable, a field or an element holds.
func (e *evaluator) load(typ string, slot interp.Slot) value {
	if !isReference(typ) {
		return value{typ: typ, slot: slot}
	}
	if slot.Ref() == heap.Null {
		return value{typ: typ}
	}
	e.objects = append(e.objects, slot.Ref())
	return value{typ: typ, slot: interp.Slot(len(e.objects))}
}

// exact gives a value the type of its object. It is for those whose declared type erasure has lost.
func (e *evaluator) exact(v value) value {
	if c := e.classOf(v); c != nil {
		v.typ = c.Descriptor()
	}
	return v
}

// object is null for anything that is not in the heap.
func (e *evaluator) object(v value) heap.Ref {
	if !isReference(v.typ) || v.slot == 0 {
		return heap.Null
	}
	return e.objects[v.slot-1]
}

// classOf is the class of a value's object, or nil.
func (e *evaluator) classOf(v value) *vm.Class {
	if v.isText {
		return e.machine.BootClass("java/lang/String")
	}
	if object := e.object(v); object != heap.Null {
		return e.machine.ClassOf(object)
	}
	return nil
}

// stored is a value as the program holds it.
func (e *evaluator) stored(v value) interp.Slot {
	switch {
	case v.isText:
		return vm.RefSlot(e.machine.InternName(classfile.EncodeString(v.text)))
	case isReference(v.typ):
		return vm.RefSlot(e.object(v))
	}
	return v.slot
}

func (e *evaluator) chars(v value) (chars []uint16, isString bool) {
	if c := e.classOf(v); v.isText || c == nil || c.Name != "java/lang/String" {
		return v.text, v.isText
	}
	return e.machine.Chars(e.object(v)), true
}

// unbox opens a box, and leaves any other value as it is.
func (e *evaluator) unbox(at int, v value) value {
	if !isReference(v.typ) {
		return v
	}
	if object := e.object(v); object != heap.Null {
		if typ, slot := e.machine.Unbox(object); typ != 0 {
			return value{typ: string(typ), slot: slot}
		}
	}
	switch typ := unboxedType(v.typ); {
	case typ != "" && v.unknown:
		return unknown(typ)
	case typ != "":
		return e.fault(at, typ, "the %s is null", spell(v.typ))
	case v.typ == objectType && (v.unknown || e.guarded > 0):
		return unknown(anyType)
	}
	return v
}

func (e *evaluator) box(v value) value {
	typ := classfile.ClassDescriptor(vm.BoxClass(v.typ[0]))
	switch {
	case e.rehearsing:
		return unknown(typ)
	case v.typ == "Z": // programs compare these two by identity
		name := map[bool]string{true: "TRUE", false: "FALSE"}[v.slot.Int() != 0]
		return e.load(typ, e.machine.Static("java/lang/Boolean", name).Get(heap.Null))
	}
	return e.load(typ, vm.RefSlot(e.machine.Box(v.typ[0], v.slot)))
}

// isSubtype compares reference types by name, so it loads no class.
func (e *evaluator) isSubtype(from, to string) bool {
	switch {
	case from == to || from == nullType && isReference(to):
		return true
	case !isReference(from) || !isReference(to) || to == nullType:
		return false
	case to == objectType:
		return true
	case from[0] == '[' && to[0] == '[':
		return e.isSubtype(from[1:], to[1:])
	case from[0] == '[':
		return to == "Ljava/lang/Cloneable;" || to == "Ljava/io/Serializable;"
	}
	for c := range Supertypes(classOfType(from), e.scope.ClassFile) {
		if c.Name == classOfType(to) {
			return true
		}
	}
	return false
}

// isInstance is instanceof.
func (e *evaluator) isInstance(v value, typ string) bool {
	c := e.classOf(v)
	if c != nil && typ[0] == 'L' {
		return supertype(c, classOfType(typ)) != nil
	}
	return c != nil && e.isSubtype(c.Descriptor(), typ)
}

// supertype finds a class or one of its supertypes by name.
func supertype(c *vm.Class, name string) *vm.Class {
	for ; c != nil && c.Name != name; c = c.Super {
		for _, i := range c.Interfaces {
			if found := supertype(i, name); found != nil {
				return found
			}
		}
	}
	return c
}

// fits reports whether a value may be passed as a type, strictly or with boxing (JLS 5.3).
func (e *evaluator) fits(v value, to string, boxing bool) bool {
	switch {
	case v.typ == anyType || to == anyType:
		return true
	case v.typ == "V":
		return false
	case isPrimitive(v.typ) && isPrimitive(to):
		return widens(v.typ, to)
	case isPrimitive(v.typ):
		return boxing && e.isSubtype(classfile.ClassDescriptor(vm.BoxClass(v.typ[0])), to)
	case isPrimitive(to):
		return boxing && unboxedType(v.typ) != "" && widens(unboxedType(v.typ), to)
	}
	return e.isSubtype(v.typ, to) || e.classOf(v) != nil && e.classOf(v).Descriptor() == v.typ && e.isInstance(v, to)
}

// coerce converts a value that fits a type.
func (e *evaluator) coerce(at int, v value, to string) value {
	switch {
	case v.typ == anyType || to == anyType:
		return unknown(to)
	case isPrimitive(to):
		return convert(e.unbox(at, v), to)
	case isPrimitive(v.typ):
		return e.box(v)
	}
	return v
}
