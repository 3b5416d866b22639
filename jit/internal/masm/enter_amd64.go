package masm

// The processor predicts each return from a stack of the calls that it has seen. Machine code leaves
// from the middle of its own calls, so if it returned to Go, every return on either side would be
// mispredicted for a while. So both ways are jumps, and Go's work for an exit is a call that comes back.

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Supported says that this processor has a JIT.
const Supported = true

// Run runs machine code from an entry, and from each that the handler gives for an exit, until it gives none.
func Run(door, base memory.Addr, first interp.Entry, handler interp.ExitHandler)

// handle is called by Run.
func handle(handler interp.ExitHandler, exit interp.Exit) interp.Entry { //nolint:unused
	return handler.HandleExit(exit)
}

// Enter goes through a door of the caller's own, with code in RCX, and returns at the first exit.
func Enter(door, base, code memory.Addr) interp.Exit
