package ssa

import "slices"

// sortBlocks lists the blocks that the entry leads to in reverse postorder, so that every edge but
// those that close loops leads to a greater ID.
func (f *Func) sortBlocks() {
	entry := f.Blocks[0]
	seen := map[*Block]bool{}
	f.Blocks = f.Blocks[:0]
	var visit func(b *Block)
	visit = func(b *Block) {
		seen[b] = true
		for _, succ := range slices.Backward(b.Succs) {
			if !seen[succ] {
				visit(succ)
			}
		}
		f.Blocks = append(f.Blocks, b)
	}
	visit(entry)
	slices.Reverse(f.Blocks)
	f.numberBlocks()
	for _, b := range f.Blocks {
		b.IsLoopHead = slices.ContainsFunc(b.Preds, func(pred *Block) bool { return pred.ID >= b.ID })
	}
}

func (f *Func) numberBlocks() {
	for i, b := range f.Blocks {
		b.ID = i + 1
	}
}

// findDominators gives each sorted block its immediate dominator (Cooper, Harvey and Kennedy 2001).
func (f *Func) findDominators() {
	entry := f.Blocks[0]
	for _, b := range f.Blocks {
		b.dominator = nil
	}
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var common *Block
			for _, pred := range b.Preds {
				if pred == entry || pred.dominator != nil {
					common = commonDominator(common, pred)
				}
			}
			changed = changed || common != b.dominator
			b.dominator = common
		}
	}
}

func commonDominator(a, b *Block) *Block {
	for a != nil && a != b {
		if a.ID > b.ID {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return b
}

// dominates reports whether every path to another block leads through this one.
func (b *Block) dominates(other *Block) bool {
	for other.ID > b.ID {
		other = other.dominator
	}
	return other == b
}

// layOut orders the blocks so that the likeliest path falls through and rare blocks come last. Each
// block is followed by its most frequent successor that is ready, or else by the most frequent of
// all the ready blocks. A block is ready once all but its rare forward predecessors have their places.
func layOut(f *Func) {
	const rareShare = 0.2
	placed, seen := make([]bool, len(f.Blocks)+1), make([]bool, len(f.Blocks)+1)
	isReady := func(b *Block) bool {
		return !placed[b.ID] && !slices.ContainsFunc(b.Preds, func(pred *Block) bool {
			return pred.ID < b.ID && !placed[pred.ID] && pred.Frequency > rareShare*b.Frequency
		})
	}
	hottest := func(blocks []*Block) (best *Block) {
		for _, b := range blocks {
			if (best == nil || b.Frequency > best.Frequency) && isReady(b) {
				best = b
			}
		}
		return best
	}
	var order, frontier []*Block
	for b := f.Blocks[0]; b != nil; {
		order = append(order, b)
		placed[b.ID] = true
		for _, succ := range b.Succs {
			if !seen[succ.ID] {
				seen[succ.ID] = true
				frontier = append(frontier, succ)
			}
		}
		frontier = slices.DeleteFunc(frontier, func(b *Block) bool { return placed[b.ID] })
		next, elsewhere := hottest(b.Succs), hottest(frontier)
		if next == nil || next.Frequency < rareShare*elsewhere.Frequency {
			next = elsewhere
		}
		if next == nil && len(frontier) > 0 {
			next = frontier[0]
		}
		b = next
	}
	f.Blocks = order
	f.numberBlocks()
}
