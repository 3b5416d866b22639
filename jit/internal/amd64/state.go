package amd64

// Copy adds instructions that are encoded already, and do not depend on their address.
func (a *Assembler) Copy(code []byte) { a.bytes(code...) }

// LoadFlags is push and popfq.
func (a *Assembler) LoadFlags(src Operand) {
	a.encode(0xFF, 6, src)
	a.bytes(0x9D)
}

// StoreFlags is pushfq and pop.
func (a *Assembler) StoreFlags(dst Operand) {
	a.bytes(0x9C)
	a.encode(0x8F, 0, dst)
}

// LoadFloatState is fxrstor: it loads the vector registers and the x87 unit from 512 aligned bytes.
func (a *Assembler) LoadFloatState(src Operand) { a.encode(escape|0xAE, 1, src) }

// StoreFloatState is fxsave, and then emms, which leaves the x87 stack empty.
func (a *Assembler) StoreFloatState(dst Operand) {
	a.encode(escape|0xAE, 0, dst)
	a.bytes(0x0F, 0x77)
}

// The bits of the flags register.
const (
	CarryFlag    = 1 << 0
	ParityFlag   = 1 << 2
	ZeroFlag     = 1 << 6
	SignFlag     = 1 << 7
	OverflowFlag = 1 << 11
)

// Holds reports whether the condition is true of a value of the flags register.
func (c Cond) Holds(flags uint64) bool {
	set := func(bit uint64) bool { return flags&bit != 0 }
	less := set(SignFlag) != set(OverflowFlag)
	even := [...]bool{
		set(OverflowFlag), set(CarryFlag), set(ZeroFlag), set(CarryFlag | ZeroFlag),
		set(SignFlag), set(ParityFlag), less, less || set(ZeroFlag),
	}
	return even[c>>1] != (c&1 != 0)
}
