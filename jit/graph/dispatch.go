package graph

// A virtual call is bound in the first of these ways that applies:
//
//  1. The receiver's class is known.
//  2. The call has met one class, which is checked.
//  3. The call has selected a few methods, and some can be inlined. Each gets a path of its own,
//     chosen by the receiver's class, or by the selected method if several classes share it.
//  4. It stays a call through the class's table, perhaps after paths for its commonest methods.

import (
	"cmp"
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A candidate is a method that a virtual call is likely to select.
type candidate struct {
	method *vm.Method
	class  *vm.Class // the one class that selects it here, or nil if there are several
	share  float32   // of the calls
}

// dispatch makes a call that selects by the class of its first operand.
func (b *builder) dispatch(c call, resolved target) []arrival {
	receiver := b.operand(0)
	if resolved.method == nil {
		return b.call(c, target{value: b.lookUp(b.classOf(receiver), resolved.value)})
	}
	if receiver.class == nil && receiver.likely != heap.Null && b.mayGuess() {
		if class := b.machine.ClassOf(receiver.likely); class.Selected(resolved.method) != nil {
			b.guessClass(&receiver, class, Mispredicted)
		}
	}
	if receiver.class != nil {
		if m := receiver.class.Selected(resolved.method); m != nil {
			return b.call(c, b.certain(m))
		}
	}
	candidates, isComplete := b.candidates(receiver, resolved.method)
	var paths []arrival
	left := float32(1)
	for i, each := range candidates {
		x, y := b.candidateTest(receiver, resolved, each)
		var others arrival
		switch {
		case !isComplete || i < len(candidates)-1:
			others = b.split(ssa.Test{Cond: ssa.Equal}, x, y, min(each.share/left, 0.99))
			left = max(left-each.share, 0.01)
		case each.class != nil:
			b.guard(ssa.Equal, x, y, NewClass)
		default:
			b.guard(ssa.Equal, x, y, Mispredicted)
		}
		if each.class != nil {
			refined := receiver
			b.refine(&refined, func(f *facts) { f.class = each.class })
		}
		paths = append(paths, b.call(c, b.certain(each.method))...)
		b.resume(others)
	}
	if isComplete {
		return paths
	}
	b.refuse(resolved.method, "it has several targets")
	selected := b.selection(receiver, resolved)
	if b.instr.Real == interp.InvokeVirtual {
		b.guard(ssa.NotEqual, selected, constant(b, 0), Rare) // the table is filled on first use
	}
	return append(paths, b.call(c, target{value: selected})...)
}

// selection is the method that the receiver's class has for the call.
func (b *builder) selection(receiver slot, resolved target) *ssa.Value {
	if b.instr.Real == interp.InvokeVirtual {
		return b.fixed(ssa.InRecord, b.classOf(receiver), b.instr.B)
	}
	return b.lookUp(b.classOf(receiver), resolved.value)
}

// candidateTest returns two values that are equal if a call selects a candidate.
func (b *builder) candidateTest(receiver slot, resolved target, c candidate) (x, y *ssa.Value) {
	if c.class != nil {
		return b.classOf(receiver), constant(b, c.class.Offset)
	}
	return b.selection(receiver, resolved), constant(b, c.method.Offset)
}

// candidates lists the methods that are worth a path of their own, commonest first, and reports
// whether the call may be guessed to select no other.
func (b *builder) candidates(receiver slot, resolved *vm.Method) (all []candidate, isComplete bool) {
	all, isComplete = b.seenTargets(receiver, resolved)
	isInlined := func(c candidate) bool { return b.whyNotInline(c.method, b.frequency*c.share) == "" }
	only := resolved.OnlyTarget()
	switch {
	case isComplete && len(all) == 1 && all[0].class != nil:
		return all, true
	case only != nil && b.mayGuess() && isInlined(candidate{method: only, share: 1}):
		return []candidate{{method: only, share: 1}}, true
	case isComplete && slices.ContainsFunc(all, isInlined):
		return all, true
	}
	const leastShare = 0.3
	return slices.DeleteFunc(all, func(c candidate) bool { return c.share < leastShare || !isInlined(c) }), false
}

// seenTargets lists the methods in the call's profile, and reports whether that has them all.
func (b *builder) seenTargets(receiver slot, resolved *vm.Method) (all []candidate, isComplete bool) {
	seen := b.seenClasses()
	isComplete = seen.Others == 0 && b.mayGuessClass()
	total := float32(seen.Others)
	for _, row := range seen.Rows {
		class := b.profiledClass(row.Class)
		if class == nil {
			continue
		}
		if receiver.class != nil && class != receiver.class || receiver.bound != nil && !class.IsSubtypeOf(receiver.bound) {
			continue // it came from another caller of this method
		}
		count := float32(row.Count) + 1
		total += count
		method := class.Selected(resolved)
		i := slices.IndexFunc(all, func(c candidate) bool { return c.method == method })
		switch {
		case method == nil:
			isComplete = false
		case i < 0:
			all = append(all, candidate{method, class, count})
		default:
			all[i].class = nil
			all[i].share += count
		}
	}
	for i := range all {
		all[i].share /= total
	}
	slices.SortStableFunc(all, func(x, y candidate) int { return cmp.Compare(y.share, x.share) })
	return all, isComplete && len(all) > 0
}
