package hunt

// A seed switches threads far more often than its failure needs. To find the switches that matter,
// its schedule is written down and run again with turns left out or joined, many at first and then
// single ones. A change is kept if the program still fails in the same way.

import (
	"context"
	"slices"

	"example.com/vmdbg/debugger/command"
)

const (
	reductionRuns = 400
	leastRuns     = 8
	// hurriedBudget is the cost that a reduction may have in a hunt with a time limit, and restoreCost is
	// what each run counts for beside its ticks.
	hurriedBudget = 150_000_000
	restoreCost   = 300_000
	// mostAlone is how many preemptions are each tried without any other turn.
	mostAlone = 12
	// mostSwitches is how many are shown.
	mostSwitches = 10
)

type reduction struct {
	*worker
	original *outcome
	found    *command.Found
	limit    int64
	// ticks is how long each thread runs in the original.
	ticks  map[int]int64
	script []turn
	runs   int
	spent  int64 // the cost of those runs
}

// reduce keeps found up to date with the best schedule so far, so ctx may end it at any time.
func (w *worker) reduce(ctx context.Context, failed *outcome, found *command.Found) error {
	r := &reduction{worker: w, original: failed, found: found, limit: 4*failed.cost + firstLook/10, ticks: map[int]int64{}}
	if failed.failure.endless {
		r.limit = 10*w.longest.Load() + firstLook/10
		if w.longest.Load() == 0 {
			return nil // no schedule is known to end
		}
	}
	// The first run shows where threads are preempted, and the second at which visit.
	seen := &follower{}
	if ok, err := r.fails(ctx, seen); !ok {
		return err
	}
	found.Switches, found.Preemptions = switchesOf(seen.turns), countPreempted(seen.turns)
	seen = &follower{sites: sitesOf(seen.turns)}
	if ok, err := r.fails(ctx, seen); !ok {
		return err
	}
	for _, t := range seen.turns {
		r.ticks[t.thread] += t.ticks
	}
	script := slices.DeleteFunc(seen.turns, func(t turn) bool { return seen.hot[t.until] })
	if err := r.tryEachAlone(ctx, script); err != nil || found.Reduced {
		return err
	}
	if ok, err := r.try(ctx, script); !ok {
		return err
	}
	return r.shrink(ctx)
}

func (r *reduction) fails(ctx context.Context, f *follower) (bool, error) {
	r.runs++
	o, err := r.run(ctx, plan{seed: r.original.seed, limit: r.limit, follower: f})
	if err != nil {
		return false, err
	}
	r.spent += o.cost + restoreCost
	return o.failure.sameAs(r.original.failure), nil
}

// try keeps a script if it fails, with no more preemptions than the best so far.
func (r *reduction) try(ctx context.Context, script []turn) (bool, error) {
	f := &follower{sites: sitesOf(script), directs: true, script: slices.Clone(script), ticks: r.ticks}
	ok, err := r.fails(ctx, f)
	ok = ok && countPreempted(f.turns) <= r.found.Preemptions
	if ok {
		r.script = script
		r.found.Switches, r.found.Preemptions, r.found.Reduced = switchesOf(f.turns), countPreempted(f.turns), true
	}
	return ok, err
}

// tryEachAlone settles the common case, in which one preemption is enough or none is needed. It is
// most likely a late one, at a place where its thread has seldom been.
func (r *reduction) tryEachAlone(ctx context.Context, script []turn) error {
	suspects := slices.DeleteFunc(slices.Clone(script), func(t turn) bool { return !t.isPreempted() })
	slices.Reverse(suspects)
	slices.SortStableFunc(suspects, func(a, b turn) int { return a.visit - b.visit })
	ok, err := r.try(ctx, nil)
	for i := 0; !ok && err == nil && r.hasBudget() && i < min(len(suspects), mostAlone); i++ {
		ok, err = r.try(ctx, suspects[i:i+1])
	}
	return err
}

// hasBudget goes by runs and ticks and not by time, so that one seed always gives one report.
func (r *reduction) hasBudget() bool {
	if r.For > 0 {
		return r.runs < leastRuns || r.runs < reductionRuns && r.spent < hurriedBudget
	}
	return r.runs < 4*leastRuns || r.runs < reductionRuns && r.spent < 15*hurriedBudget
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
	joined[i].until = script[next].until
	joined[i].visit = script[next].visit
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
		s.To = turns[i].shown.From
		s.Timeout = turns[i].timedOut
		if turns[i].thread == turns[i-1].thread && !s.Timeout {
			continue
		}
		s.Number = len(all) + 1
		all = append(all, s)
		if s.Why == command.Preempted {
			preemptions = append(preemptions, s)
		}
	}
	if len(all) > mostSwitches && len(preemptions) > 0 {
		all = preemptions
	}
	return all[max(len(all)-mostSwitches, 0):]
}
