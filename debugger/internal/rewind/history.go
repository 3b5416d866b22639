// Package rewind keeps a machine's history, and takes the machine to any moment of it.
//
// History is checkpoints, the journal of what came in from outside, and the changes that the user
// has made. In a replay the journal answers in place of the outside world, and each change is made again.
//
// It is not offered as API.
package rewind

import (
	"errors"
	"fmt"
	"slices"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/journal"
)

// DefaultBudget is the memory that history may take unless the user says otherwise.
const DefaultBudget = 1 << 30

// ErrDiverged says that a replay has not come to a moment that the run once had.
var ErrDiverged = errors.New("the replay has not repeated the run")

// A History follows one machine. Its methods belong to the machine's goroutine.
type History struct {
	// Restored, unless nil, is called after each restore, before the machine runs or is changed.
	Restored func()
	// Replayed, unless nil, is told between turns what share of the current replay is done.
	Replayed func(share float64)

	machine   *vm.Machine
	journal   *journal.Journal
	inspector *inspect.Inspector
	trail     *heap.Trail
	budget    int64
	// largest is the most memory of the program's that history will keep a copy of.
	largest int64
	// starved says that a replay has been longer for want of memory.
	starved   bool
	following *vm.Subscription

	begun   bool
	origin  string   // completes "History begins late, because"; empty for the start of the program
	points  []*Point // by moment
	held    []*Point // those, and the others that have not been released
	present vm.Moment
	pace    pace
	leg     leg
	lanes   lanes
	running bool // The machine is inside Run.
	// beginning says that Run has been made to return, so that history can begin again with a checkpoint.
	beginning bool
	pinned    bool
	changes
}

// A Point is a checkpoint with all else that it takes to run on from there.
type Point struct {
	vm.Moment
	state   vm.Checkpoint
	cursor  journal.Cursor
	epoch   heap.Epoch
	changed changeCount
	mapped  int64 // the bytes of the program's memory that it holds; zero unless it is one of the points
	// isBeforeGap says that a checkpoint after it was dropped, or not made, for want of memory.
	isBeforeGap bool
}

// New makes the history of a machine that has a journal. It is empty until Begin, and for good if
// the budget is not above zero.
func New(m *vm.Machine, inspector *inspect.Inspector, budget int64) *History {
	h := &History{machine: m, journal: m.Journal(), inspector: inspector, budget: budget}
	if budget > 0 {
		_, container := host.ReadResources()
		h.largest = max(budget, container.Memory/memoryShare)
	}
	return h
}

// Follow keeps the history of a run that has no session to tell it what happens.
func (h *History) Follow() {
	h.following = h.machine.Subscribe(vm.Listener{
		BetweenTurns: h.BetweenTurns,
		Unrepeatable: h.Unrepeatable,
		MainClass: func(class *vm.Class) {
			if main := class.MainMethod(); main != nil {
				h.following.AddProbe(main, 0)
			}
			h.Begin()
		},
		Instruction: func(*vm.Thread, bool, bool) {
			h.following.Clear()
			h.Begin()
			h.Checkpoint()
		},
	})
}

// Unfollow ends Follow, for a session that takes the run over.
func (h *History) Unfollow() { h.following.Cancel() }

// Begin forgets all that is past. History starts with the next checkpoint.
func (h *History) Begin() {
	if h.budget <= 0 {
		return
	}
	for _, p := range h.points {
		h.Release(p)
	}
	h.begun = true
	h.origin = ""
	h.points = nil
	h.forgetChangesBefore(h.made)
}

// BeginLate is Begin for a program that is under way. The reason completes "History begins late, because".
func (h *History) BeginLate(reason string) {
	h.Begin()
	h.origin = reason
}

// End frees all that the history holds. The machine must be in its present, and can run on.
func (h *History) End() error {
	h.Begin()
	h.begun = false
	h.held = nil
	h.machine.Heap.SetTrail(nil)
	return h.machine.ReleaseAll()
}

// Unrepeatable must be told when the program does what a replay could not. History then begins again.
func (h *History) Unrepeatable(reason string) {
	if !h.begun || h.detouring {
		return
	}
	h.Begin()
	h.origin = reason
	if h.running && h.pace.mayBeginAtOnce() {
		h.beginning = true
		h.machine.Stop()
	}
}

// Stopped says that the user now sees the machine, and so may want to come back here.
func (h *History) Stopped() {
	if _, exited := h.machine.Exited(); exited && h.begun {
		h.lanes.note(h.machine.Current(), h.machine.Turn()) // BetweenTurns does not come for the last turn.
	}
	if h.begun && (len(h.points) == 0 || h.pace.isWorthSavingAtStop()) {
		h.Checkpoint()
	}
	h.pace.pause()
}

// Start is the earliest moment that can be reached, and why that is not the program's start, if it is not.
func (h *History) Start() (start vm.Moment, origin string, err error) {
	switch {
	case h.budget <= 0:
		return start, "", errors.New("--history is off")
	case !h.begun:
		return start, "", errors.New("the program has not begun")
	case len(h.points) == 0 && h.machine.MappedBytes() < h.largest && h.origin != "":
		return start, "", errors.New(h.origin)
	case len(h.points) == 0:
		return start, "", fmt.Errorf("the program's memory is too large for the %d MiB that history may take; raise --history", h.budget>>20)
	}
	return h.points[0].Moment, h.origin, nil
}

// Present is the furthest moment that the program has reached.
func (h *History) Present() vm.Moment {
	if now := h.machine.Moment(); h.present.Before(now) {
		h.present = now
	}
	return h.present
}

// InPast reports whether what the program does next has happened already.
func (h *History) InPast() bool {
	return h.journal != nil && (h.machine.Moment().Before(h.present) || h.made < h.count() || h.journal.Replaying())
}

// Mark saves the machine as it stands. The point is the caller's to release.
func (h *History) Mark() *Point {
	m := h.machine
	now := m.Moment()
	next := &Point{Moment: vm.Never()}
	for _, p := range h.held {
		if !p.Before(now) && p.Before(next.Moment) {
			next = p
		}
	}
	p := &Point{Moment: now, state: m.SaveLike(next.state), cursor: h.journal.Cursor(), epoch: m.Heap.Epoch(), changed: h.made}
	h.held = append(h.held, p)
	return p
}

// Pin keeps the start of history where it is, whatever the budget, until the result is called.
func (h *History) Pin() (unpin func()) {
	h.pinned = true
	return func() { h.pinned = false }
}

// Release ends a point.
func (h *History) Release(p *Point) {
	h.held = slices.DeleteFunc(h.held, func(other *Point) bool { return other == p })
	h.machine.Release(p.state)
}

// Run is Machine.Run, which may also return for no reason that the caller can see.
func (h *History) Run() error {
	h.running = true
	err := h.run(vm.Never())
	h.running = false
	h.CatchUp()
	if h.beginning && err == nil {
		h.beginning = false
		h.Checkpoint()
	}
	return err
}

// run runs up to a moment, or only up to the next change that has to be made again.
func (h *History) run(until vm.Moment) error {
	h.pace.resume()
	changed := h.CatchUp()
	if changed {
		return nil
	}
	if h.made < h.count() && h.next().at.Before(until) {
		until = h.next().at
	}
	h.machine.SetAlarm(until)
	defer h.machine.SetAlarm(vm.Never())
	return h.machine.Run()
}

// Usage is how many checkpoints there are, the bytes that history takes, and the bytes that it may. One
// copy of the program's own memory is not counted, so a large heap leaves as much room as a small one.
func (h *History) Usage() (checkpoints int, size, budget int64) {
	if h.begun {
		size = h.machine.CheckpointBytes() + h.journal.Size() + changeBytes*int64(len(h.list))
	}
	if h.trail != nil {
		size += h.trail.Size()
	}
	var own int64
	for _, p := range h.points {
		own = max(own, p.mapped)
	}
	size -= own
	return len(h.points), size, max(h.budget, 0)
}

// TakeStarved reports whether more memory would have shortened a replay since it was last called.
func (h *History) TakeStarved() (starved bool) {
	starved = h.starved
	h.starved = false
	return starved
}
