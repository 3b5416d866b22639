package hang

// A pool is any set of threads that run tasks from a queue. The JDK's executors are known by their
// workers' frames. Any other, such as an event loop or a framework's thread pool, is known by its shape:
// the thread's oldest loop calls run(), and the object that the loop belongs to has a queue.

import (
	"iter"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

type pool struct {
	object  heap.Ref
	workers []*node
	// queues have the tasks that wait for a worker, and timedQueues those that wait for their time.
	queues, timedQueues []heap.Ref

	// These are filled in by backlogs.
	queued  []heap.Ref
	futures map[heap.Ref]heap.Ref // the queued task that would complete each
	reach   *reach                // of the queued tasks; nil unless the pool is stalled
}

// A job is a thread's place in a pool.
type job struct {
	pool   heap.Ref // null if it works for none
	queues []heap.Ref
	// depth is that of the frame which runs the tasks, or the number of frames if there is none.
	depth int
}

// poolOf is the JDK's executor that a thread works for, or null.
func poolOf(n *node) heap.Ref {
	if depth := workerDepth(n); depth >= 0 {
		return receiver(n.frames[depth])
	}
	return heap.Null
}

func workerDepth(n *node) int {
	for depth, f := range slices.Backward(n.frames) {
		class := f.Method.Class.Name
		if f.Method.Name == "runWorker" && (class == threadPool || class == forkJoinPool) {
			return depth
		}
	}
	return -1
}

func (g *graph) jobOf(n *node) job { return remembered(g.jobs, n, g.findJob) }

// findJob prefers an event loop to the executor that runs it, whose one task it is.
func (g *graph) findJob(n *node) job {
	for depth, f := range slices.Backward(n.frames) {
		if !f.Method.IsProgram() || f.Method.Code == nil || code.IsTestFramework(f.Method.Class) || code.IsBuildTool(f.Method.Class) {
			continue
		}
		loops := loopsAt(n, depth)
		if loops == nil {
			continue
		}
		if l := loops[len(loops)-1]; g.has(l, runsTasks) {
			if j := g.queuesOf(l); j.queues != nil {
				return j
			}
		}
		break
	}
	if object := poolOf(n); object != heap.Null {
		return job{object, []heap.Ref{g.ref(object, "workQueue"), g.ref(object, "queues")}, workerDepth(n)}
	}
	return job{depth: len(n.frames)}
}

// queuesOf finds the queues in a loop's variables, in their fields, and in those of an enclosing instance.
func (g *graph) queuesOf(l loop) job {
	j := job{depth: l.depth}
	objects := localRefs(l.frame)
	for _, at := range l.Sites() {
		if at.Instr().Op == bytecode.Getstatic && at.Field() != nil && at.Field().IsReference() {
			objects = append(objects, at.Field().Get(heap.Null).Ref())
		}
	}
	for _, object := range objects {
		if g.isQueue(object) {
			j.pool = object
			j.queues = append(j.queues, object)
		}
	}
	for owner := receiver(l.frame); owner != heap.Null; owner = g.enclosing(owner) {
		for _, part := range g.partsOf(variable{object: owner}) {
			if g.isQueue(part.object) {
				j.pool = owner
				j.queues = append(j.queues, part.object)
			}
		}
	}
	return j
}

func (g *graph) enclosing(object heap.Ref) heap.Ref {
	if field := g.ClassOf(object).FindField("this$0", ""); field != nil {
		return field.Get(object).Ref()
	}
	return heap.Null
}

func (g *graph) isQueue(object heap.Ref) bool {
	return g.is(object, "java/util/Queue") || object != heap.Null && !g.ClassOf(object).IsJDK() && strings.HasSuffix(g.ClassOf(object).Name, "Queue")
}

func (g *graph) allPools() []*pool {
	if g.pools != nil {
		return g.pools
	}
	g.pools = []*pool{}
	for _, workers := range groupBy(g.all(), func(n *node) heap.Ref { return g.jobOf(n).pool }) {
		p := &pool{object: g.jobOf(workers[0]).pool, workers: workers}
		if p.object == heap.Null {
			continue
		}
		seen := map[heap.Ref]bool{heap.Null: true}
		for _, n := range workers {
			for _, queue := range filter(g.jobOf(n).queues, func(queue heap.Ref) bool { return !seen[queue] }) {
				seen[queue] = true
				name := g.ClassOf(queue).Name
				if strings.Contains(name, "Delay") || strings.Contains(name, "Priority") && poolOf(n) != p.object {
					p.timedQueues = append(p.timedQueues, queue)
				} else {
					p.queues = append(p.queues, queue)
				}
			}
		}
		g.pools = append(g.pools, p)
	}
	return g.pools
}

// tasksIn yields the tasks that queues hold, whatever their class, but not the cancelled ones.
func (g *graph) tasksIn(queues ...heap.Ref) iter.Seq[heap.Ref] {
	const unstarted = 0 // of FutureTask.state
	return func(yield func(heap.Ref) bool) {
		seen := map[heap.Ref]bool{heap.Null: true}
		packages := map[string]bool{}
		for _, queue := range filter(queues, func(queue heap.Ref) bool { return queue != heap.Null }) {
			for class := g.ClassOf(queue); class != nil; class = class.Super {
				packages[class.Package()] = true
			}
		}
		for parts := slices.Clone(queues); len(parts) > 0; parts = parts[1:] {
			object := parts[0]
			if seen[object] {
				continue
			}
			seen[object] = true
			g.work++
			class := g.ClassOf(object)
			switch {
			case g.isBoundary(object) || g.is(object, concurrent+"Executor"):
			case g.is(object, futureTask) && g.number(object, "state") != unstarted:
			case g.isAny(object, "java/lang/Runnable", forkJoinTask):
				if !yield(object) {
					return
				}
			case class.IsArray() || class.IsJDK() || packages[class.Package()] || strings.Contains(class.Name, "Queue"):
				g.Heap.EachRef(object, func(_ uint64, target heap.Ref) { parts = append(parts, target) })
			}
		}
	}
}

// inTask reports whether a worker is running a task, and not waiting for one.
func (g *graph) inTask(n *node) bool {
	j := g.jobOf(n)
	switch {
	case j.pool == heap.Null:
		return false
	case j.pool == poolOf(n):
		return !n.isInside(threadPool, "getTask") && !n.isInside(forkJoinPool, "awaitWork")
	}
	const callsDown = 4
	runs := slices.ContainsFunc(n.frames[max(j.depth-callsDown, 0):j.depth], func(f vm.Frame) bool { return f.Method.Name == "run" })
	return runs || n.own >= 0 && n.own < j.depth && !slices.Contains(j.queues, n.wait.subject)
}

// isStalled reports whether no worker of a pool will come to the end of its task by itself.
func (g *graph) isStalled(p *pool) bool {
	return !slices.ContainsFunc(p.workers, func(n *node) bool {
		_, occupied := g.occupation(n)
		return !g.inTask(n) || !occupied && (n.wait.means == notBlocked || n.wait.means == onSleep)
	})
}

// backlogs lists the pools that have tasks in their queues.
func (g *graph) backlogs() []*pool {
	if g.backlogged != nil {
		return g.backlogged
	}
	g.backlogged = []*pool{}
	for _, p := range g.allPools() {
		p.queued = slices.Collect(g.tasksIn(p.queues...))
		if p.object == poolOf(p.workers[0]) {
			p.queued = slices.AppendSeq(p.queued, g.tasksIn(p.timedQueues...))
		}
		if p.queued == nil {
			continue
		}
		p.futures = map[heap.Ref]heap.Ref{}
		for _, task := range p.queued {
			g.completedBy(task, func(future heap.Ref) (isNew bool) {
				_, known := p.futures[future]
				if !known {
					p.futures[future] = task
				}
				return !known
			})
		}
		if g.isStalled(p) {
			p.reach = g.reachOfTasks(p.queued...)
		}
		g.backlogged = append(g.backlogged, p)
	}
	return g.backlogged
}

func (g *graph) reachOfTasks(tasks ...heap.Ref) *reach {
	r := g.newNearReach()
	for _, task := range tasks {
		r.addObject(task, 0)
	}
	return r
}

// isDue reports whether a future's task is in the queue of a pool that is getting on with its work.
func (g *graph) isDue(future heap.Ref) bool {
	return slices.ContainsFunc(g.backlogs(), func(p *pool) bool { return p.reach == nil && p.futures[future] != heap.Null })
}

// poolAwaited is the stalled pool whose queue holds the task that would end a thread's wait.
func (g *graph) poolAwaited(n *node) *resource {
	for _, p := range g.backlogs() {
		if p.reach == nil || p.futures[n.wait.key] == heap.Null && !g.wouldEnd(p.reach, n) {
			continue
		}
		return g.resource(resourceKey{p.object, "worker"}, func(r *resource) bool {
			*r = resource{relation: "queued behind", holders: p.workers, pool: p, anyWillDo: true}
			return true
		})
	}
	return nil
}

// wouldEnd reports whether tasks that have not started would end a thread's wait.
func (g *graph) wouldEnd(tasks *reach, n *node) bool {
	if other, inside := g.otherEnd(n); inside {
		return tasks.hasDescriptor(other)
	}
	return n.wait.means != onOutside && !g.isTask(n.wait.key) && !isOfBuildTool(n) && tasks.canEnd(&n.wait)
}

// queuedTaskFor is the first task in a pool's queue that would end a thread's wait.
func (g *graph) queuedTaskFor(n *node, p *pool) heap.Ref {
	const mostTried = 200
	if task := p.futures[n.wait.key]; task != heap.Null {
		return task
	}
	for _, task := range p.queued[:min(len(p.queued), mostTried)] {
		if g.wouldEnd(g.reachOfTasks(task), n) {
			return task
		}
	}
	return heap.Null
}

// terminationOf is the end of all of an executor's threads.
func (g *graph) terminationOf(executor heap.Ref) *resource {
	return g.resource(resourceKey{executor, "termination"}, func(r *resource) bool {
		r.relation = "which still runs"
		r.ending = true
		r.holders = filter(g.all(), func(n *node) bool { return poolOf(n) == executor || g.ref(n.Object(), "container") == executor })
		return r.holders != nil
	})
}

// entryOf is the first instruction of the user's that a task runs, if that can be told.
func (g *graph) entryOf(task heap.Ref) (site, bool) {
	class := g.ClassOf(g.bodyOf(task))
	var entry *vm.Method
	for _, m := range class.Methods {
		if !class.IsJDK() && !m.IsStatic() && m.Name != "<init>" && (class.Hidden || slices.Contains([]string{"run", "call", "compute", "get", "invokeSuspend"}, m.Name)) {
			entry = m
		}
	}
	if entry != nil && class.Hidden {
		calls := filter(code.All(entry), func(at site) bool { return at.IsCall() && at.Callee() != nil && at.Callee().IsProgram() })
		entry = nil
		if calls != nil {
			entry = calls[0].Callee()
		}
	}
	return code.At(entry, 0), entry != nil && entry.Code != nil
}
