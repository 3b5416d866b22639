package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/bytecode"
)

// span is a run of instructions that is entered only at its first. Exception handlers have none:
// they run after an exit.
type span struct {
	first, last  int
	preds, succs []*span
	rank         int // in reverse postorder
	depth        int // of loops
	loop         *loop
	arrivals     []arrival
	passed       bool // the builder has come to it
}

// loop belongs to a span that a later one jumps to.
type loop struct {
	reads, writes map[int]bool // locals
	tangled       bool         // it has another way in
	calls         bool
	head          *ssa.Block
	entry         state // at the head
}

// outline finds the spans that can be reached from an instruction, in reverse postorder, and the
// span that each instruction starts.
func outline(code *bytecode.Code, entry int) (order []*span, starts []*span) {
	starts = make([]*span, len(code.Instrs)+1)
	mark := func(index int) {
		if starts[index] == nil {
			starts[index] = &span{first: index}
		}
	}
	mark(entry)
	for i, in := range code.Instrs {
		code.Jumps(in, mark)
		if in.Op.IsBranch() || !in.Op.FallsThrough() {
			mark(i + 1)
		}
	}
	var visit func(s *span)
	visit = func(s *span) {
		s.rank = -1
		for s.last = s.first; starts[s.last+1] == nil; {
			s.last++
		}
		link := func(target int) { s.succs = append(s.succs, starts[target]) }
		code.Jumps(code.Instrs[s.last], link)
		if code.Instrs[s.last].Op.FallsThrough() {
			link(s.last + 1)
		}
		// Later ones first, so that the order comes out close to that of the bytecode.
		slices.SortFunc(s.succs, func(a, b *span) int { return b.first - a.first })
		for _, next := range slices.Compact(s.succs) {
			next.preds = append(next.preds, s)
			if next.rank == 0 {
				visit(next)
			}
		}
		order = append(order, s)
	}
	visit(starts[entry])
	slices.Reverse(order)
	for i, s := range order {
		s.rank = i + 1
	}
	for _, s := range order {
		s.findLoop(code)
	}
	return order, starts
}

// findLoop walks back from the jumps to the head. In a loop with two ways in, that takes in more
// than the loop, which errs on the safe side.
func (head *span) findLoop(code *bytecode.Code) {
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
		if pred.rank >= head.rank {
			head.loop = &loop{reads: map[int]bool{}, writes: map[int]bool{}}
			include(pred)
		}
	}
	if head.loop == nil {
		return
	}
	for s := range body {
		s.depth++
		head.loop.tangled = head.loop.tangled || s.rank < head.rank
		for _, in := range code.Instrs[s.first : s.last+1] {
			head.loop.calls = head.loop.calls || in.Op.IsInvoke()
			if in.Op >= bytecode.Iload && in.Op <= bytecode.Aload {
				head.loop.reads[int(in.A)] = true
			} else if in.Op >= bytecode.Istore && in.Op <= bytecode.Astore || in.Op == bytecode.Iinc {
				head.loop.writes[int(in.A)] = true
			}
		}
	}
}
