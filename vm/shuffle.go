package vm

// From main on, a seeded run is scheduled here. The aim is to spend chance only where a switch can
// matter, and to run at full speed everywhere else.
//
// While a thread has company, it gets one tick at a time, and the strategy is asked before each step
// (see switchpoint.go). That is slow, so it lasts only while there is attention, which comes from
// things that are new: a thread, an instruction's first execution, a thread's first visit to a step.
// Without attention the thread runs in strides of random length, with one step after each. So a
// race in code that first runs after a billion ticks is searched as closely as one at the start.
// A thread that is alone, or is loading, linking or initialising the JDK, is not looked at at all.
//
// Priorities are unfair and real machines are not, for long. Slack is the time by which ready threads
// may be held back, either for a thread of higher priority or, in a stall, for a timeout to fire.
// Once it is spent, they all get turns. So a spin-wait ends, and a generous timeout never fires.
//
// A decision may depend only on what is the same in every tier and under any debugger. A thread's
// position is so when its ticks have run out, but not when a native method has ended its turn.

import (
	"time"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

const (
	// mostSlack is what there is at the start. It comes back at one part in slackShare of all time.
	mostSlack  = 60 * time.Millisecond
	slackShare = 10
	// leastPatience is how many ticks a ready thread may be passed over without any slack, and
	// chorePatience how many for one that is doing a chore.
	leastPatience = 1 << 12
	chorePatience = 1 << 21
	// The ticks of attention after something new, and after a stride or a wake-up.
	fullAttention  = 2_000
	briefAttention = 48
	// mostRivals is how many of the ready threads compete at once: those that have waited longest.
	mostRivals = 64
	// mostVisits bounds the memory of which thread has taken which step.
	mostVisits = 1 << 14
)

// turnEnd is why a thread that is ready left off.
type turnEnd uint8

const (
	notRunYet turnEnd = iota // since it was started or woken
	outOfTicks
	resolvedNew // at an instruction that it has begun
	yielded
)

// standing is a thread's part of a seeded run.
type standing struct {
	priority float64
	touches  footprint // of its latest step
	ended    turnEnd
	// owesTick says that its instruction is a switch point, whose tick the next turn must cover.
	owesTick bool
	// fresh says that what it is about to do is no repeat, and so worth spending slack on.
	fresh   bool
	wakings int
	// chores counts its calls for linkage and of the JDK's class initialisers.
	chores int
}

type visit struct {
	thread int32
	pc     memory.Offset
}

type shuffler struct {
	*Machine
	strategy
	visits map[visit]int32
	// attention is how many more ticks are given one at a time, and watching that the present one is.
	attention int64
	watching  bool
	// striding says that attention is to end at the next step.
	striding bool
	// alone says that the running thread's turn is to end when it gets company.
	alone bool
	spent int64 // ticks in company

	slack     time.Duration
	turnBegan int64 // on the clock
	refilled  int64
	// oldest has waited longest of the ready threads, and starved is for how many ticks it has been so.
	oldest              *Thread
	starved, choreTicks int64
}

func (s *shuffler) next() (*Thread, int64) {
	t := s.current
	now := s.Nanotime()
	s.slack = min(s.slack+time.Duration(now-s.refilled)/slackShare, mostSlack)
	s.refilled = now
	goesOn := t.state == Runnable && t.standing.ended != notRunYet && s.ready.removeRecent(t)
	switch {
	case !goesOn:
		s.afterBlocking(t, s.rivals())
		t = s.takeBest()
	case !s.keepsTurn(t, (now-s.turnBegan)/int64(tickTime)):
		rival := s.takeBest()
		s.ready.push(t)
		t = rival
	}
	if t.standing.ended == notRunYet && s.oneIn(1+int(t.standing.wakings/briefAttention)) {
		s.attend(briefAttention)
	}
	ticks := s.grant(t)
	if t.standing.owesTick {
		ticks++
	}
	t.standing.ended, t.standing.owesTick, t.standing.fresh, s.turnBegan = outOfTicks, false, false, s.Nanotime()
	return t, ticks
}

func (s *shuffler) rivals() []*Thread { return s.ready.first(mostRivals) }

func (s *shuffler) best() (position int) {
	rivals := s.rivals()
	for i, t := range rivals {
		if t.standing.priority > rivals[position].standing.priority {
			position = i
		}
	}
	return position
}

func (s *shuffler) takeBest() *Thread { return s.ready.take(s.best()) }

// keepsTurn decides whether a thread that could go on does so. It is not among the ready ones.
func (s *shuffler) keepsTurn(t *Thread, used int64) bool {
	var top Frame
	placed := t.standing.ended != yielded && t.top != 0 && t.exception == heap.Null
	if placed {
		top = t.topFrame()
		t.standing.owesTick = t.standing.ended == outOfTicks && top.atSwitchPoint()
	}
	switch {
	case s.rescues(t, used):
		return false
	case t.standing.ended == yielded || placed && top.Method.Name == "onSpinWait":
		if s.oneIn(4) { // a yield is only a hint
			return true
		}
		s.demote(t, s.rivals())
		return s.ready.len() == 0
	case !placed || t.standing.chores > 0 || !s.hasCompany():
		return true
	}
	next, isStep := t.nextStep(top)
	switch {
	case !isStep || !s.decidesAt(t, next):
		return true
	case s.timerWithin(s.slack) && s.oneIn(s.stallOdds):
		s.slack -= s.skipTo(s.timers[0])
		s.refilled = s.Nanotime()
		s.demote(t, s.rivals())
		return s.ready.len() == 0
	}
	s.beforeStep(t, next, s.rivals())
	return s.ready.len() == 0 || s.rivals()[s.best()].standing.priority <= t.standing.priority
}

func (s *shuffler) timerWithin(d time.Duration) bool {
	return len(s.timers) > 0 && s.timers[0].Wait.Deadline-s.Nanotime() <= int64(d)
}

func (s *shuffler) hasCompany() bool {
	return s.ready.len() > 0 || s.stallOdds > 0 && s.timerWithin(s.slack)
}

// rescues gives the highest priority to a thread that has been passed over for too long.
func (s *shuffler) rescues(t *Thread, used int64) bool {
	if s.ready.len() == 0 {
		s.oldest = nil
		return false
	}
	switch oldest := s.rivals()[0]; {
	case oldest != s.oldest:
		s.oldest = oldest
		s.starved = 0
		s.choreTicks = 0
	case t.standing.chores > 0:
		s.choreTicks += used
	default:
		s.starved += used
	}
	if s.ticksOfPatience() > 0 && s.choreTicks < chorePatience {
		return false
	}
	if s.oldest.standing.fresh {
		s.slack = max(s.slack-time.Duration(s.starved)*tickTime, 0)
	}
	s.oldest.standing.priority = max(t.standing.priority, s.rivals()[s.best()].standing.priority)
	s.demote(t, s.rivals())
	s.oldest = nil
	return true
}

func (s *shuffler) ticksOfPatience() int64 {
	patience := int64(leastPatience)
	if s.ready.len() > 0 && s.rivals()[0].standing.fresh {
		patience = max(patience, min(s.patience, int64(s.slack/tickTime)))
	}
	return patience - s.starved
}

// decidesAt notes that a thread has come to a step, and reports whether the strategy counts it.
func (s *shuffler) decidesAt(t *Thread, next step) bool {
	if next.inJDK && !s.insideJDK {
		return false
	}
	visits := s.count(t, next.site.Method.PC(next.site.Index))
	switch {
	case visits == 1 && !next.inJDK:
		s.attend(fullAttention)
	case s.striding:
		s.attention = 0
		s.striding = false
	}
	t.standing.fresh = visits <= fewVisits
	return s.counts(visits)
}

func (s *shuffler) count(t *Thread, pc memory.Offset) int32 {
	if len(s.visits) == mostVisits {
		clear(s.visits)
	}
	key := visit{int32(t.ID), pc}
	visits := min(s.visits[key], 1<<30) + 1
	s.visits[key] = visits
	return visits
}

func (s *shuffler) attend(ticks int64) {
	s.attention = max(s.attention, ticks)
	s.striding = false
}

// grant is how many ticks a thread gets before it is looked at again.
func (s *shuffler) grant(t *Thread) int64 {
	ticks := int64(quantum)
	s.watching, s.alone = false, !s.hasCompany()
	switch {
	case s.alone || t.standing.chores > 0:
	case s.attention > 0:
		s.attention = s.attention - 1
		s.watching = true
		ticks = 0
	default:
		// Strides lengthen as the run goes on, so that their number grows only slowly.
		const strides = 256
		ticks = 1 + s.random.Int64N(1<<s.random.IntN(s.strideShift+1)+s.spent/strides)
		ticks = min(ticks, quantum, max(s.ticksOfPatience(), 1))
		s.attention = briefAttention
		s.striding = true
		s.spent = s.spent + ticks
	}
	if len(s.timers) > 0 {
		ticks = min(ticks, (s.timers[0].Wait.Deadline-s.Nanotime())/int64(tickTime))
	}
	return max(ticks, 0)
}

// shuffling is the shuffler if it is in charge of the running thread, or nil.
func (m *Machine) shuffling() *shuffler {
	if m.seeded == nil || m.seeded.shuffler == nil || m.current.standsIn {
		return nil
	}
	return m.seeded.shuffler
}

// shortenTurn leaves the running thread at most so many ticks.
func (m *Machine) shortenTurn(ticks int64) {
	if taken := m.context.Ticks - ticks; taken > 0 {
		m.granted -= taken
		m.setTicks(ticks)
	}
}

// noteReady is told of a thread that has been started or woken.
func (t *Thread) noteReady(started bool) {
	t.standing.ended = notRunYet
	t.standing.owesTick = false
	s := t.shuffling()
	if s == nil {
		return
	}
	t.standing.wakings++
	t.standing.fresh = t.standing.wakings <= fewVisits
	if started {
		s.draw(t)
		s.attend(fullAttention)
	}
	if started || s.alone {
		t.shortenTurn(0)
	}
}

// noteResolved is told when the thread has come to an instruction that no thread has carried out before.
func (t *Thread) noteResolved(method *Method) {
	s := t.shuffling()
	if s == nil || method.Class.trusted || t.standing.chores > 0 {
		return
	}
	s.attend(fullAttention)
	if !s.watching && s.hasCompany() && t.context.Ticks >= 0 {
		t.shortenTurn(-1)
		t.standing.ended = resolvedNew
	}
}

// countChores is told when a chore begins or ends.
func (t *Thread) countChores(change int) {
	t.standing.chores += change
	if s := t.shuffling(); s != nil && t.standing.chores == 0 && s.hasCompany() {
		t.shortenTurn(0)
	}
}

// InChore reports whether the thread is loading, linking, or initialising a class of the JDK's.
func (t *Thread) InChore() bool { return t.standing.chores > 0 }

// Yielded reports whether a ready thread has given up its last turn by itself.
func (t *Thread) Yielded() bool { return t.standing.ended == yielded }
