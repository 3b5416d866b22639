package masm

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// AppendLogEntry logs a call of the method in EAX. The functions put the other parts in RDX. It leaves
// the new top of the log in RCX.
func AppendLogEntry(a *amd64.Assembler, first, frame, returnAddress func()) {
	a.Load(qword, rcx, InSpace(interp.LogTopOffset))
	a.Store(dword, amd64.At(rcx, logEntryMethod), rax)
	first()
	a.Store(dword, amd64.At(rcx, logEntryFirst), rdx)
	frame()
	a.Store(qword, amd64.At(rcx, logEntryFrame), rdx)
	returnAddress()
	a.Store(qword, amd64.At(rcx, logEntryReturn), rdx)
	a.ArithImm(amd64.Add, qword, amd64.Direct(rcx), logEntryBytes)
	a.Store(qword, InSpace(interp.LogTopOffset), rcx)
}

// assembleLogStub appends an interp.LogEntry and goes on with the call: in Go if the log is now full.
func assembleLogStub(a *amd64.Assembler, callGo memory.Addr) {
	AppendLogEntry(a,
		func() {
			a.Load(dword, rdx, InRecord(rax, methodArgBytes))
			a.Load(dword, rdx, amd64.Indexed(FrameReg, rdx, amd64.Byte, 0))
		},
		func() { a.Move(qword, rdx, FrameReg) },
		func() { a.Load(qword, rdx, InFrame(0)) })
	a.Arith(amd64.Cmp, qword, rcx, InSpace(interp.LogEndOffset))
	a.JumpIf(amd64.Equal, a.External(uintptr(callGo)))
	a.JumpVia(InRecord(rax, methodBody))
}
