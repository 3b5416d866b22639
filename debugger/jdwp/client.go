package jdwp

import (
	"maps"
	"slices"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A client is one connected debugger, with all that it has asked for.
type client struct {
	target  *core.Target
	machine *vm.Machine
	conn    *connection
	// listsVirtual says that the list of all threads includes the virtual ones.
	listsVirtual bool

	threads  threadTable
	requests requestTable
	outbox   outbox
	pins     pins

	sandboxed bool // Whatever happens to the machine now will be undone.
	disposed  bool // The debugger has asked to be disconnected.
	exited    bool // It has ended the program itself.
	gone      bool
}

func newClient(target *core.Target, conn *connection, listsVirtual bool) *client {
	c := &client{target: target, machine: target.Machine, conn: conn, listsVirtual: listsVirtual}
	c.threads = threadTable{target: target, known: map[core.ObjectID]*thread{}}
	c.pins = pins{heap: c.machine.Heap, disabled: map[core.ObjectID]heap.Handle{}}
	c.outbox.conn = conn
	c.threads.follow()
	return c
}

// leave undoes all that the debugger has set up, but not what it has changed.
func (c *client) leave() {
	c.gone = true
	c.requests.removeIf(func(*request) bool { return true })
	c.threads.releaseAll()
	c.pins.releaseAll()
	c.conn.close()
}

// isReplay reports whether the machine is following a recording, which nothing may change.
func (c *client) isReplay() bool { return c.machine.Journal().Recorded() }

// holdsProgram reports whether the machine must not run. A replay cannot run some threads without the others.
func (c *client) holdsProgram() bool {
	switch {
	case c.gone:
		return false
	case c.outbox.isFull():
		return true
	case c.isReplay():
		return c.threads.anySuspended()
	}
	return c.threads.allSuspended()
}

// freezeSuspended comes before the machine runs.
func (c *client) freezeSuspended() {
	if c.threads.anySuspended() {
		c.changing()
	}
	c.threads.freeze()
}

// changing comes before the debugger does what a replay of this run could not repeat.
func (c *client) changing() {
	if !c.sandboxed {
		c.machine.Unrepeatable("a JDWP client changed the program or its schedule")
	}
}

// needsSandbox reports whether a command would allocate or run Java in a replay.
func (c *client) needsSandbox(p packet) bool {
	return c.isReplay() && !c.sandboxed && commandFor(p.code).effect == allocates
}

// inSandbox calls work and then undoes what that did to the machine. An IDE calls toString at every
// stop and reads the result with later commands, so work lasts until the program is resumed.
func (c *client) inSandbox(work func()) {
	c.sandboxed = true
	c.target.History.Detour(func(changing func()) {
		changing()
		work()
		c.pins.releaseAll()
	})
	c.sandboxed = false
	// The checkpoint has brought back the probes and steps of its own time.
	c.target.Reset()
	if !c.gone {
		c.threads.follow()
		c.rearm()
	}
}

// pins keeps objects alive for the debugger. An ID alone does not.
type pins struct {
	heap     *heap.Heap
	disabled map[core.ObjectID]heap.Handle // at its request
	// made is the objects that it has made, which nothing else may refer to yet. They are kept until it resumes a thread.
	made []heap.Handle
}

func (p *pins) keepMade(object heap.Ref) {
	if object != heap.Null {
		p.made = append(p.made, p.heap.NewHandle(object))
	}
}

func (p *pins) releaseMade() {
	for _, handle := range p.made {
		p.heap.FreeHandle(handle)
	}
	p.made = nil
}

func (p *pins) disableCollection(id core.ObjectID, object heap.Ref) {
	if _, pinned := p.disabled[id]; !pinned {
		p.disabled[id] = p.heap.NewHandle(object)
	}
}

func (p *pins) enableCollection(id core.ObjectID) {
	if handle, pinned := p.disabled[id]; pinned {
		p.heap.FreeHandle(handle)
		delete(p.disabled, id)
	}
}

func (p *pins) releaseAll() {
	p.releaseMade()
	for _, id := range slices.Sorted(maps.Keys(p.disabled)) {
		p.enableCollection(id)
	}
}
