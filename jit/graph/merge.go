package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
)

// arrival is a path that has come to a join. Its block has no ending yet.
type arrival struct {
	block *ssa.Block
	state
}

// suspend ends the current path for now.
func (b *builder) suspend() arrival {
	a := arrival{b.block, b.state}
	b.block = nil
	b.state = state{}
	return a
}

func (b *builder) resume(a arrival) {
	b.block = a.block
	b.state = a.state
	b.Place(b.block)
}

func (b *builder) newBlock() *ssa.Block { return &ssa.Block{LoopDepth: b.depth, Pos: b.pos} }

// on adds to a suspended path.
func (b *builder) on(a *arrival, add func()) {
	b.block = a.block
	b.state = a.state
	add()
	*a = b.suspend()
}

// join goes on from where some paths meet, with the first n slots.
func (b *builder) join(paths []arrival, n int) {
	for i := range paths {
		paths[i].cut(n)
	}
	if len(paths) == 1 {
		b.resume(paths[0])
		return
	}
	block, merged := b.newBlock(), state{slots: make([]slot, n), known: slices.Clone(paths[0].known)}
	for i := range merged.slots {
		merged.slots[i] = b.joinSlot(block, paths, i)
	}
	for _, path := range paths {
		b.Place(path.block)
		ssa.Connect(path.block, block)
		merged.known = slices.DeleteFunc(merged.known, func(e expression) bool { return !slices.Contains(path.known, e) })
	}
	b.resume(arrival{block, merged})
}

func (b *builder) joinSlot(block *ssa.Block, paths []arrival, n int) slot {
	joined, same, loaded := paths[0].slots[n], true, true
	for _, path := range paths {
		s := path.slots[n]
		if s.typ != joined.typ || s.typ == ssa.Void {
			return slot{}
		}
		same = same && s.value == joined.value
		loaded = loaded && s.value != nil
		joined.stored = joined.stored && s.stored
		joined.nonNull = joined.nonNull && s.nonNull
		joined.young = joined.young && s.young
		if s.class != joined.class {
			joined.class = nil
		}
		if s.likely != joined.likely {
			joined.likely = 0
		}
	}
	switch {
	case same:
	case joined.stored && !loaded:
		joined.value = nil
	case !loaded && n < b.number(b.scope.method.Record().ArgBytes):
		// A caller's slot will not be wanted soon: better one store than a load and a register.
		for i := range paths {
			b.on(&paths[i], func() { b.store(n) })
		}
		joined.value = nil
		joined.stored = true
	default:
		joined.value = b.NewValue(block, ssa.Operation{Op: ssa.Phi, Type: joined.typ})
		joined.value.Pos = b.pos
		for i := range paths {
			b.on(&paths[i], func() { joined.value.Args = append(joined.value.Args, b.load(n).value) })
		}
	}
	return joined
}

// enterLoop gives a phi to each local that the loop uses. If it may call, all else is left to the
// frame, so that no other value crosses the head.
func (b *builder) enterLoop(s *span) {
	l, layout := s.loop, b.scope.method.Layout
	l.head = b.newBlock()
	l.head.IsLoopHead = true
	l.entry = state{slots: slices.Clone(b.slots)}
	keeps := !l.calls && !l.tangled
	for n := range l.entry.slots {
		entry := &l.entry.slots[n]
		entry.young = false
		if !keeps {
			entry.value = nil
			entry.stored = true
		}
		if l.tangled {
			entry.facts = facts{}
		}
	}
	if keeps {
		l.entry.known = slices.DeleteFunc(slices.Clone(b.known), func(e expression) bool { return e.mutable })
	}
	vary := func(n int, written bool) {
		if entry := &l.entry.slots[n]; entry.typ != ssa.Void {
			entry.value = b.NewValue(l.head, ssa.Operation{Op: ssa.Phi, Type: entry.typ})
			entry.value.Pos = b.pos
			if written {
				entry.stored = false
				entry.facts = facts{}
			}
		}
	}
	locals, stack := b.scope.method.Flow().At(s.first)
	for local, kind := range locals {
		if n := b.number(layout.Local(local)); typeOfKind(kind) == ssa.Void {
			l.entry.slots[n] = slot{}
		} else if keeps && l.reads[local] && !l.writes[local] {
			l.entry.slots[n].value = b.load(n).value
		} else if l.reads[local] || l.writes[local] {
			vary(n, l.writes[local])
		}
	}
	for i, kind := range stack {
		if n := b.number(layout.Operand(i)); typeOfKind(kind) == ssa.Void {
			l.entry.slots[n] = slot{}
		} else {
			vary(n, true)
		}
	}
	b.closeLoop(l)
	b.resume(arrival{l.head, l.entry.clone()})
}

// closeLoop ends the current path at the head of a loop.
func (b *builder) closeLoop(l *loop) {
	b.cut(len(l.entry.slots))
	for n, entry := range l.entry.slots {
		if entry.stored && entry.typ != ssa.Void {
			b.store(n)
		}
		if entry.value != nil && entry.value.Block == l.head {
			entry.value.Args = append(entry.value.Args, b.load(n).value)
		}
	}
	b.Place(b.block)
	ssa.Connect(b.suspend().block, l.head)
}
