package ssa

import (
	"fmt"
	"slices"
)

// passes run in this order. Constant folding, value numbering, the forwarding of stores to loads and
// the removal of repeated checks have been done as the values were made.
var passes = []struct {
	name string
	run  func(*Func)
}{
	{"order", (*Func).sortBlocks},
	{"phis", removeTrivialPhis},
	{"dead code", removeDeadCode},
	{"blocks", joinBlocks}, // after phis, which a block with one predecessor then lacks
	{"guards", makeGuards},
	{"bounds", removeBoundsChecks},
	{"divisions", findNaturalDividends},
	{"selects", makeSelects}, // after those two, which see through phis
	{"loops", optimizeLoops},
	{"vectors", vectorize},          // after loops, which goes by the counters as they were
	{"escapes", removeUnreadStores}, // after loops, whose exits must rebuild objects too
	{"addresses", shareAddresses},   // after vectors, which wants the arrays themselves
	{"ticks", prepayTicks},          // after vectors, which counts the ticks of a round
	{"more dead code", removeDeadCode},
	{"operands", foldLoads},
	{"layout", layOut}, // last, since the others need sorted blocks
}

// Optimize runs the passes. With check it verifies the form after each, and an error names the pass to blame.
func (f *Func) Optimize(check bool) error {
	for _, pass := range passes {
		pass.run(f)
		if !check {
			continue
		}
		if err := f.Check(); err != nil {
			return fmt.Errorf("after %s: %w", pass.name, err)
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

func resolve(use **Value, _ bool) { *use = (*use).resolved() }

// resolveAll makes every use of a value that has been replaced a use of its replacement.
func (f *Func) resolveAll() { f.eachUse(resolve) }

func (f *Func) eachUse(visit func(use **Value, byExit bool)) {
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			eachUse(phi.Args, nil, visit)
		}
		for _, v := range b.Values {
			eachUse(v.Args, v.Exit, visit)
		}
		eachUse(b.Args, b.Exit, visit)
	}
}

// removeTrivialPhis replaces each phi that can only ever be one other value.
func removeTrivialPhis(f *Func) {
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			b.Phis = slices.DeleteFunc(b.Phis, func(phi *Value) bool {
				phi.replacement = phi.onlyArgument()
				changed = changed || phi.replacement != nil
				return phi.replacement != nil
			})
		}
	}
	f.resolveAll()
}

// onlyArgument is the one value, other than itself, that a phi can have, or nil.
func (v *Value) onlyArgument() (only *Value) {
	for _, arg := range v.Args {
		arg = arg.resolved()
		if arg == v || arg == only {
			continue
		}
		if only != nil {
			return nil
		}
		only = arg
	}
	return only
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

// foldLoads marks each load that only the comparison right after it uses, as its memory operand.
func foldLoads(f *Func) {
	uses := make([]int32, f.values)
	f.eachUse(func(use **Value, _ bool) { uses[(*use).ID]++ })
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			var compared []*Value
			if i+1 < len(b.Values) && b.Values[i+1].Op == Guard {
				compared = b.Values[i+1].Args
			} else if i+1 == len(b.Values) && b.Ending == Branch {
				compared = b.Args
			}
			v.Folded = v.Op == Load && v.Type == Int && v.Width == Word32 && v.Place < InArray && uses[v.ID] == 1 && slices.Contains(compared, v)
		}
	}
}
