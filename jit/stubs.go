package jit

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// unresolved is the exit at an instruction that was interp.Resolve when it was compiled. Package vm
// sees it as interp.Slow.
const unresolved interp.Exit = 0x80

// veryHot is the exit at an instruction whose count has run out, and deoptimized any exit from
// optimised code.
const (
	veryHot interp.Exit = unresolved + 1 + iota
	deoptimized
)

// stubs are the only ways between Go and machine code.
type stubs struct {
	door       memory.Addr // from enter: RCX is where to go on, RDX the frame
	callGo     memory.Addr // leaves with interp.Calling: EAX is the callee
	returnToGo memory.Addr // leaves with interp.Returning
	leaveAt    memory.Addr // fills in the header: EAX is its PC, EDX its Method, ECX the exit
	logCall    memory.Addr // the Entry of a method whose calls are logged
	exit       memory.Addr // from optimised code: EAX is the number of the exit, RDX the region

	registers memory.Offset // a registerFile
}

func assembleStubs(a *amd64.Assembler, origin memory.Addr, space *memory.Space) (s stubs) {
	a.Reset(uintptr(origin))
	here := func() memory.Addr { return origin + memory.Addr(a.Len(amd64.Hot)) }
	leave := func() {
		a.Store(qword, inSpace(contextFrame), frameReg)
		a.Store(qword, inSpace(contextTicks), ticksReg)
		a.Move(qword, frameReg, goStack)
		a.Ret()
	}

	s.door = here()
	a.Move(qword, goStack, frameReg)
	a.Move(qword, frameReg, rdx)
	a.Load(qword, ticksReg, inSpace(contextTicks))
	a.JumpVia(direct(rcx))

	s.callGo = here()
	a.Store(dword, inSpace(contextCallee), rax)
	a.LoadImm(rcx, int64(interp.Calling))
	leave()

	s.returnToGo = here()
	a.Store(qword, inSpace(contextResult), rax)
	a.ArithImm(amd64.Sub, qword, direct(frameReg), interp.SlotBytes)
	a.LoadImm(rcx, int64(interp.Returning))
	leave()

	s.exit, s.registers = here(), space.NewRecord(memory.SizeOf[registerFile]())
	for r := range amd64.Reg(amd64.RegCount) {
		if to := inSpace(int32(s.registers) + int32(r)*interp.SlotBytes); r.IsVector() {
			a.StoreFloat(qword, to, r)
		} else {
			a.Store(qword, to, r)
		}
	}
	a.LoadImm(rcx, int64(deoptimized))
	leave()

	s.leaveAt = here()
	a.Store(dword, inFrame(headerPC), rax)
	a.Store(dword, inFrame(headerMethod), rdx)
	leave()

	s.logCall = here()
	assembleLogStub(a, s.callGo)
	return s
}

// name is what a listing calls the stub at an address, or "".
func (s *stubs) name(address memory.Addr) string {
	switch address {
	case s.callGo:
		return "call_in_vm"
	case s.exit:
		return "deoptimize"
	case s.leaveAt:
		return "leave_to_vm"
	}
	return ""
}
