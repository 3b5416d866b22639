// Package rewind keeps a machine's history, and takes the machine to any moment of it.
//
// History is checkpoints, the journal of what came in from outside, and the changes that the user
// has made. To reach a moment, the machine is restored from the latest checkpoint before it and run
// forward: the journal answers in place of the outside world, and each change is made again.
//
// It is not offered as API.
package rewind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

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

	machine   *vm.Machine
	journal   *journal.Journal
	inspector *inspect.Inspector
	trail     *heap.Trail
	budget    int64
	// largest is the most memory of the program's that history will keep a copy of.
	largest int64
	// starved says that a checkpoint was dropped, or not made, for want of memory.
	starved   bool
	following *vm.Subscription

	begun   bool
	origin  string   // completes "History begins late, because"; empty for the start of the program
	points  []*Point // by moment
	present vm.Moment
	pace    pace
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
	if h.begun && len(h.points) == 0 {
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
	return &Point{Moment: m.Moment(), state: m.Save(), cursor: h.journal.Cursor(), epoch: m.Heap.Epoch(), changed: h.made}
}

// Pin keeps the start of history where it is, whatever the budget, until the result is called.
func (h *History) Pin() (unpin func()) {
	h.pinned = true
	return func() { h.pinned = false }
}

// Release ends a point.
func (h *History) Release(p *Point) { h.machine.Release(p.state) }

// Return restores a point.
func (h *History) Return(p *Point) {
	h.Present()
	h.inspector.Travel(func() { h.machine.Restore(p.state) })
	h.journal.Seek(p.cursor)
	h.made = p.changed
	h.pace.restart(h.machine)
	if h.Restored != nil {
		h.Restored()
	}
}

func (h *History) pointBefore(at vm.Moment) *Point {
	i, found := h.search(at)
	if !found {
		i = max(i-1, 0)
	}
	return h.points[i]
}

func (h *History) search(at vm.Moment) (i int, found bool) {
	return slices.BinarySearchFunc(h.points, at, func(p *Point, at vm.Moment) int { return p.Compare(at) })
}

// GoTo takes the machine to the first moment that is not before at. The changes that were made at
// that moment are left to CatchUp.
func (h *History) GoTo(ctx context.Context, at vm.Moment) error {
	p := h.pointBefore(at)
	h.Return(p)
	// A search is likely to come here again, or to a moment just before, so a checkpoint nearby pays.
	near := vm.EndOf(at.Turn - 2)
	if p.Before(near) {
		began := time.Now()
		if err := h.RunTo(ctx, near); err != nil {
			return err
		}
		h.pace.replayed += time.Since(began)
		if h.pace.isWorthSaving() {
			h.Checkpoint()
		}
	}
	return h.RunTo(ctx, at)
}

// Visit is GoTo, after which the objects that the user has seen have their numbers again. Following
// an object through a collection may take a replay of that collection.
func (h *History) Visit(ctx context.Context, at vm.Moment) error {
	if err := h.GoTo(ctx, at); err != nil {
		return err
	}
	epoch, lost := h.inspector.Lost()
	if !lost {
		return nil
	}
	here := h.Mark()
	defer h.Release(here)
	for ; lost; epoch, lost = h.inspector.Lost() {
		if err := h.replayCollection(ctx, epoch); err != nil {
			return err
		}
		h.Return(here)
	}
	return nil
}

// replayCollection runs through the collection that ends an epoch, so that the trail has its moves.
func (h *History) replayCollection(ctx context.Context, epoch heap.Epoch) error {
	later := sort.Search(len(h.points), func(i int) bool { return h.points[i].epoch > epoch })
	h.Return(h.points[max(later-1, 0)])
	for h.machine.Heap.Epoch() <= epoch {
		const stride = 8 // turns
		next := slices.MinFunc([]vm.Moment{vm.EndOf(h.machine.Turn() + stride), h.present}, vm.Moment.Compare)
		if !h.machine.Moment().Before(next) { // At the present, only a change of the user's can still collect.
			changed := h.CatchUp()
			if !changed {
				return ErrDiverged
			}
		}
		if err := h.RunTo(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

// RunTo is GoTo for a moment that lies ahead, without a restore.
func (h *History) RunTo(ctx context.Context, at vm.Moment) error {
	defer context.AfterFunc(ctx, h.machine.Pause)()
	for h.machine.Moment().Before(at) {
		if _, exited := h.machine.Exited(); exited {
			return ErrDiverged
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err := h.run(at)
		// It is no error if a recording runs out at the very moment that was asked for.
		end, ranOut := errors.AsType[*journal.Stop](err)
		arrived := ranOut && !end.Diverged && !h.machine.Moment().Before(at)
		if err != nil && !arrived {
			return err
		}
	}
	return nil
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

// IsStarved reports whether history has fewer checkpoints than it would with more memory.
func (h *History) IsStarved() bool { return h.starved }
