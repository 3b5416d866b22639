package jit

import (
	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/memory"
)

// traps stress deoptimisation: optimised code takes each of its exits the first time that it comes
// to it, needed or not. An exit is right whether or not its check has failed, so the program must not
// notice. They need -Xcomp, under which code is emitted on the machine's goroutine.
type traps struct {
	space       *memory.Space
	atBytecodes bool // there is also an exit before every bytecode
	counters    []memory.Offset
}

// set emits a jump to an exit that is taken once. It changes the flags.
func (t *traps) set(a *amd64.Assembler, exit amd64.Label) {
	if t == nil {
		return
	}
	counter := t.space.NewRecord(memory.SizeOf[int64]())
	t.counters = append(t.counters, counter)
	a.ArithImm(amd64.Sub, qword, inSpace(int32(counter)), 1)
	a.JumpIf(amd64.Below, exit)
}
