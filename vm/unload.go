package vm

// holdRunningClasses keeps the classes that have frames through a major collection.
func (m *Machine) holdRunningClasses() {
	for _, t := range m.Threads() {
		for frame := range t.Frames() {
			m.Heap.Hold(frame.Method.Class.Group())
		}
	}
}

// unloadDeadClasses comes after a major collection.
func (m *Machine) unloadDeadClasses() {
	var unloaded []*Class
	m.Unload(func(c *Class) {
		for method := range c.AllMethods() {
			m.forgetCode(method, "unloaded")
		}
		unloaded = append(unloaded, c)
	})
	if len(unloaded) == 0 {
		return
	}
	if m.compiler != nil {
		m.compiler.DropUnloaded()
	}
	if m.RecyclingIsDue() {
		for _, method := range m.Methods() {
			if method.HasRun() {
				m.invalidate(method, "classes were unloaded")
			}
		}
		m.Recycle()
	}
	for _, c := range unloaded {
		m.announceClassUnloaded(c)
	}
}

// forgetCode ends all that the compiler has made of a method's body, or learnt about it.
func (m *Machine) forgetCode(method *Method, why string) {
	if m.compiler == nil || !method.HasRun() {
		return
	}
	m.invalidate(method, why)
	if method.IsCompiled() {
		method.SetInterpreted()
		m.compiler.Drop(method, why)
	}
	m.compiler.Forget(method)
}
