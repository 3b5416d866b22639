package explore

// A policy says which thread runs next. Each thread has a priority and the ready one
// with the highest runs, so policies differ only in when they change priorities. The seed chooses
// the policy and all its parameters: nothing is learnt from earlier runs.

import (
	"math/rand/v2"
	"slices"
)

type policyKind uint8

const (
	// randomWalk draws all priorities anew at some share of the operations, and when a thread blocks.
	randomWalk policyKind = iota
	// pct is probabilistic concurrency testing: a few operations, drawn beforehand from a guess at the
	// run's length, put the running thread last. A run that outlasts the guess goes on with twice that.
	pct
	// perOperation gives each operation a priority of its own, as partial order sampling does. An operation that draws
	// a low one waits for many of the others', so it needs no guess.
	perOperation
	// sleepSets puts a thread to sleep before some of its operations, until another thread has done something
	// that conflicts with that operation. So it tries only switches that can change what a thread sees.
	sleepSets
	// byPlace gives one priority to all threads that wait at one operation: see places.go.
	byPlace
)

// awake is the least priority of a thread that sleepSets has not put to sleep.
const awake = 0.5

// repeats is how many count of the operations that a thread has carried out before.
type repeats uint8

const (
	allRepeats repeats = iota
	fewerAndFewer
	noRepeats
)

// fewVisits is how often a thread carries out an operation before that is a repeat.
const fewVisits = 3

type policy struct {
	random *rand.Rand
	kind   policyKind
	// insideJDK counts the operations within the JDK's methods too, and not only the calls of them.
	insideJDK bool
	repeats   repeats
	// notifiesAny lets notify wake any waiter, and not the one that has waited longest.
	notifiesAny bool
	// These are the number of operations for each draw of a random walk, for each sleep, and for each stall.
	// Zero is never.
	switchOdds, sleepOdds, stallOdds int
	// strideShift bounds the ticks between two looks at code that holds nothing new.
	strideShift int
	// patience is how many ticks a thread may be passed over at an operation that is no repeat, while the delay budget lasts.
	patience int64

	depth, operations, length int
	changePoints              []int // the next is last

	placePolicy
}

func newPolicy(random *rand.Rand) policy {
	oneOf := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	return policy{
		random:      random,
		kind:        policyKind(oneOf(int(randomWalk), int(pct), int(perOperation), int(sleepSets), int(pct), int(perOperation), int(sleepSets))),
		insideJDK:   random.IntN(3) == 0,
		repeats:     repeats(oneOf(int(allRepeats), int(fewerAndFewer), int(noRepeats))),
		notifiesAny: random.IntN(2) == 0,
		switchOdds:  oneOf(1, 1, 1, 2, 2, 4, 16),
		sleepOdds:   oneOf(2, 2, 2, 2, 3, 4, 12),
		stallOdds:   oneOf(0, 3, 10, 40, 200),
		strideShift: oneOf(6, 10, 14),
		patience:    1 << oneOf(13, 18, 23, 23),
		depth:       oneOf(1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 6),
		length:      oneOf(6, 8, 12, 12, 16, 24, 32, 64, 128, 512),
	}
}

func (s *policy) oneIn(odds int) bool { return odds > 0 && s.random.IntN(odds) == 0 }

// counts reports whether an operation is one to decide at, when its thread comes to it for the nth time.
func (s *policy) counts(n int32) bool {
	return n <= fewVisits || s.repeats == allRepeats || s.repeats == fewerAndFewer && s.random.Int32N(n) < fewVisits
}

func (s *policy) draw(t *thread) {
	t.priority = s.random.Float64()
	if s.kind == sleepSets {
		t.priority = awake + t.priority*(1-awake)
	}
	if s.kind == byPlace { // a new thread goes straight to its first operation, which shows what it is like
		t.priority = 1
	}
}

// demote puts a thread behind all its rivals.
func (s *policy) demote(t *thread, rivals rivals) {
	for rival := range rivals.all {
		t.priority = min(t.priority, rival.priority)
	}
	t.priority *= s.random.Float64()
}

// beforeOperation changes priorities as the running thread comes to an operation.
func (s *policy) beforeOperation(t *thread, next operation, rivals rivals) {
	switch s.kind {
	case randomWalk:
		if s.oneIn(s.switchOdds) {
			s.draw(t)
			s.drawAll(rivals)
		}
	case pct:
		if s.atChangePoint() {
			s.demote(t, rivals)
		}
	case perOperation:
		s.draw(t)
	case byPlace:
		s.takePlace(t, next)
	case sleepSets:
		anyAwake := s.wakeAffected(t, rivals)
		t.touches = next.touches()
		t.priority = 1
		if anyAwake && s.oneIn(s.sleepOdds) {
			t.priority = awake * s.random.Float64()
		}
	}
}

// afterBlocking changes priorities when the running thread has blocked or ended.
func (s *policy) afterBlocking(t *thread, ready rivals) {
	switch s.kind {
	case randomWalk:
		s.drawAll(ready)
	case sleepSets:
		s.wakeAffected(t, ready)
		s.draw(t)
	case byPlace:
		if t.isStarter {
			t.isStarter = false
			t.priority = s.random.Float64()
		}
	case pct, perOperation:
	}
}

func (s *policy) drawAll(threads rivals) {
	for t := range threads.all {
		s.draw(t)
	}
}

// wakeAffected wakes the threads whose next operation conflicts with the one that t has just carried out.
func (s *policy) wakeAffected(t *thread, rivals rivals) (anyAwake bool) {
	for rival := range rivals.all {
		if rival.priority >= awake || rival.touches.conflictsWith(t.touches) {
			s.draw(rival)
			anyAwake = true
		}
	}
	return anyAwake
}

func (s *policy) atChangePoint() (found bool) {
	if s.operations == s.length {
		s.operations = 0
		s.length = 2 * s.length
	}
	if s.operations == 0 {
		for range s.depth - 1 {
			s.changePoints = append(s.changePoints, s.random.IntN(s.length))
		}
		slices.Sort(s.changePoints)
		slices.Reverse(s.changePoints)
	}
	for n := len(s.changePoints); n > 0 && s.changePoints[n-1] == s.operations; n-- {
		s.changePoints = s.changePoints[:n-1]
		found = true
	}
	s.operations++
	return found
}
