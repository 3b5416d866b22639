package hang

// The machine knows only that a thread has not come back from C. What it does there is asked of the
// operating system, and no event says when that changes: so the watcher looks again from time to time.

import (
	"fmt"
	"slices"
	"time"

	"example.com/vmdbg/vm"
)

// glanceDelay is the time between two looks at the threads that are in C.
const glanceDelay = 200 * time.Millisecond

func waitsForC(t *vm.Thread) bool {
	return t.State() == vm.Blocked && t.Wait.Kind == vm.WaitIO && t.Wait.IO.InC
}

// readC completes the wait of a thread that is in C.
func (g *graph) readC(n *node, w *wait) {
	if w.io.InC && g.C != nil {
		w.inC = g.C.Activity(n.Thread)
		w.uninterruptible = w.inC.Owner != nil
	}
}

func (g *graph) mutexAwaited(n *node) *resource {
	return g.heldByOne(resourceKey{use: n.wait.inC.Mutex}, "held by", n.wait.inC.Owner, true)
}

// goalInC is goal for a thread that is in C.
func goalInC(n *node) string {
	c := n.wait.inC
	switch {
	case c.Mutex != "":
		return fmt.Sprintf("in %s for %s", c.At, c.Mutex)
	case c.At != "":
		return "in the C function " + c.At
	}
	return "in the C code of " + shortMethod(n.frames[0].Method)
}

// findingsInC reports the threads that compute in C, and those that wait there for a mutex whose
// holder is not to blame for anything else.
func (d *diagnosis) findingsInC() {
	inC := filter(d.all(), func(n *node) bool { return n.isInC() && d.matters(n) })
	busy := filter(inC, func(n *node) bool { return n.wait.inC.Busy })
	for _, group := range groupBy(busy, stackKey) {
		f := d.add(Spin, false, group)
		f.Summary = fmt.Sprintf("%s running in the C function %s, and %s not returned from %s.",
			subject(group, "is", "are"), group[0].wait.inC.At, plural(len(group), "has", "have"), shortMethod(group[0].frames[0].Method))
	}
	lockedOut := filter(inC, func(n *node) bool {
		return n.wait.inC.Mutex != "" && (n.on == nil || !slices.ContainsFunc(n.on.holders, func(holder *node) bool { return d.guilty[holder] }))
	})
	for _, group := range groupBy(lockedOut, func(n *node) string { return n.wait.inC.Mutex }) {
		f := d.add(IOWait, false, group)
		f.Summary = fmt.Sprintf("%s %s, which is held by %s.", subject(group, "waits", "wait"), goalInC(group[0]), group[0].wait.inC.Holder)
	}
}

// glanceSoon has the watcher look for a cycle through a mutex, for as long as any thread is in C.
func (w *Watcher) glanceSoon() {
	if w.glancing || w.C == nil {
		return
	}
	w.glancing = true
	time.AfterFunc(glanceDelay, func() { w.Post(w.glance) })
}

func (w *Watcher) glance() {
	w.glancing = false
	inC := filter(w.Threads(), waitsForC)
	if inC == nil || w.options.OnHang == nil {
		return
	}
	w.glanceSoon()
	lockedOut := filter(inC, func(t *vm.Thread) bool { return !w.reported[t] && w.C.MayAwaitMutex(t) })
	if lockedOut == nil {
		return
	}
	g := w.newGraph()
	var nodes []*node
	for _, t := range lockedOut {
		nodes = append(nodes, g.node(t))
	}
	// C runs on meanwhile, so a cycle counts only if a second look finds it too.
	if slices.ContainsFunc(g.stuckForGood(nodes), func(n *node) bool { return !w.reported[n.Thread] }) {
		w.report(w.newGraph())
	}
}
