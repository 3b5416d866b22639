package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A loop is the instructions from head to tail in one frame.
type loop struct {
	frame      vm.Frame
	depth      int
	head, tail int
}

// loopAround is the innermost loop of a frame that has all the given instructions.
func loopAround(n *node, depth int, suits func(loop) bool, indexes ...int) (best loop, ok bool) {
	f := n.frames[depth]
	code, tails := f.Method.Decoded(), map[int]int{}
	for i, in := range code.Instrs {
		code.Jumps(in, func(target int) {
			if target <= i {
				tails[target] = i
			}
		})
	}
	first, last := slices.Min(indexes), slices.Max(indexes)
	for head, tail := range tails {
		if head <= first && last <= tail && (!ok || head > best.head) && suits(loop{f, depth, head, tail}) {
			best, ok = loop{f, depth, head, tail}, true
		}
	}
	return best, ok
}

// programLoop is the innermost loop of the program's own that a thread is in.
func programLoop(n *node) (loop, bool) {
	for depth, f := range n.frames {
		if f.Method.IsProgram() {
			if l, ok := loopAround(n, depth, func(loop) bool { return true }, f.Index); ok {
				return l, true
			}
		}
	}
	return loop{}, false
}

// tests lists a loop's conditional branches, and those of them that can leave it.
func (l loop) tests() (all, exits []site) {
	code := l.frame.Method.Decoded().Instrs
	leaves := func(i int) bool {
		for ; i >= l.head && i <= l.tail; i++ {
			if in := code[i]; in.Op == bytecode.Goto {
				return int(in.A) < l.head || int(in.A) > l.tail
			} else if in.Op.IsBranch() || in.Op.IsSwitch() || !in.Op.FallsThrough() {
				return in.Op.IsReturn() || in.Op == bytecode.Athrow
			}
		}
		return true
	}
	for i := l.head; i <= l.tail; i++ {
		if in, at := code[i], (site{l.frame.Method, i}); in.Op.IsBranch() && in.Op != bytecode.Goto && in.Op != bytecode.Jsr && in.Op != bytecode.Ret {
			if all = append(all, at); leaves(int(in.A)) || leaves(i+1) {
				exits = append(exits, at)
			}
		}
	}
	return all, exits
}

// isCounted reports whether an exit test reads a variable that the loop increments.
func (l loop) isCounted() bool {
	_, exits := l.tests()
	for _, test := range exits {
		for n := range test.pops() {
			if at, ok := test.operand(n); ok && at.instr().Op == bytecode.Iload &&
				slices.ContainsFunc(l.frame.Method.Decoded().Instrs[l.head:l.tail], func(in bytecode.Instr) bool {
					return in.Op == bytecode.Iinc && in.A == at.instr().A
				}) {
				return true
			}
		}
	}
	return false
}

// mustEnd holds for a loop that counts an int up by one to a bound that it does not change.
func (l loop) mustEnd() bool {
	code := l.frame.Method.Decoded()
	body := code.Instrs[l.head : l.tail+1]
	test := slices.IndexFunc(body, func(in bytecode.Instr) bool { return in.Op.IsBranch() })
	if test < 2 || len(body) < 5 || body[0].Op != bytecode.Iload || body[test].Op != bytecode.IfIcmpge || int(body[test].A) <= l.tail && int(body[test].A) >= l.head ||
		body[len(body)-2].Op != bytecode.Iinc || body[len(body)-2].A != body[0].A || body[len(body)-2].B != 1 {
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
	return !slices.ContainsFunc(body[:len(body)-2], func(in bytecode.Instr) (breaks bool) {
		code.Jumps(in, func(target int) { breaks = breaks || target == l.head || target == l.tail })
		return breaks || (in.Op == bytecode.Iinc || in.Op == bytecode.Istore || in.Op == bytecode.Astore) && fixed[in.A]
	})
}

// loopNotes says where a loop is, and what its tests read.
func (g *graph) loopNotes(l loop) (notes []string) {
	m := l.frame.Method
	first, last := site{m, l.head}.line(), 0
	for i := l.head; i <= l.tail; i++ {
		first, last = min(first, site{m, i}.line()), max(last, site{m, i}.line())
	}
	where := "the loop in " + shortMethod(m)
	if first > 0 && first == last {
		where += fmt.Sprintf(" (line %d)", first)
	} else if first > 0 {
		where += fmt.Sprintf(" (lines %d to %d)", first, last)
	}
	tests, exits := l.tests()
	what := where + " has no exit test"
	if exits != nil {
		tests, what = exits, "the exit test of "+where+" reads"
	} else if tests != nil {
		what += "; its branches read"
	}
	var values []string
	for _, test := range tests {
		values = g.readBy(l.frame, test, 0, values)
	}
	if values == nil {
		what = strings.TrimSuffix(strings.TrimSuffix(what, "; its branches read"), " reads")
		what = strings.Replace(what, "the exit test of", "it is in", 1)
	}
	const mostValues = 6
	notes = []string{strings.TrimSpace(what + " " + strings.Join(values[:min(len(values), mostValues)], ", "))}
	return append(notes, g.ringNotes(l)...)
}

// readBy adds the values of the largest parts of an instruction's operands that can be evaluated.
func (g *graph) readBy(f vm.Frame, user site, nesting int, values []string) []string {
	for n := 0; n < user.pops() && nesting < maxNesting; n++ {
		at, ok := user.operand(n)
		if !ok || at.instr().Op == bytecode.Sipush {
			continue
		}
		v, known := g.evaluate(f, at, 0)
		name := at.spell(0)
		if !known || name == "" {
			values = g.readBy(f, at, nesting+1, values)
		} else if text := name + " = " + g.show(v); !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return values
}

func (g *graph) show(v inspect.Variable) string {
	const longest = 80
	in := g.options.Inspector
	text, _ := in.Text(v)
	switch object := v.Object(); {
	case g.is(object, "java/lang/String"):
		text = `"` + text + `"`
	case object != heap.Null:
		text = strings.TrimSpace(text + " " + in.Summary(object))
	}
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// ringNotes finds a loop's steps of the form x = x.next, and says so if the links form a ring.
func (g *graph) ringNotes(l loop) (notes []string) {
	m := l.frame.Method
	for i := l.head; i <= l.tail; i++ {
		get := site{m, i}
		if get.instr().Op != bytecode.Getfield || i+2 > l.tail {
			continue
		}
		load, ok := get.operand(0)
		store := site{m, i + 1}.instr()
		if store.Op == bytecode.Dup {
			store = site{m, i + 2}.instr()
		}
		if !ok || load.instr().Op != bytecode.Aload || store.Op != bytecode.Astore || store.A != load.instr().A {
			continue
		}
		if length := g.ringLength(localRef(l.frame, int(store.A)), g.fieldAt(get)); length > 0 {
			notes = append(notes, fmt.Sprintf("%s leads round a ring of %s, and never to null",
				cmp.Or(get.spell(0), inspect.UTF8(get.member().Name)), count(length, "object")))
		}
	}
	return notes
}

// ringLength follows a field by Brent's method. It is zero if that comes to an end.
func (g *graph) ringLength(object heap.Ref, link *vm.Field) int {
	for mark, length, limit := object, 1, 1; object != heap.Null; length++ {
		next, ok := g.read(link, object)
		if !ok {
			break
		}
		if object = next.Object(); object == mark {
			return length
		}
		if length == limit {
			mark, length, limit = object, 0, 2*limit
		}
	}
	return 0
}
