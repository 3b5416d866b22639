package vm

// A strategy says which thread takes the next step. Each thread has a priority and the ready one
// with the highest runs, so strategies differ only in when they change priorities. The seed chooses
// the strategy and all its parameters: nothing is learnt from earlier runs.

import (
	"math/rand/v2"
	"slices"
)

type strategyKind uint8

const (
	// randomWalk draws all priorities anew at some share of the steps, and when a thread blocks.
	randomWalk strategyKind = iota
	// pct is probabilistic concurrency testing: a few steps, drawn beforehand from a guess at the
	// run's length, put the running thread last. A run that outlasts the guess goes on with twice that.
	pct
	// perStep gives each step a priority of its own, as partial order sampling does. A step that draws
	// a low one waits for many of the others', so it needs no guess.
	perStep
	// sleepSets puts a thread to sleep before some of its steps, until another thread has done something
	// that conflicts with that step. So it tries only switches that can change what a thread sees.
	sleepSets
)

// awake is the least priority of a thread that sleepSets has not put to sleep.
const awake = 0.5

// repeats is how many count of the steps that a thread has taken before.
type repeats uint8

const (
	allRepeats repeats = iota
	fewerAndFewer
	noRepeats
)

// fewVisits is how often a thread takes a step before that is a repeat.
const fewVisits = 3

type strategy struct {
	random *rand.Rand
	kind   strategyKind
	// insideJDK counts the steps within the JDK's methods too, and not only the calls of them.
	insideJDK bool
	repeats   repeats
	// notifiesAny lets notify wake any waiter, and not the one that has waited longest.
	notifiesAny bool
	// These are the number of steps for each draw of a random walk, for each sleep, and for each stall.
	// Zero is never.
	switchOdds, sleepOdds, stallOdds int
	// strideShift bounds the ticks between two looks at code that holds nothing new.
	strideShift int
	// patience is how many ticks a thread may be passed over at a step that is no repeat, while the slack lasts.
	patience int64

	depth, steps, length int
	changePoints         []int // the next is last
}

func newStrategy(random *rand.Rand) strategy {
	oneOf := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	return strategy{
		random:      random,
		kind:        strategyKind(oneOf(int(randomWalk), int(pct), int(perStep), int(sleepSets), int(pct), int(perStep), int(sleepSets))),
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

func (s *strategy) oneIn(odds int) bool { return odds > 0 && s.random.IntN(odds) == 0 }

// counts reports whether a step is one to decide at, when its thread comes to it for the nth time.
func (s *strategy) counts(n int32) bool {
	return n <= fewVisits || s.repeats == allRepeats || s.repeats == fewerAndFewer && s.random.Int32N(n) < fewVisits
}

func (s *strategy) draw(t *Thread) {
	t.standing.priority = s.random.Float64()
	if s.kind == sleepSets {
		t.standing.priority = awake + t.standing.priority*(1-awake)
	}
}

// demote puts a thread behind all its rivals.
func (s *strategy) demote(t *Thread, rivals []*Thread) {
	for _, rival := range rivals {
		t.standing.priority = min(t.standing.priority, rival.standing.priority)
	}
	t.standing.priority *= s.random.Float64()
}

// beforeStep changes priorities as the running thread comes to a step.
func (s *strategy) beforeStep(t *Thread, next step, rivals []*Thread) {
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
	case perStep:
		s.draw(t)
	case sleepSets:
		anyAwake := s.wakeAffected(t, rivals)
		t.standing.touches = next.touches()
		t.standing.priority = 1
		if anyAwake && s.oneIn(s.sleepOdds) {
			t.standing.priority = awake * s.random.Float64()
		}
	}
}

// afterBlocking changes priorities when the running thread has blocked or ended.
func (s *strategy) afterBlocking(t *Thread, ready []*Thread) {
	switch s.kind {
	case randomWalk:
		s.drawAll(ready)
	case sleepSets:
		s.wakeAffected(t, ready)
		s.draw(t)
	case pct, perStep:
	}
}

func (s *strategy) drawAll(threads []*Thread) {
	for _, t := range threads {
		s.draw(t)
	}
}

// wakeAffected wakes the threads whose next step conflicts with the one that t has just taken.
func (s *strategy) wakeAffected(t *Thread, rivals []*Thread) (anyAwake bool) {
	for _, rival := range rivals {
		if rival.standing.priority >= awake || rival.standing.touches.conflictsWith(t.standing.touches) {
			s.draw(rival)
			anyAwake = true
		}
	}
	return anyAwake
}

func (s *strategy) atChangePoint() (found bool) {
	if s.steps == s.length {
		s.steps = 0
		s.length = 2 * s.length
	}
	if s.steps == 0 {
		for range s.depth - 1 {
			s.changePoints = append(s.changePoints, s.random.IntN(s.length))
		}
		slices.Sort(s.changePoints)
		slices.Reverse(s.changePoints)
	}
	for n := len(s.changePoints); n > 0 && s.changePoints[n-1] == s.steps; n-- {
		s.changePoints = s.changePoints[:n-1]
		found = true
	}
	s.steps++
	return found
}
