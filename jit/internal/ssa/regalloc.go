package ssa

// Registers are allocated by linear scan. The blocks are numbered in the order of their code, and
// each value gets one interval, from the first to the last point at which it is live. Intervals
// are visited by their starts. When no register is free, the lightest of the competitors lives in
// the frame for its whole life, which costs little on a processor with memory operands.
//
// A value weighs what its uses do, each by the depth of its loop. A use by an exit weighs nothing,
// so a variable that is kept only for the debugger is the first to go.
//
// A value has one home, so only phis need moves. It prefers the register of a phi that it feeds or
// is fed by, and then that of its first argument, which suits two-address instructions.

import "slices"

// Home is where a value lives: a register of the client's, or a spill slot.
type Home struct {
	Spilled bool
	Index   int32
}

// Registers lists what the allocator may use.
type Registers struct{ General, Vector []int32 }

type interval struct {
	value      *Value
	start, end int
	weight     int
	relative   *Value // a phi that it feeds
	users      []*Block
	placed     bool
}

type allocator struct {
	f          *Func
	intervals  []interval // by value
	first, end []int      // the points at which each block starts and ends
	visited    []int32    // by block: the last value found live at its start, plus one
}

// Allocate gives every value a Home.
func (f *Func) Allocate(registers Registers) {
	a := allocator{
		f: f, intervals: make([]interval, f.values),
		first: make([]int, len(f.Blocks)+1), end: make([]int, len(f.Blocks)+1), visited: make([]int32, len(f.Blocks)+1),
	}
	order := a.number()
	a.measure()
	slices.SortStableFunc(order, func(x, y *interval) int { return x.start - y.start })
	var general, vector []*interval
	for _, current := range order {
		if current.value.Type.IsFloat() {
			vector = a.place(current, vector, registers.Vector)
		} else {
			general = a.place(current, general, registers.General)
		}
	}
}

// number starts each interval. An operation reads its arguments at an even point and has its
// result from the next, so the result may take the register of an argument that ends there.
func (a *allocator) number() (order []*interval) {
	point := 0
	define := func(v *Value, at int) {
		if v.Type != Void {
			a.intervals[v.ID] = interval{value: v, start: at, end: at}
			order = append(order, &a.intervals[v.ID])
		}
	}
	for _, b := range a.f.Blocks {
		a.first[b.ID] = point
		for _, phi := range b.Phis {
			define(phi, point)
		}
		for _, v := range b.Values {
			point += 2
			define(v, point+1)
		}
		point += 2
		a.end[b.ID] = point
		point += 2
	}
	return order
}

func (a *allocator) measure() {
	for _, b := range a.f.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				a.use(arg, b.Preds[i], a.end[b.Preds[i].ID], true)
				a.intervals[arg.ID].relative = phi
			}
		}
		point := a.first[b.ID]
		visit := func(use **Value, byExit bool) {
			if byExit {
				a.use(*use, b, point+1, false) // the result must not overwrite it
			} else {
				a.use(*use, b, point, true)
			}
		}
		for _, v := range b.Values {
			point += 2
			eachUse(v.Args, v.Exit, visit)
		}
		point += 2
		eachUse(b.Args, b.Exit, visit)
	}
	// One value at a time, so that each visits a block only once.
	for i := range a.intervals {
		for _, b := range a.intervals[i].users {
			a.liveAtStart(&a.intervals[i], b)
		}
	}
}

func (a *allocator) use(v *Value, b *Block, point int, counts bool) {
	if v.Op == Const {
		return
	}
	in := &a.intervals[v.ID]
	in.end = max(in.end, point)
	if counts {
		in.weight += 1 << (3 * min(b.LoopDepth, 5))
	}
	if last := len(in.users) - 1; b != v.Block && (last < 0 || in.users[last] != b) {
		in.users = append(in.users, b)
	}
}

// liveAtStart follows a value back from a block to its definition.
func (a *allocator) liveAtStart(in *interval, b *Block) {
	if b == in.value.Block || a.visited[b.ID] == in.value.ID+1 {
		return
	}
	a.visited[b.ID], in.start = in.value.ID+1, min(in.start, a.first[b.ID])
	for _, pred := range b.Preds {
		in.end = max(in.end, a.end[pred.ID])
		a.liveAtStart(in, pred)
	}
}

// place finds current a home, and returns the intervals that hold registers from there on.
func (a *allocator) place(current *interval, active []*interval, registers []int32) []*interval {
	active = slices.DeleteFunc(active, func(in *interval) bool { return in.end < current.start })
	var taken uint64
	for _, in := range active {
		taken |= 1 << in.value.Home.Index
	}
	v := current.value
	current.placed = true
	for _, preferred := range append([]*Value{current.relative}, v.Args...) {
		if preferred != nil && preferred != v && a.intervals[preferred.ID].placed && !preferred.Home.Spilled &&
			preferred.Type.IsFloat() == v.Type.IsFloat() && taken&(1<<preferred.Home.Index) == 0 {
			v.Home = preferred.Home
			return append(active, current)
		}
	}
	for _, register := range registers {
		if taken&(1<<register) == 0 {
			v.Home = Home{Index: register}
			return append(active, current)
		}
	}
	lightest := current
	for _, in := range active {
		// By weight for each point covered, so that a short life is not put in memory.
		if in.weight*(lightest.end-current.start+1) < lightest.weight*(in.end-current.start+1) {
			lightest = in
		}
	}
	if lightest != current {
		v.Home = lightest.value.Home
		active[slices.Index(active, lightest)] = current
	}
	lightest.value.Home = Home{Spilled: true, Index: int32(a.f.SpillSlots)}
	a.f.SpillSlots++
	return active
}
