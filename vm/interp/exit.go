package interp

import (
	"example.com/vmdbg/vm/memory"
)

// Exit says why the interpreter or compiled code has handed over. Context.Frame is the top frame,
// and its header is up to date.
type Exit uint8

const (
	// Slow is at an instruction that Go must carry out.
	Slow Exit = iota
	// Probed is at an instruction that has a probe.
	Probed
	// Ticked is at a switch point or at the target of a loop, with the ticks or the method's budget used up.
	Ticked
	// Calling has pushed the arguments and return address of a frame for Context.Callee. Its tick
	// is not yet charged.
	Calling
	// Returning leaves Context.Result and a finished frame.
	Returning
	// Stepped has carried out one instruction.
	Stepped
)

// An Entry is where machine code takes a frame up. The zero Entry is none.
type Entry struct {
	Code   memory.Addr // zero to return from the frame
	Frame  Frame
	Result Slot // of the call that has just ended, if one has
}

// An ExitHandler does the work for which machine code has left, and says where that goes on.
type ExitHandler interface {
	HandleExit(Exit) Entry
}

// Run interprets from the instruction in frame's header.
func Run(base memory.Addr, frame Frame) Exit {
	return loop[[0]bool](pointerTo(base), pointerTo(memory.Addr(frame)))
}

// Step interprets one instruction, whether or not it has a probe.
func Step(base memory.Addr, frame Frame) Exit {
	return loop[[1]bool](pointerTo(base), pointerTo(memory.Addr(frame)))
}
