package hang

import (
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// mostCauses is how many causes of one kind a finding has.
const mostCauses = 5

// causesOf says what has brought it about that nothing ends a thread's wait.
func (d *diagnosis) causesOf(n *node) []Cause {
	causes, known := d.causes[n]
	if !known {
		causes = slices.Concat(d.takings(n), d.failedCauses(func(r *reach) bool { return r.canEnd(&n.wait) && d.wakers(&n.wait) != nil }))
		d.causes[n] = causes
	}
	return causes
}

// queuedCause names the task that would end a thread's wait, and has not started.
func (d *diagnosis) queuedCause(n *node, p *pool) Cause {
	cause := Cause{Kind: Queued, Thread: n.name()}
	task := "The task"
	if entry, ok := d.entryOfQueued(n, p); ok {
		cause.At = d.place(entry, 0)
		task = fmt.Sprintf("The task at %v", cause.At)
	}
	occupants := filter(p.workers, func(worker *node) bool { return worker != n })
	behind := "behind " + who(p.workers)
	if len(occupants) == 0 {
		behind = "which only " + n.name() + " itself can run"
	}
	cause.Summary = fmt.Sprintf("%s would end the wait of %s, but is still in the queue of %s, %s.", task, n.name(), d.poolName(p), behind)
	return cause
}

func (d *diagnosis) entryOfQueued(n *node, p *pool) (site, bool) {
	task := d.queuedTaskFor(n, p)
	if task == heap.Null {
		return site{}, false
	}
	return d.entryOf(task)
}

func (g *graph) poolName(p *pool) string {
	switch {
	case p.object == g.static(forkJoinPool, "common"):
		return "the common pool"
	case g.is(p.object, threadClass):
		return g.threadName(p.object)
	}
	namer := p.workers[0]
	if name, _ := g.variableFor(p.object, namer, 0); name == "" && g.main.State() != vm.Ended {
		namer = g.node(g.main)
	}
	return g.name(p.object, namer, 0)
}

// addBacklogs says so where all workers of a pool are stuck with tasks in its queue. That is likely to be
// the cause, even where it cannot be told that one of the tasks would end their waits.
func (d *diagnosis) addBacklogs() {
	for _, f := range d.findings {
		if f.Kind != NoWaker && f.Kind != IOWait || f.Causes != nil {
			continue
		}
		for _, p := range d.backlogs() {
			if p.reach == nil || slices.ContainsFunc(p.workers, func(n *node) bool { return !d.guilty[n] && d.live().moves(n, periodic) }) ||
				!slices.ContainsFunc(p.workers, func(n *node) bool { return slices.Contains(f.culprits, n) }) {
				continue
			}
			waitsForInput := f.Kind == IOWait || d.live().wakings[f.culprits[0]] == reactive
			text := fmt.Sprintf("Every worker of %s is occupied, with %s still in its queue.", d.poolName(p), count(len(p.queued), "task"))
			if waitsForInput {
				f.Causes = append(f.Causes, Cause{Kind: Queued, Summary: text, Thread: f.culprits[0].name()})
			} else {
				f.Notes = append(f.Notes, text)
			}
		}
	}
}

// takings says where the permits or pooled items that a thread waits for have gone.
func (d *diagnosis) takings(n *node) (causes []Cause) {
	if n.on != nil && n.on.loans != nil {
		for _, group := range groupBy(n.on.loans, func(l loan) site { return l.call }) {
			var holders []*node
			for _, l := range group {
				holders = append(holders, l.holder)
			}
			at := d.place(group[0].call, group[0].depth)
			causes = append(causes, Cause{Kind: Took, Thread: holders[0].name(), At: at, Summary: fmt.Sprintf("%s took %s of %s at %v, and %s not given %s back.",
				who(oldestFirst(holders)), count(len(group), "item"), d.lenderName(n), at, plural(len(holders), "has", "have"), plural(len(group), "it", "them"))})
		}
		return causes[:min(len(causes), mostCauses)]
	}
	takes, recorded := d.permits.takenOf(n.wait.key)
	if !recorded {
		return d.unguardedTakings(n)
	}
	for _, group := range groupBy(takes, func(t take) site { return t.at }) {
		var names []string
		permits := 0
		for _, same := range groupBy(group, func(t take) *vm.Thread { return t.thread }) {
			names = append(names, ThreadName(same[0].thread))
		}
		for _, t := range group {
			permits += t.permits
		}
		at := d.place(group[0].at, 0)
		causes = append(causes, Cause{Kind: Took, Thread: names[0], At: at, Summary: fmt.Sprintf("%s took %s of %s at %v, and %s not given back.",
			List(names), count(permits, "permit"), d.name(n.wait.subject, n, 0), at, plural(permits, "it was", "they were"))})
	}
	return causes[:min(len(causes), mostCauses)]
}

func (g *graph) lenderName(n *node) string {
	if n.on.lender == heap.Null {
		return g.name(n.wait.subject, n, 0)
	}
	return g.name(n.on.lender, n, 0)
}

// borrowCall is the call of the user's in which a thread waits for a permit or a pooled item.
func (g *graph) borrowCall(n *node) (call site, ok bool) {
	if !g.mayAwaitItem(n) {
		return site{}, false
	}
	for _, f := range n.frames {
		at := code.Of(f)
		if g.own.Method(f.Method) && at.IsCall() && (isBorrowing(at) || isGivenBack(at, at)) {
			call = at
		} else if call.Method != nil {
			break
		}
	}
	return call, call.Method != nil
}

func (g *graph) borrows(n *node) bool {
	_, ok := g.borrowCall(n)
	return ok
}

// unguardedTakings is for when nothing was recorded. It lists the calls that have borrowed in the same way,
// and after which no finally block gives the item back.
func (d *diagnosis) unguardedTakings(n *node) (causes []Cause) {
	waiting, ok := d.borrowCall(n)
	if !ok {
		return nil
	}
	for m := range d.programMethods {
		if m.Class.State < vm.Linked || !d.own.Method(m) {
			continue
		}
		for _, call := range code.All(m) {
			if !call.Calls(waiting.Member().Name) || call.Member().Class != waiting.Member().Class || m.Instr(call.Index).Real == interp.Resolve || call.IsGuarded() ||
				call.Next().Calls("close") {
				continue
			}
			at := d.place(call, 0)
			cause := Cause{Kind: Took, At: at}
			if returnsWithItem(call) {
				cause.Summary = fmt.Sprintf("What %s waits for has probably been taken at %v, which can return without giving it back.", n.name(), at)
				causes = slices.Insert(causes, 0, cause)
			} else {
				cause.Summary = fmt.Sprintf("What %s waits for may have been taken at %v, since no finally block gives it back there.", n.name(), at)
				causes = append(causes, cause)
			}
		}
	}
	return causes[:min(len(causes), mostCauses)]
}

// historyNotes says how to find out from the past what the present does not show.
func (d *diagnosis) historyNotes(n *node) []string {
	call, ok := d.borrowCall(n)
	if _, recorded := d.permits.takenOf(n.wait.key); !ok || recorded || call.Callee() == nil {
		return nil
	}
	callee := n.frames[slices.IndexFunc(n.frames, func(f vm.Frame) bool { return code.Of(f) == call })-1].Method
	return []string{fmt.Sprintf("To see each earlier taking, run to here in the debugger, then: break %s, and rev continue.", shortMethod(callee))}
}

// failedCauses lists the tasks that have died, and whose code and objects suit.
func (d *diagnosis) failedCauses(suits func(*reach) bool) (causes []Cause) {
	type likeness struct {
		at    site
		class *vm.Class
	}
	failed := filter(d.failures.recent, func(f *failure) bool { return suits(d.reachOfFailure(f)) })
	slices.Reverse(failed)
	for _, group := range groupBy(failed, func(f *failure) likeness { return likeness{f.at, f.class} }) {
		var names []string
		for _, f := range slices.Backward(group) {
			if !slices.Contains(names, ThreadName(f.thread)) {
				names = append(names, ThreadName(f.thread))
			}
		}
		first := group[len(group)-1]
		cause := Cause{Kind: Failed, Thread: names[0], At: d.place(first.at, 0), Exception: first.exception}
		cause.Summary = fmt.Sprintf("%s would have ended the wait, but died at %v of %s", List(names), cause.At, first.exception)
		if first.swallowed {
			cause.Summary = fmt.Sprintf("%s on %s would have ended the wait, but died at %v of an exception that a Future has kept: %s",
				plural(len(group), "A task", "Tasks"), List(names), cause.At, first.exception)
		}
		causes = append(causes, cause)
	}
	return causes[:min(len(causes), mostCauses)]
}

func (d *diagnosis) failuresBehindLoop(l loop) []Cause {
	return d.failedCauses(func(r *reach) bool { return r.canBreak(l) })
}

func (d *diagnosis) reachOfFailure(f *failure) *reach {
	r := d.lostReaches[f]
	if r != nil {
		return r
	}
	r = d.newNearReach()
	for _, m := range f.methods {
		r.addMethod(m)
	}
	for _, handle := range f.objects {
		r.addObject(d.Heap.GetWeak(handle), nearHops/2)
	}
	// The objects that held the awaited one may be gone, so any field may have had it.
	r.finish()
	for m := range r.methods {
		for _, field := range m.Class.Fields {
			if !field.IsStatic() && field.IsReference() {
				r.lostFields[field] = true
			}
		}
	}
	d.lostReaches[f] = r
	return r
}
