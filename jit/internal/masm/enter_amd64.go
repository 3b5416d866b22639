package masm

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const Supported = true

// Enter calls the stub at door, which goes on at code with frame as its stack and result in RAX.
func Enter(door, code, base memory.Addr, frame interp.Frame, result interp.Slot) interp.Exit
