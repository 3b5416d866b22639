package hunt

// The first few runs of a hunt are scouts: they run under the race detector. What they find is mentioned at
// the end, and a share of the later seeds is aimed at it. Only the scouts' findings steer the search, and no
// aimed seed is handed out before all of them have ended, so the seeds do not depend on the number of workers.

import (
	"context"
	"slices"

	"example.com/vmdbg/debugger/command"
	"example.com/vmdbg/debugger/race"
	"example.com/vmdbg/vm/explore"
)

const (
	scouts = 4
	// From firstAimed on, one run in aimShare is aimed.
	firstAimed = 24
	aimShare   = 3
)

// hazards are what could go wrong under java, whether or not it does here.
type hazards struct {
	races  []race.Race
	orders []race.LockOrder
}

// seedOf is the seed of the run with an index, before any aiming.
func (s *search) seedOf(index int64) uint64 { return s.Seeds.First + uint64(index)*s.Seeds.Step }

// planOf may wait for the scouts.
func (s *search) planOf(ctx context.Context, index int64) plan {
	p := plan{seed: s.seedOf(index)}
	if index < scouts {
		p.hazards = &s.scouted[index]
	}
	if index < firstAimed || index%aimShare != 0 || s.Seeds.Last != LastSeed {
		return p
	}
	select {
	case <-s.scoutsDone:
	case <-ctx.Done():
		return p
	}
	if targets := s.targets(); targets != nil {
		if seed, ok := explore.Aimed(p.seed, targets[int(index/aimShare)%len(targets)]); ok {
			p.seed = seed
		}
	}
	return p
}

// targets names what the scouts have seen races on.
func (s *search) targets() (names []string) {
	for _, h := range s.scouted {
		for _, r := range h.races {
			name := explore.Elements
			if r.Variable != "" {
				name = r.Variable
			} else if r.Class != "" {
				name = r.Class
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// warningsOf lists hazards once for each pair of places, the loops that may never end first.
func warningsOf(all []hazards) (warnings []command.Warning) {
	const most = 10
	var loops, others []command.Warning
	seen := map[string]bool{}
	for _, h := range all {
		for _, r := range h.races {
			places := []string{r.Accesses[0].At.String(), r.Accesses[1].At.String()}
			slices.Sort(places)
			key := places[0] + places[1] + r.Variable
			switch {
			case seen[key]:
			case r.Loop != nil:
				loops = append(loops, command.Warning{Message: r.String()})
			default:
				others = append(others, command.Warning{Message: r.String()})
			}
			seen[key] = true
		}
		for _, order := range h.orders {
			var places []string
			for _, n := range order.Nestings {
				places = append(places, n.TakenAt.String())
			}
			slices.Sort(places)
			key := places[0] + places[len(places)-1]
			if !seen[key] {
				others = append(others, command.Warning{Message: order.String()})
			}
			seen[key] = true
		}
	}
	warnings = slices.Concat(loops, others)
	if len(warnings) > most {
		more := command.Warning{Message: "and " + command.Plural(len(warnings)-most, "more hazard") + "; vmdbg run --races reports each in full."}
		return append(warnings[:most], more)
	}
	return warnings
}
