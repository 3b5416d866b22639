package link

import (
	"slices"

	"example.com/vmdbg/vm/interp"
)

// A ProbeOwner tells apart those who have put probes on instructions.
type ProbeOwner uint32

// HasProbes reports whether a debugger wants to hear of any of the method's instructions.
func (m *Method) HasProbes() bool { return m.HasRun() && len(m.probes) > 0 }

// ProbesAt lists the owners of an instruction's probes.
func (m *Method) ProbesAt(index int) []ProbeOwner {
	if !m.HasRun() {
		return nil
	}
	return m.probes[index]
}

// PutProbe adds a probe to a prepared method. Like the other changes here, it is not made in machine
// code: the caller must have that compiled again.
func (m *Method) PutProbe(index int, owner ProbeOwner) {
	if m.probes == nil {
		m.probes = map[int][]ProbeOwner{}
	}
	m.probes[index] = append(slices.Clip(m.probes[index]), owner)
	m.Instr(index).Op = interp.Probe
}

// TakeProbe removes one of an owner's probes from an instruction, and reports whether there was any.
func (m *Method) TakeProbe(index int, owner ProbeOwner) bool {
	owners := m.ProbesAt(index)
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
	m.Instr(index).Op = m.UnprobedOp(index)
	return true
}

// TakeProbes removes all of an owner's probes.
func (m *Method) TakeProbes(owner ProbeOwner) {
	for index, owners := range m.probes {
		for range owners {
			m.TakeProbe(index, owner)
		}
	}
}

// SetPrecondition narrows an instruction's only probe, or with nil widens it. It reports whether that is a change.
func (m *Method) SetPrecondition(index int, p *Precondition) bool {
	if m.preconditions[index] == p {
		return false
	}
	if m.preconditions == nil {
		m.preconditions = map[int]*Precondition{}
	}
	m.preconditions[index] = p
	return true
}

// NarrowedProbe is the precondition of an instruction's probe, or nil, and its Op without the probe.
func (m *Method) NarrowedProbe(index int) (*Precondition, interp.Op) {
	return m.preconditions[index], m.UnprobedOp(index)
}

// DueProbes is ProbesAt for a frame that has come to the instruction. It is nil while a precondition is zero.
func (m *Method) DueProbes(index int, frame interp.Frame) []ProbeOwner {
	if p := m.preconditions[index]; p != nil {
		if value, ok := p.ValueIn(m, frame); ok && value == 0 {
			return nil
		}
	}
	return m.probes[index]
}
