package vm

import (
	"fmt"
	"slices"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/internal/objects"
	"example.com/vmdbg/vm/interp"
)

// ThreadState is a thread's place in the scheduler.
type ThreadState uint8

// The states of a thread that has been started.
const (
	Runnable ThreadState = iota
	Blocked
	Ended
)

// The bits of Thread.threadStatus, which are JVMTI's.
const (
	statusAlive      = 0x1
	statusTerminated = 0x2
	statusRunnable   = 0x4
	statusIndefinite = 0x10
	statusTimed      = 0x20
	statusSleeping   = 0x40
	statusWaiting    = 0x80
	statusInWait     = 0x100
	statusParked     = 0x200
	statusBlocked    = 0x400
)

// task is what a thread does when it has no frames. Like an instruction, it is tried again unless
// it has set the thread's next task.
type task func(t *Thread) error

// Thread is a green thread.
type Thread struct {
	// The store is the machine's. Nothing else of that can be reached from a thread.
	*objects.Store `snapshot:"shallow"`
	// ID counts threads in the order of their starting, from 1.
	ID     int
	Daemon bool
	// TimedWaits counts the waits with a timeout since the last without one, other than for a monitor.
	TimedWaits int
	// Wait is what the thread is blocked on.
	Wait  Wait
	Waits WaitTally
	Usage Usage

	machine *Machine `snapshot:"shallow"`
	context *interp.Context

	state       ThreadState
	owner       interp.LockWord
	object      heap.Handle
	permit      bool // of LockSupport
	waitLinks   waitLinks
	notified    bool
	standsIn    bool // for another, in Aside
	isDry       bool // It makes the calls of a DryRun.
	frozen      bool
	contending  bool // Contended has been announced, and ContendedEntered has not.
	overtaken   int  // how often it has found the monitor that it wants taken
	timer       timer
	leftOff     TurnEnd
	mount       mount
	runtimeWork int // counts its upcalls that are runtime work
	lastTurn    Turn
	lastTicks   int64
	// status and holder lead from the object to its threadStatus.
	status, holder *Field
	lastName       string

	stack stack
	top   interp.Frame // zero when there are no frames
	entry interp.Entry // where it is about to go on in machine code
	dirty bool         // Its stack has changed since the last collection
	// watermarks, lowest first, are the heights of frames that have not run since a collection, nor have those below them.
	watermarks    []Height
	upcalls       []upcall
	continuations []nativeContinuation
	next          task
	escaped       func(t *Thread, exception heap.Ref) error

	call         Call
	nativeHeight Height
	// definingInBoot names the classes that FindInBootLoader is in the middle of defining.
	definingInBoot  []string
	toolRequest     *host.ToolRequest `snapshot:"shallow"` // nil unless it was started to answer one
	transformations []*transformation
	catchers        []catcher

	exception       heap.Ref
	fatal           heap.Handle // what another thread wants it to throw
	forced          *forcedReturn
	nextHandler     int
	unwindAnnounced bool
	unwound         bool // the exception has popped a frame

	stepHeight, watched  Height
	linking, stepLinking int
	leastStepLinking     int
	stepDriver           Driver `snapshot:"shallow"`
}

func (m *Machine) allocateThread(id int, daemon bool) *Thread {
	t := &Thread{Store: m.Store, ID: id, Daemon: daemon, machine: m, context: m.context, stack: stack{most: m.stackLimitFor(0)}}
	t.call = Call{Store: m.Store, Program: m.Program, nativeThread: t, nativeMachine: m, thread: t}
	return t
}

func (m *Machine) newThread(daemon bool) *Thread {
	m.started++
	t := m.allocateThread(m.started, daemon)
	t.object = m.Heap.NewHandle(heap.Null)
	t.escaped = dispatchUncaught
	number := len(m.numbered)
	if n := len(m.freeNumbers); n > 0 {
		number = m.freeNumbers[n-1]
		m.freeNumbers = m.freeNumbers[:n-1]
		m.numbered[number] = t
	} else {
		m.numbered = append(m.numbered, t)
	}
	t.owner = interp.LockWord(number) << interp.OwnerShift
	if !daemon {
		m.nonDaemons++
	}
	m.threads = append(m.threads, t)
	m.countThread()
	m.ready.Push(t)
	m.noteReady(t, true)
	return t
}

// Threads lists the live threads in the order of their starting.
func (m *Machine) Threads() []*Thread {
	if m.ended > 0 {
		m.threads, m.ended = slices.DeleteFunc(slices.Clone(m.threads), func(t *Thread) bool { return t.state == Ended }), 0
	}
	return m.threads
}

// ThreadCount is len(Threads), in constant time.
func (m *Machine) ThreadCount() int { return len(m.threads) - m.ended }

// ThreadOf is the Thread of a java.lang.Thread, or nil unless that is alive.
func (m *Machine) ThreadOf(object heap.Ref) *Thread {
	return m.numbered[m.Known.ThreadNumber.Get(object)]
}

// number is the thread's index in numbered, which another thread may have after its end.
func (t *Thread) number() int { return int(t.owner >> interp.OwnerShift) }

// State is the thread's place in the scheduler.
func (t *Thread) State() ThreadState { return t.state }

// Object is the java.lang.Thread. It is null early in the boot and after the thread's end.
func (t *Thread) Object() heap.Ref {
	if t.state == Ended {
		return heap.Null
	}
	return t.Heap.Get(t.object)
}

// Name is the thread's name.
func (t *Thread) Name() string {
	if t.Object() == heap.Null {
		return t.lastName
	}
	return t.GoString(t.BootClass("java/lang/Thread").FindField("name", "").Get(t.Object()).Ref())
}

// ThreadFields is the object that has a java.lang.Thread's status, priority, group and daemon flag.
// It is null while the thread is under construction.
func (m *Machine) ThreadFields(object heap.Ref) heap.Ref {
	if m.release.threadHolder && object != heap.Null {
		return m.RefField(object, "holder")
	}
	return object
}

func (t *Thread) setStatus(status int32) {
	if t.status == nil {
		if fields := t.machine.ThreadFields(t.Object()); fields != heap.Null {
			t.status = t.MustField(fields, "threadStatus")
			t.holder = t.JDKField(t.Object(), "holder")
		} else {
			return
		}
	}
	fields := t.Object()
	if t.holder != nil {
		fields = t.holder.Get(fields).Ref()
	}
	t.status.Set(fields, interp.IntSlot(status))
}

func (t *Thread) attach(object heap.Ref) {
	t.Heap.Set(t.object, object)
	t.Known.ThreadNumber.Set(object, interp.Slot(t.number()))
	t.setStatus(statusAlive | statusRunnable)
}

// StartThread starts a java.lang.Thread.
func (t *Thread) StartThread(object heap.Ref) error {
	if len(t.machine.numbered)-len(t.machine.freeNumbers) > maxThreads {
		return t.Throwf(outOfMemory, "unable to create thread: the limit is %d", maxThreads)
	}
	run, err := t.Select(t.ClassOf(object), t.BootMethod("java/lang/Thread", "run", "()V"))
	if err != nil {
		return err
	}
	fields := t.machine.ThreadFields(object)
	started := t.machine.newThread(t.BoolField(fields, "daemon"))
	started.stack.most = t.machine.stackLimitFor(t.LongField(fields, "stackSize"))
	started.attach(object)
	started.noteVirtual()
	t.announceThreadStarted(started)
	started.next = func(t *Thread) error { return t.callThen(Reflective, run, Refs(t.Object()), exitThread) }
	if t.HasField(object, "stillborn") && t.BoolField(object, "stillborn") { // it has been stopped already
		started.next = exitThread
	}
	return nil
}

// Spawn starts a thread of the machine's own, which calls a static method and ends. The arguments
// must not be references.
func (m *Machine) Spawn(name string, daemon bool, method *Method, args ...interp.Slot) *Thread {
	t := m.newThread(daemon)
	t.next = newThreadObject(name, func(t *Thread) error {
		if err := t.Initialize(method.Class); err != nil {
			return err
		}
		return t.callThen(Reflective, method, args, endThread)
	})
	return t
}

// newThreadObject gives a thread that Java did not start its java.lang.Thread, in the main group.
func newThreadObject(name string, then task) task {
	return func(t *Thread) error {
		object := t.NewObject("java/lang/Thread")
		if !t.machine.release.threadHolder {
			t.SetIntField(object, "priority", 5) // the constructor inherits it from the current thread
		}
		t.attach(object)
		constructor := t.BootMethod("java/lang/Thread", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")
		given := t.NewString(name)
		if name == "" { // the JDK numbers it
			constructor = t.BootMethod("java/lang/Thread", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V")
			given = heap.Null
		}
		return t.callThen(Linkage, constructor, Refs(object, t.Heap.Get(t.machine.mainGroup), given), func(t *Thread) error {
			t.SetBoolField(t.machine.ThreadFields(t.Object()), "daemon", t.Daemon)
			t.setStatus(statusAlive | statusRunnable)
			t.next = then
			return nil
		})
	}
}

// callThen calls a method from a task, and makes then the next task.
func (t *Thread) callThen(purpose Purpose, method *Method, args []interp.Slot, then task) error {
	return t.upcall(purpose, method, args, onSuccess(func(t *Thread, _ interp.Slot) error {
		t.next = then
		return nil
	}))
}

func dispatchUncaught(t *Thread, exception heap.Ref) error {
	t.next = exitThread
	t.escaped = func(t *Thread, thrown heap.Ref) error {
		const standardError = 2
		_, _ = t.machine.Host().Write(standardError, fmt.Appendf(nil, // nowhere to report a failure
			"\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n", t.ClassOf(thrown).JavaName(), t.Name()))
		return nil
	}
	dispatch := t.BootMethod("java/lang/Thread", "dispatchUncaughtException", "")
	return t.upcall(Reflective, dispatch, Refs(t.Object(), exception), rethrow)
}

func exitThread(t *Thread) error {
	t.announceThreadEnding()
	t.next = func(t *Thread) error {
		t.next = endThread
		t.announceThreadExited()
		return nil
	}
	t.escaped = func(*Thread, heap.Ref) error { return nil }
	return t.upcall(Linkage, t.BootMethod("java/lang/Thread", "exit", "()V"), Refs(t.Object()), rethrow)
}

// endThread marks the thread dead under its own monitor, which is what join waits on.
func endThread(t *Thread) error {
	object := t.Object()
	if err := t.Lock(object); err != nil {
		return err
	}
	t.setStatus(statusTerminated)
	t.Known.ThreadNumber.Set(object, 0)
	if err := t.Notify(object, true); err != nil {
		return err
	}
	if err := t.Unlock(object); err != nil {
		return err
	}
	t.announceThreadEnded()
	t.lastName = t.Name()
	t.state = Ended
	t.Heap.FreeHandle(t.object)
	t.Space.Stacks.Free(t.stack.start)
	number := t.number()
	t.machine.numbered[number], t.machine.freeNumbers = nil, append(t.machine.freeNumbers, number)
	t.machine.ended++
	if t.machine.ended > len(t.machine.threads)/2 {
		t.machine.Threads()
	}
	if !t.Daemon {
		t.machine.nonDaemonEnded()
	}
	return nil
}
