package hang

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// lockOperand is the object that a call is made on, or null. For a view of a lock that cannot be
// had without running code, it is the lock.
func (j *jdk) lockOperand(f vm.Frame, index int) heap.Ref {
	for at, ok := code.At(f.Method, index).Operand(0); ok; at, ok = at.Operand(0) {
		if v, known := j.evaluate(f, at, 0); known {
			return v.Object()
		}
		if !at.IsQuery() || !strings.HasSuffix(at.Member().Name, "Lock") {
			break
		}
	}
	return heap.Null
}

// An opening is an instruction that takes a lock which may still be held further on.
type opening struct {
	index         int
	local         int // that holds a monitor's object; -1 for a call
	releasedLater bool
}

func takesLock(s site) bool {
	if !s.IsVirtualCall() {
		return false
	}
	called := s.Member()
	switch called.Name {
	case "lock", "lockInterruptibly", "tryLock", "acquire", "acquireUninterruptibly", "tryAcquire":
		return true
	case "readLock", "writeLock", "readLockInterruptibly", "writeLockInterruptibly", "tryReadLock", "tryWriteLock":
		return strings.HasSuffix(called.Descriptor, ")J")
	}
	return false
}

// releases reports whether the instruction gives up the lock that is spelt so.
func releases(s site, lock string) bool {
	return s.IsVirtualCall() && (strings.HasPrefix(s.Member().Name, "unlock") || s.Member().Name == "release") && calledOn(s) == lock
}

func calledOn(s site) string {
	if at, ok := s.Operand(0); ok {
		return spell(at, 0)
	}
	return ""
}

// openAt lists the instructions before a frame's own whose locks have not been given up on the way there.
func (w *Watcher) openAt(f vm.Frame) []opening {
	here := code.Of(f)
	open, known := w.openings[here]
	if known || f.Method.Code == nil || f.Index < 0 {
		return open
	}
	decoded := f.Method.Decoded()
	for _, m := range bytecode.HeldMonitors(f.Method.File, f.Method.Method, decoded, f.Index) {
		if m.Local >= 0 {
			enter := slices.IndexFunc(decoded.Instrs, func(in bytecode.Instr) bool { return int(in.BCI) == m.EnterBCI })
			open = append(open, opening{index: enter, local: m.Local})
		}
	}
	for i := 0; i < f.Index && f.Method.IsProgram(); i++ {
		take := code.At(f.Method, i)
		if takesLock(take) && stillHeldAt(take, here) {
			lock := calledOn(take)
			later := slices.ContainsFunc(here.Onward(true, nil), func(at site) bool { return releases(at, lock) })
			open = append(open, opening{index: i, local: -1, releasedLater: later})
		}
	}
	slices.SortFunc(open, func(a, b opening) int { return a.index - b.index })
	w.openings[here] = open
	return open
}

// stillHeldAt reports whether some path leads from a call that takes a lock to goal without releasing it.
func stillHeldAt(take, goal site) bool {
	lock := calledOn(take)
	return slices.Contains(take.Onward(false, func(at site) bool { return at != goal && releases(at, lock) }), goal)
}
