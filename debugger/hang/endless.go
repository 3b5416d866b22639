package hang

// This file has the findings whose culprit is alive and well, in a loop that does not end.

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/heap"
)

// hoarderFindings reports a thread that keeps an awaited lock for as long as its endless loop runs.
func (d *diagnosis) hoarderFindings() {
	for _, n := range d.all() {
		for _, r := range d.held[n] {
			waiter := d.waiters[r][0]
			if !r.owned || d.guilty[n] || d.guilty[waiter] || d.age(waiter) < settled {
				continue
			}
			l, endless := d.occupation(n)
			takenBefore := func(h hold) bool {
				return h.core == waiter.wait.key && (h.depth > l.depth || h.depth == l.depth && h.index <= l.Head)
			}
			if !endless || !slices.ContainsFunc(d.holds(n), takenBefore) || d.live().breaks[n] >= periodic {
				continue
			}
			d.loops[n] = l
			f := d.add(NoWaker, false, []*node{n})
			f.Summary = fmt.Sprintf("%s %s, which %s keeps for as long as its loop in %s runs.",
				subject(d.waiters[r], "waits", "wait"), d.goal(waiter), n.name(), shortMethod(l.Method))
		}
	}
}

// endlessFindings reports a test or a shutdown hook that waits for the end of a thread whose loop nobody ends.
// Any other thread may be doing so only to keep a service alive.
func (d *diagnosis) endlessFindings() {
	exiting := d.static("java/lang/ApplicationShutdownHooks", "hooks") == heap.Null && d.Boot.Loaded("java/lang/ApplicationShutdownHooks") != nil
	for _, waiter := range d.all() {
		if waiter.on == nil || !waiter.on.ending || waiter.own < 0 || !d.inTest(waiter) && !exiting || d.age(waiter) < settled && !d.polls(waiter) {
			continue
		}
		endless := filter(waiter.on.holders, func(n *node) bool {
			_, occupied := d.occupation(n)
			return occupied && !d.guilty[n] && d.live().breaks[n] < periodic
		})
		if endless == nil {
			continue
		}
		for _, n := range endless {
			d.loops[n], _ = d.occupation(n)
		}
		f := d.add(NoWaker, false, append(endless, waiter))
		f.Summary = fmt.Sprintf("%s waits %s, but %s in a loop of %s that no thread is going to end.",
			waiter.name(), d.goal(waiter), subject(endless, "is", "are"), shortMethod(d.loops[endless[0]].Method))
	}
}
