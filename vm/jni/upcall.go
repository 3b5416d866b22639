package jni

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
	"example.com/vmdbg/vm/trap"
)

// upcall is a method handle that C can call.
type upcall struct {
	*signature
	function
	runtime *Runtime
	stub    upcallStub
	handle  word // a global reference
}

type upcallStub struct {
	number  uintptr
	address word
}

// upcallTable holds those of all machines, since a stub knows only its number.
type upcallTable struct {
	mutex sync.Mutex
	all   []*upcall // nil once it has been freed
	free  []upcallStub
	// detachKey has a destructor that detaches a thread which an upcall has attached.
	detachKey uintptr
}

func (p *process) serveUpcalls() {
	p.traps.ServeUpcalls(p.upcall)
	detach := purego.NewCallback(func(javaVM word) word {
		if r, ok := p.runtimes.Load(javaVM); ok {
			r.(*Runtime).detach()
		}
		return 0
	})
	p.withScratch(func(block uintptr, key []word) {
		callC(p.libc.createKey, block, detach)
		p.upcalls.detachKey = uintptr(uint32(key[0]))
	})
}

func (p *process) addUpcall(u *upcall) error {
	t := &p.upcalls
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if n := len(t.free); n > 0 {
		u.stub, t.free = t.free[n-1], t.free[:n-1]
	} else {
		address, err := p.traps.UpcallStub(uintptr(len(t.all)))
		if err != nil {
			return err
		}
		u.stub = upcallStub{uintptr(len(t.all)), word(address)}
		t.all = append(t.all, nil)
	}
	t.all[u.stub.number] = u
	return nil
}

// makeUpcallStub is given a MethodHandle, the ABI, and where the arguments and results lie.
func (r *Runtime) makeUpcallStub(c *vm.Call) error {
	s, err := readSignature(c, c.RefField(c.Ref(0), "type"), c.RefField(c.Ref(2), "argRegs"), c.RefField(c.Ref(2), "retRegs"))
	if err != nil {
		return err
	}
	basic := strings.NewReplacer("Z", "I", "B", "I", "C", "I", "S", "I").Replace(fmt.Sprintf("(%s)%c", s.params, s.result))
	invoker, err := c.HandlePrimitive(c.BootClass("java/lang/invoke/MethodHandle").DeclaredMethod("invokeBasic", ""), basic)
	if err != nil {
		return err
	}
	u := &upcall{signature: s, runtime: r}
	u.function = function{name: "upcall", serve: func(a *activation) (word, error) { return u.enter(a, invoker) }}
	if err := r.process.addUpcall(u); err != nil {
		return c.Throw("java/lang/OutOfMemoryError", err.Error())
	}
	u.handle = r.refs.add(globalRef, c.Ref(0), nil)
	r.foreign.upcalls[u.stub.address] = u
	r.machine.OpenToC = true
	return c.ReturnLong(int64(u.stub.address))
}

func (r *Runtime) freeUpcallStub(c *vm.Call) error {
	u := r.foreign.upcalls[word(c.Long(0))]
	if u == nil {
		return c.ReturnBool(false)
	}
	delete(r.foreign.upcalls, u.stub.address)
	r.refs.remove(u.handle)
	t := &r.process.upcalls
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.all[u.stub.number] = nil
	t.free = append(t.free, u.stub)
	return c.ReturnBool(true)
}

// upcall runs on the thread that has called a stub. As under java, one that Java does not know is
// attached for the rest of its life.
func (p *process) upcall(call *trap.Call) {
	p.upcalls.mutex.Lock()
	u := p.upcalls.all[call.Target]
	p.upcalls.mutex.Unlock()
	if u == nil {
		p.failOwner("C has called an upcall stub whose arena is closed")
	}
	r := u.runtime
	e := r.envOn(trap.Self())
	if e == nil {
		e = r.attachThread(p, attachArgs{}, true)
		callC(p.libc.setSpecific, p.upcalls.detachKey, uintptr(r.javaVM))
	}
	if e == nil {
		p.strand()
	}
	var buffer word
	if len(u.results) > 1 {
		buffer = p.malloc(bufferSize)
		defer p.free(buffer)
	}
	memory.At[envBlock](e.addr.addr()).caller = call.Caller
	result := e.request(message{function: &u.function, args: [4]word{word(memory.AddrOfValue(call)), buffer}})
	if len(u.results) == 1 {
		u.results[0].store(call, nil, result)
	} else {
		u.eachResult(call, buffer.addr(), func(register, inBuffer *uint64) { *register = *inBuffer })
	}
}

// failOwner ends the program that the calling thread belongs to, and with it the thread.
func (p *process) failOwner(cause string) {
	if r := p.runtimeOf(trap.Self()); r != nil {
		r.machine.Post(func() {
			r.SkipExitHandlers()
			r.machine.Fail(errors.New(cause))
		})
	}
	p.strand()
}

// enter is the machine's side of an upcall.
func (u *upcall) enter(a *activation, invoker *vm.Method) (word, error) {
	call := memory.At[trap.Call](a.args[0].addr())
	args := vm.Refs(a.refs.get(u.handle))
	for i, arg := range u.args {
		value := a.args[1] // The only placeholder here is the buffer for the result.
		if arg.kind != inPlaceholder {
			value = arg.load(call)
		}
		args = append(args, slotOf(u.params[i], value))
	}
	return a.invoke(invoker, args, func(result interp.Slot) (word, error) { return wordOf(u.result, result), nil })
}
