package tui

import (
	"fmt"
	"strings"

	"example.com/vmdbg/debugger"
)

// A registersPane is on the screen while the program stands at a machine instruction.
type registersPane struct {
	view
	state     *debugger.MachineState
	registers []debugger.Register
}

// machineState is nil unless the latest stop ended a stepm, or a C frame without source is selected.
func (s *snapshot) machineState() *debugger.MachineState {
	if s.here.registers != nil {
		return s.here.registers
	}
	if stop := s.status.LatestStop; stop != nil {
		return stop.Machine
	}
	return nil
}

func (p *registersPane) show(s *snapshot) {
	if p.state == s.machineState() {
		return
	}
	p.state = s.machineState()
	p.registers = nil
	if p.state == nil {
		return
	}
	revealed := false
	for _, r := range p.state.Registers {
		if r.Value == 0 && !r.Changed && strings.HasPrefix(r.Name, "xmm") {
			continue
		}
		if r.Changed && !revealed {
			p.moveTo(len(p.registers))
			revealed = true
		}
		p.registers = append(p.registers, r)
	}
}

func (p *registersPane) len() int { return len(p.registers) }

func (p *registersPane) caption() caption {
	c := caption{title: "Registers"}
	if p.state != nil {
		for _, w := range p.state.Writes {
			if w.Size != 0 {
				c.note = fmt.Sprintf("wrote %s to %s", w.Value, w.Address)
			}
		}
	}
	return c
}

func (p *registersPane) row(i, _ int) row {
	r, valueRole := p.registers[i], number
	if r.Changed {
		valueRole = changed
	}
	return row{text: styled(typeName, " "+r.Name).padTo(8).add(valueRole, r.Value.String()).add(muted, " "+r.Role)}
}

func (p *registersPane) press(action) request { return nil }

func (p *registersPane) hints() []hint { return []hint{{"m", "machine step"}} }

// machineStepping gives the room to the machine code and the registers.
func (p plan) machineStepping() node {
	const registersWidth, leastValuesHeight = 26, 32
	values := tabs(0, framesID, threadsID, localsID, operandsID)
	if p.height >= leastValuesHeight {
		values = stacked(0, tabs(3, framesID, threadsID), tabs(3, localsID), tabs(2, operandsID))
	}
	registers := min(registersWidth, p.width/3)
	values.weight = (p.width - registers) / 4
	code := tabs(p.width-registers-values.weight, machineID, bytecodeID, sourceID)
	if p.width >= wideWidth {
		code = across(code.weight, tabs(44, bytecodeID, sourceID), tabs(56, machineID))
	}
	return across(1, values, code, tabs(registers, registersID))
}
