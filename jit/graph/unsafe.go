package graph

// The accessors of Unsafe are done in line where they cannot fault: in an object, and in the blocks
// that the program has allocated outside the heap.

import (
	"example.com/vmdbg/jit/internal/intrinsic"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// offHeapAlias follows those of the kinds of element.
const offHeapAlias = ssa.Alias(len(elementTypes) + 1)

// An unsafeAccess is one call of an accessor that is being translated.
type unsafeAccess struct {
	*builder
	intrinsic.Intrinsic
	// done are the paths that have the result, and declined those that are left to the native method.
	done, declined []arrival
}

// unsafe guesses that the holder is an object unless it is plainly null, and that the place is safe. All
// callers share the profile of the JDK's method, so once that guess has failed each case gets a path.
func (b *builder) unsafe(c call, m *vm.Method, what intrinsic.Intrinsic) []arrival {
	u := &unsafeAccess{builder: b, Intrinsic: what}
	holder := b.operand(intrinsic.UnsafeObject)
	switch {
	case holder.value.Op == ssa.Const:
		u.offHeap()
	case holder.nonNull || b.mayGuess():
		b.checkNull(&holder, Mispredicted)
		u.inObject(holder.value)
	default:
		isNull := b.split(ssa.Test{Cond: ssa.NotEqual}, holder.value, constant(b, 0), 0.5)
		u.inObject(holder.value)
		b.resume(isNull)
		u.offHeap()
	}
	if len(u.declined) == 0 {
		return u.done
	}
	b.join(u.declined, c.end)
	return append(u.done, b.callOut(c, constant(b, m.Offset)))
}

// require goes on where a relation holds.
func (u *unsafeAccess) require(c ssa.Cond, x, y *ssa.Value) {
	const usually = 0.99
	holds, _ := u.decide(c, x, y)
	if holds || u.mayGuess() {
		u.guard(c, x, y, Mispredicted)
	} else {
		u.declined = append(u.declined, u.split(ssa.Test{Cond: c}, x, y, usually))
	}
}

func (u *unsafeAccess) inObject(object *ssa.Value) {
	const farthestShift = 34 // which cannot leave the space
	offset := u.operand(intrinsic.UnsafeOffset).value
	u.require(ssa.Equal, u.binary(ssa.Ushr, offset, constant(u.builder, farthestShift)), u.Constant(ssa.Long, 0))
	u.access(object, offset, ssa.AnyAlias)
}

func (u *unsafeAccess) offHeap() {
	if u.Type == "L" { // a static field
		u.declined = append(u.declined, u.suspend())
		return
	}
	long := func(k int64) *ssa.Value { return u.Constant(ssa.Long, k) }
	offset := u.binary(ssa.Sub, u.operand(intrinsic.UnsafeOffset).value, long(int64(u.machine.Space.Base)))
	inBlocks := u.binary(ssa.Sub, offset, long(memory.OffHeapStart))
	u.require(ssa.AboveEqual, long(memory.Size-memory.OffHeapStart-interp.SlotBytes), inBlocks)
	u.access(constant(u.builder, 0), offset, offHeapAlias)
}

// access ends the current path.
func (u *unsafeAccess) access(holder, at *ssa.Value, alias ssa.Alias) {
	b, isReference := u.builder, u.Type == "L"
	load := loadOf(typeOf(u.Type), ssa.Anywhere, widthOfField(u.Type), 0, alias)
	switch u.ID {
	case intrinsic.UnsafeGet:
		b.result(b.read(load, holder, at, facts{}))
	case intrinsic.UnsafePut:
		b.write(load, holder, at, b.operand(intrinsic.UnsafeValue), isReference)
	default:
		exchange := ssa.Operation{Op: ssa.Exchange, Type: ssa.Int, Place: ssa.Anywhere, Width: load.Width, Alias: load.Alias}
		if isReference {
			exchange.Width = ssa.Barriered
		}
		expected, wanted := b.operand(intrinsic.UnsafeValue), b.operand(intrinsic.UnsafeValue+slotsOf(load.Type))
		b.result(holding(b.emit(exchange, holder, at, expected.value, wanted.value)))
		b.clobber(load, holder, at)
	}
	u.done = append(u.done, b.suspend())
}
