package hang

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// lockOperand is the object that a call is made on, or null. For a view of a lock that cannot be
// had without running code, it is the lock.
func (j *jdk) lockOperand(f vm.Frame, index int) heap.Ref {
	for at, ok := (site{f.Method, index}).operand(0); ok; at, ok = at.operand(0) {
		if v, known := j.evaluate(f, at, 0); known {
			return v.Object()
		}
		if !at.isQuery() || !strings.HasSuffix(at.member().Name, "Lock") {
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

func (s site) takesLock() bool {
	if !s.isVirtualCall() {
		return false
	}
	switch called := s.member(); called.Name {
	case "lock", "lockInterruptibly", "tryLock", "acquire", "acquireUninterruptibly", "tryAcquire":
		return true
	case "readLock", "writeLock", "readLockInterruptibly", "writeLockInterruptibly", "tryReadLock", "tryWriteLock":
		return strings.HasSuffix(called.Descriptor, ")J")
	}
	return false
}

// releases reports whether the instruction gives up the lock that is spelt so.
func (s site) releases(lock string) bool {
	return s.isVirtualCall() && (strings.HasPrefix(s.member().Name, "unlock") || s.member().Name == "release") && s.calledOn() == lock
}

func (s site) calledOn() string {
	if at, ok := s.operand(0); ok {
		return at.spell(0)
	}
	return ""
}

// openAt lists the instructions before a frame's own whose locks have not been given up on the way there.
func (w *Watcher) openAt(f vm.Frame) []opening {
	here := site{f.Method, f.Index}
	open, known := w.openings[here]
	if known || f.Method.Code == nil || f.Index < 0 {
		return open
	}
	code := f.Method.Decoded()
	for _, m := range bytecode.HeldMonitors(f.Method.File, f.Method.Method, code, f.Index) {
		if m.Local >= 0 {
			enter := slices.IndexFunc(code.Instrs, func(in bytecode.Instr) bool { return int(in.BCI) == m.EnterBCI })
			open = append(open, opening{index: enter, local: m.Local})
		}
	}
	for i := 0; i < f.Index && f.Method.IsProgram(); i++ {
		if take := (site{f.Method, i}); take.takesLock() && take.stillHeldAt(f.Index) {
			later := false
			for j, lock := f.Index, take.calledOn(); j < len(code.Instrs) && !later; j++ {
				later = site{f.Method, j}.releases(lock)
			}
			open = append(open, opening{index: i, local: -1, releasedLater: later})
		}
	}
	slices.SortFunc(open, func(a, b opening) int { return a.index - b.index })
	w.openings[here] = open
	return open
}

// stillHeldAt reports whether some path leads from a call that takes a lock to goal without releasing it.
func (s site) stillHeldAt(goal int) bool {
	code, lock := s.method.Decoded(), s.calledOn()
	seen := make([]bool, len(code.Instrs))
	for queue := []int{s.index + 1}; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		if i == goal {
			return true
		}
		if seen[i] || (site{s.method, i}).releases(lock) {
			continue
		}
		seen[i] = true
		if code.Jumps(code.Instrs[i], func(target int) { queue = append(queue, target) }); code.Instrs[i].Op.FallsThrough() {
			queue = append(queue, i+1)
		}
	}
	return false
}

// isGuarded reports whether a finally block covers what follows the instruction.
func (s site) isGuarded() bool {
	const slack = 3 // a call's result may be stored or tested first
	return slices.ContainsFunc(s.method.Decoded().Handlers, func(h bytecode.Handler) bool {
		return h.CatchType == 0 && h.Start <= s.index+slack && s.index < h.End
	})
}
