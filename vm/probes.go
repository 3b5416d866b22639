package vm

import (
	"cmp"
	"maps"
	"slices"

	"example.com/vmdbg/vm/interp"
)

// AddProbe asks for Instruction at one instruction, in every tier. Probes are counted. A native
// method has index 0 for its entry and 1 for its return.
func (s *Subscription) AddProbe(m *Method, index int) {
	if m.addProbe(index, s) {
		s.holdings().probed[m]++
	}
}

// RemoveProbe undoes one AddProbe.
func (s *Subscription) RemoveProbe(m *Method, index int) {
	if !m.removeProbe(index, s) {
		return
	}
	probed := s.holdings().probed
	probed[m]--
	if probed[m] == 0 {
		delete(probed, m)
	}
}

func (s *Subscription) removeProbes(held *holdings) {
	byOffset := func(a, b *Method) int { return cmp.Compare(a.Offset, b.Offset) }
	for _, m := range slices.SortedFunc(maps.Keys(held.probed), byOffset) {
		for index, owners := range m.probes {
			for range owners {
				m.unsetProbe(index, s)
			}
		}
		m.Class.machine.recompile(m, "breakpoint removed")
	}
}

// addProbe reports false for a method that will never run. The owner is nil for the machine's own probes.
func (m *Method) addProbe(index int, owner *Subscription) bool {
	if m.prepare() != nil {
		return false
	}
	if m.probes == nil {
		m.probes = map[int][]*Subscription{}
	}
	m.narrowProbe(index, nil)
	m.probes[index] = append(slices.Clip(m.probes[index]), owner)
	if len(m.probes[index]) == 1 {
		m.Instr(index).Op = interp.Probe
		m.Class.machine.recompile(m, "breakpoint set")
	}
	return true
}

// removeProbe reports whether the owner had a probe there.
func (m *Method) removeProbe(index int, owner *Subscription) bool {
	if m.code == 0 || !m.unsetProbe(index, owner) {
		return false
	}
	if m.probes[index] == nil {
		m.Class.machine.recompile(m, "breakpoint removed")
	}
	return true
}

// unsetProbe is removeProbe that leaves the machine code as it is.
func (m *Method) unsetProbe(index int, owner *Subscription) bool {
	owners := m.probes[index]
	i := slices.Index(owners, owner)
	if i < 0 {
		return false
	}
	delete(m.preconditions, index)
	if len(owners) > 1 {
		m.probes[index] = slices.Concat(owners[:i], owners[i+1:])
		return true
	}
	delete(m.probes, index)
	m.Instr(index).Op = m.unprobedOp(index)
	return true
}
