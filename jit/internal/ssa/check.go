package ssa

import (
	"fmt"
	"slices"
)

// Check verifies the edges and the types of phis, and that every value is available where it is
// used: defined on all paths to there, with no call since.
func (f *Func) Check() error {
	atEnd := make([]bitSet, len(f.Blocks)+1) // nil: not yet reached, so anything
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			available, _ := b.follow(atEnd, f.Size())
			if atEnd[b.ID] == nil || !slices.Equal(atEnd[b.ID], available) {
				atEnd[b.ID] = available
				changed = true
			}
		}
	}
	for _, b := range f.Blocks {
		if err := b.checkShape(atEnd); err != nil {
			return fmt.Errorf("b%d: %w", b.ID, err)
		}
		if _, missing := b.follow(atEnd, f.Size()); missing != nil {
			return fmt.Errorf("b%d: %s is used where it is not available", b.ID, missing)
		}
	}
	return nil
}

func isAvailable(set bitSet, v *Value) bool {
	return v.Op == Const || v.Type != Void && set.has(v.ID)
}

// follow returns the values that are available at the end of the block, and one that it lacks.
func (b *Block) follow(atEnd []bitSet, values int) (available bitSet, missing *Value) {
	for _, pred := range b.Preds {
		if set := atEnd[pred.ID]; set != nil && available == nil {
			available = slices.Clone(set)
		} else {
			for i, word := range set {
				available[i] &= word
			}
		}
	}
	if available == nil {
		available = newBitSet(values)
	}
	use := func(use **Value, _ bool) {
		if !isAvailable(available, *use) {
			missing = *use
		}
	}
	for _, phi := range b.Phis {
		available.add(phi.ID)
	}
	for _, v := range b.Values {
		eachUse(v.Args, v.Exit, use)
		if v.Op == Call {
			clear(available)
		}
		available.add(v.ID)
	}
	eachUse(b.Args, b.Exit, use)
	return available, missing
}

func (b *Block) checkShape(atEnd []bitSet) error {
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
