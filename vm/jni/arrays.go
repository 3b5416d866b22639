package jni

import (
	"math"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const outOfBounds = "java/lang/ArrayIndexOutOfBoundsException"

// The modes of releasing an array.
const (
	releaseCommit = 1
	releaseAbort  = 2
)

// anyPrimitive stands for the element type of any primitive array.
const anyPrimitive = 0

// array is argument 0, an array of the given type.
func (a *activation) array(descriptor byte) heap.Ref {
	array := a.ref(0)
	if array == heap.Null || !a.ClassOf(array).IsArray() {
		misusef("expected an array, not %s", a.typeOf(array))
	}
	element := a.ClassOf(array).Element.Primitive
	// HotSpot does not look, and libraries do read boolean[] as bytes or char[] as shorts.
	if (element == 0) != (descriptor == 'L') || element != 0 && descriptor != anyPrimitive && vm.SizeOfType(element) != vm.SizeOfType(descriptor) {
		misusef("it cannot be used on %s", a.typeOf(array))
	}
	return array
}

func (a *activation) contents(array heap.Ref) []byte {
	size := a.Heap.Length(array) * int(vm.SizeOfType(a.ClassOf(array).Element.Primitive))
	return (a.Heap.Addr(array) + heap.ElementsOffset).Bytes(size)
}

// buffer is argument i, which may be NULL if it is to hold nothing.
func (a *activation) buffer(i, count int) memory.Addr {
	if count == 0 {
		return 0
	}
	return a.pointer(i)
}

func getArrayLength(a *activation) (word, error) {
	array := a.ref(0)
	if array == heap.Null || !a.ClassOf(array).IsArray() {
		misusef("expected an array, not %s", a.typeOf(array))
	}
	return word(a.Heap.Length(array)), nil
}

func newArray(descriptor byte) step {
	return func(a *activation) (word, error) {
		element := a.PrimitiveClass(descriptor)
		if err := a.ReserveArray(element.ArrayClass(), int32(a.int(0))); err != nil {
			return 0, err
		}
		return a.local(a.NewArray(element, a.int(0))), nil
	}
}

func newObjectArray(a *activation) (word, error) {
	element := a.class(1)
	if element.Primitive != 0 {
		misusef("%s is a primitive type", element.JavaName())
	}
	if err := a.Initialize(element.Innermost()); err != nil {
		return 0, err
	}
	if err := a.ReserveArray(element.ArrayClass(), int32(a.int(0))); err != nil {
		return 0, err
	}
	array := a.NewArray(element, a.int(0))
	if initial := a.ref(2); initial != heap.Null {
		if !a.ClassOf(initial).IsSubtypeOf(element) {
			misusef("expected a %s, not %s", element.SourceName(), a.typeOf(initial))
		}
		for i := range a.int(0) {
			a.SetElement(array, i, initial)
		}
	}
	return a.local(array), nil
}

func (a *activation) element() (array heap.Ref, index int, err error) {
	array, index = a.array('L'), a.int(1)
	if length := a.Heap.Length(array); index < 0 || index >= length {
		err = a.Throwf(outOfBounds, "Index %d out of bounds for length %d", index, length)
	}
	return array, index, err
}

func getObjectArrayElement(a *activation) (word, error) {
	array, index, err := a.element()
	if err != nil {
		return 0, err
	}
	return a.local(a.Elements(array)[index]), nil
}

func setObjectArrayElement(a *activation) (word, error) {
	array, index, err := a.element()
	if err != nil {
		return 0, err
	}
	value, element := a.ref(2), a.ClassOf(array).Element
	if value != heap.Null && !a.ClassOf(value).IsSubtypeOf(element) {
		innermost := element.Innermost().SourceName()
		return 0, a.Throwf("java/lang/ArrayStoreException", "type mismatch: can not store %s to %s[%d]%s",
			a.ClassOf(value).JavaName(), innermost, index, element.SourceName()[len(innermost):])
	}
	a.SetElement(array, index, value)
	return 0, nil
}

// arrayRegion views the elements that the first three arguments name, and C's buffer for them.
func (a *activation) arrayRegion(descriptor byte) (elements, buffer []byte, err error) {
	array, start, count := a.array(descriptor), a.int(1), a.int(2)
	switch length := a.Heap.Length(array); {
	case count < 0:
		return nil, nil, a.Throwf(outOfBounds, "Length %d is negative", count)
	case start < 0 || start+count > length:
		return nil, nil, a.Throwf(outOfBounds, "Array region %d..%d out of bounds for length %d", start, start+count, length)
	}
	size := int(vm.SizeOfType(descriptor))
	return a.contents(array)[start*size : (start+count)*size], a.buffer(3, count).Bytes(count * size), nil
}

func getArrayRegion(descriptor byte) step {
	return func(a *activation) (word, error) {
		elements, buffer, err := a.arrayRegion(descriptor)
		copy(buffer, elements)
		return 0, err
	}
}

func setArrayRegion(descriptor byte) step {
	return func(a *activation) (word, error) {
		elements, buffer, err := a.arrayRegion(descriptor)
		copy(elements, buffer)
		return 0, err
	}
}

// loan is a copy of a string or an array in C's heap.
type loan struct {
	block word
	size  int

	// These are for critical sections.
	array     word // a global reference
	original  []byte
	sections  int
	committed bool
}

// lend allocates a loan's block. Argument 1 is the jboolean* that asks whether it is a copy.
func (a *activation) lend(l *loan) (word, error) {
	l.block = a.process.malloc(l.size)
	if l.block == 0 {
		return 0, a.Throw("java/lang/OutOfMemoryError", "C heap space")
	}
	a.loans[l.block] = l
	a.tellIsCopy(true)
	return l.block, nil
}

func (a *activation) tellIsCopy(isCopy bool) {
	if a.args[1] != 0 {
		*memory.At[bool](a.pointer(1)) = isCopy
	}
}

// loan is what argument 1 gives back.
func (a *activation) loan() *loan {
	l := a.loans[a.args[1]]
	if l == nil {
		misusef("%#x was not given out by the matching Get function, or has been released already", a.args[1])
	}
	return l
}

func (a *activation) endLoan(l *loan) {
	delete(a.loans, l.block)
	a.process.free(l.block)
}

func (l *loan) bytes() []byte { return l.block.addr().Bytes(l.size) }

func (a *activation) lendArray(array heap.Ref, l *loan) (word, error) {
	l.size = len(a.contents(array))
	block, err := a.lend(l)
	if err == nil {
		copy(l.bytes(), a.contents(array))
	}
	return block, err
}

func getArrayElements(descriptor byte) step {
	return func(a *activation) (word, error) { return a.lendArray(a.array(descriptor), &loan{}) }
}

func releaseArrayElements(descriptor byte) step {
	return func(a *activation) (word, error) {
		elements, l := a.contents(a.array(descriptor)), a.loan()
		if l.size != len(elements) || l.sections > 0 {
			misusef("the elements were not given out for this array by the matching Get function")
		}
		if a.int(2) != releaseAbort {
			copy(elements, l.bytes())
		}
		if a.int(2) != releaseCommit {
			a.endLoan(l)
		}
		return 0, nil
	}
}

func newDirectByteBuffer(a *activation) (word, error) {
	class, capacity := a.BootClass("java/nio/DirectByteBuffer"), int64(a.args[1])
	constructor := class.DeclaredMethod("<init>", "(JJ)V")
	if constructor == nil {
		constructor = class.DeclaredMethod("<init>", "(JI)V")
		if capacity > math.MaxInt32 {
			return 0, a.Throwf("java/lang/IllegalArgumentException", "capacity > Integer.MAX_VALUE: %d", capacity)
		}
	}
	return a.construct(class, constructor, func(args []interp.Slot) []interp.Slot {
		return append(args, interp.Slot(a.args[0]), interp.Slot(capacity))
	}, asResult)
}

func (a *activation) isDirectBuffer(object heap.Ref) bool {
	return object != heap.Null && a.ClassOf(object).IsSubtypeOf(a.BootClass("sun/nio/ch/DirectBuffer"))
}

func getDirectBufferAddress(a *activation) (word, error) {
	if !a.isDirectBuffer(a.ref(0)) {
		return 0, nil
	}
	a.sharesOffHeap = true
	return word(a.LongField(a.ref(0), "address")), nil
}

func getDirectBufferCapacity(a *activation) (word, error) {
	if !a.isDirectBuffer(a.ref(0)) {
		return statusError, nil
	}
	return word(a.IntField(a.ref(0), "capacity")), nil
}
