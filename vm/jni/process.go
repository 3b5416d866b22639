package jni

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// process is what all machines must share: purego has few callbacks and never frees one, and the
// dynamic linker knows one copy of each file. A callback finds its machine by its first argument.
type process struct {
	envTable, vmTable word
	envs              sync.Map // from a JNIEnv* to its *env
	runtimes          sync.Map // from a JavaVM* to its *Runtime
	claimed           sync.Map // the threads that have a JNIEnv
	opened            sync.Map // the paths that dlopen has been given
	program           word     // the handle of vmdbg itself
	upcalls           upcallTable
	jdk               jdkLibraries

	traps   *trap.Process // nil if they cannot be set
	noTraps error

	threadEntry uintptr
	started     atomic.Uint64
	starting    sync.Map // from the argument of threadEntry to its work
	stranded    sync.Map // from a thread that runs exit handlers to the channel that says it never will finish

	libc libc
}

// libc holds addresses in the C library.
type libc struct {
	malloc, free, dlopen, dladdr, getcontext, signal     uintptr
	stdout, fflush, setvbuf, tryLock, unlock             uintptr
	create, detach, self, getattr, getstack, destroyAttr uintptr
	createKey, setSpecific                               uintptr
	environ, setlocale, langinfo, finalize               uintptr
}

func (c *libc) find() (err error) {
	for name, address := range map[string]*uintptr{
		"malloc": &c.malloc, "free": &c.free, "dlopen": &c.dlopen, "dladdr": &c.dladdr, "getcontext": &c.getcontext, "signal": &c.signal,
		"stdout": &c.stdout, "fflush": &c.fflush, "setvbuf": &c.setvbuf, "ftrylockfile": &c.tryLock, "funlockfile": &c.unlock,
		"pthread_create": &c.create, "pthread_detach": &c.detach, "pthread_self": &c.self,
		"pthread_getattr_np": &c.getattr, "pthread_attr_getstack": &c.getstack, "pthread_attr_destroy": &c.destroyAttr,
		"pthread_key_create": &c.createKey, "pthread_setspecific": &c.setSpecific,
		"environ": &c.environ, "setlocale": &c.setlocale, "nl_langinfo": &c.langinfo, "__cxa_finalize": &c.finalize,
	} {
		*address, err = purego.Dlsym(purego.RTLD_DEFAULT, name)
		if err != nil {
			return fmt.Errorf("JNI needs the GNU C library: %w", err)
		}
	}
	return nil
}

var theProcess = sync.OnceValues(newProcess)

func newProcess() (p *process, err error) {
	p = &process{}
	if err := p.libc.find(); err != nil {
		return nil, err
	}
	p.program = callC(p.libc.dlopen, 0, purego.RTLD_LAZY)
	const allCategories = 6
	callC(p.libc.setlocale, allCategories, uintptr(p.store(0))) // the empty name asks the environment
	p.traps, p.noTraps = trap.Install(p.trapped)
	if p.traps != nil {
		p.serveUpcalls()
	}
	p.threadEntry = purego.NewCallback(p.runThread)
	p.vmTable = p.store(p.vmFunctions()...)
	p.envTable, err = p.newEnvTable()
	return p, err
}

func callC(function uintptr, args ...uintptr) word {
	result, _, _ := purego.SyscallN(function, args...)
	return word(result)
}

func (p *process) malloc(size int) word { return callC(p.libc.malloc, uintptr(max(size, 1))) }

func (p *process) free(block word) { callC(p.libc.free, uintptr(block)) }

// store copies words to C's heap.
func (p *process) store(words ...word) word {
	block := p.malloc(len(words) * memory.SizeOf[word]())
	copy(memory.Slice[word](block.addr(), len(words)), words)
	return block
}

func (p *process) stdout() uintptr { return *memory.At[uintptr](memory.Addr(p.libc.stdout)) }

// environment is C's, with what setenv has done to it.
func (p *process) environment() []string {
	settings := []string{}
	for list := *memory.At[memory.Addr](memory.Addr(p.libc.environ)); list != 0 && *memory.At[word](list) != 0; list += 8 {
		settings = append(settings, memory.At[memory.Addr](list).CString())
	}
	return settings
}

// startThread runs work on a thread that the C library makes. Unlike one of Go's it ends as C expects,
// with the destructors of its thread-local variables, and those may call JNI.
func (p *process) startThread(work func()) error {
	key := word(p.started.Add(1))
	p.starting.Store(key, work)
	var status int32
	p.withScratch(func(block uintptr, thread []word) {
		status = int32(callC(p.libc.create, block, 0, p.threadEntry, uintptr(key)))
		if status == 0 {
			callC(p.libc.detach, uintptr(thread[0]))
		}
	})
	if status != 0 {
		p.starting.Delete(key)
		return fmt.Errorf("cannot start a thread for C: %w", unix.Errno(status))
	}
	return nil
}

func (p *process) runThread(key word) word {
	work, _ := p.starting.LoadAndDelete(key)
	work.(func())()
	return 0
}

// scratchWords has room for a ucontext_t, the largest struct that libc is asked to fill in.
const scratchWords = 640

func (p *process) withScratch(use func(block uintptr, words []word)) {
	block := p.malloc(scratchWords * memory.SizeOf[word]())
	defer p.free(block)
	use(uintptr(block), memory.Slice[word](block.addr(), scratchWords))
}

// stackEnd is the lowest address of the calling OS thread's stack, or zero if libc cannot tell.
func (p *process) stackEnd() (end word) {
	p.withScratch(func(block uintptr, words []word) {
		start, size, attributes := block, block+8, block+16
		if int32(callC(p.libc.getattr, uintptr(callC(p.libc.self)), attributes)) == 0 {
			callC(p.libc.getstack, attributes, start, size)
			callC(p.libc.destroyAttr, attributes)
			end = words[0]
		}
	})
	return end
}

// stackPointer is where a C function that is called now would start on the calling OS thread's stack.
func (p *process) stackPointer() (pointer word) {
	p.withScratch(func(block uintptr, words []word) {
		callC(p.libc.getcontext, block)
		pointer = words[abis[runtime.GOARCH].contextStackPointer]
	})
	return pointer
}

// holds reports whether an address is in the library itself.
func (p *process) holds(l *library, address word) bool {
	_, base := p.fileAt(address)
	return base.addr() == l.linkMap().base
}

// fileAt names the shared object that holds an address, and tells where that is loaded.
func (p *process) fileAt(address word) (path string, base word) {
	p.withScratch(func(block uintptr, info []word) {
		if int32(callC(p.libc.dladdr, uintptr(address), block)) != 0 {
			path, base = info[0].addr().CString(), info[1]
		}
	})
	return path, base
}
