package onepass

// The operand stack exists mostly at compile time. Loading a local or a constant only notes where
// the value is; the instruction that uses it takes it from there, often as a memory operand or an
// immediate, and leaves its result in a register:
//
//	iload_1        [local 1]
//	bipush 7       [local 1, 7]
//	imul           [ebx]           imul ebx, [rsp+8], 7
//	istore_2       []              mov [rsp-24], rbx
//
// Values settle into their slots where paths join and before a call. Locals are always stored at
// once, so the frame is never behind, but the register stays a copy of the local until it is needed
// for something else. Nothing is remembered across a join or a call.
//
// When registers run out, the deepest operands settle first. No instruction has more than four
// operands, so fetching one never undoes the fetching of another.

import (
	"math/bits"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/interp"
)

// where says where the value of an operand is.
type where uint8

const (
	inSlot  where = iota
	nowhere       // the second half of a long or double
	inLocal
	inConstant
	inRegister
)

type value struct {
	where    where
	reg      amd64.Reg
	local    int32 // its offset in the frame
	constant int64
}

// register is what is known of a register's contents.
type register struct {
	users   int   // operands
	local   int32 // the offset of the local that it is a copy of, if it is in operands.copies
	narrow  bool  // its upper 32 bits are zero
	nonNull bool
}

type regSet uint32

const (
	generalRegs regSet = 1<<amd64.RBX | 1<<amd64.RSI | 1<<amd64.RDI | 1<<amd64.R8 | 1<<amd64.R9 | 1<<amd64.R10 | 1<<amd64.R12 | 1<<amd64.R13
	vectorRegs  regSet = 0xFFFE << amd64.X0
)

func (s regSet) first() amd64.Reg { return amd64.Reg(bits.TrailingZeros32(uint32(s))) }

// maxUnsettled bounds the work and the code of each exit.
const maxUnsettled = 16

// operands is the operand stack and the registers, with the assembler that moves values between them.
type operands struct {
	amd64.Assembler
	bottom  int32   // the offset of operand 0
	this    int32   // the offset of a local that is never null, or zero
	stack   []value // inSlot from depth on
	depth   int
	settled int // the operands below it are inSlot
	regs    [amd64.RegCount]register
	used    regSet // by operands
	copies  regSet // of locals
}

func (o *operands) slot(i int) amd64.Operand {
	return masm.InFrame(o.bottom - int32(i)*interp.SlotBytes)
}

// operandAt is the number of the operand whose slot is at a frame offset.
func (o *operands) operandAt(offset int32) int { return int(o.bottom-offset) / interp.SlotBytes }

// set says where operand i is from now on.
func (o *operands) set(i int, v value) {
	o.retain(v)
	o.release(o.stack[i])
	o.stack[i], o.settled = v, min(o.settled, i)
}

func (o *operands) retain(v value) {
	if v.where == inRegister {
		o.regs[v.reg].users++
		o.used |= 1 << v.reg
	}
}

func (o *operands) release(v value) {
	if v.where == inRegister {
		o.regs[v.reg].users--
		if o.regs[v.reg].users == 0 {
			o.used &^= 1 << v.reg
		}
	}
}

func (o *operands) setRegister(i int, r amd64.Reg) { o.set(i, value{where: inRegister, reg: r}) }

// resize drops operands, or adds second halves.
func (o *operands) resize(depth int) {
	for ; o.depth > depth; o.depth-- {
		o.set(o.depth-1, value{})
	}
	for ; o.depth < depth; o.depth++ {
		o.set(o.depth, value{where: nowhere})
	}
}

// replace puts v in the place of operand i and all above it.
func (o *operands) replace(i int, v value) {
	o.resize(i + 1)
	o.set(i, v)
}

// result replaces operands with a value of the given size that was just computed in r.
func (o *operands) result(i int, r amd64.Reg, size amd64.Size) {
	o.replace(i, value{where: inRegister, reg: r})
	o.regs[r].narrow = size != qword
	o.regs[r].nonNull = false
}

// destination replaces operands with a register that the caller is about to fill. It may be one of
// theirs, so a single instruction must read them and write it.
func (o *operands) destination(i int, class regSet, size amd64.Size) amd64.Reg {
	o.resize(i)
	r := o.allocate(class)
	o.result(i, r, size)
	return r
}

// allocate finds a register that no operand uses. It stays free until an operand is set to it.
func (o *operands) allocate(class regSet) amd64.Reg {
	for i := o.settled; class&^o.used == 0; i++ {
		if v := o.stack[i]; v.where == inRegister && class&(1<<v.reg) != 0 {
			o.settle(i)
		}
	}
	free := class &^ o.used
	if free&^o.copies != 0 {
		free &^= o.copies
	}
	r := free.first()
	o.regs[r] = register{}
	o.copies &^= 1 << r
	return r
}

// copyOf finds a register that holds a local.
func (o *operands) copyOf(local int32) (amd64.Reg, bool) {
	for s := o.copies; s != 0; s &= s - 1 {
		if r := s.first(); o.regs[r].local == local {
			return r, true
		}
	}
	return 0, false
}

func (o *operands) noteCopy(r amd64.Reg, local int32) {
	o.regs[r].local = local
	o.copies |= 1 << r
}

// locate returns operand i, having moved it to the copy of its local if there is one.
func (o *operands) locate(i int) value {
	if v := o.stack[i]; v.where == inLocal {
		if r, ok := o.copyOf(v.local); ok {
			o.setRegister(i, r)
		}
	}
	return o.stack[i]
}

// memory is the place of operand i, which is inSlot or inLocal.
func (o *operands) memory(i int) amd64.Operand {
	if v := o.stack[i]; v.where == inLocal {
		return masm.InFrame(v.local)
	}
	return o.slot(i)
}

// immediate returns operand i if it is a constant that fits in an instruction.
func (o *operands) immediate(i int) (int32, bool) {
	v := o.stack[i]
	return int32(v.constant), v.where == inConstant && v.constant == int64(int32(v.constant))
}

// loadInto copies operand i to r. It may use RAX, and leaves the flags alone.
func (o *operands) loadInto(r amd64.Reg, i int, size amd64.Size) {
	v := o.locate(i)
	switch {
	case v.where == inConstant && r.IsVector():
		o.LoadImm(rax, v.constant)
		o.ToVector(size, r, rax)
	case v.where == inConstant && size == dword:
		o.LoadImm(r, int64(uint32(v.constant)))
	case v.where == inConstant:
		o.LoadImm(r, v.constant)
	case v.where != inRegister && r.IsVector():
		o.Float(amd64.LoadFloat, size, r, o.memory(i))
	case v.where != inRegister:
		o.Load(size, r, o.memory(i))
	case r.IsVector() && v.reg.IsVector():
		o.LoadVector(r, amd64.Direct(v.reg))
	case r.IsVector():
		o.ToVector(size, r, v.reg)
	case v.reg.IsVector():
		o.FromVector(size, r, v.reg)
	default:
		o.Move(size, r, v.reg)
	}
}

func (o *operands) isIn(i int, class regSet) bool {
	v := o.locate(i)
	return v.where == inRegister && class&(1<<v.reg) != 0
}

// moveTo gives operand i a new register of a class.
func (o *operands) moveTo(i int, class regSet, size amd64.Size) amd64.Reg {
	r := o.allocate(class)
	o.loadInto(r, i, size)
	o.regs[r].narrow = size == dword
	o.setRegister(i, r)
	return r
}

// fetch returns a register that holds operand i and must not be changed.
func (o *operands) fetch(i int, class regSet, size amd64.Size) amd64.Reg {
	if o.isIn(i, class) {
		return o.stack[i].reg
	}
	v := o.stack[i]
	r := o.moveTo(i, class, size)
	if v.where == inLocal {
		o.noteCopy(r, v.local)
		o.regs[r].nonNull = v.local == o.this
	}
	return r
}

// fetchAny is fetch for an operand that is only to be stored, so that either class will do.
func (o *operands) fetchAny(i int, size amd64.Size) amd64.Reg {
	if o.isIn(i, vectorRegs) {
		return o.stack[i].reg
	}
	return o.fetch(i, generalRegs, size)
}

// fetchIndex is fetch for a reference or an int that is to be part of an address.
func (o *operands) fetchIndex(i int) amd64.Reg {
	r := o.fetch(i, generalRegs, dword)
	if !o.regs[r].narrow {
		o.Move(dword, r, r)
		o.regs[r].narrow = true
	}
	return r
}

// own returns a register that holds operand i and may be changed.
func (o *operands) own(i int, class regSet, size amd64.Size) amd64.Reg {
	if o.isIn(i, class&^o.copies) && o.regs[o.stack[i].reg].users == 1 {
		return o.stack[i].reg
	}
	return o.moveTo(i, class, size)
}

// source returns operand i as a register of a class, or in memory if that is where it is.
func (o *operands) source(i int, class regSet, size amd64.Size) amd64.Operand {
	if v := o.locate(i); v.where == inSlot || v.where == inLocal {
		return o.memory(i)
	}
	return amd64.Direct(o.fetch(i, class, size))
}

// storeRegister writes a register of either class to memory.
func (o *operands) storeRegister(size amd64.Size, to amd64.Operand, r amd64.Reg) {
	if r.IsVector() {
		o.StoreFloat(size, to, r)
	} else {
		o.Store(size, to, r)
	}
}

// writeBack copies operand i to its slot without noting so. It may use RAX, and leaves the flags alone.
// A slot is always written whole: a load that is wider than the last store would stall.
func (o *operands) writeBack(i int) {
	v := o.stack[i]
	switch v.where {
	case inRegister:
		o.storeRegister(qword, o.slot(i), v.reg)
	case inLocal:
		r, ok := o.copyOf(v.local)
		if !ok {
			r = rax
			o.Load(qword, r, masm.InFrame(v.local))
		}
		o.storeRegister(qword, o.slot(i), r)
	case inConstant:
		if small, ok := o.immediate(i); ok {
			o.StoreImm(qword, o.slot(i), small)
		} else {
			o.LoadImm(rax, v.constant)
			o.Store(qword, o.slot(i), rax)
		}
	}
}

func (o *operands) settle(i int) {
	o.writeBack(i)
	o.release(o.stack[i])
	o.stack[i] = value{}
}

// settleBelow moves the operands below end to their slots. Their registers keep their contents.
func (o *operands) settleBelow(end int) {
	for ; o.settled < end; o.settled++ {
		o.settle(o.settled)
	}
}

// restart forgets everything, and has depth operands in their slots.
func (o *operands) restart(depth int) {
	o.resize(min(o.settled, o.depth))
	o.depth, o.settled, o.copies = depth, depth, 0
}

// detach prepares for a local to change: the operands that stand for it get their value now.
func (o *operands) detach(local int32) {
	for i := o.settled; i < o.depth; i++ {
		if v := o.stack[i]; v.where == inLocal && v.local == local {
			o.fetchAny(i, qword)
		}
	}
}

// forget ends the life of a local's copy.
func (o *operands) forget(local int32) {
	if r, ok := o.copyOf(local); ok {
		o.copies &^= 1 << r
	}
}

// storeLocal copies operand i to a local.
func (o *operands) storeLocal(local int32, i int, size amd64.Size) {
	o.detach(local)
	if small, ok := o.immediate(i); ok {
		o.StoreImm(qword, masm.InFrame(local), small)
		o.forget(local)
		return
	}
	r := o.fetchAny(i, size)
	o.storeRegister(qword, masm.InFrame(local), r)
	o.forget(local)
	o.noteCopy(r, local)
}

// increment adds to an int local.
func (o *operands) increment(local, by int32) {
	o.detach(local)
	old, ok := o.copyOf(local)
	o.forget(local)
	r := o.allocate(generalRegs)
	if ok {
		o.Lea(dword, r, amd64.At(old, by))
	} else {
		o.Load(dword, r, masm.InFrame(local))
		o.ArithImm(amd64.Add, dword, amd64.Direct(r), by)
	}
	o.Store(qword, masm.InFrame(local), r)
	o.regs[r].narrow = true
	o.noteCopy(r, local)
}

// rearrange replaces the operands from start on by those of them that order lists.
func (o *operands) rearrange(start int, order []int) {
	var old [4]value
	for i := start; i < o.depth; i++ {
		if o.stack[i].where == inSlot {
			o.fetch(i, generalRegs, qword)
		}
	}
	copy(old[:], o.stack[start:o.depth])
	o.resize(start)
	for i, from := range order {
		o.replace(start+i, old[from])
	}
}
