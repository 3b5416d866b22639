package stepper

import (
	"unsafe"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// goStack holds Go's stack pointer during a step. The code that is stepped does not use it.
const goStack = amd64.RBP

// Register is a general register, a vector register or Flags.
type Register uint8

const (
	// GoStack belongs to vmdbg, not to the program. Registers does not keep it.
	GoStack = Register(goStack)
	// Flags comes after all that an instruction can name.
	Flags = Register(amd64.X0) + 16
)

var registerNames = [...]string{
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
	"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
	"xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "rflags",
}

func (r Register) String() string { return registerNames[r] }

// Role is what compiled code always keeps in a register, or "".
func (r Register) Role() string {
	return map[amd64.Reg]string{masm.FrameReg: "frame", masm.TicksReg: "ticks", masm.SpaceReg: "space"}[amd64.Reg(r)]
}

// Registers is the state of the processor.
type Registers struct {
	float   floatState // first, for its alignment
	general [16]uint64
	flags   uint64
}

// floatState has the layout of fxsave.
type floatState struct {
	x87Control uint16
	_          [22]byte
	sseControl uint32
	_          [132]byte
	vectors    [16][2]uint64
	_          [96]byte
}

// Get reads a register. Of a vector register it gives the low half, which is all that scalars use.
func (r *Registers) Get(reg Register) uint64 {
	switch {
	case reg == Flags:
		return r.flags
	case amd64.Reg(reg).IsVector():
		return r.float.vectors[reg-Register(amd64.X0)][0]
	}
	return r.general[reg]
}

// A processor runs machine code from Registers and saves them again.
type processor struct {
	*processorState             // in the space
	load, save      memory.Addr // stubs: load is a door for enter, and save a way back
	base            memory.Addr // of the space
	spare           memory.Addr // room for one instruction and a jump
}

type processorState struct {
	Registers
	next memory.Addr
}

func newProcessor(space *memory.Space, cache *codecache.Cache) (p processor, ok bool) {
	const alignment = 16
	at := (space.NewRecord(memory.SizeOf[processorState]()+alignment) + alignment - 1) &^ (alignment - 1)
	p.processorState = memory.At[processorState](space.Addr(at))
	field := func(offset uintptr) amd64.Operand { return masm.InSpace(int32(at) + int32(offset)) }
	general := func(r amd64.Reg) amd64.Operand { return field(unsafe.Offsetof(p.Registers.general) + 8*uintptr(r)) }
	float, flags, next := field(0), field(unsafe.Offsetof(p.Registers.flags)), field(unsafe.Offsetof(p.processorState.next))

	a := &amd64.Assembler{}
	p.base = space.Base
	p.load = cache.Next()
	a.Reset(uintptr(p.load))
	a.Move(qword, goStack, masm.FrameReg)
	a.Store(qword, masm.InSpace(int32(cache.Stubs.GoStack)), goStack)
	a.Store(qword, masm.InSpace(int32(cache.Stubs.GoReturn)), amd64.RSI)
	a.Store(qword, next, rcx)
	a.LoadFlags(flags)
	a.LoadFloatState(float)
	for r := range amd64.X0 {
		if r != goStack && r != masm.SpaceReg {
			a.Load(qword, r, general(r))
		}
	}
	a.JumpVia(next)

	p.save = p.load + memory.Addr(a.Len(amd64.Hot))
	for r := range amd64.X0 {
		if r != goStack {
			a.Store(qword, general(r), r)
		}
	}
	a.Move(qword, masm.FrameReg, goStack)
	a.StoreFlags(flags)
	a.StoreFloatState(float)
	a.JumpVia(masm.InSpace(int32(cache.Stubs.GoReturn)))
	p.spare = p.load + memory.Addr(a.Len(amd64.Hot))
	a.Copy(make([]byte, codecache.CodeAlignment))
	return p, cache.Add(a)
}

// reset gives the registers what they hold at an entry point.
func (p processor) reset(frame interp.Frame, result interp.Slot) {
	const x87Default, sseDefault, alwaysSet = 0x37F, 0x1F80, 0x202
	p.Registers = Registers{float: floatState{x87Control: x87Default, sseControl: sseDefault}, flags: alwaysSet}
	p.general[rax], p.general[masm.FrameReg], p.general[masm.SpaceReg] = uint64(result), uint64(frame), uint64(p.base)
}

// run runs from an address until the code jumps to save, or leaves as compiled code does.
func (p processor) run(code memory.Addr) interp.Exit {
	return masm.Enter(p.load, memory.Addr(p.general[masm.SpaceReg]), code)
}
