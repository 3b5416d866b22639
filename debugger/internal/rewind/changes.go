package rewind

// What the user does to a program is part of its run. In the present a change is noted, and made
// again whenever a replay passes its moment. In the past it would falsify all that follows, so it
// is either undone at once, as a detour, or the future is dropped.

import (
	"slices"

	"example.com/vmdbg/vm"
)

// changeBytes is about what a change takes.
const changeBytes = 128

// A change is something that the user did to the program, such as an assignment.
type change struct {
	at    vm.Moment
	again func()
	// admitted says that no collection was pending. The scheduler may then have taken in what had come
	// from outside before the change was made, and a replay must do the same.
	admitted bool
}

// A changeCount is how many changes a run has had.
type changeCount int

type changes struct {
	list      []change
	forgotten changeCount // how many came before list
	made      changeCount // how many the machine has had, as it stands
	detouring bool
}

func (c *changes) count() changeCount { return c.forgotten + changeCount(len(c.list)) }

func (c *changes) next() change { return c.list[c.made-c.forgotten] }

func (c *changes) forgetChangesBefore(n changeCount) {
	c.list = slices.Delete(c.list, 0, int(n-c.forgotten))
	c.forgotten = n
}

// Change comes just before a change, which again must be able to repeat exactly. In the past it drops
// the future, and returns a warning about that.
func (h *History) Change(what string, again func()) (warning string) {
	if h.journal == nil {
		return ""
	}
	if h.InPast() {
		warning = h.dropFuture()
	}
	h.journal.EndRecording(what)
	if len(h.points) > 0 {
		h.list = append(h.list, change{h.machine.Moment(), again, !h.machine.Heap.Spilled()})
		h.made++
	}
	h.beginChange(false)
	return warning
}

// beginChange gives a change between two turns a turn of its own, and so an exact place in the journal.
func (h *History) beginChange(admit bool) {
	if h.machine.Moment().IsBetweenTurns() {
		h.machine.PassTurn(admit)
	}
}

// HasChanges reports whether a replay would have to make any change again.
func (h *History) HasChanges() bool { return len(h.list) > 0 }

// CatchUp makes again the changes that belong to the machine's moment, and reports whether there were any.
func (h *History) CatchUp() (changed bool) {
	for h.made < h.count() && !h.machine.Moment().Before(h.next().at) {
		next := h.next()
		h.made++
		h.beginChange(next.admitted)
		next.again()
		changed = true
	}
	return changed
}

func (h *History) dropFuture() (warning string) {
	now := h.machine.Moment()
	for i := len(h.points) - 1; i >= 0 && (now.Before(h.points[i].Moment) || h.points[i].changed > h.made); i-- {
		h.drop(i)
	}
	h.list = h.list[:h.made-h.forgotten]
	h.present = now
	h.inspector.DropFuture()
	h.lanes.dropAfter(now.Turn)
	if h.trail != nil {
		h.trail.Trim(0, h.machine.Heap.Epoch())
	}
	warning = "This changes the past, so the future is dropped, and the program runs anew from here."
	if effects := h.journal.DropFuture().String(); effects != "" {
		warning += " What it did outside is not undone: it " + effects + "."
	}
	return warning
}

// Detour calls work and then undoes whatever that did to the machine. Work must call changing before it does anything.
func (h *History) Detour(work func(changing func())) {
	m := h.machine
	var back vm.Checkpoint
	var end, unmute func()
	h.journal.Detour(func() {
		work(func() {
			if end == nil {
				back = m.Save()
				end = h.inspector.Detour()
				unmute = m.Mute()
				h.detouring = true
			}
		})
	})
	if end != nil {
		h.inspector.Travel(func() { m.Restore(back) })
		m.Release(back)
		end()
		unmute()
		h.detouring = false
	}
}
