package lower

import (
	"slices"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/ssa"
)

// findDestinations passes over the blocks that would be nothing but a jump forward.
func (e *emitter) findDestinations() {
	e.destinations = make([]*ssa.Block, len(e.graph.Blocks)+1)
	var find func(b *ssa.Block) *ssa.Block
	find = func(b *ssa.Block) *ssa.Block {
		if e.destinations[b.ID] == nil {
			e.destinations[b.ID] = b
			if e.isOnlyAJump(b) {
				e.destinations[b.ID] = find(b.Succs[0])
			}
		}
		return e.destinations[b.ID]
	}
	for _, b := range e.graph.Blocks {
		find(b)
	}
}

func (e *emitter) isOnlyAJump(b *ssa.Block) bool {
	hasCode := func(v *ssa.Value) bool { return v.Op != ssa.Mark || e.Traps != nil }
	return len(b.Preds) > 0 && b.Ending == ssa.Jump && !b.IsLoopHead && !slices.ContainsFunc(b.Values, hasCode) &&
		!slices.ContainsFunc(b.Phis, isSplit) && len(e.phiMoves(b)) == 0
}

// isOnlyATest reports whether a block is the head of a loop, with no code but its branch.
func isOnlyATest(b *ssa.Block) bool {
	return b.IsLoopHead && b.Ending == ssa.Branch && len(b.Values) == 0 && !slices.ContainsFunc(b.Phis, isSplit)
}

// destination is the block whose code a jump to b leads to.
func (e *emitter) destination(b *ssa.Block) *ssa.Block { return e.destinations[b.ID] }

func (e *emitter) label(b *ssa.Block) amd64.Label { return e.labels + amd64.Label(e.destination(b).ID) }

// block emits a block that the code of next, or nothing, will follow.
func (e *emitter) block(b, next *ssa.Block) {
	e.current = b
	delete(e.Marks, uint32(e.Len(amd64.Hot))) // it is not true of the other ways here
	if b.IsLoopHead {
		e.Align(16)
	}
	e.Bind(e.label(b))
	for _, phi := range b.Phis {
		e.storeIfSplit(phi)
	}
	for i, v := range b.Values {
		e.at(v.Pos)
		if v.Op == ssa.Tick && i == len(b.Values)-1 && b.Ending == ssa.Jump && len(e.phiMoves(b)) == 0 && e.destination(b.Succs[0]) != next && e.Traps == nil {
			e.ArithImm(amd64.Sub, qword, amd64.Direct(masm.TicksReg), int32(v.Aux))
			e.JumpIf(amd64.GreaterEqual, e.label(b.Succs[0])) // one branch closes the loop
			e.leave(v.Exit)
			return
		}
		e.value(v)
		e.storeIfSplit(v)
	}
	e.at(b.Pos)
	e.end(b, next)
}

func (e *emitter) end(b, next *ssa.Block) {
	goTo := func(to *ssa.Block) {
		if e.destination(to) != next {
			e.Jump(e.label(to))
		}
	}
	switch b.Ending {
	case ssa.Jump:
		e.moveAll(e.phiMoves(b))
		if to := e.destination(b.Succs[0]); to != next && isOnlyATest(to) {
			e.current = to
			e.at(to.Pos)
			e.end(to, next) // which saves the loop a jump in each round
			return
		}
		goTo(b.Succs[0])
	case ssa.Branch:
		yes, no, test := b.Succs[0], b.Succs[1], b.Test
		if e.destination(yes) == next || e.destination(no) != next && no.Frequency > yes.Frequency {
			yes, no = no, yes
			test = test.Not()
		}
		e.jumpIf(test, b.Args[0], b.Args[1], e.label(yes))
		goTo(no)
	case ssa.Switch:
		e.choose(b)
	case ssa.Return:
		for _, result := range b.Args {
			e.move(codecache.Location(rax), result)
		}
		e.Ret()
	case ssa.Leave:
		e.leave(b.Exit)
	}
}

// choose emits a Switch. A key that most runs have is tested first.
func (e *emitter) choose(b *ssa.Block) {
	key := e.inRegister(b.Args[0], rdx)
	for i, succ := range b.Cases {
		isUsual := succ != 0 && b.Succs[succ].Frequency > b.Frequency/2
		if isUsual && !slices.Contains(b.Cases[:i], succ) && !slices.Contains(b.Cases[i+1:], succ) {
			e.ArithImm(amd64.Cmp, dword, amd64.Direct(key), b.Keys[i])
			e.JumpIf(amd64.Equal, e.label(b.Succs[succ]))
		}
	}
	s := masm.CaseSelector{Assembler: e.Assembler, Key: key, Edge: func(i int) amd64.Label { return e.label(b.Succs[i]) }}
	s.Choose(b.Keys, b.Cases, e.label(b.Succs[0]))
}
