package hang

// A pool of connections, keys or buffers does not say who has its items. But a frame that has borrowed
// one shows it: an earlier call has put the item in a variable, and a later call gives it back. A thread
// that waits in the same call on the same object waits for those frames.

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// A lender is a method of one object, or a static one.
type lender struct {
	selector
	object heap.Ref
}

// A loan is an item that a frame has borrowed.
type loan struct {
	holder *node
	depth  int
	call   site
}

// borrowedInto is the local variable in which a call's result is kept.
func borrowedInto(call site) (slot int, ok bool) {
	if !call.IsCall() || !strings.HasSuffix(call.Member().Descriptor, ";") {
		return 0, false
	}
	store := call.Next()
	if store.Instr().Op == bytecode.Checkcast {
		store = store.Next()
	}
	return int(store.Instr().A), store.Instr().Op == bytecode.Astore
}

// givesBack reports whether a call returns the item in a variable to where borrow had it from.
func givesBack(call, borrow site, slot int) bool {
	if !call.IsCall() {
		return false
	}
	for n := range call.Pops() {
		source, ok := call.Operand(n)
		if !ok || source.Instr().Op != bytecode.Aload || int(source.Instr().A) != slot {
			continue
		}
		switch {
		case n == 0 && call.IsVirtualCall():
			return call.Calls("close", "release", "recycle", "free", "giveBack")
		case borrow.IsVirtualCall():
			return call.IsVirtualCall() && calledOn(call) != "" && calledOn(call) == calledOn(borrow) && (calledOn(call) != "this" || isReturning(call))
		}
		return call.Member().Class == borrow.Member().Class && isReturning(call)
	}
	return false
}

func isReturning(call site) bool {
	return hasAnyPrefix(call.Member().Name, "release", "return", "give", "put", "free", "recycle", "checkIn", "checkin", "close")
}

// isBorrowing goes by the name alone, for an item that no code gives back.
func isBorrowing(call site) bool {
	return hasAnyPrefix(call.Member().Name, "acquire", "tryAcquire", "borrow", "lease", "checkOut", "checkout", "getConnection", "getResource", "obtain", "rent")
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isGivenBack reports whether some code after a site returns what a call has borrowed.
func isGivenBack(borrow, after site) bool {
	slot, ok := borrowedInto(borrow)
	return ok && slices.ContainsFunc(after.Onward(true, nil), func(at site) bool { return givesBack(at, borrow, slot) })
}

// returnsWithItem reports whether a method can return without giving back, or handing on, what a call has borrowed.
func returnsWithItem(borrow site) bool {
	slot, ok := borrowedInto(borrow)
	kept := borrow.Onward(false, func(at site) bool { return givesBack(at, borrow, slot) })
	return ok && slices.ContainsFunc(kept, func(at site) bool { return at.Instr().Op.IsReturn() && at.Instr().Op != bytecode.Areturn })
}

// borrowedAt lists the calls before a site whose items have not been given back on the way there.
func (w *Watcher) borrowedAt(here site) []site {
	calls, known := w.borrowings[here]
	if known {
		return calls
	}
	for _, borrow := range code.All(here.Method) {
		slot, ok := borrowedInto(borrow)
		if !ok || borrow.Index >= here.Index || !isGivenBack(borrow, here) {
			continue
		}
		if slices.Contains(borrow.Onward(false, func(at site) bool { return givesBack(at, borrow, slot) }), here) {
			calls = append(calls, borrow)
		}
	}
	w.borrowings[here] = calls
	return calls
}

func (g *graph) allLoans() map[lender][]loan {
	if g.loans != nil {
		return g.loans
	}
	g.loans = map[lender][]loan{}
	for _, n := range g.all() {
		for depth, f := range n.frames {
			if !f.Method.IsProgram() || f.Method.Code == nil {
				continue
			}
			for _, call := range g.borrowedAt(code.Of(f)) {
				slot, _ := borrowedInto(call)
				from := lender{selector: selector{call.Member().Name, call.Member().Descriptor}}
				if call.Instr().Op != bytecode.Invokestatic {
					from.object = g.lockOperand(f, call.Index)
				}
				if localRef(f, slot) != heap.Null {
					g.loans[from] = append(g.loans[from], loan{n, depth, call})
				}
			}
		}
	}
	return g.loans
}

// mayAwaitItem holds for the waits that pools are built on.
func (g *graph) mayAwaitItem(n *node) bool {
	w := &n.wait
	return w.means == onNotify || g.isAny(w.subject, concurrent+"Semaphore", locks+"Condition") ||
		g.is(w.subject, concurrent+"BlockingQueue") && takes(w.method)
}

// lendersOf lists the calls that a thread is waiting in, innermost first.
func (g *graph) lendersOf(n *node) (lenders []lender) {
	for depth := max(len(n.library), 1); depth < len(n.frames); depth++ {
		call := code.Of(n.frames[depth])
		if call.IsCall() {
			lenders = append(lenders, lender{selector{call.Member().Name, call.Member().Descriptor}, receiver(n.frames[depth-1])})
		}
	}
	return lenders
}

// itemAwaited is the items that a thread waits for one of, if some frames are known to have them.
func (g *graph) itemAwaited(n *node) *resource {
	if !g.mayAwaitItem(n) {
		return nil
	}
	for _, from := range g.lendersOf(n) {
		loans := g.allLoans()[from]
		if loans == nil {
			continue
		}
		return g.resource(resourceKey{from.object, "item from " + from.name}, func(r *resource) bool {
			*r = resource{relation: "whose items are with", loans: loans, lender: from.object, anyWillDo: true}
			for _, l := range loans {
				r.holders = append(r.holders, l.holder)
			}
			r.holders = oldestFirst(r.holders)
			return true
		})
	}
	return nil
}
