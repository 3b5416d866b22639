package expr

import (
	"math"
	"path"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// Types are field descriptors, with these besides.
const (
	anyType      = "" // of an unknown value that may turn out to be anything
	nullType     = syntax.NullType
	functionType = "a lambda" // or a method reference, until it is given to an interface
	stringType   = syntax.StringType
	objectType   = "Ljava/lang/Object;"
)

// A value has the type that Java's compiler would give it.
type value struct {
	typ string
	// slot is a primitive, or an object's place in evaluator.objects, counted from 1; 0 is null.
	slot interp.Slot
	// text is a string that is not in the heap, so that looking allocates nothing there.
	text   []uint16
	isText bool
	// constant marks an int or narrower that may be assigned to any type that holds it, or a string that is interned.
	constant bool
	erased   bool      // a null whose declared type is lost, so that it fits any
	function *function // for functionType
	unknown  bool      // in a rehearsal: there is only the type
}

func textValue(chars []uint16) value { return value{typ: stringType, text: chars, isText: true} }

func literalValue(c syntax.Constant) value {
	isText := c.Type == stringType
	return value{typ: c.Type, slot: c.Slot, text: c.Chars, isText: isText, constant: isText || widens(c.Type, "I")}
}

func intValue(n int) value { return value{typ: "I", slot: interp.IntSlot(int32(n))} }

func voidValue() value { return value{typ: "V"} }

func boolValue(b bool) value { return value{typ: "Z", slot: interp.BoolSlot(b)} }

func unknown(typ string) value { return value{typ: typ, unknown: true} }

func isPrimitive(typ string) bool { return len(typ) == 1 && typ != "V" }

func isReference(typ string) bool { return len(typ) > 1 && typ != functionType }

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
	if typ == nullType || typ == anyType || typ == functionType {
		return typ
	}
	name := inspect.UTF8(classfile.SourceName(typ))
	return name[strings.LastIndexByte(name, '.')+1:]
}

// unboxedType is the primitive type that a box holds, or "".
func unboxedType(typ string) string {
	if strings.HasPrefix(typ, "Ljava/lang/") {
		for _, primitive := range []byte("ZBCSIJFD") {
			if vm.BoxClass(primitive) == classOfType(typ) {
				return string(primitive)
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
		result.slot = interp.FloatSlot(float32(n))
		if v.typ == "D" {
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
	v.erased = v.isNull()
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
	case v.isText && v.constant:
		return vm.RefSlot(e.machine.InternName(classfile.EncodeString(v.text)))
	case v.isText:
		return vm.RefSlot(e.machine.NewStringOfChars(v.text))
	case isReference(v.typ):
		return vm.RefSlot(e.object(v))
	}
	return v.slot
}

func (e *evaluator) chars(v value) (chars []uint16, isString bool) {
	c := e.classOf(v)
	if v.isText || c == nil || c.Name != "java/lang/String" {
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
	typ := unboxedType(v.typ)
	switch {
	case typ != "" && v.unknown:
		return unknown(typ)
	case typ != "":
		return e.fault(at, typ, nullPointer, "the %s is null", spell(v.typ))
	case v.erased && v.typ == objectType:
		return e.fault(at, anyType, nullPointer, "the value is null")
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
	if shared := e.cachedBox(v); shared != heap.Null {
		return e.load(typ, vm.RefSlot(shared))
	}
	e.allocating(interp.SlotBytes)
	return e.load(typ, vm.RefSlot(e.machine.Box(v.typ[0], v.slot)))
}

// cachedBox is the one box that valueOf returns for a small number, or null.
func (e *evaluator) cachedBox(v value) heap.Ref {
	box := vm.BoxClass(v.typ[0])
	holder := e.machine.Boot.Loaded(box + "$" + path.Base(box) + "Cache")
	if holder == nil || holder.State != vm.Initialized {
		return heap.Null
	}
	cache := e.machine.Elements(holder.FindField("cache", "").Get(heap.Null).Ref())
	index := v.long()
	if v.typ != "C" {
		index -= math.MinInt8
	}
	if index < 0 || index >= int64(len(cache)) {
		return heap.Null
	}
	return cache[index]
}
