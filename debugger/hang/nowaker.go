package hang

import (
	"fmt"
	"slices"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// needsWaker holds for a thread that waits for something which no stuck thread in particular owes it.
func (d *diagnosis) needsWaker(n *node) bool {
	w := &n.wait
	switch {
	case d.guilty[n] || n.role != waiting && n.role != acting || d.onlyIdles(n):
		return false
	case n.on != nil:
		if !n.on.ending || slices.ContainsFunc(n.on.holders, func(holder *node) bool { return holder.role != idle }) {
			return false
		}
	case w.means != onNotify && w.means != onSignal && w.means != onFuture && w.means != onExecutor && w.means != onLock:
		return false
	}
	return d.standstill || w.means != onLock && d.matters(n) && d.paceOf(n) != busy && d.isForsaken(n)
}

// isForsaken judges a wait in a program that can still act.
func (d *diagnosis) isForsaken(n *node) bool {
	if n.own < 0 && d.held[n] == nil && (n.wait.timed || d.inService && n.Thread != d.main) {
		return false // a library's thread between two jobs
	}
	switch d.live().wakings[n] {
	case halted:
		return d.causesOf(n) != nil || !d.waitsByDesign(n)
	case reactive:
		return d.makesNoProgress(n)
	}
	return false
}

// makesNoProgress judges a wait that only input from outside, or a library's housekeeping, could end. It
// is stuck if it is part of a job, has lasted, and no thread is at work that might send that input.
func (d *diagnosis) makesNoProgress(n *node) bool {
	hasLasted := d.age(n) >= settled || d.polls(n) && time.Duration(n.TimedWaits)*(n.wait.left+d.age(n)) >= settled
	switch {
	case n.own < 0 || !hasLasted || d.live().traffic || !d.polls(n) && d.mayBeInTransit(n) || d.awaitsWork(n) || d.paceOf(n) == periodic:
		return false
	case d.inTest(n):
		return true
	case d.waitsLast(n) && !n.wait.insideJDK && (n.Thread == d.main || !d.inTask(n)) || n.own != len(n.library) && d.awaitsClosing(n):
		return false
	}
	// Without a client of its own, a server may well be waiting for what a later request brings.
	isClient := len(d.otherEnds()) > 0 || !d.serving
	return isClient || !d.live().reach.ownCodeCanEnd(&n.wait)
}

func (d *diagnosis) noWakerFindings() {
	stuck := d.withoutDependents(filter(d.all(), d.needsWaker))
	// A daemon that waits for work is a cause only if nothing else is.
	others := filter(stuck, func(n *node) bool { return d.matters(n) || !d.mainEnded() && !d.awaitsWork(n) && !isOfBuildTool(n) })
	if others != nil || d.findings != nil || d.mainEnded() {
		stuck = others
	}
	if i := slices.IndexFunc(stuck, func(n *node) bool { return n.Thread == d.main }); i >= 0 {
		stuck = append(slices.Clone(stuck[i+1:]), stuck[:i+1]...) // it mostly waits for the others
	}
	for _, group := range groupBy(stuck, stackKey) {
		n := group[0]
		if n.Thread == d.main && d.findings != nil && d.live().wakings[n] == reactive && d.causesOf(n) == nil {
			d.findings[0].dependents = append(d.findings[0].dependents, n) // it is their client
			continue
		}
		f := d.add(NoWaker, d.standstill, group)
		ending := "no thread is left to wake"
		switch {
		case d.standstill:
		case d.live().wakings[n] == reactive:
			ending = "no thread is working to wake"
			f.Notes = append(f.Notes, "Only input from outside, or a library's housekeeping, could still end the wait.")
		default:
			ending = "no thread that can still act seems able to wake"
		}
		f.Summary = fmt.Sprintf("%s %s, and %s %s.", subject(group, "waits", "wait"), d.goal(n), ending, plural(len(group), "it", "them"))
		f.Causes = d.causesOf(n)
		f.Notes = slices.Concat(d.wakerNotes(n), f.Notes)
		d.doubt(f)
	}
}

// withoutDependents leaves to an earlier finding the threads that its culprits would have woken.
func (d *diagnosis) withoutDependents(stuck []*node) []*node {
	const mostTried = 8
	for _, f := range d.findings[:min(len(d.findings), mostTried)] {
		if stuck == nil {
			break
		}
		r := d.newReach()
		for _, n := range f.culprits {
			r.addThread(n)
		}
		f.dependents = filter(stuck, func(n *node) bool { return d.held[n] == nil && d.causesOf(n) == nil && r.canEnd(&n.wait) })
		dependent := setOf(f.dependents)
		stuck = filter(stuck, func(n *node) bool { return !dependent[n] })
	}
	return stuck
}

func (d *diagnosis) wakerNotes(n *node) (notes []string) {
	w := &n.wait
	wakers := d.wakers(w)
	last, known := d.signals.last(w.key)
	switch {
	case slices.ContainsFunc(wakers, func(name string) bool { return d.signals.retired[name] }):
	case known:
		note := fmt.Sprintf("It was last signalled by %s at %v", ThreadName(last.thread), d.place(last.at, 0))
		if last.thread.State() == vm.Ended {
			note += ", and that thread has ended"
		}
		notes = append(notes, note+".")
	case d.signals.count < signalsKept && n.runsProgram() && len(wakers) > 0 && slices.Contains([]string{"notify", "signal", "countDown"}, wakers[0]):
		notes = append(notes, "The program has never signalled it.")
	}
	if w.means == onExecutor && n.on != nil {
		notes = append(notes, "Its workers are idle, but nothing has shut it down.")
	}
	if w.means == onFuture && d.live().wakings[n] == halted {
		notes = append(notes, "No thread is computing it, and no executor with a worker has its task in the queue.")
	}
	if l, ok := programLoop(n); ok && (w.means == onNotify || d.is(w.subject, locks+"Condition")) && l.depth == len(n.library) {
		d.loops[n] = l
	}
	return append(notes, d.historyNotes(n)...)
}

func (d *diagnosis) mainEnded() bool { return d.main.State() == vm.Ended }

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
	if slices.ContainsFunc(d.timedTasks(), func(task heap.Ref) bool { return d.paceOfTask(task) == busy }) {
		return // it may be the one that shuts them down
	}
	f := d.add(IdleThreads, d.standstill, resting)
	f.Summary = fmt.Sprintf("The main thread has ended, but %s, so the program cannot exit.",
		subject(resting, "is idle and is not a daemon", "are idle and are not daemons"))
	f.Notes = append(f.Notes, "Shut down each executor, cancel each Timer and stop each worker, or make their threads daemons.")
	d.doubt(f)
}
