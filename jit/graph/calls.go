package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// The limits of inlining, in instructions. Glue is what java.lang.invoke generates or marks.
const (
	trivialSize  = 12
	ordinarySize = 80
	inLoopSize   = 220
	glueSize     = 400
	totalSize    = 1200
	deepest      = 9
	recursions   = 1
)

// target is the method that a call runs: a value and, where that is certain, the method itself.
type target struct {
	value  *ssa.Value
	method *vm.Method
}

func (b *builder) certain(m *vm.Method) target { return target{constant(b, m.Offset), m} }

func (b *builder) method(record int32) *vm.Method { return b.machine.Method(memory.Offset(record)) }

func (b *builder) mayGuess() bool { return !b.profile.Mispredicted(b.scope.method, b.index) }

// guess makes a target certain, by leaving whenever it is another.
func (b *builder) guess(value *ssa.Value, likely *vm.Method) target {
	if likely == nil || !b.mayGuess() || b.whyNotInline(likely) != "" {
		return target{value: value}
	}
	b.guard(ssa.Equal, value, constant(b, likely.Offset), Mispredicted)
	return b.certain(likely)
}

func (b *builder) invoke(op interp.Op) {
	in, args := b.instr, len(b.slots)
	var receiver slot
	if op != interp.InvokeStatic && op != interp.InvokeLinked && op != interp.LinkToStatic {
		receiver = b.operand(0)
		b.checkNull(&receiver, Rare)
	}
	var callee target
	context := b.machine.Context()
	switch op {
	case interp.InvokeStatic:
		b.checkInitialized(b.class(in.B))
		callee = b.certain(b.method(in.A))
	case interp.InvokeDirect, interp.InvokeLinked:
		callee = b.certain(b.method(in.A))
	case interp.InvokeVirtual, interp.InvokeInterface:
		callee = b.dispatch(receiver, b.certain(b.method(in.A)))
	case interp.InvokeBasic:
		if receiver.likely != heap.Null && !b.machine.ClassOf(receiver.likely).Extends("java/lang/invoke/MethodHandle") {
			receiver.likely = heap.Null
		}
		callee = b.memberTarget(b.follow(b.follow(receiver, context.HandleForm), context.FormEntry), true)
	case interp.LinkToVirtual:
		args--
		callee = b.dispatch(receiver, b.memberTarget(b.load(args), false))
	default:
		args--
		callee = b.memberTarget(b.load(args), true)
	}
	if op >= interp.InvokeBasic && callee.method != nil && !b.fits(callee.method, b.slots[b.number(in.Slot):args]) {
		callee.method = nil
	}
	if frame := b.offsetOf(args); callee.method != nil && callee.method.IsNative() && b.intrinsic(callee.method) {
		// The stack must overflow where it would have for the call.
		b.FrameBytes = max(b.FrameBytes, callee.method.Record().FrameBytes-frame)
		return
	}
	inline := callee.method != nil && b.mayInline(callee.method)
	if inline && callee.method.IsObserved() {
		b.checkLogRoom()
	}
	if inline {
		b.tick(b.exit(Rare), 1)
	}
	b.cut(args)
	if op == interp.InvokeLinked && in.B != 0 {
		b.slots = append(b.slots, b.root(in.B))
	}
	frame := b.offsetOf(len(b.slots))
	if inline {
		b.inline(callee.method, frame)
		return
	}
	for n := range b.slots {
		b.store(n)
	}
	call := b.emit(ssa.Operation{Op: ssa.Call, Type: b.resultType(), Aux: int64(frame)}, callee.value)
	b.forget()
	if call.Type != ssa.Void {
		b.result(holding(call))
	}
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
	return b.read(access(ssa.Load, ssa.Int, ssa.InObject, ssa.Word32, int32(offset)), object.value, nil, b.peek(object.likely, int32(offset)))
}

// memberTarget is the method of a MemberName. It is guessed only to be inlined, or to be dispatched on.
func (b *builder) memberTarget(member slot, toInline bool) target {
	offset := b.machine.Context().MemberTarget
	value := b.fixed(ssa.InObject, member.value, int32(offset))
	if member.likely == heap.Null || b.machine.ClassOf(member.likely).Name != "java/lang/invoke/MemberName" {
		return target{value: value}
	}
	likely := b.method(*heap.Field[int32](b.machine.Heap, member.likely, offset))
	if toInline || !b.mayGuess() {
		return b.guess(value, likely)
	}
	b.guard(ssa.Equal, value, constant(b, likely.Offset), Mispredicted)
	return b.certain(likely)
}

// dispatch selects by the receiver's class: one that is known, or the only one seen here. Failing
// that, the call may still have only one target among all the classes that have had it.
func (b *builder) dispatch(receiver slot, resolved target) target {
	selected := func(class *vm.Class) *vm.Method {
		if class == nil || resolved.method == nil {
			return nil
		}
		return class.Selected(resolved.method)
	}
	if m := selected(receiver.class); m != nil {
		return b.certain(m)
	}
	likely := b.profile.Receiver(b.scope.method, b.index)
	if receiver.likely != heap.Null {
		likely = b.machine.ClassOf(receiver.likely)
	}
	if m := selected(likely); m != nil && b.mayGuess() {
		b.guard(ssa.Equal, b.classOf(receiver), constant(b, likely.Offset), Mispredicted)
		b.refine(&receiver, func(f *facts) { f.class = likely })
		return b.certain(m)
	}
	var value *ssa.Value
	if b.instr.Real == interp.InvokeVirtual {
		value = b.fixed(ssa.InRecord, b.classOf(receiver), b.instr.B)
		b.guard(ssa.NotEqual, value, constant(b, 0), Rare)
	} else {
		value = b.checked(ssa.Operation{Op: ssa.Lookup, Type: ssa.Int}, Rare, b.classOf(receiver), resolved.value)
	}
	if resolved.method == nil {
		return target{value: value}
	}
	if resolved.method.OnlyTarget() == nil || !b.mayGuess() {
		b.refuse(resolved.method, "it has several targets")
	}
	return b.guess(value, resolved.method.OnlyTarget())
}

func (b *builder) refuse(m *vm.Method, why string) {
	if refusal := (Refusal{m, why}); !slices.Contains(b.Refusals, refusal) {
		b.Refusals = append(b.Refusals, refusal)
	}
}

func (b *builder) mayInline(m *vm.Method) bool {
	why := b.whyNotInline(m)
	if why != "" {
		b.refuse(m, why)
	}
	return why == ""
}

func (b *builder) whyNotInline(m *vm.Method) string {
	switch {
	case m.Code == nil:
		return "it is native"
	case !m.HasRun():
		return "it has never run"
	case m.IsObserved() && !m.IsOnlyLogged():
		return "it is being traced"
	}
	size, largest, depth := len(m.Decoded().Instrs), ordinarySize, deepest
	if m.Hidden || m.File.HasAnnotation(m.Annotations, "Ljdk/internal/vm/annotation/ForceInline;") {
		largest, depth = glueSize, DeepestInlining
	} else if size > trivialSize && !m.IsCompiled() {
		return "it is not hot"
	} else if b.depth > 0 && b.scope.level == 0 {
		largest = inLoopSize
	}
	repeats := 0
	for p := b.Positions[b.pos]; p != nil; p = p.Caller {
		if p.Method == m {
			repeats++
		}
	}
	switch {
	case size > largest:
		return "it is too large"
	case repeats > recursions:
		return "it is recursive"
	case b.scope.level >= depth || m.Record().FrameBytes-b.offsetOf(len(b.slots)+1) > MaxFrameBytes:
		return "it is nested too deeply"
	case b.size+size > totalSize && (size > trivialSize || b.size > 2*totalSize):
		return "its caller has grown too large"
	}
	return ""
}

func (b *builder) depend(m *vm.Method) {
	if !slices.Contains(b.Inlined, m) {
		b.Inlined = append(b.Inlined, m)
	}
}

// checkLogRoom leaves the call that would fill the log to Go, which empties it.
func (b *builder) checkLogRoom() {
	load := func(offset int32) *ssa.Value {
		return b.emit(access(ssa.Load, ssa.Long, ssa.InSpace, ssa.Word64, offset))
	}
	next := b.binary(ssa.Add, load(interp.LogTopOffset), b.Constant(ssa.Long, int64(memory.SizeOf[interp.LogEntry]())))
	b.guard(ssa.NotEqual, next, load(interp.LogEndOffset), Rare)
}

func (b *builder) inline(m *vm.Method, frame int32) {
	b.depend(m)
	b.size += len(m.Decoded().Instrs)
	if m.IsObserved() {
		receiver := constant(b, 0)
		if !m.IsStatic() {
			receiver = b.load(b.number(frame - b.scope.base + m.Record().ArgBytes)).value
		}
		b.emit(ssa.Operation{Op: ssa.Log, Aux: int64(frame)}, constant(b, m.Offset|interp.LoggedInline), receiver)
	}
	inner := &scope{method: m, base: frame, caller: b.Positions[b.pos], level: b.scope.level + 1}
	b.parse(inner, m.FirstIndex())
	if len(inner.returns) > 0 {
		b.join(inner.returns, b.slotsAt(b.index+1))
	}
}
