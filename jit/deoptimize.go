package jit

import (
	"fmt"
	"slices"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/vm/interp"
)

// deoptimize deals with the exit that optimised code has just taken.
func (c *Compiler) deoptimize() interp.Exit {
	region, exit := c.cache.ExitTaken()
	c.leftOptimized = region.Start
	if exit.Reason == graph.Unresolved || exit.Reason == graph.Mispredicted {
		c.noteSurprise(region, exit)
	}
	return c.cache.Take(exit, c.cache.SavedRegisters())
}

// noteSurprise compiles a region again once one of its assumptions has proved wrong often enough.
func (c *Compiler) noteSurprise(region *Region, exit *codecache.Exit) {
	exit.Taken++
	if exit.Taken != patience {
		return
	}
	p, why := exit.Position, "a new path became common"
	if exit.Reason == graph.Mispredicted {
		h := c.historyOf(p.Method)
		if h.mispredicted == nil {
			h.mispredicted = map[int]bool{}
		}
		h.mispredicted[p.Index] = true
		why = "a guess failed"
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
			r.Optimized.Exits = nil
		}
		return !awaited[r]
	})
	c.unswept = 0
}
