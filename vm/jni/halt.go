package jni

// What a debugger needs of C: which threads run it, where each stands, and which files it came from.

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/trap"
)

// ExitAborted is java's exit code after a crash.
const ExitAborted = 128 + int(unix.SIGABRT)

// InUse reports whether the program has loaded any C.
func (r *Runtime) InUse() bool { return r.process != nil && !r.isClosed() }

// Traps gives the means to look into C, or says why there are none. C must be InUse.
func (r *Runtime) Traps() (*trap.Process, error) { return r.process.traps, r.process.noTraps }

// runtimeOf finds the machine that a thread belongs to, or nil. One that C has started and not
// attached belongs to the newest machine that is older than it.
func (p *process) runtimeOf(id trap.ThreadID) (owner *Runtime) {
	p.runtimes.Range(func(_, value any) bool {
		r := value.(*Runtime)
		if r.envOn(id) != nil {
			owner = r
			return false
		}
		if !slices.Contains(r.strangers, id) && (owner == nil || r.serial > owner.serial) {
			owner = r
		}
		return true
	})
	return owner
}

// trapped passes a thread that has halted by itself to its machine.
func (p *process) trapped(t *trap.Thread) {
	r := p.runtimeOf(t.ID)
	isGos := t.KnownToGo && !p.hasEnv(t.ID)
	switch {
	case t.Cause == trap.Breakpoint && (r == nil || r.exited.Load() || isGos):
		go func() { t.Step().Release() }()
	case p.noteStranded(t.ID):
		if t.Cause != trap.Exited {
			fmt.Fprintf(os.Stderr, "vmdbg: an exit handler in C has crashed with %s\n", unix.SignalName(t.Signal))
		}
	case isGos:
		// It may be the machine's own thread, so nothing else can be relied on.
		fmt.Fprintf(os.Stderr, "vmdbg: %s in the C library; C code has probably damaged its heap\n", unix.SignalName(t.Signal))
		os.Exit(ExitAborted)
	case r != nil:
		r.machine.Post(func() { r.trapped(t) })
	}
}

// hasEnv reports whether any machine, closed or not, has given a thread a JNIEnv.
func (p *process) hasEnv(id trap.ThreadID) bool {
	_, has := p.claimed.Load(id)
	return has
}

func (r *Runtime) trapped(t *trap.Thread) {
	switch {
	case t.Cause == trap.Exited:
		r.SkipExitHandlers()
		r.machine.Journal().Finish("C code has called exit")
		r.machine.Halt(t.Status & 0xff)
	case r.Trapped != nil:
		r.Trapped(t)
	default:
		r.SkipExitHandlers()
		r.machine.Fail(fmt.Errorf("C code has crashed with %s", unix.SignalName(t.Signal)))
	}
}

// Halt halts one of the program's OS threads. It returns nil if the thread is not running C.
func (r *Runtime) Halt(id trap.ThreadID) *trap.Thread {
	traps, e := r.process.traps, r.envOn(id)
	switch {
	case traps == nil:
		return nil
	case e == nil:
		return traps.Halt(id, false)
	}
	// In Go, the thread is on its way to wait for the machine or else back to C.
	const mostAttempts = 1000
	for range mostAttempts {
		if e.waiting.Load() {
			break
		}
		if t := traps.Halt(id, true); t != nil {
			return t
		}
		runtime.Gosched()
	}
	return nil
}

// OSThreads lists the threads that may be running the program's C.
func (r *Runtime) OSThreads() []trap.ThreadID {
	if r.process == nil {
		return nil
	}
	return slices.DeleteFunc(trap.Threads(), func(id trap.ThreadID) bool { return r.process.runtimeOf(id) != r })
}

// OSThreadOf is where a Java thread runs C. It is zero if it has no such thread.
func (r *Runtime) OSThreadOf(t *vm.Thread) trap.ThreadID {
	if e := r.envs[t]; e != nil {
		return trap.ThreadID(e.threadID.Load())
	}
	return 0
}

// JavaThreadOn is the converse of OSThreadOf. It is nil for a thread that C has not attached.
func (r *Runtime) JavaThreadOn(id trap.ThreadID) *vm.Thread {
	for t, e := range r.envs {
		if trap.ThreadID(e.threadID.Load()) == id {
			return t
		}
	}
	return nil
}

// activationAt finds the activation of the native frame at a height, or nil.
func (r *Runtime) activationAt(t *vm.Thread, height vm.Height) *activation {
	e := r.envs[t]
	if e == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(e.activations, height, func(a *activation, height vm.Height) int { return int(a.height) - int(height) })
	if !found {
		return nil
	}
	return e.activations[i]
}

// A Turn says who has the turn in a native frame.
type Turn uint8

// The turns.
const (
	NoC          Turn = iota // the frame has no C under way
	MachinesTurn             // its C has called JNI
	CsTurn                   // its C is running, or halted
)

// TurnAt looks at the native frame at a height. In the machine's turn, it gives the registers of the
// C function that has called JNI.
func (r *Runtime) TurnAt(t *vm.Thread, height vm.Height) (Turn, trap.Registers) {
	a := r.activationAt(t, height)
	if a == nil {
		return NoC, trap.Registers{}
	}
	caller := a.caller
	if a.step == nil {
		if !a.env.waiting.Load() {
			return CsTurn, trap.Registers{}
		}
		caller = a.env.caller
	}
	if registers, ok := caller.Registers(); ok {
		return MachinesTurn, registers
	}
	return NoC, trap.Registers{}
}

// Referent is what a jobject refers to. It reports false for a word that is no live reference.
func (r *Runtime) Referent(reference uint64) (heap.Ref, bool) {
	if !r.refs.isLive(word(reference)) {
		return heap.Null, false
	}
	return r.refs.get(word(reference)), true
}
