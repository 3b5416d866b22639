package hang

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// lockAwaited finds who keeps a thread out of a lock.
func (g *graph) lockAwaited(n *node) *resource {
	sync := n.wait.key
	if g.is(sync, stampedLock) {
		return g.takenBy(sync)
	}
	if r := g.exclusive(sync); r != nil || !g.is(sync, readWriteSync) {
		return r
	}
	if !n.wait.shared {
		return g.sharers(sync)
	}
	// A reader lets a writer at the head of the queue go first.
	first := g.ref(sync, "head", "next")
	if first == heap.Null || strings.HasSuffix(g.ClassOf(first).Name, "$SharedNode") || g.ref(first, "waiter") == heap.Null {
		return nil
	}
	return g.heldByOne(resourceKey{sync, "queue"}, "where it is queued behind", g.ThreadOf(g.ref(first, "waiter")), true)
}

func (g *graph) exclusive(sync heap.Ref) *resource {
	owner := g.ref(sync, "exclusiveOwnerThread")
	if owner == heap.Null {
		return nil
	}
	return g.resource(resourceKey{sync, "exclusive"}, func(r *resource) bool {
		// A synchroniser of the program's own may let any thread release it.
		r.relation, r.owned = "held by", g.isAny(sync, reentrantSync, readWriteSync)
		g.addHolder(r, owner)
		return true
	})
}

// sharers finds the readers of a ReentrantReadWriteLock. It keeps the first in a field, and the
// counts of the others in a thread-local variable.
func (g *graph) sharers(sync heap.Ref) *resource {
	return g.resource(resourceKey{sync, "shared"}, func(r *resource) bool {
		r.relation = "held for reading by"
		r.owned = true
		if first := g.ref(sync, "firstReader"); first != heap.Null {
			g.addHolder(r, first)
		}
		r.holders = oldestFirst(append(r.holders, g.readersOf(g.ref(sync, "readHolds"))...))
		counted := r.holders
		r.holders = filter(counted, func(n *node) bool { return !g.awaitsConditionOf(n, sync) })
		last := g.ref(sync, "cachedHoldCounter")
		id := g.number(last, "tid")
		if g.number(last, "count") > 0 &&
			!slices.ContainsFunc(counted, func(n *node) bool { return g.number(n.Object(), "tid") == id }) {
			if name, ended := g.departed.name(id); ended {
				r.ended = append(r.ended, name)
			}
		}
		return len(r.holders)+len(r.ended) > 0
	})
}

// awaitsConditionOf holds for a thread that has given up all of a lock for now, though its counts stand.
func (g *graph) awaitsConditionOf(n *node, sync heap.Ref) bool {
	return slices.ContainsFunc(n.library, func(f vm.Frame) bool {
		return strings.HasSuffix(f.Method.Class.Name, "$ConditionObject") && g.ref(receiver(f), "this$0") == sync
	})
}

func (g *graph) readersOf(counter heap.Ref) []*node {
	if g.readers == nil {
		g.readers = map[heap.Ref][]*node{}
		g.work += len(g.Threads()) / 4
		for _, t := range g.Threads() {
			for _, entry := range g.elements(g.ref(t.Object(), "threadLocals", "table")) {
				if count := g.ref(entry, "value"); g.is(count, readWriteSync+"$HoldCounter") && g.number(count, "count") > 0 {
					local := g.ref(entry, "referent")
					g.readers[local] = append(g.readers[local], g.node(t))
				}
			}
		}
	}
	return g.readers[counter]
}

// takenBy finds the holders of a StampedLock or of a semaphore's permits. Neither records them, so
// they are read from the code on each thread's stack.
func (g *graph) takenBy(core heap.Ref) *resource {
	if g.takers == nil {
		g.takers = map[heap.Ref][]*node{}
		for _, n := range g.all() {
			for _, h := range g.holds(n) {
				if h.inferred {
					g.takers[h.core] = append(g.takers[h.core], n)
				}
			}
		}
	}
	return g.resource(resourceKey{core, "taken"}, func(r *resource) bool {
		r.relation, r.holders = "held by", oldestFirst(g.takers[core])
		r.anyWillDo = g.is(core, semaphoreSync)
		if r.holders == nil && g.is(core, stampedLock) {
			if taker, ok := g.signals.lastOfEnded(core); ok {
				r.ended = []string{ThreadName(taker.thread)}
			}
		}
		return len(r.holders)+len(r.ended) > 0
	})
}

// A hold is a lock that a thread has.
type hold struct {
	core     heap.Ref
	monitor  bool
	inferred bool // from the code alone
	depth    int  // of the frame that took it
	index    int  // of the instruction that did
}

// holds lists the locks that a thread's frames have taken, oldest first.
func (g *graph) holds(n *node) (holds []hold) {
	seen := map[hold]bool{}
	for depth, f := range slices.Backward(n.frames) {
		add := func(h hold, index int) {
			if !seen[h] && h.core != heap.Null {
				seen[h] = true
				h.depth = depth
				h.index = index
				holds = append(holds, h)
			}
		}
		addMonitor := func(object heap.Ref, index int) {
			if object != heap.Null && g.MonitorOwner(object) == n.Thread { // Object.wait gives it up
				add(hold{core: object, monitor: true}, index)
			}
		}
		addMonitor(f.Locked(), 0)
		for _, open := range g.openAt(f) {
			if open.local >= 0 {
				addMonitor(localRef(f, open.local), open.index)
				continue
			}
			core := g.core(g.lockOperand(f, open.index))
			switch {
			case g.is(core, stampedLock), g.is(core, semaphoreSync) && open.releasedLater:
				add(hold{core: core, inferred: true}, open.index)
			case g.ref(core, "exclusiveOwnerThread") == n.Object(),
				g.is(core, readWriteSync) && g.sharers(core) != nil && g.sharers(core).has(n):
				add(hold{core: core}, open.index)
			}
		}
	}
	return holds
}

// has needs the holders to be sorted.
func (r *resource) has(n *node) bool {
	_, found := slices.BinarySearchFunc(r.holders, n, func(a, b *node) int { return a.ID - b.ID })
	return found
}

// departed remembers the names of the last threads to end, for a lock that knows only a reader's ID.
type departed struct {
	ring [1024]struct {
		id   int64
		name string
	}
	next int
}

func (d *departed) add(id int64, name string) {
	d.ring[d.next].id = id
	d.ring[d.next].name = name
	d.next = (d.next + 1) % len(d.ring)
}

func (d *departed) name(id int64) (string, bool) {
	for _, thread := range &d.ring {
		if thread.id == id {
			return thread.name, true
		}
	}
	return "", false
}
