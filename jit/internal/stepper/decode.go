package stepper

import (
	"encoding/binary"
	"slices"

	"golang.org/x/arch/x86/x86asm"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/memory"
)

// An Access is a read or a write: of Size bytes of memory, or of a whole register if Size is zero.
type Access struct {
	Reg   Register
	Addr  memory.Addr
	Size  int
	Value uint64
}

func load(addr memory.Addr, size int) uint64 {
	var value [8]byte
	copy(value[:], addr.Bytes(size))
	return binary.LittleEndian.Uint64(value[:])
}

// use is what an instruction does with an operand.
type use uint8

const (
	reads use = 1 << iota
	writes
)

// decoded is one instruction of a region, ready to be stepped.
type decoded struct {
	x86asm.Inst
	text          string
	read, written []Register
	memory        x86asm.Mem
	memoryUse     use
	conditional   bool
	cond          amd64.Cond
	outOfLine     memory.Addr // a copy of it that goes on to save the registers, once it has run
}

// registerOf is the whole register that an operand names a part of.
func registerOf(r x86asm.Reg) (Register, bool) {
	switch {
	case r >= x86asm.AL && r <= x86asm.BL:
		return Register(r - x86asm.AL), true
	case r >= x86asm.AH && r <= x86asm.R15B:
		return Register(r - x86asm.AH), true
	case r >= x86asm.AX && r <= x86asm.R15:
		return Register(r-x86asm.AX) % 16, true
	case r >= x86asm.X0 && r <= x86asm.X15:
		return Register(amd64.X0) + Register(r-x86asm.X0), true
	}
	return 0, false
}

// decode reads the instruction at an address. It knows the instructions that package amd64 makes.
func decode(r *codecache.Region, address memory.Addr) *decoded {
	inst, err := x86asm.Decode(address.Bytes(int(r.Start+memory.Addr(r.ColdEnd)-address)), 64)
	if err != nil {
		panic(err)
	}
	d := &decoded{Inst: inst, text: r.Spell(inst, address)}
	role := d.classify()
	for _, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			if reg, ok := registerOf(arg); ok {
				d.uses(role, reg)
			}
		case x86asm.Mem:
			d.memory = arg
			if inst.Op == x86asm.NOP {
				break
			}
			for _, part := range []x86asm.Reg{arg.Base, arg.Index} {
				if reg, ok := registerOf(part); ok {
					d.uses(reads, reg)
				}
			}
			if inst.Op != x86asm.LEA {
				d.memoryUse = role
			}
		}
		role = reads
	}
	return d
}

func (d *decoded) uses(how use, registers ...Register) {
	for _, reg := range registers {
		if how&reads != 0 && !slices.Contains(d.read, reg) {
			d.read = append(d.read, reg)
		}
		if how&writes != 0 && !slices.Contains(d.written, reg) {
			d.written = append(d.written, reg)
		}
	}
}

// classify notes the registers that the instruction uses without naming them, and returns what it
// does with its first operand. It only reads the others.
func (d *decoded) classify() use {
	const low, high = Register(rax), Register(rdx)
	const shortJump, nearJump, setByte = 0x70, 0x0F80, 0x0F90
	short, long := d.Opcode>>24, d.Opcode>>16
	switch {
	case short&^0xF == shortJump:
		d.conditional, d.cond = true, amd64.Cond(short&0xF)
		d.uses(reads, Flags)
	case long&^0xF == nearJump:
		d.conditional, d.cond = true, amd64.Cond(long&0xF)
		d.uses(reads, Flags)
	case long&^0xF == setByte:
		d.uses(reads, Flags)
	}
	switch d.Op {
	case x86asm.CMP, x86asm.TEST, x86asm.UCOMISS, x86asm.UCOMISD:
		d.uses(writes, Flags)
		return reads
	case x86asm.ADD, x86asm.SUB, x86asm.AND, x86asm.OR, x86asm.XOR, x86asm.NEG, x86asm.SHL, x86asm.SHR, x86asm.SAR:
		d.uses(writes, Flags)
		return reads | writes
	case x86asm.NOT, x86asm.XORPS, x86asm.ADDSS, x86asm.ADDSD, x86asm.SUBSS, x86asm.SUBSD,
		x86asm.MULSS, x86asm.MULSD, x86asm.DIVSS, x86asm.DIVSD:
		return reads | writes
	case x86asm.IMUL:
		d.uses(writes, Flags)
		if d.Args[2] != nil {
			return writes
		} else if d.Args[1] != nil {
			return reads | writes
		}
		d.uses(reads|writes, low)
		d.uses(writes, high)
		return reads
	case x86asm.IDIV:
		d.uses(reads|writes, low, high)
		return reads
	case x86asm.CDQ, x86asm.CQO:
		d.uses(reads, low)
		d.uses(writes, high)
	case x86asm.CALL, x86asm.RET:
		d.uses(reads|writes, Register(masm.FrameReg))
		return reads
	case x86asm.JMP, x86asm.FLD:
		return reads
	}
	return writes
}

// address is where the memory operand points, for an instruction that ends at next.
func (d *decoded) address(r *Registers, next memory.Addr) memory.Addr {
	address := memory.Addr(0).Plus(int32(d.memory.Disp))
	if base, ok := registerOf(d.memory.Base); ok {
		address += memory.Addr(r.Get(base))
	} else if d.memory.Base == x86asm.RIP {
		address += next
	}
	if index, ok := registerOf(d.memory.Index); ok {
		address += memory.Addr(r.Get(index) * uint64(d.memory.Scale))
	}
	return address
}
