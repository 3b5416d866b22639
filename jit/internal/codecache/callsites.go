package codecache

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// recentCalls spares the walks of stacks two binary searches for each frame. An address has one place in it.
type recentCalls [1024]struct {
	returnAddress memory.Addr
	site          *vm.CallSite
}

// CallSite describes the call that returns to an address.
func (c *Cache) CallSite(returnAddress memory.Addr) *vm.CallSite {
	recent := &c.recent[returnAddress/4%memory.Addr(len(c.recent))]
	if recent.returnAddress != returnAddress {
		region := c.RegionAt(returnAddress)
		recent.site = &region.CallReturningTo(uint32(returnAddress - region.Start)).CallSite
		recent.returnAddress = returnAddress
	}
	return recent.site
}

// ForgetCallSites comes when addresses may have lost their meaning.
func (c *Cache) ForgetCallSites() { clear(c.recent[:]) }
