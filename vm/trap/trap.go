// Package trap stands between the kernel's signals and the C code that shares vmdbg's process. It
// halts C's threads, for a debugger or at a fault, and it keeps C's own handlers from harming Go.
//
// A thread is halted inside a signal handler, so nothing needs ptrace or a second process. The handler
// is in assembly (trap_amd64.s), since Go cannot run there. It fills in a slot of a shared table, rings
// a bell and sleeps; Go reads and changes the thread's registers in the context that the kernel has
// saved, and wakes it.
//
// Two functions of the C library are redirected, which covers every library however it finds them.
// sigaction puts each handler on the alternate stack, since a goroutine's has no room for one; and for
// a signal that vmdbg needs it only notes C's handler, which vmdbg's then calls for what happens in C.
// pthread_sigmask leaves faults unblocked, since the kernel kills a process that faults with them blocked.
//
// It is not offered as API.
package trap

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
)

// The states of a slot.
const (
	slotFree     = iota
	slotClaimed  // a handler is filling it in
	slotHalted   // its thread sleeps, and Go has yet to hear
	slotDeclined // its thread could not be halted, and has gone on
	slotSeen
	slotResumed
)

const slotCount = 1024

// slot is what a signal handler tells Go.
type slot struct {
	state   uint32
	id      int32
	signal  int32 // zero for a call of exit
	status  int32 // of that exit
	info    memory.Addr
	context memory.Addr
	g       uintptr // zero unless Go knows the thread
}

// shared is all that the assembly and Go both see.
type shared struct {
	pid           int32
	bell          uint32
	libcSigaction uintptr
	goHandler     uintptr
	errnoLocation uintptr
	serveUpcall   uintptr
	previous      [signalCount]uintptr    // the handlers that vmdbg's has displaced
	wanted        [signalCount]libcAction //nolint:unused // only the assembly needs it
	slots         [slotCount]slot
}

// symbols locates what the assembly defines. It is zero where there is none for the processor.
type symbols struct {
	shared, handler, sigaction, sigmask, onExit, noteCaller memory.Addr
	invoke, upcall, goStart, goEnd                          memory.Addr
}

// ErrUnsupported says that there is no assembly for this processor.
var ErrUnsupported = errors.New("vmdbg looks into C on x86-64 only")

// Process is this process's traps. There must be only one.
type Process struct {
	symbols symbols
	shared  *shared
	// trapped is given each thread that has halted by itself. It must not block.
	trapped func(*Thread)

	mutex       sync.Mutex
	halted      map[ThreadID]*Thread
	requests    map[ThreadID][]chan answer
	steps       map[ThreadID]chan *Thread
	goThreads   map[ThreadID]bool
	breakpoints map[memory.Addr]breakpoint
	stubs       []byte // the unused part of a page of code
}

// Install sets the traps.
func Install(trapped func(*Thread)) (*Process, error) {
	p := &Process{
		trapped: trapped, halted: map[ThreadID]*Thread{}, requests: map[ThreadID][]chan answer{},
		steps: map[ThreadID]chan *Thread{}, goThreads: map[ThreadID]bool{}, breakpoints: map[memory.Addr]breakpoint{},
	}
	locate(&p.symbols)
	if p.symbols.shared == 0 {
		return nil, ErrUnsupported
	}
	p.shared = memory.At[shared](p.symbols.shared)
	p.shared.pid = int32(os.Getpid())
	if err := p.takeSignals(); err != nil {
		return nil, fmt.Errorf("vmdbg cannot look into C on this system: %w", err)
	}
	p.shared.errnoLocation, _ = purego.Dlsym(purego.RTLD_DEFAULT, "__errno_location") // Every C library has it.
	reserveThreads()
	go p.listen()
	return p, nil
}

// reserveThreads leaves Go with idle threads, which it keeps for good. To start one takes locks in the
// C library, and a thread that is halted may hold those until a goroutine releases it.
func reserveThreads() {
	const forSystemCalls, mostProcessors = 12, 32
	var started sync.WaitGroup
	count := forSystemCalls + min(runtime.GOMAXPROCS(0), mostProcessors)
	started.Add(count)
	for range count {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		}()
	}
	started.Wait()
}

// CatchExit makes the next call of C's exit a trap, once C's own exit handlers have run.
func (p *Process) CatchExit() {
	if onExit, err := purego.Dlsym(purego.RTLD_DEFAULT, "on_exit"); err == nil {
		purego.SyscallN(onExit, uintptr(p.symbols.onExit), 0)
	}
}

// InGo reports whether an address is in vmdbg's own code.
func (p *Process) InGo(address memory.Addr) bool {
	return p.symbols.goStart <= address && address < p.symbols.goEnd
}

func (p *Process) listen() {
	for {
		rung := atomic.LoadUint32(&p.shared.bell)
		for i := range p.shared.slots {
			s := &p.shared.slots[i]
			switch atomic.LoadUint32(&s.state) {
			case slotHalted:
				atomic.StoreUint32(&s.state, slotSeen)
				p.admit(p.newThread(s))
			case slotDeclined:
				p.declined(ThreadID(s.id), s.g != 0)
				atomic.StoreUint32(&s.state, slotFree)
			}
		}
		futex(&p.shared.bell, futexWait, rung)
	}
}

// The operations on a futex that is private to the process.
const (
	futexWait = 128
	futexWake = 129
)

func futex(word *uint32, operation uintptr, value uint32) {
	// Each caller looks at the word again, whatever the result.
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(memory.AddrOfValue(word)), operation, uintptr(value), 0, 0, 0)
}

func (s *slot) resume() {
	atomic.StoreUint32(&s.state, slotResumed)
	futex(&s.state, futexWake, math.MaxInt32)
}
