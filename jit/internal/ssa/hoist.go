package ssa

// What gives the same result in every round of a loop is moved in front of the loop. That includes
// guards, by speculation: a hoisted guard leaves before the loop has begun, through the exit of the
// loop's Preheader value. If that happens often, the client compiles again without the Preheader.
//
// A hoisted load may run although the test or cast that protected it would have failed. Its result
// is then garbage, which nothing uses but other hoisted values. The load must still not fault. All
// of the space can be read except its start, so each hoisted load's base is checked to lie past that.

import "slices"

// LowestBase is below every reference and record, and past the memory that cannot be read.
const LowestBase = 1 << 16

// A loop is entered only at its head, and only from its preheader.
type loop struct {
	f               *Func
	head, preheader *Block
	latches         []*Block
	blocks          []*Block // sorted
	contains        []bool   // by block ID
	hoisted         map[expression]*Value
}

// expression identifies a value that has at most two arguments.
type expression struct {
	Operation
	args [2]*Value
}

// naturalLoop returns nil unless a block is the head of a loop that has one way in.
func naturalLoop(f *Func, head *Block) *loop {
	if !head.IsLoopHead || head.dominates(head.Preds[0]) {
		return nil
	}
	l := &loop{
		f: f, head: head, preheader: head.Preds[0], latches: head.Preds[1:],
		contains: make([]bool, len(f.Blocks)+1), hoisted: map[expression]*Value{},
	}
	if !l.isInEveryRound(head) {
		return nil
	}
	var include func(b *Block)
	include = func(b *Block) {
		if l.contains[b.ID] {
			return
		}
		l.contains[b.ID] = true
		l.blocks = append(l.blocks, b)
		for _, pred := range b.Preds {
			if b != head {
				include(pred)
			}
		}
	}
	for _, latch := range l.latches {
		include(latch)
	}
	slices.SortFunc(l.blocks, func(a, b *Block) int { return a.ID - b.ID })
	return l
}

func (l *loop) isInEveryRound(b *Block) bool {
	return !slices.ContainsFunc(l.latches, func(latch *Block) bool { return !b.dominates(latch) })
}

func (l *loop) isInvariant(v *Value) bool { return v.Op == Const || !l.contains[v.Block.ID] }

// optimizeLoops goes from inner loops to outer ones, so that a value can leave several.
func optimizeLoops(f *Func) {
	f.findDominators()
	for _, head := range slices.Backward(f.Blocks) {
		l := naturalLoop(f, head)
		if l == nil {
			continue
		}
		const roundsForHoisting, roundsForRanges = 1.5, 4
		rounds := head.Frequency / l.preheader.Frequency
		if exit := l.exitFor(ForInvariants); exit != nil && rounds >= roundsForHoisting {
			l.hoistInvariants(exit)
		}
		if exit := l.exitFor(ForRanges); exit != nil && rounds >= roundsForRanges {
			l.hoistRangeChecks(exit)
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Preheader })
	}
}

// exitFor is the exit of one of the loop's Preheader values, or nil.
func (l *loop) exitFor(purpose int64) *Exit {
	for _, v := range l.head.Preheaders {
		if v.Aux == purpose {
			return v.Exit
		}
	}
	return nil
}

func (l *loop) hoistInvariants(exit *Exit) {
	const leastShare = 0.4
	writes := l.writes()
	varies := func(v *Value) bool { return !l.isInvariant(v) }
	for _, b := range l.blocks {
		if b.Frequency < leastShare*l.head.Frequency {
			continue
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			eachUse(v.Args, nil, resolve)
			if !canMove(v, writes) || slices.ContainsFunc(v.Args, varies) {
				return false
			}
			l.hoist(v, exit)
			return true
		})
	}
	l.f.resolveAll()
}

// writes lists the operations by which the loop may change memory that was there before it began.
func (l *loop) writes() (all []Operation) {
	for _, b := range l.blocks {
		for _, v := range b.Values {
			switch {
			case v.Op == Log, v.Op == Call:
				all = append(all, Operation{Alias: AnyAlias})
			case v.Op == Copy:
				all = append(all, v.Operation)
			case v.Op != Store && v.Op != Exchange, v.Place == InFrame:
			case v.Place != InSpace && v.Args[0].Op == New && !l.isInvariant(v.Args[0]):
			case !slices.Contains(all, v.Operation):
				all = append(all, v.Operation)
			}
		}
	}
	return all
}

func canMove(v *Value, writes []Operation) bool {
	switch v.Op {
	case Guard:
		return true
	case Div, Rem:
		return v.Type.IsFloat() || v.Args[1].Op == Const && v.Args[1].Aux != 0
	case Load:
		return v.Place != InFrame && v.Place != Anywhere && !slices.ContainsFunc(writes, v.MayAlias)
	default:
		return v.Op < Load && len(v.Args) <= 2
	}
}

func (l *loop) hoist(v *Value, exit *Exit) {
	switch {
	case v.Op == Guard && v.Cond == NotEqual && isConstant(v.Args[1], 0) && l.hoisted[l.baseCheck(v.Args[0])] != nil:
		return
	case v.Op == Guard:
		l.guard(v.Test, v.Args[0], v.Args[1], exit)
		return
	case v.Op == Load && v.Place != InSpace && v.Args[0].Op != New:
		l.checkBase(v.Args[0], exit)
	}
	key := expression{Operation: v.Operation}
	copy(key.args[:], v.Args)
	if same := l.hoisted[key]; same != nil {
		same.Bounded = same.Bounded && v.Bounded // which may have held on one path only
		v.replacement = same
		return
	}
	l.hoisted[key] = v
	l.preheader.adopt([]*Value{v})
}

func (l *loop) baseCheck(base *Value) expression {
	return expression{Operation{Op: Guard, Test: Test{Cond: AboveEqual}}, [2]*Value{base, l.f.Constant(Int, LowestBase)}}
}

// checkBase makes sure that a load from a base cannot fault. If the base has been checked for null,
// that check is made stricter instead.
func (l *loop) checkBase(base *Value, exit *Exit) {
	check := l.baseCheck(base)
	nullCheck := l.hoisted[expression{Operation{Op: Guard, Test: Test{Cond: NotEqual}}, [2]*Value{base, l.f.Constant(Int, 0)}}]
	if nullCheck != nil && l.hoisted[check] == nil {
		nullCheck.Operation = check.Operation
		nullCheck.Args[1] = check.args[1]
		l.hoisted[check] = nullCheck
	}
	l.guard(check.Test, base, check.args[1], exit)
}

// guard adds a Guard to the preheader, unless that has it or it cannot fail.
func (l *loop) guard(test Test, x, y *Value, exit *Exit) {
	if holds, _ := Decide(test.Cond, x, y); holds {
		return
	}
	if v := l.add(Operation{Op: Guard, Test: test}, x, y); v.Exit == nil {
		own := *exit
		own.Saves = slices.Clone(exit.Saves)
		v.Exit = &own
	}
}

// add finds or makes a value in the preheader.
func (l *loop) add(o Operation, args ...*Value) *Value {
	key := expression{Operation: o}
	copy(key.args[:], args)
	if l.hoisted[key] == nil {
		l.hoisted[key] = l.f.NewValue(l.preheader, o, args...)
		l.hoisted[key].Pos = l.preheader.Pos
	}
	return l.hoisted[key]
}
