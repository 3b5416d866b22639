package jit

// A job is one compilation by the optimiser. It has three stages:
//
//  1. The graph is built on the machine's goroutine, because building reads classes, profiles and
//     the heap, all of which the running program changes.
//  2. The passes, register allocation and lowering run on a goroutine of their own. They read nothing
//     but the graph. Meanwhile the method goes on running its one-pass code.
//  3. Every askAgainAfter calls or loop rounds, the one-pass code leaves to ask whether the job is
//     done. If so, its code is linked into the cache. A job is thrown away if one of its methods has
//     been invalidated since stage 1, by a new breakpoint for example.
//
// How long stage 2 takes depends on the host. The program cannot notice that, since all tiers count
// the same ticks. A debugger's user can, because stack traces show which frames are compiled or
// inlined. To keep sessions repeatable, stage 3 therefore waits for the job the first time it asks,
// unless Compiler.Unhurried is set and there is no Watcher.

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/lower"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/launch"
)

// askAgainAfter is how many calls or loop rounds pass before a job's result is asked for.
const askAgainAfter = 2000

type job struct {
	method     *vm.Method
	entry      int
	isCalled   bool // its entry is the method's, so it needs a prologue
	graph      *graph.Graph
	stubs      masm.Stubs
	forStepper bool
	checksForm bool
	traps      *lower.Traps

	done    chan struct{} // once closed, the fields below may be read
	code    amd64.Assembler
	result  *codecache.Optimized
	failure error
	spent   time.Duration
}

// newJob builds the graph. It returns nil if the method is too large.
func (c *Compiler) newJob(m *vm.Method, index int, forStepper bool) *job {
	start := time.Now()
	g := graph.Build(c.machine, m, index, graph.Options{
		History:    c.History(),
		Marked:     forStepper || c.traps != nil && c.traps.AtBytecodes,
		Cautious:   forStepper || c.historyOf(m).attempts >= boldAttempts,
		ForStepper: forStepper,
	})
	c.machine.Tally.Compiling += time.Since(start)
	if g == nil {
		return nil
	}
	return &job{
		method: m, entry: index, isCalled: index == m.FirstIndex(), graph: g, stubs: c.cache.Stubs,
		forStepper: forStepper, checksForm: c.isEager(), traps: c.traps, done: make(chan struct{}),
	}
}

func (c *Compiler) isEager() bool { return c.machine.Program.Execution == launch.CompileAlways }

func (j *job) run() {
	start := time.Now()
	defer close(j.done)
	defer func() {
		j.spent = time.Since(start)
		if cause := recover(); cause != nil {
			j.failure = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	j.failure = j.graph.Optimize(j.checksForm)
	if j.failure == nil {
		j.result = lower.Emit(&j.code, j.graph, j.entry, lower.Options{Stubs: &j.stubs, IsCalled: j.isCalled, ForStepper: j.forStepper, Traps: j.traps})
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

// link waits for a job and puts its code in the cache. It returns nil if the code or its frame is too large.
func (c *Compiler) link(j *job, why string) *Region {
	<-j.done
	c.machine.Tally.Compiling += j.spent
	if j.failure != nil {
		panic(fmt.Errorf("optimising %s: %w", j.method, j.failure))
	}
	region := &Region{Method: j.method, Why: why, Optimized: j.result, Calls: j.result.Calls}
	if j.result.FrameBytes > largestFrame || !c.cache.Install(region, &j.code) {
		return nil
	}
	return region
}

// optimize starts a job for an entry point, or collects the one that is under way. It is called each
// time that the entry's counter runs out, and reports false if the entry will never be optimised.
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

// abandonJobs forgets the jobs that compile or inline a method. Their counters will run out again, and start new jobs.
func (c *Compiler) abandonJobs(m *vm.Method) {
	c.jobs = slices.DeleteFunc(c.jobs, func(j *job) bool { return j.holds(m) })
}
