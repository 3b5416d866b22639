package ssa

import (
	"fmt"
	"slices"
)

// passes run in this order. Constant folding, value numbering and the removal of repeated checks
// have been done as the values were made.
var passes = []struct {
	name string
	run  func(*Func)
}{
	{"phis", removeTrivialPhis},
	{"blocks", joinBlocks}, // after phis, which a block with one predecessor then lacks
	{"bounds", removeBoundsChecks},
	{"ticks", mergeTicks},  // after blocks, since it works within one
	{"vectors", vectorize}, // after bounds, which goes by the counters as they were
	{"dead code", removeDeadCode},
}

// Optimize runs the passes. With check it verifies the form before and after each, and an error
// names the pass to blame.
func (f *Func) Optimize(check bool) error {
	last := "building"
	for _, pass := range passes {
		if check {
			if err := f.Check(); err != nil {
				return fmt.Errorf("after %s: %w", last, err)
			}
		}
		pass.run(f)
		last = pass.name
	}
	if check {
		if err := f.Check(); err != nil {
			return fmt.Errorf("after %s: %w", last, err)
		}
	}
	return nil
}

func (v *Value) resolved() *Value {
	for v.replacement != nil {
		v = v.replacement
	}
	return v
}

// removeTrivialPhis replaces each phi that can only ever be one other value.
func removeTrivialPhis(f *Func) {
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			b.Phis = slices.DeleteFunc(b.Phis, func(phi *Value) bool {
				var only *Value
				for _, arg := range phi.Args {
					arg = arg.resolved()
					if arg != phi && arg != only {
						if only != nil {
							return false
						}
						only = arg
					}
				}
				phi.replacement = only
				changed = true
				return true
			})
		}
	}
	resolve := func(use **Value, _ bool) { *use = (*use).resolved() }
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			eachUse(phi.Args, nil, resolve)
		}
		for _, v := range b.Values {
			eachUse(v.Args, v.Exit, resolve)
		}
		eachUse(b.Args, b.Exit, resolve)
	}
}

// joinBlocks appends to each block the successor that nothing else leads to.
func joinBlocks(f *Func) {
	for _, b := range f.Blocks {
		for b.ID != 0 && b.Ending == Jump && len(b.Succs[0].Preds) == 1 {
			next := b.Succs[0]
			for _, v := range next.Values {
				v.Block = b
			}
			for _, succ := range next.Succs {
				succ.Preds[slices.Index(succ.Preds, next)] = b
			}
			joined := *next
			joined.ID = b.ID
			joined.Phis = b.Phis
			joined.Preds = b.Preds
			joined.IsLoopHead = b.IsLoopHead
			joined.Values = append(b.Values, next.Values...)
			joined.LoopDepth = b.LoopDepth //nolint:gocritic // b is replaced
			*b, next.ID = joined, 0
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool { return b.ID == 0 })
	for i, b := range f.Blocks {
		b.ID = i + 1
	}
}

// removeBoundsChecks drops the check of an index that a branch has found to be less than the
// length, if it also counts up from zero or more.
func removeBoundsChecks(f *Func) {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			return v.Op == Guard && v.Bounded && isNatural(v.Args[0], nil)
		})
	}
}

// isNatural proves that v is not negative, by induction over the phis in assumed.
func isNatural(v *Value, assumed []*Value) bool {
	const deepest = 4
	switch v.Op {
	case Const:
		return v.Aux >= 0
	case Add:
		return v.Bounded && isNatural(v.Args[0], assumed)
	case And:
		return v.Args[1].Op == Const && v.Args[1].Aux >= 0
	case Phi:
		if slices.Contains(assumed, v) {
			return true
		}
		return len(assumed) < deepest && !slices.ContainsFunc(v.Args, func(arg *Value) bool { return !isNatural(arg, append(assumed, v)) })
	}
	return false
}

// mergeTicks charges the ticks of a block, up to its next call, at the first of them. An exit on
// the way gives back those that it did not get to, so the count stays exact.
func mergeTicks(f *Func) {
	for _, b := range f.Blocks {
		var next *Value
		for i, v := range slices.Backward(b.Values) {
			if v.Op == Call {
				next = nil
			}
			if v.Op != Tick {
				continue
			}
			if next != nil {
				for _, between := range b.Values[i:] {
					if between == next {
						break
					}
					if between.Exit != nil {
						between.Exit.Refund += int32(next.Aux)
					}
				}
				v.Aux, next.Aux = v.Aux+next.Aux, 0
			}
			next = v
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Tick && v.Aux == 0 })
	}
}

func removeDeadCode(f *Func) {
	live := make([]bool, f.values)
	var work []*Value
	mark := func(use **Value, _ bool) {
		if v := *use; !live[v.ID] {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			if v.Op >= Store || v.Exit != nil {
				mark(&b.Values[i], false)
			}
		}
		eachUse(b.Args, b.Exit, mark)
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		eachUse(v.Args, v.Exit, mark)
	}
	dead := func(v *Value) bool { return !live[v.ID] }
	for _, b := range f.Blocks {
		b.Phis = slices.DeleteFunc(b.Phis, dead)
		b.Values = slices.DeleteFunc(b.Values, dead)
	}
}
