package stepper

// A steppable region is the one-pass translation of a method with three differences. Probes are not
// compiled in, since the Stepper looks for them. It has entry points wherever stepping has had to
// start. And each bytecode has a side exit, which writes the frame back as it stands before that
// bytecode; nothing jumps there, so these lie with the data. Only a Stepper runs such a region.

import (
	"math"

	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// steppableBudget is how much code one method may use up by being compiled again at once, whenever
// one of its instructions has been resolved or needs an entry point.
const steppableBudget = 8 << 20

// steppable is what a Stepper has compiled of one method.
type steppable struct {
	*codecache.Region
	sideExits    map[int]memory.Addr // by index; a branch that is fused with its comparison has none
	instructions map[memory.Addr]*decoded

	profile    *profile.Method // its own, so that counting never makes it leave for the optimiser
	entries    map[int]bool
	everywhere bool // each instruction is an entry point
	spent      int  // bytes, on all its regions
	misses     int  // attempts left to the interpreter since the budget ran out
}

// isStale reports whether an instruction has been resolved or probed in a way that its code ignores.
func (s *steppable) isStale(index int) bool {
	if s.Place(index).Flags&codecache.IsUnresolved != 0 {
		return s.Method.Instr(index).Real != interp.Resolve
	}
	next := index + 1
	return next-s.First < len(s.Places) && s.Method.Instr(next).Op == interp.Probe && s.sideExits[next] == 0 &&
		s.Method.Decoded().Instrs[next].Depth >= 0
}

// regionFor returns code that can be entered at an instruction, or nil.
func (st *Stepper) regionFor(m *vm.Method, index int, single bool) *steppable {
	s := st.methods[m]
	if s == nil {
		s = &steppable{entries: map[int]bool{}, profile: profile.New(st.machine.Space, m, math.MaxInt32)}
		st.methods[m] = s
	}
	switch {
	case s.Region == nil, single && !s.everywhere:
	case s.isStale(index):
		s.misses++
		if s.spent > steppableBudget && s.misses < len(s.Places) {
			return nil
		}
	case s.Place(index).Flags&codecache.IsEntry == 0:
		s.entries[index] = true
	default:
		return s
	}
	s.everywhere = s.everywhere || single || s.spent > steppableBudget
	s.misses = 0
	if !st.compile(s, m, index) {
		return nil
	}
	return s
}

func (st *Stepper) compile(s *steppable, m *vm.Method, entry int) bool {
	t := st.translator
	t.Reset(uintptr(st.cache.Next()))
	region, exits := t.TranslateSteppable(m, s.profile, func(index int) bool { return s.everywhere || s.entries[index] || index == entry })
	if !st.cache.Install(region, &t.Assembler) {
		return false
	}
	region.Method = m
	region.Why = st.why
	if s.Region != nil {
		s.Dropped = "compiled again for stepping"
	}
	s.Region = region
	s.spent += region.Size
	s.instructions = map[memory.Addr]*decoded{}
	s.sideExits = map[int]memory.Addr{}
	for index, offset := range exits {
		s.sideExits[index] = region.Start + memory.Addr(region.ColdEnd) + memory.Addr(offset)
	}
	return true
}
