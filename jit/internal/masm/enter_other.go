//go:build !amd64

package masm

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const Supported = false

func Enter(_, _, _ memory.Addr, _ interp.Frame, _ interp.Slot) interp.Exit {
	panic("there is no machine code on this processor")
}
