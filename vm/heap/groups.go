package heap

// A group is a set of handles that are roots only while the group itself is reachable, which is how
// classes are unloaded with their static fields. A group is reachable if its anchor is, if an object
// whose Shape names it is, or if the client holds it. Only a major collection finds that out: it
// empties the groups' handles first, and fills them again as it comes to each group.

import "math"

// A Group is the number of a group.
type Group uint32

const (
	// Permanent is no group: its handles are always roots.
	Permanent Group = 0
	// Mixed, in a Shape, says that each object has groups of its own, which Heap.GroupsOf knows.
	Mixed Group = math.MaxUint32

	// smallestChargeLimit is how much may be charged to groups before that alone makes a major collection due.
	smallestChargeLimit = 16 << 20
)

type group struct {
	handles []Handle `snapshot:"shallow"` // the anchor's is first; it only grows
	charge  uint64
	held    bool // for the next collection
	pinned  bool
	dead    bool
}

type groupTable struct {
	all  []group // the first stands for Permanent
	free []Group
	died []Group
	// charged is the sum over the groups that are not dead, and chargeLimit the sum that makes a major collection due.
	charged, chargeLimit uint64
}

// NewGroup makes a group, and the handle of its anchor.
func (h *Heap) NewGroup(anchor Ref) (Group, Handle) {
	t := &h.groups
	g := Group(len(t.all))
	if n := len(t.free); n > 0 {
		g = t.free[n-1]
		t.free = t.free[:n-1]
		t.all[g] = group{}
	} else {
		t.all = append(t.all, group{})
	}
	return g, h.NewHandleIn(g, anchor)
}

// NewHandleIn makes a handle that lasts as long as a group.
func (h *Heap) NewHandleIn(g Group, r Ref) Handle {
	handle := h.NewHandle(r)
	if g != Permanent {
		h.groups.all[g].handles = append(h.groups.all[g].handles, handle)
	}
	return handle
}

// Pin keeps a group alive for as long as it is pinned.
func (h *Heap) Pin(g Group, pinned bool) { h.groups.all[g].pinned = pinned }

// Hold keeps a group alive through the next major collection.
func (h *Heap) Hold(g Group) { h.groups.all[g].held = true }

// HasGroups reports whether there has been any.
func (h *Heap) HasGroups() bool { return len(h.groups.all) > 1 }

// Charge says that a group keeps memory outside the heap, which a major collection might free.
func (h *Heap) Charge(g Group, bytes uint64) {
	t := &h.groups
	t.all[g].charge += bytes
	t.charged += bytes
	if t.areDue() {
		h.spilled = true
	}
}

func (t *groupTable) areDue() bool { return t.charged > t.chargeLimit }

// TakeDeadGroups lists the groups that collections have found unreachable. Their handles hold null.
func (h *Heap) TakeDeadGroups() []Group {
	died := h.groups.died
	h.groups.died = nil
	return died
}

// FreeGroup lets the number and the handles of a dead group be used again.
func (h *Heap) FreeGroup(g Group) {
	for _, handle := range h.groups.all[g].handles {
		h.FreeHandle(handle)
	}
	h.groups.all[g].handles = nil
	h.groups.free = append(h.groups.free, g)
}

// groupSearch is a major collection's part in that.
type groupSearch struct {
	// emptied has what the handles of each group held, until the group is reached.
	emptied [][]Ref
	// unreached may still list groups that have been reached.
	unreached, reached []Group
	mixed              []Ref
}

// emptyGroups takes the groups' handles out of the roots.
func (c *collection) emptyGroups() {
	c.emptied = make([][]Ref, len(c.groups.all))
	for i := range c.groups.all {
		g := &c.groups.all[i]
		wasHeld := g.held
		g.held = false
		if Group(i) == Permanent || wasHeld || g.pinned || g.dead {
			continue
		}
		refs := make([]Ref, len(g.handles))
		for j, handle := range g.handles {
			refs[j] = c.Get(handle)
			c.Set(handle, Null)
		}
		c.emptied[i] = refs
		c.unreached = append(c.unreached, Group(i))
	}
}

// noteGroupOf is told of each live object whose Shape has a group.
func (c *collection) noteGroupOf(object Ref, g Group) {
	if g == Mixed {
		c.mixed = append(c.mixed, object)
	} else {
		c.reach(g)
	}
}

func (c *collection) reach(g Group) {
	refs := c.emptied[g]
	if refs == nil {
		return
	}
	for i, handle := range c.groups.all[g].handles {
		c.Set(handle, refs[i])
	}
	c.emptied[g] = nil
	c.reached = append(c.reached, g)
}

// traceGroups makes roots of the groups that have been reached, and reports whether there were any.
// It comes when all live objects so far have been scanned.
func (c *collection) traceGroups() bool {
	for _, object := range c.mixed {
		c.GroupsOf(object, c.reach)
	}
	c.mixed = nil
	if len(c.reached) == 0 {
		c.reachAnchored()
	}
	reached := c.reached
	c.reached = nil
	for _, g := range reached {
		for _, handle := range c.groups.all[g].handles {
			r := c.Get(handle)
			c.update(&r)
			c.Set(handle, r)
		}
	}
	return len(reached) > 0
}

func (c *collection) reachAnchored() {
	left := c.unreached[:0]
	for _, g := range c.unreached {
		if refs := c.emptied[g]; refs != nil && c.survivor(refs[0]) == Null {
			left = append(left, g)
		} else {
			c.reach(g)
		}
	}
	c.unreached = left
}

// buryGroups ends the groups that nothing has reached.
func (c *collection) buryGroups() {
	t := &c.groups
	for _, g := range c.unreached {
		if c.emptied[g] != nil {
			t.all[g].dead = true
			t.charged -= t.all[g].charge
			t.died = append(t.died, g)
		}
	}
	t.chargeLimit = max(2*t.charged, smallestChargeLimit)
}
