package masm

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// UnresolvedExit is the exit at an instruction that was interp.Resolve when it was compiled. Package vm
// sees it as interp.Slow.
const UnresolvedExit interp.Exit = 0x80

// VeryHotExit is the exit at an instruction whose count has run out, and DeoptimizedExit any exit from
// optimised code.
const (
	VeryHotExit interp.Exit = UnresolvedExit + 1 + iota
	DeoptimizedExit
)

// Stubs are the code that all regions share. They include the only ways between Go and machine code.
type Stubs struct {
	Door       memory.Addr // from Run: RCX, RDX and RAX are an interp.Entry, and RSI the way back
	CallGo     memory.Addr // leaves with interp.Calling: EAX is the callee
	ReturnToGo memory.Addr // leaves with interp.Returning
	LeaveAt    memory.Addr // fills in the header: EAX is its PC, EDX its Method, ECX the exit
	LogCall    memory.Addr // the Entry of a method whose calls are logged
	Exit       memory.Addr // from optimised code: EAX is the number of the exit, RDX the region

	// These are for CallStub.
	CountClass     memory.Addr // is profile.Classes.Add for the class in EAX and the record in ECX, which it spoils
	ExtendCursor   memory.Addr // tries to move the cursor's limit past RAX, and changes only the flags
	MoveBytes      memory.Addr // copies RDX bytes from RSI to RDI, which may overlap
	MoveReferences memory.Addr // likewise, and marks the cards

	GoStack   memory.Offset // keeps Go's stack pointer while machine code runs
	GoReturn  memory.Offset // keeps the way back
	Registers memory.Offset // a RegisterFile
}

// AssembleStubs assembles all stubs, to run at origin.
func AssembleStubs(a *amd64.Assembler, origin memory.Addr, space *memory.Space) (s Stubs) {
	a.Reset(uintptr(origin))
	s.GoStack = space.NewRecord(memory.SizeOf[memory.Addr]())
	s.GoReturn = space.NewRecord(memory.SizeOf[memory.Addr]())
	here := func() memory.Addr { return origin + memory.Addr(a.Len(amd64.Hot)) }
	leave := func() {
		a.Store(qword, InSpace(contextFrame), FrameReg)
		a.Store(qword, InSpace(contextTicks), TicksReg)
		a.Load(qword, FrameReg, InSpace(int32(s.GoStack)))
		a.JumpVia(InSpace(int32(s.GoReturn)))
	}

	s.Door = here()
	s.assembleDoor(a)

	s.ReturnToGo = here()
	a.Store(qword, InSpace(contextResult), rax)
	a.ArithImm(amd64.Sub, qword, amd64.Direct(FrameReg), interp.SlotBytes)
	a.LoadImm(rcx, int64(interp.Returning))
	leave()

	s.CallGo = here()
	a.Store(dword, InSpace(contextCallee), rax)
	a.LoadImm(rcx, int64(interp.Calling))
	leave()

	s.Exit, s.Registers = here(), space.NewRecord(memory.SizeOf[RegisterFile]())
	for r := range amd64.Reg(amd64.RegCount) {
		if to := InSpace(int32(s.Registers) + int32(r)*interp.SlotBytes); r.IsVector() {
			a.StoreFloat(qword, to, r)
		} else {
			a.Store(qword, to, r)
		}
	}
	a.LoadImm(rcx, int64(DeoptimizedExit))
	leave()

	s.LeaveAt = here()
	a.Store(dword, InFrame(headerPC), rax)
	a.Store(dword, InFrame(headerMethod), rdx)
	leave()

	s.LogCall = here()
	assembleLogStub(a, s.CallGo)

	s.CountClass = here()
	assembleCountClass(a)

	s.ExtendCursor = here()
	assembleExtendCursor(a, s.Registers)

	s.MoveReferences = here()
	markCards(a)
	s.MoveBytes = here()
	assembleMoveBytes(a)
	return s
}

// assembleDoor must be followed by ReturnToGo. A frame that will return there is entered by a call,
// which writes the return address that the frame already has, so that its return is predicted.
func (s *Stubs) assembleDoor(a *amd64.Assembler) {
	resume, call := a.NewLabel(), a.NewLabel()
	a.Store(qword, InSpace(int32(s.GoStack)), FrameReg)
	a.Store(qword, InSpace(int32(s.GoReturn)), rsi)
	a.Move(qword, FrameReg, rdx)
	a.Load(qword, TicksReg, InSpace(contextTicks))
	a.Test(qword, rcx)
	a.JumpIf(amd64.NotEqual, resume)
	a.Ret()

	a.Bind(resume)
	a.Load(qword, rdx, InSpace(contextReturnToGo))
	a.Arith(amd64.Cmp, qword, rdx, InFrame(0))
	a.JumpIf(amd64.Equal, call)
	a.JumpVia(amd64.Direct(rcx))

	a.Bind(call)
	a.ArithImm(amd64.Add, qword, amd64.Direct(FrameReg), interp.SlotBytes)
	a.CallVia(amd64.Direct(rcx))
}

// Name is what a listing calls the stub at an address, or "".
func (s *Stubs) Name(address memory.Addr) string {
	switch address {
	case s.CallGo:
		return "call_in_vm"
	case s.CountClass:
		return "count_class"
	case s.ExtendCursor:
		return "extend_cursor"
	case s.MoveBytes:
		return "move_bytes"
	case s.MoveReferences:
		return "move_references"
	case s.Exit:
		return "deoptimize"
	case s.LeaveAt:
		return "leave_to_vm"
	}
	return ""
}

// RegisterFile is where optimised code leaves its registers at an exit.
type RegisterFile [amd64.RegCount]interp.Slot

// CallStub calls a stub that comes back. The frame's slots lie below the stack pointer, so that is
// moved past them meanwhile. Every stack has room for the return address beyond its limit.
func CallStub(a *amd64.Assembler, stub memory.Addr, frameBytes int32) {
	a.Lea(qword, FrameReg, InFrame(-frameBytes))
	a.Call(a.External(uintptr(stub)))
	a.Lea(qword, FrameReg, InFrame(frameBytes))
}

func assembleCountClass(a *amd64.Assembler) {
	class, found := InRecord(rcx, profile.ClassOffset), a.NewLabel()
	claim := a.NewLabel()
	for range profile.Rows {
		a.Arith(amd64.Cmp, dword, rax, class)
		a.JumpIf(amd64.Equal, found)
		a.ArithImm(amd64.Cmp, dword, class, 0)
		a.JumpIf(amd64.Equal, claim)
		a.ArithImm(amd64.Add, dword, amd64.Direct(rcx), profile.RowBytes)
	}
	a.Bind(found)
	a.ArithImm(amd64.Add, dword, InRecord(rcx, profile.CountOffset), 1)
	a.Ret()
	a.Bind(claim)
	a.Store(dword, class, rax)
	a.Jump(found)
}

// assembleExtendCursor zeroes another chunk of the nursery, exactly as package heap would for an
// object that is not large. It keeps the registers that it needs in a RegisterFile.
func assembleExtendCursor(a *amd64.Assembler, file memory.Offset) {
	const chunk = heap.ChunkSize >> heap.RefShift
	used, done := []amd64.Reg{rax, rcx, rdi}, a.NewLabel()
	kept := func(r amd64.Reg) amd64.Operand { return InSpace(int32(file) + int32(r)*interp.SlotBytes) }
	for _, r := range used {
		a.Store(qword, kept(r), r)
	}
	a.Arith(amd64.Cmp, qword, rax, InSpace(cursorEnd))
	a.JumpIf(amd64.Above, done)
	a.Lea(qword, rcx, amd64.At(rax, chunk))
	a.Arith(amd64.Sub, qword, rax, InSpace(CursorTop))
	a.ArithImm(amd64.Cmp, qword, amd64.Direct(rax), chunk/4)
	a.JumpIf(amd64.Above, done)

	a.Arith(amd64.Cmp, qword, rcx, InSpace(cursorEnd))
	a.MoveIf(amd64.Above, qword, rcx, InSpace(cursorEnd))
	a.Load(qword, rdi, InSpace(CursorLimit))
	a.Store(qword, InSpace(CursorLimit), rcx)
	a.Arith(amd64.Sub, qword, rcx, amd64.Direct(rdi))
	a.ShiftImm(amd64.Shl, qword, rcx, heap.RefShift)
	a.Lea(qword, rdi, InObject(rdi, 0))
	a.LoadImm(rax, 0)
	a.FillBytes()

	a.Bind(done)
	for _, r := range used {
		a.Load(qword, r, kept(r))
	}
	a.Ret()
}
