package hunt

// A seed switches threads far more often than its failure needs. To find the switches that matter,
// its schedule is written down and run again with turns left out or joined, many at first and then
// single ones. A change is kept if the program still fails in the same way.

import (
	"context"
	"slices"
	"time"

	"example.com/vmdbg/debugger/command"
)

const (
	// A reduction ends after so many runs or so much cost, and in a hunt that is timed, so much time.
	reductionRuns = 400
	reductionCost = 300_000_000
	reductionTime = 2 * time.Second
	// mostSwitches is how many are shown without choosing among them, and how many at most of each sort.
	mostSwitches = 10
)

type reduction struct {
	*worker
	original *outcome
	limit    int64

	script      []turn
	preemptions int // that script leads to
	runs, cost  int64
	deadline    time.Time
}

func (w *worker) reduce(ctx context.Context, failed *outcome, found *command.Found) error {
	r := &reduction{worker: w, original: failed, limit: 4*failed.cost + firstLook/10, deadline: time.Now().Add(reductionTime)}
	if failed.failure.endless {
		if r.limit = 10*w.longest.Load() + firstLook/10; w.longest.Load() == 0 {
			return nil // no schedule is known to end
		}
	}
	// The first run shows where threads are preempted, and the second at which visit.
	seen := &follower{}
	if ok, err := r.fails(ctx, seen); !ok {
		return err
	}
	seen = &follower{sites: sitesOf(seen.turns), describes: true}
	if ok, err := r.fails(ctx, seen); !ok {
		return err
	}
	found.Switches, found.Preemptions = switchesOf(seen.turns), countPreempted(seen.turns)
	r.preemptions = mostTurns
	if ok, err := r.try(ctx, seen.turns); !ok {
		return err
	}
	if err := r.shrink(ctx); err != nil {
		return err
	}
	seen = directing(r.script)
	seen.describes = true
	ok, err := r.fails(ctx, seen)
	if ok {
		found.Switches, found.Preemptions, found.Reduced = switchesOf(seen.turns), countPreempted(seen.turns), true
	}
	return err
}

func (r *reduction) fails(ctx context.Context, f *follower) (bool, error) {
	o, err := r.run(ctx, plan{seed: r.original.seed, limit: r.limit, follower: f})
	if err != nil {
		return false, err
	}
	r.runs, r.cost = r.runs+1, r.cost+o.cost
	return o.failure.sameAs(r.original.failure), nil
}

func directing(script []turn) *follower {
	return &follower{sites: sitesOf(script), directs: true, script: slices.Clone(script)}
}

// try keeps a script if it fails, with no more preemptions than the best so far.
func (r *reduction) try(ctx context.Context, script []turn) (bool, error) {
	f := directing(script)
	ok, err := r.fails(ctx, f)
	if ok = ok && countPreempted(f.turns) <= r.preemptions; ok {
		r.script, r.preemptions = script, countPreempted(f.turns)
	}
	return ok, err
}

func (r *reduction) hasBudget() bool {
	return r.runs < reductionRuns && r.cost < reductionCost && (r.For == 0 || time.Now().Before(r.deadline))
}

func (r *reduction) shrink(ctx context.Context) error {
	for size := len(r.script); size > 0 && r.hasBudget(); {
		before := len(r.script)
		for end := before; end > 0 && r.hasBudget(); end -= size {
			start := max(end-size, 0)
			ok, err := r.try(ctx, slices.Concat(r.script[:start], r.script[end:]))
			if joined := joinWithNext(r.script, start); !ok && err == nil && size == 1 && joined != nil {
				_, err = r.try(ctx, joined)
			}
			if err != nil {
				return err
			}
		}
		if size > 1 || len(r.script) == before {
			size = min(size/2, len(r.script))
		}
	}
	return nil
}

// joinWithNext lets a preempted thread go straight on with its next turn. It is nil for any other.
func joinWithNext(script []turn, i int) []turn {
	if i >= len(script) || !script[i].isPreempted() {
		return nil
	}
	joined := slices.Clone(script)
	next := i + 1 + slices.IndexFunc(script[i+1:], func(t turn) bool { return t.thread == script[i].thread })
	if next == i {
		return slices.Delete(joined, i, i+1)
	}
	joined[i].until, joined[i].visit, joined[i].ticks = script[next].until, script[next].visit, script[i].ticks+script[next].ticks
	return slices.Delete(joined, next, next+1)
}

func sitesOf(turns []turn) (sites []site) {
	known := map[site]bool{{}: true}
	for _, t := range turns {
		if !known[t.until] {
			known[t.until], sites = true, append(sites, t.until)
		}
	}
	return sites
}

func countPreempted(turns []turn) (count int) {
	for _, t := range turns {
		if t.isPreempted() {
			count++
		}
	}
	return count
}

// switchesOf lists all switches between the program's threads if they are few. Otherwise it lists
// the last preemptions, or failing those the last switches.
func switchesOf(turns []turn) []command.Switch {
	turns = slices.DeleteFunc(slices.Clone(turns), func(t turn) bool { return !t.ofProgram && t.shown.Why != "" })
	all, preemptions := []command.Switch{}, []command.Switch{}
	for i := 1; i < len(turns); i++ {
		s := turns[i-1].shown
		if s.To, s.Timeout = turns[i].shown.From, turns[i].timedOut; turns[i].thread == turns[i-1].thread {
			continue
		}
		s.Number = len(all) + 1
		if all = append(all, s); s.Why == command.Preempted {
			preemptions = append(preemptions, s)
		}
	}
	if len(all) > mostSwitches && len(preemptions) > 0 {
		all = preemptions
	}
	return all[max(len(all)-mostSwitches, 0):]
}
