package hang

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm"
)

// needsWaker holds for a thread that waits for something which nobody in particular owes it.
func (d *diagnosis) needsWaker(n *node) bool {
	w := &n.wait
	switch {
	case d.guilty[n] || n.role != waiting && n.role != acting:
		return false
	case n.on != nil:
		if w.means != onThread && w.means != onExecutor || slices.ContainsFunc(n.on.holders, func(holder *node) bool { return holder.role != idle }) {
			return false
		}
	case w.means != onNotify && w.means != onSignal && w.means != onFuture && w.means != onExecutor && w.means != onLock:
		return false
	}
	return d.standstill || w.means != onLock && d.matters(n) && (!w.isBrief() || n.polls()) && (!d.serving || n.Thread != d.main && !w.timed)
}

func (d *diagnosis) noWakerFindings() {
	stuck := filter(d.all(), func(n *node) bool { return d.needsWaker(n) && !d.onlyIdles(n) })
	if !d.standstill && stuck != nil {
		stuck = d.outOfReach(stuck)
	}
	// A daemon that waits for work is a cause only if nothing else is.
	if others := filter(stuck, func(n *node) bool { return d.matters(n) || !d.mainEnded() && !d.awaitsWork(n) }); others != nil || d.findings != nil || d.mainEnded() {
		stuck = others
	}
	if i := slices.IndexFunc(stuck, func(n *node) bool { return n.Thread == d.main }); i >= 0 {
		stuck = append(slices.Clone(stuck[i+1:]), stuck[:i+1]...) // it mostly waits for the others
	}
	for _, group := range groupBy(stuck, d.siteOf) {
		n := group[0]
		f := d.add(NoWaker, d.standstill, group)
		ending := "no thread is left to wake"
		if !d.standstill {
			ending = "no thread that can still act seems able to wake"
		}
		f.Summary = fmt.Sprintf("%s %s, and %s %s.", subject(group, "waits", "wait"), d.goal(n), ending, plural(len(group), "it", "them"))
		f.Notes = d.wakerNotes(n)
		d.doubt(f)
	}
}

// outOfReach leaves out the threads that one which can act might wake, be it through others.
func (d *diagnosis) outOfReach(stuck []*node) []*node {
	r, candidates := d.newReach(), setOf(stuck)
	var asleep []*node
	for _, n := range d.all() {
		if n.role.canAct() && !candidates[n] {
			r.addThread(n)
		} else if n.role != service {
			asleep = append(asleep, n)
		}
	}
	awake := map[*node]bool{}
	const rounds = 8
	for range rounds {
		woken := filter(asleep, func(n *node) bool {
			if n.on != nil {
				return !awake[n] && len(n.on.holders) > 0 && (awake[n.on.holders[0]] || n.on.holders[0].role.canAct() && !candidates[n.on.holders[0]])
			}
			return !awake[n] && r.canEnd(&n.wait)
		})
		for _, n := range woken {
			awake[n] = true
			r.addThread(n)
		}
	}
	return filter(stuck, func(n *node) bool { return !awake[n] })
}

func (d *diagnosis) wakerNotes(n *node) (notes []string) {
	w := &n.wait
	wakers := d.wakers(w)
	last, known := d.signals.last(w.key)
	switch hasGaps := slices.ContainsFunc(wakers, func(name string) bool { return d.signals.retired[name] }); {
	case hasGaps:
	case known:
		note := fmt.Sprintf("It was last signalled by %s at %v", ThreadName(last.thread), d.place(last.at, 0))
		if last.thread.State() == vm.Ended {
			note += ", and that thread has ended"
		}
		notes = append(notes, note+".")
	case d.signals.count < signalsKept && n.runsProgram() && len(wakers) > 0 && slices.Contains([]string{"notify", "signal", "countDown"}, wakers[0]) &&
		(w.means != onNotify || len(n.library) <= 3):
		notes = append(notes, "The program has never signalled it.")
	}
	if w.means == onExecutor && n.on != nil {
		notes = append(notes, "Its workers are idle, but nothing has shut it down.")
	}
	if w.means == onFuture {
		notes = append(notes, "No thread is computing it, and no executor with a worker has its task in the queue.")
	}
	if l, ok := programLoop(n); ok && (w.means == onNotify || d.is(w.subject, locks+"Condition")) && l.depth == len(n.library) {
		d.loops[n] = l
	}
	return notes
}

func (d *diagnosis) mainEnded() bool { return d.main.State() == vm.Ended }

// awaitsWork holds for a hand-made worker: it takes from a queue, in a loop.
func (d *diagnosis) awaitsWork(n *node) bool {
	if !d.is(n.wait.subject, concurrent+"BlockingQueue") || !takes(n.wait.method) || len(d.holds(n)) > 0 {
		return false
	}
	_, inLoop := programLoop(n)
	return inLoop
}

func (d *diagnosis) onlyIdles(n *node) bool {
	return d.mainEnded() && d.held[n] == nil && n.wait.means == onSignal && d.awaitsWork(n)
}

func (d *diagnosis) idleFindings() {
	if !d.mainEnded() || d.serving {
		return
	}
	keepers := filter(d.all(), func(n *node) bool { return !n.Daemon })
	resting := filter(keepers, func(n *node) bool {
		return !d.guilty[n] && (n.role == idle || n.role == lingering || n.role == scheduled || d.onlyIdles(n))
	})
	if resting == nil || len(resting) < len(keepers) && (!d.standstill || d.findings != nil) {
		return
	}
	f := d.add(IdleThreads, d.standstill, resting)
	f.Summary = fmt.Sprintf("The main thread has ended, but %s, so the program cannot exit.",
		subject(resting, "is idle and is not a daemon", "are idle and are not daemons"))
	f.Notes = append(f.Notes, "Shut down each executor, cancel each Timer and stop each worker, or make their threads daemons.")
	d.doubt(f)
}
