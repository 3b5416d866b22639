//go:build !amd64

package masm

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Supported says that this processor has a JIT.
const Supported = false

const unsupported = "there is no machine code on this processor"

// Run must not be called.
func Run(_, _ memory.Addr, _ interp.Entry, _ interp.ExitHandler) { panic(unsupported) }

// Enter must not be called.
func Enter(_, _, _ memory.Addr) interp.Exit { panic(unsupported) }
