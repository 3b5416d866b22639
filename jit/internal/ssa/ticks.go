package ssa

import "slices"

// Every inlined call costs a tick, and checking each would cost more than many of the calls do. So
// the first Tick on a path also pays ahead for those that are likely to follow, which then vanish.
//
// What has been paid and not yet used is the credit. It is known for each point of the code, so each
// exit can give it back, and the count stays exact. There is none at a call, a return or the head
// of a loop. Where paths with different credits meet, those with more give the difference back.

// prepayTicks needs sorted blocks.
func prepayTicks(f *Func) {
	demands := make([]int64, len(f.Blocks)+1) // by block: the ticks that are likely to be wanted from its start
	prepaid := mayHaveCredit(f)
	for _, b := range slices.Backward(f.Blocks) {
		const leastShare = 0.3
		var demand int64
		for _, succ := range b.Succs {
			if prepaid[succ.ID] && succ.Frequency >= leastShare*b.Frequency {
				demand = max(demand, demands[succ.ID])
			}
		}
		for _, v := range slices.Backward(b.Values) {
			switch v.Op {
			case Call:
				demand = 0
			case Tick:
				demand++
				v.Aux = demand
			default:
			}
		}
		demands[b.ID] = demand
	}

	credits := make([]int64, len(f.Blocks)+1) // by block: at its end
	for _, b := range f.Blocks {
		var credit int64
		if len(b.Preds) > 0 && !b.IsLoopHead {
			credit = credits[b.Preds[0].ID]
			for _, pred := range b.Preds {
				credit = min(credit, credits[pred.ID])
			}
			for _, pred := range b.Preds {
				f.refund(pred, credits[pred.ID]-credit, pred.Pos)
			}
		}
		credits[b.ID] = f.spendCredit(b, credit)
	}
}

// mayHaveCredit finds the blocks to which every path has had a Tick since it last had to be without credit.
func mayHaveCredit(f *Func) []bool {
	atStart, atEnd := make([]bool, len(f.Blocks)+1), make([]bool, len(f.Blocks)+1)
	for _, b := range f.Blocks {
		ticked := len(b.Preds) > 0 && !slices.ContainsFunc(b.Preds, func(pred *Block) bool { return !atEnd[pred.ID] })
		atStart[b.ID] = ticked
		for _, v := range b.Values {
			ticked = v.Op == Tick || ticked && v.Op != Call
		}
		atEnd[b.ID] = ticked
	}
	return atStart
}

// spendCredit drops the ticks of a block that have been paid for, and returns the credit at its end.
func (f *Func) spendCredit(b *Block, credit int64) int64 {
	values := b.Values
	b.Values = make([]*Value, 0, len(values))
	for _, v := range values {
		switch {
		case v.Op == Tick && credit > 0:
			credit--
			continue
		case v.Op == Tick:
			credit = v.Aux - 1
		case v.Op == Call:
			f.refund(b, credit, v.Pos)
			credit = 0
		}
		if v.Exit != nil {
			v.Exit.Refund += int32(credit)
		}
		b.Values = append(b.Values, v)
	}
	switch {
	case b.Ending == Leave:
		b.Exit.Refund += int32(credit)
	case b.Ending == Return, b.Succs[0].IsLoopHead:
		f.refund(b, credit, b.Pos)
		return 0
	}
	return credit
}

// refund gives ticks back at the end of a block.
func (f *Func) refund(b *Block, ticks int64, pos Pos) {
	if ticks != 0 {
		f.NewValue(b, Operation{Op: Spend}, f.Constant(Int, -ticks)).Pos = pos
	}
}
