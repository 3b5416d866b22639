package jni

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm/memory"
)

// process is what all machines must share: purego has few callbacks and never frees one, and the
// dynamic linker knows one copy of each file. A callback finds its machine by its first argument.
type process struct {
	envTable, vmTable word
	envs              sync.Map // from a JNIEnv* to its *env
	runtimes          sync.Map // from a JavaVM* to its *Runtime
	opened            sync.Map // the paths that dlopen has been given

	libc struct{ malloc, free, fflush, stdout, dladdr, getcontext, self, getattr, getstack, destroyAttr uintptr }
}

var theProcess = sync.OnceValues(newProcess)

func newProcess() (*process, error) {
	p := &process{}
	for name, address := range map[string]*uintptr{
		"malloc": &p.libc.malloc, "free": &p.libc.free, "fflush": &p.libc.fflush, "stdout": &p.libc.stdout,
		"dladdr": &p.libc.dladdr, "getcontext": &p.libc.getcontext, "pthread_self": &p.libc.self,
		"pthread_getattr_np": &p.libc.getattr, "pthread_attr_getstack": &p.libc.getstack, "pthread_attr_destroy": &p.libc.destroyAttr,
	} {
		var err error
		if *address, err = purego.Dlsym(purego.RTLD_DEFAULT, name); err != nil {
			return nil, fmt.Errorf("JNI needs the GNU C library: %w", err)
		}
	}
	table := make([]word, reservedEnvSlots)
	for _, f := range envFunctions() {
		table = append(table, word(purego.NewCallback(p.callback(&f))))
	}
	p.envTable, p.vmTable = p.store(table...), p.store(p.vmFunctions()...)
	return p, nil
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

// flushStreams does for C's buffered output what C's exit would. It does not wait long, since a
// thread that is blocked in reading a stream holds that stream's lock.
func (p *process) flushStreams() {
	done := make(chan struct{})
	go func() {
		defer close(done)
		callC(p.libc.fflush, *memory.At[uintptr](memory.Addr(p.libc.stdout)))
		callC(p.libc.fflush, 0)
	}()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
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

// fileAt names the shared object that holds an address, and tells where that is loaded.
func (p *process) fileAt(address word) (path string, base word) {
	p.withScratch(func(block uintptr, info []word) {
		if int32(callC(p.libc.dladdr, uintptr(address), block)) != 0 {
			path, base = info[0].addr().CString(), info[1]
		}
	})
	return path, base
}

// floatResult is returned in a floating-point register. purego allows a callback that only as a struct.
type floatResult struct{ Value float64 }

func floatBits(f float64) word { return word(math.Float64bits(f)) }

// callback makes the Go function that C calls for f.
func (p *process) callback(f *function) any {
	if f.floatResult {
		return adapt(p, f, func(w word) floatResult { return floatResult{math.Float64frombits(uint64(w))} })
	}
	return adapt(p, f, func(w word) word { return w })
}

// adapt may name more parameters than C passes: the others are read from registers and callers'
// frames, and never used.
func adapt[R any](p *process, f *function, result func(word) R) any {
	switch {
	case f.variadic:
		return func(f0, f1, f2, f3, f4, f5, f6, f7 float64, env,
			w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16,
			w17, w18, w19, w20, w21, w22, w23, w24, w25, w26, w27, w28, w29, w30, w31 word,
		) R {
			return result(p.request(env, message{function: f, args: [4]word{w1, w2, w3, w4}, passed: &passedArgs{
				words: [maxWords]word{
					env, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16,
					w17, w18, w19, w20, w21, w22, w23, w24, w25, w26, w27, w28, w29, w30, w31,
				},
				floats: [floatRegisters]word{
					floatBits(f0), floatBits(f1), floatBits(f2), floatBits(f3), floatBits(f4), floatBits(f5), floatBits(f6), floatBits(f7),
				},
			}}))
		}
	case f.floatArg:
		return func(env, w1, w2 word, value float64) R {
			return result(p.request(env, message{function: f, args: [4]word{w1, w2, floatBits(value)}}))
		}
	}
	return func(env, w1, w2, w3, w4 word) R {
		return result(p.request(env, message{function: f, args: [4]word{w1, w2, w3, w4}}))
	}
}

func (p *process) request(addr word, m message) word {
	found, ok := p.envs.Load(addr)
	if !ok {
		sleepForGood()
	}
	return found.(*env).request(m)
}

// sleepForGood is the end of a thread in C whose machine is gone: C's frames cannot be unwound.
func sleepForGood() { select {} }
