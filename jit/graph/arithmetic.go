package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

func (b *builder) movement(op interp.Op) {
	in := b.instr
	switch op {
	case interp.Const:
		b.result(holding(b.Constant(b.constantType(), int64(in.B)<<32|int64(uint32(in.A)))))
	case interp.Root:
		b.result(b.root(in.A))
	case interp.Move:
		b.put(in.Slot, b.load(b.number(in.A)))
	case interp.Inc:
		b.put(in.Slot, holding(b.compute(ssa.Operation{Op: ssa.Add, Type: ssa.Int}, b.operand(0).value, constant(b, in.A))))
	case interp.Swap:
		b.replaceOperands([]slot{b.operand(1), b.operand(0)})
	case interp.Shuffle:
		var all []slot
		for i := range int(in.B) {
			all = append(all, b.operand(i))
		}
		b.replaceOperands(slices.Concat(all[in.B-in.A:], all))
	default:
	}
}

func (b *builder) replaceOperands(operands []slot) {
	for i, s := range operands {
		b.put(b.instr.Slot-int32(i)*interp.SlotBytes, s)
	}
}

func (b *builder) constantType() ssa.Type {
	in, pool := b.bytecode(), &b.scope.method.File.Pool
	switch {
	case in.Op == bytecode.Lconst0 || in.Op == bytecode.Lconst1:
		return ssa.Long
	case in.Op >= bytecode.Fconst0 && in.Op <= bytecode.Fconst2:
		return ssa.Float
	case in.Op == bytecode.Dconst0 || in.Op == bytecode.Dconst1:
		return ssa.Double
	case in.Op != bytecode.Ldc && in.Op != bytecode.Ldc2W:
		return ssa.Int
	case pool.Tag(in.Index()) == classfile.TagDynamic:
		_, _, descriptor := pool.Dynamic(in.Index())
		return typeOf(descriptor)
	default:
		return [...]ssa.Type{ssa.Int, ssa.Float, ssa.Long, ssa.Double}[pool.Tag(in.Index())-classfile.TagInteger]
	}
}

// integerOps follows the order of AddInt to XorInt, and floatOps that of AddFloat to NegFloat.
var (
	integerOps = [...]ssa.Op{ssa.Add, ssa.Sub, ssa.Mul, ssa.Div, ssa.Rem, ssa.Neg, ssa.Shl, ssa.Shr, ssa.Ushr, ssa.And, ssa.Or, ssa.Xor}
	floatOps   = [...]ssa.Op{ssa.Add, ssa.Sub, ssa.Mul, ssa.Div, ssa.Neg}
	// conversions follows the order of IntToLong to DoubleToFloat.
	conversions = [...]ssa.Type{
		ssa.Long, ssa.Float, ssa.Double, ssa.Int, ssa.Float, ssa.Double, ssa.Int, ssa.Long, ssa.Double, ssa.Int, ssa.Long, ssa.Float,
	}
)

func slotsOf(t ssa.Type) int { return int(widthOf(t)-ssa.Word32) + 1 }

func (b *builder) arithmetic(op interp.Op) {
	x := b.operand(0).value
	o, unary := ssa.Operation{Type: x.Type}, true
	switch {
	case op < interp.Nop:
		o.Op = ssa.Rem
		unary = false
	case op <= interp.XorLong:
		o.Op = integerOps[int(op-interp.AddInt)%len(integerOps)]
		unary = o.Op == ssa.Neg
	case op <= interp.NegDouble:
		o.Op = floatOps[int(op-interp.AddFloat)%len(floatOps)]
		unary = o.Op == ssa.Neg
	case op <= interp.DoubleToFloat:
		o.Op = ssa.Convert
		o.Type = conversions[op-interp.IntToLong]
	case op <= interp.IntToShort:
		b.result(holding(b.narrow(x, ssa.Width(op-interp.IntToByte))))
		return
	default:
		o, unary = ssa.Operation{Op: ssa.Compare, Type: ssa.Int, Aux: int64(b.instr.A)}, false
	}
	var y *ssa.Value
	if !unary {
		y = b.operand(slotsOf(x.Type)).value
	}
	if (o.Op == ssa.Div || o.Op == ssa.Rem) && !o.Type.IsFloat() {
		b.guard(ssa.NotEqual, y, b.Constant(y.Type, 0), Rare)
	}
	b.result(holding(b.compute(o, x, y)))
}
