package graph

import "example.com/vmdbg/jit/internal/ssa"

func (b *builder) emit(o ssa.Operation, args ...*ssa.Value) *ssa.Value {
	v := b.NewValue(b.block, o, args...)
	v.Pos = b.pos
	return v
}

func (b *builder) emitPair(o ssa.Operation, x, y *ssa.Value) *ssa.Value {
	switch {
	case x == nil:
		return b.emit(o)
	case y == nil:
		return b.emit(o, x)
	}
	return b.emit(o, x, y)
}

// checked emits an operation that may have to leave.
func (b *builder) checked(o ssa.Operation, reason Reason, args ...*ssa.Value) *ssa.Value {
	v := b.emit(o, args...)
	v.Exit = b.exit(reason)
	return v
}

func constant[T ~int | ~int32 | ~uint32](b *builder, v T) *ssa.Value {
	return b.Constant(ssa.Int, int64(v))
}

// tick charges one tick. If there is none it leaves, and with refund gives it back.
func (b *builder) tick(exit *ssa.Exit, refund int32) {
	exit.Refund = refund
	b.emit(ssa.Operation{Op: ssa.Tick, Aux: 1}).Exit = exit
}
