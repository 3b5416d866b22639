package bytecode

import (
	"slices"

	"example.com/vmdbg/vm/classfile"
)

// Monitor is an open synchronized block.
type Monitor struct {
	Local    int // holds the locked object; -1 if the code keeps it in none that can be told
	EnterBCI int // of the monitorenter
}

type heldMonitor struct {
	Monitor
	outer *heldMonitor
}

// HeldMonitors returns the synchronized blocks that are open before an instruction, outermost first. The lock
// of a synchronized method is not among them. Compilers nest blocks properly, so any one path gives the answer.
func HeldMonitors(class *classfile.Class, _ *classfile.Method, code *Code, index int) []Monitor {
	if !slices.ContainsFunc(code.Instrs, func(in Instr) bool { return in.Op == Monitorenter }) {
		return nil
	}
	held := make([]*heldMonitor, len(code.Instrs))
	seen := make([]bool, len(code.Instrs))
	var queue []int
	reach := func(i int, monitors *heldMonitor) {
		if !seen[i] {
			seen[i] = true
			held[i] = monitors
			queue = append(queue, i)
		}
	}
	for reach(0, nil); len(queue) > 0 && !seen[index]; queue = queue[1:] {
		i := queue[0]
		in, monitors := code.Instrs[i], held[i]
		for _, h := range code.Handlers {
			if h.Covers(i) {
				reach(h.Target, monitors)
				if h.CatchType == 0 || class.Pool.ClassName(h.CatchType) == throwable {
					break // handlers further out see the exception only after this one has unlocked
				}
			}
		}
		if in.Op == Monitorenter {
			monitors = &heldMonitor{Monitor{lockedLocal(code.Instrs[:i]), int(in.BCI)}, monitors}
		} else if in.Op == Monitorexit && monitors != nil {
			monitors = monitors.outer
		}
		code.Jumps(in, func(target int) { reach(target, monitors) })
		if in.Op.FallsThrough() {
			reach(i+1, monitors)
		}
	}
	var open []Monitor
	for m := held[index]; m != nil; m = m.outer {
		open = append(open, m.Monitor)
	}
	slices.Reverse(open)
	return open
}

// lockedLocal recognises the two ways in which compilers lead up to monitorenter: "dup, astore n" and "aload n".
func lockedLocal(before []Instr) int {
	n := len(before)
	if n > 0 && before[n-1].Op == Aload || n > 1 && before[n-1].Op == Astore && before[n-2].Op == Dup {
		return int(before[n-1].A)
	}
	return -1
}
