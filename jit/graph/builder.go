package graph

import (
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/interp"
)

// scope is the method being compiled, or one place where another is inlined.
type scope struct {
	*outline
	method  *vm.Method
	profile *profile.Method
	base    int32
	caller  *Position
	// level counts the frames above the outermost one, and plainLevel those that are not glue.
	level, plainLevel int
	lowest            int // a backward jump to before this instruction leaves the code
	returns           []arrival

	key               *scopeKey
	outerLoops, loops []*loop // those around the call, and its own that have been entered
}

// cursor is where in the bytecode the builder is.
type cursor struct {
	scope *scope
	span  *span
	index int
	instr *interp.Instr
	pos   ssa.Pos
	loops []*loop // around the span
}

// attempts is what one attempt to build a graph hands on to the next.
type attempts struct {
	root          scopeKey
	effects       map[loopKey]*effects
	sizes         map[*vm.Method]int // of outlines
	isLastAttempt bool               // which assumes the worst of every loop
}

type builder struct {
	*Graph
	*attempts
	Options
	cursor
	state
	block   *ssa.Block // nil where no path leads
	machine *vm.Machine
	origin  int32 // the offset of slot 0
	// frequencyUnit is the frequency that the limits of inlining count as one.
	frequencyUnit float32
	stale         bool // some loop does more than has been assumed
}

// start sets up the entry, where the frame has everything.
func (b *builder) start(m *vm.Method, index int) {
	b.scope = &scope{method: m}
	b.resume(arrival{b.Start(), state{frequency: 1}})
	locals, stack := m.Flow().At(max(index, 0))
	b.cut(b.number(m.Layout.Operand(len(stack))))
	for i, kind := range append(locals[:len(locals):len(locals)], stack...) {
		b.slots[b.number(m.Layout.Local(i))] = slot{typ: typeOfKind(kind), stored: true}
	}
	if !m.IsStatic() && index < 0 {
		b.slots[0] = slot{typ: ssa.Int, stored: true}
	}
	if !m.IsStatic() && !writesLocal(m.Decoded(), 0) {
		b.slots[0].facts = instanceFacts(m.Class)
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
	b.index = index
	b.instr = b.scope.method.Instr(index)
	b.pos = b.position(index)
}

// parse translates a method from an instruction on. The current path leads there.
func (b *builder) parse(s *scope, entry int) {
	outer := b.cursor
	s.outline = b.newOutline(s.method, max(entry, 0), s.lowest)
	s.findLoops(s.method.Decoded())
	if s.caller == nil {
		b.frequencyUnit = max(1, s.hottest()/hottestFrequency)
	}
	s.profile = b.History.Profile(s.method)
	s.outerLoops = b.loops
	b.scope = s
	b.Bytecodes += s.size
	b.FrameBytes = max(b.FrameBytes, s.method.Record().FrameBytes-s.base)
	if entry < 0 {
		b.moveTo(entry)
		b.translate()
	}
	if b.block != nil {
		s.order[0].arrivals = []arrival{b.suspend()}
	}
	for _, span := range s.order {
		span.passed = true
		if len(span.arrivals) > 0 {
			b.parseSpan(span)
		} else {
			b.Bytecodes -= span.last - span.first + 1 // what is known of this call has ruled it out
		}
	}
	b.cursor = outer
}

func (b *builder) parseSpan(s *span) {
	b.span = s
	b.moveTo(s.first)
	groups := b.groupArrivals(s)
	s.arrivals = nil
	for _, paths := range groups {
		b.join(paths, b.slotsAt(s.first))
		if s.loop != nil {
			b.enterLoop(s)
		}
		b.loops = b.loopsAround(s)
		for index := s.first; index <= s.last && b.block != nil; index++ {
			if index != s.first {
				b.moveTo(index)
			}
			b.translate()
		}
		if b.block != nil {
			b.jump(s.last + 1)
		}
	}
}

// jump ends the current path by going on to an instruction that starts a span.
func (b *builder) jump(target int) {
	b.cut(b.slotsAt(target))
	b.block.Pos = b.pos
	isBackward := target <= b.index
	if b.span.probabilityOf(target) == 0 {
		b.leave(b.exitAlong(target))
		return
	}
	if isBackward {
		b.tick(b.exitAt(target, OutOfTicks), 0)
	}
	to := b.scope.starts[target]
	switch {
	case to.loop != nil && to.loop.head != nil:
		b.closeLoop(to.loop)
	case to.passed:
		// The only other way into this loop was found dead, so its head has been passed over.
		b.leave(b.exitAt(target, OutOfTicks))
	default:
		to.arrivals = append(to.arrivals, b.suspend())
	}
}

// exitAlong describes leaving by an edge that is not in the outline.
func (b *builder) exitAlong(target int) *ssa.Exit {
	reason, isBackward := Unreached, target <= b.index
	if isBackward && target < b.scope.lowest {
		reason = OuterLoop
	}
	exit := b.exitAt(target, reason)
	exit.Cause = int32(b.index)
	exit.FollowsBranch = true
	if isBackward {
		exit.Refund = -1
	}
	return exit
}

func (b *builder) leave(exit *ssa.Exit) {
	b.block.Control = ssa.Control{Ending: ssa.Leave, Pos: b.pos, Exit: exit}
	b.suspend()
}

func (b *builder) translate() {
	b.cut(b.slotsAt(b.index))
	if b.Marked {
		b.checked(ssa.Operation{Op: ssa.Mark}, OutOfTicks)
	}
	prefix := b.instr.Op
	if prefix == interp.Probe {
		var precondition *vm.Precondition
		precondition, prefix = b.scope.method.NarrowedProbe(b.index)
		if precondition == nil {
			b.leave(b.exit(Probed))
			return
		}
		b.leaveIf(precondition)
	}
	if prefix == interp.SwitchPoint {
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
