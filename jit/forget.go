package jit

import (
	"slices"

	"example.com/vmdbg/vm"
)

// Forget drops the profile of a body that has no machine code any more and will not run again.
func (c *Compiler) Forget(m *vm.Method) {
	if id := int(m.Record().ID); id < len(c.histories) {
		c.histories[id] = nil
	}
}

// DropUnloaded frees the tables of the regions whose classes have been unloaded. Their code stays in the cache.
func (c *Compiler) DropUnloaded() {
	isUnloaded := func(r *Region) bool { return r.Method.Class.IsUnloaded() }
	c.cache.Forget(isUnloaded)
	c.retired = slices.DeleteFunc(c.retired, isUnloaded)
}
