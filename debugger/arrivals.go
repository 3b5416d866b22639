package debugger

import (
	"slices"

	"example.com/vmdbg/vm"
)

// arrivals lets a breakpoint count each arrival once, however often the program passes it.
type arrivals struct {
	count  int
	latest vm.Moment
	picked []vm.Moment // by its hit count
}

// pick counts an arrival if it is new and the program is going forward, and reports whether it stops.
func (a *arrivals) pick(now vm.Moment, forward bool, picks func(hit int) bool) bool {
	if forward && a.latest.Before(now) {
		if a.count, a.latest = a.count+1, now; picks != nil && picks(a.count) {
			a.picked = append(a.picked, now)
		}
	}
	_, picked := slices.BinarySearchFunc(a.picked, now, vm.Moment.Compare)
	return picked || picks == nil
}

func (a *arrivals) dropAfter(now vm.Moment) {
	if now.Before(a.latest) {
		a.latest, a.picked = now, slices.DeleteFunc(a.picked, now.Before)
	}
}
