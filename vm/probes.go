package vm

import (
	"example.com/vmdbg/vm/interp"
)

// AddProbe asks for the Instruction hook at one instruction, in every tier. Probes are counted. A
// native method has index 0 for its entry and 1 for its return.
func (m *Method) AddProbe(index int) {
	if m.prepare() != nil {
		return // it will never run
	}
	if m.probes == nil {
		m.probes = map[int]int{}
	}
	m.NarrowProbe(index, nil)
	if m.probes[index]++; m.probes[index] == 1 {
		m.Instr(index).Op = interp.Probe
		m.Class.machine.recompile(m, "breakpoint set")
	}
}

// RemoveProbe undoes one AddProbe.
func (m *Method) RemoveProbe(index int) {
	if m.code == 0 || m.probes[index] == 0 {
		return
	}
	delete(m.preconditions, index)
	if m.probes[index]--; m.probes[index] == 0 {
		delete(m.probes, index)
		m.Instr(index).Op = m.unprobedOp(index)
		m.Class.machine.recompile(m, "breakpoint removed")
	}
}
