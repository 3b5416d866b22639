package lower

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/memory"
)

// Traps stress deoptimisation: optimised code takes each of its exits the first time that it comes
// to it, needed or not. The exit of a check is right whether or not that has failed, so the program must not
// notice. They need -Xcomp, under which code is emitted on the machine's goroutine.
type Traps struct {
	Space       *memory.Space
	AtBytecodes bool // there is also an exit before every bytecode
	Counters    []memory.Offset
}

// set emits a jump to an exit that is taken once. It changes the flags.
func (t *Traps) set(a *amd64.Assembler, exit amd64.Label) {
	if t == nil {
		return
	}
	counter := t.Space.NewRecord(memory.SizeOf[int64]())
	t.Counters = append(t.Counters, counter)
	a.ArithImm(amd64.Sub, qword, masm.InSpace(int32(counter)), 1)
	a.JumpIf(amd64.Below, exit)
}
