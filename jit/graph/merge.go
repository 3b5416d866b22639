package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
)

// arrival is a path that has come to a join. Its block has no ending yet.
type arrival struct {
	block *ssa.Block
	state
}

// suspend ends the current path for now.
func (b *builder) suspend() arrival {
	a := arrival{b.block, b.state}
	b.block = nil
	b.state = state{}
	return a
}

func (b *builder) resume(a arrival) {
	b.block = a.block
	b.state = a.state
}

func (b *builder) newBlock(frequency float32) *ssa.Block {
	return &ssa.Block{Frequency: frequency, Control: ssa.Control{Pos: b.pos}}
}

// on adds to a suspended path.
func (b *builder) on(a *arrival, add func()) {
	b.resume(*a)
	add()
	*a = b.suspend()
}

func frequencyOf(paths []arrival) (total float32) {
	for _, path := range paths {
		total += path.frequency
	}
	return total
}

// join goes on from where some paths meet, with the first n slots.
func (b *builder) join(paths []arrival, n int) {
	for i := range paths {
		paths[i].cut(n)
	}
	if len(paths) == 1 {
		b.resume(paths[0])
		return
	}
	merged := state{slots: make([]slot, n), frequency: frequencyOf(paths)}
	block := b.newBlock(merged.frequency)
	for i := range merged.slots {
		merged.slots[i] = b.joinSlot(block, paths, i)
	}
	for i, e := range paths[0].known {
		if common := b.joinExpression(block, paths, e, i); common != nil {
			merged.known = append(merged.known, common)
		}
	}
	for _, path := range paths {
		ssa.Connect(path.block, block)
	}
	b.resume(arrival{block, merged})
}

func (b *builder) joinSlot(block *ssa.Block, paths []arrival, n int) slot {
	joined, same := paths[0].slots[n], true
	var unloaded float32 // how often a path comes without the value
	for _, path := range paths {
		s := path.slots[n]
		if s.typ != joined.typ || s.typ == ssa.Void {
			return slot{}
		}
		same = same && s.value == joined.value
		joined.stored = joined.stored && s.stored
		joined.facts = joined.meet(s.facts)
		if s.value == nil {
			unloaded += path.frequency
		}
	}
	// A path that has made a call lacks the value. If it is rare, it loads the value for the others' sake.
	const rareShare = 0.1
	isOftenUnloaded := unloaded > rareShare*block.Frequency
	switch {
	case same:
	case isOftenUnloaded && joined.stored:
		joined.value = nil
	case isOftenUnloaded && n < b.number(b.scope.method.Record().ArgBytes):
		// A caller's slot will not be wanted soon: better one store than a load and a register.
		for i := range paths {
			b.on(&paths[i], func() { b.store(n) })
		}
		joined.value = nil
		joined.stored = true
	default:
		args := make([]*ssa.Value, len(paths))
		for i := range paths {
			b.on(&paths[i], func() { args[i] = b.load(n).value })
		}
		joined.value = b.phi(block, args)
	}
	return joined
}

// phi finds or makes the phi of a join for some values, one from each path.
func (b *builder) phi(block *ssa.Block, args []*ssa.Value) *ssa.Value {
	for _, phi := range block.Phis {
		if slices.Equal(phi.Args, args) {
			return phi
		}
	}
	phi := b.NewValue(block, ssa.Operation{Op: ssa.Phi, Type: args[0].Type}, args...)
	phi.Pos = b.pos
	return phi
}

// joinExpression is what all paths know of an expression that the first has at a position, or nil.
func (b *builder) joinExpression(block *ssa.Block, paths []arrival, e *expression, position int) *expression {
	if !slices.ContainsFunc(paths, func(path arrival) bool { return position >= len(path.known) || path.known[position] != e }) {
		return e
	}
	joined, same := *e, true
	args := make([]*ssa.Value, len(paths))
	for i, path := range paths {
		result, ok := path.recall(e.Operation, e.x, e.y)
		if !ok {
			return nil
		}
		args[i] = result.value
		same = same && result.value == e.result.value
		joined.result.facts = joined.result.meet(result.facts)
	}
	if !same {
		if e.Op != ssa.Load || e.Alias == ssa.Immutable {
			return nil
		}
		joined.result.value = b.phi(block, args)
	}
	return &joined
}
