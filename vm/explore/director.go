package explore

import "example.com/vmdbg/vm"

// A Director schedules in place of the seed. It is given some of the ready threads, oldest first,
// and names the one that runs next. If that one is in a timed wait, the clock skips to its timeout.
type Director func(ready []*vm.Thread) *vm.Thread

// directed leaves to the seed only which waiter a notify wakes.
type directed struct {
	vm.RoundRobin
	director    Director
	notifiesAny bool
}

// Directed gives the strategy that follows a director or, for nil, New.
func Directed(director Director) vm.NewStrategy {
	if director == nil {
		return New
	}
	return func(scheduler *vm.Scheduler) vm.Strategy {
		return &directed{vm.RoundRobin{Scheduler: scheduler}, director, newPolicy(scheduler.Random()).notifiesAny}
	}
}

func (d *directed) Next() (*vm.Thread, int64) {
	t := d.director(d.Ready.First(mostRivals))
	if t.State() == vm.Blocked {
		d.SkipTo(t.Wait.Deadline)
	}
	if !d.Ready.RemoveRecent(t) {
		return d.RoundRobin.Next()
	}
	return t, vm.Quantum
}

func (d *directed) PassesOverWaiter() bool { return d.notifiesAny && d.Coin() }
