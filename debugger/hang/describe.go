package hang

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// goal is what a thread waits for, in words that can follow "waits".
func (g *graph) goal(n *node) string {
	w := &n.wait
	name := func() string { return g.name(w.subject, n, 0) }
	switch w.means {
	case onMonitor:
		return "for the monitor of " + name()
	case onClass:
		return "for the initialisation of class " + shortClass(n.Wait.Class.Name)
	case onLock:
		lock := g.lockName(n)
		if g.isAny(w.key, readWriteSync, stampedLock) {
			return fmt.Sprintf("for the %s lock of %s", map[bool]string{true: "read", false: "write"}[w.shared], lock)
		}
		return "for " + lock
	case onNotify:
		return "for a notify on " + name()
	case onCarrier:
		return "for a carrier"
	case onThread:
		return "for the end of thread " + g.threadName(w.key)
	case onFuture:
		return "for the result of " + name()
	case onExecutor:
		return "for the termination of " + name()
	case onOutside:
		if n.isInC() {
			return goalInC(n)
		}
		return "to " + w.io.Description
	}
	return g.signalGoal(n)
}

// lockName names the lock itself, where the program has called something that uses it.
func (g *graph) lockName(n *node) string {
	w := &n.wait
	name, _ := g.variableFor(w.key, n, 0)
	switch {
	case name == "" && g.core(w.subject) == w.key:
		return g.name(w.subject, n, 0)
	case name == "" && !g.is(w.subject, locks+"Condition"):
		return "the lock inside " + g.name(w.subject, n, 0)
	}
	return g.name(w.key, n, 0)
}

func (g *graph) signalGoal(n *node) string {
	w := &n.wait
	if w.subject == heap.Null {
		return "to be unparked"
	}
	name := g.name(w.subject, n, 0)
	switch {
	case g.is(w.subject, concurrent+"CountDownLatch"):
		return fmt.Sprintf("for %s to count down from %d", name, g.number(w.key, "state"))
	case g.is(w.subject, concurrent+"Semaphore"):
		return fmt.Sprintf("for a permit of %s, which has %d", name, g.number(w.key, "state"))
	case g.is(w.subject, concurrent+"CyclicBarrier"):
		return fmt.Sprintf("at %s for %d more of %d parties", name, g.number(w.subject, "count"), g.number(w.subject, "parties"))
	case g.is(w.subject, concurrent+"Phaser"):
		state := g.number(w.subject, "state")
		return fmt.Sprintf("at %s for %d more of %d parties", name, uint16(state), uint16(state>>16))
	case g.is(w.subject, concurrent+"Exchanger"):
		return "for a partner at " + name
	case g.is(w.subject, concurrent+"BlockingQueue") && takes(w.method):
		return "for an element of " + name
	case g.is(w.subject, concurrent+"BlockingQueue"):
		return "for room in " + name
	case g.is(w.subject, locks+"Condition"):
		return "for a signal on " + name
	case w.method != "":
		return fmt.Sprintf("in %s of %s", inspect.UTF8(w.method), name)
	}
	return "to be unparked from " + name
}

// doing is a thread's state as the rest of a sentence that begins with its name.
func (g *graph) doing(n *node) string {
	w := &n.wait
	switch {
	case n.Frozen():
		return "is frozen"
	case w.means == notBlocked:
		return "is running"
	case w.inC.Busy:
		return "is running " + goalInC(n)
	case n.role == service && g.underBuildTool && (isOfBuildTool(n) || poolOf(n) != heap.Null):
		return "is a thread of the build tool"
	case n.role == service:
		return "is an idle service thread of the JDK"
	case n.role == scheduled:
		return "waits for the time of a scheduled task"
	case n.role == idle || n.role == lingering:
		if pool := poolOf(n); pool != heap.Null {
			return "is an idle worker of " + g.name(pool, n, 0)
		}
		return "is the thread of a Timer that has no tasks"
	case w.means == onSleep:
		return "sleeps"
	case w.timesOut() || w.io.Timed:
		return "waits, with a timeout, " + g.goal(n)
	}
	return "waits " + g.goal(n)
}

// Doing is a thread's state as the rest of a sentence that begins with its name.
func (w *Watcher) Doing(t *vm.Thread) string {
	g := w.newGraph()
	return g.doing(g.node(t)) + g.heldBy(g.node(t))
}

// heldBy adds who must act first.
func (g *graph) heldBy(n *node) string {
	r := g.awaited(n)
	switch {
	case r == nil || r.relation == "":
		return ""
	case r.ended != nil:
		return fmt.Sprintf(", %s %s, which has ended", r.relation, List(r.ended))
	case len(r.holders) > 4:
		return fmt.Sprintf(", %s %d threads", r.relation, len(r.holders))
	}
	return fmt.Sprintf(", %s %s", r.relation, who(r.holders))
}

func (g *graph) holdName(n *node, h hold) string {
	name := g.name(h.core, n, h.depth)
	switch {
	case h.monitor:
		return "the monitor of " + name
	case g.is(h.core, semaphoreSync):
		return "a permit of " + name
	case g.is(h.core, readWriteSync) && g.ref(h.core, "exclusiveOwnerThread") == n.Object():
		return "the write lock of " + name
	case g.is(h.core, readWriteSync):
		return "the read lock of " + name
	}
	return name
}

// allHolds adds to the locks that a thread's frames have taken those that others are waiting for.
// The instruction of such a one is -1.
func (g *graph) allHolds(n *node) []hold {
	if g.contended == nil {
		g.contended = map[*node][]heap.Ref{}
		seen := map[*resource]bool{}
		for _, waiter := range g.all() {
			if waiter.wait.means != onLock {
				continue
			}
			if r := g.awaited(waiter); r != nil && !seen[r] && r != g.resources[resourceKey{waiter.wait.key, "queue"}] {
				seen[r] = true
				for _, holder := range r.holders {
					g.contended[holder] = append(g.contended[holder], waiter.wait.key)
				}
			}
		}
	}
	holds := g.holds(n)
	for _, core := range g.contended[n] {
		if !slices.ContainsFunc(holds, func(h hold) bool { return h.core == core && !h.monitor }) {
			holds = append(holds, hold{core: core, index: -1})
		}
	}
	return holds
}

func (g *graph) whereTaken(n *node, h hold) *Place {
	if h.index < 0 {
		return nil
	}
	// Where the JDK took it, the user wants to see the call that led there.
	if i := slices.IndexFunc(n.frames[h.depth:], func(f vm.Frame) bool { return f.Method.IsProgram() }); i > 0 {
		caller := n.frames[h.depth+i]
		return g.place(code.Of(caller), h.depth+i)
	}
	return g.place(code.At(n.frames[h.depth].Method, h.index), h.depth)
}

func (g *graph) party(n *node) Party {
	p := Party{ThreadID: n.ID, Thread: n.name(), Doing: g.doing(n) + g.heldBy(n)}
	if n.runsProgram() || n.role == acting || n.role == waiting {
		p.At = g.placeOf(n)
	}
	for _, h := range g.allHolds(n) {
		// The JDK's inner locks are of interest only if somebody wants them.
		if h.index < 0 || n.frames[h.depth].Method.IsProgram() || g.isWanted(h.core) {
			p.Holds = append(p.Holds, Hold{Lock: g.holdName(n, h), Taken: g.whereTaken(n, h)})
		}
	}
	for _, r := range g.resources {
		if r == nil || r.loans == nil || !r.has(n) {
			continue
		}
		for _, l := range filter(r.loans, func(l loan) bool { return l.holder == n }) {
			p.Holds = append(p.Holds, Hold{Lock: "an item from " + inspect.UTF8(l.call.Member().Name), Taken: g.place(l.call, l.depth)})
		}
	}
	for _, f := range n.frames {
		if f.Method.Name == "<clinit>" && g.resources[resourceKey{f.Method.Class.Mirror(), "class"}] != nil {
			p.Holds = append(p.Holds, Hold{Lock: "the initialisation of class " + shortClass(f.Method.Class.Name)})
		}
	}
	return p
}

func (g *graph) isWanted(monitor heap.Ref) bool {
	return g.resources[resourceKey{monitor, "monitor"}] != nil
}

// parties describes threads. If they are many, one stands for all that are alike.
func (g *graph) parties(nodes []*node, describe func(*node) Party) (parties []Party) {
	const few = 5
	type likeness struct {
		stack string
		means means
		role  role
		alone *node
	}
	for _, group := range groupBy(nodes, func(n *node) likeness {
		if len(nodes) <= few {
			return likeness{alone: n}
		}
		return likeness{stack: stackKey(n), means: n.wait.means, role: n.role}
	}) {
		p := describe(group[0])
		p.Alike = len(group) - 1
		parties = append(parties, p)
	}
	return parties
}

// Overview says what every thread is doing, but for the JDK's idle service threads.
func (w *Watcher) Overview() []Party {
	g := w.wholeGraph()
	return g.parties(filter(g.all(), func(n *node) bool {
		return n.role != service && (n.runsProgram() || !n.isInside("java/lang/ProcessHandleImpl"))
	}), func(n *node) Party {
		p := g.party(n)
		if n.wait.timesOut() {
			p.Notes = append(p.Notes, fmt.Sprintf("%v is left of its wait", max(n.wait.left, 0).Round(time.Millisecond)))
		}
		return p
	})
}

func (w *Watcher) wholeGraph() *graph {
	w.clock.now()
	g := w.reporting
	if g == nil {
		g = w.newGraph()
	}
	for _, n := range g.all() {
		g.awaited(n)
	}
	return g
}

// Groups describes every thread. Where several are in one state with equal stacks, the first stands
// for them all; but the thread with the ID apart stands alone.
func (w *Watcher) Groups(apart int) (groups []Group) {
	const few = 3
	g := w.wholeGraph()
	likeness := func(n *node) string {
		key := []byte{byte(n.wait.means), byte(n.role)}
		if n.ID == apart || n.Frozen() {
			return fmt.Sprint("#", n.ID)
		}
		for _, f := range n.frames {
			key = binary.AppendVarint(binary.AppendVarint(key, int64(f.Method.Offset)), int64(f.Index))
		}
		return string(key)
	}
	for _, alike := range groupBy(g.all(), likeness) {
		size := len(alike)
		if size <= few {
			size = 1
		}
		for members := range slices.Chunk(alike, size) {
			group := Group{Party: g.party(members[0])}
			for _, n := range members {
				group.ThreadIDs = append(group.ThreadIDs, n.ID)
			}
			group.Alike = size - 1
			groups = append(groups, group)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return a.ThreadID - b.ThreadID })
	return groups
}

func endedParties(r *resource) (parties []Party) {
	for _, name := range r.ended {
		parties = append(parties, Party{Thread: name, Doing: "has ended, and still holds it"})
	}
	return parties
}
