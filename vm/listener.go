package vm

import (
	"time"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A Listener says which events a subscription hears. Any of its functions may be nil. They run on
// the machine's goroutine, can read the frames of all threads, and may call Stop.
type Listener struct {
	// HearsDebugger says that the listener also hears the calls that a debugger makes in the program.
	// Other listeners hear only what outlasts such a call: the first six of these events.
	HearsDebugger bool

	// ClassLoaded comes before any of the class's code runs.
	ClassLoaded func(*Class)
	// ClassUnloaded comes when a class is gone, and with it its probes.
	ClassUnloaded func(*Class)
	// ClassRedefined comes when a class has new code. All probes in its methods are gone.
	ClassRedefined func(*Class, Replacements)
	// MethodPrepared comes when a method gets its instructions, before any of them runs.
	MethodPrepared func(*Method)
	// FieldExposed comes when the program is first told the offset of a field.
	FieldExposed func(*Field)
	// Unrepeatable comes when the program does what could not be run again from a checkpoint.
	Unrepeatable func(reason string)

	// Booted comes in the main thread once the JDK is up, before any of the program's classes is loaded.
	Booted func(main *Thread)
	// ClassPrepared comes when a class has been linked, before it is initialised.
	ClassPrepared func(*Class)
	// MainClass comes once the JDK has booted, before the main class is initialised.
	MainClass func(*Class)
	// Instruction comes before an instruction that has one of this subscription's probes or is being
	// stepped. It comes once, however many attempts the instruction then takes.
	Instruction func(t *Thread, probed, stepped bool)
	// Uncovered comes when a frame that was given to Watch is on top again, by return or by
	// exception. It ends all of the thread's watches.
	Uncovered func(*Thread)

	// Thrown comes in the frame that throws, and Caught in the frame of the handler.
	Thrown, Caught func(t *Thread, exception heap.Ref)
	// Unwinding comes before an exception pops the top frame.
	Unwinding func(t *Thread, exception heap.Ref)

	// ThreadStarted comes when one thread has started another.
	ThreadStarted func(by, started *Thread)
	// ThreadEnding comes before Thread.exit clears a thread's fields.
	ThreadEnding func(*Thread)
	// ThreadExited comes after Thread.exit, while the thread is still alive to those who join it.
	ThreadExited func(*Thread)
	// ThreadEnded comes when a thread has run its last instruction, and still has its object.
	ThreadEnded func(*Thread)
	// Blocked and Woken come while the thread's Wait says why.
	Blocked, Woken func(*Thread)
	// Contended comes before a thread first blocks to enter a monitor, and ContendedEntered once it has that.
	Contended, ContendedEntered func(t *Thread, object heap.Ref)
	// Waiting comes as Object.wait begins, while the thread still has the monitor. The timeout may be host.Forever.
	Waiting func(t *Thread, object heap.Ref, timeout time.Duration)
	// Waited comes as it ends, before the thread enters the monitor again.
	Waited func(t *Thread, object heap.Ref, timedOut bool)
	// Notified comes at each Object.notify and notifyAll, whether or not a thread is waiting.
	Notified func(t *Thread, object heap.Ref)

	// TurnEnded comes when a thread has blocked, ended, yielded or used up its quantum.
	TurnEnded func(t *Thread, ticks int64)
	// BetweenTurns comes once all listeners have heard TurnEnded, when a checkpoint can be made.
	BetweenTurns func(ended *Thread)
	// Idle comes before the machine waits, when no thread can run.
	Idle func()
	// Collecting comes before a collection, and Collected after it.
	Collecting, Collected func()
	// Stopped comes when Run returns.
	Stopped func()

	// The other events come only for observed methods, whichever subscription observes them.

	// Called comes with the new frame on top and its tier chosen. It reports whether it wants Returned.
	Called func(t *Thread, f Frame) bool
	// Returned comes with the frame still on top. Thrown is null unless an exception ends it.
	Returned func(t *Thread, f Frame, result interp.Slot, thrown heap.Ref)
	// Logged gets a batch of one thread's calls, before anything that happened after them.
	Logged func(t *Thread, calls []LoggedCall)
	// Locked and Unlocked come when a frame has entered or left a monitor.
	Locked, Unlocked func(t *Thread, f Frame, object heap.Ref)

	// Steps reports whether the top frame is to be interpreted one instruction at a time. The answer
	// must stay the same for one activation.
	Steps func(t *Thread, m *Method) bool
	// Attempting comes before each attempt at an instruction, and Executed directly after the one
	// that completes it or throws. An invoke is complete once it has called.
	Attempting func(t *Thread, f Frame)
	Executed   func(t *Thread, f Frame, thrown heap.Ref)
	// Driver gets the frames that Drives chooses, among those of methods observed for Steps.
	Drives func(t *Thread, m *Method) bool
	Driver Driver
}
