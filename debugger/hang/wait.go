package hang

import (
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A means is what a thread is blocked in, one level above the machine's primitives.
type means uint8

const (
	notBlocked means = iota
	onMonitor
	onClass
	onLock // any synchroniser that is entered and left
	onNotify
	onThread
	onFuture
	onExecutor
	onSignal // a condition, latch, semaphore, barrier, queue or bare park
	onSleep
	onCarrier
	onOutside // a descriptor, a child process or C code
)

// A wait is what a thread is blocked in.
type wait struct {
	means means
	// key is the object that the primitive blocks on, and subject the one that the program called
	// method of: a queue, say, whose key is one of its conditions.
	key, subject heap.Ref
	method       string

	// insideJDK says that the JDK waits for ends of its own, so that it is not known what ends the wait.
	insideJDK       bool
	shared          bool // it asks for a read lock
	uninterruptible bool
	timed           bool
	left            time.Duration
	io              vm.IOWait
	inC             vm.CActivity
}

// timesOut is false for a timeout such as Long.MAX_VALUE, which stands for none.
func (w *wait) timesOut() bool { return w.timed && w.left < 10*365*24*time.Hour }

func (n *node) runsProgram() bool { return len(n.library) < len(n.frames) }

// inside finds one of the methods of a class, or any without names, among the JDK's frames at the top.
func (n *node) inside(class string, names ...string) (vm.Frame, bool) {
	for _, f := range n.library {
		if f.Method.Class.Name == class && (names == nil || slices.Contains(names, f.Method.Name)) {
			return f, true
		}
	}
	return vm.Frame{}, false
}

func (n *node) isInside(class string, names ...string) bool {
	_, ok := n.inside(class, names...)
	return ok
}

func (g *graph) waitOf(n *node) (w wait) {
	if n.State() != vm.Blocked {
		return w
	}
	w.key = n.Wait.Object
	w.io = n.Wait.IO
	w.timed = n.Wait.Timed
	if w.timed {
		w.left = time.Duration(n.Wait.Deadline - g.Nanotime())
	}
	switch n.Wait.Kind {
	case vm.WaitMonitor:
		return wait{means: onMonitor, key: w.key, subject: w.key, uninterruptible: true}
	case vm.WaitClass:
		return wait{means: onClass, key: n.Wait.Class.Mirror(), uninterruptible: true}
	case vm.WaitCarrier:
		return wait{means: onCarrier}
	case vm.WaitSleep:
		w.means = onSleep
	case vm.WaitNotify:
		w.means = onNotify
		if n.isInside(threadClass, "join") {
			w.means = onThread
		}
	case vm.WaitPark:
		g.readPark(n, &w)
	case vm.WaitIO:
		w.means = onOutside
	default:
		w.means = onSignal
	}
	g.findSubject(n, &w)
	g.readOutside(n, &w)
	g.readC(n, &w)
	w.insideJDK = slices.ContainsFunc(n.library, func(f vm.Frame) bool {
		return !f.Method.Hidden && !hasAnyPrefix(f.Method.Class.Name, concurrent, "java/lang/", "jdk/internal/misc/", "jdk/internal/vm/")
	})
	return w
}

// findSubject takes the outermost call on one of the JDK's concurrent objects.
func (g *graph) findSubject(n *node, w *wait) {
	w.subject = w.key
	if w.means != onSignal && w.means != onLock && w.means != onFuture {
		return
	}
	for _, f := range n.library {
		class := f.Method.Class
		this := receiver(f)
		if !strings.HasPrefix(class.Name, concurrent) || this == heap.Null || class.Name == concurrent+"TimeUnit" || class.Name == completionService {
			continue
		}
		name := f.Method.Name
		switch {
		case name == "run" || name == "call" || name == "exec" || name == "getTask" || name == "runWorker" || name == "tryFire":
			return // what lies below runs the task, and is no part of the wait
		case (name == "awaitTermination" || name == "close") && g.isAny(this, threadPool, forkJoinPool, perTaskExecutor):
			w.means = onExecutor
			w.key = this
			w.subject = this
			w.method = name
			// The timeout by which close waits is renewed for ever.
			w.timed = w.timed && !n.isInside(concurrent+"ExecutorService", "close") && !n.isInside(class.Name, "close")
			return
		case w.means == onFuture && !g.is(this, concurrent+"Future"):
		default:
			w.subject = this
			w.method = name
		}
	}
}

func (g *graph) readPark(n *node, w *wait) {
	w.means, w.key = onSignal, g.ref(n.Object(), "parkBlocker")
	for _, f := range n.library {
		class, name := f.Method.Class, f.Method.Name
		switch {
		case class.Name == futureTask && name == "awaitDone", class.Name == forkJoinTask && name == "awaitDone",
			class.Name == completable && (name == "waitingGet" || name == "timedGet"):
			w.means, w.key = onFuture, receiver(f)
			return
		case class.Name == stampedLock && strings.HasPrefix(name, "acquire"):
			w.means, w.key, w.shared = onLock, receiver(f), name == "acquireRead"
			return
		case isSynchronizer(class) && strings.HasSuffix(class.Name, "$ConditionObject"):
			g.readCondition(f, w)
			return
		case isSynchronizer(class) && isAcquire(f.Method):
			w.key = receiver(f)
			if g.isAny(w.key, reentrantSync, readWriteSync) || g.ref(w.key, "exclusiveOwnerThread") != heap.Null {
				w.means, w.shared = onLock, strings.Contains(name, "Shared")
				w.uninterruptible = name == "acquire" || name == "acquireShared"
			}
			return
		}
	}
	if w.key == heap.Null && w.timed {
		w.means = onSleep
	}
}

// isAcquire holds for a synchroniser's public ways in, and not for the private one behind them all.
func isAcquire(m *vm.Method) bool {
	return (strings.HasPrefix(m.Name, "acquire") || strings.HasPrefix(m.Name, "tryAcquire")) && !strings.Contains(m.Descriptor, "Node;")
}

// readCondition tells a thread that awaits a signal from one that has had it, and needs its lock back.
func (g *graph) readCondition(await vm.Frame, w *wait) {
	const stillOnCondition = 2 // a bit of Node.status
	w.key = receiver(await)
	for _, local := range localRefs(await) {
		if strings.HasSuffix(g.ClassOf(local).Name, "$ConditionNode") && g.number(local, "status")&stillOnCondition == 0 {
			*w = wait{means: onLock, key: g.ref(w.key, "this$0"), uninterruptible: true}
			return
		}
	}
}

// resolve finds out who could end a thread's wait.
func (g *graph) resolve(n *node) *resource {
	w := &n.wait
	switch w.means {
	case onMonitor:
		return g.heldByOne(resourceKey{w.key, "monitor"}, "held by", g.MonitorOwner(w.key), true)
	case onClass:
		return g.heldByOne(resourceKey{w.key, "class"}, "begun by", g.Initializer(n.Wait.Class), true)
	case onThread:
		r := g.heldByOne(resourceKey{w.key, "end"}, "", g.ThreadOf(w.key), false)
		if r != nil {
			r.ending = true
		}
		return r
	case onLock:
		return g.lockAwaited(n)
	case onFuture:
		if r := g.computationOf(n); r != nil {
			return r
		}
		return g.poolAwaited(n)
	case onExecutor:
		return g.terminationOf(w.key)
	case onSignal, onNotify:
		return g.signalAwaited(n)
	case onCarrier:
		return g.carrierAwaited()
	case onOutside:
		if n.isInC() {
			return g.mutexAwaited(n)
		}
		return g.peerAwaited(n)
	}
	return nil
}

func (g *graph) signalAwaited(n *node) *resource {
	if n.role != waiting && n.role != acting {
		return nil
	}
	if r := g.itemAwaited(n); r != nil {
		return r
	}
	if g.is(n.wait.key, semaphoreSync) {
		// A thread's own permits explain nothing.
		r := g.takenBy(n.wait.key)
		if r != nil && (len(r.holders) > 1 || r.holders[0] != n) {
			return r
		}
	}
	return g.poolAwaited(n)
}

func (g *graph) heldByOne(key resourceKey, relation string, holder *vm.Thread, owned bool) *resource {
	if holder == nil {
		return nil
	}
	return g.resource(key, func(r *resource) bool {
		r.relation, r.holders, r.owned = relation, []*node{g.node(holder)}, owned
		return true
	})
}
