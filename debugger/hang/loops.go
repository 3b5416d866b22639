package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A loop is a loop that one of a thread's frames is in.
type loop struct {
	code.Loop
	frame vm.Frame
	depth int
}

// loopsAt lists the loops that a frame is in, innermost first.
func loopsAt(n *node, depth int) (loops []loop) {
	f := n.frames[depth]
	for _, l := range code.LoopsAround(f.Method, f.Index) {
		loops = append(loops, loop{l, f, depth})
	}
	return loops
}

// programLoop is the innermost loop outside the JDK that a thread is in.
func programLoop(n *node) (loop, bool) {
	for depth, f := range n.frames {
		if !f.Method.IsProgram() {
			continue
		}
		if loops := loopsAt(n, depth); loops != nil {
			return loops[0], true
		}
	}
	return loop{}, false
}

// A purpose is something that a loop does with work.
type purpose uint8

const (
	takesWork purpose = iota // from a queue or from outside
	givesWork
	runsTasks
)

func (p purpose) isServedBy(call site) bool {
	switch p {
	case takesWork:
		isTimedPoll := call.Calls("poll") && !call.IsQuery()
		return isTimedPoll || call.Calls("take", "takeFirst", "takeLast", "accept", "select", "receive", "read", "readLine") &&
			!strings.HasPrefix(call.Member().Class, "java/util/function/")
	case givesWork:
		return call.Calls("execute", "submit", "invokeAll", "supplyAsync", "runAsync", "send", "sendAsync", "connect", "openConnection") ||
			call.Calls("put", "offer", "transfer") && strings.Contains(call.Member().Class, "Queue")
	}
	return call.Calls("run") && call.Member().Descriptor == "()V"
}

type purposeKey struct {
	code.Loop
	purpose purpose
}

// has reports whether a loop makes a call for the purpose, by itself or a few calls down.
func (g *graph) has(l loop, p purpose) bool {
	return remembered(g.purposes, purposeKey{l.Loop, p}, purposeKey.isServed)
}

func (key purposeKey) isServed() bool {
	const callsDown = 4
	p := key.purpose
	seen := map[*vm.Method]bool{}
	sites := key.Sites()
	for level := 0; level <= callsDown && !slices.ContainsFunc(sites, p.isServedBy); level++ {
		calls := filter(sites, site.IsCall)
		sites = nil
		for _, call := range calls {
			if callee := call.Callee(); callee != nil && callee.IsProgram() && !seen[callee] {
				seen[callee] = true
				sites = append(sites, code.All(callee)...)
			}
		}
	}
	return slices.ContainsFunc(sites, p.isServedBy)
}

// loopNotes says where a loop is, and what its tests read.
func (g *graph) loopNotes(l loop) (notes []string) {
	m := l.frame.Method
	first, last := l.Lines()
	where := "the loop in " + shortMethod(m)
	if first > 0 && first == last {
		where += fmt.Sprintf(" (line %d)", first)
	} else if first > 0 {
		where += fmt.Sprintf(" (lines %d to %d)", first, last)
	}
	tests, exits := l.Tests()
	what := where + " has no exit test"
	if exits != nil {
		tests = exits
		what = "the exit test of " + where + " reads"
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
	for n := 0; n < user.Pops() && nesting < code.MaxNesting; n++ {
		at, ok := user.Operand(n)
		if !ok || at.Instr().Op == bytecode.Sipush {
			continue
		}
		v, known := g.evaluate(f, at, 0)
		name := spell(at, 0)
		if !known || name == "" {
			values = g.readBy(f, at, nesting+1, values)
			continue
		}
		text := name + " = " + g.show(v)
		if !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return values
}

func (g *graph) show(v inspect.Variable) string {
	const longest = 80
	in := g.options.Inspector
	text, _ := in.Text(v)
	object := v.Object()
	switch {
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
	for i := l.Head; i <= l.Tail; i++ {
		get := code.At(m, i)
		if get.Instr().Op != bytecode.Getfield || i+2 > l.Tail {
			continue
		}
		load, ok := get.Operand(0)
		store := code.At(m, i+1).Instr()
		if store.Op == bytecode.Dup {
			store = code.At(m, i+2).Instr()
		}
		if !ok || load.Instr().Op != bytecode.Aload || store.Op != bytecode.Astore || store.A != load.Instr().A {
			continue
		}
		length := g.ringLength(localRef(l.frame, int(store.A)), get.Field())
		if length > 0 {
			notes = append(notes, fmt.Sprintf("%s leads round a ring of %s, and never to null",
				cmp.Or(spell(get, 0), inspect.UTF8(get.Member().Name)), count(length, "object")))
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
		object = next.Object()
		if object == mark {
			return length
		}
		if length == limit {
			mark = object
			length = 0
			limit *= 2
		}
	}
	return 0
}
