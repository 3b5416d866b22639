package jit

// A steppable region is the one-pass translation of a method with three differences. Probes are not
// compiled in, since the Stepper looks for them. It has entry points wherever stepping has had to
// start. And each bytecode has a side exit, which writes the frame back as it stands before that
// bytecode; nothing jumps there, so these lie with the data. Only a Stepper runs such a region.

import (
	"math"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// steppableBudget is how much code one method may use up by being compiled again at once, whenever
// one of its instructions has been resolved or needs an entry point.
const steppableBudget = 8 << 20

// steppable is what a Stepper has compiled of one method.
type steppable struct {
	*Region
	sideExits    map[int]memory.Addr // by index; a branch that is fused with its comparison has none
	instructions map[memory.Addr]*decoded

	tallies    memory.Offset // its own, so that counting never makes it leave for the optimiser
	entries    map[int]bool
	everywhere bool // each instruction is an entry point
	spent      int  // bytes, on all its regions
	misses     int  // attempts left to the interpreter since the budget ran out
}

// isStale reports whether an instruction has been resolved or probed in a way that its code ignores.
func (s *steppable) isStale(index int) bool {
	if s.place(index).flags&isUnresolved != 0 {
		return s.Method.Instr(index).Real != interp.Resolve
	}
	next := index + 1
	return next-s.first < len(s.places) && s.Method.Instr(next).Op == interp.Probe && s.sideExits[next] == 0 &&
		s.Method.Decoded().Instrs[next].Depth >= 0
}

// regionFor returns code that can be entered at an instruction, or nil.
func (st *Stepper) regionFor(m *vm.Method, index int, single bool) *steppable {
	s := st.methods[m]
	if s == nil {
		s = &steppable{entries: map[int]bool{}, tallies: st.compiler.newTallies(m, math.MaxInt32)}
		st.methods[m] = s
	}
	switch {
	case s.Region == nil, single && !s.everywhere:
	case s.isStale(index):
		if s.misses++; s.spent > steppableBudget && s.misses < len(s.places) {
			return nil
		}
	case s.place(index).flags&isEntry == 0:
		s.entries[index] = true
	default:
		return s
	}
	s.everywhere, s.misses = s.everywhere || single || s.spent > steppableBudget, 0
	if !st.compile(s, m, index) {
		return nil
	}
	return s
}

func (st *Stepper) compile(s *steppable, m *vm.Method, entry int) bool {
	c := st.compiler
	t, start := &c.translator, c.cache.next()
	t.Reset(uintptr(start))
	t.tallies = s.tallies
	exits := t.translateSteppable(m, func(index int) bool { return s.everywhere || s.entries[index] || index == entry })
	if !c.cache.add(&t.Assembler) {
		return false
	}
	if s.Region != nil {
		s.Dropped = "compiled again for stepping"
	}
	s.Region, s.sideExits, s.instructions = t.region, map[int]memory.Addr{}, map[memory.Addr]*decoded{}
	s.Method, s.Start, s.Why, s.stubs = m, start, st.why, &c.stubs
	s.measure(&t.Assembler)
	s.spent += s.Size
	for index, offset := range exits {
		s.sideExits[index] = start + memory.Addr(s.coldEnd) + memory.Addr(offset)
	}
	c.regions = append(c.regions, s.Region)
	return true
}

// translateSteppable returns the offset of each side exit in the data section.
func (t *translator) translateSteppable(m *vm.Method, isEntry func(index int) bool) map[int]int {
	exits := map[int]int{}
	t.begin(m)
	for index := range t.code.Instrs {
		if isEntry(index) {
			t.region.place(index).flags |= isTarget
		}
	}
	t.prologue()
	t.eachInstruction(func() {
		t.Switch(amd64.Data)
		exits[t.index] = t.Len(amd64.Data)
		t.leave(interp.Stepped, t.index)
		t.Switch(amd64.Hot)
		unprobed := *t.in
		unprobed.Op, t.in = m.UnprobedOp(t.index), &unprobed
		t.instruction()
	})
	return exits
}
