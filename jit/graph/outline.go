package graph

import (
	"maps"
	"slices"

	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
)

// span is a basic block of the bytecode. Exception handlers have none, since they run after an exit.
// Neither has the code that only unreached branches lead to.
type span struct {
	first, last int
	preds       []*span
	edges       []edge
	rank        int // in reverse postorder, from 1
	loop        *loop
	arrivals    []arrival
	passed      bool    // the builder has come to it
	frequency   float32 // scratch for estimateRounds
}

// edge is a way out of a span that the builder will follow.
type edge struct {
	to          *span
	probability float32
}

// outline is the control-flow graph of one method, as far as it is worth compiling.
type outline struct {
	order  []*span // in reverse postorder
	starts []*span // by instruction, the span that starts there
	size   int     // in instructions
}

// probabilityOf is that of going on to an instruction. It is zero if the edge has been left out.
func (s *span) probabilityOf(target int) float32 {
	for _, e := range s.edges {
		if e.to.first == target {
			return e.probability
		}
	}
	return 0
}

// newOutline starts at an instruction. It follows no backward jump to before lowest.
func (b *builder) newOutline(m *vm.Method, entry, lowest int) *outline {
	code := m.Decoded()
	o := &outline{starts: spanStarts(code, entry)}
	var visit func(s *span)
	visit = func(s *span) {
		s.rank = -1
		for s.last = s.first; o.starts[s.last+1] == nil; {
			s.last++
		}
		o.size += s.last - s.first + 1
		for _, way := range b.waysFrom(m, s.last) {
			if way.target < lowest && way.target <= s.last {
				continue
			}
			next := o.starts[way.target]
			s.edges = append(s.edges, edge{next, way.probability})
			next.preds = append(next.preds, s)
			if next.rank == 0 {
				visit(next)
			}
		}
		o.order = append(o.order, s)
	}
	visit(o.starts[entry])
	slices.Reverse(o.order)
	for i, s := range o.order {
		s.rank = i + 1
	}
	return o
}

func spanStarts(code *bytecode.Code, entry int) []*span {
	starts := make([]*span, len(code.Instrs)+1)
	mark := func(index int) {
		if starts[index] == nil {
			starts[index] = &span{first: index}
		}
	}
	mark(entry)
	for i, in := range code.Instrs {
		code.Jumps(in, mark)
		forks := in.Op.IsInvoke() || in.Op == bytecode.Instanceof
		if in.Op.IsBranch() || !in.Op.FallsThrough() || forks && i+1 < len(code.Instrs) && isThreaded(code.Instrs[i+1].Op) {
			mark(i + 1)
		}
	}
	return starts
}

// way is where an instruction may lead, and how likely that is.
type way struct {
	target      int
	probability float32
}

// leastRuns is how often a branch must have run before a way that it has not gone is left out.
const leastRuns = 30

// waysFrom lists the ways on from an instruction, last first, less those that the profile has never seen.
func (b *builder) waysFrom(m *vm.Method, index int) []way {
	code, p := m.Decoded(), b.History.Profile(m)
	in := code.Instrs[index]
	var ways []way
	var total float32
	add := func(target int, count uint32) {
		ways = append(ways, way{target, float32(count)})
	}
	switch {
	case in.Op.IsSwitch():
		code.Jumps(in, func(target int) {
			add(target, p.Arrivals(target))
		})
	case in.Op.IsBranch() && in.Op.FallsThrough() && int(in.A) != index+1:
		add(int(in.A), p.Branch(index).Taken())
		add(index+1, p.Branch(index).NotTaken)
	case in.Op.IsBranch():
		return []way{{int(in.A), 1}}
	case in.Op.FallsThrough():
		return []way{{index + 1, 1}}
	}
	// Later ones first, so that the reverse postorder comes out close to the order of the bytecode.
	slices.SortFunc(ways, func(x, y way) int { return y.target - x.target })
	ways = slices.Compact(ways)
	for _, each := range ways {
		total += each.probability
	}
	if total >= leastRuns && !b.Cautious && !p.HasFailed(index, profile.Unreached) {
		ways = slices.DeleteFunc(ways, func(w way) bool { return w.probability == 0 })
	}
	for i := range ways {
		ways[i].probability = (ways[i].probability + 1) / (total + float32(len(ways)))
	}
	return ways
}

// findLoops comes once the builder has chosen to translate the method.
func (o *outline) findLoops(code *bytecode.Code) {
	for _, s := range slices.Backward(o.order) {
		if body := s.loopBody(); body != nil {
			s.loop = newLoop(code, s, body)
			s.loop.rounds = estimateRounds(s, body)
		}
	}
}

// hottest estimates the frequency of the most frequent span. It comes after findLoops.
func (o *outline) hottest() (frequency float32) {
	estimateRounds(o.order[0], o.order)
	for _, s := range o.order {
		frequency = max(frequency, s.frequency)
	}
	if l := o.order[0].loop; l != nil {
		frequency *= l.rounds
	}
	return min(frequency, greatestFrequency)
}

// loopBody walks back from the jumps to a head, and returns nil if there are none. In a loop with
// two ways in, that takes in more than the loop, which errs on the safe side.
func (head *span) loopBody() []*span {
	closesLoop := func(pred *span) bool { return pred.rank >= head.rank }
	if !slices.ContainsFunc(head.preds, closesLoop) {
		return nil
	}
	body := map[*span]bool{head: true}
	var include func(s *span)
	include = func(s *span) {
		if !body[s] {
			body[s] = true
			for _, pred := range s.preds {
				include(pred)
			}
		}
	}
	for _, pred := range head.preds {
		if closesLoop(pred) {
			include(pred)
		}
	}
	return slices.SortedFunc(maps.Keys(body), func(x, y *span) int { return x.rank - y.rank })
}

// estimateRounds follows one round through the body, to see how likely it is to come back to the
// head (Wu and Larus 1994). The loops inside must have their estimates.
func estimateRounds(head *span, body []*span) float32 {
	for _, s := range body {
		s.frequency = 0
	}
	head.frequency = 1
	var again float32
	for _, s := range body {
		if s != head && s.loop != nil {
			s.frequency *= s.loop.rounds
		}
		for _, e := range s.edges {
			if e.to == head {
				again += s.frequency * e.probability
			} else if e.to.rank > s.rank {
				e.to.frequency += s.frequency * e.probability
			}
		}
	}
	return 1 / max(1-again, 1e-5)
}
