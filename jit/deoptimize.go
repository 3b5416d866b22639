package jit

import (
	"fmt"
	"slices"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// registerFile is where optimised code leaves its registers at an exit.
type registerFile [amd64.RegCount]interp.Slot

// deoptimize deals with the exit that optimised code has just taken.
func (c *Compiler) deoptimize() interp.Exit {
	region, exit := c.exitTaken()
	c.leftOptimized = region.Start
	if exit.reason == graph.Unresolved || exit.reason == graph.Mispredicted {
		c.noteSurprise(region, exit)
	}
	return c.take(exit, c.savedRegisters())
}

func (c *Compiler) savedRegisters() *registerFile {
	return memory.At[registerFile](c.machine.Space.Addr(c.stubs.registers))
}

func (c *Compiler) exitTaken() (*Region, *exit) {
	registers := c.savedRegisters()
	region := c.RegionAt(memory.Addr(registers[rdx]))
	return region, &region.optimized.exits[uint32(registers[rax])]
}

// take writes the frames as they are at an exit. Context.Frame goes from the outermost to the innermost.
func (c *Compiler) take(exit *exit, registers *registerFile) interp.Exit {
	root := c.context.Frame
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
	switch exit.reason {
	case graph.OutOfTicks:
		return interp.Ticked
	case graph.AtSwitchPoint:
		if c.context.Ticks < 0 {
			return interp.Ticked
		}
	case graph.Probed:
		return interp.Probed
	case graph.Unresolved, graph.Mispredicted, graph.Rare:
	}
	return interp.Slow
}

// noteSurprise compiles a region again once one of its assumptions has proved wrong often enough.
func (c *Compiler) noteSurprise(region *Region, exit *exit) {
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
	if region.Dropped == "" {
		c.historyOf(region.Method).attempts++
		c.retire(region, fmt.Sprintf("%s at %s.%s@%d", why, p.Method.Class.JavaName(), p.Method.Name, p.Method.Instr(p.Index).BCI))
	}
}

// sweepAfter is how many regions retire between two searches of the stacks.
const sweepAfter = 16

// sweep frees the exits of the retired regions that no frame will return to. It reads all stacks.
func (c *Compiler) sweep() {
	awaited := map[*Region]bool{}
	for _, t := range c.machine.Threads() {
		for frame := range t.Frames() {
			if address := frame.ReturnAddress(); address != 0 {
				awaited[c.RegionAt(address)] = true
			}
		}
	}
	c.retired = slices.DeleteFunc(c.retired, func(r *Region) bool {
		if !awaited[r] {
			r.optimized.exits = nil
		}
		return !awaited[r]
	})
	c.unswept = 0
}
