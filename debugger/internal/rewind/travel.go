package rewind

// To reach a moment, the machine is restored from the latest checkpoint before it and run forward.

import (
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/journal"
)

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

// CheckpointBefore is the moment of the latest checkpoint before another moment, or else the start.
func (h *History) CheckpointBefore(at vm.Moment) vm.Moment {
	i, _ := h.search(at)
	return h.points[max(i-1, 0)].Moment
}

// GoTo takes the machine to the first moment that is not before at. The changes that were made at
// that moment are left to CatchUp.
func (h *History) GoTo(ctx context.Context, at vm.Moment) error {
	p := h.pointBefore(at)
	h.Return(p)
	h.starved = h.starved || p.isBeforeGap
	defer h.beginLeg(at)()
	// A search is likely to come here again, or to a moment before, so checkpoints pay the more the nearer they are.
	const nearest, approach = 2, 4 // in turns, and as a divisor
	for distance := at.Turn - p.Turn; distance > nearest; {
		distance = max(distance/approach, nearest)
		began := time.Now()
		if err := h.RunTo(ctx, vm.EndOf(at.Turn-distance)); err != nil {
			return err
		}
		h.pace.replayed += time.Since(began)
		if h.pace.isWorthSaving(distance == nearest) {
			h.Checkpoint()
		}
	}
	return h.RunTo(ctx, at)
}

// A leg is the turns of a replay that is under way.
type leg struct{ from, to vm.Turn }

// beginLeg does nothing inside another leg.
func (h *History) beginLeg(to vm.Moment) (end func()) {
	outer := h.leg
	if outer == (leg{}) {
		h.leg = leg{h.machine.Turn(), to.Turn}
	}
	return func() { h.leg = outer }
}

func (h *History) reportProgress() {
	if h.leg.to > h.leg.from && h.Replayed != nil {
		h.Replayed(float64(h.machine.Turn()-h.leg.from) / float64(h.leg.to-h.leg.from))
	}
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
	defer h.beginLeg(at)()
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
