package hunt

import (
	"fmt"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/race"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/explore"
	"example.com/vmdbg/vm/heap"
)

// The cost of a run is in ticks, with these added for what takes time and no ticks.
const (
	turnCost = 20
	idleCost = 10_000
	// reportCost is what a thread is allowed for printing its uncaught exception.
	reportCost = 5_000_000
)

// The kinds of failure, beside those of hangs.
const (
	exceptionKind = "exception"
	exitKind      = "exit"
	raceKind      = "data-race"
)

// A plan says what to run.
type plan struct {
	seed uint64
	// thorough pays for a diagnosis as full as that of `vmdbg run`.
	thorough bool
	// limit, unless zero, is the cost at which the run counts as a spin without further ado.
	limit int64
	// hazards, unless nil, gets what the race detector finds.
	hazards *hazards
	// follower, unless nil, notes the turns that threads take and may direct them.
	follower *follower
}

type outcome struct {
	seed    uint64
	index   int64 // of the run in its search
	cost    int64
	failure *failure // nil if the run ended well
	output  []Chunk
}

type failure struct {
	kind string
	// detail tells failures of one kind apart.
	detail   string
	endless  bool
	threads  []string
	summary  string
	at       *hang.Place
	code     int
	findings []hang.Finding
	race     *race.Race
}

func (f *failure) sameAs(other *failure) bool {
	return f != nil && f.endless == other.endless && (f.endless || f.kind == other.kind && f.detail == other.detail)
}

// A trial watches one run for a failure.
type trial struct {
	*vm.Machine
	plan
	worker       *worker
	inspector    *inspect.Inspector
	watcher      *hang.Watcher
	detector     *race.Detector // nil unless races are looked for
	subscription *vm.Subscription
	uncaught     *vm.Method
	spin         spinCheck

	cost    int64
	failure *failure
	over    bool
	// dying has thrown the uncaught exception, and may print it until the cost is dyingUntil.
	dying      *vm.Thread
	dyingUntil int64
}

func newTrial(w *worker, p plan) *trial {
	m := w.runtime.Machine
	t := &trial{Machine: m, plan: p, worker: w, inspector: inspect.New(m), spin: spinCheck{next: firstLook}}
	t.uncaught = m.BootClass("java/lang/Thread").DeclaredMethod("dispatchUncaughtException", "")
	m.Reseed(p.seed, explore.Directed(p.follower.attach(t)))
	t.watcher = hang.Watch(m, hang.Options{Inspector: t.inspector, Source: w.source, OnHang: t.hung})
	if p.thorough || p.follower != nil {
		t.watcher.WatchLoadedClasses()
	}
	t.watcher.Begin(w.main)
	if p.hazards != nil || w.Races {
		t.detectRaces()
	}
	t.subscription = m.Subscribe(vm.Listener{
		Instruction:  t.probed,
		Unrepeatable: func(string) { w.spoilt = true },
		TurnEnded:    func(_ *vm.Thread, ticks int64) { t.charge(ticks + turnCost) },
		Idle:         func() { t.charge(idleCost) },
	})
	t.subscription.AddProbe(t.uncaught, 0)
	return t
}

func (t *trial) detectRaces() {
	if t.hazards == nil {
		t.hazards = new(hazards)
	}
	t.detector = race.Detect(t.Machine, race.Options{
		Inspector: t.inspector, Source: t.worker.source, OnRace: t.raced,
		OnLockOrder: func(order race.LockOrder) { t.hazards.orders = append(t.hazards.orders, order) },
	})
	t.detector.Begin(t.worker.main)
	if t.Program.SeedFrom != "" {
		t.detector.Activate()
	}
}

func (t *trial) raced(found race.Race) {
	t.hazards.races = append(t.hazards.races, found)
	if !t.worker.Races || t.failure != nil {
		return
	}
	earlier, later := found.Accesses[0], found.Accesses[1]
	t.fail(&failure{kind: raceKind, detail: found.Target, threads: []string{earlier.Thread, later.Thread}, summary: found.String(), at: later.At, race: &found})
	t.end()
}

// cancel ends the trial's subscriptions.
func (t *trial) cancel() {
	t.subscription.Cancel()
	t.watcher.Cancel()
	if t.detector != nil {
		t.detector.Cancel()
	}
	if t.follower != nil {
		t.follower.subscription.Cancel()
	}
}

func (t *trial) end() {
	t.over = true
	t.Stop()
}

func (t *trial) fail(f *failure) {
	if t.failure == nil {
		t.failure = f
		if t.follower != nil {
			t.follower.finish()
		}
	}
}

func (t *trial) charge(cost int64) {
	t.cost += cost
	switch {
	case t.dying != nil:
		if t.dying.State() == vm.Ended || t.cost > t.dyingUntil {
			t.end()
		}
	case t.limit > 0:
		if t.cost > t.limit {
			t.fail(&failure{endless: true})
			t.end()
		}
	case t.cost >= t.spin.next:
		t.lookForSpin()
	}
}

func (t *trial) hung() {
	if findings := t.watcher.Diagnose(false); len(findings) > 0 {
		t.fail(&failure{kind: string(findings[0].Kind), threads: findings[0].Threads, summary: findings[0].Summary, findings: findings})
		t.end()
	}
}

func (t *trial) probed(thread *vm.Thread, _, _ bool) {
	for top := range thread.Frames() {
		if top.Method == t.uncaught && top.Index == 0 && t.failure == nil {
			t.threw(thread, top.Local(1).Ref())
		}
		t.spin.probed(t.subscription, thread, top)
		return
	}
}

func (t *trial) threw(thread *vm.Thread, exception heap.Ref) {
	name := hang.ThreadName(thread)
	f := &failure{
		kind: exceptionKind, detail: t.ClassOf(exception).Name, threads: []string{name},
		summary: fmt.Sprintf("%s dies of %s", name, t.Describe(exception)),
	}
	for depth, entry := range t.Backtrace(t.RefField(exception, "backtrace")) {
		if method := t.Method(entry.Method); method.IsProgram() && method.Code != nil {
			f.at = hang.NewPlace(method, method.Code.LineAt(int(entry.BCI)), depth, t.worker.source)
			f.detail += f.at.String()
			break
		}
	}
	t.fail(f)
	t.dying = thread
	t.dyingUntil = t.cost + reportCost
	if t.follower != nil {
		t.end()
	}
}

func (t *trial) conclude() *outcome {
	if code, exited := t.Exited(); exited && code != 0 && t.failure == nil {
		thread := t.Current()
		f := &failure{kind: exitKind, detail: fmt.Sprint(code), code: code, threads: []string{hang.ThreadName(thread)}}
		f.summary = fmt.Sprintf("%s ends the program with exit code %d.", f.threads[0], code)
		f.at, _ = t.placeOf(thread)
		t.fail(f)
	}
	return &outcome{seed: t.seed, cost: t.cost, failure: t.failure, output: t.worker.output.take()}
}

// placeOf is the thread's newest line of the program's, if any, and the JDK's method that it is in beyond that.
func (t *trial) placeOf(thread *vm.Thread) (at, inside *hang.Place) {
	depth := 0
	for f := range thread.Frames() {
		switch {
		case f.Method.IsProgram():
			return hang.NewPlace(f.Method, f.Line(), depth, t.worker.source), inside
		case inside == nil && !f.Method.Hidden:
			inside = hang.NewPlace(f.Method, f.Line(), depth, t.worker.source)
		}
		depth++
	}
	return nil, inside
}
