package hang

// A healthy service has waits that nothing is going to end: idle workers, and a main thread that only keeps
// it alive. This file tells those from the waits of a job that is stuck.

import (
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// waitsByDesign holds for the threads of a healthy service that nothing is going to wake.
func (d *diagnosis) waitsByDesign(n *node) bool {
	isAwaited := slices.ContainsFunc(d.held[n], func(r *resource) bool {
		return slices.ContainsFunc(d.waiters[r], func(waiter *node) bool { return !d.serving || !d.waitsLast(waiter) || d.isShutDown(waiter.wait.key) })
	})
	switch {
	case isAwaited:
		return false
	case d.awaitsWork(n) || d.guardsEmptyQueue(n):
		return d.serving || (d.inService || d.live().anyBusy) && n.Thread != d.main || d.paceOf(n) == periodic && !d.inTest(n)
	case d.paceOf(n) == periodic:
		return n.Thread != d.main || d.inService && !d.inTest(n) && !d.meantToEnd(n)
	}
	return d.keepsAlive(n)
}

// keepsAlive holds for a wait whose only purpose is that a service's thread does not end.
func (d *diagnosis) keepsAlive(n *node) bool {
	mayBeStarting := d.anyRunnable && d.age(n) < settled/2 // its threads have yet to show what they are
	switch {
	case !d.inService && !mayBeStarting || d.inTest(n):
		return false
	case n.own != len(n.library):
		return d.awaitsClosing(n)
	case n.wait.means == onExecutor:
		return d.serving && d.waitsLast(n)
	case n.wait.timed && n.wait.left < time.Hour, d.is(n.wait.subject, concurrent+"BlockingQueue") && !takes(n.wait.method):
		return false
	}
	return n.Thread == d.main && d.waitsLast(n) && !d.meantToEnd(n)
}

// awaitsClosing holds for a call such as Jetty's join or Netty's closeFuture().sync().
func (d *diagnosis) awaitsClosing(n *node) bool {
	if n.own < 0 {
		return true
	}
	call := code.Of(n.frames[n.own])
	name := call.Member().Name
	isLifetime := name == "join" && n.wait.means != onFuture || name == "awaitTermination" || strings.Contains(name, "Shutdown") || strings.Contains(name, "Stop")
	return isLifetime || n.wait.subject != heap.Null && strings.Contains(d.ClassOf(n.wait.subject).Name, "Close")
}

// waitsLast reports whether a thread has nothing to do after its wait but to clean up.
func (d *diagnosis) waitsLast(n *node) bool {
	if n.own < 0 || d.inTest(n) {
		return n.own < 0
	}
	call := code.Of(n.frames[n.own])
	if !call.IsCall() {
		return false
	}
	usesResult := !strings.HasSuffix(call.Member().Descriptor, ")V") && call.Next().Instr().Op != bytecode.Pop
	return !usesResult && d.onlyCleansUp(n, n.own, func(at site) bool { return at == call })
}

// onlyCleansUp reports whether the user's frames from a depth down have no work ahead of them.
func (d *diagnosis) onlyCleansUp(n *node, depth int, ignored func(site) bool) bool {
	isWork := func(at site) bool {
		if !at.IsCall() || ignored(at) {
			return false
		}
		name := at.Member().Name
		isFarewell := d.serving && hasAnyPrefix(name, "print", "info", "log")
		return !isFarewell && !hasAnyPrefix(name, "stop", "close", "shutdown", "destroy", "cancel", "exit", "interrupt", "currentThread", "awaitTermination")
	}
	return !slices.ContainsFunc(n.frames[depth:], func(f vm.Frame) bool {
		return d.own.Method(f.Method) && slices.ContainsFunc(code.Of(f).Onward(false, nil), isWork)
	})
}

// awaitsWork holds for a hand-made worker: it takes from a queue, or from a library, in a loop.
func (g *graph) awaitsWork(n *node) bool {
	takesFromQueue := g.is(n.wait.subject, concurrent+"BlockingQueue") && takes(n.wait.method)
	depth := g.ownDepth(n)
	if depth < 0 || len(g.holds(n)) > 0 {
		return false
	}
	call := code.Of(n.frames[depth])
	if !takesWork.isServedBy(call) && (!takesFromQueue || depth != len(n.library)) {
		return false
	}
	l, inLoop := programLoop(n)
	// A loop that only polls until it gets something awaits a reply.
	return inLoop && !g.borrows(n) && (!n.wait.timed || !l.OnlyWaits())
}

// guardsEmptyQueue holds for a worker that waits on a monitor or a condition for as long as a collection is
// empty, and is right to do so.
func (g *graph) guardsEmptyQueue(n *node) bool {
	guard, inLoop := programLoop(n)
	_, isWorker := g.endlessLoop(n)
	if !inLoop || !isWorker && g.jobOf(n).pool == heap.Null || n.wait.means != onNotify && !g.is(n.wait.subject, locks+"Condition") || g.borrows(n) {
		return false
	}
	return slices.ContainsFunc(guard.Sites(), func(at site) bool {
		if !at.Calls("isEmpty") || !at.IsQuery() {
			return false
		}
		queue := g.lockOperand(guard.frame, at.Index)
		return g.is(queue, "java/util/Collection") && g.options.Inspector.Count(queue) == 0
	})
}

func (j *jdk) isShutDown(executor heap.Ref) bool {
	const running = 0 // ThreadPoolExecutor.ctl is below it until shutdown
	return j.is(executor, threadPool) && j.number(j.ref(executor, "ctl"), "value") >= running
}
