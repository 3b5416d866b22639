package ssa

import "slices"

// joinBlocks appends to each block the successor that nothing else leads to.
func joinBlocks(f *Func) {
	for _, b := range f.Blocks {
		for b.ID != 0 && b.Ending == Jump && len(b.Succs[0].Preds) == 1 {
			next := b.Succs[0]
			b.adopt(next.Values)
			for _, succ := range next.Succs {
				succ.Preds[slices.Index(succ.Preds, next)] = b
			}
			b.Succs = next.Succs
			b.Control = next.Control
			next.ID = 0
		}
	}
	f.sortBlocks()
}

// adopt moves values to the end of the block.
func (b *Block) adopt(values []*Value) {
	for _, v := range values {
		v.Block = b
	}
	b.Values = append(b.Values, values...)
}

// makeGuards turns each branch that has nothing but an exit on one side into a Guard.
func makeGuards(f *Func) {
	for _, b := range f.Blocks {
		side := slices.IndexFunc(b.Succs, func(succ *Block) bool { return succ.Ending == Leave && len(succ.Values) == 0 })
		if b.Ending != Branch || side < 0 {
			continue
		}
		test := b.Test
		if side == 0 {
			test = test.Not()
		}
		guard := f.NewValue(b, Operation{Op: Guard, Test: test}, b.Args...)
		guard.Pos = b.Pos
		guard.Exit = b.Succs[side].Exit
		guard.Exit.FollowsBranch = true
		b.Succs = []*Block{b.Succs[1-side]}
		b.Control = Control{Ending: Jump, Pos: b.Pos}
	}
	joinBlocks(f)
}

// makeSelects replaces the short branches that go both ways often by conditional moves. The
// processor may well mispredict such a branch, which costs more than working out both sides.
func makeSelects(f *Func) {
	for _, b := range slices.Backward(f.Blocks) {
		if !isShortDiamond(b) {
			continue
		}
		yes, no := b.Succs[0], b.Succs[1]
		join := yes.Succs[0]
		b.adopt(yes.Values)
		b.adopt(no.Values)
		for _, phi := range join.Phis {
			fromYes, fromNo := phi.Args[slices.Index(join.Preds, yes)], phi.Args[slices.Index(join.Preds, no)]
			phi.Operation = Operation{Op: Select, Type: phi.Type, Test: b.Test}
			phi.Args = []*Value{b.Args[0], b.Args[1], fromYes, fromNo}
			phi.Pos = b.Pos
		}
		b.adopt(join.Phis)
		join.Phis = nil
		join.Preds = []*Block{b}
		b.Succs = []*Block{join}
		b.Control = Control{Ending: Jump, Pos: b.Pos}
	}
	f.sortBlocks()
	joinBlocks(f)
}

func isShortDiamond(b *Block) bool {
	const leastShare, mostValues, mostPhis = 0.15, 2, 2
	isDear := func(v *Value) bool { return v.Type.IsFloat() || v.Op >= Load || v.Op == Div || v.Op == Rem }
	if b.Ending != Branch || b.Args[0].Type.IsFloat() {
		return false
	}
	yes, no := b.Succs[0], b.Succs[1]
	for _, side := range b.Succs {
		if side.Ending != Jump || side.Frequency < leastShare*(yes.Frequency+no.Frequency) ||
			len(side.Values) > mostValues || slices.ContainsFunc(side.Values, isDear) {
			return false
		}
	}
	join := yes.Succs[0]
	return join == no.Succs[0] && len(join.Preds) == 2 && len(join.Phis) <= mostPhis && !slices.ContainsFunc(join.Phis, isDear)
}
