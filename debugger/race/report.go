// Package race finds data races, and orders of locking that could deadlock. It is not offered as API.
//
// It is a happens-before detector in the manner of FastTrack. Each thread has a vector clock, which it
// leaves on a monitor or a volatile variable when it releases that, and joins with what it finds there when
// it acquires it. Each plain variable remembers its last write and the reads since. Two accesses race if
// one is a write and the later thread's clock has not seen the earlier access.
//
// The detector learns of all this through probes (sites.go), and only once the program has started a second
// thread. It follows every synchronisation action, so it makes no race up. Plain accesses are too many for
// that: those of the hottest methods are checked only part of the time (budget.go).
package race

import (
	"fmt"

	"example.com/vmdbg/debugger/hang"
	"example.com/vmdbg/vm"
)

// A Race is two accesses to one variable, at least one of them a write, that nothing orders.
type Race struct {
	// Target is Class.field, or the type of an array.
	Target   string    `json:"target"`
	Accesses [2]Access `json:"accesses"` // the earlier first
	// Loop, unless nil, is the exit test of a loop that rests on the variable, and so may never end under java.
	Loop *hang.Place `json:"loop,omitempty"`

	// Variable is the name of the field that was accessed, and Class that of its class in internal form.
	// Both are empty for an element.
	Variable string `json:"-"`
	Class    string `json:"-"`
}

// String says it in a sentence or two.
func (r Race) String() string {
	verbs := map[bool]string{true: "writes", false: "reads"}
	earlier, later := r.Accesses[0], r.Accesses[1]
	text := fmt.Sprintf("data race on %s: %s %s it at %v, and %s %s it at %v.",
		r.Target, earlier.Thread, verbs[earlier.Write], earlier.At, later.Thread, verbs[later.Write], later.At)
	if r.Loop != nil {
		text += fmt.Sprintf(" The loop at %v may never end under java, since its exit rests on this field, which is not volatile.", r.Loop)
	}
	return text
}

// An Access is one of the two in a race.
type Access struct {
	Thread   string      `json:"thread"`
	ThreadID int         `json:"threadId"`
	Write    bool        `json:"write"`
	At       *hang.Place `json:"at"`
	Frames   []Frame     `json:"frames"` // the newest ones
	// When is zero unless Options.Moments is set.
	When vm.Moment `json:"-"`
}

// A Frame has the form of the debugger's frames.
type Frame struct {
	Method string `json:"method"`
	Kind   string `json:"kind"`
	BCI    int    `json:"bci"`
	Line   int    `json:"line"`
	File   string `json:"file,omitempty"`
	Depth  int    `json:"depth"`
	Hidden bool   `json:"hidden,omitempty"`

	// Place is the frame as a report shows it.
	Place *hang.Place `json:"-"`
}

// A LockOrder is a cycle of threads that each took a lock while holding the one that the next took.
type LockOrder struct {
	Nestings []Nesting `json:"nestings"`
}

// Summary is a sentence that names the threads.
func (o LockOrder) Summary() string {
	var threads []string
	for _, n := range o.Nestings {
		threads = append(threads, n.Thread)
	}
	return hang.List(threads) + " take locks in orders that could deadlock, though they did not in this run."
}

// String adds each thread's two locks to the summary.
func (o LockOrder) String() string {
	text := o.Summary()
	for _, n := range o.Nestings {
		text += fmt.Sprintf("\n  %s takes %s at %v, holding %s", n.Thread, n.Taken, n.TakenAt, n.Held)
	}
	return text
}

// A Nesting is one thread's taking of a lock while it held another.
type Nesting struct {
	Thread  string      `json:"thread"`
	Held    string      `json:"held"`
	HeldAt  *hang.Place `json:"heldAt"`
	Taken   string      `json:"taken"`
	TakenAt *hang.Place `json:"takenAt"`
}

// A Summary is what a detector has found and how closely it has looked.
type Summary struct {
	Races      int `json:"races"`
	LockOrders int `json:"lockOrders"`
	// Sampled is how many methods were so hot that their accesses were checked only part of the time.
	Sampled int `json:"sampledMethods"`
}
