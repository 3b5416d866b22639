package jit

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/jit/ssa"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// LogStub returns the Entry of methods whose calls are logged.
func (c *Compiler) LogStub() memory.Addr { return c.stubs.logCall }

// appendLogEntry logs a call of the method in EAX. The functions put the other parts in RDX. It leaves
// the new top of the log in RCX.
func appendLogEntry(a *amd64.Assembler, first, frame, returnAddress func()) {
	a.Load(qword, rcx, inSpace(interp.LogTopOffset))
	a.Store(dword, amd64.At(rcx, logEntryMethod), rax)
	first()
	a.Store(dword, amd64.At(rcx, logEntryFirst), rdx)
	frame()
	a.Store(qword, amd64.At(rcx, logEntryFrame), rdx)
	returnAddress()
	a.Store(qword, amd64.At(rcx, logEntryReturn), rdx)
	a.ArithImm(amd64.Add, qword, direct(rcx), logEntryBytes)
	a.Store(qword, inSpace(interp.LogTopOffset), rcx)
}

// assembleLogStub appends an interp.LogEntry and goes on with the call: in Go if the log is now full.
func assembleLogStub(a *amd64.Assembler, callGo memory.Addr) {
	appendLogEntry(a,
		func() {
			a.Load(dword, rdx, inRecord(rax, methodArgBytes))
			a.Load(dword, rdx, amd64.Indexed(frameReg, rdx, amd64.Byte, 0))
		},
		func() { a.Move(qword, rdx, frameReg) },
		func() { a.Load(qword, rdx, inFrame(0)) })
	a.Arith(amd64.Cmp, qword, rcx, inSpace(interp.LogEndOffset))
	a.JumpIf(amd64.Equal, a.External(uintptr(callGo)))
	a.JumpVia(inRecord(rax, methodBody))
}

// log logs an inlined call, with an address that stands for its site as a return address would.
func (e *emitter) log(v *ssa.Value) {
	site := e.Here()
	e.noteCall(v)
	e.move(location(rax), v.Args[0])
	appendLogEntry(e.Assembler,
		func() { e.move(location(rdx), v.Args[1]) },
		func() { e.Lea(qword, rdx, inFrame(int32(v.Aux))) },
		func() { e.LeaLabel(rdx, site) })
}

// tell tells the watcher of a region that is new or has been dropped.
func (c *Compiler) tell(region *Region) {
	if c.Watcher != nil {
		c.Watcher(region)
	}
}
