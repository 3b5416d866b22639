package host

import "sync"

// A ToolRequest is what a tool such as jcmd asks of the VM. It arrives like a signal.
type ToolRequest struct {
	ID      int // zero until it is posted
	Command string
	Args    [3]string
}

// toolRequests are those that await their answers. Other goroutines use them.
type toolRequests struct {
	mutex   sync.Mutex
	last    int
	replies map[int]func(answer string)
	// expectsOwn says that the program has sent a request itself, which HasStartedTool has yet to be asked about.
	expectsOwn bool
}

// PostToolRequest has a request arrive. Any goroutine may call it. Reply is called on the machine's.
func (h *Host) PostToolRequest(request ToolRequest, reply func(answer string)) {
	t := &h.tools
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.replies == nil {
		t.replies = map[int]func(string){}
	}
	t.last++
	request.ID = t.last
	t.replies[request.ID] = reply
	h.post(Arrival{Tool: request})
}

// AnswerTool answers a request, unless that has been done before, as it has in a replay.
func (h *Host) AnswerTool(request ToolRequest, answer string) {
	t := &h.tools
	t.mutex.Lock()
	reply := t.replies[request.ID]
	delete(t.replies, request.ID)
	t.mutex.Unlock()
	if reply != nil {
		reply(answer)
	}
}

// NoteOwnToolRequest says that the program is about to send a request to a VM, which may be its own.
func (h *Host) NoteOwnToolRequest() {
	h.tools.mutex.Lock()
	defer h.tools.mutex.Unlock()
	h.tools.expectsOwn = true
}

// HasStartedTool reports whether a request from a process is this program's or its child's. Any goroutine may call it.
func (h *Host) HasStartedTool(tool PID) bool {
	if tool != h.direct.PID() {
		h.direct.mu.Lock()
		defer h.direct.mu.Unlock()
		return h.direct.children[tool] != nil
	}
	h.tools.mutex.Lock()
	defer h.tools.mutex.Unlock()
	isOwn := h.tools.expectsOwn
	h.tools.expectsOwn = false
	return isOwn
}
