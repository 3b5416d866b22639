package jit

import (
	"cmp"

	"example.com/vmdbg/vm"
)

// RegionRunning is the region that the newest compiled frame was in when its thread's turn ended.
// Optimised code has made ordinary frames of its own by then, so the frame alone does not tell.
func (c *Compiler) RegionRunning(f vm.Frame) *Region {
	address := cmp.Or(f.ReturnAddress(), c.leftOptimized)
	if address == 0 && f.Index == f.Method.FirstIndex() {
		address = f.Method.Record().Entry
	}
	return cmp.Or(c.RegionAt(address), c.RegionOf(f.Method))
}
