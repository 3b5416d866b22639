// Package masm is the macro assembler: all that the code generators must agree on. It has the roles of
// the registers, the offsets of what machine code reads, the stubs that lead between Go and machine
// code, and the sequences of instructions that more than one generator emits.
//
// It is not offered as API.
package masm

import (
	"unsafe"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// The registers with a fixed role. The scratch ones hold nothing from one bytecode to the next.
const (
	FrameReg = amd64.RSP // the interp.Frame
	TicksReg = amd64.R14 // Context.Ticks
	SpaceReg = amd64.R15 // the base of the memory.Space

	rax, rcx, rdx, r11 = amd64.RAX, amd64.RCX, amd64.RDX, amd64.R11
	ScratchVector      = amd64.X0
)

const dword, qword = amd64.Dword, amd64.Qword

// Where machine code finds the fields of Go's structures. These are offsets in the space,
const (
	contextTicks        = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Ticks))
	contextStackLimit   = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.StackLimit))
	contextReturnToGo   = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.ReturnToGo))
	ContextOwner        = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Owner))
	ContextThread       = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Thread))
	contextFrame        = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Frame))
	contextResult       = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Result))
	contextCallee       = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.Callee))
	ContextHandleForm   = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.HandleForm))
	ContextFormEntry    = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.FormEntry))
	ContextMemberTarget = int32(memory.ContextStart) + int32(unsafe.Offsetof(interp.Context{}.MemberTarget))
	CursorTop           = int32(memory.CursorStart) + int32(unsafe.Offsetof(heap.Cursor{}.Top))
	cursorEnd           = int32(memory.CursorStart) + int32(unsafe.Offsetof(heap.Cursor{}.End))
	CursorLimit         = int32(memory.CursorStart) + int32(unsafe.Offsetof(heap.Cursor{}.Limit))
)

// these in a frame,
const (
	HeaderLocked = int32(unsafe.Offsetof(interp.Header{}.Locked)) - interp.HeaderBytes
	headerPC     = int32(unsafe.Offsetof(interp.Header{}.PC)) - interp.HeaderBytes
	headerMethod = int32(unsafe.Offsetof(interp.Header{}.Method)) - interp.HeaderBytes
)

// and these in a record.
const (
	ClassSize          = int32(unsafe.Offsetof(interp.Class{}.Size))
	ClassArray         = int32(unsafe.Offsetof(interp.Class{}.Array))
	ClassModifiers     = int32(unsafe.Offsetof(interp.Class{}.Modifiers))
	ClassTraits        = int32(unsafe.Offsetof(interp.Class{}.Traits))
	ClassForm          = int32(unsafe.Offsetof(interp.Class{}.Form))
	ClassElementShift  = int32(unsafe.Offsetof(interp.Class{}.ElementShift))
	ClassMirror        = int32(unsafe.Offsetof(interp.Class{}.Mirror))
	ClassInitializer   = int32(unsafe.Offsetof(interp.Class{}.Initializer))
	ClassElement       = int32(unsafe.Offsetof(interp.Class{}.Element))
	ClassDisplayOffset = int32(unsafe.Offsetof(interp.Class{}.DisplayOffset))
	classCache         = int32(unsafe.Offsetof(interp.Class{}.Cache))
	classCacheMask     = int32(unsafe.Offsetof(interp.Class{}.CacheMask))
	cacheKey           = int32(unsafe.Offsetof(interp.CacheEntry{}.Key))
	cacheValue         = int32(unsafe.Offsetof(interp.CacheEntry{}.Value))
	cacheEntryBytes    = int32(unsafe.Sizeof(interp.CacheEntry{}))
	MethodEntry        = int32(unsafe.Offsetof(interp.Method{}.Entry))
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

func InFrame(offset int32) amd64.Operand { return amd64.At(FrameReg, offset) }
func InSpace(offset int32) amd64.Operand { return amd64.At(SpaceReg, offset) }

// InRecord is a field of whatever lies at the memory.Offset in r.
func InRecord(r amd64.Reg, field int32) amd64.Operand {
	return amd64.Indexed(SpaceReg, r, amd64.Byte, field)
}

// InObject is a field of the object whose heap.Ref is in r.
func InObject(r amd64.Reg, field int32) amd64.Operand {
	return amd64.Indexed(SpaceReg, r, heap.RefShift, field)
}

// A Width is how a field or element of some type is read.
type Width struct {
	Size amd64.Size
	Load amd64.Extension
}

// Widths follows the order of LoadByte to Load64, and likewise of GetByte and GetStaticByte.
var Widths = [...]Width{
	{amd64.Byte, amd64.SignByte},
	{amd64.Word, amd64.ZeroWord},
	{amd64.Word, amd64.SignWord},
	{dword, amd64.ZeroDword},
	{qword, amd64.Whole},
}

// ArrayOverhead is an array's header, and what rounds its size up when that is shifted to Ref units.
const ArrayOverhead = heap.ElementsOffset + 1<<heap.RefShift - 1

// VectorBytes is the size of a vector register.
const VectorBytes = 16
