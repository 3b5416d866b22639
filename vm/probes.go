package vm

import (
	"cmp"
	"maps"
	"slices"

	"example.com/vmdbg/vm/internal/link"
)

// machineProbes owns the probes that the machine sets for itself.
const machineProbes link.ProbeOwner = 0

// AddProbe asks for Instruction at one instruction, in every tier. Probes are counted. A native
// method has index 0 for its entry and 1 for its return.
func (s *Subscription) AddProbe(m *Method, index int) {
	if s.machine.addProbe(m, index, s.owner) {
		s.holdings().probed[m]++
	}
}

// RemoveProbe undoes one AddProbe.
func (s *Subscription) RemoveProbe(m *Method, index int) {
	if !s.machine.removeProbe(m, index, s.owner) {
		return
	}
	probed := s.holdings().probed
	probed[m]--
	if probed[m] == 0 {
		delete(probed, m)
	}
}

// NarrowProbe makes all tiers pass an instruction's only probe while a precondition is zero. One that
// meets null or divides by zero is not. That lasts until the instruction's probes change.
func (s *Subscription) NarrowProbe(m *Method, index int, p *Precondition) {
	if owners := m.ProbesAt(index); len(owners) == 1 && owners[0] == s.owner {
		s.machine.narrowProbe(m, index, p)
	}
}

func (s *Subscription) removeProbes(held *holdings) {
	byOffset := func(a, b *Method) int { return cmp.Compare(a.Offset, b.Offset) }
	for _, m := range slices.SortedFunc(maps.Keys(held.probed), byOffset) {
		m.TakeProbes(s.owner)
		s.machine.recompile(m, "breakpoint removed")
	}
}

// addProbe reports false for a method that will never run.
func (m *Machine) addProbe(method *Method, index int, owner link.ProbeOwner) bool {
	if method.Prepare() != nil {
		return false
	}
	m.narrowProbe(method, index, nil)
	method.PutProbe(index, owner)
	if len(method.ProbesAt(index)) == 1 {
		m.recompile(method, "breakpoint set")
	}
	return true
}

// removeProbe reports whether the owner had a probe there.
func (m *Machine) removeProbe(method *Method, index int, owner link.ProbeOwner) bool {
	if !method.TakeProbe(index, owner) {
		return false
	}
	if method.ProbesAt(index) == nil {
		m.recompile(method, "breakpoint removed")
	}
	return true
}

func (m *Machine) narrowProbe(method *Method, index int, p *Precondition) {
	if method.SetPrecondition(index, p) {
		m.invalidate(method, "breakpoint changed")
	}
}

// removeAllProbes takes every subscription's probes out of a method, and the machine's own.
func (m *Machine) removeAllProbes(method *Method) {
	if !method.HasProbes() {
		return
	}
	method.TakeProbes(machineProbes)
	for _, held := range m.holdings {
		method.TakeProbes(held.owner.owner)
		delete(held.probed, method)
	}
	m.recompile(method, "breakpoint removed")
}
