package hang

import (
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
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

	liveness    *liveness // nil until it is needed
	causes      map[*node][]Cause
	lostReaches map[*failure]*reach

	standstill  bool
	suspicions  bool // they are wanted
	serving     bool // some thread waits for clients
	inService   bool // it serves, or does something periodically, and so may be meant never to end
	anyRunnable bool
}

type draft struct {
	Finding
	culprits []*node
	ended    []Party
	// dependents wait for something that a culprit would have done.
	dependents []*node
}

// Diagnose explains what is stuck. Unless suspicions are wanted, it gives only what is certain.
func (w *Watcher) Diagnose(suspicions bool) []Finding {
	if w.main == nil {
		return []Finding{}
	}
	return w.diagnose(suspicions).report(suspicions)
}

func (w *Watcher) diagnose(suspicions bool) *diagnosis {
	d := w.newDiagnosis(suspicions)
	d.carrierFindings()
	d.cycleFindings()
	d.abandonedFindings()
	if suspicions && !d.standstill {
		d.occupiedPoolFindings()
		d.spinFindings()
		d.findingsInC()
		d.ioFindings()
		d.pollFindings()
		d.hoarderFindings()
		d.endlessFindings()
	}
	if suspicions || d.standstill {
		d.noWakerFindings()
		d.idleFindings()
		d.addBacklogs()
	}
	return d
}

// report describes the findings, the certain ones first. One stands for all that are like it.
func (d *diagnosis) report(suspicions bool) []Finding {
	findings := []Finding{}
	certain := filter(d.findings, func(f *draft) bool { return f.Certain })
	suspected := filter(d.findings, func(f *draft) bool { return !f.Certain && suspicions })
	for _, group := range groupBy(slices.Concat(certain, suspected), (*draft).likeness) {
		first := d.complete(group[0])
		d.nameCoroutines(&first, group[0].culprits)
		var others []string
		for _, f := range group[1:] {
			lockedOut, bystanders := d.behind(f)
			others = append(others, namesOf(slices.Concat(f.culprits, lockedOut))...)
			first.Bystanders = append(first.Bystanders, namesOf(bystanders)...)
		}
		first.Alike = len(group) - 1
		first.Threads = append(first.Threads, others...)
		if others != nil {
			first.Notes = append(first.Notes, fmt.Sprintf("The same has happened %s more, to %s.", plural(first.Alike, "once", fmt.Sprint(first.Alike, " times")), List(others)))
		}
		findings = append(findings, first)
	}
	return findings
}

func (f *draft) likeness() string {
	var stacks []string
	for _, n := range f.culprits {
		stacks = append(stacks, stackKey(n))
	}
	slices.Sort(stacks)
	return fmt.Sprintf("%s %t %q", f.Kind, f.Certain, stacks)
}

func (w *Watcher) newDiagnosis(suspicions bool) *diagnosis {
	d := &diagnosis{
		graph: w.wholeGraph(), suspicions: suspicions, guilty: map[*node]bool{}, loops: map[*node]loop{},
		waiters: map[*resource][]*node{}, held: map[*node][]*resource{}, causes: map[*node][]Cause{}, lostReaches: map[*failure]*reach{},
	}
	d.standstill = d.atStandstill()
	d.forGood = setOf(d.stuckForGood(d.all()))
	listens := d.Ledger().ListeningPorts() != nil
	for _, n := range d.all() {
		// A selector without a port to listen on is a client's.
		d.serving = d.serving || n.role == serving && (listens || !n.selects() || !n.Daemon)
		d.anyRunnable = d.anyRunnable || n.State() == vm.Runnable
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
	d.serving = d.serving || listens && d.anyRunnable
	d.inService = suspicions && (d.serving ||
		slices.ContainsFunc(d.all(), func(n *node) bool { return n.Thread != d.main && d.paceOf(n) >= periodic && d.runsForEver(n) }) ||
		slices.ContainsFunc(d.timedTasks(), func(task heap.Ref) bool { return d.paceOfTask(task) == periodic }))
	return d
}

func (g *graph) runsForEver(n *node) bool {
	_, endless := g.endlessLoop(n)
	return endless || g.paceOf(n) == periodic || g.inTask(n) && g.is(poolOf(n), concurrent+"ScheduledThreadPoolExecutor")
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
	return !d.guilty[n] && (!n.Daemon || d.held[n] != nil || n.runsProgram() && (d.isVirtual(n) || n.isInC() || d.inTask(n) && (n.own >= 0 || poolOf(n) != heap.Null) || d.inTest(n)))
}

// behind lists the threads that wait behind a finding's culprits: for their locks, and for them to finish.
func (d *diagnosis) behind(f *draft) (lockedOut, bystanders []*node) {
	seen := setOf(f.culprits)
	entered := map[*resource]bool{}
	for queue := slices.Clone(f.culprits); len(queue) > 0; queue = queue[1:] {
		for _, r := range filter(d.held[queue[0]], func(r *resource) bool { return !entered[r] }) {
			entered[r] = true
			for _, n := range filter(d.waiters[r], func(n *node) bool { return !seen[n] && !d.guilty[n] }) {
				seen[n] = true
				queue = append(queue, n)
				if n.wait.means <= onLock || d.is(n.wait.key, semaphoreSync) || r.loans != nil {
					lockedOut = append(lockedOut, n)
				} else {
					bystanders = append(bystanders, n)
				}
			}
		}
	}
	return lockedOut, append(bystanders, filter(f.dependents, func(n *node) bool { return !seen[n] })...)
}

// complete describes a finding's culprits and the threads that wait behind them.
func (d *diagnosis) complete(f *draft) Finding {
	lockedOut, bystanders := d.behind(f)
	f.Bystanders = namesOf(bystanders)
	if i := slices.IndexFunc(bystanders, func(n *node) bool { return n.on != nil && n.on.pool != nil }); i >= 0 && f.Kind != PoolStarvation {
		f.Causes = append(f.Causes, d.queuedCause(bystanders[i], bystanders[i].on.pool))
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
		p.Notes = d.loopNotes(l)
		if l.frame.Method.IsProgram() {
			p.At = d.place(code.At(l.frame.Method, l.frame.Index), l.depth)
		}
	}
	return p
}

// doubt says why a finding is not certain.
func (d *diagnosis) doubt(f *draft) {
	timed := filter(f.culprits, func(n *node) bool { return n.wait.timesOut() })
	actor := d.findActor()
	switch {
	case f.Certain:
	case timed != nil:
		f.Notes = append(f.Notes, fmt.Sprintf("Not certain: the wait of %s has a timeout.", who(timed)))
	case actor != nil && d.node(actor).role == acting && d.node(actor).wait.means == onOutside:
		f.Notes = append(f.Notes, fmt.Sprintf("Not certain: %s waits for I/O, which may yet end.", ThreadName(actor)))
	case actor != nil:
		f.Notes = append(f.Notes, fmt.Sprintf("Not certain: %s can still act.", ThreadName(actor)))
	case d.handler() != "":
		f.Notes = append(f.Notes, fmt.Sprintf("Not certain: the program has %s, which may end the wait.", d.handler()))
	}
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
			if at := (code.At(m, i)); takesLock(at) && at != d.siteOf(waiter) && !at.IsGuarded() && d.variableLockedAt(at) == variable {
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
	at, ok := call.Operand(0)
	for ok && at.IsQuery() {
		at, ok = at.Operand(0)
	}
	if !ok {
		return ""
	}
	if op := at.Instr().Op; (op == bytecode.Getfield || op == bytecode.Getstatic) && at.Field() != nil {
		return fieldName(at.Field())
	}
	return spell(at, 0)
}
