package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// target is the method that a call runs: a value and, where that is certain, the method itself.
type target struct {
	value  *ssa.Value
	method *vm.Method
}

func (b *builder) certain(m *vm.Method) target { return target{constant(b, m.Offset), m} }

func (b *builder) method(record int32) *vm.Method { return b.machine.Method(memory.Offset(record)) }

func (b *builder) mayGuess() bool { return !b.scope.profile.HasFailed(b.index, profile.UsualCase) }

// guess makes a target certain, by leaving whenever it is another.
func (b *builder) guess(value *ssa.Value, likely *vm.Method) target {
	if likely == nil || !b.mayGuess() || b.whyNotInline(likely, b.frequency) != "" {
		return target{value: value}
	}
	b.guard(ssa.Equal, value, constant(b, likely.Offset), Mispredicted)
	return b.certain(likely)
}

// call is what an invoke instruction passes.
type call struct {
	op  interp.Op
	end int // the number of the slot after the last argument
}

func (b *builder) invoke(op interp.Op) {
	in, c := b.instr, call{op, len(b.slots)}
	var receiver slot
	if op != interp.InvokeStatic && op != interp.InvokeLinked && op != interp.LinkToStatic {
		receiver = b.operand(0)
		b.checkNull(&receiver, Rare)
	}
	var paths []arrival
	switch op {
	case interp.InvokeStatic:
		b.checkInitialized(b.class(in.B))
		paths = b.call(c, b.certain(b.method(in.A)))
	case interp.InvokeDirect, interp.InvokeLinked:
		paths = b.call(c, b.certain(b.method(in.A)))
	case interp.InvokeVirtual, interp.InvokeInterface:
		paths = b.dispatch(c, b.certain(b.method(in.A)))
	case interp.InvokeBasic:
		if receiver.likely != heap.Null && !b.machine.ClassOf(receiver.likely).Extends("java/lang/invoke/MethodHandle") {
			receiver.likely = heap.Null
		}
		context := b.machine.Context()
		paths = b.call(c, b.memberTarget(b.follow(b.follow(receiver, context.HandleForm), context.FormEntry), true))
	case interp.LinkToVirtual:
		c.end--
		paths = b.dispatch(c, b.memberTarget(b.load(c.end), false))
	default:
		c.end--
		paths = b.call(c, b.memberTarget(b.load(c.end), true))
	}
	b.goOn(paths)
}

// call ends the current path, and returns those on which the callee has returned.
func (b *builder) call(c call, callee target) []arrival {
	m := callee.method
	if c.op >= interp.InvokeBasic && m != nil && !b.fits(m, b.slots[b.number(b.instr.Slot):c.end]) {
		m = nil
	}
	if frame := b.offsetOf(c.end); m != nil && m.IsNative() {
		if paths := b.intrinsic(c, m); paths != nil {
			// The stack must overflow where it would have for the call.
			b.FrameBytes = max(b.FrameBytes, m.Record().FrameBytes-frame)
			return paths
		}
	}
	if m != nil && b.bitOperation(c, m) {
		return []arrival{b.suspend()}
	}
	if m == nil || !b.mayInline(m) {
		return []arrival{b.callOut(c, callee.value)}
	}
	if m.IsObserved() {
		b.checkLogRoom()
	}
	b.tick(b.exit(Rare), 1)
	return b.inline(m, b.passArguments(c))
}

// passArguments makes the arguments the last slots, and returns the offset of the callee's frame.
func (b *builder) passArguments(c call) int32 {
	b.cut(c.end)
	if c.op == interp.InvokeLinked && b.instr.B != 0 {
		b.slots = append(b.slots, b.root(b.instr.B))
	}
	return b.offsetOf(len(b.slots))
}

// callOut makes a real call.
func (b *builder) callOut(c call, method *ssa.Value) arrival {
	frame := b.passArguments(c)
	for n := range b.slots {
		b.store(n)
	}
	result := b.emit(ssa.Operation{Op: ssa.Call, Type: b.resultType(), Aux: int64(frame)}, method)
	b.noteCall()
	b.forget()
	if result.Type != ssa.Void {
		b.result(holding(result))
	}
	return b.suspend()
}

// fits reports whether a method has the type of the call. A guessed handle may be of any type.
func (b *builder) fits(m *vm.Method, args []slot) bool {
	if int(m.Record().ArgBytes) != len(args)*interp.SlotBytes {
		return false
	}
	params, result := classfile.ParseMethodDescriptor(m.Descriptor)
	if !m.IsStatic() {
		params = slices.Insert(params, 0, "Ljava/lang/Object;")
	}
	for _, param := range params {
		if args[0].typ != typeOf(param) {
			return false
		}
		args = args[classfile.Slots(param):]
	}
	return typeOf(result) == b.resultType()
}

func (b *builder) resultType() ssa.Type {
	in, pool := b.bytecode(), &b.scope.method.File.Pool
	if in.Op == bytecode.Invokedynamic {
		_, _, descriptor := pool.Dynamic(in.Index())
		return typeOf(classfile.ResultOf(descriptor))
	}
	return typeOf(classfile.ResultOf(pool.Member(in.Index()).Descriptor))
}

// follow reads a reference field of java.lang.invoke's own, which is never null.
func (b *builder) follow(object slot, offset uint32) slot {
	return b.read(loadOf(ssa.Int, ssa.InObject, ssa.Word32, int32(offset), ssa.AnyAlias), object.value, nil, b.peek(object.likely, int32(offset)))
}

// memberTarget is the method of a MemberName. It is guessed only to be inlined, or to be dispatched on.
func (b *builder) memberTarget(member slot, toInline bool) target {
	offset := b.machine.Context().MemberTarget
	value := b.fixed(ssa.InObject, member.value, int32(offset))
	if member.likely == heap.Null || b.machine.ClassOf(member.likely).Name != "java/lang/invoke/MemberName" {
		return target{value: value}
	}
	likely := b.method(*heap.Field[int32](b.machine.Heap, member.likely, offset))
	if member.isConstant {
		return b.certain(likely)
	}
	if toInline || !b.mayGuess() {
		return b.guess(value, likely)
	}
	b.guard(ssa.Equal, value, constant(b, likely.Offset), Mispredicted)
	return b.certain(likely)
}
