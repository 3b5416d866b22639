package graph

import (
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// putWidths follows the order of PutBool to PutRef, and likewise of PutStaticBool.
var putWidths = [...]ssa.Width{ssa.Byte, ssa.Byte, ssa.Short, ssa.Word32, ssa.Word64, ssa.Word32}

func (b *builder) class(record int32) *vm.Class { return b.machine.ClassAt(memory.Offset(record)) }

// naming is an operation whose Aux is a class.
func (b *builder) naming(op ssa.Op, t ssa.Type, class *vm.Class) ssa.Operation {
	b.Classes[int64(class.Offset)] = *class.Record()
	return ssa.Operation{Op: op, Type: t, Aux: int64(class.Offset)}
}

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

func (b *builder) field(op interp.Op) {
	in, ref := b.instr, b.scope.method.File.Pool.Member(b.bytecode().Index())
	typ, isReference := typeOf(ref.Descriptor), bytecode.KindOf(ref.Descriptor) == bytecode.Reference
	switch {
	case op <= interp.Get64:
		object, known := b.operand(0), facts{}
		b.checkNull(&object, Rare)
		if isReference && object.likely != heap.Null && b.machine.ClassOf(object.likely).IsSubtypeOf(b.class(in.B)) {
			known = b.peek(object.likely, in.A)
		}
		b.result(b.read(access(ssa.Load, typ, ssa.InObject, ssa.Width(op-interp.GetByte), in.A), object.value, nil, known))
	case op <= interp.PutRef:
		object, value := b.operand(0), b.operand(1)
		b.checkNull(&object, Rare)
		width := putWidths[op-interp.PutBool]
		if op == interp.PutRef {
			width = referenceWidth(object, value)
		} else if op == interp.PutBool {
			value = holding(b.lowestBit(value.value))
		}
		b.write(access(ssa.Store, ssa.Void, ssa.InObject, width, in.A), object.value, nil, value)
	case op <= interp.GetStatic64:
		b.getStatic(b.class(in.B).FindField(ref.Name, ref.Descriptor), ssa.Width(op-interp.GetStaticByte))
	default:
		value := b.operand(0)
		b.checkInitialized(b.class(in.B))
		if op == interp.PutStaticBool {
			value = holding(b.lowestBit(value.value))
		}
		b.write(access(ssa.Store, ssa.Void, ssa.InSpace, putWidths[op-interp.PutStaticBool], in.A), nil, nil, value)
	}
}

// referenceWidth leaves the barrier out where no old object can come to point at a young one.
func referenceWidth(object, value slot) ssa.Width {
	if object.young || value.value.Op == ssa.Const {
		return ssa.Word32
	}
	return ssa.Barriered
}

func (b *builder) getStatic(f *vm.Field, width ssa.Width) {
	b.checkInitialized(f.Class)
	// System.setOut and its like change final fields.
	isConstant := f.IsSetOnce() && f.Class.State == vm.Initialized && f.Class.Name != "java/lang/System"
	switch {
	case isConstant && f.IsReference():
		b.result(b.root(b.instr.A))
	case isConstant:
		b.result(holding(b.Constant(typeOf(f.Descriptor), f.Get(heap.Null).Long())))
	default:
		b.result(b.read(access(ssa.Load, typeOf(f.Descriptor), ssa.InSpace, width, b.instr.A), nil, nil, facts{}))
	}
}

func (b *builder) lengthOf(array slot) *ssa.Value {
	return b.fixed(ssa.InObject, array.value, heap.LengthOffset)
}

func (b *builder) array(op interp.Op) {
	array := b.operand(0)
	b.checkNull(&array, Rare)
	if op == interp.ArrayLength {
		b.result(holding(b.lengthOf(array)))
		return
	}
	index := b.operand(1).value
	b.guard(ssa.Below, index, b.lengthOf(array), Rare)
	if op <= interp.Load64 {
		code, known := b.bytecode().Op, facts{}
		typ := [...]ssa.Type{ssa.Int, ssa.Long, ssa.Float, ssa.Double, ssa.Int, ssa.Int, ssa.Int, ssa.Int}[code-bytecode.Iaload]
		if code == bytecode.Aaload && index.Op == ssa.Const && b.isLikelyElement(array.likely, index.Aux) {
			known = b.peek(array.likely, heap.ElementsOffset+4*int32(index.Aux))
		}
		b.result(b.read(access(ssa.Load, typ, ssa.InArray, ssa.Width(op-interp.LoadByte), 0), array.value, index, known))
		return
	}
	value, width := b.operand(2), putWidths[op-interp.StoreByte+1]
	switch {
	case op == interp.StoreRef:
		width = referenceWidth(array, value)
		if value.value.Op != ssa.Const && !accepts(array.class, value.class) {
			b.checked(ssa.Operation{Op: ssa.CheckStore}, Rare, value.value, array.value)
		}
	case op == interp.StoreByte && b.lowestBit(value.value) != value.value:
		value = holding(b.narrowForBooleans(array, value.value))
	}
	b.write(access(ssa.Store, ssa.Void, ssa.InArray, width, 0), array.value, index, value)
}

// narrowForBooleans keeps only the lowest bit of a value if the array is a boolean[]. Until that has
// been seen it is guessed not to be.
func (b *builder) narrowForBooleans(array slot, value *ssa.Value) *ssa.Value {
	class, booleans := b.classOf(array), constant(b, b.instr.A)
	if b.mayGuess() && class != booleans {
		b.guard(ssa.NotEqual, class, booleans, Mispredicted)
		return value
	}
	isOther := b.compute(ssa.Operation{Op: ssa.Relation, Type: ssa.Int, Cond: ssa.NotEqual}, class, booleans)
	mask := b.binary(ssa.Or, b.compute(ssa.Operation{Op: ssa.Neg, Type: ssa.Int}, isOther, nil), constant(b, 1))
	return b.binary(ssa.And, value, mask)
}

func (b *builder) isLikelyElement(array heap.Ref, index int64) bool {
	return array != heap.Null && b.machine.ClassOf(array).Record().Form == heap.RefArray &&
		index >= 0 && index < int64(min(b.machine.Heap.Length(array), 1<<20))
}

// accepts reports whether an array of one class is known to take an element of another. Null
// may have been cast to any class, so on a path that is never taken the first may be no array.
func accepts(array, element *vm.Class) bool {
	return array != nil && array.IsArray() && (array.Element.Super == nil || element != nil && element.IsSubtypeOf(array.Element))
}

func (b *builder) object(op interp.Op) {
	in := b.instr
	switch op {
	case interp.New:
		b.checkInitialized(b.class(in.A))
		b.result(b.allocate())
	case interp.NewArray:
		length := b.operand(0).value
		array := b.allocate(length)
		b.remember(expression{Operation: access(ssa.Load, ssa.Int, ssa.InObject, ssa.Word32, heap.LengthOffset), x: array.value, result: holding(length)})
		b.result(array)
	case interp.CheckCast:
		object, o := b.operand(0), b.naming(ssa.CheckCast, ssa.Void, b.class(in.A))
		if _, done := b.recall(o, object.value, nil); !done && (object.class == nil || !object.class.IsSubtypeOf(b.class(in.A))) {
			b.checked(o, Rare, object.value)
			b.remember(expression{Operation: o, x: object.value})
		}
		if class := b.class(in.A); class.Flags.Has(classfile.Final) && !class.IsArray() {
			b.refine(&object, func(f *facts) { f.class = class })
		}
	case interp.InstanceOf:
		b.result(holding(b.instanceOf(b.operand(0), b.class(in.A))))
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

func (b *builder) allocate(length ...*ssa.Value) slot {
	s := holding(b.checked(b.naming(ssa.New, ssa.Int, b.class(b.instr.A)), Rare, length...))
	s.facts = facts{class: b.class(b.instr.A), nonNull: true, young: true}
	return s
}

func (b *builder) instanceOf(object slot, class *vm.Class) *ssa.Value {
	switch {
	case object.value.Op == ssa.Const || object.class != nil && !object.class.IsSubtypeOf(class):
		return constant(b, 0)
	case object.class != nil && object.nonNull:
		return constant(b, 1)
	}
	return b.checked(b.naming(ssa.InstanceOf, ssa.Int, class), Rare, object.value)
}
