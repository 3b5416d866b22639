package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/vmdbg/debugger"
)

func machineCommands() []Command {
	return []Command{{
		Name: "stepm", Aliases: []string{"sm"}, Usage: "[N]",
		Summary: "Run one machine instruction, into calls",
		Details: "It compiles the frames that it comes to, very hot methods with the optimiser, and passes over native methods and the VM's own work. " +
			"Variables and objects show the state at the start of the current bytecode. In a C frame it steps through C.",
		run: stepMachine, runs: true, repeats: true,
	}, {
		Name: "registers", Aliases: []string{"regs", "info registers"},
		Summary: "Show the registers after stepm, or those of a C frame",
		run:     registers,
	}}
}

func stepMachine(ctx context.Context, in *Interpreter, args *arguments) (Result, error) {
	count := args.count()
	if err := args.end(); err != nil {
		return nil, err
	}
	stop, err := in.session.StepMachine(ctx, count)
	if stop == nil || stop.Machine == nil {
		return in.stopped(stop, true), err
	}
	m := stop.Machine
	var effects []string
	for _, w := range m.Writes {
		if w.Size != 0 {
			w.Register = fmt.Sprintf("[%s]", w.Address)
		}
		effects = append(effects, fmt.Sprintf("%s ← %s", w.Register, w.Value))
	}
	var c columns
	c.add("  "+m.Last.Address.String(), m.Last.Text, strings.Join(effects, "  "))
	c.add("▶ "+m.Next.Address.String(), m.Next.Text)
	return Stopped{Stop: stop, excerpt: c.or("")}, err
}

// Registers is the result of registers.
type Registers struct {
	PC        debugger.Address    `json:"pc"`
	Registers []debugger.Register `json:"registers"`
}

// Text has a row for each register but the vector ones that are zero.
func (r Registers) Text() string {
	var c columns
	c.add("rip", r.PC.String())
	for _, reg := range r.Registers {
		if reg.Value != 0 || reg.Changed || !strings.HasPrefix(reg.Name, "xmm") {
			c.add(reg.Name, reg.Value.String(), strings.TrimSpace(reg.Role+when(reg.Changed, " changed")))
		}
	}
	return c.or("")
}

func registers(_ context.Context, in *Interpreter, args *arguments) (Result, error) {
	if err := args.end(); err != nil {
		return nil, err
	}
	if c, inC := in.session.SelectedC(); inC {
		state, err := in.session.CRegisters(c)
		if err != nil {
			return nil, err
		}
		return Registers{state.Next.Address, state.Registers}, nil
	}
	stop := in.session.Status().LatestStop
	if stop == nil || stop.Machine == nil {
		return nil, errors.New("registers hold nothing between bytecodes; `stepm` stops at a machine instruction")
	}
	return Registers{stop.Machine.Next.Address, stop.Machine.Registers}, nil
}

// Place is the result of jit for an address or a bytecode.
type Place struct {
	debugger.CodePlace
	Regions
}

// Text names both, and then the region.
func (p Place) Text() string {
	where := debugger.Escape(p.Method.Short())
	if p.BCI >= 0 {
		where += fmt.Sprintf(" @%d", p.BCI) + when(p.Line >= 0, fmt.Sprintf(", line %d", p.Line))
	}
	return fmt.Sprintf("%s is %s\n%s", p.Address, where, p.Regions.Text())
}

// findPlace answers jit if its argument is an address, a bytecode or a line, and else returns nil.
func (in *Interpreter) findPlace(text string) (Result, error) {
	var place debugger.CodePlace
	if address, isAddress, err := parseAddress(text); err != nil {
		return nil, err
	} else if isAddress {
		place, err = in.session.PlaceAt(address)
		if err != nil {
			return nil, err
		}
	} else if stem := strings.TrimRight(text, "0123456789"); strings.HasSuffix(stem, "@") || strings.HasSuffix(stem, ":") {
		site, err := in.session.Locate(text)
		if err != nil {
			return nil, err
		}
		place, err = in.session.PlaceOf(site)
		if err != nil {
			return nil, err
		}
	} else {
		return nil, nil
	}
	return Place{place, Regions{[]debugger.Region{place.Region}}}, nil
}
