package graph

import (
	"cmp"
	"strings"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// checkInitialized is for code that runs inside a class's initialiser.
func (b *builder) checkInitialized(c *vm.Class) {
	if c.State != vm.Initialized {
		initializer := b.fixed(ssa.InSpace, nil, int32(c.Offset)+interp.InitializerOffset)
		b.guard(ssa.Equal, initializer, b.fixed(ssa.InSpace, nil, interp.OwnerOffset), Unresolved)
	}
}

// peek guesses the reference at an offset of an object that is itself a guess.
func (b *builder) peek(object heap.Ref, offset int32) facts {
	if object == heap.Null {
		return facts{}
	}
	return facts{likely: *heap.Field[heap.Ref](b.machine.Heap, object, uint32(offset))}
}

func widthOfField(descriptor string) ssa.Width {
	switch descriptor[0] {
	case 'Z', 'B':
		return ssa.Byte
	case 'C':
		return ssa.Char
	case 'S':
		return ssa.Short
	}
	return widthOf(typeOf(descriptor))
}

// fieldLoad reads a field. The class that declares it is its Alias.
func fieldLoad(class memory.Offset, descriptor string, offset int32, isStatic bool) ssa.Operation {
	place := ssa.InObject
	if isStatic {
		place = ssa.InSpace
	}
	return loadOf(typeOf(descriptor), place, widthOfField(descriptor), offset, ssa.Alias(class))
}

func loadOfField(f *vm.Field) ssa.Operation {
	return fieldLoad(f.Class.Offset, f.Descriptor, int32(f.Offset), f.IsStatic())
}

func (b *builder) field(op interp.Op) {
	in, ref := b.instr, b.scope.method.File.Pool.Member(b.bytecode().Index())
	class, load := b.class(in.B), fieldLoad(memory.Offset(in.B), ref.Descriptor, in.A, op >= interp.GetStaticByte)
	isReference := bytecode.KindOf(ref.Descriptor) == bytecode.Reference
	stored := func(n int) slot {
		if ref.Descriptor == "Z" {
			return holding(b.lowestBit(b.operand(n).value))
		}
		return b.operand(n)
	}
	switch {
	case op <= interp.Get64:
		object, known := b.operand(0), facts{}
		b.checkNull(&object, Rare)
		if value, ok := b.settledField(object, class.FindField(ref.Name, ref.Descriptor)); ok {
			b.result(value)
			return
		}
		if isReference && object.likely != heap.Null && b.machine.ClassOf(object.likely).IsSubtypeOf(class) {
			known = b.peek(object.likely, in.A)
		}
		known.class = b.exactClassOf(ref.Descriptor)
		b.result(b.read(load, object.value, nil, known))
	case op <= interp.PutRef:
		object, value := b.operand(0), stored(1)
		b.checkNull(&object, Rare)
		b.write(load, object.value, nil, value, isReference && needsBarrier(object, value) && b.isFirstMark(object))
	case op <= interp.GetStatic64:
		b.getStatic(class.FindField(ref.Name, ref.Descriptor))
	default:
		b.checkInitialized(class)
		b.write(load, nil, nil, stored(0), false)
	}
}

// exactClassOf is the only class that a field of some type can refer to, if that is plain from its name.
func (b *builder) exactClassOf(descriptor string) *vm.Class {
	if descriptor == "Ljava/lang/String;" {
		return b.machine.BootClass("java/lang/String")
	}
	return nil
}

// needsBarrier reports whether a store may make an old object point at a young one.
func needsBarrier(object, value slot) bool { return !object.young && value.value.Op != ssa.Const }

// isFirstMark reports whether the card of an instance has yet to be marked since the latest call.
func (b *builder) isFirstMark(object slot) bool {
	mark := ssa.Operation{Op: ssa.Store, Width: ssa.Barriered}
	_, done := b.recall(mark, object.value, nil)
	if !done {
		b.remember(mark, object.value, nil, slot{})
	}
	return !done
}

func (b *builder) lengthOf(array slot) *ssa.Value {
	if array.isConstant && array.class.IsArray() {
		return constant(b, b.machine.Heap.Length(array.likely))
	}
	return b.fixed(ssa.InObject, array.value, heap.LengthOffset)
}

// elementTypes follows the order of Iaload to Saload, and of Iastore to Sastore.
const elementTypes = "IJFDLBCS"

// elementKind is the position in elementTypes of the elements of an array class.
func elementKind(array *vm.Class) bytecode.Op {
	letter := cmp.Or(array.Element.Primitive, 'L')
	if letter == 'Z' {
		letter = 'B'
	}
	return bytecode.Op(strings.IndexByte(elementTypes, letter))
}

// elementLoad reads an array. The position of its type in elementTypes, from 1, is its Alias.
func elementLoad(kind bytecode.Op) ssa.Operation {
	descriptor := elementTypes[kind : kind+1]
	return loadOf(typeOf(descriptor), ssa.InArray, widthOfField(descriptor), 0, ssa.Alias(kind)+1)
}

func (b *builder) array(op interp.Op) {
	array, code := b.operand(0), b.bytecode().Op
	b.checkNull(&array, Rare)
	if op == interp.ArrayLength {
		b.result(holding(b.lengthOf(array)))
		return
	}
	index := b.operand(1).value
	b.checkBounds(index, b.lengthOf(array))
	if op <= interp.Load64 {
		var known facts
		if code == bytecode.Aaload && index.Op == ssa.Const && b.isLikelyElement(array.likely, index.Aux) {
			known = b.peek(array.likely, heap.ElementsOffset+4*int32(index.Aux))
		}
		b.result(b.read(elementLoad(code-bytecode.Iaload), array.value, index, known))
		return
	}
	value := b.operand(2)
	switch {
	case op == interp.StoreRef:
		b.checkStore(array, value)
	case op == interp.StoreByte && b.lowestBit(value.value) != value.value:
		value = holding(b.narrowForBooleans(array, value.value))
	}
	b.write(elementLoad(code-bytecode.Iastore), array.value, index, value, op == interp.StoreRef && needsBarrier(array, value))
}

// narrowForBooleans keeps only the lowest bit of a value if the array is a boolean[]. Until that has
// been seen it is guessed not to be.
func (b *builder) narrowForBooleans(array slot, value *ssa.Value) *ssa.Value {
	class, booleans := b.classOf(array), constant(b, b.instr.A)
	if b.mayGuess() && class != booleans {
		b.guard(ssa.NotEqual, class, booleans, Mispredicted)
		return value
	}
	isOther := b.compute(ssa.Operation{Op: ssa.Relation, Type: ssa.Int, Test: ssa.Test{Cond: ssa.NotEqual}}, class, booleans)
	mask := b.binary(ssa.Or, b.compute(ssa.Operation{Op: ssa.Neg, Type: ssa.Int}, isOther, nil), constant(b, 1))
	return b.binary(ssa.And, value, mask)
}

func (b *builder) isLikelyElement(array heap.Ref, index int64) bool {
	return array != heap.Null && b.machine.ClassOf(array).Record().Form == heap.RefArray &&
		index >= 0 && index < int64(min(b.machine.Heap.Length(array), 1<<20))
}

func (b *builder) object(op interp.Op) {
	in := b.instr
	switch op {
	case interp.New:
		b.checkInitialized(b.class(in.A))
		b.result(b.newInstance(b.class(in.A)))
	case interp.NewArray:
		length := b.operand(0).value
		array := b.allocate(b.class(in.A), length)
		b.remember(loadOf(ssa.Int, ssa.InObject, ssa.Word32, heap.LengthOffset, ssa.Immutable), array.value, nil, holding(length))
		b.result(array)
	case interp.CheckCast:
		b.checkCast(b.class(in.A))
	case interp.InstanceOf:
		b.testInstance(b.class(in.A))
	case interp.LockMethod:
		var object slot
		if in.A != 0 {
			object = b.root(in.A)
		} else {
			object = b.operand(0)
		}
		b.checked(ssa.Operation{Op: ssa.Lock}, Rare, object.value)
		b.put(lockedOffset, object)
	default:
		object := b.operand(0)
		b.checkNull(&object, Rare)
		b.checked(ssa.Operation{Op: ssa.Lock + ssa.Op(op-interp.MonitorEnter)}, Rare, object.value)
	}
}

func (b *builder) allocate(class *vm.Class, length ...*ssa.Value) slot {
	s := holding(b.checked(b.naming(ssa.New, ssa.Int, class), Rare, length...))
	s.facts = facts{class: class, nonNull: true, young: true}
	return s
}

func (b *builder) newInstance(class *vm.Class) slot {
	object := b.allocate(class)
	b.noteZeroFields(object)
	return object
}

// noteZeroFields remembers the fields of a small new object, so that none need be loaded while no
// call has had the object. The machine stepper cannot allow that, since its user may change them.
func (b *builder) noteZeroFields(object slot) {
	const largest = 64 // bytes
	if object.class.Record().Size > largest || b.ForStepper {
		return
	}
	for class := object.class; class != nil; class = class.Super {
		for i := range class.Fields {
			if f := class.Fields[i]; !f.IsStatic() {
				b.remember(loadOfField(f), object.value, nil, holding(b.Constant(typeOf(f.Descriptor), 0)))
			}
		}
	}
}
