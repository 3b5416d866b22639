package trap

// The foreign function API chooses the register or stack slot of each argument by itself. So its calls,
// in both directions, go through a plain record of those.

import (
	"runtime"

	"github.com/ebitengine/purego"

	"example.com/vmdbg/vm/memory"
)

// A Call holds the registers that pass arguments, and afterwards those that pass results.
type Call struct {
	// Integers are in the processor's own order: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9.
	Integers [10]uint64
	Floats   [8]uint64
	// Stack is where the arguments in memory begin.
	Stack memory.Addr
	// Target is the function to call, or in a call from C the value that its stub was made with.
	Target uintptr

	// These are for a call into C.
	stackSize int
	Errno     int32

	// Caller is for a call from C.
	Caller Caller
}

// Invoke calls C on this thread, with a copy of stack as its arguments in memory.
func (p *Process) Invoke(call *Call, stack []byte) {
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(call)
	call.stackSize = len(stack)
	if len(stack) > 0 {
		pins.Pin(&stack[0])
		call.Stack = memory.AddrOfValue(&stack[0])
	}
	purego.SyscallN(uintptr(p.symbols.invoke), uintptr(memory.AddrOfValue(call)))
}

// ServeUpcalls names the function that serves each call of an UpcallStub, on C's own thread.
func (p *Process) ServeUpcalls(serve func(*Call)) {
	p.shared.serveUpcall = purego.NewCallback(func(call memory.Addr) uintptr {
		serve(memory.At[Call](call))
		return 0
	})
}

// UpcallStub makes a C function of any type.
func (p *Process) UpcallStub(target uintptr) (memory.Addr, error) {
	return p.stub(p.symbols.upcall, target)
}
