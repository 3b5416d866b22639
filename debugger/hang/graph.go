package hang

import (
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
)

// A graph is the wait-for graph at one moment, built as far as it is asked about. Threads lead to
// resources and resources to threads, so that n writers behind n readers make 2n edges.
type graph struct {
	*Watcher
	nodes     map[*vm.Thread]*node
	resources map[resourceKey]*resource
	scratch   []vm.Frame
	work      int // how many threads and frames have been read

	// These remember what has been found out about a thread or a loop.
	paces    map[*node]pace
	jobs     map[*node]job
	endless  map[*node]loop
	purposes map[purposeKey]bool
	meant    map[string]bool // by stackKey

	// Each of these costs a pass over all threads, and is made on first use.
	everyone   []*node
	tests      []*node
	active     map[*vm.Method]bool
	readers    map[heap.Ref][]*node // by the lock's thread-local counter
	takers     map[heap.Ref][]*node // of the locks that record no owner
	runners    map[heap.Ref][]*node // by the future that they will complete
	loans      map[lender][]loan
	pools      []*pool
	backlogged []*pool
	timed      []heap.Ref
	ends       map[host.FD]host.FD
	users      map[host.FD]*node
	statics    map[heap.Ref]variable
	declared   map[selector][]*vm.Method
	contended  map[*node][]heap.Ref
}

// A node is a thread.
type node struct {
	*vm.Thread
	frames  []vm.Frame
	library []vm.Frame // the JDK's frames at the top
	own     int        // the depth of the newest frame of the user's own, or -1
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
	owned bool
	// anyWillDo says that one holder's acting is enough, and ending that the holders must end.
	anyWillDo, ending bool

	pool   *pool    // it is a worker of this pool
	loans  []loan   // it is one of these items
	lender heap.Ref // which this object has lent
}

func (w *Watcher) newGraph() *graph {
	return &graph{
		Watcher: w, nodes: map[*vm.Thread]*node{}, resources: map[resourceKey]*resource{},
		paces: map[*node]pace{}, jobs: map[*node]job{}, endless: map[*node]loop{}, purposes: map[purposeKey]bool{}, meant: map[string]bool{},
	}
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
		n.own = slices.IndexFunc(n.frames, func(f vm.Frame) bool { return g.own != nil && g.own.Method(f.Method) })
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
		for _, n := range filter(g.everyone, g.onlyServesBuild) {
			n.role = service
		}
	}
	return g.everyone
}

// awaited is the resource that a thread waits for, or nil.
func (g *graph) awaited(n *node) *resource {
	if !n.resolved {
		n.resolved = true
		n.on = g.resolve(n)
	}
	return n.on
}

// resource returns the one resource for a key. Describe fills it in, and reports whether there is one.
func (g *graph) resource(key resourceKey, describe func(*resource) bool) *resource {
	return remembered(g.resources, key, func(resourceKey) *resource {
		r := new(resource)
		if !describe(r) {
			return nil
		}
		return r
	})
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
		here := &mark{len(marks), len(marks), true}
		height := len(stack)
		marks[r] = here
		stack = append(stack, r)
		for _, holder := range r.holders {
			next := edge(holder)
			switch {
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
		stack = stack[:height]
		if members != nil {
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
	inside := setOf(members)
	first := members[0]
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
					from[holder] = n
					queue = append(queue, holder)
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
			i = len(groups)
			places[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// remembered works out the answer for a key only the first time that it is asked for.
func remembered[K comparable, V any](answers map[K]V, key K, find func(K) V) V {
	answer, known := answers[key]
	if !known {
		answer = find(key)
		answers[key] = answer
	}
	return answer
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
