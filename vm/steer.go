package vm

// These let a debugger choose the schedule by hand. Call them only while the machine is stopped.

// Freeze keeps the thread from running, or lets it run again. It keeps its locks, and its waits end as usual.
func (t *Thread) Freeze(frozen bool) {
	if t.frozen == frozen {
		return
	}
	t.frozen = frozen
	switch {
	case t.state != Runnable:
	case !frozen:
		t.machine.ready.Push(t)
	case t.machine.midQuantum && t.machine.current == t:
		t.machine.midQuantum, t.lastTicks = false, t.machine.ticksUsed()
	default:
		t.machine.ready.remove(t)
	}
}

// Frozen reports whether the thread is kept from running.
func (t *Thread) Frozen() bool { return t.frozen }

// RunNext gives the processor to a thread that is runnable and not frozen, for a whole quantum.
func (t *Thread) RunNext() {
	if t.machine.midQuantum {
		t.machine.current.lastTicks = t.machine.ticksUsed()
		t.machine.ready.Push(t.machine.current)
	}
	t.machine.ready.remove(t)
	t.machine.switchTo(t)
	t.machine.setTicks(Quantum)
	t.machine.granted = Quantum
	t.machine.midQuantum = true
	t.machine.turn++
	t.lastTurn = t.machine.turn
}
