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
		t.ready.push(t)
	case t.midQuantum && t.current == t:
		t.midQuantum, t.lastTicks = false, t.ticksUsed()
	default:
		t.ready.remove(t)
	}
}

// Frozen reports whether the thread is kept from running.
func (t *Thread) Frozen() bool { return t.frozen }

// RunNext gives the processor to a thread that is runnable and not frozen, for a whole quantum.
func (t *Thread) RunNext() {
	if t.midQuantum {
		t.current.lastTicks = t.ticksUsed()
		t.ready.push(t.current)
	}
	t.ready.remove(t)
	t.switchTo(t)
	t.setTicks(quantum)
	t.granted = quantum
	t.midQuantum = true
	t.turn++
	t.lastTurn = t.turn
}
