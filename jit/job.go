package jit

// The optimiser builds its graph on the machine's goroutine, since that reads classes, profiles and
// the heap. The passes, the allocator and the emitter then need nothing but the job, and run on
// another. Meanwhile the one-pass code goes on, and comes back every so often to ask for the result,
// which is linked into the cache unless something that it holds has been invalidated.
//
// The program cannot tell when that happens, since all tiers count the same ticks. A debugger can, by
// the kinds of its frames. So unless Unhurried is set and no Watcher listens, the first asking waits for the result.

import (
	"fmt"
	"runtime/debug"
	"slices"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

// askAgainAfter is how many calls or loop rounds pass before a job's result is asked for.
const askAgainAfter = 2000

// A job is one run of the optimiser.
type job struct {
	method     *vm.Method
	entry      int
	isCalled   bool // its entry is the method's, so it needs a prologue
	graph      *graph.Graph
	stubs      stubs
	checksForm bool
	traps      *traps

	done    chan struct{} // once closed, the next three may be read
	code    amd64.Assembler
	result  *optimized
	failure error
}

// newJob builds the graph. It returns nil if the method is too large.
func (c *Compiler) newJob(m *vm.Method, index int, marked bool) *job {
	g := graph.Build(c.machine, profile{c}, m, index, marked || c.traps != nil && c.traps.atBytecodes)
	if g == nil {
		return nil
	}
	return &job{
		method: m, entry: index, isCalled: index == m.FirstIndex(), graph: g, stubs: c.stubs,
		checksForm: c.isEager(), traps: c.traps, done: make(chan struct{}),
	}
}

func (c *Compiler) isEager() bool { return c.machine.Program.Execution == launch.CompileAlways }

func (j *job) run() {
	defer close(j.done)
	defer func() {
		if cause := recover(); cause != nil {
			j.failure = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	if j.failure = j.graph.Optimize(j.checksForm); j.failure == nil {
		j.graph.Allocate(allocatable())
		j.result = emit(j)
	}
}

func (j *job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *job) holds(m *vm.Method) bool { return j.method == m || slices.Contains(j.graph.Inlined, m) }

// link waits for a job and puts its code in the cache. It returns nil if that or its frame is too large.
func (c *Compiler) link(j *job, why string) *Region {
	if <-j.done; j.failure != nil {
		panic(fmt.Errorf("optimising %s: %w", j.method, j.failure))
	}
	region := &Region{Method: j.method, Start: c.cache.next(), Why: why, stubs: &c.stubs, optimized: j.result, calls: j.result.calls}
	if j.code.MoveTo(uintptr(region.Start)); j.result.frameBytes > largestFrame || !c.cache.add(&j.code) {
		return nil
	}
	region.measure(&j.code)
	c.regions = append(c.regions, region)
	return region
}

// optimize is asked each time that a count runs out, until the entry has its region or never will.
// It reports false in the last case.
func (c *Compiler) optimize(m *vm.Method, index int) bool {
	if i := slices.IndexFunc(c.jobs, func(j *job) bool { return j.method == m && j.entry == index }); i >= 0 {
		j := c.jobs[i]
		if c.Unhurried && c.Watcher == nil && !j.isDone() {
			c.recount(m, index, askAgainAfter)
			return true
		}
		c.jobs = slices.Delete(c.jobs, i, i+1)
		return c.install(j)
	}
	if c.historyOf(m).attempts >= mostAttempts || c.RegionOf(m) == nil {
		return false
	}
	j := c.newJob(m, index, false)
	switch {
	case j == nil:
		return false
	case c.isEager():
		j.run()
		return c.install(j)
	}
	go j.run()
	c.jobs = append(c.jobs, j)
	c.recount(m, index, askAgainAfter)
	return true
}

// abandonJobs forgets the jobs that hold a method's code. Their counts run out again, and start new ones.
func (c *Compiler) abandonJobs(m *vm.Method) {
	c.jobs = slices.DeleteFunc(c.jobs, func(j *job) bool { return j.holds(m) })
}
