package jit

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const supported = true

// enter calls the stub at door, which goes on at code with frame as its stack and result in RAX.
func enter(door, code, base memory.Addr, frame interp.Frame, result interp.Slot) interp.Exit
