package nativebody

import "example.com/vmdbg/jit/internal/amd64"

// Short names for the scratch registers and the common sizes.
const (
	rax, rcx, rdx, r11 = amd64.RAX, amd64.RCX, amd64.RDX, amd64.R11
	dword, qword       = amd64.Dword, amd64.Qword
)
