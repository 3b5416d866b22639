package link

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// remember adds an entry to the cache that running code consults for interface calls and subtype
// tests. The table is kept at most half full.
func (c *Class) remember(key, value memory.Offset) {
	space, record := c.registry.Space, c.record
	entries := func() []interp.CacheEntry {
		return memory.Slice[interp.CacheEntry](space.Addr(record.Cache), int(record.CacheMask/8+1))
	}
	if old := entries(); 2*(c.cacheCount+1) > len(old) {
		size := max(2*len(old), 8)
		record.Cache = c.NewRecord(8 * size)
		record.CacheMask = uint32(8 * (size - 1))
		c.cacheCount = 0
		for _, entry := range old {
			if entry.Key != 0 {
				c.remember(entry.Key, entry.Value)
			}
		}
	}
	table := entries()
	for i := interp.CacheHash(key); ; i += 8 {
		if entry := &table[i&record.CacheMask/8]; entry.Key == 0 || entry.Key == key {
			*entry = interp.CacheEntry{Key: key, Value: value}
			c.cacheCount++
			return
		}
	}
}

// TestSubtype is IsSubtypeOf, and leaves the answer where running code will find it.
func (c *Class) TestSubtype(other *Class) bool {
	is := c.IsSubtypeOf(other)
	if other.record.DisplayOffset == 0 && interp.Lookup(c.registry.Space.Base, c.Offset, other.Offset) == interp.Unknown {
		answer := interp.NotSubtype
		if is {
			answer = interp.IsSubtype
		}
		c.remember(other.Offset, answer)
	}
	return is
}

// OnlyTarget is the method that all calls of this one have selected so far, or nil.
func (m *Method) OnlyTarget() *Method {
	if m.polymorphic {
		return nil
	}
	return m.firstTarget
}

func (m *Method) noteTarget(selected *Method) {
	if m.firstTarget == nil {
		m.firstTarget = selected
	}
	m.polymorphic = m.polymorphic || selected != m.firstTarget
}

// VTableEntry is where the record of a receiver's class holds the target of a call of the method.
func (m *Method) VTableEntry() memory.Offset {
	return memory.Offset(memory.SizeOf[interp.Class]() + 4*m.vtableSlot)
}

// Selected is the method that a call of resolved has run for a receiver of the class, or nil.
func (c *Class) Selected(resolved *Method) *Method {
	r := c.registry
	selected := interp.Lookup(r.Space.Base, c.Offset, resolved.Offset)
	if selected == 0 && resolved.HasVTableEntry() && c.IsSubtypeOf(resolved.Class) {
		selected = *memory.At[memory.Offset](r.Space.Addr(c.Offset + resolved.VTableEntry()))
	}
	if selected == 0 {
		return nil
	}
	return r.Method(selected)
}

// CacheSelection leaves the target of a call where running code will find it for the next receiver of the class.
func (c *Class) CacheSelection(resolved, selected *Method, inVTable bool) {
	resolved.noteTarget(selected)
	if inVTable {
		*memory.At[memory.Offset](c.registry.Space.Addr(c.Offset + resolved.VTableEntry())) = selected.Offset
	} else {
		c.remember(resolved.Offset, selected.Offset)
	}
}

// emptyCache forgets the answers that remember has kept. Running code asks for them again.
func (c *Class) emptyCache() {
	if c.cacheCount > 0 {
		clear(c.registry.Space.Addr(c.record.Cache).Bytes(int(c.record.CacheMask) + 8))
		c.cacheCount = 0
	}
}

// noVTableSlot marks a method that a redefinition has added.
const noVTableSlot = -1

// HasVTableEntry reports whether calls find the method's target in the table. Others use the cache.
func (m *Method) HasVTableEntry() bool {
	return m.vtableSlot != noVTableSlot && !m.IsFinal() && !m.Class.IsInterface()
}

// forgetSelections makes each call on a class or its subtypes select its target again.
func (r *Registry) forgetSelections(changed *Class) {
	for _, c := range r.classes {
		if !c.unloaded && c.IsSubtypeOf(changed) {
			c.emptyCache()
			clear(memory.Slice[memory.Offset](r.Space.Addr(c.Offset)+memory.Addr(memory.SizeOf[interp.Class]()), c.vtableSize))
		}
	}
}

// Inherited returns a method that stands for one which the class inherits, in calls that name the
// class and go by the cache. What such a call checks depends on the class, so it needs a key of its own.
func (c *Class) Inherited(m *Method) *Method {
	if m.Class == c || !c.registry.config.LikeHotSpot {
		return m
	}
	for other := range c.AllMethods() {
		if other.inherited == m {
			return other
		}
	}
	standIn := c.addMethod(&classfile.Method{Flags: classfile.Public | classfile.Abstract, Name: m.Name, Descriptor: m.Descriptor})
	standIn.inherited = m
	return standIn
}
