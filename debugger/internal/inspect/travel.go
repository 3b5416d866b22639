package inspect

// An object keeps its number when the machine goes back in time. Handles do not survive that, so each
// number notes where its object was last seen, and finds it again in the heap's log of moves, the trail.

import (
	"slices"

	"example.com/vmdbg/vm/heap"
)

// mostGone is how many of the collected objects with numbers are remembered.
const mostGone = 4096

// absent is a number whose object does not exist at present.
type absent struct {
	number int
	seen   heap.Sighting
}

type absentees struct {
	unborn []absent // will be made later in the run
	gone   []absent // have been collected
	// checked and checkedIn say how far the heap had come when unborn was last looked through.
	checked   heap.Watermark
	checkedIn heap.Epoch
	// lostAt is the latest epoch at which the trail of an unborn object breaks off, or zero.
	lostAt heap.Epoch
}

func (a *absentees) rememberGone(object absent) {
	if len(a.gone) >= 2*mostGone {
		a.gone = slices.Delete(a.gone, 0, mostGone)
	}
	a.gone = append(a.gone, object)
}

// Travel calls restore, which takes the machine to another time of the same run.
func (in *Inspector) Travel(restore func()) {
	n := &in.numbers
	n.catchUp()
	all := slices.Concat(n.unborn, n.gone)
	for _, object := range slices.Concat(n.settled, n.fresh) {
		all = append(all, absent{object.number, heap.Sighting{Epoch: in.machine.Heap.Epoch(), Ref: object.place}})
	}
	restore()
	last := n.last
	*n = newNumbering(in.machine)
	n.last = last
	n.unborn = all
	n.minor, n.major = in.machine.Tally.Minor.Count, in.machine.Tally.Major.Count
	in.typeNames = nil
}

// Detour is for a future that is run and then undone by Travel. It returns the function to call after that.
func (in *Inspector) Detour() (end func()) {
	n, h := &in.numbers, in.machine.Heap
	n.catchUp()
	own := h.NewTrail()
	own.Eager = true
	kept := n.absentees
	trail := h.SetTrail(own)
	n.absentees = absentees{}
	return func() {
		n.catchUp()
		n.absentees = kept
		h.SetTrail(trail)
	}
}

// Lost names an epoch whose closing collection must be replayed before all numbers can find their objects.
func (in *Inspector) Lost() (epoch heap.Epoch, lost bool) {
	in.numbers.catchUp()
	return in.numbers.lostAt - 1, in.numbers.lostAt > 0
}

// DropFuture forgets the numbers of objects that now will never be made.
func (in *Inspector) DropFuture() {
	in.numbers.catchUp()
	in.numbers.unborn = nil
}

// findNewborn gives their numbers back to the objects that have come to exist.
func (n *numbering) findNewborn() {
	h := n.machine.Heap
	if len(n.unborn) == 0 || n.checked == h.Watermark() && n.checkedIn == h.Epoch() {
		return
	}
	n.checked, n.checkedIn = h.Watermark(), h.Epoch()
	n.lostAt = 0
	waiting := n.unborn[:0]
	for _, object := range n.unborn {
		var presence heap.Presence
		object.seen, presence = h.Follow(object.seen)
		switch presence {
		case heap.Present:
			place := object.seen.Ref
			n.byPlace[place] = object.number
			n.fresh = append(n.fresh, numbered{object.number, h.NewWeakHandle(place), place, object.seen})
		case heap.Lost:
			if object.seen.Epoch < h.Epoch() { // it has most likely died on the way
				n.rememberGone(object)
				break
			}
			waiting = append(waiting, object)
			n.lostAt = max(n.lostAt, object.seen.Epoch)
		case heap.Unborn:
			waiting = append(waiting, object)
		case heap.Gone:
			n.rememberGone(object)
		}
	}
	if len(waiting) < len(n.unborn) {
		n.unborn = waiting
		n.unsorted = true
		slices.SortFunc(n.fresh, byNumber)
	}
}

func byNumber(a, b numbered) int { return a.number - b.number }
