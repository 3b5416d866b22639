// Package explore chooses the schedule of a seeded run, so that different seeds try different
// interleavings. It is not offered as API.
//
// It spends chance only where a switch can matter, and runs at full speed everywhere else. While a
// thread has rivals it gets one tick at a time, and a policy is asked before each visible operation.
// That is slow, so it is done only for a while after something new: a new thread, the first execution
// of an instruction, a thread's first visit to an operation. At other times the thread runs in strides
// of random length, with one decision after each. So a race in code that first runs after a billion
// ticks is searched as closely as one at the start. A thread that has no rivals, or is doing runtime
// work, is not looked at.
//
// Priorities are unfair, and real machines are not unfair for long. The delay budget is the time for
// which ready threads may be held back, either for a thread of higher priority or until a timeout
// fires. Once it is spent they all get turns. So a spin-wait ends, and a generous timeout never fires.
//
// A decision may depend only on what is the same in every tier and under any debugger. A thread's
// position is the same when its ticks have run out, but not when a native method has ended its turn.
//
// Recordings under rules 1 do not hold the choices, so New must always choose as it did for them.
package explore

import (
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

const (
	// fullDelayBudget is the budget at the start. One part in delayShare of all time flows back into it.
	fullDelayBudget = 60 * time.Millisecond
	delayShare      = 10
	// leastPatience is for how many ticks a ready thread may be passed over at no cost to the budget,
	// and runtimePatience for how many in favour of one that is doing runtime work.
	leastPatience   = 1 << 12
	runtimePatience = 1 << 21
	// longWatch is how many ticks are given one at a time after something new, and shortWatch how
	// many after a stride or a wake-up.
	longWatch  = 2_000
	shortWatch = 48
	// mostRivals is how many of the ready threads compete at once: those that have waited longest.
	mostRivals = 64
	// aimedVisits is how often a thread may come to an operation that the seed is aimed at, and still be watched.
	aimedVisits = 200
	// mostVisits bounds the memory of which thread has come to which operation.
	mostVisits = 1 << 14
)

type visit struct {
	thread int32
	pc     memory.Offset
}

// explorer is the strategy that New makes.
type explorer struct {
	*vm.Scheduler
	policy
	threads threadTable
	visits  map[visit]int32
	aim     aim
	// undecided says that the policy may still become byPlace.
	undecided bool

	// watchTicks is how many more ticks are given one at a time. Watching says that the present one is
	// such a tick, and striding that the next operation ends the watch.
	watchTicks         int64
	watching, striding bool
	// alone says that the running thread's turn is to end when it gets a rival.
	alone bool
	// strideTicks is the sum of all strides.
	strideTicks int64

	delayBudget time.Duration
	// These are readings of the clock.
	turnBegan, refilled int64
	// oldest has waited longest of the ready threads. It has been passed over for starved ticks, and
	// for runtimeTicks more of runtime work.
	oldest                *thread `snapshot:"shallow"`
	starved, runtimeTicks int64
}

// New makes the strategy of a run's seed.
func New(scheduler *vm.Scheduler) vm.Strategy {
	e := &explorer{
		Scheduler:   scheduler,
		policy:      newPolicy(scheduler.Random()),
		visits:      map[visit]int32{},
		delayBudget: fullDelayBudget,
		turnBegan:   scheduler.Nanotime(),
	}
	if scheduler.Rules().JournalledChoices {
		e.aim = aimOf(scheduler.Seed())
		e.undecided = true
	}
	for _, t := range scheduler.Threads() {
		e.draw(e.threads.of(t))
	}
	return e
}

func (e *explorer) Next() (*vm.Thread, int64) {
	now := e.Nanotime()
	e.delayBudget = min(e.delayBudget+time.Duration(now-e.refilled)/delayShare, fullDelayBudget)
	e.refilled = now

	t := e.threads.of(e.Current())
	canGoOn := t.State() == vm.Runnable && t.LeftOff() != vm.NotRunYet && e.Ready.RemoveRecent(t.Thread)
	switch {
	case !canGoOn:
		e.afterBlocking(t, e.rivals())
		t = e.takeBest()
	case !e.keepsTurn(t, (now-e.turnBegan)/int64(vm.TickTime)):
		rival := e.takeBest()
		e.Ready.Push(t.Thread)
		t = rival
	}
	if t.LeftOff() == vm.NotRunYet && e.oneIn(1+t.wakings/shortWatch) {
		e.watch(shortWatch)
	}
	ticks := e.grant(t)
	if t.owesTick {
		ticks++
	}
	t.owesTick = false
	t.fresh = false
	e.turnBegan = e.Nanotime()
	return t.Thread, ticks
}

func (e *explorer) rivals() rivals {
	if e.kind == byPlace {
		return rivals{&e.threads, e.Ready.First(mostAlike)}
	}
	return rivals{&e.threads, e.Ready.First(mostRivals)}
}

func (e *explorer) takeBest() *thread {
	position, _ := e.rivals().best()
	return e.threads.of(e.Ready.Take(position))
}

// keepsTurn decides whether a thread that could go on does so. It is not among the ready ones.
func (e *explorer) keepsTurn(t *thread, usedTicks int64) bool {
	top, hasPosition := t.TopFrame()
	hasPosition = hasPosition && t.LeftOff() != vm.Yielded && t.Exception() == heap.Null
	if hasPosition {
		t.owesTick = t.LeftOff() == vm.OutOfTicks && top.AtSwitchPoint()
	}
	switch {
	case e.rescuesOldest(t, usedTicks):
		return false
	case t.LeftOff() == vm.Yielded || hasPosition && top.Method.Name == "onSpinWait":
		if e.oneIn(4) { // a yield is only a hint
			return true
		}
		e.demote(t, e.rivals())
		return e.Ready.Len() == 0
	case !hasPosition || t.InRuntimeWork() || !e.hasRival():
		return true
	}
	next, isVisible := nextOperation(t.Thread, top)
	switch {
	case !isVisible || !e.decidesAt(t, next):
		return true
	case e.timeoutIsNear() && e.oneIn(e.stallOdds):
		deadline, _ := e.NextTimeout()
		e.delayBudget -= e.SkipTo(deadline)
		e.refilled = e.Nanotime()
		e.demote(t, e.rivals())
		return e.Ready.Len() == 0
	}
	e.beforeOperation(t, next, e.rivals())
	if e.Ready.Len() == 0 {
		return true
	}
	_, highest := e.rivals().best()
	return highest <= t.priority
}

// timeoutIsNear reports whether the delay budget would pay for a stall until the next timeout.
func (e *explorer) timeoutIsNear() bool {
	deadline, exists := e.NextTimeout()
	return exists && deadline-e.Nanotime() <= int64(e.delayBudget)
}

func (e *explorer) hasRival() bool { return e.Ready.Len() > 0 || e.stallOdds > 0 && e.timeoutIsNear() }

// rescuesOldest gives the highest priority to a thread that has been passed over for too long.
func (e *explorer) rescuesOldest(running *thread, usedTicks int64) bool {
	if e.Ready.Len() == 0 {
		e.oldest = nil
		return false
	}
	oldest := e.rivals().oldest()
	switch {
	case oldest != e.oldest:
		e.oldest = oldest
		e.starved = 0
		e.runtimeTicks = 0
	case running.InRuntimeWork():
		e.runtimeTicks += usedTicks
	default:
		e.starved += usedTicks
	}
	if e.patienceLeft() > 0 && e.runtimeTicks < runtimePatience {
		return false
	}
	if oldest.fresh {
		e.delayBudget = max(e.delayBudget-time.Duration(e.starved)*vm.TickTime, 0)
	}
	_, highest := e.rivals().best()
	oldest.priority = max(running.priority, highest)
	e.demote(running, e.rivals())
	e.oldest = nil
	return true
}

// patienceLeft is for how many more ticks the oldest ready thread may be passed over.
func (e *explorer) patienceLeft() int64 {
	patience := int64(leastPatience)
	if e.Ready.Len() > 0 && e.rivals().oldest().fresh {
		patience = max(patience, min(e.patience, int64(e.delayBudget/vm.TickTime)))
	}
	return patience - e.starved
}

// decidesAt notes that a thread has come to an operation, and reports whether the policy counts it.
func (e *explorer) decidesAt(t *thread, next operation) bool {
	if e.aim != 0 && !e.aim.covers(next) || e.aim == 0 && next.inJDK && !e.insideJDK {
		return false
	}
	visits := e.countVisit(t, next.site.Method.PC(next.site.Index))
	switch {
	case visits == 1 && !next.inJDK, e.aim != 0 && visits <= aimedVisits:
		e.watch(longWatch)
	case e.striding:
		e.watchTicks = 0
		e.striding = false
	}
	t.visits = visits
	t.fresh = visits <= fewVisits
	return e.counts(visits) || e.aim != 0 && visits <= aimedVisits
}

func (e *explorer) countVisit(t *thread, pc memory.Offset) int32 {
	if len(e.visits) == mostVisits {
		clear(e.visits)
	}
	key := visit{int32(t.ID), pc}
	visits := min(e.visits[key], 1<<30) + 1
	e.visits[key] = visits
	return visits
}

// watch has at least so many ticks given one at a time.
func (e *explorer) watch(ticks int64) {
	e.watchTicks = max(e.watchTicks, ticks)
	e.striding = false
}

// grant is how many ticks a thread gets before it is looked at again.
func (e *explorer) grant(t *thread) int64 {
	ticks := int64(vm.Quantum)
	e.watching = false
	e.alone = !e.hasRival()
	switch {
	case e.alone || t.InRuntimeWork():
	case e.watchTicks > 0:
		e.watchTicks--
		e.watching = true
		ticks = 0
	default:
		// Strides lengthen as the run goes on, so that their number grows only slowly.
		const strides = 256
		ticks = 1 + e.random.Int64N(1<<e.random.IntN(e.strideShift+1)+e.strideTicks/strides)
		ticks = min(ticks, vm.Quantum, max(e.patienceLeft(), 1))
		e.strideTicks += ticks
		e.watchTicks = shortWatch
		e.striding = true
	}
	if deadline, exists := e.NextTimeout(); exists {
		ticks = min(ticks, (deadline-e.Nanotime())/int64(vm.TickTime))
	}
	return max(ticks, 0)
}

func (e *explorer) Readied(readied *vm.Thread, started bool) (endTurn bool) {
	t := e.threads.of(readied)
	t.wakings++
	t.fresh = t.wakings <= fewVisits
	if started {
		e.noteStarter(e.threads.of(e.Current()))
		e.draw(t)
		e.watch(longWatch)
	}
	return started || e.alone
}

// noteStarter is told when a thread starts another. The first time decides whether the policy becomes byPlace.
func (e *explorer) noteStarter(t *thread) {
	if e.undecided && !t.InRuntimeWork() {
		e.undecided = false
		if e.oneIn(8) || isInLoop(t.Thread) && e.oneIn(2) {
			e.treatAlike()
		}
	}
	if e.kind == byPlace && e.startersFirst {
		t.isStarter = true
		t.priority = 2
	}
}

func (e *explorer) Resolved() (endTurn bool) {
	e.watch(longWatch)
	return !e.watching && e.hasRival()
}

func (e *explorer) RuntimeWorkEnded() (endTurn bool) { return e.hasRival() }

func (e *explorer) PassesOverWaiter() bool { return e.notifiesAny && e.Coin() }
