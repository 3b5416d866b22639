package jit

import (
	"cmp"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// BestRegionOf is the newest optimised region in use that starts in m, else its one-pass one, or nil.
func (c *Compiler) BestRegionOf(m *vm.Method) *Region {
	for _, r := range slices.Backward(c.OptimizedRegionsWith(m)) {
		if r.Method == m {
			return r
		}
	}
	return c.RegionOf(m)
}

// OptimizedCodeFor finds optimised code in use for the first of some frames, which are given newest
// first: a region that starts in one of them and inlines those before it, the more the better. The
// address is that of the frame's bytecode, or of the next one that has code.
func (c *Compiler) OptimizedCodeFor(frames []vm.Frame) (*Region, memory.Addr) {
	for last := len(frames) - 1; last >= 0; last-- {
		for _, r := range slices.Backward(c.OptimizedRegionsWith(frames[last].Method)) {
			if address := r.CodeFor(frames[:last+1]); address != 0 {
				return r, address
			}
		}
	}
	return nil, 0
}

// OptimizedRegionsWith lists the optimised regions in use that hold m's code, oldest first.
func (c *Compiler) OptimizedRegionsWith(m *vm.Method) []*Region {
	return slices.DeleteFunc(slices.Compact(slices.Clone(c.historyOf(m).dependents)), func(r *Region) bool { return r.Dropped != "" })
}

// Listing is the SSA form that an optimised region would be compiled from now.
func (c *Compiler) Listing(r *Region) []string {
	j := c.newJob(r.Method, r.Optimized.Entry, false)
	j.run()
	return j.graph.Listing(j.graph.Describe)
}

// RegionRunning is the region that the newest compiled frame was in when its thread's turn ended.
// Optimised code has made ordinary frames of its own by then, so the frame alone does not tell.
func (c *Compiler) RegionRunning(f vm.Frame) *Region {
	address := cmp.Or(f.ReturnAddress(), c.leftOptimized)
	if address == 0 && f.Index == f.Method.FirstIndex() {
		address = f.Method.Record().Entry
	}
	return cmp.Or(c.RegionAt(address), c.RegionOf(f.Method))
}

// Regions lists all regions, dropped ones too, oldest first.
func (c *Compiler) Regions() []*Region { return slices.Clone(c.cache.Regions) }

// RegionOf returns the region that m now uses, or nil.
func (c *Compiler) RegionOf(m *vm.Method) *Region {
	if id := int(m.Record().ID); id < len(c.current) {
		return c.current[id]
	}
	return nil
}

// RegionAt returns the region, dropped or not, that holds an address, or nil.
func (c *Compiler) RegionAt(address memory.Addr) *Region { return c.cache.RegionAt(address) }
