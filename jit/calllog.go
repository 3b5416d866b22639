package jit

import (
	"unsafe"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const (
	contextLogTop  = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.LogTop))
	contextLogEnd  = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.LogEnd))
	methodArgBytes = int32(unsafe.Offsetof(interp.Method{}.ArgBytes))
	methodBody     = int32(unsafe.Offsetof(interp.Method{}.Body))
)

// LogStub returns the Entry of methods whose calls are logged.
func (c *Compiler) LogStub() memory.Addr { return c.stubs.logCall }

// assembleLogStub appends an interp.LogEntry and goes on with the call: in Go if the log is now full.
func assembleLogStub(a *amd64.Assembler, callGo memory.Addr) {
	var entry interp.LogEntry
	field := func(offset uintptr) amd64.Operand { return amd64.At(rcx, int32(offset)) }
	a.Load(qword, rcx, inSpace(contextLogTop))
	a.Store(dword, field(unsafe.Offsetof(entry.Method)), rax)
	a.Load(dword, rdx, inRecord(rax, methodArgBytes))
	a.Load(dword, rdx, amd64.Indexed(frameReg, rdx, amd64.Byte, 0))
	a.Store(dword, field(unsafe.Offsetof(entry.First)), rdx)
	a.Store(qword, field(unsafe.Offsetof(entry.Frame)), frameReg)
	a.Load(qword, rdx, inFrame(0))
	a.Store(qword, field(unsafe.Offsetof(entry.Return)), rdx)
	a.ArithImm(amd64.Add, qword, direct(rcx), int32(unsafe.Sizeof(entry)))
	a.Store(qword, inSpace(contextLogTop), rcx)
	a.Arith(amd64.Cmp, qword, rcx, inSpace(contextLogEnd))
	a.JumpIf(amd64.Equal, a.External(uintptr(callGo)))
	a.JumpVia(inRecord(rax, methodBody))
}

// tell tells the watcher of a region that is new or has been dropped.
func (c *Compiler) tell(region *Region) {
	if c.Watcher != nil {
		c.Watcher(region)
	}
}
