package hang

import (
	"fmt"
	"slices"
)

// carrierAwaited is any of the carriers, which the pinned threads have.
func (g *graph) carrierAwaited() *resource {
	return g.resource(resourceKey{use: "carrier"}, func(r *resource) bool {
		r.relation = "all pinned by"
		r.anyWillDo = true
		r.holders = filter(g.all(), func(n *node) bool { return n.IsPinned() })
		return r.holders != nil
	})
}

// carrierFindings reports virtual threads that are pinned to every carrier, and wait for one that has none.
func (d *diagnosis) carrierFindings() {
	starved := filter(d.all(), func(n *node) bool { return n.wait.means == onCarrier && n.on != nil })
	if starved == nil || !d.standstill && (!d.suspicions || d.age(starved[0]) < settled/2) {
		return
	}
	pinned := starved[0].on.holders
	if !d.standstill && d.live().wakings[starved[0]] >= periodic {
		return
	}
	wouldWake := func(n *node) bool {
		r := d.newReach()
		r.addThread(n)
		return slices.ContainsFunc(pinned, func(p *node) bool {
			return p.on != nil && slices.Contains(p.on.holders, n) || p.on == nil && r.canEnd(&p.wait)
		})
	}
	const mostTried = 64
	waker := slices.IndexFunc(slices.Concat(starved[:min(len(starved), mostTried)], starved[max(len(starved)-1, 0):]), wouldWake)
	if waker < 0 && slices.ContainsFunc(pinned, func(n *node) bool { return d.forGood[n] }) {
		return // the pinned threads have a hang of their own
	}
	f := d.add(PoolStarvation, d.standstill, slices.Concat(pinned, starved))
	f.Summary = fmt.Sprintf("Virtual threads are pinned to all %s, so %s cannot run: %s inside a monitor or a class initialiser.",
		count(d.Carriers(), "carrier"), who(starved), subject(pinned, "waits", "wait"))
	if waker >= 0 {
		n := starved[len(starved)-1]
		if waker < min(len(starved), mostTried) {
			n = starved[waker]
		}
		f.Causes = []Cause{{Kind: Queued, Thread: n.name(), At: d.placeOf(n), Summary: n.name() + " would end their wait, but gets no carrier."}}
	}
	f.Notes = append(f.Notes, "Use a ReentrantLock in place of synchronized around the wait. From JDK 24 on, a monitor does not pin.")
	d.doubt(f)
}
