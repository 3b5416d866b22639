package graph

// What is known at the head of a loop stays true only if no round undoes it, but the builder comes to
// the head before it has seen a round. So it assumes that the loop does no more than it did in the
// previous attempt to build the graph, which in the first attempt is nothing. If the loop turns out to
// make a call or a store beyond that, the attempt is stale, and Build makes another.

import (
	"slices"

	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
)

// loop belongs to a span that a later one jumps to.
type loop struct {
	reads, writes map[int]bool // locals
	body          []*span
	tangled       bool    // it has another way in
	rounds        float32 // for each time that it is entered

	effects *effects
	first   int32 // the ID of the first value made inside it
	head    *ssa.Block
	entry   state         // at the head
	carried []*expression // the loads in entry whose results are phis
}

// effects are what a loop does, in the methods that it inlines too.
type effects struct {
	calls  bool
	stores []ssa.Operation
}

// loopKey names a loop across attempts.
type loopKey struct {
	scope *scopeKey
	index int
}

// A scopeKey names an inlined call across attempts. It has the keys of the calls inside it.
type scopeKey map[inlinedCall]*scopeKey

type inlinedCall struct {
	index  int
	method *vm.Method
}

func (k *scopeKey) inner(call inlinedCall) *scopeKey {
	if *k == nil {
		*k = scopeKey{}
	}
	if (*k)[call] == nil {
		(*k)[call] = new(scopeKey)
	}
	return (*k)[call]
}

func newLoop(code *bytecode.Code, head *span, body []*span) *loop {
	l := &loop{reads: map[int]bool{}, writes: map[int]bool{}, body: body, tangled: body[0] != head}
	for _, s := range body {
		for _, in := range code.Instrs[s.first : s.last+1] {
			if in.Op >= bytecode.Iload && in.Op <= bytecode.Aload {
				l.reads[int(in.A)] = true
			} else if in.Op >= bytecode.Istore && in.Op <= bytecode.Astore || in.Op == bytecode.Iinc {
				l.writes[int(in.A)] = true
			}
		}
	}
	return l
}

// loopsAround lists the loops that a span of the current scope lies in, with those around the scope.
func (b *builder) loopsAround(s *span) []*loop {
	loops := slices.Clip(b.scope.outerLoops)
	for _, l := range b.scope.loops {
		if _, found := slices.BinarySearchFunc(l.body, s, func(x, y *span) int { return x.rank - y.rank }); found {
			loops = append(loops, l)
		}
	}
	return loops
}

// noteCall tells the loops around the current instruction that it makes a call.
func (b *builder) noteCall() {
	for _, l := range b.loops {
		b.stale = b.stale || !l.effects.calls
		l.effects.calls = true
	}
}

// noteStore tells those loops of a store. One to an object made inside a loop changes nothing that
// was known before it.
func (b *builder) noteStore(o ssa.Operation, object *ssa.Value) {
	for _, l := range b.loops {
		isLocal := object != nil && object.Op == ssa.New && object.ID >= l.first
		if !isLocal && !l.effects.calls && !slices.Contains(l.effects.stores, o) {
			l.effects.stores = append(l.effects.stores, o)
			b.stale = true
		}
	}
}

// enterLoop ends the current path at the head of a loop, and goes on from there.
func (b *builder) enterLoop(s *span) {
	l, key := s.loop, loopKey{b.scope.key, s.first}
	if b.effects[key] == nil {
		b.effects[key] = &effects{}
	}
	l.effects = b.effects[key]
	l.effects.calls = l.effects.calls || l.tangled || b.isLastAttempt
	b.scope.loops = append(b.scope.loops, l)

	l.head = b.newBlock(min(b.frequency*l.rounds, greatestFrequency))
	l.head.IsLoopHead = true
	l.first = int32(b.Size())
	l.entry = state{slots: slices.Clone(b.slots), frequency: l.head.Frequency}
	if l.effects.calls {
		l.leaveSlotsToFrame()
	} else {
		b.carryExpressions(l)
	}
	b.carrySlots(s)
	b.feedLoop(l)
	if !l.effects.calls && !b.ForStepper {
		b.offerHoisting(l, ssa.ForInvariants, profile.Invariants, HoistedCheck)
		b.offerHoisting(l, ssa.ForRanges, profile.Ranges, HoistedRange)
	}
	ssa.Connect(b.suspend().block, l.head)
	b.resume(arrival{l.head, l.entry.clone()})
}

// leaveSlotsToFrame is for a loop with a call, which no value survives.
func (l *loop) leaveSlotsToFrame() {
	for n := range l.entry.slots {
		entry := &l.entry.slots[n]
		if entry.value != nil && entry.value.Op != ssa.Const || l.tangled {
			entry.value = nil
		}
		entry.stored = true
		entry.young = false
		if l.tangled {
			entry.facts = facts{}
		}
	}
}

func (b *builder) newPhi(l *loop, typ ssa.Type) *ssa.Value {
	phi := b.NewValue(l.head, ssa.Operation{Op: ssa.Phi, Type: typ})
	phi.Pos = b.pos
	return phi
}

// carryExpressions keeps what the loop's stores leave true. A field that it writes gets a phi, so
// that each round takes the value from the round before without a load.
func (b *builder) carryExpressions(l *loop) {
	for _, e := range b.known {
		switch {
		case !slices.ContainsFunc(l.effects.stores, e.MayAlias):
			l.entry.known = append(l.entry.known, e)
		case e.Place == ssa.InObject || e.Place == ssa.InSpace:
			carried := &expression{Operation: e.Operation, x: e.x, result: holding(b.newPhi(l, e.Type))}
			l.carried = append(l.carried, carried)
			l.entry.known = append(l.entry.known, carried)
		}
	}
}

// carrySlots gives a phi to each slot of the current frame that may change from round to round.
func (b *builder) carrySlots(s *span) {
	l, layout := s.loop, b.scope.method.Layout
	vary := func(n int, written bool) {
		entry := &l.entry.slots[n]
		if entry.typ == ssa.Void {
			return
		}
		entry.value = b.newPhi(l, entry.typ)
		if written {
			entry.stored = false
			entry.facts = facts{}
		}
	}
	locals, stack := b.scope.method.Flow().At(s.first)
	for local, kind := range locals {
		n := b.number(layout.Local(local))
		switch {
		case typeOfKind(kind) == ssa.Void:
			l.entry.slots[n] = slot{}
		case l.writes[local]:
			vary(n, true)
		case !l.reads[local] || l.entry.slots[n].value != nil:
		case l.effects.calls:
			vary(n, false)
		default:
			l.entry.slots[n].value = b.load(n).value
		}
	}
	for i, kind := range stack {
		if n := b.number(layout.Operand(i)); typeOfKind(kind) == ssa.Void {
			l.entry.slots[n] = slot{}
		} else {
			vary(n, true)
		}
	}
}

func (b *builder) offerHoisting(l *loop, purpose int64, guess profile.Guess, reason Reason) {
	if !b.scope.profile.HasFailed(b.index, guess) {
		l.head.Preheaders = append(l.head.Preheaders, b.checked(ssa.Operation{Op: ssa.Preheader, Aux: purpose}, reason))
	}
}

// feedLoop makes the current path fit the head of a loop, and gives its values to the phis.
func (b *builder) feedLoop(l *loop) {
	b.cut(len(l.entry.slots))
	for n, entry := range l.entry.slots {
		if entry.stored && entry.typ != ssa.Void {
			b.store(n)
		}
		if entry.value != nil && entry.value.Block == l.head {
			entry.value.Args = append(entry.value.Args, b.load(n).value)
		}
	}
	for _, e := range l.carried {
		phi := e.result.value
		phi.Args = append(phi.Args, b.read(e.Operation, e.x, nil, facts{}).value)
	}
}

// closeLoop ends the current path at the head of a loop.
func (b *builder) closeLoop(l *loop) {
	b.feedLoop(l)
	ssa.Connect(b.suspend().block, l.head)
}
