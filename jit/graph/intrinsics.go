package graph

import (
	"strings"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// intrinsic does the work of a native method in line. Only native methods are treated so, and they
// charge no tick in any tier. It returns the paths that have the result, or nil if it has done nothing.
func (b *builder) intrinsic(c call, m *vm.Method) []arrival {
	if m.Class.Loader != b.machine.Boot || m.HasProbes() || m.IsObserved() {
		return nil
	}
	if m.Name == "hashCode" && m.Class.Super == nil {
		b.depend(m)
		return b.identityHash(c, m)
	}
	if !b.plainIntrinsic(m) {
		return nil
	}
	b.depend(m)
	return []arrival{b.suspend()}
}

// identityHash calls the native method only for an object that has no hash yet.
func (b *builder) identityHash(c call, m *vm.Method) []arrival {
	const usually = 0.95
	hash := b.binary(ssa.And, b.fixed(ssa.InObject, b.operand(0).value, heap.HashOffset), constant(b, heap.UsedMark-1))
	unhashed := b.split(ssa.Test{Cond: ssa.NotEqual}, hash, constant(b, 0), usually)
	b.result(holding(hash))
	hashed := b.suspend()
	b.resume(unhashed)
	return []arrival{hashed, b.callOut(c, constant(b, m.Offset))}
}

// plainIntrinsic is for those that need no path of their own. It reports whether m is one.
func (b *builder) plainIntrinsic(m *vm.Method) bool {
	unary := func(op ssa.Op) {
		b.result(holding(b.compute(ssa.Operation{Op: op, Type: typeOf(classfile.ResultOf(m.Descriptor))}, b.operand(0).value, nil)))
	}
	through := func(handle *ssa.Value) {
		object := holding(b.fixed(ssa.InRecord, handle, 0))
		object.nonNull = true
		b.result(object)
	}
	switch m.Class.Name + "." + m.Name {
	case "java/lang/Object.getClass":
		if class := b.operand(0).class; class != nil {
			b.result(b.root(int32(class.Record().Mirror)))
		} else {
			through(b.fixed(ssa.InRecord, b.classOf(b.operand(0)), interp.MirrorOffset))
		}
	case "java/lang/Thread.currentThread", "java/lang/Thread.currentCarrierThread":
		through(b.fixed(ssa.InSpace, nil, interp.ThreadOffset))
	case "java/lang/Float.floatToRawIntBits", "java/lang/Float.intBitsToFloat",
		"java/lang/Double.doubleToRawLongBits", "java/lang/Double.longBitsToDouble":
		unary(ssa.Bits)
	case "java/lang/StrictMath.sqrt":
		unary(ssa.Sqrt)
	case "java/lang/Class.isInstance":
		if !b.isInstance(m.Class) {
			return false
		}
	default:
		if m.Class.Name != "jdk/internal/misc/Unsafe" || !b.unsafe(m) {
			return false
		}
	}
	return true
}

func (b *builder) isInstance(classClass *vm.Class) bool {
	mirror := b.operand(0)
	if mirror.likely == heap.Null || b.machine.ClassOf(mirror.likely) != classClass || !b.mayGuess() {
		return false
	}
	class := b.machine.ClassOfMirror(mirror.likely)
	b.guard(ssa.Equal, mirror.value, b.root(int32(class.Record().Mirror)).value, Mispredicted)
	b.result(holding(b.instanceOf(b.operand(1), class)))
	return true
}

var unsafeWidths = map[string]ssa.Width{
	"Byte": ssa.Byte, "Char": ssa.Char, "Short": ssa.Short, "Int": ssa.Word32, "Float": ssa.Word32,
	"Reference": ssa.Word32, "Long": ssa.Word64, "Double": ssa.Word64,
}

// unsafe needs no fences, since one thread runs at a time. It takes only accesses to objects, at
// offsets that cannot leave the space.
func (b *builder) unsafe(m *vm.Method) bool {
	if strings.HasSuffix(m.Name, "Fence") {
		return true
	}
	const object, offset, value, farthestShift = 1, 2, 4, 34
	for _, verb := range []string{"get", "put", "compareAndSet"} {
		typeName, hasVerb := strings.CutPrefix(strings.TrimSuffix(m.Name, "Volatile"), verb)
		width, ok := unsafeWidths[typeName]
		if !ok || !hasVerb || !b.mayGuess() || b.operand(object).value.Op == ssa.Const {
			continue
		}
		holder, at := b.operand(object), b.operand(offset).value
		b.checkNull(&holder, Mispredicted)
		b.guard(ssa.Equal, b.compute(ssa.Operation{Op: ssa.Ushr, Type: ssa.Long}, at, constant(b, farthestShift)), b.Constant(ssa.Long, 0), Mispredicted)
		isReference := typeName == "Reference"
		switch verb {
		case "get":
			b.result(b.read(loadOf(typeOf(classfile.ResultOf(m.Descriptor)), ssa.Anywhere, width, 0, ssa.AnyAlias), holder.value, at, facts{}))
		case "put":
			b.write(loadOf(b.operand(value).typ, ssa.Anywhere, width, 0, ssa.AnyAlias), holder.value, at, b.operand(value), isReference)
		default:
			if isReference {
				width = ssa.Barriered
			}
			expected := b.operand(value).value
			o := ssa.Operation{Op: ssa.Exchange, Type: ssa.Int, Place: ssa.Anywhere, Width: width, Alias: ssa.AnyAlias}
			b.result(holding(b.emit(o, holder.value, at, expected, b.operand(value+slotsOf(expected.Type)).value)))
			b.clobber(o, holder.value, at)
		}
		return true
	}
	return false
}
