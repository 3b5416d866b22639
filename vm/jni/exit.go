package jni

import (
	"debug/elf"
	"runtime"
	"slices"
	"time"

	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// Finalize runs the destructors and exit handlers of the program's own libraries, once it has exited.
func (r *Runtime) Finalize() { r.finalize(false) }

// FinalizeProcess is Finalize for a process that is about to end. It does all that C's exit would,
// for the libraries that those depend on too.
func (r *Runtime) FinalizeProcess() { r.finalize(true) }

func (r *Runtime) finalize(all bool) {
	p := r.process
	if p == nil || r.exited.Swap(true) {
		return
	}
	defer r.FlushOutput()
	if r.skipsExitHandlers {
		return
	}
	done, stranded := make(chan struct{}), make(chan struct{})
	err := p.startThread(func() {
		defer close(done)
		p.stranded.Store(trap.Self(), stranded)
		if all {
			callC(p.libc.finalize, 0)
		}
		for _, l := range slices.Backward(r.opened) {
			l.runDestructors()
		}
	})
	if err != nil {
		return
	}
	select {
	case <-done:
	case <-stranded:
	}
}

// SkipExitHandlers is for an end that C's handlers would not have seen, such as a crash.
func (r *Runtime) SkipExitHandlers() { r.skipsExitHandlers = true }

// runDestructors does what the dynamic linker does at an exit. The compiler's own destructor, which
// each library has, runs the handlers that the library has given to atexit.
func (l *library) runDestructors() {
	if l.shared {
		return
	}
	array, size := l.dynamicEntry(elf.DT_FINI_ARRAY), l.dynamicEntry(elf.DT_FINI_ARRAYSZ)
	destructors := memory.Slice[uintptr](l.linkMap().base+array.addr(), int(size)/memory.SizeOf[word]())
	for _, destructor := range slices.Backward(destructors) {
		callC(destructor)
	}
}

// FlushOutput writes what C has buffered for its standard output, and with the program's exit for
// every stream. It does not wait long, since a blocked or halted thread may hold a stream's lock.
func (r *Runtime) FlushOutput() {
	p := r.process
	if !r.InUse() {
		return
	}
	done, all := make(chan struct{}), r.exited.Load()
	go func() {
		defer close(done)
		runtime.LockOSThread() // a stream's lock belongs to a thread
		defer runtime.UnlockOSThread()
		stdout := p.stdout()
		if int32(callC(p.libc.tryLock, stdout)) == 0 {
			callC(p.libc.fflush, stdout)
			callC(p.libc.unlock, stdout)
		}
		if all {
			callC(p.libc.fflush, 0)
		}
	}()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
	r.machine.Host().FlushSharedOutput()
}

// strand is the end of a thread in C whose machine is gone: C's frames cannot be unwound.
func (p *process) strand() {
	p.noteStranded(trap.Self())
	select {}
}

// noteStranded ends the wait for exit handlers, if the thread that will never go on is theirs.
func (p *process) noteStranded(id trap.ThreadID) (ranHandlers bool) {
	stranded, ranHandlers := p.stranded.LoadAndDelete(id)
	if ranHandlers {
		close(stranded.(chan struct{}))
	}
	return ranHandlers
}
