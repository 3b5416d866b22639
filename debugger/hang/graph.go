package hang

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A graph is the wait-for graph at one moment, built as far as it is asked about. Threads lead to
// resources and resources to threads, so that n writers behind n readers make 2n edges.
type graph struct {
	*Watcher
	nodes     map[*vm.Thread]*node
	resources map[resourceKey]*resource
	scratch   []vm.Frame
	work      int // how many threads and frames have been read

	// Each of these costs a pass over all threads, and is made on first use.
	everyone  []*node
	readers   map[heap.Ref][]*node // by the lock's thread-local counter
	takers    map[heap.Ref][]*node // of the locks that record no owner
	runners   map[heap.Ref]*node   // by the future that they will complete
	pools     []*pool
	stalled   []*pool
	statics   map[heap.Ref]variable
	declared  map[[2]string][]*vm.Method
	contended map[*node][]heap.Ref
}

// A node is a thread.
type node struct {
	*vm.Thread
	frames  []vm.Frame
	library []vm.Frame // the JDK's frames at the top
	wait    wait
	role    role
	// on is what the thread waits for, if it is known who could end the wait.
	on       *resource
	resolved bool
}

type resourceKey struct {
	object heap.Ref
	use    string // an object may be awaited in several ways
}

// A resource is something that threads wait for.
type resource struct {
	relation string  // to its holders, such as "held by"
	holders  []*node // the threads that must act first
	ended    []string
	// owned says that nobody but the holders can give it up.
	owned     bool
	anyCanAct bool  // of the holders that were inferred
	pool      *pool // it is a worker of this pool, and any of them would do
}

func (w *Watcher) newGraph() *graph {
	return &graph{Watcher: w, nodes: map[*vm.Thread]*node{}, resources: map[resourceKey]*resource{}}
}

func (g *graph) node(t *vm.Thread) *node {
	n := g.nodes[t]
	if n == nil {
		g.scratch = slices.AppendSeq(g.scratch[:0], t.Frames())
		n = &node{Thread: t, frames: slices.Clone(g.scratch)}
		n.library = n.frames
		if i := slices.IndexFunc(n.frames, func(f vm.Frame) bool { return !f.Method.Class.IsJDK() }); i >= 0 {
			n.library = n.frames[:i]
		}
		g.nodes[t] = n
		g.work += 1 + len(n.frames)/8
		n.wait = g.waitOf(n)
		n.role = g.roleOf(n)
	}
	return n
}

func (g *graph) all() []*node {
	if g.everyone == nil {
		for _, t := range g.Threads() {
			g.everyone = append(g.everyone, g.node(t))
		}
	}
	return g.everyone
}

// awaited is the resource that a thread waits for, or nil.
func (g *graph) awaited(n *node) *resource {
	if !n.resolved {
		n.resolved, n.on = true, g.resolve(n)
	}
	return n.on
}

// resource returns the one resource for a key. Describe fills it in, and reports whether there is one.
func (g *graph) resource(key resourceKey, describe func(*resource) bool) *resource {
	r, known := g.resources[key]
	if !known {
		if r = new(resource); !describe(r) {
			r = nil
		}
		g.resources[key] = r
	}
	return r
}

// addHolder adds a java.lang.Thread, alive or not.
func (g *graph) addHolder(r *resource, thread heap.Ref) {
	if t := g.ThreadOf(thread); t != nil {
		r.holders = append(r.holders, g.node(t))
	} else {
		r.ended = append(r.ended, g.threadName(thread))
	}
}

// unbreakable is the resource that a thread waits for, if nothing but its release ends the wait.
func (g *graph) unbreakable(n *node) *resource {
	if n.wait.uninterruptible {
		if r := g.awaited(n); r != nil && r.owned {
			return r
		}
	}
	return nil
}

// cycles returns the sets of threads that wait for each other, among those that starts lead to.
// It is Tarjan's algorithm over the resources.
func cycles(starts []*node, edge func(*node) *resource) (found [][]*node) {
	type mark struct {
		index, low int
		open       bool
	}
	marks := map[*resource]*mark{}
	var stack []*resource
	var visit func(r *resource) *mark
	visit = func(r *resource) *mark {
		here, height := &mark{len(marks), len(marks), true}, len(stack)
		marks[r], stack = here, append(stack, r)
		for _, holder := range r.holders {
			switch next := edge(holder); {
			case next == nil:
			case marks[next] == nil:
				here.low = min(here.low, visit(next).low)
			case marks[next].open:
				here.low = min(here.low, marks[next].index)
			}
		}
		if here.low < here.index {
			return here
		}
		var members []*node
		for _, part := range stack[height:] {
			for _, holder := range part.holders {
				if next := marks[edge(holder)]; next != nil && next.open && next.index >= here.index {
					members = append(members, holder)
				}
			}
		}
		for _, part := range stack[height:] {
			marks[part].open = false
		}
		if stack = stack[:height]; members != nil {
			found = append(found, oldestFirst(members))
		}
		return here
	}
	for _, n := range starts {
		if r := edge(n); r != nil && marks[r] == nil {
			visit(r)
		}
	}
	return found
}

func oldestFirst(nodes []*node) []*node {
	slices.SortFunc(nodes, func(a, b *node) int { return a.ID - b.ID })
	return slices.Compact(nodes)
}

// ring is one short way round a cycle from its first member, through another thread if there is one.
func ring(members []*node) []*node {
	inside, first := setOf(members), members[0]
	i := slices.IndexFunc(first.on.holders, func(n *node) bool { return n != first && inside[n] })
	if i < 0 {
		return members[:1]
	}
	second := first.on.holders[i]
	from, entered := map[*node]*node{second: nil}, map[*resource]bool{}
	for queue := []*node{second}; from[first] == nil; queue = queue[1:] {
		if n := queue[0]; !entered[n.on] {
			entered[n.on] = true
			for _, holder := range n.on.holders {
				if _, seen := from[holder]; !seen && inside[holder] {
					from[holder], queue = n, append(queue, holder)
				}
			}
		}
	}
	var path []*node
	for n := from[first]; n != nil; n = from[n] {
		path = append(path, n)
	}
	path = append(path, first)
	slices.Reverse(path)
	return path
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, known := places[k]
		if !known {
			i, places[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
