package ssa

// The loops that search, compare, fill, convert, hash and combine arrays are found by their shape, so the JDK's
// string methods need no list that follows its releases, and a program's own loops gain as much.
//
// Such a loop stays as it is. At the end of a round, it works out how many more would certainly take
// the same path and fit in the thread's turn, does those at once with vector instructions, and charges
// their ticks. Whatever ends the loop or throws is left to an ordinary round. So results, exceptions
// and schedules are those of the bytecode, and a breakpoint in the loop merely changes its shape.
//
// Having just been round, the loop knows that every check which cannot change holds, and has the
// length of each array at hand.

import (
	"math"
	"math/bits"
	"slices"
)

// HashMultiplier is the one that Java specifies for the hashes of strings and arrays.
const HashMultiplier = 31

// A straightLoop has only one path from its head round to its head.
type straightLoop struct {
	f           *Func
	head, latch *Block
	blocks      []*Block

	ticks   int64
	limits  []limit
	search  *bulk
	effect  *bulk    // a store, or the hash
	hash    *Value   // its phi
	mapping *Mapping // of an effect that is a Map
}

// A limit lets a loop go round bound - counter - margin more times.
type limit struct {
	counter, bound *Value
	margin         int64
}

// A bulk is a vector operation, with its arguments but for the count.
type bulk struct {
	Operation
	args []*Value
}

// A lane is the element that each round takes from an array, next to that of the round before.
type lane struct {
	load   *Value
	signed bool
}

func vectorize(f *Func) {
	for _, head := range f.Blocks {
		if l := findStraightLoop(f, head); l != nil && l.understand() {
			l.skipAhead()
		}
	}
}

func findStraightLoop(f *Func, head *Block) *straightLoop {
	if !head.IsLoopHead || len(head.Preds) != 2 {
		return nil
	}
	l := &straightLoop{f: f, head: head, latch: head.Preds[1]}
	for b := l.latch; b != head; b = b.Preds[0] {
		l.blocks = append(l.blocks, b)
		if len(b.Preds) != 1 {
			return nil
		}
	}
	l.blocks = append(l.blocks, head)
	return l
}

// understand reports whether all that a round does can be done for many at once, and is worth it.
func (l *straightLoop) understand() bool {
	const mostValues = 64
	size := 0
	for _, b := range l.blocks {
		size += len(b.Values)
	}
	if size > mostValues {
		return false
	}
	for _, b := range l.blocks {
		if slices.ContainsFunc(b.Values, func(v *Value) bool { return !l.takeValue(v) }) || !l.takeEnding(b) {
			return false
		}
	}
	for _, phi := range l.head.Phis {
		if !l.isCounter(phi) && !l.takeHash(phi) {
			return false
		}
	}
	// Arrays whose elements differ in size are not the same array.
	mayOverlap := l.search != nil && l.effect != nil && l.hash == nil && l.search.Width.Shift() == l.effect.Width.Shift()
	return len(l.limits) > 0 && (l.search != nil || l.effect != nil) && !mayOverlap
}

func (l *straightLoop) takeValue(v *Value) bool {
	switch v.Op {
	case Tick:
		l.ticks += v.Aux
		return true
	case Guard:
		return l.takeCondition(v.Cond, v.Args[0], v.Args[1])
	case Store:
		return l.takeStore(v)
	default:
		return v.Op <= Load
	}
}

func (l *straightLoop) takeEnding(b *Block) bool {
	if b.Ending != Branch {
		return b.Ending == Jump
	}
	if slices.Contains(l.blocks, b.Succs[0]) {
		return l.takeCondition(b.Cond, b.Args[0], b.Args[1])
	}
	return l.takeCondition(b.Cond.Not(), b.Args[0], b.Args[1])
}

// isFixed reports whether a value is the same in every round. The loop stores only to arrays.
func (l *straightLoop) isFixed(v *Value) bool {
	const deepest = 6
	var fixed func(v *Value, depth int) bool
	fixed = func(v *Value, depth int) bool {
		if !slices.Contains(l.blocks, v.Block) {
			return true
		}
		return depth < deepest && v.Op > Phi && (v.Op < Load || v.Op == Load && v.Place < InArray) &&
			!slices.ContainsFunc(v.Args, func(arg *Value) bool { return !fixed(arg, depth+1) })
	}
	return fixed(v, 0)
}

func isConstant(v *Value, k int64) bool { return v.Op == Const && v.Aux == k }

// isCounter reports whether an Int grows by one in each round.
func (l *straightLoop) isCounter(v *Value) bool {
	switch {
	case v.Type != Int:
		return false
	case v.Op == Phi:
		next := v.Args[len(v.Args)-1]
		return v.Block == l.head && next.Op == Add && next.Args[0] == v && isConstant(next.Args[1], 1)
	case v.Op == Add && l.isFixed(v.Args[0]):
		return l.isCounter(v.Args[1])
	}
	return (v.Op == Add || v.Op == Sub) && l.isFixed(v.Args[1]) && l.isCounter(v.Args[0])
}

func (l *straightLoop) isNextElement(v *Value) bool {
	return v.Place == InArray && l.isFixed(v.Args[0]) && l.isCounter(v.Args[1])
}

// laneOf sees through the ways in which Java takes the sign off a byte.
func (l *straightLoop) laneOf(v *Value) (lane, bool) {
	switch {
	case v.Op == Load:
		return lane{v, v.Width != Char}, v.Type == Int && l.isNextElement(v)
	case v.Op == And && isConstant(v.Args[1], math.MaxUint8):
		inner, ok := l.laneOf(v.Args[0])
		return lane{inner.load, false}, ok && inner.load.Width == Byte
	case v.Op == Narrow && v.Width == Char:
		inner, ok := l.laneOf(v.Args[0])
		return inner, ok && !inner.signed
	}
	return lane{}, false
}

// takeCondition takes in a relation that holds in each round that is completed.
func (l *straightLoop) takeCondition(c Cond, x, y *Value) bool {
	switch {
	case l.isFixed(x) && l.isFixed(y):
		return true
	case x.Type != Int:
		return false
	case l.isFixed(x) && c < Below:
		x, y = y, x
		c = c.Swapped()
	}
	if !l.isCounter(x) || !l.isFixed(y) {
		return l.takeSearch(c, x, y)
	}
	switch c {
	case Less, Below, NotEqual:
		l.limits = append(l.limits, limit{x, y, 1})
	case LessEqual:
		l.limits = append(l.limits, limit{x, y, 0})
	case Greater, GreaterEqual:
		l.limits = append(l.limits, limit{x, l.f.Constant(Int, math.MaxInt32), 0})
	default:
		return false
	}
	return true
}

func (l *straightLoop) takeSearch(c Cond, x, y *Value) bool {
	element, ok := l.laneOf(x)
	if !ok || l.search != nil {
		return false
	}
	s := &bulk{Operation{Op: Search, Type: Int, Test: Test{Cond: c}, Width: element.load.Width}, slices.Clone(element.load.Args)}
	isChar := s.Width == Char && y.Op == Const && y.Aux >= 0 && y.Aux <= math.MaxInt16
	other, isLane := l.laneOf(y)
	switch {
	case c == Equal && isLane && other.load.Width == s.Width && other.signed == element.signed:
		s.args = append(s.args, other.load.Args...)
	case c == NotEqual && l.isFixed(y):
		s.args = append(s.args, y)
	case c == GreaterEqual && isConstant(y, 0) && s.Width == Byte:
	case c == Less && isChar:
		s.Aux = y.Aux
	case c == LessEqual && isChar:
		s.Cond = Less
		s.Aux = y.Aux + 1
	default:
		return false
	}
	l.search = s
	return true
}

func (l *straightLoop) takeStore(v *Value) bool {
	if l.effect != nil || v.Width == Barriered || !l.isNextElement(v) {
		return false
	}
	value := v.Args[2]
	if l.isFixed(value) {
		l.effect = &bulk{Operation{Op: Fill, Width: v.Width}, v.Args}
		return true
	}
	if value.Op == Narrow && value.Width.Shift() == v.Width.Shift() {
		value = value.Args[0]
	}
	from, ok := l.laneOf(value)
	if !ok || from.signed || from.load.Width.Shift()+v.Width.Shift() != 1 {
		return l.takeMapping(v)
	}
	l.effect = &bulk{Operation{Op: Recode, Width: v.Width}, slices.Concat(v.Args[:2], from.load.Args)}
	return true
}

func (l *straightLoop) takeHash(phi *Value) bool {
	next := phi.Args[1]
	if next.Op != Add || l.effect != nil {
		return false
	}
	product := next.Args[0]
	element, ok := l.laneOf(next.Args[1])
	if !ok || element.load.Width != Byte || product.Op != Mul || product.Args[0] != phi || !isConstant(product.Args[1], HashMultiplier) {
		return false
	}
	l.hash = phi
	l.effect = &bulk{Operation{Op: Hash, Type: Int}, append(slices.Clone(element.load.Args), next)}
	if element.signed {
		l.effect.Aux = 1
	}
	return true
}

func (l *straightLoop) skipAhead() {
	add := func(o Operation, args ...*Value) *Value {
		v := l.f.NewValue(l.latch, o, args...)
		v.Pos = l.latch.Pos
		return v
	}
	arithmetic := func(op Op, x, y *Value) *Value {
		same, o, x, y := l.f.Fold(Operation{Op: op, Type: Int}, x, y)
		if same != nil {
			return same
		}
		return add(o, x, y)
	}
	var limits []*Value
	for _, each := range l.limits {
		limits = append(limits, arithmetic(Sub, arithmetic(Sub, each.bound, each.counter), l.f.Constant(Int, each.margin)))
	}
	count := add(Operation{Op: Rounds, Type: Int, Aux: int64(bits.Len64(uint64(l.ticks - 1)))}, limits...)
	if l.search != nil {
		count = add(l.search.Operation, slices.Concat([]*Value{count}, l.search.args)...)
	}
	var result *Value
	if l.effect != nil {
		result = add(l.effect.Operation, slices.Concat([]*Value{count}, l.effect.args)...)
	}
	if l.mapping != nil {
		result.Mapping = l.mapping
		count = result
	}
	add(Operation{Op: Spend}, arithmetic(Mul, count, l.f.Constant(Int, l.ticks)))
	for _, phi := range l.head.Phis {
		if phi == l.hash {
			phi.Args[1] = result
		} else {
			phi.Args[1] = arithmetic(Add, phi.Args[1], count)
		}
	}
}
