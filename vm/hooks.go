package vm

import (
	"example.com/vmdbg/vm/heap"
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
