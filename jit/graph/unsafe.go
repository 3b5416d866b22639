package graph

// The accessors of Unsafe are done in line where they cannot fault: in an object, and in the blocks
// that the program has allocated outside the heap.

import (
	"example.com/vmdbg/jit/internal/intrinsic"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// offHeapAlias follows those of the kinds of element.
const offHeapAlias = ssa.Alias(len(elementTypes) + 1)

func (b *builder) unsafe(what intrinsic.Intrinsic) bool {
	holder, at := b.operand(intrinsic.UnsafeObject), b.operand(intrinsic.UnsafeOffset).value
	isAbsolute, isReference := holder.value.Op == ssa.Const, what.Type == "L"
	if !b.mayGuess() || isAbsolute && isReference {
		return false
	}
	load := loadOf(typeOf(what.Type), ssa.Anywhere, widthOfField(what.Type), 0, ssa.AnyAlias)
	if isAbsolute {
		load.Alias = offHeapAlias
		at = b.offHeapOffset(at)
	} else {
		const farthestShift = 34 // which cannot leave the space
		b.checkNull(&holder, Mispredicted)
		b.guard(ssa.Equal, b.binary(ssa.Ushr, at, constant(b, farthestShift)), b.Constant(ssa.Long, 0), Mispredicted)
	}
	switch what.ID {
	case intrinsic.UnsafeGet:
		b.result(b.read(load, holder.value, at, facts{}))
	case intrinsic.UnsafePut:
		b.write(load, holder.value, at, b.operand(intrinsic.UnsafeValue), isReference)
	default:
		exchange := ssa.Operation{Op: ssa.Exchange, Type: ssa.Int, Place: ssa.Anywhere, Width: load.Width, Alias: load.Alias}
		if isReference {
			exchange.Width = ssa.Barriered
		}
		expected, wanted := b.operand(intrinsic.UnsafeValue), b.operand(intrinsic.UnsafeValue+slotsOf(load.Type))
		b.result(holding(b.emit(exchange, holder.value, at, expected.value, wanted.value)))
		b.clobber(load, holder.value, at)
	}
	return true
}

// offHeapOffset turns an address into an offset in the space, and leaves unless that is among the blocks.
func (b *builder) offHeapOffset(address *ssa.Value) *ssa.Value {
	long := func(k int64) *ssa.Value { return b.Constant(ssa.Long, k) }
	inBlocks := b.binary(ssa.Sub, address, long(int64(b.machine.Space.Base)+memory.OffHeapStart))
	b.guard(ssa.AboveEqual, long(memory.Size-memory.OffHeapStart-interp.SlotBytes), inBlocks, Mispredicted)
	return b.binary(ssa.Sub, address, long(int64(b.machine.Space.Base)))
}
