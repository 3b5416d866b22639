package command

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/vmdbg/debugger"
)

// parseAddress reads 0xADDRESS or *0xADDRESS, and reports whether the text starts like one.
func parseAddress(text string) (address debugger.Address, isAddress bool, err error) {
	digits, isAddress := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(text), "*"), "0x")
	if !isAddress {
		return 0, false, nil
	}
	number, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		return 0, true, usagef("%s is not a hexadecimal address", text)
	}
	return debugger.Address(number), true, nil
}

// machineCode is the region at an address, that of a method, or for "" the one that the selected frame is in.
func (in *Interpreter) machineCode(location string) (debugger.MachineCode, error) {
	if address, isAddress, err := parseAddress(location); err != nil {
		return debugger.MachineCode{}, err
	} else if isAddress {
		return in.session.MachineCodeAt(address)
	}
	if position, err := in.session.CodePosition(in.session.Selected()); err == nil && location == "" {
		return in.session.MachineCodeAt(position.Region.Start)
	}
	m, err := in.oneMethod(location)
	if err != nil {
		return debugger.MachineCode{}, err
	}
	return in.session.MachineCode(m)
}

func (in *Interpreter) machineDisassembly(location string) (Disassembly, error) {
	code, err := in.machineCode(location)
	if err != nil {
		return Disassembly{}, err
	}
	r, err := in.disassembly(code.Region.Method)
	r.Machine, r.bytecodes = &code, map[debugger.Method][]debugger.Instruction{r.Method: r.Instructions}
	for _, call := range code.InlinedCalls {
		r.bytecodes[call.Method], _ = in.session.Bytecode(call.Method) // a method that has been compiled has some
	}
	if position, err := in.session.CodePosition(in.session.Selected()); err == nil && position.Region.Start == code.Region.Start {
		r.PC = position.Address
		r.aroundPC = location == ""
	}
	if code.Region.Tier == 1 && location != "" {
		r.Note = in.inlinersOf(r.Method)
	}
	return r, err
}

func (in *Interpreter) inlinersOf(m debugger.Method) string {
	const mostNamed = 3
	var hosts []string
	for _, region := range in.session.Regions() {
		if region.Dropped == "" && len(hosts) < mostNamed && slices.Contains(region.Inlined, m) {
			hosts = append(hosts, fmt.Sprintf("%s at %s", region.Method.Short(), region.Start))
		}
	}
	return when(hosts != nil, "It is also inlined in "+strings.Join(hosts, ", ")+".")
}

// optimized follows optimised code, whose bytecodes come in any order and from several methods. Those
// of an inlined method are indented by its depth.
func (r Disassembly) optimized() (lines []string) {
	var last debugger.MachineInstruction
	for n, m := range r.Machine.Instructions {
		if m.Cold && !last.Cold {
			lines = append(lines, "Rare paths:")
		}
		if n == 0 || m.BCI != last.BCI || m.InlinedCall != last.InlinedCall || m.Cold != last.Cold {
			lines = append(lines, r.origin(m))
		}
		last = m
		lines = append(lines, fmt.Sprintf("%s        %s  %s", gutter(debugger.Mark{}, m.Address == r.PC), m.Address, debugger.Escape(m.Text)))
	}
	return lines
}

// nearPC keeps the lines of a long listing that are around the one with the arrow.
func (r Disassembly) nearPC(lines []string) []string {
	const reach = 20
	here := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, " >") })
	if !r.aroundPC || here < 0 || len(lines) <= 4*reach {
		return lines
	}
	first, end := max(here-reach, 0), min(here+reach+1, len(lines))
	note := fmt.Sprintf("%d of %d lines; disasm --machine %s shows all.", end-first, len(lines), r.Machine.Region.Start)
	return append(lines[first:end:end], note)
}

func (r Disassembly) origin(m debugger.MachineInstruction) string {
	method, indent := r.Method, ""
	for call := m.InlinedCall; call != 0; call = r.Machine.InlinedCalls[call-1].Within {
		method, indent = m.Method, indent+"› "
	}
	for _, i := range r.bytecodes[method] {
		if i.BCI == m.BCI {
			text := fmt.Sprintf("%s%s%s @%d  %s %s", gutter(i.Breakpoint, false), indent, method.Short(), i.BCI, i.Op, i.Operands)
			return debugger.Escape(strings.TrimRight(text, " "))
		}
	}
	return "  (shared code)"
}
