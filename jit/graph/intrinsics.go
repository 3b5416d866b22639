package graph

import (
	"cmp"

	"example.com/vmdbg/jit/internal/intrinsic"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// intrinsic does the work of a native method in line. It returns the paths that have the result, or
// nil if it has done nothing.
func (b *builder) intrinsic(c call, m *vm.Method) []arrival {
	if m.HasProbes() || m.IsObserved() {
		return nil
	}
	what := intrinsic.Of(b.machine, m)
	if what.ID == intrinsic.IdentityHash && b.operand(0).nonNull {
		b.depend(m)
		return b.identityHash(c, m)
	}
	if what.ID >= intrinsic.UnsafeGet && what.ID <= intrinsic.UnsafeCompareAndSet {
		b.depend(m)
		return b.unsafe(c, m, what)
	}
	if !b.plainIntrinsic(m, what) {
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
func (b *builder) plainIntrinsic(m *vm.Method, what intrinsic.Intrinsic) bool {
	unary := func(op ssa.Op) {
		b.result(holding(b.compute(ssa.Operation{Op: op, Type: typeOf(classfile.ResultOf(m.Descriptor))}, b.operand(0).value, nil)))
	}
	through := func(handle *ssa.Value) {
		object := holding(b.fixed(ssa.InRecord, handle, 0))
		object.nonNull = true
		b.result(object)
	}
	switch what.ID {
	case intrinsic.GetClass:
		if class := b.operand(0).class; class != nil {
			b.result(b.root(int32(class.Record().Mirror)))
		} else {
			through(b.fixed(ssa.InRecord, b.classOf(b.operand(0)), interp.MirrorOffset))
		}
	case intrinsic.CurrentThread:
		through(b.fixed(ssa.InSpace, nil, interp.ThreadOffset))
	case intrinsic.SameBits:
		unary(ssa.Bits)
	case intrinsic.Sqrt:
		unary(ssa.Sqrt)
	case intrinsic.CallerClass:
		return b.callerClass()
	case intrinsic.IsInstance:
		return b.isInstance()
	case intrinsic.AllocateInstance:
		return b.allocateInstance()
	case intrinsic.Arraycopy:
		return m.IsCompiled() && b.arraycopy()
	case intrinsic.Fence: // needless, since one thread runs at a time
	default:
		return false
	}
	return true
}

// likelyClass is the class that a java.lang.Class is likely to stand for, or nil.
func (b *builder) likelyClass(mirror slot) *vm.Class {
	if mirror.likely == heap.Null || b.machine.ClassOf(mirror.likely) != b.machine.BootClass("java/lang/Class") || !b.mayGuess() {
		return nil
	}
	return b.machine.ClassOfMirror(mirror.likely)
}

func (b *builder) guessMirror(mirror slot, class *vm.Class) {
	if !mirror.isConstant {
		b.guard(ssa.Equal, mirror.value, b.root(int32(class.Record().Mirror)).value, Mispredicted)
	}
}

func (b *builder) isInstance() bool {
	class := b.likelyClass(b.operand(0))
	if class == nil {
		return false
	}
	b.guessMirror(b.operand(0), class)
	b.result(holding(b.instanceOf(b.operand(1), class)))
	return true
}

// callerClass answers Reflection.getCallerClass if the method that asks has been inlined into its caller.
func (b *builder) callerClass() bool {
	for p := b.scope.caller; p != nil; p = p.Caller {
		if !p.Method.IsGoBetween() {
			b.result(b.root(int32(p.Method.Class.Record().Mirror)))
			return true
		}
	}
	return false
}

// allocateInstance is how a method handle makes an object, and so how a lambda that captures is made.
func (b *builder) allocateInstance() bool {
	class := b.likelyClass(b.operand(1))
	if class == nil || class.Record().Traits&interp.Instantiable == 0 || class.State != vm.Initialized {
		return false
	}
	b.guessMirror(b.operand(1), class)
	b.result(b.newInstance(class))
	return true
}

// arraycopy guesses that both arrays are of one class, whose elements are like those seen so far.
func (b *builder) arraycopy() bool {
	source, target := b.operand(intrinsic.Source), b.operand(intrinsic.Target)
	class := cmp.Or(source.class, target.class, b.profiledClass(b.seenClasses().Rows[0].Class))
	if class == nil || !class.IsArray() || !b.mayGuess() || b.ForStepper {
		return false
	}
	b.checkNull(&source, Rare)
	b.checkNull(&target, Rare)
	if class.Element.Primitive != 0 {
		b.guessClass(&source, class, Mispredicted)
		b.guessClass(&target, class, Mispredicted)
	} else {
		form := b.compute(loadOf(ssa.Int, ssa.InRecord, ssa.Byte, interp.FormOffset, ssa.Immutable), b.classOf(source), nil)
		b.guard(ssa.Equal, form, constant(b, int(heap.RefArray)), Mispredicted)
		b.guard(ssa.Equal, b.classOf(source), b.classOf(target), Mispredicted)
	}
	from, to, count := b.operand(intrinsic.SourceIndex).value, b.operand(intrinsic.TargetIndex).value, b.operand(intrinsic.Length).value
	b.checkRange(source, from, count)
	b.checkRange(target, to, count)

	load := elementLoad(elementKind(class))
	copying := ssa.Operation{Op: ssa.Copy, Place: load.Place, Width: load.Width, Alias: load.Alias}
	if class.Element.Primitive == 0 && !target.young {
		copying.Width = ssa.Barriered
	}
	b.emit(copying, source.value, from, target.value, to, count)
	b.clobber(load, target.value, nil)
	return true
}

// checkRange leaves unless an array has count elements from an index on. Without sign, a negative number is too large.
func (b *builder) checkRange(array slot, index, count *ssa.Value) {
	length := b.lengthOf(array)
	if index != constant(b, 0) {
		b.guard(ssa.AboveEqual, length, index, Rare)
	}
	b.guard(ssa.AboveEqual, b.binary(ssa.Sub, length, index), count, Rare)
}
