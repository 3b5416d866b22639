package jni

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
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
	caller   trap.Caller
	result   word
	noStack  bool // the job was not begun
}

// order goes from the machine to C: a job to run, or with none the result of a JNI function.
type order struct {
	job    func() word
	result word
}

// envBlock is what a JNIEnv* points to.
type envBlock struct {
	table  word
	caller trap.Caller // of the latest JNI function
}

// env is a JNIEnv: the link between a Java thread and its OS thread.
type env struct {
	runtime  *Runtime
	process  *process
	addr     word
	messages chan message
	orders   chan order
	threadID atomic.Int64
	// waiting says that the OS thread has sent a message with this caller, and has had no order since.
	waiting atomic.Bool
	caller  trap.Caller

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
		e.addr = p.malloc(memory.SizeOf[envBlock]())
		r.envAddrs = append(r.envAddrs, e.addr)
	}
	*memory.At[envBlock](e.addr.addr()) = envBlock{table: p.envTable}
	p.envs.Store(e.addr, e)
	return e
}

// claim makes e the JNIEnv of the calling OS thread.
func (e *env) claim() {
	id := trap.Self()
	e.threadID.Store(int64(id))
	e.process.claimed.Store(id, true)
	e.runtime.mutex.Lock()
	defer e.runtime.mutex.Unlock()
	e.runtime.byThreadID[id] = e
}

func (e *env) release() {
	r := e.runtime
	r.mutex.Lock()
	defer r.mutex.Unlock()
	id := trap.ThreadID(e.threadID.Swap(0))
	delete(r.byThreadID, id)
	e.process.claimed.Delete(id)
	r.freeAddrs = append(r.freeAddrs, e.addr)
}

// envOn is the JNIEnv of an OS thread, or nil.
func (r *Runtime) envOn(id trap.ThreadID) *env {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.byThreadID[id]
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
		e = r.newEnv(r.process)
		e.virtual = isVirtual(t.ClassOf(t.Object()))
		if err := r.process.startThread(e.work); err != nil {
			r.machine.Fail(err)
		}
	}
	r.envs[t] = e
	return e
}

func isVirtual(class *vm.Class) bool { return class.Extends("java/lang/BaseVirtualThread") }

// threadEnded ends the OS thread of a Java thread, which runs C's destructors for it.
func (r *Runtime) threadEnded(t *vm.Thread) {
	if e := r.envs[t]; e != nil {
		delete(r.envs, t)
		e.command(order{})
	}
}

// work is the life of an OS thread.
func (e *env) work() {
	e.claim()
	defer e.release()
	e.obey()
}

// request has the machine serve a JNI function.
func (e *env) request(m message) word {
	if int64(trap.Self()) != e.threadID.Load() {
		machine := e.runtime.machine
		machine.Post(func() {
			machine.Fail(fmt.Errorf("JNI %s: the JNIEnv belongs to another thread, or to one that has detached", m.function.name))
		})
		e.process.strand()
	}
	if e.runtime.exited.Load() {
		e.process.strand()
	}
	m.caller = memory.At[envBlock](e.addr.addr()).caller
	e.send(m)
	return e.result()
}

// send gives the machine the turn.
func (e *env) send(m message) {
	e.caller = m.caller
	e.waiting.Store(true)
	e.messages <- m
}

// command gives C the turn.
func (e *env) command(o order) {
	e.waiting.Store(false)
	e.orders <- o
}

func (e *env) result() word {
	result, ok := e.obey()
	if !ok {
		e.process.strand()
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
		e.send(e.run(o.job))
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
