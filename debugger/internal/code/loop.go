package code

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// MaxNesting bounds how far an expression is followed.
const MaxNesting = 8

// A Loop is the instructions of a method from Head to Tail, which jumps back to Head.
type Loop struct {
	Method     *vm.Method
	Head, Tail int
}

// LoopsAround lists the loops that contain all the given instructions of a method, innermost first.
func LoopsAround(m *vm.Method, indexes ...int) (loops []Loop) {
	decoded := m.Decoded()
	first, last := slices.Min(indexes), slices.Max(indexes)
	for tail := len(decoded.Instrs) - 1; tail >= max(last, 0); tail-- {
		decoded.Jumps(decoded.Instrs[tail], func(head int) {
			known := slices.ContainsFunc(loops, func(l Loop) bool { return l.Head == head })
			if head <= first && !known {
				loops = append(loops, Loop{m, head, tail})
			}
		})
	}
	slices.SortFunc(loops, func(a, b Loop) int { return b.Head - a.Head })
	return loops
}

// Sites lists the loop's instructions.
func (l Loop) Sites() (sites []Site) {
	for i := l.Head; i <= l.Tail; i++ {
		sites = append(sites, Site{l.Method, i})
	}
	return sites
}

func (l Loop) contains(index int) bool { return l.Head <= index && index <= l.Tail }

// Lines returns the loop's first and last source line, which are -1 if they are unknown.
func (l Loop) Lines() (first, last int) {
	first = Site{l.Method, l.Head}.ownLine()
	last = first
	for _, at := range l.Sites() {
		first = min(first, at.ownLine())
		last = max(last, at.ownLine())
	}
	return first, last
}

// Tests lists the loop's conditional branches, and those of them that can leave it.
func (l Loop) Tests() (all, exits []Site) {
	for _, at := range l.Sites() {
		in := at.Instr()
		if !in.Op.IsBranch() || in.Op == bytecode.Goto || in.Op == bytecode.Jsr || in.Op == bytecode.Ret {
			continue
		}
		all = append(all, at)
		if l.leadsOut(int(in.A)) || l.leadsOut(at.Index+1) {
			exits = append(exits, at)
		}
	}
	return all, exits
}

// leadsOut reports whether the code from an instruction leaves the loop without a further test.
func (l Loop) leadsOut(index int) bool {
	for ; l.contains(index); index++ {
		in := Site{l.Method, index}.Instr()
		if in.Op == bytecode.Goto {
			return !l.contains(int(in.A))
		}
		if in.Op.IsBranch() || in.Op.IsSwitch() || !in.Op.FallsThrough() {
			return in.Op.IsReturn() || in.Op == bytecode.Athrow
		}
	}
	return true
}

// Exit is what a loop's exit tests depend on.
type Exit struct {
	// Flags are the reads of fields that the loop itself does not write, directly or through a getter.
	Flags []Site
	// Atomic says that a test reads an atomic variable, and Clock that one reads the time.
	Atomic, Clock bool
	// Counters are the local variables that the loop counts with and tests against a bound.
	Counters []int
	// Other says that a test depends on anything else, such as the result of a call.
	Other bool
}

// OnlyFromOutside reports whether nothing that the loop itself does can end it.
func (e Exit) OnlyFromOutside() bool { return !e.Clock && !e.Other && e.Counters == nil }

// Exit finds out what can end the loop.
func (l Loop) Exit() (e Exit) {
	_, exits := l.Tests()
	for _, test := range exits {
		op := test.Instr().Op
		isBound := op >= bytecode.Iflt && op <= bytecode.Ifle || op >= bytecode.IfIcmplt && op <= bytecode.IfIcmple
		l.addOperands(&e, test, isBound, 0)
	}
	return e
}

func (l Loop) addOperands(e *Exit, user Site, isBound bool, nesting int) {
	for n := range user.Pops() {
		at, ok := user.Operand(n)
		if !ok || nesting == MaxNesting {
			e.Other = true
			return
		}
		l.addInput(e, at, isBound, nesting+1)
	}
}

func (l Loop) addInput(e *Exit, at Site, isBound bool, nesting int) {
	in := at.Instr()
	switch {
	case IsLoad(in.Op) && isBound && l.counts(in.A):
		e.Counters = append(e.Counters, int(in.A))
	case IsLoad(in.Op):
		l.addLocal(e, in.A, nesting)
	case IsFieldRead(in.Op):
		l.addField(e, at)
		l.addOperands(e, at, false, nesting)
	case at.Calls("currentThread", "isInterrupted", "interrupted"):
	case at.Calls("nanoTime", "currentTimeMillis", "now"):
		e.Clock = true
	case at.IsQuery() && strings.HasPrefix(at.Member().Class, "java/util/concurrent/atomic/") && at.Calls("get"):
		e.Atomic = true
		e.Other = e.Other || slices.ContainsFunc(l.Sites(), Site.ChangesAtomic)
	case at.IsCall():
		if read, ok := Getter(at.Callee()); ok && !read.Method.Class.IsJDK() {
			l.addField(e, read)
		} else {
			e.Other = true
		}
		l.addOperands(e, at, false, nesting)
	default:
		e.Other = e.Other || IsArrayLoad(in.Op)
		l.addOperands(e, at, isBound, nesting)
	}
}

// addLocal follows a variable to the expressions that the loop stores in it.
func (l Loop) addLocal(e *Exit, slot int32, nesting int) {
	for _, at := range l.Sites() {
		in := at.Instr()
		switch {
		case !IsStore(in.Op) || in.A != slot:
		case in.Op == bytecode.Iinc || nesting > MaxNesting/2:
			e.Other = true
		default:
			l.addOperands(e, at, false, nesting)
		}
	}
}

func (l Loop) addField(e *Exit, read Site) {
	writesIt := func(at Site) bool { return IsFieldWrite(at.Instr().Op) && at.Member().Name == read.Member().Name }
	if slices.ContainsFunc(l.Sites(), writesIt) {
		e.Other = true
		return
	}
	e.Flags = append(e.Flags, read)
}

// counts reports whether the loop stores a sum or a difference in a local variable.
func (l Loop) counts(slot int32) bool {
	return slices.ContainsFunc(l.Sites(), func(at Site) bool {
		in := at.Instr()
		if !IsStore(in.Op) || in.A != slot || in.Op == bytecode.Iinc {
			return in.Op == bytecode.Iinc && in.A == slot
		}
		sum, ok := at.Operand(0)
		return ok && sum.Instr().Op >= bytecode.Iadd && sum.Instr().Op <= bytecode.Dsub
	})
}

// ChangesAtomic reports whether the site calls a method that writes an atomic variable.
func (s Site) ChangesAtomic() bool { return s.IsCall() && ChangesAtomic(s.Member()) }

// ChangesAtomic reports whether a method writes an atomic variable.
func ChangesAtomic(method classfile.MemberRef) bool {
	name := method.Name
	return strings.HasPrefix(method.Class, "java/util/concurrent/atomic/") && (strings.Contains(name, "And") || strings.HasPrefix(name, "set") || name == "lazySet")
}

// OnlyWaits reports whether the loop calls nothing but its tests and the methods that pause a thread.
func (l Loop) OnlyWaits() bool {
	_, exits := l.Tests()
	return !slices.ContainsFunc(l.Sites(), func(at Site) bool {
		feedsTest := slices.ContainsFunc(exits, func(test Site) bool { return test.Index > at.Index && test.Line() == at.Line() })
		return at.IsCall() && !feedsTest && !at.Calls("sleep", "parkNanos", "yield", "onSpinWait", "currentThread", "interrupt")
	})
}

// MustEnd reports whether the loop counts an int up by one to a bound that it does not change.
func (l Loop) MustEnd() bool {
	decoded := l.Method.Decoded()
	body := decoded.Instrs[l.Head : l.Tail+1]
	test := slices.IndexFunc(body, func(in bytecode.Instr) bool { return in.Op.IsBranch() })
	if test < 2 || len(body) < 5 || body[0].Op != bytecode.Iload || body[test].Op != bytecode.IfIcmpge || l.contains(int(body[test].A)) {
		return false
	}
	step := body[len(body)-2]
	if step.Op != bytecode.Iinc || step.A != body[0].A || step.B != 1 {
		return false
	}
	fixed := map[int32]bool{}
	for _, in := range body[:test] {
		switch in.Op {
		case bytecode.Iload, bytecode.Aload:
			fixed[in.A] = true
		case bytecode.Sipush, bytecode.Ldc, bytecode.Arraylength:
		default:
			return false
		}
	}
	return !slices.ContainsFunc(body[:len(body)-2], func(in bytecode.Instr) (skipsStep bool) {
		decoded.Jumps(in, func(target int) { skipsStep = skipsStep || target == l.Head || target == l.Tail })
		return skipsStep || IsStore(in.Op) && fixed[in.A]
	})
}
