package stepper

import "example.com/vmdbg/jit/internal/amd64"

// Short names for the scratch registers and the common sizes.
const (
	rax, rcx, rdx = amd64.RAX, amd64.RCX, amd64.RDX
	qword         = amd64.Qword
)
