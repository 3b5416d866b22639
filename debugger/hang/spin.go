package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

const (
	// spinTime is how long a frame must have been busy to be suspected.
	spinTime = 100 * time.Millisecond
	// pollCount is how many timed waits in a row make a thread a poller.
	pollCount = 3
)

// A loop is the instructions from head to tail in one frame.
type loop struct {
	frame      vm.Frame
	depth      int
	head, tail int
}

// loopAround is the innermost loop of a frame that has all the given instructions.
func loopAround(n *node, depth int, indexes ...int) (best loop, ok bool) {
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
		if head <= first && last <= tail && (!ok || head > best.head) {
			best, ok = loop{f, depth, head, tail}, true
		}
	}
	return best, ok
}

// programLoop is the innermost loop of the program's own that a thread is in.
func programLoop(n *node) (loop, bool) {
	for depth, f := range n.frames {
		if isProgram(f.Method) {
			if l, ok := loopAround(n, depth, f.Index); ok {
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

// A spinner is a thread that has been busy in one frame for long.
type spinner struct {
	*node
	loop    loop
	hasLoop bool
	share   float64 // of the time since it began
}

func (d *diagnosis) spinners() (found []spinner) {
	p := &d.profile
	for _, n := range d.all() {
		tr := p.tracks[n.Thread]
		if tr == nil || !n.runsProgram() && poolOf(n) == heap.Null {
			continue
		}
		var s spinner
		for i := min(len(tr.frames), len(n.frames)) - 1; i >= 0 && !s.hasLoop; i-- {
			stay, depth := &tr.frames[i], len(n.frames)-1-i
			age := p.clock - stay.since
			share := float64(stay.spent) / float64(age)
			// A thread that blocks is always found in the same loop of the JDK's, though it keeps leaving it.
			if n.frames[depth].Method != stay.method || age < spinTime || stay.samples < 2 || tr.blocked && !isProgram(stay.method) && i > 0 ||
				p.busy-stay.busyAtStart < age/3 || share < 0.2/float64(len(p.tracks)) || !d.stillBusy(n, tr) {
				continue
			}
			if s.loop, s.hasLoop = loopAround(n, depth, stay.recent[:min(stay.samples, len(stay.recent))]...); s.hasLoop || s.node == nil {
				s.node, s.share = n, min(share, 1)
			}
		}
		if s.node != nil {
			found = append(found, s)
		}
	}
	return found
}

// stillBusy tells a thread that blocks for a moment from one that was busy and has come to rest.
func (d *diagnosis) stillBusy(n *node, tr *track) bool {
	if n.State() == vm.Runnable {
		return true
	}
	return d.anyRunnable && !d.guilty[n] && tr.blocked && d.profile.clock-tr.last < spinTime*time.Duration(1+len(d.profile.tracks)/4)
}

func (d *diagnosis) spinFindings() {
	spinners := d.spinners()
	// Threads that keep waking each other are one livelock.
	key := func(s spinner) site {
		if d.profile.tracks[s.Thread].blocked || !s.hasLoop {
			return site{}
		}
		return site{s.loop.frame.Method, s.loop.head}
	}
	for _, group := range groupBy(spinners, key) {
		var nodes []*node
		share := 0.0
		for _, s := range group {
			nodes, share = append(nodes, s.node), share+s.share
			if s.hasLoop {
				d.loops[s.node] = s.loop
			}
		}
		f := d.add(Spin, false, nodes)
		f.Summary = fmt.Sprintf("%s busy without end, taking %.0f%% of the time.", subject(nodes, "is", "are"), 100*min(share, 1))
		if first := group[0]; first.hasLoop {
			f.Summary = fmt.Sprintf("%s going round a loop in %s, taking %.0f%% of the time.",
				subject(nodes, "keeps", "keep"), shortMethod(first.loop.frame.Method), 100*min(share, 1))
		}
		if len(group) > 1 && key(group[0]) == (site{}) {
			f.Notes = append(f.Notes, "They block and wake each other all the time: a livelock, unless that is work.")
		}
	}
}

// pollFindings reports the threads that keep sleeping and trying again.
func (d *diagnosis) pollFindings() {
	if d.serving || d.anySpins() {
		return
	}
	polling := filter(d.all(), func(n *node) bool {
		if !n.polls() || n.wait.means != onSleep && n.wait.means != onLock || !d.matters(n) {
			return false
		}
		l, ok := programLoop(n)
		if ok {
			_, exits := l.tests()
			if ok = exits != nil && !l.isCounted(); ok {
				d.loops[n] = l
			}
		}
		return ok
	})
	for _, group := range groupBy(polling, func(n *node) site { return site{d.loops[n].frame.Method, d.loops[n].head} }) {
		d.add(Spin, false, group).Summary = fmt.Sprintf("%s pausing and trying again in %s, %d times so far.",
			subject(group, "keeps", "keep"), shortMethod(d.loops[group[0]].frame.Method), group[0].TimedWaits)
	}
}

func (n *node) polls() bool { return n.wait.isBrief() && n.TimedWaits >= pollCount }

func (d *diagnosis) anySpins() bool {
	return slices.ContainsFunc(d.findings, func(f *draft) bool { return f.Kind == Spin })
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
