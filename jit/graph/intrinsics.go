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
// charge no tick in any tier.
func (b *builder) intrinsic(m *vm.Method) bool {
	if m.Class.Loader != b.machine.Boot || m.HasProbes() || m.IsObserved() {
		return false
	}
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
	b.depend(m)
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
		if verb != "get" && typeName == "Reference" {
			width = ssa.Barriered
		}
		switch verb {
		case "get":
			b.result(b.read(access(ssa.Load, typeOf(classfile.ResultOf(m.Descriptor)), ssa.Anywhere, width, 0), holder.value, at, facts{}))
		case "put":
			b.write(access(ssa.Store, ssa.Void, ssa.Anywhere, width, 0), holder.value, at, b.operand(value))
		default:
			expected, o := b.operand(value).value, access(ssa.Exchange, ssa.Int, ssa.Anywhere, width, 0)
			b.result(holding(b.emit(o, holder.value, at, expected, b.operand(value+slotsOf(expected.Type)).value)))
			b.clobber(o)
		}
		return true
	}
	return false
}
