package ssa

// Registers are allocated by priority, over live ranges that have holes.
//
// A value has two ranges. Its core reaches from its definition to its important uses. Its whole
// range also reaches the uses by exits and by rare blocks, which can as well read it from memory.
// With every local kept for the debugger, the whole range is often much the longer.
//
//  1. A phi and its arguments form a bundle if their ranges allow it, and then need no moves. So do
//     a short-lived value and the result of the instruction that overwrites it.
//  2. Bundles get registers for their cores, those with the most frequent uses first. Putting short
//     ranges first would leave no register free for long, and spills half as much again. A bundle that
//     finds none lives in the frame, which costs little on a processor with memory operands.
//  3. Each value keeps its register for its whole range if that is still free. Otherwise the range is
//     split: the value is also stored in a spill slot where it is defined, for the other uses.
//     One that was loaded from the frame is left there instead: see framehomes.go.

import (
	"cmp"
	"slices"
)

// Home is where a value lives. It has a register, a spill slot or both.
type Home struct {
	HasRegister, HasSlot bool
	Register             uint8 // the client's number
	Slot                 int32
	// InFrame says that the slot is the place in the frame from which the value is loaded.
	InFrame bool
}

// Registers is what the allocator may use.
type Registers struct {
	General, Vector []uint8
	// Clobbered has a bit for each register that an operation needs as scratch. It may be nil.
	Clobbered func(*Value) uint32
}

func (v *Value) needsHome() bool { return v.Op != Const && v.Type != Void && !v.Folded }

// overwritesOperand reports whether the instruction for a value puts it in the place of its first argument.
func (v *Value) overwritesOperand() bool { return v.Op > Phi && v.Op < Convert }

func (v *Value) isImportantIn(b *Block) bool {
	const leastShare = 1.0 / 16
	return b.Frequency >= leastShare*v.Block.Frequency
}

// IsInRegister reports whether the instructions of a block find the value in its register.
func (v *Value) IsInRegister(b *Block) bool {
	return v.Home.HasRegister && (!v.Home.HasSlot || v.isImportantIn(b))
}

type bundle struct {
	values      []*Value
	core, whole liveRange
	weight      float32
	relatives   []*Value // whose register would save a move
}

type allocator struct {
	f             *Func
	registers     Registers
	numbering     numbering
	cores, wholes []liveRange // by value
	bundles       []*bundle   // by value
	// By register: the points that have been given away, and those that whole ranges would like to keep.
	taken, wanted [32]bitSet
}

// Allocate gives every value a Home.
func (f *Func) Allocate(registers Registers) {
	a := allocator{f: f, registers: registers, numbering: number(f), bundles: make([]*bundle, f.Size())}
	a.cores = a.numbering.liveRanges(f, false)
	a.wholes = a.numbering.liveRanges(f, true)
	for _, r := range slices.Concat(registers.General, registers.Vector) {
		a.taken[r] = newBitSet(a.numbering.points)
		a.wanted[r] = newBitSet(a.numbering.points)
	}
	a.findFrameHomes()
	bundles := a.makeBundles()
	a.weigh()
	a.coalesce()
	bundles = slices.DeleteFunc(bundles, func(b *bundle) bool { return len(b.values) == 0 })
	slices.SortStableFunc(bundles, func(x, y *bundle) int { return cmp.Compare(y.weight, x.weight) })
	for _, b := range bundles {
		a.giveRegister(b)
	}
	slices.SortStableFunc(bundles, func(x, y *bundle) int { return cmp.Compare(y.values[0].Block.Frequency, x.values[0].Block.Frequency) })
	for _, b := range bundles {
		a.extend(b)
	}
	a.giveSlots(bundles)
}

// makeBundles starts with one for each value, and reserves the registers that operations clobber.
func (a *allocator) makeBundles() (all []*bundle) {
	define := func(v *Value) {
		if !v.needsHome() {
			return
		}
		b := &bundle{values: []*Value{v}, core: a.cores[v.ID], whole: a.wholes[v.ID]}
		if !v.Home.InFrame {
			b.weight = v.Block.Frequency // of the store that a register saves
		}
		a.bundles[v.ID] = b
		all = append(all, b)
	}
	for _, b := range a.f.Blocks {
		for _, phi := range b.Phis {
			define(phi)
		}
		for i, v := range b.Values {
			define(v)
			if a.registers.Clobbered != nil {
				at := a.numbering.at(b, i)
				bitSet{uint64(a.registers.Clobbered(v))}.each(func(r int32) { a.taken[r].addRange(liveRange{{at, at + 1}}) })
			}
		}
	}
	return all
}

// weigh adds up how often each value is used, and notes which values should share a register.
func (a *allocator) weigh() {
	use := func(v *Value, b *Block) {
		if v.needsHome() && v.isImportantIn(b) {
			a.bundles[v.ID].weight += b.Frequency
		}
	}
	relate := func(x, y *Value) {
		if x.needsHome() && y.needsHome() && x.Type.IsFloat() == y.Type.IsFloat() {
			a.bundles[x.ID].relatives = append(a.bundles[x.ID].relatives, y)
			a.bundles[y.ID].relatives = append(a.bundles[y.ID].relatives, x)
		}
	}
	for _, b := range a.f.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				use(arg, b.Preds[i])
				relate(phi, arg)
			}
		}
		for _, v := range b.Values {
			for _, arg := range v.Args {
				use(arg, b)
			}
			if v.Op == Select {
				relate(v, v.Args[3])
			} else if v.overwritesOperand() {
				relate(v, v.Args[0])
			}
		}
		for _, arg := range b.Args {
			use(arg, b)
		}
	}
}

// coalesce joins the bundles between which there would be moves, the most frequent first.
func (a *allocator) coalesce() {
	type edge struct {
		to, from  *Value
		frequency float32
	}
	var edges []edge
	for _, b := range a.f.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				if arg.needsHome() {
					edges = append(edges, edge{phi, arg, b.Preds[i].Frequency})
				}
			}
		}
		for _, v := range b.Values {
			const shortLife = 16 // points
			if v.overwritesOperand() && v.Args[0].needsHome() && a.wholes[v.Args[0].ID].length() <= shortLife {
				edges = append(edges, edge{v, v.Args[0], b.Frequency / 2})
			}
		}
	}
	slices.SortStableFunc(edges, func(x, y edge) int { return cmp.Compare(y.frequency, x.frequency) })
	for _, e := range edges {
		into, from := a.bundles[e.to.ID], a.bundles[e.from.ID]
		whole, disjoint := into.whole.union(from.whole)
		if !disjoint {
			continue
		}
		into.whole = whole
		into.core, _ = into.core.union(from.core)
		into.weight += from.weight
		into.relatives = append(into.relatives, from.relatives...)
		into.values = append(into.values, from.values...)
		for _, v := range from.values {
			a.bundles[v.ID] = into
		}
		*from = bundle{}
	}
}

func (a *allocator) giveRegister(b *bundle) {
	if b.weight == 0 && b.values[0].Home.InFrame {
		return // only exits and rare blocks read it
	}
	registers := a.registers.General
	if b.values[0].Type.IsFloat() {
		registers = a.registers.Vector
	}
	var related uint32
	for _, relative := range b.relatives {
		if relative.Home.HasRegister {
			related |= 1 << relative.Home.Register
		}
	}
	// Each merit of a register saves more than all those after it.
	const sparesOthers, fitsWhole, savesMove = 4, 2, 1
	best, bestMerit := -1, -1
	needsOnlyCore := len(b.values) == 1 && b.values[0].Home.InFrame
	for _, r := range registers {
		if a.taken[r].overlaps(b.core) {
			continue
		}
		merit := 0
		if !a.wanted[r].overlaps(b.core) {
			merit += sparesOthers
		}
		if !needsOnlyCore && !a.taken[r].overlaps(b.whole) && !a.wanted[r].overlaps(b.whole) {
			merit += fitsWhole
		}
		if related&(1<<r) != 0 {
			merit += savesMove
		}
		if merit > bestMerit {
			best, bestMerit = int(r), merit
		}
		if merit >= sparesOthers+fitsWhole && related>>r <= 1 {
			break
		}
	}
	if best < 0 {
		return
	}
	a.taken[best].addRange(b.core)
	if bestMerit&fitsWhole != 0 {
		a.wanted[best].addRange(b.whole)
	}
	for _, v := range b.values {
		v.Home.HasRegister = true
		v.Home.Register = uint8(best)
	}
}

// extend lets each value keep its register for its whole range if it can, and marks the others for slots.
func (a *allocator) extend(b *bundle) {
	for _, v := range b.values {
		if !v.Home.HasRegister {
			v.Home.HasSlot = true
			continue
		}
		taken, kept := a.taken[v.Home.Register], a.wholes[v.ID]
		taken.removeRange(a.cores[v.ID])
		if v.Home.InFrame || taken.overlaps(kept) {
			v.Home.HasSlot = true
			kept = a.cores[v.ID]
		}
		taken.addRange(kept)
	}
}

func (a *allocator) giveSlots(bundles []*bundle) {
	var slots []bitSet
	for _, b := range bundles {
		if !slices.ContainsFunc(b.values, func(v *Value) bool { return v.Home.HasSlot && !v.Home.InFrame }) {
			continue
		}
		slot := slices.IndexFunc(slots, func(taken bitSet) bool { return !taken.overlaps(b.whole) })
		if slot < 0 {
			slot = len(slots)
			slots = append(slots, newBitSet(a.numbering.points))
		}
		slots[slot].addRange(b.whole)
		for _, v := range b.values {
			v.Home.Slot = int32(slot)
		}
	}
	a.f.SpillSlots = len(slots)
}
