package hang

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm"
)

// A use is a thread's holding or awaiting of a lock.
type use struct {
	*node
	hold
	owns bool
}

// Locks lists the locks and permits that the program's code holds, and all that are awaited. Those come first.
func (w *Watcher) Locks() (all []Lock) {
	g := w.wholeGraph()
	var uses []use
	for _, n := range g.all() {
		means := n.wait.means
		if means == onMonitor || means == onLock || g.is(n.wait.key, semaphoreSync) {
			uses = append(uses, use{n, hold{core: n.wait.key, monitor: means == onMonitor}, false})
		}
	}
	for _, n := range g.all() {
		for _, h := range g.allHolds(n) {
			if h.index < 0 || n.frames[h.depth].Method.IsProgram() || g.isWanted(h.core) {
				uses = append(uses, use{n, h, true})
			}
		}
	}
	for _, group := range groupBy(uses, func(u use) hold { return hold{core: u.core, monitor: u.monitor} }) {
		all = append(all, g.describeLock(group))
	}
	for _, a := range g.permits.accounts {
		sync := g.Heap.GetWeak(a.sync)
		owners := g.permitOwners(hold{core: sync})
		if owners != nil && !slices.ContainsFunc(uses, func(u use) bool { return u.core == sync }) {
			all = append(all, Lock{Name: g.name(sync, g.all()[0], 0), Owners: owners, Waiters: []Party{}})
		}
	}
	return all
}

func (g *graph) describeLock(uses []use) Lock {
	var owners, waiters []*node
	holds := map[*node]hold{}
	for _, u := range uses {
		if u.owns {
			owners = append(owners, u.node)
			holds[u.node] = u.hold
		} else {
			waiters = append(waiters, u.node)
		}
	}
	first := uses[0]
	lock := Lock{Name: g.name(first.core, first.node, first.depth), Owners: []Party{}, Waiters: []Party{}}
	lock.Owners = append(lock.Owners, g.permitOwners(first.hold)...)
	if len(lock.Owners) == 0 {
		lock.Owners = append(lock.Owners, g.parties(owners, func(n *node) Party {
			return Party{ThreadID: n.ID, Thread: n.name(), Doing: "holds " + g.holdName(n, holds[n]), At: g.whereTaken(n, holds[n])}
		})...)
	}
	if r := g.awaited(first.node); !first.owns && r != nil {
		lock.Owners = append(lock.Owners, endedParties(r)...)
	}
	lock.Waiters = append(lock.Waiters, g.parties(waiters, func(n *node) Party {
		return Party{ThreadID: n.ID, Thread: n.name(), Doing: g.doing(n), At: g.placeOf(n)}
	})...)
	return lock
}

// permitOwners lists who has taken a semaphore's permits, if that has been recorded.
func (g *graph) permitOwners(h hold) (owners []Party) {
	type taker struct {
		thread *vm.Thread
		at     site
	}
	takes, _ := g.permits.takenOf(h.core)
	for _, group := range groupBy(takes, func(t take) taker { return taker{t.thread, t.at} }) {
		permits := 0
		for _, t := range group {
			permits += t.permits
		}
		thread := group[0].thread
		owner := Party{ThreadID: thread.ID, Thread: ThreadName(thread), Doing: "holds " + count(permits, "permit"), At: g.place(group[0].at, 0)}
		if thread.State() == vm.Ended {
			owner.ThreadID = 0
			owner.Doing = fmt.Sprintf("has ended, and still %s", owner.Doing)
		}
		owners = append(owners, owner)
	}
	return owners
}
