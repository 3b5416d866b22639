package interp

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// Frame is the address of an activation's return address. Stacks grow downwards:
//
//	+8n … +8   the n argument slots, which were the top of the caller's operand stack
//	     +0    return address: in compiled code, or Context.ReturnToGo
//	-16 … -1   Header
//	-24 …      the other locals, then the operand stack
//
// Interpreted and compiled frames have this one layout, so a frame changes tier in place. Nothing
// in it points into the stack, so a stack can be moved. The depth of the operand stack is known
// for each instruction, so there is no stack pointer.
type Frame memory.Addr

// Header is the state of a frame. Compiled code writes only Locked: the rest follows from return
// addresses, and is filled in when Go takes the frame over.
type Header struct {
	Locked heap.Ref      // what a synchronized method has locked
	PC     memory.Offset // the instruction
	Method memory.Offset // and, in its low bit, Compiled
	Link   Link          // meaningful when Return is Context.ReturnToGo
	Return memory.Addr
}

// Link is the distance to the caller's frame, with flags in its low bits. It is zero in the oldest
// frame.
type Link uint32

const (
	// LinkToGo makes the return go through Go rather than straight on in the interpreter.
	LinkToGo Link = 1
	// LinkUpcall marks a frame that the machine pushed for ends of its own.
	LinkUpcall Link = 2
	// LinkObserved marks a frame whose end is reported to observers.
	LinkObserved Link = 4
	// LinkFlags are the bits that are not distance.
	LinkFlags Link = 7

	// Compiled marks a frame that goes on in machine code.
	Compiled memory.Offset = 1

	// HeaderBytes is how far a Header reaches below its Frame.
	HeaderBytes = 16
	// SlotBytes is the size of a Slot.
	SlotBytes = 8
)

// Header returns the frame's header.
func (f Frame) Header() *Header { return memory.At[Header](memory.Addr(f) - HeaderBytes) }

// Slot returns the slot at a byte offset from the frame.
func (f Frame) Slot(offset int32) *Slot { return memory.At[Slot](memory.Addr(f).Plus(offset)) }

// Layout places the slots of one method's frames.
type Layout struct{ ArgSlots, MaxLocals, MaxStack int }

// Local is the offset of local variable n.
func (l Layout) Local(n int) int32 {
	if n < l.ArgSlots {
		return int32(l.ArgSlots-n) * SlotBytes
	}
	return -HeaderBytes - int32(n-l.ArgSlots+1)*SlotBytes
}

// Operand is the offset of the operand stack's slot n, counted from the bottom.
func (l Layout) Operand(n int) int32 { return l.Local(l.MaxLocals + n) }

// FrameBytes is how far a frame reaches below its return address. It has room for one more operand
// than the method declares: the appendix that a linked call site passes.
func (l Layout) FrameBytes() int32 { return -l.Operand(l.MaxStack) }
