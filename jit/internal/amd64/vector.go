package amd64

// FloatOp is a scalar operation on floats or doubles.
type FloatOp uint8

// ConvertFloat turns the size that it is given into the other one.
const (
	LoadFloat    FloatOp = 0x10
	SqrtFloat    FloatOp = 0x51
	AddFloat     FloatOp = 0x58
	MulFloat     FloatOp = 0x59
	ConvertFloat FloatOp = 0x5A
	SubFloat     FloatOp = 0x5C
	DivFloat     FloatOp = 0x5E
)

// Float is op dst, src.
func (a *Assembler) Float(op FloatOp, size Size, dst Reg, src Operand) {
	a.encode(opcode(op).scalar(size), dst, src)
}

// StoreFloat is movss or movsd.
func (a *Assembler) StoreFloat(size Size, dst Operand, src Reg) {
	a.encode(opcode(0x11).scalar(size), src, dst)
}

// CompareFloat is ucomiss or ucomisd. A NaN sets Unordered, Below and Equal.
func (a *Assembler) CompareFloat(size Size, left Reg, right Operand) {
	op := escape | 0x2E
	if size == Qword {
		op |= prefix66
	}
	a.encode(op, left, right)
}

// IntToFloat is cvtsi2ss or cvtsi2sd.
func (a *Assembler) IntToFloat(to, from Size, dst Reg, src Operand) {
	a.encode(opcode(0x2A).scalar(to).sized(from), dst, src)
}

// Truncate is cvttss2si or cvttsd2si. What does not fit becomes the most negative number.
func (a *Assembler) Truncate(to, from Size, dst Reg, src Operand) {
	a.encode(opcode(0x2C).scalar(from).sized(to), dst, src)
}

// ToVector is movd or movq from a general register.
func (a *Assembler) ToVector(size Size, dst, src Reg) {
	a.encode((prefix66 | escape | 0x6E).sized(size), dst, Direct(src))
}

// FromVector is movd or movq to a general register.
func (a *Assembler) FromVector(size Size, dst, src Reg) {
	a.encode((prefix66 | escape | 0x7E).sized(size), src, Direct(dst))
}

// LoadVector is movups dst, src.
func (a *Assembler) LoadVector(dst Reg, src Operand) { a.encode(escape|0x10, dst, src) }

// StoreVector is movups dst, src.
func (a *Assembler) StoreVector(dst Operand, src Reg) { a.encode(escape|0x11, src, dst) }

// XorVector is xorps dst, src.
func (a *Assembler) XorVector(dst, src Reg) { a.encode(escape|0x57, dst, Direct(src)) }

// PackedOp is an operation on all the whole numbers in two vector registers.
type PackedOp uint8

// Their values are those of the encoding. Interleaving takes the low halves.
const (
	InterleaveBytes    PackedOp = 0x60
	PackWords          PackedOp = 0x67 // to bytes without sign, saturating
	InterleaveQwords   PackedOp = 0x6C
	EqualBytes         PackedOp = 0x74 // followed by those for words and dwords
	AddQwords          PackedOp = 0xD4
	MultiplyWords      PackedOp = 0xD5
	AndBits            PackedOp = 0xDB
	AddWordsSaturating PackedOp = 0xDD
	OrBits             PackedOp = 0xEB
	XorBits            PackedOp = 0xEF
	MultiplyAddWords   PackedOp = 0xF5 // each dword is the sum of two products
	SubtractBytes      PackedOp = 0xF8 // followed by those for words, dwords and qwords
	AddBytes           PackedOp = 0xFC // followed by those for words and dwords
)

// Packed is op dst, src.
func (a *Assembler) Packed(op PackedOp, dst, src Reg) {
	a.encode(prefix66|escape|opcode(op), dst, Direct(src))
}

// MultiplyDwords is pmulld, which needs SSE4.1.
func (a *Assembler) MultiplyDwords(dst, src Reg) {
	a.encode(prefix66|escape|escape38|0x40, dst, Direct(src))
}

// PackedFloat is op dst, src, on all the floats or doubles in two registers.
func (a *Assembler) PackedFloat(op FloatOp, size Size, dst, src Reg) {
	code := escape | opcode(op)
	if size == Qword {
		code |= prefix66
	}
	a.encode(code, dst, Direct(src))
}

// VectorShift is a kind of shift: its opcode, and then the extension of that.
type VectorShift uint16

// All but the last count in bits.
const (
	ShiftWordsRight        VectorShift = 0x71_02
	ShiftWordsRightSigned  VectorShift = 0x71_04
	ShiftDwordsRight       VectorShift = 0x72_02
	ShiftDwordsRightSigned VectorShift = 0x72_04
	ShiftDwordsLeft        VectorShift = 0x72_06
	ShiftQwordsRight       VectorShift = 0x73_02
	ShiftQwordsLeft        VectorShift = 0x73_06
	ShiftBytesDown         VectorShift = 0x73_03
)

// ShiftVector shifts each lane, or the whole register.
func (a *Assembler) ShiftVector(op VectorShift, r Reg, count uint8) {
	a.encode(prefix66|escape|opcode(op>>8), Reg(op), Direct(r))
	a.bytes(count)
}

// TopBits is pmovmskb: it gathers the top bit of each byte.
func (a *Assembler) TopBits(dst, src Reg) { a.encode(prefix66|escape|0xD7, dst, Direct(src)) }

func x87Access(size Size) opcode {
	if size == Qword {
		return 0xDD
	}
	return 0xD9
}

// PushX87 is fld from memory.
func (a *Assembler) PushX87(size Size, src Operand) { a.encode(x87Access(size), 0, src) }

// PopX87 is fstp to memory.
func (a *Assembler) PopX87(size Size, dst Operand) { a.encode(x87Access(size), 3, dst) }

// DropX87 is fstp st0.
func (a *Assembler) DropX87() { a.bytes(0xDD, 0xD8) }

// PartialRemainder is fprem, and then fnstsw ax.
func (a *Assembler) PartialRemainder() { a.bytes(0xD9, 0xF8, 0xDF, 0xE0) }
