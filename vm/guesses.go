package vm

// What an optimising compiler asks of the machine, to guess and to inline.

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Activation is a compiled frame that is in a call.
type Activation struct {
	Method   *Method
	Index    int
	Distance interp.Link // above the callee's frame
}

// A CallSite is a call in machine code.
type CallSite struct {
	Activation
	Outer []Activation // the frames into which the caller is inlined, innermost first
}

// Context is the machine's registers.
func (m *Machine) Context() *interp.Context { return m.context }

// MakeRoom lets the running thread's top frame reach some bytes down, if its stack may grow so far,
// and returns where the frame then is.
func (m *Machine) MakeRoom(bytes int32) (interp.Frame, bool) {
	t := m.current
	ok := memory.Addr(t.top).Plus(-bytes) >= m.context.StackLimit || t.growStack(uint64(t.height(t.top))+uint64(bytes))
	return t.top, ok
}

// invalidate takes all frames out of the optimised code that holds a method's.
func (m *Machine) invalidate(method *Method, why string) {
	if m.compiler == nil || !m.compiler.Invalidate(method, why) {
		return
	}
	for _, t := range m.Threads() {
		for frame := range t.Frames() {
			address := frame.ReturnAddress()
			if address != 0 && m.compiler.IsInvalid(address) {
				frame.park()
			}
		}
	}
}
