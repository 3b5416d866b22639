package inspect

// An object keeps its number when the machine goes back in time. Handles do not survive that, so the
// numbers are parted from them first, and find their objects again along the heap's trail.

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
	unborn, gone []absent
	checked      heap.Watermark // when unborn was last looked through,
	checkedIn    heap.Epoch     // and in which epoch
	lostAt       heap.Epoch     // the latest in which one of them can be followed no further; zero if none
}

func (a *absentees) bury(object absent) {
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
	last, tally := n.last, &in.machine.Tally
	*n, in.typeNames = newNumbering(in.machine), nil
	n.last, n.unborn, n.minor, n.major = last, all, tally.Minor.Count, tally.Major.Count
}

// Detour is for a future that is run and then undone by Travel. It returns the function to call after that.
func (in *Inspector) Detour() (end func()) {
	n, h := &in.numbers, in.machine.Heap
	n.catchUp()
	own := h.NewTrail()
	own.Eager = true
	kept, trail := n.absentees, h.SetTrail(own)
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

// welcome gives their numbers back to the objects that have come to exist.
func (n *numbering) welcome() {
	h := n.machine.Heap
	if len(n.unborn) == 0 || n.checked == h.Watermark() && n.checkedIn == h.Epoch() {
		return
	}
	n.checked, n.checkedIn, n.lostAt = h.Watermark(), h.Epoch(), 0
	waiting := n.unborn[:0]
	for _, object := range n.unborn {
		var presence heap.Presence
		switch object.seen, presence = h.Follow(object.seen); presence {
		case heap.Present:
			place := object.seen.Ref
			n.byPlace[place] = object.number
			n.fresh = append(n.fresh, numbered{object.number, h.NewWeakHandle(place), place, object.seen})
		case heap.Lost:
			if object.seen.Epoch < h.Epoch() { // it has most likely died on the way
				n.bury(object)
				break
			}
			waiting, n.lostAt = append(waiting, object), max(n.lostAt, object.seen.Epoch)
		case heap.Unborn:
			waiting = append(waiting, object)
		case heap.Gone:
			n.bury(object)
		}
	}
	if len(waiting) < len(n.unborn) {
		n.unborn, n.shuffled = waiting, true
		slices.SortFunc(n.fresh, byNumber)
	}
}

func byNumber(a, b numbered) int { return a.number - b.number }
