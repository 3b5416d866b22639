package vm

// What an optimising compiler asks of the machine, to guess and to inline.

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Activation is a frame into which its callee is inlined.
type Activation struct {
	Method   *Method
	Index    int
	Distance interp.Link // above the callee's frame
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
			if address := frame.ReturnAddress(); address != 0 {
				if _, invalid := m.compiler.Inliners(address); invalid {
					frame.park()
				}
			}
		}
	}
}
