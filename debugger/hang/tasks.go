package hang

import (
	"iter"
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A pool is a ThreadPoolExecutor or a ForkJoinPool, as its workers' stacks show it.
type pool struct {
	object  heap.Ref
	workers []*node
	queued  []heap.Ref
	futures map[heap.Ref]bool // that the queued tasks would complete
	reach   *reach            // of the queued tasks
}

// poolOf is the pool that a thread works for, or null.
func poolOf(n *node) heap.Ref {
	for _, f := range slices.Backward(n.frames) {
		if class := f.Method.Class.Name; f.Method.Name == "runWorker" && (class == threadPool || class == forkJoinPool) {
			return receiver(f)
		}
	}
	return heap.Null
}

func (g *graph) allPools() []*pool {
	if g.pools == nil {
		g.pools = []*pool{}
		for _, workers := range groupBy(g.all(), poolOf) {
			if object := poolOf(workers[0]); object != heap.Null {
				g.pools = append(g.pools, &pool{object: object, workers: workers})
			}
		}
	}
	return g.pools
}

// tasksIn yields the tasks that a pool's queue holds, whatever its class, but not the cancelled ones.
func (g *graph) tasksIn(pool heap.Ref) iter.Seq[heap.Ref] {
	return func(yield func(heap.Ref) bool) {
		seen := map[heap.Ref]bool{heap.Null: true, pool: true}
		var visit func(object heap.Ref) bool
		visit = func(object heap.Ref) (more bool) {
			if seen[object] {
				return true
			}
			seen[object], more = true, true
			g.work++
			switch class := g.ClassOf(object); {
			case g.isBoundary(object):
			case g.isAny(object, "java/lang/Runnable", forkJoinTask):
				const unstarted = 0 // of FutureTask.state
				return g.is(object, futureTask) && g.number(object, "state") != unstarted || yield(object)
			case class.IsArray() && class.Element.Primitive == 0:
				return !slices.ContainsFunc(g.Elements(object), func(element heap.Ref) bool { return !visit(element) })
			default:
				g.Heap.EachRef(object, func(_ uint64, target heap.Ref) { more = more && visit(target) })
			}
			return more
		}
		_ = visit(g.ref(pool, "workQueue")) && visit(g.ref(pool, "queues"))
	}
}

// completedBy marks the futures that wait for a task: its own, and the stages that depend on that.
func (g *graph) completedBy(task heap.Ref, mark func(heap.Ref) (isNew bool)) {
	for queue := []heap.Ref{task}; len(queue) > 0; queue = queue[1:] {
		object := queue[0]
		if object == heap.Null || !mark(object) {
			continue
		}
		queue = append(queue, g.ref(object, "dep"), g.ref(object, "base"), g.ref(object, "task"), g.ref(object, "runnable"))
		if g.is(object, completable) {
			for stage := g.ref(object, "stack"); stage != heap.Null; stage = g.ref(stage, "next") {
				queue = append(queue, stage)
			}
		}
	}
}

// runnerOf is the thread that is computing a future, or nil.
func (g *graph) runnerOf(future heap.Ref) *node {
	if g.runners == nil {
		g.runners = map[heap.Ref]*node{}
		for _, n := range g.all() {
			claim := func(future heap.Ref) bool {
				_, known := g.runners[future]
				if !known {
					g.runners[future] = n
				}
				return !known
			}
			for _, f := range n.frames {
				if !runsTask(f.Method) {
					continue
				}
				g.completedBy(receiver(f), claim)
				for _, local := range localRefs(f) { // a stage clears its fields when it starts
					if g.is(local, completable) && g.ref(local, "result") == heap.Null {
						g.completedBy(local, claim)
					}
				}
			}
		}
	}
	return g.runners[future]
}

func runsTask(m *vm.Method) bool {
	switch class := m.Class.Name; m.Name {
	case "run", "runAndReset", "tryFire":
		return class == futureTask || strings.HasPrefix(class, completable+"$")
	case "doExec":
		return class == forkJoinTask
	}
	return false
}

// isStalled reports whether every worker of a pool waits for another thread in the middle of a task.
func (p *pool) isStalled() bool {
	return !slices.ContainsFunc(p.workers, func(n *node) bool {
		return n.role != waiting && (n.role != acting || !n.wait.timed || n.wait.means == onSleep)
	})
}

// poolAwaited is the stalled pool whose queue holds the task that would end a thread's wait.
func (g *graph) poolAwaited(n *node) *resource {
	for _, p := range g.stalledPools() {
		if p.futures[n.wait.key] || !g.isTask(n.wait.key) && p.reach.canEnd(&n.wait) {
			return g.resource(resourceKey{p.object, "worker"}, func(r *resource) bool {
				r.relation, r.holders, r.pool = "queued behind", p.workers, p
				return true
			})
		}
	}
	return nil
}

// isTask holds for a future that completes only by being run.
func (g *graph) isTask(future heap.Ref) bool { return g.isAny(future, futureTask, forkJoinTask) }

func (g *graph) stalledPools() []*pool {
	if g.stalled == nil {
		g.stalled = []*pool{}
		for _, p := range g.allPools() {
			if !p.isStalled() {
				continue
			}
			if p.queued = slices.Collect(g.tasksIn(p.object)); p.queued == nil {
				continue
			}
			p.futures, p.reach = map[heap.Ref]bool{}, g.newReach()
			p.reach.objects[p.object] = true
			for _, task := range p.queued {
				p.reach.addObject(task)
				g.completedBy(task, func(future heap.Ref) bool {
					defer func() { p.futures[future] = true }()
					return !p.futures[future]
				})
			}
			g.stalled = append(g.stalled, p)
		}
	}
	return g.stalled
}

// terminationOf is the end of all of an executor's threads.
func (g *graph) terminationOf(executor heap.Ref) *resource {
	return g.resource(resourceKey{executor, "termination"}, func(r *resource) bool {
		r.relation = "which still runs"
		r.holders = filter(g.all(), func(n *node) bool { return poolOf(n) == executor || g.ref(n.Object(), "container") == executor })
		return r.holders != nil
	})
}
