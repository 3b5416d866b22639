package trap

import (
	"fmt"

	"example.com/vmdbg/vm/memory"
)

// A Register is one of x86-64's, as DWARF numbers them.
type Register uint8

// The registers.
const (
	AX Register = iota
	DX
	CX
	BX
	SI
	DI
	BP
	SP
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	PC
	// XMM0 is the first of sixteen, of which only the low halves are kept.
	XMM0
	RegisterCount = XMM0 + 16
)

func (r Register) String() string {
	switch {
	case r >= XMM0:
		return fmt.Sprint("xmm", int(r-XMM0))
	case r == PC:
		return "rip"
	case r >= R8:
		return fmt.Sprint("r", int(r))
	}
	return [...]string{"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"}[r]
}

// IsCalleeSaved reports whether a function leaves the register as its caller had it.
func (r Register) IsCalleeSaved() bool { return r == BX || r == BP || R12 <= r && r <= R15 }

// Registers holds what is known of a frame's registers. The zero value knows none.
type Registers struct {
	values [RegisterCount]uint64
	known  uint64
	// InCall says that PC is a return address, and so lies just after the instruction that is under way.
	InCall bool
}

// Get reports whether a register is known, and its value.
func (r *Registers) Get(register Register) (uint64, bool) {
	if r.known>>register&1 == 0 {
		return 0, false
	}
	return r.values[register], true
}

// Set makes a register known.
func (r *Registers) Set(register Register, value uint64) {
	r.values[register] = value
	r.known |= 1 << register
}

// Address is a register's value, or zero if it is unknown.
func (r *Registers) Address(register Register) memory.Addr { return memory.Addr(r.values[register]) }

// context is the start of a ucontext_t.
type context struct {
	_                                    [5]uint64
	r8, r9, r10, r11, r12, r13, r14, r15 uint64
	di, si, bp, bx, dx, ax, cx, sp, pc   uint64
	flags                                uint64
	_                                    [5]uint64
	floats                               memory.Addr
	_                                    [8]uint64
	mask                                 uint64 //nolint:unused // only the assembly needs it
}

// floatState is the start of what fxsave stores.
type floatState struct {
	_   [20]uint64
	xmm [16][2]uint64
}

func (c *context) registers() (r Registers) {
	for i, value := range []uint64{c.ax, c.dx, c.cx, c.bx, c.si, c.di, c.bp, c.sp, c.r8, c.r9, c.r10, c.r11, c.r12, c.r13, c.r14, c.r15, c.pc} {
		r.Set(Register(i), value)
	}
	for i, halves := range memory.At[floatState](c.floats).xmm {
		r.Set(XMM0+Register(i), halves[0])
	}
	return r
}

// A Caller is what a C function needs again when a call that it has made returns. See NotingCaller.
type Caller struct{ bx, bp, r12, r13, r14, r15, sp, pc uint64 }

// Registers are the calling function's. It reports false if the Caller was never noted.
func (c Caller) Registers() (r Registers, ok bool) {
	for register, value := range map[Register]uint64{BX: c.bx, BP: c.bp, R12: c.r12, R13: c.r13, R14: c.r14, R15: c.r15, SP: c.sp, PC: c.pc} {
		r.Set(register, value)
	}
	r.InCall = true
	return r, c.pc != 0
}
