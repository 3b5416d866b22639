package lower

import (
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

func (e *emitter) access(v *ssa.Value) {
	switch v.Op {
	case ssa.Load:
		from, r := e.address(v), e.target(v, nil)
		if v.Type.IsFloat() {
			e.Float(amd64.LoadFloat, sizeOf(v), r, from)
		} else {
			e.Extend(masm.Widths[v.Width].Load, r, from)
		}
		e.settle(v, r)
	case ssa.Store:
		e.store(v, e.address(v))
	case ssa.Exchange:
		place, differs := e.address(v), e.NewLabel()
		e.Arith(amd64.Cmp, sizeOf(v.Args[2]), e.inRegister(v.Args[2], rcx), place)
		e.LoadImm(rax, 0)
		e.JumpIf(amd64.NotEqual, differs)
		e.store(v, place)
		e.LoadImm(rax, 1)
		e.Bind(differs)
		e.settle(v, rax)
	case ssa.Lookup:
		exit := e.exitOf(v)
		e.move(codecache.Location(rax), v.Args[0])
		if key, ok := immediate(v.Args[1]); ok {
			e.Load(dword, rax, masm.Lookup(e.Assembler, key, exit))
		} else {
			e.move(codecache.Location(r11), v.Args[1])
			masm.HashKey(e.Assembler)
			e.Load(dword, rax, masm.SearchCache(e.Assembler, amd64.Hot, exit))
		}
		e.settle(v, rax)
	case ssa.New:
		e.allocate(v)
	case ssa.Copy:
		e.copyElements(v)
	case ssa.Lock:
		exit := e.exitOf(v)
		masm.Lock(e.Assembler, e.inRegister(v.Args[0], rdx), exit)
	case ssa.Unlock:
		exit := e.exitOf(v)
		masm.Unlock(e.Assembler, e.inRegister(v.Args[0], rdx), exit)
	default:
		e.testType(v)
	}
}

// address is the place of a Load, Store or Exchange. It may depend on RDX and RAX, or for
// an Exchange on RDX and R11.
func (e *emitter) address(v *ssa.Value) amd64.Operand {
	offset, scale := int32(v.Aux), amd64.Byte
	switch v.Place {
	case ssa.InFrame:
		return masm.InFrame(offset)
	case ssa.InSpace:
		return masm.InSpace(offset)
	case ssa.InRecord:
		return masm.InRecord(e.inRegister(v.Args[0], rdx), offset)
	case ssa.InObject:
		return masm.InObject(e.inRegister(v.Args[0], rdx), offset)
	case ssa.AtAddress:
		return amd64.Indexed(e.inRegister(v.Args[0], rdx), e.inRegister(v.Args[1], rax), amd64.Size(v.Width.Shift()), heap.ElementsOffset)
	case ssa.InArray:
		offset, scale = heap.ElementsOffset, amd64.Size(v.Width.Shift())
	case ssa.Anywhere:
	}
	object := e.inRegister(v.Args[0], rdx)
	if index, ok := immediate(v.Args[1]); ok && uint32(index) < 1<<24 {
		return masm.InObject(object, offset+index<<scale)
	}
	e.Lea(qword, rdx, masm.InObject(object, 0))
	scratch := rax
	if v.Op == ssa.Exchange {
		scratch = r11
	}
	return amd64.Indexed(rdx, e.inRegister(v.Args[1], scratch), scale, offset)
}

// storeValue may use RCX.
func (e *emitter) storeValue(size amd64.Size, to amd64.Operand, value *ssa.Value) {
	if k, ok := immediate(value); ok {
		e.StoreImm(size, to, k)
	} else if r := e.inRegister(value, rcx); r.IsVector() {
		e.StoreFloat(size, to, r)
	} else {
		e.Store(size, to, r)
	}
}

func (e *emitter) store(v *ssa.Value, to amd64.Operand) {
	e.storeValue(amd64.Size(v.Width.Shift()), to, v.Args[len(v.Args)-1])
	switch {
	case v.Width != ssa.Barriered:
	case v.Place == ssa.InObject: // any card of an instance will do
		e.move(codecache.Location(rax), v.Args[0])
		e.ShiftImm(amd64.Shr, dword, rax, heap.CardShift-heap.RefShift)
		e.StoreImm(amd64.Byte, masm.InRecord(rax, int32(memory.CardsStart)), 1)
	default:
		e.Lea(qword, rax, to)
		e.Arith(amd64.Sub, qword, rax, amd64.Direct(masm.SpaceReg))
		masm.MarkCard(e.Assembler, rax)
	}
}

func (e *emitter) copyElements(v *ssa.Value) {
	size, stub := amd64.Size(v.Width.Shift()), e.Stubs.MoveBytes
	if v.Width == ssa.Barriered {
		stub = e.Stubs.MoveReferences
	}
	for i, r := range []amd64.Reg{amd64.RSI, amd64.RDI} {
		e.Lea(qword, r, masm.InObject(e.inRegister(v.Args[2*i], rax), heap.ElementsOffset))
		if index, ok := immediate(v.Args[2*i+1]); !ok || index != 0 {
			e.Lea(qword, r, amd64.Indexed(r, e.inRegister(v.Args[2*i+1], rax), size, 0))
		}
	}
	e.move(codecache.Location(rdx), v.Args[4])
	if size != amd64.Byte {
		e.ShiftImm(amd64.Shl, qword, rdx, uint8(size))
	}
	masm.CallStub(e.Assembler, stub, e.FrameBytes)
}

// allocate takes a negative length for a huge one, which is past the cursor's limit.
func (e *emitter) allocate(v *ssa.Value) {
	const roundUp = 1<<heap.RefShift - 1
	exit, class := e.exitOf(v), e.graph.Classes[v.Aux]
	e.Load(qword, rdx, masm.InSpace(masm.CursorTop))
	switch {
	case !class.IsArray():
		e.Lea(qword, rax, amd64.At(rdx, int32(class.Size>>heap.RefShift)))
	case v.Args[0].Op == ssa.Const && v.Args[0].Aux>>16 == 0:
		e.Lea(qword, rax, amd64.At(rdx, int32(class.ArraySize(int32(v.Args[0].Aux))>>heap.RefShift)))
	default:
		length := e.inRegister(v.Args[0], rcx)
		e.Lea(qword, rax, amd64.Scaled(length, amd64.Size(class.ElementShift), heap.ElementsOffset+roundUp))
		e.ShiftImm(amd64.Shr, qword, rax, heap.RefShift)
		e.Arith(amd64.Add, qword, rax, amd64.Direct(rdx))
	}
	e.claim(exit)
	e.StoreImm(dword, masm.InObject(rdx, heap.ShapeOffset), int32(v.Aux))
	if class.IsArray() {
		e.storeValue(dword, masm.InObject(rdx, heap.LengthOffset), v.Args[0])
	}
	e.settle(v, rdx)
}

// claim moves the cursor's top to RAX. An exit at the end of each chunk of the nursery would cost
// about as much as filling the chunk does, so the next is zeroed here. That takes a third of the time
// if it is in the cache, so each allocation asks for a line of it.
func (e *emitter) claim(exit amd64.Label) {
	beyond := exit
	if !e.ForStepper {
		beyond = e.NewLabel()
	}
	e.Arith(amd64.Cmp, qword, rax, masm.InSpace(masm.CursorLimit))
	e.JumpIf(amd64.Above, beyond)
	within := e.Here()
	e.Store(qword, masm.InSpace(masm.CursorTop), rax)
	if e.ForStepper {
		return
	}
	e.Prefetch(masm.InObject(rax, heap.ChunkSize))
	e.Switch(amd64.Cold)
	e.Bind(beyond)
	masm.CallStub(e.Assembler, e.Stubs.ExtendCursor, e.FrameBytes)
	e.Arith(amd64.Cmp, qword, rax, masm.InSpace(masm.CursorLimit))
	e.JumpIf(amd64.BelowEqual, within)
	e.Jump(exit)
	e.Switch(amd64.Hot)
}

// testType is CheckCast, CheckStore and InstanceOf, all of which let null pass.
func (e *emitter) testType(v *ssa.Value) {
	exit, null := e.exitOf(v), e.NewLabel()
	object := e.inRegister(v.Args[0], rdx)
	if v.Op == ssa.InstanceOf {
		e.LoadImm(rax, 0)
	}
	e.Test(dword, object)
	e.JumpIf(amd64.Equal, null)
	if v.Op == ssa.CheckStore {
		e.Load(dword, rax, masm.InObject(object, heap.ShapeOffset))
		e.Load(dword, r11, masm.InObject(e.inRegister(v.Args[1], r11), heap.ShapeOffset))
		e.Load(dword, r11, masm.InRecord(r11, masm.ClassElement))
		masm.CheckSubtype(e.Assembler, null, exit)
		return
	}
	if class := e.graph.Classes[v.Aux]; class.HasNoSubtypes {
		e.ArithImm(amd64.Cmp, dword, masm.InObject(object, heap.ShapeOffset), int32(v.Aux))
	} else {
		e.Load(dword, rax, masm.InObject(object, heap.ShapeOffset))
		masm.TestClass(e.Assembler, int32(v.Aux), class.DisplayOffset, func() amd64.Label { return exit })
	}
	if v.Op == ssa.CheckCast {
		e.JumpIf(amd64.NotEqual, exit)
		e.Bind(null)
		return
	}
	e.LoadImm(rax, 0)
	e.SetIf(amd64.Equal, rax)
	e.Bind(null)
	e.settle(v, rax)
}
