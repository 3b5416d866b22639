package amd64

// Load is mov dst, src.
func (a *Assembler) Load(size Size, dst Reg, src Operand) {
	a.encode(opcode(0x8B).sized(size), dst, src)
}

// Move is mov dst, src.
func (a *Assembler) Move(size Size, dst, src Reg) { a.Load(size, dst, Direct(src)) }

// Store is mov dst, src.
func (a *Assembler) Store(size Size, dst Operand, src Reg) {
	a.encode(opcode(0x89).sized(size), src, dst)
}

// StoreImm is mov dst, v.
func (a *Assembler) StoreImm(size Size, dst Operand, v int32) {
	a.encode(opcode(0xC7).sized(size), 0, dst)
	a.immediate(size, v)
}

// LoadImm is the shortest mov of v to all of dst. It leaves the flags alone.
func (a *Assembler) LoadImm(dst Reg, v int64) {
	switch v {
	case int64(uint32(v)):
		if dst >= R8 {
			a.bytes(0x41)
		}
		a.bytes(0xB8 | byte(dst&7))
		a.dword(int32(v))
	case int64(int32(v)):
		a.StoreImm(Qword, Direct(dst), int32(v))
	default:
		a.bytes(0x48|byte(dst>>3), 0xB8|byte(dst&7))
		a.dword(int32(v))
		a.dword(int32(v >> 32))
	}
}

// Extension is a way to fill a register from an operand that may be narrower.
type Extension opcode

// SignDword and Whole fill all 64 bits; the others fill 32 and clear the rest.
const (
	SignByte  = Extension(escape | 0xBE | byteRM)
	ZeroByte  = Extension(escape | 0xB6 | byteRM)
	SignWord  = Extension(escape | 0xBF)
	ZeroWord  = Extension(escape | 0xB7)
	SignDword = Extension(wide | 0x63)
	ZeroDword = Extension(0x8B)
	Whole     = Extension(wide | 0x8B)
)

// Extend is movsx, movzx, movsxd or mov.
func (a *Assembler) Extend(how Extension, dst Reg, src Operand) { a.encode(opcode(how), dst, src) }

// Lea is lea dst, src.
func (a *Assembler) Lea(size Size, dst Reg, src Operand) {
	a.encode(opcode(0x8D).sized(size), dst, src)
}

// LeaLabel is lea dst, [rip+label].
func (a *Assembler) LeaLabel(dst Reg, l Label) {
	a.bytes(0x48|byte(dst&8>>1), 0x8D, byte(dst&7<<3|5))
	a.relative(l)
}

// ArithOp is an operation with two operands.
type ArithOp uint8

// Their values are those of the encoding.
const (
	Add ArithOp = 0
	Or  ArithOp = 1
	And ArithOp = 4
	Sub ArithOp = 5
	Xor ArithOp = 6
	Cmp ArithOp = 7
)

// Arith is op dst, src.
func (a *Assembler) Arith(op ArithOp, size Size, dst Reg, src Operand) {
	a.encode(opcode(op<<3|3).sized(size), dst, src)
}

// ArithTo is op dst, src with the result in memory.
func (a *Assembler) ArithTo(op ArithOp, size Size, dst Operand, src Reg) {
	a.encode(opcode(op<<3|1).sized(size), src, dst)
}

// ArithImm is op dst, v.
func (a *Assembler) ArithImm(op ArithOp, size Size, dst Operand, v int32) {
	if size != Byte && fitsByte(v) {
		a.encode(opcode(0x83).sized(size), Reg(op), dst)
		a.bytes(byte(v))
		return
	}
	a.encode(opcode(0x81).sized(size)&^byteReg, Reg(op), dst)
	a.immediate(size, v)
}

// Test is test r, r.
func (a *Assembler) Test(size Size, r Reg) { a.encode(opcode(0x85).sized(size), r, Direct(r)) }

// Mul is imul dst, src.
func (a *Assembler) Mul(size Size, dst Reg, src Operand) {
	a.encode((escape | 0xAF).sized(size), dst, src)
}

// MulImm is imul dst, src, v.
func (a *Assembler) MulImm(size Size, dst Reg, src Operand, v int32) {
	a.encode(opcode(0x69).sized(size), dst, src)
	a.immediate(size, v)
}

// UnaryOp is an operation that names one operand.
type UnaryOp uint8

// MulWide and Div are signed, and work on RDX:RAX.
const (
	Not     UnaryOp = 2
	Neg     UnaryOp = 3
	MulWide UnaryOp = 5
	Div     UnaryOp = 7
)

// Unary is op operand.
func (a *Assembler) Unary(op UnaryOp, size Size, operand Operand) {
	a.encode(opcode(0xF7).sized(size), Reg(op), operand)
}

// SpreadSign is cdq or cqo: it fills RDX with the sign of RAX.
func (a *Assembler) SpreadSign(size Size) {
	if size == Qword {
		a.bytes(0x48)
	}
	a.bytes(0x99)
}

// ShiftOp is a kind of shift.
type ShiftOp uint8

// Their values are those of the encoding.
const (
	Rol ShiftOp = 0
	Shl ShiftOp = 4
	Shr ShiftOp = 5
	Sar ShiftOp = 7
)

// Shift is op r, cl.
func (a *Assembler) Shift(op ShiftOp, size Size, r Reg) {
	a.encode(opcode(0xD3).sized(size), Reg(op), Direct(r))
}

// ShiftImm is op r, count.
func (a *Assembler) ShiftImm(op ShiftOp, size Size, r Reg, count uint8) {
	a.encode(opcode(0xC1).sized(size), Reg(op), Direct(r))
	a.bytes(count)
}

// Cond is a condition on the flags.
type Cond uint8

// Below and Above compare without sign, and are also what CompareFloat sets.
const (
	Overflow Cond = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Negative
	NotNegative
	Unordered
	Ordered
	Less
	GreaterEqual
	LessEqual
	Greater
)

// Not is the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// SetIf is setcc on the low byte of dst.
func (a *Assembler) SetIf(c Cond, dst Reg) { a.encode(escape|0x90|opcode(c)|byteRM, 0, Direct(dst)) }

// MoveIf is cmovcc dst, src.
func (a *Assembler) MoveIf(c Cond, size Size, dst Reg, src Operand) {
	a.encode((escape | 0x40 | opcode(c)).sized(size), dst, src)
}

// LowestBit is bsf, which sets Equal if there is none.
func (a *Assembler) LowestBit(size Size, dst, src Reg) {
	a.encode((escape | 0xBC).sized(size), dst, Direct(src))
}

// HighestBit is bsr, which does likewise.
func (a *Assembler) HighestBit(size Size, dst, src Reg) {
	a.encode((escape | 0xBD).sized(size), dst, Direct(src))
}

// CountBits is popcnt, which the oldest processors lack.
func (a *Assembler) CountBits(size Size, dst, src Reg) {
	a.encode((prefixF3 | escape | 0xB8).sized(size), dst, Direct(src))
}

// SwapBytes is bswap.
func (a *Assembler) SwapBytes(size Size, r Reg) {
	rex := byte(r & 8 >> 3)
	if size == Qword {
		rex |= 8
	}
	if rex != 0 {
		a.bytes(0x40 | rex)
	}
	a.bytes(0x0F, 0xC8|byte(r&7))
}

// Jump is jmp to.
func (a *Assembler) Jump(to Label) {
	if distance, ok := a.shortDistance(to); ok {
		a.bytes(0xEB, byte(distance))
		return
	}
	a.bytes(0xE9)
	a.relative(to)
}

// JumpIf is jcc to.
func (a *Assembler) JumpIf(c Cond, to Label) {
	if distance, ok := a.shortDistance(to); ok {
		a.bytes(0x70|byte(c), byte(distance))
		return
	}
	a.bytes(0x0F, 0x80|byte(c))
	a.relative(to)
}

// JumpVia jumps to the address that an operand holds.
func (a *Assembler) JumpVia(address Operand) { a.encode(0xFF, 4, address) }

// Call is call to.
func (a *Assembler) Call(to Label) {
	a.bytes(0xE8)
	a.relative(to)
}

// CallVia calls the address that an operand holds.
func (a *Assembler) CallVia(address Operand) { a.encode(0xFF, 2, address) }

// Ret is ret.
func (a *Assembler) Ret() { a.bytes(0xC3) }

// Prefetch is prefetcht1, which never faults.
func (a *Assembler) Prefetch(address Operand) { a.encode(escape|0x18, 2, address) }

// FillBytes is rep stosb: it stores AL in the RCX bytes at RDI.
func (a *Assembler) FillBytes() { a.bytes(0xF3, 0xAA) }

// CopyBytes is rep movsb: it copies RCX bytes from RSI to RDI, forwards.
func (a *Assembler) CopyBytes() { a.bytes(0xF3, 0xA4) }
