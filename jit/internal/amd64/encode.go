package amd64

import "encoding/binary"

// Reg is a general or a vector register.
type Reg uint8

// The registers, in the order of their encodings.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	X0
	X1
	X2
	X3

	// RegCount is the number of registers: X0 is followed by fifteen more.
	RegCount = 32

	noReg Reg = 0x40
)

// IsVector reports whether r is one of X0 to X15.
func (r Reg) IsVector() bool { return r >= X0 }

// Size is the width of an operand, as the logarithm of its bytes.
type Size uint8

// A float is a Dword and a double a Qword.
const (
	Byte Size = iota
	Word
	Dword
	Qword
)

// Bits is the number of bits in an operand.
func (s Size) Bits() uint8 { return 8 << s }

// Operand is a register or a place in memory.
type Operand struct {
	base, index Reg
	scale       Size
	direct      bool
	disp        int32
	label       Label // if it is relative to the instruction
}

// Direct is the register r itself.
func Direct(r Reg) Operand { return Operand{base: r, index: noReg, direct: true} }

// At is [base+disp].
func At(base Reg, disp int32) Operand { return Operand{base: base, index: noReg, disp: disp} }

// Indexed is [base+index*scale+disp]. The index cannot be RSP.
func Indexed(base, index Reg, scale Size, disp int32) Operand {
	return Operand{base: base, index: index, scale: scale, disp: disp}
}

// Scaled is [index*scale+disp].
func Scaled(index Reg, scale Size, disp int32) Operand { return Indexed(noReg, index, scale, disp) }

// AtLabel is [rip+label], for an instruction that has no immediate.
func AtLabel(l Label) Operand { return Operand{base: noReg, index: noReg, label: l} }

// An opcode is one byte, perhaps after the escape 0F and a mandatory prefix, with flags above them.
type opcode uint32

const (
	escape   opcode = 0x0F << 8
	prefix66 opcode = 0x66 << 16
	prefixF2 opcode = 0xF2 << 16
	prefixF3 opcode = 0xF3 << 16
	wide     opcode = 1 << 24
	// These mark a register used as a byte: without a REX prefix, SPL to DIL would mean AH to BH.
	byteReg opcode = 1 << 25
	byteRM  opcode = 1 << 26
	// escape38 follows escape in the instructions of SSE4.
	escape38 opcode = 1 << 27
)

// sized adapts the 32-bit form of an opcode to a size.
func (op opcode) sized(size Size) opcode {
	switch size {
	case Byte:
		return op&^1 | byteReg | byteRM
	case Word:
		return op | prefix66
	case Qword:
		return op | wide
	}
	return op
}

// scalar adapts an SSE opcode to floats or doubles.
func (op opcode) scalar(size Size) opcode {
	if size == Qword {
		return op | escape | prefixF2
	}
	return op | escape | prefixF3
}

// encode writes an instruction up to its immediate. reg is a register or an opcode extension.
func (a *Assembler) encode(op opcode, reg Reg, rm Operand) {
	code := a.code
	if prefix := byte(op >> 16); prefix != 0 {
		code = append(code, prefix)
	}
	rex := byte(reg&8>>1 | rm.index&8>>2 | rm.base&8>>3)
	if op&wide != 0 {
		rex |= 8
	}
	if rex != 0 || op&byteReg != 0 && reg >= RSP || op&byteRM != 0 && rm.direct && rm.base >= RSP {
		code = append(code, 0x40|rex)
	}
	if op&escape != 0 {
		code = append(code, 0x0F)
	}
	if op&escape38 != 0 {
		code = append(code, 0x38)
	}
	if rm.label != 0 {
		a.code = append(code, byte(op), byte(reg&7<<3|RBP))
		a.relative(rm.label)
		return
	}
	a.code = rm.appendTo(append(code, byte(op)), byte(reg&7<<3))
}

// appendTo writes the ModRM byte, whose middle field is given, and the SIB byte and displacement.
func (o Operand) appendTo(code []byte, modRM byte) []byte {
	const (
		disp8, disp32, direct = 0x40, 0x80, 0xC0
		needsSIB, needsDisp   = byte(RSP), byte(RBP)
	)
	base, index := byte(o.base&7), byte(o.scale)<<6|byte(o.index&7)<<3
	switch {
	case o.direct:
		return append(code, direct|modRM|base)
	case o.base == noReg:
		return binary.LittleEndian.AppendUint32(append(code, modRM|needsSIB, index|needsDisp), uint32(o.disp))
	case !fitsByte(o.disp):
		modRM |= disp32
	case o.disp != 0 || base == needsDisp:
		modRM |= disp8
	}
	switch {
	case o.index != noReg:
		code = append(code, modRM|needsSIB, index|base)
	case base == needsSIB:
		code = append(code, modRM|needsSIB, needsSIB<<3|base)
	default:
		code = append(code, modRM|base)
	}
	switch modRM & direct {
	case disp8:
		return append(code, byte(o.disp))
	case disp32:
		return binary.LittleEndian.AppendUint32(code, uint32(o.disp))
	}
	return code
}

func (a *Assembler) bytes(b ...byte) { a.code = append(a.code, b...) }
func (a *Assembler) dword(v int32)   { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(v)) }

func (a *Assembler) immediate(size Size, v int32) {
	switch size {
	case Byte:
		a.bytes(byte(v))
	case Word:
		a.bytes(byte(v), byte(v>>8))
	default:
		a.dword(v)
	}
}

func fitsByte(v int32) bool { return v == int32(int8(v)) }
