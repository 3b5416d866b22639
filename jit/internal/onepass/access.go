package onepass

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// putSizes follows the order of PutBool to PutRef, and likewise of PutStaticBool.
var putSizes = [...]amd64.Size{amd64.Byte, amd64.Byte, amd64.Word, dword, qword, dword}

func (t *Translator) checkNull(r amd64.Reg) {
	if !t.regs[r].nonNull {
		t.Test(dword, r)
		t.JumpIf(amd64.Equal, t.slow())
		t.regs[r].nonNull = true
	}
}

func (t *Translator) class(record int32) *interp.Class {
	return memory.At[interp.Class](t.space.Addr(memory.Offset(record)))
}

// checkInitialized lets only the initialising thread use a class until it is initialised.
func (t *Translator) checkInitialized(class int32) {
	if t.class(class).Initializer == 0 {
		return
	}
	slow, pending := t.slow(), t.NewLabel()
	t.Load(dword, rax, masm.InSpace(class+masm.ClassInitializer))
	t.Test(dword, rax)
	t.JumpIf(amd64.NotEqual, pending)
	allowed := t.Here()
	t.Switch(amd64.Cold)
	t.Bind(pending)
	t.Arith(amd64.Cmp, dword, rax, masm.InSpace(masm.ContextOwner))
	t.JumpIf(amd64.Equal, allowed)
	t.Jump(slow)
	t.Switch(amd64.Hot)
}

// loadsFloat reports whether the instruction's result belongs in a vector register.
func (t *Translator) loadsFloat() bool {
	in := t.code.Instrs[t.index]
	switch in.Op {
	case bytecode.Faload, bytecode.Daload:
		return true
	case bytecode.Getfield, bytecode.Getstatic:
		descriptor := t.method.File.Pool.Member(in.Index()).Descriptor
		return descriptor == "F" || descriptor == "D"
	}
	return false
}

// load makes what is at from the instruction's result.
func (t *Translator) load(w masm.Width, from amd64.Operand) {
	if w.Size >= dword && t.loadsFloat() {
		t.Float(amd64.LoadFloat, w.Size, t.destination(t.at, vectorRegs, w.Size), from)
	} else {
		t.Extend(w.Load, t.destination(t.at, generalRegs, w.Size), from)
	}
}

// fetchStored prepares operand i for store.
func (t *Translator) fetchStored(i int, size amd64.Size) {
	if _, ok := t.immediate(i); !ok {
		t.fetchAny(i, max(size, dword))
	}
}

func (t *Translator) store(size amd64.Size, to amd64.Operand, i int) {
	if constant, ok := t.immediate(i); ok {
		t.StoreImm(size, to, constant)
	} else {
		t.storeRegister(size, to, t.stack[i].reg)
	}
}

// storeBool keeps only the lowest bit, as JVMS 6.5 says of putfield and bastore.
func (t *Translator) storeBool(to amd64.Operand, i int) {
	if constant, ok := t.immediate(i); ok {
		t.StoreImm(amd64.Byte, to, constant&1)
		return
	}
	t.loadInto(rcx, i, dword)
	t.ArithImm(amd64.And, dword, amd64.Direct(rcx), 1)
	t.Store(amd64.Byte, to, rcx)
}

func (t *Translator) field(op interp.Op) {
	in := t.in
	switch {
	case op <= interp.Get64:
		object := t.fetchIndex(t.at)
		t.checkNull(object)
		t.load(masm.Widths[op-interp.GetByte], masm.InObject(object, in.A))
	case op <= interp.PutRef:
		object := t.fetchIndex(t.at)
		t.fetchStored(t.at+1, putSizes[op-interp.PutBool])
		t.checkNull(object)
		t.put(op, masm.InObject(object, in.A), t.at+1)
		if op == interp.PutRef && t.stack[t.at+1].where != inConstant {
			t.Lea(qword, rax, amd64.Scaled(object, heap.RefShift, in.A))
			masm.MarkCard(&t.Assembler, rax)
		}
	case op <= interp.GetStatic64:
		t.checkInitialized(in.B)
		t.load(masm.Widths[op-interp.GetStaticByte], masm.InSpace(in.A))
	default:
		op = op - interp.PutStaticBool + interp.PutBool
		t.fetchStored(t.at, putSizes[op-interp.PutBool])
		t.checkInitialized(in.B)
		t.put(op, masm.InSpace(in.A), t.at)
	}
}

func (t *Translator) put(op interp.Op, to amd64.Operand, i int) {
	if op == interp.PutBool {
		t.storeBool(to, i)
	} else {
		t.store(putSizes[op-interp.PutBool], to, i)
	}
}

func (t *Translator) array(op interp.Op) {
	array := t.fetchIndex(t.at)
	switch {
	case op <= interp.Load64:
		w := masm.Widths[op-interp.LoadByte]
		t.checkBounds(array)
		t.load(w, t.element(array, w.Size))
	case op == interp.StoreByte:
		t.storeByte(array)
	case op <= interp.Store64:
		size := amd64.Size(op - interp.StoreByte)
		t.fetchStored(t.at+2, size)
		t.checkBounds(array)
		t.store(size, t.element(array, size), t.at+2)
	case op == interp.StoreRef:
		t.storeReference(array)
	default:
		t.checkNull(array)
		t.load(masm.Widths[interp.Load32-interp.LoadByte], masm.InObject(array, heap.LengthOffset))
	}
}

// constantIndex returns the second operand if it is an index that fits in a displacement.
func (t *Translator) constantIndex() (int32, bool) {
	index, ok := t.immediate(t.at + 1)
	return index, ok && uint32(index) < 1<<24
}

// checkBounds fetches the index, and checks it and the array.
func (t *Translator) checkBounds(array amd64.Reg) {
	length := masm.InObject(array, heap.LengthOffset)
	if index, ok := t.constantIndex(); ok {
		t.checkNull(array)
		t.ArithImm(amd64.Cmp, dword, length, index)
		t.JumpIf(amd64.BelowEqual, t.slow())
		return
	}
	index := t.fetchIndex(t.at + 1)
	t.checkNull(array)
	t.Arith(amd64.Cmp, dword, index, length)
	t.JumpIf(amd64.AboveEqual, t.slow())
}

// element is the place that checkBounds has checked. It may depend on RDX.
func (t *Translator) element(array amd64.Reg, size amd64.Size) amd64.Operand {
	if index, ok := t.constantIndex(); ok {
		return masm.InObject(array, heap.ElementsOffset+index<<size)
	}
	t.Lea(qword, rdx, masm.InObject(array, 0))
	return amd64.Indexed(rdx, t.stack[t.at+1].reg, size, heap.ElementsOffset)
}

func (t *Translator) storeByte(array amd64.Reg) {
	t.fetchStored(t.at+2, amd64.Byte)
	t.checkBounds(array)
	element := t.element(array, amd64.Byte)
	t.store(amd64.Byte, element, t.at+2)
	if constant, ok := t.immediate(t.at + 2); ok && constant&^1 == 0 {
		return
	}
	boolean := t.NewLabel()
	t.ArithImm(amd64.Cmp, dword, masm.InObject(array, heap.ShapeOffset), t.in.A)
	t.JumpIf(amd64.Equal, boolean)
	done := t.Here()
	t.Switch(amd64.Cold)
	t.Bind(boolean)
	t.storeBool(element, t.at+2)
	t.Jump(done)
	t.Switch(amd64.Hot)
}

func (t *Translator) storeReference(array amd64.Reg) {
	if t.stack[t.at+2].where == inConstant { // null
		t.checkBounds(array)
		t.StoreImm(dword, t.element(array, dword), 0)
		return
	}
	object := t.fetchIndex(t.at + 2)
	t.checkBounds(array)
	t.Load(dword, rax, masm.InObject(array, heap.ShapeOffset))
	t.countClass()
	slow, fits := t.slow(), t.NewLabel()
	t.Test(dword, object)
	t.JumpIf(amd64.Equal, fits)
	t.Load(dword, rax, masm.InObject(object, heap.ShapeOffset))
	t.Load(dword, r11, masm.InObject(array, heap.ShapeOffset))
	t.Load(dword, r11, masm.InRecord(r11, masm.ClassElement))
	masm.CheckSubtype(&t.Assembler, fits, slow)

	element := t.element(array, dword)
	t.Store(dword, element, object)
	t.Lea(qword, rax, element)
	t.Arith(amd64.Sub, qword, rax, amd64.Direct(masm.SpaceReg))
	masm.MarkCard(&t.Assembler, rax)
}
