//go:build !amd64

package jit

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const supported = false

func enter(_, _, _ memory.Addr, _ interp.Frame, _ interp.Slot) interp.Exit { panic(ErrUnsupported) }
