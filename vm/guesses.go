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

// HasRun reports whether the method has instructions yet.
func (m *Method) HasRun() bool { return m.code != 0 }

// HasProbes reports whether a debugger wants to hear of any of the method's instructions.
func (m *Method) HasProbes() bool { return m.HasRun() && len(m.probes) > 0 }

// OnlyTarget is the method that all calls of this one have selected so far, or nil.
func (m *Method) OnlyTarget() *Method {
	if m.polymorphic {
		return nil
	}
	return m.firstTarget
}

func (m *Method) noteTarget(selected *Method) {
	if m.firstTarget == nil {
		m.firstTarget = selected
	}
	m.polymorphic = m.polymorphic || selected != m.firstTarget
}

func (m *Method) vtableEntry() memory.Offset {
	return memory.Offset(memory.SizeOf[interp.Class]() + 4*m.vtableSlot)
}

// Selected is the method that a call of resolved has run for a receiver of the class, or nil.
func (c *Class) Selected(resolved *Method) *Method {
	m := c.machine
	selected := interp.Lookup(m.Space.Base, c.Offset, resolved.Offset)
	if selected == 0 && !resolved.IsFinal() && !resolved.Class.IsInterface() && c.IsSubtypeOf(resolved.Class) {
		selected = *memory.At[memory.Offset](m.Space.Addr(c.Offset + resolved.vtableEntry()))
	}
	if selected == 0 {
		return nil
	}
	return m.Method(selected)
}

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
