package hang

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// isTask holds for a future that completes only by being run.
func (j *jdk) isTask(future heap.Ref) bool { return j.isAny(future, futureTask, forkJoinTask) }

// completedBy marks the futures that wait for a task: its own, the stages that depend on that, and the
// tasks above it in a fork/join tree.
func (g *graph) completedBy(task heap.Ref, mark func(heap.Ref) (isNew bool)) {
	for queue := []heap.Ref{task}; len(queue) > 0; queue = queue[1:] {
		object := queue[0]
		if object == heap.Null || !mark(object) {
			continue
		}
		for _, link := range []string{"dep", "base", "task", "runnable", "completer"} {
			queue = append(queue, g.ref(object, link))
		}
		if g.is(object, completable) {
			for stage := g.ref(object, "stack"); stage != heap.Null; stage = g.ref(stage, "next") {
				queue = append(queue, stage)
			}
		}
	}
}

// computationOf is the threads that are computing the future that a thread waits for, or nil.
func (g *graph) computationOf(waiter *node) *resource {
	if g.runners == nil {
		g.runners = map[heap.Ref][]*node{}
		for _, n := range g.all() {
			g.addRunner(n)
		}
	}
	future := waiter.wait.key
	return g.resource(resourceKey{future, "result"}, func(r *resource) bool {
		r.relation = "being computed by"
		r.holders = g.runners[future]
		return r.holders != nil
	})
}

func (g *graph) addRunner(n *node) {
	claim := func(future heap.Ref) (isNew bool) {
		runners := g.runners[future]
		if slices.Contains(runners[max(len(runners)-1, 0):], n) {
			return false
		}
		g.runners[future] = append(runners, n)
		return true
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

func runsTask(m *vm.Method) bool {
	class := m.Class.Name
	switch m.Name {
	case "run", "runAndReset", "tryFire":
		return class == futureTask || strings.HasPrefix(class, completable+"$")
	case "doExec":
		return class == forkJoinTask
	}
	return false
}
