package rewind

// Checkpoints are made often enough that a step back is quick, and seldom enough that they take a
// small share of the time. They are thinned out with their distance from where the machine is, so a
// run of any length has a few dozen, and a jump costs a replay that is no longer than itself.

import (
	"math"
	"slices"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const (
	shortestInterval = 20 * time.Millisecond
	// The interval is at least costRatio times what a checkpoint costs. It is doubled if that keeps it
	// within quickInterval, below which a step back feels immediate.
	costRatio     = 30
	quickInterval = 50 * time.Millisecond
	// These take the place of costRatio where a step back is likely to come soon.
	ratioAtStop, ratioInReplay = 8, 3
	// After something unrepeatable, history begins again at once, but only this many times. A program
	// that keeps doing such things then gets its checkpoints at the usual pace.
	promptBeginnings = 32
	// turnsPerLook is how many turns pass between two readings of the clock.
	turnsPerLook = 8
	// The gap between two checkpoints may be gapShare times as long as their distance from the machine.
	gapShare = 1
	// The journal cannot be thinned out, so it is held to 1/inputShare of the budget.
	inputShare = 4
	// Unless the budget is larger, history copies no program that takes over 1/memoryShare of the computer's memory.
	memoryShare = 3
)

// pace decides when a checkpoint is due.
type pace struct {
	since      time.Time // the latest checkpoint, moved on by the time spent stopped
	paused     time.Time
	cost       time.Duration
	replayed   time.Duration // in jumps, since the latest checkpoint was made
	epoch      heap.Epoch
	beginnings int
	// Since the latest checkpoint: whether there has been a collection, and how many classes there were.
	collected bool
	classes   int
}

func (p *pace) restart(m *vm.Machine) {
	*p = pace{since: time.Now(), cost: p.cost, replayed: p.replayed, beginnings: p.beginnings, epoch: m.Heap.Epoch(), classes: len(m.Classes())}
}

func (p *pace) pause() {
	if p.paused.IsZero() {
		p.paused = time.Now()
	}
}

func (p *pace) resume() {
	if !p.paused.IsZero() {
		p.since = p.since.Add(time.Since(p.paused))
		p.paused = time.Time{}
	}
}

// isWorthSaving reports whether replays have by now taken long enough to pay for another checkpoint.
func (p *pace) isWorthSaving(atDestination bool) bool {
	return p.replayed > ratioInReplay*p.cost || atDestination && p.replayed > min(p.cost, quickInterval)
}

func (p *pace) isWorthSavingAtStop() bool {
	return p.paused.IsZero() && time.Since(p.since) > max(ratioAtStop*p.cost, quickInterval)
}

func (p *pace) mayBeginAtOnce() bool {
	return p.beginnings < promptBeginnings || time.Since(p.since) > costRatio*p.cost
}

func (p *pace) isDue(m *vm.Machine) bool {
	justCollected := p.epoch != m.Heap.Epoch()
	if !justCollected && m.Turn()%turnsPerLook != 0 {
		return false
	}
	p.epoch = m.Heap.Epoch()
	p.collected = p.collected || justCollected
	interval := max(shortestInterval, costRatio*p.cost, min(2*costRatio*p.cost, quickInterval))
	if len(m.Classes()) > p.classes { // While classes load, each checkpoint costs more than the last.
		interval *= 2
	}
	if p.collected && !justCollected { // It pays to wait for the next collection, which empties the nursery.
		interval *= 4
	}
	return time.Since(p.since) >= interval
}

// BetweenTurns must be told of each turn's end. It notes the turn on the timeline, and makes a checkpoint if one is due.
func (h *History) BetweenTurns(t *vm.Thread) {
	if !h.begun {
		return
	}
	h.lanes.note(t, h.machine.Turn())
	h.reportProgress()
	if h.pace.isDue(h.machine) {
		h.Checkpoint()
	}
}

// Checkpoint makes a checkpoint now, if there is room for one.
func (h *History) Checkpoint() {
	m := h.machine
	began := time.Now()
	defer h.pace.restart(m)
	i, exists := h.search(m.Moment())
	_, exited := m.Exited()
	if exists || exited {
		return
	}
	first := len(h.points) == 0
	if first {
		h.pace.beginnings++
		h.trail = m.Heap.NewTrail()
		m.Heap.SetTrail(h.trail)
		h.journal.DropBefore(h.journal.Cursor())
	}
	if m.MappedBytes() < h.largest {
		p := h.Mark()
		p.mapped = p.state.MappedBytes()
		h.points = slices.Insert(h.points, i, p)
	} else if i > 0 {
		h.points[i-1].isBeforeGap = true
	}
	h.pace.replayed = 0
	h.thin()
	if first {
		h.pace.cost = time.Since(began) / 3 // This one copied every page; later ones mostly compare.
	} else {
		h.pace.cost = (h.pace.cost + time.Since(began)) / 2
	}
}

func (h *History) isOverBudget() bool {
	_, size, _ := h.Usage()
	return size > h.budget
}

// thin drops the checkpoints that are too close together, and then as many as the budget demands.
func (h *History) thin() {
	for len(h.points) > 1 && h.journal.Size() > h.budget/inputShare && h.mayDropOldest() {
		h.dropOldest()
	}
	for {
		i, share := h.leastMissed()
		if i == 0 || share > gapShare && !h.isOverBudget() {
			break
		}
		h.points[i-1].isBeforeGap = h.points[i-1].isBeforeGap || h.points[i].isBeforeGap || share > gapShare
		h.drop(i)
	}
	for h.isOverBudget() && h.mayDropOldest() {
		h.dropOldest()
	}
}

// leastMissed finds the checkpoint whose loss would leave the smallest gap for its distance. The first
// is not one to lose, nor the last, unless it lies ahead and memory is short. With no other, the index is zero.
func (h *History) leastMissed() (index int, share float64) {
	share = math.Inf(1)
	now := h.machine.Moment()
	for i := 1; i < len(h.points); i++ {
		next := h.present
		if i+1 < len(h.points) {
			next = h.points[i+1].Moment
		} else if !now.Before(h.points[i].Moment) || !h.isOverBudget() {
			break
		}
		gap := float64(next.Turn - h.points[i-1].Turn)
		distance := math.Abs(float64(h.points[i].Turn-now.Turn)) + 1
		if gap/distance < share {
			index, share = i, gap/distance
		}
	}
	return index, share
}

func (h *History) drop(i int) {
	h.Release(h.points[i])
	h.points = slices.Delete(h.points, i, i+1)
}

func (h *History) mayDropOldest() bool {
	return !h.pinned && len(h.points) > 0 && !h.InPast()
}

func (h *History) dropOldest() {
	h.origin = "it would otherwise have outgrown its memory (see --history)"
	h.drop(0)
	if len(h.points) == 0 {
		h.forgetChangesBefore(h.made)
		return
	}
	p := h.points[0]
	h.journal.DropBefore(p.cursor)
	h.trail.Trim(p.epoch, math.MaxInt)
	h.forgetChangesBefore(p.changed)
}
