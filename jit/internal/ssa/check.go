package ssa

import (
	"fmt"
	"math/big"
	"slices"
)

// Check verifies the edges and the types of phis, and that every value is available where it is
// used: defined on all paths to there, with no call since.
func (f *Func) Check() error {
	atEnd := make([]*big.Int, len(f.Blocks)+1) // nil: not yet reached, so anything
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			available, _ := b.follow(atEnd)
			if atEnd[b.ID] == nil || atEnd[b.ID].Cmp(available) != 0 {
				atEnd[b.ID] = available
				changed = true
			}
		}
	}
	for _, b := range f.Blocks {
		if err := b.checkShape(atEnd); err != nil {
			return fmt.Errorf("b%d: %w", b.ID, err)
		}
		if _, missing := b.follow(atEnd); missing != nil {
			return fmt.Errorf("b%d: %s is used where it is not available", b.ID, missing)
		}
	}
	return nil
}

func isAvailable(set *big.Int, v *Value) bool {
	return v.Op == Const || v.Type != Void && set.Bit(int(v.ID)) == 1
}

// follow returns the values that are available at the end of the block, and one that it lacks.
func (b *Block) follow(atEnd []*big.Int) (available *big.Int, missing *Value) {
	for _, pred := range b.Preds {
		if set := atEnd[pred.ID]; set != nil && available == nil {
			available = new(big.Int).Set(set)
		} else if set != nil {
			available.And(available, set)
		}
	}
	if available == nil {
		available = new(big.Int)
	}
	use := func(use **Value, _ bool) {
		if !isAvailable(available, *use) {
			missing = *use
		}
	}
	for _, phi := range b.Phis {
		available.SetBit(available, int(phi.ID), 1)
	}
	for _, v := range b.Values {
		eachUse(v.Args, v.Exit, use)
		if v.Op == Call {
			available.SetInt64(0)
		}
		available.SetBit(available, int(v.ID), 1)
	}
	eachUse(b.Args, b.Exit, use)
	return available, missing
}

func (b *Block) checkShape(atEnd []*big.Int) error {
	if want := [...]int{Jump: 1, Branch: 2, Switch: max(len(b.Succs), 1), Return: 0, Leave: 0}[b.Ending]; len(b.Succs) != want {
		return fmt.Errorf("%d successors, not %d", len(b.Succs), want)
	}
	for _, succ := range b.Succs {
		if succ.ID == 0 || !slices.Contains(succ.Preds, b) || b.Ending != Jump && len(succ.Preds) > 1 {
			return fmt.Errorf("a bad edge to b%d", succ.ID)
		}
	}
	for _, phi := range b.Phis {
		if len(phi.Args) != len(b.Preds) {
			return fmt.Errorf("%s has %d arguments for %d predecessors", phi, len(phi.Args), len(b.Preds))
		}
		for i, arg := range phi.Args {
			if arg.Type != phi.Type || !isAvailable(atEnd[b.Preds[i].ID], arg) {
				return fmt.Errorf("%s cannot take %s from b%d", phi, arg, b.Preds[i].ID)
			}
		}
	}
	return nil
}
