package jni

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
)

const (
	// spinTime is how long each side polls for the other before it sleeps. It outlasts the waking of
	// a thread, or two sides that have slept once would never find each other awake again.
	spinTime = 100 * time.Microsecond
	// stackReserve is the C stack that a nested call must have left.
	stackReserve = 96 << 10
)

// message goes from C to the machine: a call of a JNI function, or with none the end of a job.
type message struct {
	function *function
	args     [4]word // after the JNIEnv*
	passed   *passedArgs
	result   word
	noStack  bool // the job was not begun
}

// order goes from the machine to C: a job to run, or with none the result of a JNI function.
type order struct {
	job    func() word
	result word
}

// env is a JNIEnv: the link between a Java thread and its OS thread.
type env struct {
	runtime  *Runtime
	process  *process
	addr     word
	messages chan message
	orders   chan order
	threadID atomic.Int64

	// The OS thread's own.
	depth    int // of jobs
	stackEnd word

	// The machine's own.
	activations []*activation
	virtual     bool
	critical    []*loan
	monitors    []word // global references to what MonitorEnter has locked
}

// newEnv may be called from any thread.
func (r *Runtime) newEnv(p *process) *env {
	e := &env{runtime: r, process: p, messages: make(chan message, 1), orders: make(chan order, 1)}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// The address is never freed, since C may keep it for too long.
	if n := len(r.freeAddrs); n > 0 {
		e.addr, r.freeAddrs = r.freeAddrs[n-1], r.freeAddrs[:n-1]
	} else {
		e.addr = p.store(p.envTable)
		r.envAddrs = append(r.envAddrs, e.addr)
	}
	p.envs.Store(e.addr, e)
	return e
}

// claim makes e the JNIEnv of the calling OS thread.
func (e *env) claim() {
	id := unix.Gettid()
	e.threadID.Store(int64(id))
	e.runtime.mutex.Lock()
	defer e.runtime.mutex.Unlock()
	e.runtime.byThreadID[id] = e
}

func (e *env) release() {
	r := e.runtime
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.byThreadID, int(e.threadID.Swap(0)))
	r.freeAddrs = append(r.freeAddrs, e.addr)
}

// currentEnv is the JNIEnv of the calling OS thread, or nil.
func (r *Runtime) currentEnv() *env {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.byThreadID[unix.Gettid()]
}

// envOf finds or starts the OS thread of a Java thread. It is the thread's for life, because C
// keeps state in thread-local variables; but a virtual thread has one only while it is in C.
func (r *Runtime) envOf(t *vm.Thread) *env {
	e := r.envs[t]
	if e != nil {
		return e
	}
	if n := len(r.spare); n > 0 && isVirtual(t.ClassOf(t.Object())) {
		e, r.spare = r.spare[n-1], r.spare[:n-1]
	} else {
		r.sweepEnvs()
		e = r.newEnv(r.process)
		e.virtual = isVirtual(t.ClassOf(t.Object()))
		go e.work()
	}
	r.envs[t] = e
	return e
}

func isVirtual(class *vm.Class) bool { return class.Extends("java/lang/BaseVirtualThread") }

// sweepEnvs ends the OS threads of the Java threads that have ended.
func (r *Runtime) sweepEnvs() {
	if len(r.envs) < r.sweepAt {
		return
	}
	for t, e := range r.envs {
		if t.State() == vm.Ended {
			delete(r.envs, t)
			e.orders <- order{}
		}
	}
	r.sweepAt = 2 * len(r.envs)
}

// work never unlocks its OS thread, which therefore ends with it.
func (e *env) work() {
	runtime.LockOSThread()
	e.claim()
	defer e.release()
	e.obey()
}

// request has the machine serve a JNI function.
func (e *env) request(m message) word {
	if int64(unix.Gettid()) != e.threadID.Load() {
		machine := e.runtime.machine
		machine.Post(func() {
			machine.Fail(fmt.Errorf("JNI %s: the JNIEnv belongs to another thread, or to one that has detached", m.function.name))
		})
		sleepForGood()
	}
	e.messages <- m
	return e.result()
}

func (e *env) result() word {
	result, ok := e.obey()
	if !ok {
		sleepForGood()
	}
	return result
}

// obey runs jobs until the machine sends a result, or is closed.
func (e *env) obey() (result word, ok bool) {
	for {
		o, ok := poll(e.orders)
		if !ok {
			select {
			case o = <-e.orders:
			case <-e.runtime.closed:
				return 0, false
			}
		}
		if o.job == nil {
			return o.result, true
		}
		e.messages <- e.run(o.job)
	}
}

func (e *env) run(job func() word) message {
	if e.depth > 0 {
		if e.stackEnd == 0 {
			e.stackEnd = e.process.stackEnd()
		}
		if e.process.stackPointer()-e.stackEnd < stackReserve {
			return message{noStack: true}
		}
	}
	e.depth++
	defer func() { e.depth-- }()
	return message{result: job()}
}

// poll receives from a channel if something comes within spinTime.
func poll[T any](channel <-chan T) (value T, ok bool) {
	const pollsPerYield = 200
	if runtime.NumCPU() == 1 {
		return value, false
	}
	for start := time.Now(); time.Since(start) < spinTime; {
		for range pollsPerYield {
			select {
			case value = <-channel:
				return value, true
			default:
			}
		}
		// On a busy machine the other side may be waiting for this very processor.
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	}
	return value, false
}
