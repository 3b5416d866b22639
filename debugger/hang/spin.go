package hang

import (
	"fmt"
	"slices"
	"time"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// spinTime is how long a frame must have been busy to be suspected.
const spinTime = 100 * time.Millisecond

// A spinner is a thread that has been busy in one loop for long.
type spinner struct {
	*node
	loop    loop
	share   float64 // of the time since it began
	blocked bool    // it keeps blocking, and being woken
}

// activeThreads lists the threads that have a share of the recent samples.
func (d *diagnosis) activeThreads() []*node {
	return filter(d.all(), func(n *node) bool {
		tr := d.profile.tracks[n.Thread]
		if tr == nil || !n.runsProgram() && poolOf(n) == heap.Null {
			return false
		}
		if n.State() == vm.Runnable {
			return true
		}
		// It may block only for a moment, or it may have been busy and have come to rest.
		return d.anyRunnable && !d.guilty[n] && tr.blocked && d.clock.elapsed-tr.last < spinTime*time.Duration(1+len(d.profile.tracks)/4)
	})
}

// spinnerOf finds the innermost loop that a thread has not left for long, and that shows no progress.
func (d *diagnosis) spinnerOf(n *node) (spinner, bool) {
	tr := d.profile.tracks[n.Thread]
	for i := min(len(tr.frames), len(n.frames)) - 1; i >= 0; i-- {
		s := &tr.frames[i]
		depth := len(n.frames) - 1 - i
		age := d.clock.elapsed - s.since
		share := float64(s.spent) / float64(age)
		// A thread that blocks is always found in the same loop of the JDK's, though it keeps leaving it.
		if n.frames[depth].Method != s.method || age < spinTime || s.samples < 3 || tr.blocked && !s.method.IsProgram() ||
			d.clock.busy-s.busyAtStart < age/3 || share < 0.2/float64(len(d.profile.tracks)) {
			continue
		}
		if depth >= d.jobOf(n).depth || isPoolMachinery(s.method) {
			break
		}
		loops := code.LoopsAround(s.method, s.recent[:min(s.samples, len(s.recent))]...)
		// A loop inside one that is getting on is left again and again, so only those around it can be endless.
		for j, l := range slices.Backward(loops) {
			if s.advances(l) {
				loops = loops[j+1:]
				break
			}
		}
		loops = filter(loops, func(l code.Loop) bool { return !l.MustEnd() })
		if loops != nil {
			return spinner{n, loop{loops[0], n.frames[depth], depth}, min(share, 1), tr.blocked}, true
		}
	}
	return spinner{}, false
}

func isPoolMachinery(m *vm.Method) bool {
	return hasAnyPrefix(m.Class.Name, concurrent+"ForkJoin", concurrent+"CountedCompleter", threadPool, "java/util/TimerThread", "sun/net/httpserver/ServerImpl$Dispatcher")
}

// advances reports whether a loop is on its way to its end: by the clock, a counter or an iterator.
func (s *stay) advances(l code.Loop) bool {
	exit := l.Exit()
	iterates := slices.ContainsFunc(l.Sites(), func(at site) bool { return at.Calls("hasNext") }) && s.method.IsProgram()
	return exit.Clock || iterates && (s.moved || s.changed != 0) ||
		slices.ContainsFunc(exit.Counters, func(slot int) bool { return s.changed&(1<<(slot%slotsCompared)) != 0 })
}

func (d *diagnosis) spinners() (found []spinner) {
	active := d.activeThreads()
	for _, n := range active {
		if s, ok := d.spinnerOf(n); ok {
			found = append(found, s)
		}
	}
	// Threads that pass work around are in a livelock only if no new work can come from anywhere.
	takes := func(s spinner) bool { return d.has(s.loop, takesWork) }
	closed := !d.serving && len(found) == len(active) && len(found) > 1 && (!slices.ContainsFunc(found, takes) ||
		!slices.ContainsFunc(found, func(s spinner) bool { return !takes(s) || !d.has(s.loop, givesWork) }))
	return filter(found, func(s spinner) bool {
		switch {
		case !s.blocked && s.loop.Exit().OnlyFromOutside() && d.live().breaks[s.node] >= periodic && !d.onlySpinnersRun(found):
			return false
		case takes(s):
			return closed || !s.blocked && d.readsAtEnd(s)
		case d.has(s.loop, givesWork):
			return false
		}
		return !s.blocked || closed
	})
}

// readsAtEnd holds for a loop that keeps reading, though no read ever has to wait and it has no test for the end.
func (d *diagnosis) readsAtEnd(s spinner) bool {
	reads := slices.ContainsFunc(s.loop.Sites(), func(at site) bool { return at.Calls("read", "readLine") })
	return reads && s.loop.Exit().OnlyFromOutside() && s.loop.OnlyWaits()
}

// onlySpinnersRun reports whether every busy thread spins on a flag, so that none gets to set another's.
func (d *diagnosis) onlySpinnersRun(spinners []spinner) bool {
	return len(d.timedTasks()) == 0 && !slices.ContainsFunc(d.all(), func(n *node) bool {
		waitsOnly := func(s spinner) bool { return s.node == n && s.loop.OnlyWaits() && s.loop.Exit().OnlyFromOutside() }
		return d.paceOf(n) >= periodic && !slices.ContainsFunc(spinners, waitsOnly)
	})
}

func (d *diagnosis) spinFindings() {
	// Threads that keep waking each other are one livelock.
	key := func(s spinner) code.Loop {
		if s.blocked {
			return code.Loop{}
		}
		return s.loop.Loop
	}
	for _, group := range groupBy(d.spinners(), key) {
		var nodes []*node
		share := 0.0
		for _, s := range group {
			nodes = append(nodes, s.node)
			share += s.share
			d.loops[s.node] = s.loop
		}
		f := d.add(Spin, false, nodes)
		f.Summary = fmt.Sprintf("%s going round a loop in %s, taking %.0f%% of the time.",
			subject(nodes, "keeps", "keep"), shortMethod(group[0].loop.Method), 100*min(share, 1))
		if len(group) > 1 && group[0].blocked {
			f.Notes = append(f.Notes, "They block and wake each other all the time: a livelock, unless that is work.")
		}
	}
}

// pollFindings reports the threads that keep sleeping and trying again, for something that no thread is
// going to do.
func (d *diagnosis) pollFindings() {
	if d.anySpins() {
		return
	}
	polling := filter(d.all(), d.pollsInVain)
	for _, n := range polling {
		d.loops[n], _ = programLoop(n)
	}
	for _, group := range groupBy(polling, func(n *node) code.Loop { return d.loops[n].Loop }) {
		f := d.add(Spin, false, group)
		f.Summary = fmt.Sprintf("%s pausing and trying again in %s, %d times so far.",
			subject(group, "keeps", "keep"), shortMethod(d.loops[group[0]].Method), group[0].TimedWaits)
		f.Causes = d.failuresBehindLoop(d.loops[group[0]])
	}
}

func (d *diagnosis) pollsInVain(n *node) bool {
	if !d.polls(n) || n.wait.means != onSleep && n.wait.means != onLock || !d.matters(n) || n.own < 0 {
		return false
	}
	l, ok := programLoop(n)
	if !ok || l.depth >= d.jobOf(n).depth {
		return false
	}
	_, exits := l.Tests()
	exit := l.Exit()
	switch {
	case exits == nil || exit.Counters != nil || exit.Clock && !d.inTest(n) || d.has(l, takesWork):
		return false
	case exit.OnlyFromOutside():
		// A loop with work of its own is a service. One that only waits may be how main stays alive.
		isAwaited := l.OnlyWaits() && (!d.inService || !d.endsThread(n, l) || d.reachOfOwnCode(n).canBreak(l))
		return isAwaited && (d.live().breaks[n] == halted || d.live().breaks[n] == reactive && d.inTest(n))
	}
	// What the test depends on is not known, so any thread that is at work may be seeing to it.
	return (!d.serving || d.inTest(n)) && !slices.ContainsFunc(d.all(), func(other *node) bool { return other != n && d.paceOf(other) == busy }) &&
		!slices.ContainsFunc(d.timedTasks(), func(task heap.Ref) bool { return d.paceOfTask(task) == busy })
}

// endsThread reports whether a thread only cleans up once it has left a loop.
func (d *diagnosis) endsThread(n *node, l loop) bool {
	return !d.inTest(n) && d.onlyCleansUp(n, l.depth, func(at site) bool { return at.Method == l.Method && l.Head <= at.Index && at.Index <= l.Tail })
}

func (d *diagnosis) anySpins() bool {
	return slices.ContainsFunc(d.findings, func(f *draft) bool { return f.Kind == Spin })
}
