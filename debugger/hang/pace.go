package hang

import (
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A pace is how a thread or a scheduled task goes on when no other thread helps it.
type pace uint8

const (
	halted   pace = iota // it does not, or only to give up waiting
	reactive             // it answers input from outside, or does a library's housekeeping
	periodic             // it runs the same code of the user's again and again
	busy                 // it has a job to finish
)

const (
	// brief is how short a wait with a timeout must be to give no cause for suspicion by itself.
	brief = 3 * time.Second
	// settled is how long a wait must have lasted for its lack of progress to count.
	settled = time.Second
	// pollCount is how many timed waits in a row make a thread a poller.
	pollCount = 3
)

// age is how long a blocked thread has been in its wait, at least.
func (g *graph) age(n *node) time.Duration {
	turn, _ := n.LastTurn()
	return g.clock.sinceTurn(turn)
}

func (g *graph) isBrief(n *node) bool { return n.wait.timed && n.wait.left+g.age(n) < brief }

func (g *graph) polls(n *node) bool { return n.TimedWaits >= pollCount && g.isBrief(n) }

func (g *graph) paceOf(n *node) pace { return remembered(g.paces, n, g.findPace) }

func (g *graph) findPace(n *node) pace {
	w := &n.wait
	switch {
	case n.role == serving || n.role == scheduled:
		return reactive
	case n.role != acting:
		return halted
	case w.means == onOutside:
		return g.paceOfIO(n)
	case g.is(w.subject, concurrent+"DelayQueue") && w.method == "take": // an element's time will come
		return busy
	case !n.runsProgram() && (poolOf(n) == heap.Null || w.means == notBlocked):
		return busy
	case w.means == notBlocked && (n.TimedWaits < pollCount || !g.repeats(n)):
		return busy
	case g.repeats(n) && n.own >= 0:
		return periodic
	case g.repeats(n):
		return reactive
	case w.means == onSleep && (n.own >= 0 || g.isBrief(n)):
		return busy
	case w.means == onSleep:
		return reactive
	case g.awaited(n) == nil && (g.isBrief(n) && !g.polls(n) || g.onlyPassesTime(n)):
		return busy
	}
	return halted
}

func (g *graph) paceOfIO(n *node) pace {
	_, inside := g.otherEnd(n)
	switch {
	case inside || g.isAny(n.wait.subject, pipedStream, pipedReader):
		return halted
	case g.awaitsRequest(n) || isOfBuildTool(n):
		return reactive
	}
	return busy
}

// repeats reports whether a thread is between two rounds of a loop that goes on for as long as no
// other thread ends it, as a timer's does.
func (g *graph) repeats(n *node) bool {
	l, ok := programLoop(n)
	switch {
	case !ok:
		return false
	case n.own >= 0 && n.own < l.depth && !g.own.Method(l.Method):
		return false // the user's code is in the middle of a task
	case g.has(l, takesWork) || g.has(l, runsTasks):
		return n.own < 0 && n.wait.timed || n.wait.timed && g.awaitsWork(n)
	}
	exit := l.Exit()
	if exit.OnlyFromOutside() {
		return n.wait.means == onSleep || n.wait.means == notBlocked || !l.OnlyWaits() && l.depth == len(n.library)
	}
	// Such as while (!task.isDone()) sleep(10), or while (!stop.await(1, SECONDS)) flush().
	isOpenEnded := !exit.Clock && exit.Counters == nil
	return isOpenEnded && (n.wait.means == onSleep && g.polls(n) && l.OnlyWaits() || n.wait.timed && g.isExitTest(n, l) && !l.OnlyWaits())
}

// isExitTest reports whether the result of a thread's wait decides whether a loop goes on.
func (g *graph) isExitTest(n *node, l loop) bool {
	_, exits := l.Tests()
	return l.depth == len(n.library) && slices.Contains(exits, code.Of(l.frame).Next())
}

// endlessLoop is the outermost loop of the user's, within a thread's present task, that only another
// thread can end.
func (g *graph) endlessLoop(n *node) (loop, bool) {
	found := remembered(g.endless, n, g.findEndlessLoop)
	return found, found.Method != nil
}

func (g *graph) findEndlessLoop(n *node) (found loop) {
	for depth := g.jobOf(n).depth - 1; depth >= 0 && found.Method == nil; depth-- {
		if !g.own.Method(n.frames[depth].Method) {
			continue
		}
		for _, l := range loopsAt(n, depth) {
			if l.Exit().OnlyFromOutside() {
				found = l
			}
		}
	}
	return found
}

// occupation is the endless loop in which a worker does one thing after another, and so never takes
// another task. A loop around one wait is not such, since the end of that wait may end it.
func (g *graph) occupation(n *node) (loop, bool) {
	l, ok := g.endlessLoop(n)
	guardsWait := ok && (n.wait.means == onNotify || g.is(n.wait.subject, locks+"Condition")) && l.depth == len(n.library)
	return l, ok && !guardsWait
}

// onlyPassesTime holds for a timed wait that the user's code makes in place of a sleep: it ignores the
// result, and nothing is meant to end it early.
func (g *graph) onlyPassesTime(n *node) bool {
	if n.own != len(n.library) || n.wait.means != onNotify && !g.is(n.wait.subject, concurrent+"CountDownLatch") {
		return false
	}
	call := code.Of(n.frames[n.own])
	ignored := strings.HasSuffix(call.Member().Descriptor, ")V") || call.Next().Instr().Op == bytecode.Pop
	return ignored && loopsAt(n, n.own) == nil && !g.meantToEnd(n)
}

// meantToEnd reports whether the user's code that a thread is in, or any that it has handed to other
// threads, has a call that ends such a wait.
func (g *graph) meantToEnd(n *node) bool {
	return remembered(g.meant, stackKey(n), func(string) bool {
		r := g.reachOfOwnCode(n)
		if n.wait.subject == heap.Null {
			return r.canEnd(&n.wait)
		}
		return r.ownCodeCanEnd(&n.wait)
	})
}

// reachOfOwnCode has the whole of the user's methods that a thread is in, and not only what is ahead of it.
func (g *graph) reachOfOwnCode(n *node) *reach {
	r := g.newNearReach()
	for _, f := range filter(n.frames, g.isOwn) {
		r.addMethod(f.Method)
		r.addObject(receiver(f), 0)
	}
	r.addClass(g.ClassOf(n.Object()))
	return r
}

// timedTasks lists the tasks that wait for their time to come.
func (g *graph) timedTasks() []heap.Ref {
	if g.timed != nil {
		return g.timed
	}
	g.timed = []heap.Ref{}
	for _, n := range g.all() {
		if f, ok := n.inside("java/util/TimerThread", "mainLoop"); ok && n.role != service {
			g.timed = append(g.timed, g.timerTasks(n, receiver(f))...)
		}
	}
	for _, p := range g.allPools() {
		if p.workers[0].role != service {
			g.timed = slices.AppendSeq(g.timed, g.tasksIn(p.timedQueues...))
		}
	}
	return g.timed
}

func (g *graph) paceOfTask(task heap.Ref) pace {
	class := g.ClassOf(g.bodyOf(task))
	repeats := slices.ContainsFunc([]string{"period", "periodNanos"}, func(name string) bool {
		field := g.ClassOf(task).FindField(name, "J")
		return field != nil && field.Get(task) != 0
	})
	switch {
	case !g.own.Class(class) && (repeats || !class.IsJDK()):
		return reactive
	case repeats:
		return periodic
	}
	return busy
}

// bodyOf looks through the wrappers of a task for the user's code, or else for a library's.
func (g *graph) bodyOf(task heap.Ref) heap.Ref {
	const wrappers = 4
	body := task
	level := []heap.Ref{task}
	for range wrappers {
		var inner []heap.Ref
		for _, object := range level {
			if g.own.Class(g.ClassOf(object)) {
				return object
			}
			if g.ClassOf(body).IsJDK() && !g.ClassOf(object).IsJDK() {
				body = object
			}
			g.Heap.EachRef(object, func(_ uint64, target heap.Ref) {
				if target != heap.Null && g.isCode(target) {
					inner = append(inner, target)
				}
			})
		}
		level = inner
	}
	return body
}

// isCode holds for the objects that a task is made of.
func (g *graph) isCode(object heap.Ref) bool {
	class := g.ClassOf(object)
	isFunction := class.Hidden || slices.ContainsFunc(class.Interfaces, func(c *vm.Class) bool { return c.Package() == "java/util/function" })
	return isFunction || g.isAny(object, "java/lang/Runnable", concurrent+"Callable", "kotlin/coroutines/Continuation") && !g.is(object, threadClass)
}
