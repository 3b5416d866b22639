package graph

// Jump threading. A method such as isEmpty branches to return one constant or another, and its caller
// at once branches on that. If the paths were joined in between, the code would make the boolean and
// test it. So the paths that come to a return, or to a branch that they decide, go on one by one.

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/interp"
)

func isThreaded(op bytecode.Op) bool { return testsOneOperand(op) || isReturn(op) }

func testsOneOperand(op bytecode.Op) bool {
	return op >= bytecode.Ifeq && op <= bytecode.Ifle || op == bytecode.Ifnull || op == bytecode.Ifnonnull
}

func isReturn(op bytecode.Op) bool { return op >= bytecode.Ireturn && op <= bytecode.Return }

// goOn continues after the current instruction, which has split into several paths.
func (b *builder) goOn(paths []arrival) {
	switch {
	case len(paths) == 0:
	case b.index == b.span.last:
		for _, path := range paths {
			b.resume(path)
			b.jump(b.index + 1)
		}
	default:
		b.join(paths, b.slotsAt(b.index+1))
	}
}

// groupArrivals says which of the paths to the current span are to be joined.
func (b *builder) groupArrivals(s *span) [][]arrival {
	op := b.bytecode().Op
	switch {
	case len(s.arrivals) == 1, s.loop != nil, b.instr.Op != b.instr.Real, !isThreaded(op):
		return [][]arrival{s.arrivals}
	case isReturn(op):
		return slices.Collect(slices.Chunk(s.arrivals, 1))
	}
	var taken, notTaken, open []arrival
	for _, path := range s.arrivals {
		holds, settled := decidesAlone(ssa.Cond(b.instr.Real-interp.IfEq), path.slots[b.number(b.instr.Slot)])
		switch {
		case !settled:
			open = append(open, path)
		case holds:
			taken = append(taken, path)
		default:
			notTaken = append(notTaken, path)
		}
	}
	if len(open) == 0 && len(taken) > 0 && len(notTaken) > 0 {
		// This branch's own profile knows more of this caller than the callee's does.
		total := frequencyOf(s.arrivals)
		rescale(taken, total*s.probabilityOf(b.branchTarget()))
		rescale(notTaken, total*s.probabilityOf(b.index+1))
	}
	groups := slices.Collect(slices.Chunk(slices.Concat(taken, notTaken), 1))
	if len(open) > 0 {
		groups = append(groups, open)
	}
	return groups
}

// decidesAlone reports whether an operand's relation to zero is settled, and how.
func decidesAlone(c ssa.Cond, operand slot) (holds, settled bool) {
	if operand.nonNull {
		return c == ssa.NotEqual, true
	}
	if operand.value == nil {
		return false, false
	}
	return ssa.Decide(c, operand.value, &ssa.Value{Operation: ssa.Operation{Op: ssa.Const, Type: ssa.Int}})
}

// rescale makes the frequencies of some paths add up to a total.
func rescale(paths []arrival, total float32) {
	factor := total / frequencyOf(paths)
	for i := range paths {
		paths[i].frequency = max(paths[i].frequency*factor, leastFrequency)
	}
}
