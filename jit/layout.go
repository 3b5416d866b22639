package jit

import (
	"unsafe"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// The registers with a fixed role. The scratch ones hold nothing from one bytecode to the next.
const (
	frameReg = amd64.RSP // the interp.Frame
	goStack  = amd64.RBP // where Go's stack pointer stood
	ticksReg = amd64.R14 // Context.Ticks
	spaceReg = amd64.R15 // the base of the memory.Space

	rax, rcx, rdx, r11 = amd64.RAX, amd64.RCX, amd64.RDX, amd64.R11
	scratchVector      = amd64.X0
)

const dword, qword = amd64.Dword, amd64.Qword

// Where machine code finds the fields of Go's structures. These are offsets in the space,
const (
	contextTicks        = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Ticks))
	contextStackLimit   = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.StackLimit))
	contextOwner        = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Owner))
	contextThread       = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Thread))
	contextFrame        = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Frame))
	contextResult       = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Result))
	contextCallee       = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Callee))
	contextHandleForm   = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.HandleForm))
	contextFormEntry    = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.FormEntry))
	contextMemberTarget = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.MemberTarget))
	cursorTop           = int32(memory.CursorStart) + int32(unsafe.Offsetof(heap.Cursor{}.Top))
	cursorLimit         = int32(memory.CursorStart) + int32(unsafe.Offsetof(heap.Cursor{}.Limit))
)

// these in a frame,
const (
	headerLocked = int32(unsafe.Offsetof(interp.Header{}.Locked)) - interp.HeaderBytes
	headerPC     = int32(unsafe.Offsetof(interp.Header{}.PC)) - interp.HeaderBytes
	headerMethod = int32(unsafe.Offsetof(interp.Header{}.Method)) - interp.HeaderBytes
)

// and these in a record.
const (
	classSize          = int32(unsafe.Offsetof(interp.Class{}.Size))
	classTraits        = int32(unsafe.Offsetof(interp.Class{}.Traits))
	classForm          = int32(unsafe.Offsetof(interp.Class{}.Form))
	classElementShift  = int32(unsafe.Offsetof(interp.Class{}.ElementShift))
	classMirror        = int32(unsafe.Offsetof(interp.Class{}.Mirror))
	classInitializer   = int32(unsafe.Offsetof(interp.Class{}.Initializer))
	classElement       = int32(unsafe.Offsetof(interp.Class{}.Element))
	classDisplayOffset = int32(unsafe.Offsetof(interp.Class{}.DisplayOffset))
	classCache         = int32(unsafe.Offsetof(interp.Class{}.Cache))
	classCacheMask     = int32(unsafe.Offsetof(interp.Class{}.CacheMask))
	cacheKey           = int32(unsafe.Offsetof(interp.CacheEntry{}.Key))
	cacheValue         = int32(unsafe.Offsetof(interp.CacheEntry{}.Value))
	cacheEntryBytes    = int32(unsafe.Sizeof(interp.CacheEntry{}))
	methodEntry        = int32(unsafe.Offsetof(interp.Method{}.Entry))
	methodArgBytes     = int32(unsafe.Offsetof(interp.Method{}.ArgBytes))
	methodBody         = int32(unsafe.Offsetof(interp.Method{}.Body))
)

// The parts of an entry in the log of calls.
const (
	logEntryMethod = int32(unsafe.Offsetof(interp.LogEntry{}.Method))
	logEntryFirst  = int32(unsafe.Offsetof(interp.LogEntry{}.First))
	logEntryFrame  = int32(unsafe.Offsetof(interp.LogEntry{}.Frame))
	logEntryReturn = int32(unsafe.Offsetof(interp.LogEntry{}.Return))
	logEntryBytes  = int32(unsafe.Sizeof(interp.LogEntry{}))
)

func direct(r amd64.Reg) amd64.Operand   { return amd64.Direct(r) }
func inFrame(offset int32) amd64.Operand { return amd64.At(frameReg, offset) }
func inSpace(offset int32) amd64.Operand { return amd64.At(spaceReg, offset) }

// inRecord is a field of whatever lies at the memory.Offset in r.
func inRecord(r amd64.Reg, field int32) amd64.Operand {
	return amd64.Indexed(spaceReg, r, amd64.Byte, field)
}

// inObject is a field of the object whose heap.Ref is in r.
func inObject(r amd64.Reg, field int32) amd64.Operand {
	return amd64.Indexed(spaceReg, r, heap.RefShift, field)
}
