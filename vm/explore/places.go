package explore

// Where a hundred threads run the same code beside one that differs, a priority for each thread is of little
// use: the odd thread must come before ninety-nine others, and does so once in a hundred runs at each step.
// The policy byPlace treats like threads as alike. It gives the priority to the place in the code, and all
// threads that wait at one place share it. So the odds depend on the number of places, and not of threads.

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
)

// mostAlike is how many of the ready threads compete under byPlace.
const mostAlike = 2048

// A place is an operation, and how often the thread has come to it.
type place struct {
	pc     memory.Offset
	visits int32
}

// placePolicy is the state of byPlace.
type placePolicy struct {
	priorities map[place]float64
	// redrawOdds is the number of operations for each at which the place gets a new priority, so that some
	// of the like threads get ahead of the others. Zero is never.
	redrawOdds int
	// changeOdds is the number of new places for each that is a change point, as in PCT: it gets a priority
	// below all first ones. The others keep that of the place before them.
	changeOdds int
	// startersFirst lets a thread that has started others go on until it blocks, so that all of them exist.
	startersFirst bool
}

// treatAlike turns a policy into byPlace.
func (s *policy) treatAlike() {
	s.kind = byPlace
	s.patience = 1 << 23
	s.repeats = fewerAndFewer
	s.priorities = map[place]float64{}
	s.redrawOdds = []int{0, 0, 0, 8}[s.random.IntN(4)]
	s.changeOdds = []int{2, 2, 3, 6}[s.random.IntN(4)]
	s.startersFirst = s.random.IntN(6) != 0
}

func (s *policy) takePlace(t *thread, next operation) {
	if t.isStarter && s.startersFirst {
		t.priority = 2
		return
	}
	here := place{next.site.Method.PC(next.site.Index), min(t.visits, fewVisits+1)}
	priority, known := s.priorities[here]
	switch {
	case t.visits > fewVisits || known && s.oneIn(s.redrawOdds):
		priority = s.random.Float64()
	case known:
	case t.priority >= 1: // it is the thread's first
		priority = (1 + s.random.Float64()) / 2
	case s.oneIn(s.changeOdds):
		priority = s.random.Float64() / 2
	default:
		priority = t.priority
	}
	s.priorities[here] = priority
	t.priority = priority
}

// isInLoop reports whether a thread's newest frames outside the JDK are in a loop, as when it starts many alike.
func isInLoop(t *vm.Thread) (found bool) {
	const nearTheTop = 3
	seen := 0
	for f := range t.Frames() {
		if f.Method.Class.IsTrusted() {
			continue
		}
		decoded := f.Method.Decoded()
		for _, in := range decoded.Instrs[max(f.Index, 0):] {
			decoded.Jumps(in, func(target int) { found = found || target <= f.Index })
		}
		seen++
		if found || seen == nearTheTop {
			break
		}
	}
	return found
}
