package vm

import "example.com/vmdbg/vm/host"

// serveTool starts the thread that answers a request of the attach protocol.
func (m *Machine) serveTool(request host.ToolRequest) {
	t := m.newThread(true)
	t.toolRequest = &request
	t.next = newThreadObject("Attach Listener", func(t *Thread) error {
		serve, err := t.runtimeMethod("serveTool")
		if err != nil {
			return err
		}
		return t.callThen(Reflective, serve, nil, exitThread)
	})
}

// ToolRequest is what the calling thread was started to answer.
func (c *Call) ToolRequest() host.ToolRequest { return *c.thread.toolRequest }
