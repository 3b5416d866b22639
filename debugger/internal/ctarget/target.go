// Package ctarget is the C side of a machine under a debugger: its threads' stacks, breakpoints,
// steps and crashes.
//
// C runs on threads of its own. One that meets a breakpoint, ends a step or crashes halts where it is,
// and the machine hears of that between two turns. So all here belongs to the machine's goroutine.
//
// It is not offered as API.
package ctarget

import (
	"slices"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/jni"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// A Target costs nothing until the program loads a library.
type Target struct {
	Images *cstack.Images
	// OnStop, unless nil, is a debugger. It must stop the machine, and then call Freeze.
	OnStop func(Stop)
	// OnCrash is given the report of a crash that no debugger takes. Without it, the machine fails.
	OnCrash func(report string)

	machine *vm.Machine
	jni     *jni.Runtime

	breakpoints []*Breakpoint
	step        *step
	sampler     *sampler

	stopped *trap.Thread // the one whose stop has been reported
	// held is the other threads that are halted. It is nil unless C is frozen.
	held     map[trap.ThreadID]*trap.Thread
	deferred []func() // until Thaw
	stacks   map[trap.Registers][]cstack.Frame
	sleepers map[trap.ThreadID]sleeper
}

// A Stop is a reason for a debugger to stop.
type Stop struct {
	Thread *trap.Thread // its Cause says whether it has crashed
	Hits   []*Breakpoint
	// Left is the frame that a step has just seen return, if any.
	Left *cstack.Frame
}

// New listens to a machine's C.
func New(machine *vm.Machine, runtime *jni.Runtime) *Target {
	t := &Target{Images: cstack.NewImages(runtime.Files), machine: machine, jni: runtime, sleepers: map[trap.ThreadID]sleeper{}}
	runtime.Trapped = t.trapped
	runtime.Loaded = t.loaded
	machine.C = t
	return t
}

func (t *Target) loaded() {
	t.placeBreakpoints()
	t.sampler.start()
}

// InUse reports whether the program has loaded any C.
func (t *Target) InUse() bool { return t.jni.InUse() }

// Problem says why C cannot be looked into, if that is so.
func (t *Target) Problem() error {
	if !t.InUse() {
		return nil
	}
	_, err := t.jni.Traps()
	return err
}

// traps is nil if there is no C, or a Problem.
func (t *Target) traps() *trap.Process {
	if !t.InUse() {
		return nil
	}
	traps, _ := t.jni.Traps()
	return traps
}

// Code reads machine code, without any breakpoints.
func (t *Target) Code(start, end memory.Addr) ([]byte, error) {
	if t.traps() == nil {
		code := make([]byte, end-start)
		return code, trap.Read(code, start)
	}
	return t.traps().Code(start, int(end-start))
}

// Freeze halts all of the program's C, and passes on what it has written.
func (t *Target) Freeze() {
	if t.traps() != nil && t.held == nil {
		t.held = t.haltOthers(t.stopped, func(trap.ThreadID) bool { return true })
		t.stacks = map[trap.Registers][]cstack.Frame{}
	}
	t.jni.FlushOutput()
}

func (t *Target) haltOthers(except *trap.Thread, chosen func(trap.ThreadID) bool) map[trap.ThreadID]*trap.Thread {
	halted := map[trap.ThreadID]*trap.Thread{}
	for _, id := range t.jni.OSThreads() {
		if except != nil && id == except.ID || !chosen(id) {
			continue
		}
		if thread := t.jni.Halt(id); thread != nil {
			halted[id] = thread
		}
	}
	return halted
}

// Thaw lets C go on, or ends a program that has crashed. A step may end at once, so it may call OnStop.
func (t *Target) Thaw() {
	thread := t.stopped
	if thread != nil && thread.Cause == trap.Crashed {
		t.abort()
		return
	}
	t.stopped = nil
	clear(t.stacks)
	t.placeBreakpoints() // C may have loaded libraries by itself
	if thread != nil {
		t.proceed(thread)
	}
	if t.stopped == nil {
		t.release()
	}
}

func (t *Target) release() {
	for _, thread := range t.held {
		thread.Release()
	}
	for _, work := range t.deferred {
		t.machine.Post(work)
	}
	t.held = nil
	t.stacks = nil
	t.deferred = nil
}

// Leave removes all that a debugger has set, and lets C run on without it. A crashed thread stays halted.
func (t *Target) Leave() {
	t.OnStop = nil
	t.EndStep()
	for _, b := range slices.Clone(t.breakpoints) {
		b.Remove()
	}
	if thread := t.stopped; thread != nil && thread.Cause == trap.Crashed {
		t.deferred = append(t.deferred, func() { t.crashed(thread) })
	} else if thread != nil {
		thread.Release()
	}
	t.stopped = nil
	t.release()
}

// postponed keeps work on a thread for later, if the program has stopped before it was heard of.
func (t *Target) postponed(thread *trap.Thread, work func()) bool {
	if t.held[thread.ID] == nil && (t.stopped == nil || t.held != nil) {
		return false
	}
	t.deferred = append(t.deferred, work)
	return true
}

func (t *Target) trapped(thread *trap.Thread) {
	again := func() { t.trapped(thread) }
	switch {
	case t.postponed(thread, again):
	case t.held != nil && thread.Cause == trap.Crashed: // in a call that an expression has made
		t.deferred = append(t.deferred, again)
	case t.held != nil:
		thread.Step().Release()
	case !t.stopsAt(thread):
		t.proceed(thread)
	}
}

// stopsAt reports a stop if a thread has crashed, or has come to a breakpoint or the end of a step.
func (t *Target) stopsAt(thread *trap.Thread) bool {
	stop := Stop{Thread: thread}
	switch {
	case thread.Cause == trap.Crashed && t.OnStop == nil:
		t.crashed(thread)
		return true
	case thread.Cause != trap.Crashed:
		stop.Hits = t.hits(thread)
		if stop.Hits == nil && !t.step.arrives(thread) {
			return false
		}
		if stop.Hits == nil {
			stop.Left = t.step.left
		}
	}
	t.stopped = thread
	t.OnStop(stop)
	return true
}

// proceed takes a thread on from an instruction that has been considered.
func (t *Target) proceed(thread *trap.Thread) {
	const stepsAtOnce = 500 // and then Java's threads have a turn, and Ctrl-C is heard
	for range stepsAtOnce {
		// A thread that was only asked to halt has yet to meet any breakpoint where it stands.
		if !t.step.goesSingly(thread) && (thread.Cause == trap.Asked || !t.traps().HasBreakpoint(thread.PC())) {
			thread.Release()
			return
		}
		thread = t.stepAlone(thread)
		if t.stopsAt(thread) {
			return
		}
	}
	var rest func()
	rest = func() {
		if !t.postponed(thread, rest) {
			t.proceed(thread)
		}
	}
	t.machine.Post(rest)
}

// stepAlone runs one instruction. If that lifts a breakpoint, no other thread may run past it meanwhile.
func (t *Target) stepAlone(thread *trap.Thread) *trap.Thread {
	if t.held == nil && t.traps().HasBreakpoint(thread.PC()) {
		// To halt a sleeping thread would begin its sleep again.
		for _, other := range t.haltOthers(thread, isAwake) {
			defer other.Release()
		}
	}
	t.step.before(thread)
	return thread.Step()
}

func isAwake(id trap.ThreadID) bool {
	_, blocked := id.SystemCall()
	return !blocked
}
