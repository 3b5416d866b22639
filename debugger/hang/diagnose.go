package hang

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A diagnosis turns a graph into findings. Each thread is blamed at most once.
type diagnosis struct {
	*graph
	findings []*draft
	guilty   map[*node]bool
	loops    map[*node]loop
	waiters  map[*resource][]*node
	held     map[*node][]*resource
	forGood  map[*node]bool

	standstill  bool
	serving     bool // some thread waits for clients
	anyRunnable bool
	aboutToAct  bool // some thread is in a short wait that is not one of a series
}

type draft struct {
	Finding
	culprits []*node
	ended    []Party
}

// Diagnose explains what is stuck. Unless suspicions are wanted, it gives only what is certain.
func (w *Watcher) Diagnose(suspicions bool) []Finding {
	findings := []Finding{}
	if w.main == nil {
		return findings
	}
	d := w.newDiagnosis()
	d.cycleFindings()
	d.abandonedFindings()
	if suspicions && !d.standstill {
		d.spinFindings()
		d.ioFindings()
		d.pollFindings()
	}
	if suspicions || d.standstill {
		d.noWakerFindings()
		d.idleFindings()
	}
	for _, certain := range []bool{true, false} {
		for _, f := range d.findings {
			if f.Certain == certain && (certain || suspicions) {
				findings = append(findings, d.complete(f))
			}
		}
	}
	return findings
}

func (w *Watcher) newDiagnosis() *diagnosis {
	d := &diagnosis{
		graph: w.wholeGraph(), guilty: map[*node]bool{}, loops: map[*node]loop{},
		waiters: map[*resource][]*node{}, held: map[*node][]*resource{},
	}
	d.standstill, d.forGood = d.atStandstill(), setOf(d.stuckForGood(d.all()))
	for _, n := range d.all() {
		d.serving = d.serving || n.role == serving
		d.anyRunnable = d.anyRunnable || n.State() == vm.Runnable
		d.aboutToAct = d.aboutToAct || n.role.canAct() && n.wait.isBrief() && !n.polls()
		if n.on == nil {
			continue
		}
		if d.waiters[n.on] == nil {
			for _, holder := range n.on.holders {
				d.held[holder] = append(d.held[holder], n.on)
			}
		}
		d.waiters[n.on] = append(d.waiters[n.on], n)
	}
	return d
}

func (d *diagnosis) add(kind Kind, certain bool, culprits []*node) *draft {
	f := &draft{Finding: Finding{Kind: kind, Certain: certain}, culprits: culprits}
	for _, n := range culprits {
		d.guilty[n] = true
	}
	d.findings = append(d.findings, f)
	return f
}

func (d *diagnosis) isCertain(nodes []*node) bool {
	return d.standstill || slices.ContainsFunc(nodes, func(n *node) bool { return d.forGood[n] })
}

// matters tells whether a thread's being stuck keeps anything from happening. A daemon that nobody
// waits for may well be meant to wait for ever.
func (d *diagnosis) matters(n *node) bool {
	return !d.guilty[n] && (!n.Daemon || d.held[n] != nil || n.runsProgram() && (d.isVirtual(n) || n.isInC() || poolOf(n) != heap.Null))
}

// complete adds the threads that wait behind a finding's culprits, and describes them all.
func (d *diagnosis) complete(f *draft) Finding {
	var lockedOut []*node
	seen, entered := setOf(f.culprits), map[*resource]bool{}
	for queue := slices.Clone(f.culprits); len(queue) > 0; queue = queue[1:] {
		for _, r := range d.held[queue[0]] {
			for i := 0; !entered[r] && i < len(d.waiters[r]); i++ {
				n := d.waiters[r][i]
				if seen[n] || d.guilty[n] {
					continue
				}
				if seen[n], queue = true, append(queue, n); n.wait.means <= onLock || d.is(n.wait.key, semaphoreSync) {
					lockedOut = append(lockedOut, n)
				} else {
					f.Bystanders = append(f.Bystanders, n.name())
				}
			}
			entered[r] = true
		}
	}
	f.Threads = namesOf(slices.Concat(f.culprits, lockedOut))
	for _, p := range f.ended {
		f.Threads = append(f.Threads, p.Thread)
	}
	f.Parties = slices.Concat(d.parties(f.culprits, d.culprit), f.ended, d.parties(lockedOut, d.party))
	return f.Finding
}

func (d *diagnosis) culprit(n *node) Party {
	p := d.party(n)
	if l, ok := d.loops[n]; ok {
		if p.Notes = d.loopNotes(l); l.frame.Method.IsProgram() {
			p.At = d.place(site{l.frame.Method, l.frame.Index}, l.depth)
		}
	}
	return p
}

// doubt says why a finding is not certain.
func (d *diagnosis) doubt(f *draft) {
	timed := filter(f.culprits, func(n *node) bool { return n.wait.timed })
	switch actor := d.findActor(); {
	case f.Certain:
	case timed != nil:
		f.Notes = append(f.Notes, fmt.Sprintf("Not certain: the wait of %s has a timeout.", who(timed)))
	case actor != nil:
		f.Notes = append(f.Notes, fmt.Sprintf("Not certain: %s can still act.", ThreadName(actor)))
	case d.handler() != "":
		f.Notes = append(f.Notes, fmt.Sprintf("Not certain: the program has %s, which may end the wait.", d.handler()))
	}
}

func (d *diagnosis) cycleFindings() {
	edge := func(n *node) *resource {
		// A server's main thread may join itself in order to stay.
		if n.polls() || d.serving && n.wait.means == onThread && n.wait.key == n.Object() {
			return nil
		}
		return n.on
	}
	for _, members := range cycles(d.all(), edge) {
		starved := slices.IndexFunc(members, func(n *node) bool { return n.on.pool != nil })
		if starved >= 0 && !slices.ContainsFunc(members, func(n *node) bool { return n.on.pool == nil && n.wait.means != onFuture }) {
			d.starvation(members, members[starved])
			continue
		}
		path := ring(members)
		onPath := setOf(path)
		f := d.add(Deadlock, d.isCertain(members), append(path, filter(members, func(n *node) bool { return !onPath[n] })...))
		if f.Summary = who(f.culprits) + " wait for each other."; len(members) == 1 {
			f.Summary = who(members) + " waits for itself."
		}
		const longestDrawn = 12
		for i := 0; i < len(path) && len(path) <= longestDrawn; i++ {
			f.Cycle = append(f.Cycle, Link{Thread: path[i].name(), WaitsFor: d.goal(path[i]), Relation: path[i].on.relation})
		}
		if slices.ContainsFunc(members, func(n *node) bool { return d.is(n.wait.key, readWriteSync) && !n.wait.shared && n.on.has(n) }) {
			f.Notes = append(f.Notes, "A read lock cannot be upgraded: the write lock waits for every reader, even the thread that asks.")
		}
		d.doubt(f)
	}
}

func (d *diagnosis) starvation(members []*node, waiter *node) {
	p := waiter.on.pool
	f := d.add(PoolStarvation, d.standstill, oldestFirst(slices.Concat(members, filter(p.workers, func(n *node) bool { return n.on == nil }))))
	name := d.name(p.object, waiter, 0)
	f.Summary = fmt.Sprintf("Every worker of %s waits for work that is still in its queue, so nobody is left to run that.", name)
	f.Cycle = []Link{{Thread: "each worker", WaitsFor: "for the queue of " + count(len(p.queued), "task"), Relation: "which can be run only by"}}
	d.doubt(f)
}

func (d *diagnosis) abandonedFindings() {
	stuck := filter(d.all(), func(n *node) bool { return n.on != nil && n.on.ended != nil && !d.guilty[n] })
	for _, group := range groupBy(stuck, func(n *node) *resource { return n.on }) {
		n := group[0]
		f := d.add(AbandonedLock, d.isCertain(group), group)
		f.Summary = fmt.Sprintf("%s for %s, which %s still held when it ended.", subject(group, "waits", "wait"), d.lockName(n), List(n.on.ended))
		f.ended = endedParties(n.on)
		f.Notes = d.leakNotes(n)
		d.doubt(f)
	}
}

// leakNotes points at the calls that may have left a lock held.
func (d *diagnosis) leakNotes(waiter *node) (notes []string) {
	if taken, ok := d.signals.lastOfEnded(waiter.wait.key); ok {
		return []string{fmt.Sprintf("%s took it at %v.", ThreadName(taken.thread), d.place(taken.at, 0))}
	}
	variable, _ := d.variableFor(waiter.wait.key, waiter, 0)
	for m := range d.programMethods {
		for i := 0; variable != "" && m.Class.State >= vm.Linked && i < len(m.Decoded().Instrs); i++ {
			if at := (site{m, i}); at.takesLock() && at != d.siteOf(waiter) && !at.isGuarded() && d.variableLockedAt(at) == variable {
				notes = append(notes, fmt.Sprintf("No finally block unlocks it after %v.", d.place(at, 0)))
			}
		}
	}
	if isField := strings.Contains(variable, "."); !isField && len(notes) > 1 {
		return nil // local variables of one name need not be one lock
	}
	const most = 3
	return notes[:min(len(notes), most)]
}

// variableLockedAt names the variable that a call takes the lock of, as variableFor would.
func (j *jdk) variableLockedAt(call site) string {
	at, ok := call.operand(0)
	for ok && at.isQuery() {
		at, ok = at.operand(0)
	}
	if !ok {
		return ""
	}
	if op := at.instr().Op; (op == bytecode.Getfield || op == bytecode.Getstatic) && j.fieldAt(at) != nil {
		return fieldName(j.fieldAt(at))
	}
	return at.spell(0)
}
