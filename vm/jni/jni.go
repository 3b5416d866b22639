// Package jni loads native libraries, the user's and those of the JDK that need only JNI, and
// serves the Java Native Interface to them.
//
// C never runs on the machine's goroutine. Each Java thread that calls it gets an OS thread, and the
// two take turns: the machine sends a C function to run, C sends back each JNI function that it
// calls, and at last its result. The machine serves a JNI function as the rest of the native method,
// so a call back into Java is one more frame on the green thread, and only the OS thread's stack
// nests. While C has the turn the machine waits a moment, and then parks the Java thread.
//
// C sees no address in Java's heap: references and IDs are numbers that are checked at every use,
// and arrays are lent as copies. So the collector need not know that C is running.
//
// It is not offered as API.
package jni

import (
	"slices"
	"sync"
	"sync/atomic"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// word is a C argument or result: an integer, a pointer, or the bits of a float or double.
type word uintptr

func (w word) addr() memory.Addr { return memory.Addr(w) }

func boolWord(b bool) word {
	if b {
		return 1
	}
	return 0
}

// The status codes of jni.h.
const (
	statusOK       word = 0
	statusError         = ^word(0)
	statusDetached      = ^word(1)
	statusVersion       = ^word(2)
)

// versions lists each version of JNI with the first JDK release here that has it.
var versions = []struct {
	number  int32
	release int
}{
	{0x10001, 0}, {0x10002, 0}, {0x10004, 0}, {0x10006, 0}, {0x10008, 0}, {9 << 16, 0}, {10 << 16, 0},
	{19 << 16, 19}, {20 << 16, 20}, {21 << 16, 21}, {24 << 16, 24},
}

// Runtime is JNI for one machine. It does nothing until the program loads a library.
type Runtime struct {
	machine  *vm.Machine
	versions []int32
	closed   chan struct{}

	process   *process
	serial    uint64 // greater for a newer machine
	javaVM    word
	attached  *vm.Method // at the bottom of each thread that C attaches
	opened    []*library
	libraries map[*vm.Loader][]*library
	bound     map[*vm.Method]*cFunction
	refs      refTable
	methods   idTable[vm.Method]
	fields    idTable[vm.Field]
	foreign   foreign
	loans     map[word]*loan
	// sharesOffHeap says that C has been given the address of a direct buffer.
	sharesOffHeap bool

	envs  map[*vm.Thread]*env
	spare []*env // that virtual threads have left
	pace  pace

	// Trapped is given each of the program's threads that crashes in C, or meets a breakpoint there.
	// Without it, the program fails.
	Trapped func(*trap.Thread)
	// Loaded comes when a library has been opened, before its JNI_OnLoad.
	Loaded func()
	// Entering, unless nil, comes before a thread calls a C function.
	Entering func(t *vm.Thread, function memory.Addr)
	// strangers were running before the first library was loaded, so they are not the program's.
	strangers         []trap.ThreadID
	skipsExitHandlers bool

	// C's threads use these.
	exited        atomic.Bool
	knowsEncoding atomic.Bool // libjava.so has been told it
	mutex         sync.Mutex
	byThreadID    map[trap.ThreadID]*env
	envAddrs      []word
	freeAddrs     []word
}

// New gives a machine JNI.
func New(machine *vm.Machine) *Runtime {
	r := &Runtime{
		machine:    machine,
		closed:     make(chan struct{}),
		libraries:  map[*vm.Loader][]*library{},
		bound:      map[*vm.Method]*cFunction{},
		refs:       refTable{heap: machine.Heap},
		methods:    idTable[vm.Method]{tag: methodTag},
		fields:     idTable[vm.Field]{tag: fieldTag},
		loans:      map[word]*loan{},
		foreign:    foreign{functions: map[word]*cFunction{}, upcalls: map[word]*upcall{}},
		envs:       map[*vm.Thread]*env{},
		byThreadID: map[trap.ThreadID]*env{},
	}
	for _, version := range versions {
		if version.release <= machine.Program.JDK.Release {
			r.versions = append(r.versions, version.number)
		}
	}
	machine.LoadLibrary, machine.BindNative = r.load, r.bind
	machine.Downcall = r.downcall
	return r
}

func (r *Runtime) supports(version word) bool { return slices.Contains(r.versions, int32(version)) }

func (r *Runtime) isClosed() bool {
	select {
	case <-r.closed:
		return true
	default:
		return false
	}
}

// Close must come before the machine's. A thread that is still in C cannot be ended: it runs on
// until it calls JNI, and then sleeps for good.
func (r *Runtime) Close() {
	if !r.InUse() {
		return
	}
	r.exited.Store(true)
	r.FlushOutput()
	close(r.closed)
	for _, e := range r.envs {
		if len(e.activations) > 0 && r.sharesOffHeap {
			r.machine.Space.KeepOffHeap()
		}
	}
	r.mutex.Lock()
	for _, addr := range r.envAddrs {
		r.process.envs.Delete(addr)
	}
	r.mutex.Unlock()
	r.process.runtimes.Delete(r.javaVM)
}
