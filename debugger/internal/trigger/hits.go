package trigger

import (
	"slices"

	"example.com/vmdbg/vm"
)

// Hits counts each hit of a breakpoint once, however often a replay of history passes it.
type Hits struct {
	Count  int
	latest vm.Moment
	picked []vm.Moment // the hits that the hit count has chosen
}

// Arrive counts a hit if it is new and the program is going forward, and reports whether it stops.
func (h *Hits) Arrive(now vm.Moment, forward bool, picks func(hit int) bool) bool {
	if forward && h.latest.Before(now) {
		h.Count++
		h.latest = now
		if picks != nil && picks(h.Count) {
			h.picked = append(h.picked, now)
		}
	}
	_, picked := slices.BinarySearchFunc(h.picked, now, vm.Moment.Compare)
	return picked || picks == nil
}

// DropAfter forgets the hits of a future that will not happen.
func (h *Hits) DropAfter(now vm.Moment) {
	if now.Before(h.latest) {
		h.latest = now
		h.picked = slices.DeleteFunc(h.picked, now.Before)
	}
}
