package interp

// The loop makes no calls: Go keeps values in registers only between calls, so a single one that
// is not inlined would make every instruction reload the frame and the program counter. Whatever is
// rare returns Slow with the instruction not begun, and package vm carries it out.

import (
	"unsafe"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// loop is compiled twice, so that running pays nothing for stepping.
func loop[Single [0]bool | [1]bool](b, fp pointer) Exit {
	var (
		single      Single
		exit        Exit
		callee, key uint32
		receiver    uint32 // a Class
		distance    int32
	)
	pc := (*Instr)(unsafe.Add(b, header(fp).PC))
	for {
		op, s := pc.Op, unsafe.Add(fp, pc.Slot)
		if len(single) == 1 {
			op = pc.Real
		}
	carryOut:
		switch op {
		case Probe:
			exit = Probed
			goto leave
		case SwitchPoint:
			context(b).Ticks--
			if context(b).Ticks < 0 {
				exit = Ticked
				goto leave
			}
			op = pc.Real
			goto carryOut
		case Nop:
		case Const:
			*slot(s, 0) = *slot(pointer(&pc.A), 0)
		case Root:
			setInt(s, i32(b, pc.A))
		case Move:
			*slot(s, 0) = *slot(fp, pc.A)
		case Inc:
			setInt(s, i32(s, 0)+pc.A)
		case Swap:
			*slot(s, 0), *slot(s, -8) = *slot(s, -8), *slot(s, 0)
		case Shuffle:
			for i := pc.B - 1; i >= 0; i-- {
				*slot(s, -8*(i+pc.A)) = *slot(s, -8*i)
			}
			for i := range pc.A {
				*slot(s, -8*i) = *slot(s, -8*(i+pc.B))
			}

		case AddInt:
			setInt(s, i32(s, 0)+i32(s, -8))
		case SubInt:
			setInt(s, i32(s, 0)-i32(s, -8))
		case MulInt:
			setInt(s, i32(s, 0)*i32(s, -8))
		case DivInt:
			if i32(s, -8) == 0 {
				goto slow
			}
			setInt(s, i32(s, 0)/i32(s, -8))
		case RemInt:
			if i32(s, -8) == 0 {
				goto slow
			}
			setInt(s, i32(s, 0)%i32(s, -8))
		case NegInt:
			setInt(s, -i32(s, 0))
		case ShlInt:
			setInt(s, i32(s, 0)<<(u32(s, -8)&31))
		case ShrInt:
			setInt(s, i32(s, 0)>>(u32(s, -8)&31))
		case UshrInt:
			setInt(s, int32(u32(s, 0)>>(u32(s, -8)&31)))
		case AndInt:
			setInt(s, i32(s, 0)&i32(s, -8))
		case OrInt:
			setInt(s, i32(s, 0)|i32(s, -8))
		case XorInt:
			setInt(s, i32(s, 0)^i32(s, -8))
		case AddLong:
			setLong(s, i64(s, 0)+i64(s, -16))
		case SubLong:
			setLong(s, i64(s, 0)-i64(s, -16))
		case MulLong:
			setLong(s, i64(s, 0)*i64(s, -16))
		case DivLong:
			if i64(s, -16) == 0 {
				goto slow
			}
			setLong(s, i64(s, 0)/i64(s, -16))
		case RemLong:
			if i64(s, -16) == 0 {
				goto slow
			}
			setLong(s, i64(s, 0)%i64(s, -16))
		case NegLong:
			setLong(s, -i64(s, 0))
		case ShlLong:
			setLong(s, i64(s, 0)<<(u32(s, -16)&63))
		case ShrLong:
			setLong(s, i64(s, 0)>>(u32(s, -16)&63))
		case UshrLong:
			*slot(s, 0) >>= u32(s, -16) & 63
		case AndLong:
			*slot(s, 0) &= *slot(s, -16)
		case OrLong:
			*slot(s, 0) |= *slot(s, -16)
		case XorLong:
			*slot(s, 0) ^= *slot(s, -16)
		case AddFloat:
			setFloat(s, f32(s, 0)+f32(s, -8))
		case SubFloat:
			setFloat(s, f32(s, 0)-f32(s, -8))
		case MulFloat:
			setFloat(s, f32(s, 0)*f32(s, -8))
		case DivFloat:
			setFloat(s, f32(s, 0)/f32(s, -8))
		case NegFloat:
			*slot(s, 0) ^= 1 << 31
		case AddDouble:
			setDouble(s, f64(s, 0)+f64(s, -16))
		case SubDouble:
			setDouble(s, f64(s, 0)-f64(s, -16))
		case MulDouble:
			setDouble(s, f64(s, 0)*f64(s, -16))
		case DivDouble:
			setDouble(s, f64(s, 0)/f64(s, -16))
		case NegDouble:
			*slot(s, 0) ^= 1 << 63

		case IntToLong:
			setLong(s, int64(i32(s, 0)))
		case IntToFloat:
			setFloat(s, float32(i32(s, 0)))
		case IntToDouble:
			setDouble(s, float64(i32(s, 0)))
		case LongToInt:
			setInt(s, i32(s, 0))
		case LongToFloat:
			setFloat(s, float32(i64(s, 0)))
		case LongToDouble:
			setDouble(s, float64(i64(s, 0)))
		case FloatToInt:
			setInt(s, ToInt(float64(f32(s, 0))))
		case FloatToLong:
			setLong(s, ToLong(float64(f32(s, 0))))
		case FloatToDouble:
			setDouble(s, float64(f32(s, 0)))
		case DoubleToInt:
			setInt(s, ToInt(f64(s, 0)))
		case DoubleToLong:
			setLong(s, ToLong(f64(s, 0)))
		case DoubleToFloat:
			setFloat(s, float32(f64(s, 0)))
		case IntToByte:
			setInt(s, int32(int8(i32(s, 0))))
		case IntToChar:
			setInt(s, int32(uint16(i32(s, 0))))
		case IntToShort:
			setInt(s, int32(int16(i32(s, 0))))
		case CompareLong:
			*slot(s, 0) = compare(i64(s, 0), i64(s, -16), 0)
		case CompareFloat:
			*slot(s, 0) = compare(f32(s, 0), f32(s, -8), pc.A)
		case CompareDouble:
			*slot(s, 0) = compare(f64(s, 0), f64(s, -16), pc.A)

		case IfEq:
			if i32(s, 0) == 0 {
				goto branch
			}
		case IfNe:
			if i32(s, 0) != 0 {
				goto branch
			}
		case IfLt:
			if i32(s, 0) < 0 {
				goto branch
			}
		case IfGe:
			if i32(s, 0) >= 0 {
				goto branch
			}
		case IfGt:
			if i32(s, 0) > 0 {
				goto branch
			}
		case IfLe:
			if i32(s, 0) <= 0 {
				goto branch
			}
		case IfCmpEq:
			if i32(s, 0) == i32(s, -8) {
				goto branch
			}
		case IfCmpNe:
			if i32(s, 0) != i32(s, -8) {
				goto branch
			}
		case IfCmpLt:
			if i32(s, 0) < i32(s, -8) {
				goto branch
			}
		case IfCmpGe:
			if i32(s, 0) >= i32(s, -8) {
				goto branch
			}
		case IfCmpGt:
			if i32(s, 0) > i32(s, -8) {
				goto branch
			}
		case IfCmpLe:
			if i32(s, 0) <= i32(s, -8) {
				goto branch
			}
		case Goto:
			goto branch
		case Switch:
			table := unsafe.Add(b, pc.A)
			distance = i32(table, 4)
			for low, high := int32(0), i32(table, 0); low < high; {
				middle := (low + high) >> 1
				found := i32(table, 8+8*middle)
				if found == i32(s, 0) {
					distance = i32(table, 12+8*middle)
					break
				}
				if found < i32(s, 0) {
					low = middle + 1
				} else {
					high = middle
				}
			}
			goto jump

		case LoadByte:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			setInt(s, int32(*(*int8)(unsafe.Add(o, heap.ElementsOffset+uintptr(i)))))
		case LoadChar:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			setInt(s, int32(*(*uint16)(unsafe.Add(o, heap.ElementsOffset+uintptr(i)*2))))
		case LoadShort:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			setInt(s, int32(*(*int16)(unsafe.Add(o, heap.ElementsOffset+uintptr(i)*2))))
		case Load32:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			setInt(s, i32(unsafe.Add(o, uintptr(i)*4), heap.ElementsOffset))
		case Load64:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			setLong(s, i64(unsafe.Add(o, uintptr(i)*8), heap.ElementsOffset))
		case StoreByte:
			o, i, v := object(b, u32(s, 0)), u32(s, -8), i32(s, -16)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			if i32(o, heap.ShapeOffset) == pc.A {
				v &= 1
			}
			*(*int8)(unsafe.Add(o, heap.ElementsOffset+uintptr(i))) = int8(v)
		case Store16:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			*(*int16)(unsafe.Add(o, heap.ElementsOffset+uintptr(i)*2)) = int16(i32(s, -16))
		case Store32:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			*(*int32)(unsafe.Add(o, heap.ElementsOffset+uintptr(i)*4)) = i32(s, -16)
		case Store64:
			o, i := object(b, u32(s, 0)), u32(s, -8)
			if o == b || i >= u32(o, heap.LengthOffset) {
				goto slow
			}
			*(*int64)(unsafe.Add(o, heap.ElementsOffset+uintptr(i)*8)) = i64(s, -16)
		case StoreRef:
			o := object(b, u32(s, 0))
			if o == b || u32(s, -8) >= u32(o, heap.LengthOffset) {
				goto slow
			}
			if u32(s, -16) == 0 {
				goto storeRef
			}
			receiver, key = u32(object(b, u32(s, -16)), 0), uint32(class(b, u32(o, 0)).Element)
			goto subtype
		case ArrayLength:
			if u32(s, 0) == 0 {
				goto slow
			}
			setInt(s, i32(object(b, u32(s, 0)), heap.LengthOffset))

		case GetByte:
			if u32(s, 0) == 0 {
				goto slow
			}
			setInt(s, int32(*(*int8)(unsafe.Add(object(b, u32(s, 0)), pc.A))))
		case GetChar:
			if u32(s, 0) == 0 {
				goto slow
			}
			setInt(s, int32(*(*uint16)(unsafe.Add(object(b, u32(s, 0)), pc.A))))
		case GetShort:
			if u32(s, 0) == 0 {
				goto slow
			}
			setInt(s, int32(*(*int16)(unsafe.Add(object(b, u32(s, 0)), pc.A))))
		case Get32:
			if u32(s, 0) == 0 {
				goto slow
			}
			setInt(s, i32(object(b, u32(s, 0)), pc.A))
		case Get64:
			if u32(s, 0) == 0 {
				goto slow
			}
			setLong(s, i64(object(b, u32(s, 0)), pc.A))
		case PutBool, PutByte, Put16, Put32, Put64, PutRef:
			if u32(s, 0) == 0 {
				goto slow
			}
			field := unsafe.Add(object(b, u32(s, 0)), pc.A)
			switch op {
			case PutRef:
				*(*int32)(field) = i32(s, -8)
				markCard(b, field)
			case Put32:
				*(*int32)(field) = i32(s, -8)
			case Put64:
				*(*int64)(field) = i64(s, -8)
			case Put16:
				*(*int16)(field) = int16(i32(s, -8))
			case PutByte:
				*(*int8)(field) = int8(i32(s, -8))
			default:
				*(*int8)(field) = int8(i32(s, -8) & 1)
			}

		case GetStaticByte, GetStaticChar, GetStaticShort, GetStatic32, GetStatic64,
			PutStaticBool, PutStaticByte, PutStatic16, PutStatic32, PutStatic64:
			if by := class(b, uint32(pc.B)).Initializer; by != 0 && by != context(b).Owner {
				goto slow
			}
			field := unsafe.Add(b, pc.A)
			switch op {
			case GetStaticByte:
				setInt(s, int32(*(*int8)(field)))
			case GetStaticChar:
				setInt(s, int32(*(*uint16)(field)))
			case GetStaticShort:
				setInt(s, int32(*(*int16)(field)))
			case GetStatic32:
				setInt(s, i32(field, 0))
			case GetStatic64:
				setLong(s, i64(field, 0))
			case PutStaticBool:
				*(*int8)(field) = int8(i32(s, 0) & 1)
			case PutStaticByte:
				*(*int8)(field) = int8(i32(s, 0))
			case PutStatic16:
				*(*int16)(field) = int16(i32(s, 0))
			case PutStatic32:
				*(*int32)(field) = i32(s, 0)
			default:
				*(*int64)(field) = i64(s, 0)
			}

		case New:
			c, top := class(b, uint32(pc.A)), cursor(b).Top
			end := top + uint64(c.Size>>heap.RefShift)
			if end > cursor(b).Limit || c.Initializer != 0 && c.Initializer != context(b).Owner {
				goto slow
			}
			cursor(b).Top = end
			*(*int32)(object(b, uint32(top))) = pc.A
			*slot(s, 0) = Slot(top)
		case NewArray:
			top := cursor(b).Top
			end := top + (heap.ElementsOffset+7+uint64(u32(s, 0))<<(class(b, uint32(pc.A)).ElementShift&3))>>heap.RefShift
			if end > cursor(b).Limit { // as it is for a negative length
				goto slow
			}
			cursor(b).Top = end
			created := (*heap.Header)(object(b, uint32(top)))
			created.Shape, created.Length = memory.Offset(pc.A), i32(s, 0)
			*slot(s, 0) = Slot(top)
		case CheckCast, InstanceOf:
			if u32(s, 0) != 0 {
				receiver, key = u32(object(b, u32(s, 0)), 0), uint32(pc.A)
				goto subtype
			}
		case MonitorEnter:
			if u32(s, 0) == 0 || !lockOf(object(b, u32(s, 0))).TryLock(context(b).Owner) {
				goto slow
			}
		case MonitorExit:
			if u32(s, 0) == 0 || !lockOf(object(b, u32(s, 0))).TryUnlock(context(b).Owner) {
				goto slow
			}
		case LockMethod:
			if pc.A != 0 {
				s = unsafe.Add(b, pc.A)
			}
			if !lockOf(object(b, u32(s, 0))).TryLock(context(b).Owner) {
				goto slow
			}
			header(fp).Locked = heap.Ref(u32(s, 0))

		case InvokeStatic:
			if by := class(b, uint32(pc.B)).Initializer; by != 0 && by != context(b).Owner {
				goto slow
			}
			callee = uint32(pc.A)
			goto call
		case InvokeDirect:
			callee = uint32(pc.A)
			goto callOnReceiver
		case InvokeVirtual:
			if u32(s, 0) == 0 {
				goto slow
			}
			callee = u32(unsafe.Add(b, u32(object(b, u32(s, 0)), 0)), pc.B)
			if callee == 0 {
				goto slow
			}
			goto call
		case InvokeInterface:
			key = uint32(pc.A)
			goto dispatch
		case InvokeLinked:
			callee = uint32(pc.A)
			if pc.B != 0 {
				setInt(unsafe.Add(s, SlotBytes-method(b, callee).ArgBytes), i32(b, pc.B))
			}
			goto call
		case InvokeBasic:
			if u32(s, 0) == 0 {
				goto slow
			}
			form := u32(object(b, u32(s, 0)), int32(context(b).HandleForm))
			member := u32(object(b, form), int32(context(b).FormEntry))
			callee = u32(object(b, member), int32(context(b).MemberTarget))
			goto call
		case LinkToStatic:
			callee = u32(object(b, u32(fp, pc.A)), int32(context(b).MemberTarget))
			goto call
		case LinkToSpecial:
			callee = u32(object(b, u32(fp, pc.A)), int32(context(b).MemberTarget))
			goto callOnReceiver
		case LinkToVirtual:
			key = u32(object(b, u32(fp, pc.A)), int32(context(b).MemberTarget))
			goto dispatch

		case ReturnSpecial:
			if ReturnMode(pc.B)&Unlock != 0 && !lockOf(object(b, uint32(header(fp).Locked))).TryUnlock(context(b).Owner) {
				goto slow
			}
			*slot(s, 0) = ReturnMode(pc.B).Narrow(*slot(s, 0))
			fallthrough
		case Return:
			link := header(fp).Link
			if len(single) == 1 || header(fp).Return != context(b).ReturnToGo || link&LinkFlags != 0 {
				context(b).Result = *slot(s, 0)
				exit = Returning
				goto leave
			}
			*slot(fp, pc.A) = *slot(s, 0)
			fp = unsafe.Add(fp, link)
			pc = (*Instr)(unsafe.Add(b, header(fp).PC))

		default:
			goto slow
		}
	next:
		pc = advance(pc, InstrBytes)
	arrived:
		if len(single) == 1 {
			exit = Stepped
			goto leave
		}
		continue

	branch:
		distance = pc.A
	jump:
		if distance <= 0 {
			m := method(b, uint32(pc.B))
			m.Budget--
			context(b).Ticks--
			if context(b).Ticks|int64(m.Budget) < 0 {
				pc, exit = advance(pc, distance), Ticked
				goto leave
			}
		}
		pc = advance(pc, distance)
		goto arrived

	subtype: // is receiver a subtype of key?
		if receiver != key {
			answer := NotSubtype
			if display := class(b, key).DisplayOffset; display == 0 {
				answer = Lookup(memory.Addr(b), memory.Offset(receiver), memory.Offset(key))
			} else if u32(unsafe.Add(b, receiver), int32(display)) == key {
				answer = IsSubtype
			}
			if answer != IsSubtype {
				if answer == Unknown || op != InstanceOf {
					goto slow
				}
				setInt(s, 0)
				goto next
			}
		}
		if op == InstanceOf {
			setInt(s, 1)
		}
		if op != StoreRef {
			goto next
		}
	storeRef:
		{
			element := unsafe.Add(object(b, u32(s, 0)), heap.ElementsOffset+uintptr(u32(s, -8))*4)
			*(*uint32)(element) = u32(s, -16)
			markCard(b, element)
			goto next
		}

	dispatch:
		if u32(s, 0) == 0 {
			goto slow
		}
		callee = uint32(Lookup(memory.Addr(b), memory.Offset(u32(object(b, u32(s, 0)), 0)), memory.Offset(key)))
		if callee == 0 {
			goto slow
		}
	callOnReceiver:
		if u32(s, 0) == 0 {
			goto slow
		}
	call:
		m := method(b, callee)
		header(fp).PC = memory.Offset(uintptr(pointer(pc)) - uintptr(b))
		s = unsafe.Add(s, -m.ArgBytes)
		header(s).Return = context(b).ReturnToGo
		header(s).Link = Link(uintptr(fp) - uintptr(s))
		if len(single) == 1 || m.Budget <= 0 || context(b).Ticks <= 0 ||
			memory.Addr(s)-memory.Addr(m.FrameBytes) < context(b).StackLimit {
			context(b).Frame = Frame(s)
			context(b).Callee = memory.Offset(callee)
			return Calling
		}
		m.Budget--
		context(b).Ticks--
		header(s).Method = memory.Offset(callee)
		fp, pc = s, (*Instr)(unsafe.Add(b, m.Start))
	}

slow:
	exit = Slow
leave:
	header(fp).PC = memory.Offset(uintptr(pointer(pc)) - uintptr(b))
	context(b).Frame = Frame(fp)
	return exit
}
