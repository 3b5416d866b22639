package jit

// One-pass code counts down calls and loop rounds. When a countdown runs out, the optimiser compiles
// the method again: from its start, or from the head of that loop. Optimised code is entered only
// there. Whatever it cannot do ends in an exit that leaves ordinary frames, which go on in one-pass
// code. The countdown of a loop that has optimised code stays at zero, so its next round takes them back.

import (
	"fmt"
	"math"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const (
	// optimizeAfter is about where the time saved starts to pay for the time spent.
	optimizeAfter = 12_000
	// A run that is still in its earlyTurns may soon end, so there a countdown must run out earlyDeferrals more times.
	earlyTurns, earlyDeferrals = 600, 2
	// eagerAfter is for -Xcomp, and leaves just enough runs to resolve the common paths.
	eagerAfter = 60
	// patience is how often a wrong guess may cost an exit before the method is compiled without it.
	patience = 64
	// boldAttempts is how many compilations of a method may leave out the paths and classes that it has not met.
	boldAttempts = 8
	// mostAttempts ends the optimising of a method that keeps changing its ways.
	mostAttempts = 16
	// largestFrame bounds the frames and spill slots of one region.
	largestFrame = 2 * graph.MaxFrameBytes
)

// history is what the optimiser knows of a method.
type history struct {
	profile    *profile.Method
	optimized  map[int]*Region // by the index of the entry
	deferrals  int
	attempts   int
	veryHot    bool      // some optimised region has held its code
	dependents []*Region // the optimised regions that hold its code
}

func (c *Compiler) historyOf(m *vm.Method) *history {
	id := int(m.Record().ID)
	if missing := id + 1 - len(c.histories); missing > 0 {
		c.histories = append(c.histories, make([]*history, missing)...)
	}
	if c.histories[id] == nil {
		c.histories[id] = &history{}
	}
	return c.histories[id]
}

func (c *Compiler) threshold() int32 {
	if c.isEager() {
		return eagerAfter
	}
	return optimizeAfter
}

// profileOf makes the profile of a method if it has none. It outlasts the method's regions.
func (c *Compiler) profileOf(m *vm.Method) *profile.Method {
	h := c.historyOf(m)
	if h.profile == nil {
		h.profile = profile.New(c.machine.Space, m, c.threshold())
	}
	return h.profile
}

// recount sets the countdown that leads to the region that starts at an index.
func (c *Compiler) recount(m *vm.Method, index int, count int32) {
	p := c.profileOf(m)
	if index == m.FirstIndex() {
		*p.Calls() = count
	}
	if loop := p.Target(index); loop != nil {
		loop.Countdown = count
	}
}

// History is what the optimiser is told of the past.
func (c *Compiler) History() graph.History { return graphHistory{c} }

// graphHistory is the Compiler as a graph.History.
type graphHistory struct{ *Compiler }

func (g graphHistory) Profile(m *vm.Method) *profile.Method { return g.historyOf(m).profile }

func (g graphHistory) OptimizedSize(m *vm.Method) int {
	if region := g.historyOf(m).optimized[m.FirstIndex()]; region != nil {
		return region.Optimized.Size
	}
	return 0
}

func indexOf(m *vm.Method, header *interp.Header) int {
	return int(int32(header.PC-m.PC(0)) / interp.InstrBytes)
}

// noteHot optimises from the instruction at which a countdown has run out.
func (c *Compiler) noteHot(m *vm.Method, index int) {
	h := c.historyOf(m)
	if h.optimized[index] != nil {
		c.recount(m, index, 0)
		return
	}
	if c.machine.Turn() < earlyTurns && h.deferrals < earlyDeferrals && !c.isEager() {
		h.deferrals++
		c.recount(m, index, c.threshold())
		return
	}
	if first := m.FirstIndex(); index != first && h.optimized[first] == nil && c.isCalledOften(m) {
		// Entering code at a loop takes a detour through Go, so it is better that calls enter it.
		// The loop asks for the result, and gets code of its own only if it stays hot afterwards.
		isPossible := c.optimize(m, first)
		switch {
		case h.optimized[first] != nil:
			c.recount(m, index, c.threshold())
			return
		case isPossible:
			c.recount(m, index, askAgainAfter)
			return
		}
	}
	isPossible := c.optimize(m, index)
	if !isPossible {
		c.recount(m, index, math.MaxInt32)
	}
}

// isCalledOften reports whether the one-pass code of a method that has a hot loop has had more than a few calls.
func (c *Compiler) isCalledOften(m *vm.Method) bool {
	const few = 8
	return *c.profileOf(m).Calls() < c.threshold()-few
}

// install puts the region of a job to use, if there is room for it.
func (c *Compiler) install(j *job) bool {
	m, why := j.method, "very hot"
	if !j.isCalled {
		why = fmt.Sprintf("very hot loop at @%d", m.Instr(j.entry).BCI)
	}
	region := c.link(j, why)
	if region == nil {
		return false
	}
	c.tell(region)
	for _, used := range append(j.graph.Inlined, m) {
		h := c.historyOf(used)
		h.dependents = append(h.dependents, region)
		h.veryHot = true
	}
	h := c.historyOf(m)
	if h.optimized == nil {
		h.optimized = map[int]*Region{}
	}
	h.optimized[j.entry] = region
	if j.isCalled {
		redirect(m, c.RegionOf(m), region)
	}
	c.recount(m, j.entry, 0)
	return true
}

// optimizedEntryAt leads into the optimised region that starts at an instruction, if there is one.
func (c *Compiler) optimizedEntryAt(m *vm.Method, index int) (interp.Entry, bool) {
	region := c.historyOf(m).optimized[index]
	if region == nil {
		return interp.Entry{}, false
	}
	if c.unswept >= sweepAfter {
		c.sweep()
	}
	frame, ok := c.machine.MakeRoom(region.Optimized.FrameBytes)
	return interp.Entry{Code: region.Start + memory.Addr(region.Optimized.Body), Frame: frame}, ok
}

// retire stops entering an optimised region. Frames that are in it may go on there.
func (c *Compiler) retire(region *Region, why string) {
	if region.Dropped != "" {
		return
	}
	m, index := region.Method, region.Optimized.Entry
	h := c.historyOf(m)
	region.Dropped = why
	c.tell(region)
	delete(h.optimized, index)
	c.recount(m, index, c.threshold()>>4<<h.attempts)
	redirect(m, region, c.RegionOf(m))
	c.retired = append(c.retired, region)
	c.unswept++
}

// Invalidate ends all optimised code that holds m's, and reports whether there was any. The
// machine then takes the frames out of it.
func (c *Compiler) Invalidate(m *vm.Method, why string) bool {
	c.abandonJobs(m)
	c.changes++
	h := c.historyOf(m)
	dependents := h.dependents
	h.dependents = nil
	for _, region := range dependents {
		region.Optimized.Invalid = true
		if region.Method == m {
			c.retire(region, why)
		} else {
			c.retire(region, fmt.Sprintf("%s in %s.%s", why, m.Class.JavaName(), m.Name))
		}
	}
	return len(dependents) > 0
}

// IsInvalid reports whether an address lies in optimised code that has been invalidated.
func (c *Compiler) IsInvalid(address memory.Addr) bool {
	optimized := c.RegionAt(address).Optimized
	return optimized != nil && optimized.Invalid
}
