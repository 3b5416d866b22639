package hang

import (
	"fmt"
	"slices"
)

// edge is what a thread waits for, if that may be part of a cycle.
func (d *diagnosis) edge(n *node) *resource {
	switch {
	case n.on == nil || d.guilty[n] || n.wait.means == onCarrier:
		return nil
	case d.inService && n.wait.means == onThread && n.wait.key == n.Object():
		return nil // a service's main thread may join itself in order to stay
	case d.standstill || d.forGood[n]:
		return n.on
	case !d.suspicions || d.polls(n) && n.wait.means == onLock:
		return nil
	case n.on.anyWillDo && (d.isBrief(n) && !d.polls(n) || d.live().wakings[n] >= periodic):
		return nil
	}
	return n.on
}

func (d *diagnosis) cycleFindings() {
	for _, members := range cycles(d.all(), d.edge) {
		starved := slices.IndexFunc(members, func(n *node) bool { return n.on.pool != nil })
		if starved >= 0 && !slices.ContainsFunc(members, func(n *node) bool { return n.on.pool == nil && n.wait.means != onFuture && n.wait.means != onOutside }) {
			d.starvation(members, members[starved])
		} else {
			d.deadlock(members)
		}
	}
}

func (d *diagnosis) deadlock(members []*node) {
	const longestDrawn = 12
	path := ring(members)
	onPath := setOf(path)
	f := d.add(Deadlock, d.isCertain(members), append(path, filter(members, func(n *node) bool { return !onPath[n] })...))
	first := members[0]
	sharesItems := first.on.anyWillDo && !slices.ContainsFunc(members, func(n *node) bool { return n.on != first.on })
	switch {
	case sharesItems && first.on.loans != nil:
		f.Summary = fmt.Sprintf("%s an item of %s and %s for another.", subject(members, "holds", "each hold"), d.lenderName(first), plural(len(members), "waits", "wait"))
	case sharesItems:
		f.Summary = fmt.Sprintf("%s a permit of %s and %s for another.", subject(members, "holds", "each hold"), d.name(first.wait.subject, first, 0), plural(len(members), "waits", "wait"))
	case len(members) == 1:
		f.Summary = who(members) + " waits for itself."
	default:
		f.Summary = who(f.culprits) + " wait for each other."
	}
	for i := 0; i < len(path) && len(path) <= longestDrawn && !sharesItems; i++ {
		f.Cycle = append(f.Cycle, Link{Thread: path[i].name(), WaitsFor: d.goal(path[i]), Relation: path[i].on.relation})
	}
	for _, same := range groupBy(members, func(n *node) *resource { return n.on }) {
		n := same[0]
		if n.on.pool != nil {
			f.Causes = append(f.Causes, d.queuedCause(n, n.on.pool))
		} else if n.on.anyWillDo {
			f.Causes = append(f.Causes, d.takings(n)...)
		}
	}
	f.Causes = f.Causes[:min(len(f.Causes), mostCauses)]
	if slices.ContainsFunc(members, func(n *node) bool { return d.is(n.wait.key, readWriteSync) && !n.wait.shared && n.on.has(n) }) {
		f.Notes = append(f.Notes, "A read lock cannot be upgraded: the write lock waits for every reader, even the thread that asks.")
	}
	d.doubt(f)
}

func (d *diagnosis) starvation(members []*node, waiter *node) {
	p := waiter.on.pool
	f := d.add(PoolStarvation, d.standstill, oldestFirst(slices.Concat(members, filter(p.workers, func(n *node) bool { return n.on == nil && n.own >= 0 }))))
	f.Summary = fmt.Sprintf("Every worker of %s waits for work that is still in its queue, so nobody is left to run that.", d.poolName(p))
	if len(p.workers) == 1 && p.object != poolOf(p.workers[0]) {
		f.Summary = fmt.Sprintf("%s waits for work that is still in its own queue, so nobody is left to run that.", p.workers[0].name())
	}
	f.Causes = []Cause{d.queuedCause(waiter, p)}
	f.Cycle = []Link{{Thread: "each worker", WaitsFor: "for the queue of " + count(len(p.queued), "task"), Relation: "which can be run only by"}}
	d.doubt(f)
}

// occupiedPoolFindings reports a task that is awaited, and queued behind tasks that never end.
func (d *diagnosis) occupiedPoolFindings() {
	waiting := filter(d.all(), func(n *node) bool {
		return n.on != nil && n.on.pool != nil && d.matters(n) && (d.age(n) >= settled/2 || d.polls(n)) && d.live().wakings[n] < periodic
	})
	for _, waiters := range groupBy(waiting, func(n *node) *resource { return n.on }) {
		p := waiters[0].on.pool
		occupants := filter(p.workers, func(n *node) bool {
			_, occupied := d.occupation(n)
			return occupied && !d.guilty[n]
		})
		if occupants == nil {
			continue
		}
		for _, n := range occupants {
			d.loops[n], _ = d.occupation(n)
		}
		f := d.add(PoolStarvation, false, slices.Concat(waiters, filter(occupants, func(n *node) bool { return !slices.Contains(waiters, n) })))
		f.Summary = fmt.Sprintf("%s for a task that is queued in %s, where %s in a loop of %s that does not end.",
			subject(waiters, "waits", "wait"), d.poolName(p), subject(occupants, "is", "are"), shortMethod(d.loops[occupants[0]].Method))
		f.Causes = []Cause{d.queuedCause(waiters[0], p)}
	}
}
