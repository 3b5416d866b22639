package graph

import (
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
)

var (
	preconditionOps = [...]ssa.Op{
		vm.Sum: ssa.Add, vm.Difference: ssa.Sub, vm.Product: ssa.Mul, vm.Quotient: ssa.Div, vm.Remainder: ssa.Rem,
		vm.BitAnd: ssa.And, vm.BitOr: ssa.Or, vm.BitXor: ssa.Xor, vm.Widened: ssa.Convert,
	}
)

// leaveIf compiles a probe's precondition in.
func (b *builder) leaveIf(p *vm.Precondition) {
	switch {
	case p.Op == vm.BitOr:
		b.leaveIf(p.X)
		b.leaveIf(p.Y)
	case p.Op <= vm.IsLessEqual:
		b.guard(ssa.Cond(p.Op).Not(), b.valueOf(p.X).value, b.valueOf(p.Y).value, Probed)
	default:
		b.guard(ssa.Equal, b.valueOf(p).value, constant(b, 0), Probed)
	}
}

func (b *builder) valueOf(p *vm.Precondition) slot {
	typ := ssa.Int
	if p.IsLong {
		typ = ssa.Long
	}
	var x, y slot
	if p.X != nil {
		x = b.valueOf(p.X)
	}
	if p.Y != nil {
		y = b.valueOf(p.Y)
	}
	switch {
	case p.Op == vm.OfConstant:
		return holding(b.Constant(typ, p.Value))
	case p.Op == vm.OfLocal:
		if local := b.load(b.number(b.scope.method.Layout.Local(int(p.Value)))); local.typ == typ {
			return local
		}
		b.guard(ssa.NotEqual, constant(b, 0), constant(b, 0), Probed) // this path has no such value
		return holding(b.Constant(typ, 0))
	case p.Op == vm.OfField:
		if p.X != nil {
			b.checkNull(&x, Probed)
		}
		return b.read(loadOfField(p.Field), x.value, nil, facts{})
	case p.Op <= vm.IsLessEqual:
		return holding(b.compute(ssa.Operation{Op: ssa.Relation, Type: typ, Test: ssa.Test{Cond: ssa.Cond(p.Op)}}, x.value, y.value))
	case p.Op == vm.Quotient || p.Op == vm.Remainder:
		b.guard(ssa.NotEqual, y.value, b.Constant(typ, 0), Probed)
	}
	return holding(b.compute(ssa.Operation{Op: preconditionOps[p.Op], Type: typ}, x.value, y.value))
}
