package jit

import (
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/stepper"
)

// These are the parts of the inner packages that the debugger uses.
type (
	// Region is the machine code of one compilation.
	Region = codecache.Region
	// Line is one machine instruction of a listing.
	Line = codecache.Line
	// Stepper runs machine code one instruction at a time.
	Stepper = stepper.Stepper
	// Step is one instruction that a Stepper runs.
	Step = stepper.Step
	// Access is a read or a write that a Step makes.
	Access = stepper.Access
	// Registers is the state of the processor between two steps.
	Registers = stepper.Registers
)

const (
	// NoBCI stands for machine code that belongs to no bytecode.
	NoBCI = codecache.NoBCI
	// Flags is the last of the Registers.
	Flags = stepper.Flags
	// GoStack is the one of the Registers that belongs to vmdbg rather than to the program.
	GoStack = stepper.GoStack
)
