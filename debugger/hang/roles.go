package hang

// A program can go on for as long as one of its threads can act: it is runnable, or time or the
// outside world will wake it. This file tells those from the threads that only look so, such as a
// worker whose keep-alive time is running out. When in doubt, a thread can act.

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

type role uint8

const (
	acting    role = iota // runnable, or in a wait that time or the outside world ends
	serving               // waits for clients
	scheduled             // a worker or timer that waits for a task's time to come
	waiting               // only another thread can wake it
	idle                  // a worker or timer without tasks
	lingering             // idle, and about to end or to go on being idle
	service               // one of the JDK's own daemons, between two jobs
)

func (r role) canAct() bool { return r <= scheduled }

// housekeepers are the classes whose threads wake by themselves, and then do nothing for the program.
var housekeepers = []string{
	"jdk/internal/ref/CleanerImpl", "sun/net/www/http/KeepAliveCache", "sun/net/www/http/KeepAliveStreamCleaner", "sun/nio/ch/Poller",
}

func (g *graph) roleOf(n *node) role {
	w := &n.wait
	if w.means == notBlocked {
		return acting
	}
	isJDKDaemon := n.Daemon && !n.runsProgram() && !w.uninterruptible
	if isJDKDaemon && !g.isVirtual(n) && slices.ContainsFunc(housekeepers, func(class string) bool { return n.isInside(class) }) {
		return service
	}
	if f, ok := n.inside(threadPool, "getTask"); ok && w.means != onLock {
		hasTasks := func() bool {
			for range g.tasksIn(g.ref(receiver(f), "workQueue")) {
				return true
			}
			return g.isShutDown(receiver(f))
		}
		return g.restingRole(n, hasTasks)
	}
	if n.isInside(forkJoinPool, "awaitWork") {
		return g.restingRole(n, func() bool { return false })
	}
	if f, ok := n.inside("java/util/TimerThread", "mainLoop"); ok && w.means == onNotify {
		return g.restingRole(n, func() bool { return g.timerTasks(n, receiver(f)) != nil })
	}
	switch {
	case w.means == onOutside && awaitsClients(n):
		return serving
	case w.means == onOutside || w.timed:
		return acting
	case isJDKDaemon && !g.isVirtual(n) && poolOf(n) == heap.Null && w.means != onThread && w.means != onFuture:
		return service
	}
	return waiting
}

func (g *graph) restingRole(n *node, hasTasks func() bool) role {
	switch {
	case !n.wait.timed:
		return idle
	case hasTasks():
		return scheduled
	case n.runsProgram() || !g.ClassOf(n.Object()).IsJDK():
		return scheduled // its end runs code of the program's
	}
	return lingering
}

// timerTasks lists what a Timer is still to do for the program.
func (g *graph) timerTasks(n *node, timerThread heap.Ref) []heap.Ref {
	const cancelled = 3 // of TimerTask.state
	return filter(g.elements(g.ref(timerThread, "queue", "queue")), func(task heap.Ref) bool {
		return task != heap.Null && g.number(task, "state") != cancelled && (!n.Daemon || !g.ClassOf(task).IsJDK())
	})
}

func (g *graph) isVirtual(n *node) bool { return g.is(n.Object(), "java/lang/BaseVirtualThread") }

// awaitsClients holds in accept, in a selector, and in the like for datagrams and changes of files.
func awaitsClients(n *node) bool {
	return slices.ContainsFunc(n.library, func(f vm.Frame) bool {
		class, name := f.Method.Class.Name, f.Method.Name
		return name == "accept" && strings.Contains(class, "Socket") || name == "receive" && strings.Contains(class, "Datagram") ||
			name == "doSelect" || strings.HasPrefix(class, "sun/nio/ch/EPollPort") || strings.HasPrefix(class, "sun/nio/fs/LinuxWatchService")
	})
}

func (n *node) selects() bool {
	return slices.ContainsFunc(n.library, func(f vm.Frame) bool { return f.Method.Name == "doSelect" })
}

// handler names code of the program's that something outside could start, or is "".
func (g *graph) handler() string {
	handlers := g.handlers()
	switch {
	case g.OpenToC:
		return "C code that can call in from a thread of its own"
	case handlers == nil:
		return ""
	case g.is(handlers[0], threadClass):
		return "a shutdown hook"
	}
	return "a signal handler"
}

// handlers lists the program's shutdown hooks, and then its signal handlers.
func (g *graph) handlers() (handlers []heap.Ref) {
	for _, hook := range g.elements(g.ref(g.static("java/lang/ApplicationShutdownHooks", "hooks"), "table")) {
		// The JDK's own hooks are subclasses of Thread, and its logging always has one.
		if hook != heap.Null && (!g.ClassOf(hook).IsJDK() || g.ClassOf(hook).Name == threadClass || g.is(hook, "java/lang/BaseVirtualThread")) {
			handlers = append(handlers, hook)
		}
	}
	for _, entry := range g.elements(g.ref(g.static("jdk/internal/misc/Signal", "handlers"), "table")) {
		for ; entry != heap.Null; entry = g.ref(entry, "next") {
			handler := g.ref(entry, "value")
			if !strings.HasPrefix(g.ClassOf(handler).Name, "java/lang/Terminator") {
				handlers = append(handlers, handler)
			}
		}
	}
	if g.testIsWaiting() {
		return nil // no test is meant to wait until its build is cancelled
	}
	return handlers
}

// atStandstill reports whether nothing of the program's can act any more, and yet it cannot end.
func (g *graph) atStandstill() bool {
	if g.handler() != "" || g.findActor() != nil {
		return false
	}
	keptAlive := false
	for _, n := range g.all() {
		keptAlive = keptAlive || !n.Daemon && n.role != lingering
		if n.wait.means == onThread && g.ThreadOf(n.wait.key) != nil && g.node(g.ThreadOf(n.wait.key)).role == lingering {
			return false
		}
	}
	return keptAlive
}

func (g *graph) onlyFrozenCanAct() bool {
	if g.actor == nil || !g.actor.Frozen() {
		return false
	}
	frozen := false
	for _, n := range g.all() {
		if n.role.canAct() && !n.Frozen() {
			g.actor = n.Thread
			return false
		}
		frozen = frozen || n.role.canAct()
	}
	return frozen
}

// findActor looks first where it is likeliest to find one.
func (g *graph) findActor() *vm.Thread {
	if g.underBuildTool {
		g.all() // the roles of the tool's threads depend on the others
	}
	canAct := func(t *vm.Thread) bool {
		if t == nil || t.State() == vm.Ended || !g.node(t).role.canAct() {
			return false
		}
		g.actor = t
		return true
	}
	if canAct(g.actor) || canAct(g.Current()) {
		return g.actor
	}
	g.work += g.ThreadCount() / 16
	plainly := func(t *vm.Thread) bool {
		return (t.State() == vm.Runnable || t.Wait.Timed || t.Wait.Kind == vm.WaitIO) && canAct(t)
	}
	// The others are mostly parked for good, but may be waiting for a child process or a poller.
	if slices.ContainsFunc(g.Threads(), plainly) || slices.ContainsFunc(g.Threads(), canAct) {
		return g.actor
	}
	return nil
}
