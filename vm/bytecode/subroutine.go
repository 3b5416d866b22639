package bytecode

// Compilers before Java 6 made a finally block a subroutine: jsr calls it and ret returns. Its locals then
// hold different kinds of value for different callers, and no one map describes its frame. Inlining gives
// each call a copy of the subroutine, after which jsr and ret are plain jumps.
//
// A subroutine has no marked end. Its body is all that its entry reaches, through handlers too, stepping
// over nested calls. But break, continue and exceptions leave a subroutine without ret, for code that a
// caller's body also holds. Such an instruction belongs to the outermost caller that reaches it, and a jump
// there goes to that caller's copy, which is why inlining ends even when the call is in a loop.
//
// Which call a ret returns from is judged here from the local that it names. The verifier checks the
// judgement: a return address has its destination as part of its type.

import (
	"errors"
	"fmt"
	"slices"
)

// MaxInstrs is the most instructions, and the most handlers, that a method may have after inlining.
const MaxInstrs = 65535

// maxInliningSteps bounds the time that inlining takes.
const maxInliningSteps = 1 << 26

var errInliningTooLarge = fmt.Errorf("the subroutines are too large to inline (the limit is %d instructions)", MaxInstrs)

// activation is the copy of a subroutine made for one call, or the method's own body.
type activation struct {
	caller  *activation
	entry   int // as an index into the original instructions, like call and owned
	call    int
	owned   []int       // ascending
	placed  map[int]int // from owned instructions to their copies
	callees map[int]*activation
}

// find returns the copy of an instruction that a is to use, and the activation that owns it.
func (a *activation) find(original int) (int, *activation) {
	for ; a != nil; a = a.caller {
		if index, ok := a.placed[original]; ok {
			return index, a
		}
	}
	return 0, nil
}

func (a *activation) target(original int) int {
	index, _ := a.find(original)
	return index
}

type inliner struct {
	from        *Code
	to          Code
	activations []*activation
	steps       int
}

func (d *decoder) inlineSubroutines() error {
	n := inliner{from: d.Code, to: Code{MaxStack: d.MaxStack, MaxLocals: d.MaxLocals}, activations: []*activation{{}}}
	for i := 0; i < len(n.activations); i++ {
		a := n.activations[i]
		if at, err := n.place(a); err != nil {
			return fault(d.class, d.method, int(d.Instrs[at].BCI), err)
		}
	}
	for _, a := range n.activations {
		if at, err := n.link(a); err != nil {
			return fault(d.class, d.method, int(d.Instrs[at].BCI), err)
		}
	}
	*d.Code, d.steps = n.to, 4*n.steps+stepsPerCopy*len(n.to.Instrs)
	return nil
}

// claim collects the instructions that a reaches and no caller owns.
func (n *inliner) claim(a *activation) error {
	depth := 1
	for outer := a.caller; outer != nil; outer = outer.caller {
		if outer.entry == a.entry && outer.caller != nil {
			return errors.New("a subroutine calls itself")
		}
		depth++
	}
	a.placed = map[int]int{}
	visit := func(i int) {
		n.steps += depth
		if _, owner := a.find(i); owner == nil && i < len(n.from.Instrs) {
			a.placed[i] = 0
			a.owned = append(a.owned, i)
		}
	}
	visit(a.entry)
	for next := 0; next < len(a.owned); next++ {
		i := a.owned[next]
		in := n.from.Instrs[i]
		if in.Op != Jsr && in.Op != Ret {
			n.from.Jumps(in, visit)
		}
		if in.Op.FallsThrough() || in.Op == Jsr {
			visit(i + 1)
		}
		for _, h := range n.from.Handlers {
			if h.Covers(i) {
				visit(h.Target)
			}
		}
		n.steps += len(n.from.Handlers)
		if n.steps > maxInliningSteps {
			return errInliningTooLarge
		}
	}
	slices.Sort(a.owned)
	return nil
}

// place appends the copies of a's instructions. An error comes with the original instruction at fault.
func (n *inliner) place(a *activation) (int, error) {
	if err := n.claim(a); err != nil {
		return a.call, err
	}
	a.callees = map[int]*activation{}
	for _, i := range a.owned {
		in := n.from.Instrs[i]
		a.placed[i] = len(n.to.Instrs)
		n.to.Instrs = append(n.to.Instrs, in)
		if in.Op == Jsr {
			a.callees[i] = &activation{caller: a, entry: int(in.A), call: i}
			n.activations = append(n.activations, a.callees[i])
		}
		if !in.Op.FallsThrough() {
			continue
		}
		if next, owner := a.find(i + 1); owner == nil {
			return i, errFallsOff
		} else if owner != a {
			n.to.Instrs = append(n.to.Instrs, Instr{Op: Goto, BCI: in.BCI, Depth: -1, A: int32(next)})
		}
	}
	for _, h := range n.from.Handlers {
		first, _ := slices.BinarySearch(a.owned, h.Start)
		if end, _ := slices.BinarySearch(a.owned, h.End); first < end {
			start, last := a.placed[a.owned[first]], a.placed[a.owned[end-1]]
			n.to.Handlers = append(n.to.Handlers, Handler{start, last + 1, a.target(h.Target), h.CatchType})
		}
	}
	n.steps += len(n.from.Handlers)
	if len(n.to.Instrs) > MaxInstrs || len(n.to.Handlers) > MaxInstrs || n.steps > maxInliningSteps {
		return a.call, errInliningTooLarge
	}
	return 0, nil
}

// link points the jumps in a's copies at copies.
func (n *inliner) link(a *activation) (int, error) {
	for _, i := range a.owned {
		in := &n.to.Instrs[a.placed[i]]
		switch {
		case in.Op == Jsr:
			in.A, in.B = int32(a.callees[i].target(int(in.A))), int32(a.target(i+1))
		case in.Op == Ret:
			left := n.leftBy(a, in.B)
			if left.caller == nil {
				return i, errors.New("ret outside a subroutine")
			}
			if left.call+1 == len(n.from.Instrs) {
				return left.call, errFallsOff
			}
			in.A = int32(left.caller.target(left.call + 1))
		case in.Op.IsBranch():
			in.A = int32(a.target(int(in.A)))
		case in.Op.IsSwitch():
			s := n.from.Switches[in.A]
			s.Targets, s.Default = slices.Clone(s.Targets), a.target(s.Default)
			for k, target := range s.Targets {
				s.Targets[k] = a.target(target)
			}
			in.A = int32(len(n.to.Switches))
			n.to.Switches = append(n.to.Switches, s)
			n.steps += 16 * len(s.Targets)
			if n.steps > maxInliningSteps {
				return i, errInliningTooLarge
			}
		}
	}
	return 0, nil
}

// leftBy returns the activation that a ret in a returns from: the innermost that began by storing its
// return address in that local, or else a.
func (n *inliner) leftBy(a *activation, slot int32) *activation {
	for outer := a; outer.caller != nil; outer = outer.caller {
		if first := n.from.Instrs[outer.entry]; first.Op == Astore && first.A == slot {
			return outer
		}
	}
	return a
}
