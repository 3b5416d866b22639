package jit

import (
	"fmt"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// registerFile is where optimised code leaves its registers at an exit.
type registerFile [amd64.RegCount]interp.Slot

// deoptimize writes the frames as they are at the exit that optimised code has just taken.
func (c *Compiler) deoptimize() interp.Exit {
	registers := memory.At[registerFile](c.machine.Space.Addr(c.stubs.registers))
	exit, root := &c.exits[uint32(registers[rax])], c.context.Frame
	for _, save := range exit.saves {
		value := save.constant
		if save.from.isSpill() {
			value = *root.Slot(int32(save.from))
		} else if save.from != unplaced {
			value = registers[save.from]
		}
		*root.Slot(save.offset) = value
	}
	for p := exit.position; p != nil; p = p.Caller {
		header := (root + interp.Frame(p.Base)).Header()
		if header.Method, header.PC = p.Method.Offset|interp.Compiled, p.Method.PC(p.Index); p.Caller != nil {
			header.Return, header.Link = c.stubs.returnToGo, interp.Link(p.Caller.Base-p.Base)|interp.LinkToGo
		}
	}
	c.context.Frame += interp.Frame(exit.position.Base)
	c.context.Ticks += int64(exit.refund)
	c.leftOptimized = exit.region
	switch exit.reason {
	case graph.OutOfTicks:
		return interp.Ticked
	case graph.AtSwitchPoint:
		if c.context.Ticks < 0 {
			return interp.Ticked
		}
	case graph.Probed:
		return interp.Probed
	case graph.Unresolved, graph.Mispredicted:
		c.noteSurprise(exit)
	case graph.Rare:
	}
	return interp.Slow
}

// noteSurprise compiles a region again once one of its assumptions has proved wrong often enough.
func (c *Compiler) noteSurprise(exit *exit) {
	if exit.taken++; exit.taken != patience {
		return
	}
	p, why := exit.position, "a new path became common"
	if exit.reason == graph.Mispredicted {
		h := c.historyOf(p.Method)
		if h.mispredicted == nil {
			h.mispredicted = map[int]bool{}
		}
		h.mispredicted[p.Index], why = true, "a guess failed"
	}
	if region := c.RegionAt(exit.region); region.Dropped == "" {
		c.historyOf(region.Method).attempts++
		c.retire(region, fmt.Sprintf("%s at %s.%s@%d", why, p.Method.Class.JavaName(), p.Method.Name, p.Method.Instr(p.Index).BCI))
	}
}
