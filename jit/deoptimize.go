package jit

import (
	"fmt"
	"slices"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// deoptimize deals with the exit that optimised code has just taken.
func (c *Compiler) deoptimize() interp.Exit {
	region, exit := c.cache.ExitTaken()
	c.leftOptimized = region.Start
	how := c.cache.Take(exit, c.cache.SavedRegisters())
	switch exit.Reason {
	case graph.Rare, graph.OutOfTicks, graph.AtSwitchPoint, graph.Probed:
	case graph.OuterLoop:
		c.countOuterRound(exit.Position)
	default:
		c.updateProfile(exit)
		c.noteSurprise(region, exit)
	}
	return how
}

// countOuterRound counts a round of a loop whose inner loop is optimised already, as the many that it stands for.
func (c *Compiler) countOuterRound(head *graph.Position) {
	const weight = 500
	loop := c.profileOf(head.Method).Target(head.Index)
	loop.Countdown -= weight
	if loop.Countdown < 0 {
		c.noteHot(head.Method, head.Index)
	}
}

// updateProfile records what an exit has met, which the one-pass code will not see. It gives that
// some weight, so that a path which has become common does not look rare beside the long past.
func (c *Compiler) updateProfile(exit *codecache.Exit) {
	const share = 1024
	m, index := exit.Position.Method, exit.Position.Index
	p := c.profileOf(m)
	switch {
	case exit.Reason == graph.Unreached && m.Decoded().Instrs[exit.Cause].Op.IsSwitch():
		p.Target(index).Arrivals += uint32(c.threshold())/share + 1
	case exit.Reason == graph.Unreached:
		branch := p.Branch(int(exit.Cause))
		weight := branch.Executed/share + 1
		branch.Executed += weight
		if index == int(exit.Cause)+1 {
			branch.NotTaken += weight
		}
	case exit.Reason == graph.NewClass:
		seen := p.Classes(index)
		if object := c.context.Frame.Slot(m.Instr(index).Slot).Ref(); object == heap.Null {
			seen.Nulls++
		} else {
			seen.Add(c.machine.ClassOf(object).Offset, uint32(seen.Total()/share)+1)
		}
	}
}

// noteSurprise compiles a region again once one of its guesses has proved wrong often enough.
func (c *Compiler) noteSurprise(region *Region, exit *codecache.Exit) {
	exit.Taken++
	if exit.Taken != patience {
		return
	}
	at, why := exit.Position, "a guess failed"
	p := c.profileOf(at.Method)
	switch exit.Reason {
	case graph.Mispredicted:
		p.Fail(at.Index, profile.UsualCase)
	case graph.HoistedCheck:
		p.Fail(at.Index, profile.Invariants)
	case graph.HoistedRange:
		p.Fail(at.Index, profile.Ranges)
	case graph.Unreached:
		p.Fail(int(exit.Cause), profile.Unreached)
		why = "a new path became common"
	case graph.Unresolved:
		why = "a new path became common"
	default:
	}
	if region.Dropped == "" {
		c.historyOf(region.Method).attempts++
		c.retire(region, fmt.Sprintf("%s at %s.%s@%d", why, at.Method.Class.JavaName(), at.Method.Name, at.Method.Instr(at.Index).BCI))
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
