package vm

// The call log is the cheap way to observe. A logged method's Entry is one shared stub, which
// appends an interp.LogEntry and jumps on to the method's Body, so compiled code never leaves for Go.
// Optimised code that inlines the method appends the entry itself.
// The entries are handed to listeners in batches: when the log is full, and before anything happens
// that would change their meaning or that must be reported after them.

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// logLength keeps the log within the processor's first cache.
const logLength = 512

// A CallLogger is a Compiler that has a stub for the call log.
type CallLogger interface{ LogStub() memory.Addr }

type callLog struct {
	start memory.Addr
	batch []LoggedCall `snapshot:"shallow"`
}

// A LoggedCall holds no reference, so it stays valid.
type LoggedCall struct {
	Method   memory.Offset
	Receiver memory.Offset // its class; zero for a static method
	Height   Height
	Kind     FrameKind

	returnAddress memory.Addr // if machine code called; else these say who did:
	caller, pc    memory.Offset
	distance      interp.Link
}

// Caller says which instruction made a call, and the height of its frame. The method is nil for a
// thread's first call.
func (m *Machine) Caller(call *LoggedCall) (caller *Method, index int, height Height) {
	distance := call.distance
	if call.returnAddress != 0 {
		site := m.compiler.CallSite(call.returnAddress)
		caller, index, distance = site.Method, site.Index, site.Distance
	} else if call.caller != 0 {
		caller = m.Method(call.caller)
		index = caller.IndexOf(call.pc)
	}
	return caller, index, call.Height - Height(distance)
}

func (m *Machine) openLog() {
	if m.log.start != 0 {
		return
	}
	size := logLength * memory.SizeOf[interp.LogEntry]()
	m.log = callLog{start: m.Space.Addr(m.Space.NewRecord(size)), batch: make([]LoggedCall, logLength)}
	m.context.LogTop, m.context.LogEnd = m.log.start, m.log.start+memory.Addr(size)
	m.Stubs.Log = m.Stubs.CallGo
	if m.compiler != nil {
		m.Stubs.Log = m.compiler.(CallLogger).LogStub()
	}
}

// DrainLog hands listeners what the stub has logged, all of which the current thread did.
func (m *Machine) DrainLog() {
	if m.context.LogTop == m.log.start {
		return
	}
	entries := memory.Slice[interp.LogEntry](m.log.start, int(m.context.LogTop-m.log.start)/memory.SizeOf[interp.LogEntry]())
	m.context.LogTop = m.log.start
	t := m.current
	batch := m.log.batch[:len(entries)]
	for i := range entries {
		entry := &entries[i]
		call := &batch[i]
		method := m.Method(entries[i].Method &^ interp.LoggedInline)
		call.Method, call.Receiver, call.Height, call.returnAddress = method.Offset, 0, t.height(entry.Frame), entry.Return
		if !method.IsStatic() {
			call.Receiver = m.Heap.Header(entry.First).Shape
		}
		call.Kind = InterpretedFrame
		if method.Code == nil {
			call.Kind = NativeFrame
		} else if entry.Method != method.Offset {
			call.Kind = InlinedFrame
		} else if method.IsCompiled() {
			call.Kind = CompiledFrame
		}
	}
	t.announceLogged(batch)
}

// logCall logs the call that begin has just made, unless it came through the stub.
func (t *Thread) logCall(method *Method) {
	t.machine.DrainLog()
	header := t.top.Header()
	if header.Return != t.context.ReturnToGo && method.Interests() == Log {
		return
	}
	call := &t.machine.log.batch[0]
	*call = LoggedCall{Method: method.Offset, Height: t.height(t.top), Kind: t.topFrame().Kind()}
	if !method.IsStatic() {
		call.Receiver = t.Heap.Header(heap.Ref(*t.top.Slot(method.Record().ArgBytes))).Shape
	}
	if header.Return != t.context.ReturnToGo {
		call.returnAddress = header.Return
	} else if distance := header.Link &^ interp.LinkFlags; distance != 0 {
		call.distance = distance
		caller := (t.top + interp.Frame(call.distance)).Header()
		call.caller, call.pc = caller.Method&^methodFlags, caller.PC
	}
	t.announceLogged(t.machine.log.batch[:1])
}
