package vm

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// Hooks tell a debugger what happens. Each may be nil, and each may call Stop. The frames of all
// threads can be read inside them.
type Hooks struct {
	// ClassLoaded comes before any of the class's code runs.
	ClassLoaded func(*Class)
	// FieldExposed comes when the program is first told the offset of a field.
	FieldExposed func(*Field)
	// MainClass comes once the JDK has booted, before the main class is initialised.
	MainClass func(*Class)
	// Instruction comes once before an instruction that has a probe or is being stepped, however
	// many attempts it then takes.
	Instruction func(t *Thread, probed, stepped bool)
	// Thrown comes in the frame that throws.
	Thrown func(t *Thread, exception heap.Ref)
	// Unwinding comes before an exception pops the top frame.
	Unwinding func(t *Thread, exception heap.Ref)
	// Uncovered comes when a frame that was given to Watch is on top again, by return or by
	// exception. It ends all of the thread's watches.
	Uncovered func(*Thread)
	// TurnEnded comes when a thread has blocked, ended, yielded or used up its quantum.
	TurnEnded func(t *Thread, ticks int64)
	// BetweenTurns comes after TurnEnded, when a checkpoint can be made.
	BetweenTurns func(ended *Thread)
	// Idle comes before the machine waits, when no thread can run.
	Idle func()
	// Notified comes at each Object.notify and notifyAll, whether or not a thread is waiting.
	Notified func(t *Thread, object heap.Ref)
	// ThreadEnding comes before Thread.exit clears a thread's fields.
	ThreadEnding func(*Thread)
	// ThreadEnded comes when a thread has run its last instruction.
	ThreadEnded func(*Thread)
	// Unrepeatable comes when the program does what could not be run again from a checkpoint.
	Unrepeatable func(reason string)
}

// AddProbe asks for the Instruction hook at one instruction, in every tier. Probes are counted. A
// native method has index 0 for its entry and 1 for its return.
func (m *Method) AddProbe(index int) {
	if m.prepare() != nil {
		return // it will never run
	}
	if m.probes == nil {
		m.probes = map[int]int{}
	}
	m.NarrowProbe(index, nil)
	if m.probes[index]++; m.probes[index] == 1 {
		m.Instr(index).Op = interp.Probe
		m.Class.machine.recompile(m, "breakpoint set")
	}
}

// RemoveProbe undoes one AddProbe.
func (m *Method) RemoveProbe(index int) {
	if m.code == 0 || m.probes[index] == 0 {
		return
	}
	delete(m.preconditions, index)
	if m.probes[index]--; m.probes[index] == 0 {
		delete(m.probes, index)
		m.Instr(index).Op = m.unprobedOp(index)
		m.Class.machine.recompile(m, "breakpoint removed")
	}
}

// Step asks for the Instruction hook at each later instruction of the thread's frames up to a
// height; zero turns that off. Higher frames run at full speed, and so does linkage that begins
// after this call. A frame is interpreted from its first stepped instruction on.
func (t *Thread) Step(height Height) {
	if height != 0 && t.top != 0 && t.top.Header().Method&begun == 0 {
		t.top.Header().Method |= shown
	}
	t.Announce(height, 0)
	t.stepLinking = t.linking
}

// Announce is Step that includes the thread's next instruction, and all linkage up to a depth.
func (t *Thread) Announce(height Height, linkDepth int) {
	if t.stepHeight, t.stepLinking, t.leastStepLinking = height, linkDepth, linkDepth; height == 0 {
		return
	}
	for frame := range t.Frames() {
		if frame.Height <= height {
			if frame.callee != 0 {
				frame.park()
			}
			return
		}
	}
}

// Watch asks for the Uncovered hook, and reports false if the frame is on top now. The frames above
// it run at full speed.
func (f Frame) Watch() bool {
	if f.callee != 0 {
		f.park()
		f.thread.watched = max(f.thread.watched, f.Height)
	}
	return f.callee != 0
}

// Exception is the exception that is unwinding the thread's stack, or null.
func (t *Thread) Exception() heap.Ref { return t.exception }

// ForgetWatchers ends all steps, watches of frames and observers, such as a checkpoint has brought back.
func (m *Machine) ForgetWatchers() {
	if m.observers != nil {
		m.RemoveObservers()
	}
	for _, t := range m.Threads() {
		t.Announce(0, 0)
		if t.watched, t.stepDriver = 0, nil; t.top != 0 {
			t.top.Header().Method &^= shown
		}
	}
}
