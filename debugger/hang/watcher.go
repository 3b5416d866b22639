package hang

// Only a thread that blocks or ends can complete a hang, so the watcher looks only after one has,
// and starts from that thread. Each look is paid for with ticks that the program has run since the
// last, which keeps the cost to a small share whatever the number of threads, and makes the moment
// of a report the same in every run of one schedule.

import (
	"slices"
	"time"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const (
	// switchTicks is what a change of threads counts for, and lookTicks what it costs to read one thread.
	switchTicks = 200
	lookTicks   = 4_000
	// graceTicks is how long the program runs on after a cycle has formed, so that the threads
	// which are about to join it are in the report.
	graceTicks = 200_000
	// idleDelay is how long an idle program waits for a look that it has not paid for.
	idleDelay = 10 * time.Millisecond
)

// Options connect a Watcher.
type Options struct {
	Inspector *inspect.Inspector
	// Source returns the lines of a source file, or nil.
	Source func(linemap.File) []string
	// OnHang is called when a hang is certain, and may stop the machine. Without it nothing is looked for.
	OnHang func()
	// OnFrozen is called when only frozen threads could go on.
	OnFrozen func()
	// OnRacyLoop, unless nil, is told once of each hot loop that may never end under java.
	OnRacyLoop func(warning string)
}

// A Watcher follows one machine. Its methods belong to the machine's goroutine.
type Watcher struct {
	*recorder
	options        Options          `snapshot:"-"`
	main           *vm.Thread       // nil until the JDK has booted
	threadEvents   *vm.Subscription `snapshot:"-"` // likewise
	underBuildTool bool

	signals   signals
	permits   permits
	failures  failures
	departed  departed
	profile   profile
	racyLoops map[code.Loop]bool

	// These keep what has been read from the code.
	openings   map[site][]opening `snapshot:"shallow"`
	borrowings map[site][]site    `snapshot:"shallow"`

	blocked   []*vm.Thread // on a lock, since the last look
	anyEnded  bool         // since the last look at all threads
	changed   bool         // a thread has blocked or ended since the last look for a standstill
	credit    int64        // in ticks; below zero until the last look has been paid for
	grace     int64        // ticks until a hang that has been found is reported; zero if there is none
	turns     int64
	delayed   bool                `snapshot:"-"` // a timer is set for a look on credit
	glancing  bool                `snapshot:"-"` // a timer is set for a look at the threads that are in C
	overdue   bool                // it has gone off
	actor     *vm.Thread          // the last one that was found able to act
	reporting *graph              `snapshot:"-"` // during OnHang
	reported  map[*vm.Thread]bool // stuck for good, and known to be
}

// Watch starts to follow a machine that has not run yet.
func Watch(m *vm.Machine, options Options) *Watcher {
	r := &recorder{jdk: &jdk{m, map[fieldKey]*vm.Field{}}, clock: &clock{machine: m}, handlers: map[site]func(*vm.Thread, vm.Frame){}}
	w := &Watcher{
		recorder: r, options: options,
		signals:   signals{recorder: r, allowances: map[site]allowance{}, retired: map[string]bool{}},
		permits:   permits{recorder: r},
		failures:  failures{recorder: r},
		profile:   profile{jdk: r.jdk, clock: r.clock, tracks: map[*vm.Thread]*track{}},
		racyLoops: map[code.Loop]bool{},
		openings:  map[site][]opening{}, borrowings: map[site][]site{}, reported: map[*vm.Thread]bool{},
	}
	r.subscription = m.Subscribe(vm.Listener{ClassLoaded: w.classLoaded, Instruction: r.probed, MainClass: w.Begin})
	m.Keep(w)
	return w
}

// WatchLoadedClasses catches up with a machine that had run before Watch.
func (w *Watcher) WatchLoadedClasses() {
	for _, c := range w.Classes() {
		w.classLoaded(c)
	}
}

func (w *Watcher) classLoaded(class *vm.Class) {
	w.signals.watch(class)
	w.permits.watch(class)
	w.failures.watch(class)
}

// Begin starts to follow threads, once the JDK has booted. Only a watcher that has missed the
// loading of the main class needs this call.
func (w *Watcher) Begin(main *vm.Class) {
	w.main = w.Threads()[0]
	w.own = code.NewOwn(w.Machine, main)
	w.underBuildTool = code.IsBuildTool(main)
	if w.threadEvents == nil {
		w.threadEvents = w.Subscribe(vm.Listener{
			TurnEnded: w.turnEnded, Idle: w.idle, Notified: w.signals.record, ThreadEnding: w.threadEnding, Stopped: w.clock.stop,
		})
	}
	w.clock.resume()
}

// SetOptions gives the watcher to another owner.
func (w *Watcher) SetOptions(options Options) { w.options = options }

// Cancel ends the watching.
func (w *Watcher) Cancel() {
	w.subscription.Cancel()
	if w.threadEvents != nil {
		w.threadEvents.Cancel()
	}
}

// Resume says that the machine is about to run again after a stop. A program that is at a standstill
// is then reported again.
func (w *Watcher) Resume() {
	w.changed = true
	w.credit = max(w.credit, 0)
	w.clock.resume()
}

func (w *Watcher) threadEnding(t *vm.Thread) {
	w.anyEnded = true
	delete(w.profile.tracks, t)
	if w.ref(t.Object(), "threadLocals") != heap.Null {
		w.departed.add(w.number(t.Object(), "tid"), t.Name())
	}
}

func (w *Watcher) turnEnded(t *vm.Thread, ticks int64) {
	ticks += switchTicks
	sampled := w.profile.count(t, ticks)
	if sampled {
		w.lookForRacyLoop(t)
	}
	if w.options.OnHang == nil {
		return
	}
	if t.State() != vm.Runnable {
		w.changed = true
		if w.mayBeLockedOut(t) {
			w.blocked = append(w.blocked, t)
		}
		if waitsForC(t) {
			w.glanceSoon()
		}
	}
	w.turns++
	w.credit += ticks
	if w.grace > 0 {
		w.grace -= ticks
		if w.grace <= 0 {
			w.report(w.newGraph())
		}
	} else if w.credit >= graceTicks/4 {
		w.lookForCycles(false)
	}
}

// mayBeLockedOut is a quick test that holds for every thread that can close an unbreakable cycle.
// For a thread that awaits a condition, it is the one that has the lock that closes it.
func (w *Watcher) mayBeLockedOut(t *vm.Thread) bool {
	switch t.Wait.Kind {
	case vm.WaitMonitor, vm.WaitClass:
		return true
	case vm.WaitPark:
		return !t.Wait.Timed && w.isAny(w.ref(t.Object(), "parkBlocker"), reentrantSync, readWriteSync)
	}
	return false
}

// lookForCycles looks for the hangs that are certain whatever other threads do.
func (w *Watcher) lookForCycles(free bool) {
	starts := w.blocked
	sweep := int64(w.ThreadCount()) * switchTicks
	if w.anyEnded && (free || w.credit >= sweep) {
		starts = w.Threads()
		w.anyEnded = false
		w.credit = 0
	}
	if len(starts) == 0 {
		return
	}
	w.blocked = w.blocked[:0]
	var g *graph
	var nodes []*node
	for _, t := range starts {
		if w.mayBeLockedOut(t) && !w.reported[t] && !w.ownerRuns(t) {
			if g == nil {
				g = w.newGraph()
			}
			nodes = append(nodes, g.node(t))
		}
	}
	if g == nil {
		return
	}
	if slices.ContainsFunc(g.stuckForGood(nodes), func(n *node) bool { return !w.reported[n.Thread] }) {
		w.grace = graceTicks
	}
	w.credit = -int64(g.work) * lookTicks
}

// ownerRuns spares reading the stack of a thread whose lock is plainly in use.
func (w *Watcher) ownerRuns(t *vm.Thread) bool {
	var owner *vm.Thread
	switch t.Wait.Kind {
	case vm.WaitMonitor:
		owner = w.MonitorOwner(t.Wait.Object)
		if owner == nil {
			return true
		}
	case vm.WaitPark:
		sync := w.ref(t.Object(), "parkBlocker")
		object := w.ref(sync, "exclusiveOwnerThread")
		if object == heap.Null {
			return w.is(sync, reentrantSync)
		}
		owner = w.ThreadOf(object)
	}
	return owner != nil && (owner.State() == vm.Runnable || owner.Wait.Timed || owner.Wait.Kind == vm.WaitIO)
}

// stuckForGood lists the threads in unbreakable cycles, and those that wait so for a thread that has ended.
func (g *graph) stuckForGood(starts []*node) (stuck []*node) {
	edge := func(n *node) *resource {
		r := g.unbreakable(n)
		if r != nil && r.ended != nil {
			stuck = append(stuck, n)
		}
		return r
	}
	found := cycles(starts, edge)
	return append(stuck, slices.Concat(found...)...)
}

func (w *Watcher) idle() {
	const few = 100
	w.clock.rest(true)
	if w.options.OnHang == nil || !w.changed && !w.anyEnded && w.grace <= 0 {
		return
	}
	if w.credit >= 0 || w.grace > 0 || w.overdue {
		w.lookWhileIdle(w.overdue || w.ThreadCount() < few)
	} else {
		w.credit += lookTicks // idling costs more than that in real time, and nothing on a virtual clock
	}
	w.overdue = false
	if (w.changed || w.anyEnded) && !w.delayed {
		w.delay()
	}
}

// delay has the machine call idle again soon, for a look on credit.
func (w *Watcher) delay() {
	turns := w.turns
	w.delayed = true
	time.AfterFunc(idleDelay+time.Duration(max(-w.credit, 0)/lookTicks)*time.Microsecond, func() {
		w.Post(func() {
			// Real time may decide nothing in a seeded run that is still moving.
			w.delayed = false
			w.overdue = w.Program.Seed == nil || w.turns == turns
		})
	})
}

func (w *Watcher) lookWhileIdle(free bool) {
	w.changed = false
	if w.grace <= 0 {
		w.lookForCycles(free)
	}
	g := w.newGraph()
	if w.grace > 0 || g.atStandstill() {
		w.report(g)
	} else if g.onlyFrozenCanAct() {
		w.options.OnFrozen()
	}
	w.credit = min(w.credit, 0) - int64(g.work)*lookTicks
}

func (w *Watcher) report(g *graph) {
	w.grace = 0
	w.reporting = g
	defer func() { w.reporting = nil }()
	for _, n := range g.stuckForGood(filter(g.all(), func(n *node) bool { return n.wait.uninterruptible })) {
		w.reported[n.Thread] = true
	}
	w.options.OnHang()
}

// IsOwn reports whether the user has written a method, and not the authors of a library.
func (w *Watcher) IsOwn(m *vm.Method) bool { return w.own != nil && w.own.Method(m) }
