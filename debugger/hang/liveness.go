package hang

// That some thread can still act says nothing about any one wait, so each wait is judged by itself. The
// threads that act by themselves form the first reach. Each thread whose wait that reach can end joins
// it, until none does. A thread that only waits for stuck ones, with or without a timeout, never joins.
//
// This is done once for each pace, from the busiest, since it matters who the waker is: a thread in the
// middle of a job will get there, whereas one that waits for clients may never have a reason to.

import (
	"slices"

	"example.com/vmdbg/vm/heap"
)

// liveness says, of each wait and each endless loop, the busiest pace of the threads that could end it.
type liveness struct {
	*graph
	reach *reach
	// ofJDK is the reach of the JDK's own tasks and threads, which may complete any future in it.
	ofJDK   *reach
	wakings map[*node]pace
	breaks  map[*node]pace
	// traffic says that a busy thread can use a socket, and so may set any server's thread to work.
	traffic bool
	// anyBusy says that a thread or a scheduled task has a job to finish.
	anyBusy bool
}

// live computes the liveness on first use.
func (d *diagnosis) live() *liveness {
	if d.liveness != nil {
		return d.liveness
	}
	l := &liveness{graph: d.graph, reach: d.newReach(), ofJDK: d.newReach(), wakings: map[*node]pace{}, breaks: map[*node]pace{}}
	d.liveness = l
	if d.standstill {
		return l
	}
	for _, p := range []pace{busy, periodic, reactive} {
		l.addActors(p)
		if p == busy && d.inService {
			l.addHandlers()
		}
		for l.spread(p) {
		}
		if p == busy {
			l.traffic = l.anyBusy && l.reach.usesSockets()
		}
	}
	return l
}

func (l *liveness) addActors(p pace) {
	for _, n := range l.all() {
		if l.paceOf(n) == p && n.role != scheduled {
			l.anyBusy = l.anyBusy || p == busy
			l.addThread(n)
		}
	}
	for _, task := range l.timedTasks() {
		if l.paceOfTask(task) != p {
			continue
		}
		l.anyBusy = l.anyBusy || p == busy
		l.reach.addObject(task, 0)
		if l.ClassOf(l.bodyOf(task)).IsJDK() {
			l.ofJDK.addObject(task, 0)
		}
	}
}

// addHandlers adds the shutdown hooks and signal handlers, for which a service's threads rightly wait.
// They count only for the calls in the user's own code, and not as traffic.
func (l *liveness) addHandlers() {
	handlers := l.newReach()
	for _, handler := range l.handlers() {
		handlers.addObject(handler, 0)
	}
	for _, n := range l.all() {
		if n.wait.subject != heap.Null && handlers.ownCodeCanEnd(&n.wait) && handlers.contains(n.wait.subject) {
			l.wakings[n] = periodic
		}
		if endless, ok := l.endlessLoop(n); ok && handlers.canBreak(endless) {
			l.breaks[n] = reactive
		}
	}
}

func (l *liveness) addThread(n *node) {
	l.reach.addThread(n)
	if !n.runsProgram() && poolOf(n) == heap.Null {
		l.ofJDK.addThread(n)
	}
}

// spread adds the threads that can now be woken, and reports whether there were any.
func (l *liveness) spread(p pace) (more bool) {
	l.reach.finish()
	if l.reach.unloaded && p == busy {
		for _, v := range l.staticVariables() {
			l.reach.addObject(v.object, 0)
		}
	}
	var woken []*node
	for _, n := range l.all() {
		if endless, ok := l.endlessLoop(n); ok && l.breaks[n] < p && l.reach.canBreak(endless) {
			l.breaks[n] = p
			more = true
		}
		if n.wait.means != notBlocked && n.role != service && l.wakings[n] < p && l.canWake(n, p) {
			l.wakings[n] = p
			woken = append(woken, n)
		}
	}
	for _, n := range woken {
		if l.paceOf(n) < p && n.role != scheduled {
			l.addThread(n)
		}
	}
	return more || woken != nil
}

// moves reports whether a thread goes on at a pace or a busier one, by itself or once it is woken.
func (l *liveness) moves(n *node, p pace) bool { return max(l.paceOf(n), l.wakings[n]) >= p }

func (l *liveness) canWake(n *node, p pace) bool {
	w := &n.wait
	r := n.on
	switch {
	case r != nil && l.holdersMove(r, p):
		return true
	case r != nil && (r.owned || w.means == onThread || w.means == onOutside || w.means == onCarrier || l.isTask(w.key)):
		return false
	case r != nil && r.loans != nil && p < busy:
		return false // a pool's housekeeping does not bring back what is lent
	case w.means == onSleep || w.means == onOutside:
		return false
	case w.means == onFuture && (l.isDue(w.key) || l.ofJDK.canReach(w.key)):
		return true
	}
	return l.reach.canEnd(w) || p == busy && l.reach.unloaded && l.reach.contains(w.subject)
}

func (r *reach) canReach(object heap.Ref) bool {
	r.finish()
	return r.contains(object)
}

func (l *liveness) holdersMove(r *resource, p pace) bool {
	moves := func(holder *node) bool {
		if _, occupied := l.occupation(holder); occupied && r.pool != nil {
			return l.breaks[holder] >= max(p, periodic)
		}
		if r.ending && holder.role == idle {
			return false // more work would not end it
		}
		return l.moves(holder, p)
	}
	if r.anyWillDo {
		return slices.ContainsFunc(r.holders, moves)
	}
	return r.ended == nil && !slices.ContainsFunc(r.holders, func(holder *node) bool { return !moves(holder) })
}
