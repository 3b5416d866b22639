package graph

import (
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/interp"
)

// scope is the method being compiled, or one place where another is inlined.
type scope struct {
	method  *vm.Method
	base    int32
	caller  *Position
	level   int
	starts  []*span
	returns []arrival
}

// cursor is where in the bytecode the builder is.
type cursor struct {
	scope *scope
	index int
	instr *interp.Instr
	pos   ssa.Pos
	depth int // of loops
}

type builder struct {
	*Graph
	cursor
	state
	block   *ssa.Block // nil where no path leads
	machine *vm.Machine
	profile Profile
	marked  bool
	origin  int32 // the offset of slot 0
	size    int   // instructions inlined so far
}

// start sets up the entry, where the frame has everything.
func (b *builder) start(m *vm.Method, index int) {
	b.scope = &scope{method: m}
	b.resume(arrival{block: b.newBlock()})
	locals, stack := m.Flow().At(max(index, 0))
	b.cut(b.number(m.Layout.Operand(len(stack))))
	for i, kind := range append(locals[:len(locals):len(locals)], stack...) {
		b.slots[b.number(m.Layout.Local(i))] = slot{typ: typeOfKind(kind), stored: true}
	}
	if !m.IsStatic() && index < 0 {
		b.slots[0] = slot{typ: ssa.Int, stored: true}
	}
	if !m.IsStatic() && !writesLocal(m.Decoded(), 0) {
		b.slots[0].nonNull = true
	}
	if index >= 0 && m.FirstIndex() < 0 && m.Instr(-1).Real == interp.LockMethod {
		b.slots[b.number(lockedOffset)] = slot{typ: ssa.Int, stored: true}
	}
}

// lockedOffset is the slot that Header.Locked lies in. Its other half is written only by an exit.
const lockedOffset = -interp.HeaderBytes

func writesLocal(code *bytecode.Code, local int32) bool {
	for _, in := range code.Instrs {
		if in.Op >= bytecode.Istore && in.Op <= bytecode.Astore && in.A == local {
			return true
		}
	}
	return false
}

func (b *builder) position(index int) ssa.Pos {
	b.Positions = append(b.Positions, &Position{Method: b.scope.method, Index: index, Base: b.scope.base, Caller: b.scope.caller})
	return ssa.Pos(len(b.Positions) - 1)
}

// slotsAt is the number of slots in use before an instruction of the current frame.
func (b *builder) slotsAt(index int) int {
	m := b.scope.method
	return b.number(m.Layout.Operand(int(m.Decoded().Instrs[max(index, 0)].Depth)))
}

func (b *builder) moveTo(index int) {
	b.index, b.instr, b.pos = index, b.scope.method.Instr(index), b.position(index)
}

// parse translates a method from an instruction on. The current path leads there.
func (b *builder) parse(s *scope, entry int) {
	outer := b.cursor
	b.scope = s
	b.FrameBytes = max(b.FrameBytes, s.method.Record().FrameBytes-s.base)
	b.moveTo(entry)
	if entry < 0 {
		b.translate()
	}
	order, starts := outline(s.method.Decoded(), max(entry, 0))
	s.starts = starts
	if b.block != nil {
		order[0].arrivals = []arrival{b.suspend()}
	}
	for _, span := range order {
		span.passed = true
		if len(span.arrivals) == 0 {
			continue
		}
		b.depth = outer.depth + span.depth
		b.moveTo(span.first)
		b.join(span.arrivals, b.slotsAt(span.first))
		span.arrivals = nil
		if span.loop != nil {
			b.enterLoop(span)
		}
		b.block.LoopDepth = max(b.block.LoopDepth, b.depth)
		for index := span.first; index <= span.last && b.block != nil; index++ {
			if index != span.first {
				b.moveTo(index)
			}
			b.translate()
		}
		if b.block != nil {
			b.jump(span.last+1, false)
		}
	}
	b.cursor = outer
}

// jump ends the current path at an instruction.
func (b *builder) jump(target int, taken bool) {
	b.cut(b.slotsAt(target))
	b.block.Pos = b.pos
	if taken && target <= b.index {
		b.tick(b.exitAt(target, OutOfTicks), 0)
	}
	span := b.scope.starts[target]
	switch {
	case span.loop != nil && span.loop.head != nil:
		b.closeLoop(span.loop)
	case span.passed:
		// The only other way into this loop was found dead, so its head has been passed over.
		b.leave(b.exitAt(target, OutOfTicks))
	default:
		span.arrivals = append(span.arrivals, b.suspend())
	}
}

func (b *builder) leave(exit *ssa.Exit) {
	b.Place(b.block)
	b.block.Ending = ssa.Leave
	b.block.Exit = exit
	b.block.Pos = b.pos
	b.suspend()
}

func (b *builder) translate() {
	b.cut(b.slotsAt(b.index))
	if b.marked {
		b.checked(ssa.Operation{Op: ssa.Mark}, OutOfTicks)
	}
	dressed := b.instr.Op
	if dressed == interp.Probe {
		var precondition *vm.Precondition
		precondition, dressed = b.scope.method.NarrowedProbe(b.index)
		if precondition == nil {
			b.leave(b.exit(Probed))
			return
		}
		b.leaveIf(precondition)
	}
	if dressed == interp.SwitchPoint {
		b.tick(b.exit(AtSwitchPoint), 0)
	}
	op := b.instr.Real
	switch {
	case op == interp.Resolve:
		b.leave(b.exit(Unresolved))
	case op == interp.RemFloat, op == interp.RemDouble:
		b.arithmetic(op)
	case op < interp.Nop:
		b.leave(b.exit(Rare))
	case op <= interp.Shuffle:
		b.movement(op)
	case op <= interp.CompareDouble:
		b.arithmetic(op)
	case op <= interp.Switch:
		b.control(op)
	case op <= interp.ArrayLength:
		b.array(op)
	case op <= interp.PutStatic64:
		b.field(op)
	case op <= interp.LockMethod:
		b.object(op)
	case op.IsInvoke():
		b.invoke(op)
	default:
		b.ret(op)
	}
}

func (b *builder) bytecode() bytecode.Instr { return b.scope.method.Decoded().Instrs[b.index] }
