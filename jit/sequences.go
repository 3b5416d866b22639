package jit

// The sequences of instructions that both compilers emit.

import (
	"math/bits"

	"example.com/vmdbg/jit/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// divideByConstant multiplies by a reciprocal that is rounded up, which gives the floor of the
// quotient, and adds one for a negative dividend (Granlund and Montgomery 1994, section 5).
func divideByConstant(a *amd64.Assembler, size amd64.Size, r amd64.Reg, divisor int64, remainder bool) {
	magnitude := uint64(max(divisor, -divisor))
	log := uint8(bits.Len64(magnitude - 1))
	if size == dword {
		a.Extend(amd64.SignDword, rdx, direct(r))
		a.LoadImm(rax, int64(1<<(31+log)/magnitude+1))
		a.Mul(qword, rdx, direct(rax))
		a.ShiftImm(amd64.Sar, qword, rdx, 31+log)
	} else {
		reciprocal, _ := bits.Div64(1<<(log-1), 0, magnitude)
		a.LoadImm(rax, int64(reciprocal+1))
		a.Unary(amd64.MulWide, qword, direct(r))
		a.Arith(amd64.Add, qword, rdx, direct(r))
		a.ShiftImm(amd64.Sar, qword, rdx, log-1)
	}
	a.Move(size, rax, r)
	a.ShiftImm(amd64.Sar, size, rax, size.Bits()-1)
	a.Arith(amd64.Sub, size, rdx, direct(rax))

	if remainder {
		a.LoadImm(rax, int64(magnitude))
		a.Mul(size, rdx, direct(rax))
		a.Arith(amd64.Sub, size, r, direct(rdx))
	} else {
		if divisor < 0 {
			a.Unary(amd64.Neg, size, direct(rdx))
		}
		a.Move(size, r, rdx)
	}
}

// divideByRegister divides RAX by what is not zero, and returns the register that has the answer.
func divideByRegister(a *amd64.Assembler, size amd64.Size, divisor amd64.Reg, remainder bool) amd64.Reg {
	// The processor faults on the most negative number over -1, where Java overflows.
	byMinusOne, done := a.NewLabel(), a.NewLabel()
	a.ArithImm(amd64.Cmp, size, direct(divisor), -1)
	a.JumpIf(amd64.Equal, byMinusOne)
	a.SpreadSign(size)
	a.Unary(amd64.Div, size, direct(divisor))
	a.Bind(done)
	a.Switch(amd64.Cold)
	a.Bind(byMinusOne)
	a.Unary(amd64.Neg, size, direct(rax))
	a.LoadImm(rdx, 0)
	a.Jump(done)
	a.Switch(amd64.Hot)

	if remainder {
		return rdx
	}
	return rax
}

// floatRemainder replaces left. It uses the x87 unit, whose fprem is exact and truncates as Java does. It works off a
// great difference in magnitude over several rounds.
func floatRemainder(a *amd64.Assembler, size amd64.Size, left, right amd64.Operand) {
	const incomplete = 1 << 10
	a.PushX87(size, right)
	a.PushX87(size, left)
	again := a.Here()
	a.PartialRemainder()
	a.ArithImm(amd64.And, dword, direct(rax), incomplete)
	a.JumpIf(amd64.NotEqual, again)
	a.PopX87(size, left)
	a.DropX87()
}

// truncate corrects the processor's one answer for all that does not fit: Java wants zero for NaN,
// and the nearest end of the range for the rest.
func truncate(a *amd64.Assembler, to, from amd64.Size, r, source amd64.Reg) {
	outside, done := a.NewLabel(), a.NewLabel()
	a.Truncate(to, from, r, direct(source))
	a.ArithImm(amd64.Cmp, to, direct(r), 1)
	a.JumpIf(amd64.Overflow, outside)
	a.Bind(done)

	a.Switch(amd64.Cold)
	a.Bind(outside)
	a.XorVector(scratchVector, scratchVector)
	a.CompareFloat(from, scratchVector, direct(source))
	a.JumpIf(amd64.Above, done)
	a.Unary(amd64.Not, to, direct(r))
	a.JumpIf(amd64.Ordered, done)
	a.LoadImm(r, 0)
	a.Jump(done)
	a.Switch(amd64.Hot)
}

// signOfFlags turns the flags into -1, 0 or 1 in r.
func signOfFlags(a *amd64.Assembler, r amd64.Reg, greater, less amd64.Cond) {
	a.SetIf(greater, rax)
	a.SetIf(less, rcx)
	a.Arith(amd64.Sub, amd64.Byte, rax, direct(rcx))
	a.Extend(amd64.SignByte, r, direct(rax))
}

// lock is interp.LockWord.TryLock. It spares RDX.
func lock(a *amd64.Assembler, object amd64.Reg, slow amd64.Label) {
	word, held := inObject(object, heap.LockOffset), a.NewLabel()
	a.Load(dword, rax, inSpace(contextOwner))
	a.ArithImm(amd64.Cmp, dword, word, 0)
	a.JumpIf(amd64.NotEqual, held)
	a.Store(dword, word, rax)
	done := a.Here()

	a.Switch(amd64.Cold)
	a.Bind(held)
	a.Arith(amd64.Xor, dword, rax, word)
	a.ArithImm(amd64.Cmp, dword, direct(rax), int32(interp.MaxReentry))
	a.JumpIf(amd64.AboveEqual, slow)
	a.ArithImm(amd64.Add, dword, word, 1)
	a.Jump(done)
	a.Switch(amd64.Hot)
}

// unlock is interp.LockWord.TryUnlock.
func unlock(a *amd64.Assembler, object amd64.Reg, slow amd64.Label) {
	word, nested := inObject(object, heap.LockOffset), a.NewLabel()
	a.Load(dword, rax, inSpace(contextOwner))
	a.Arith(amd64.Xor, dword, rax, word)
	a.JumpIf(amd64.NotEqual, nested)
	a.StoreImm(dword, word, 0)
	done := a.Here()

	a.Switch(amd64.Cold)
	a.Bind(nested)
	a.ArithImm(amd64.Cmp, dword, direct(rax), int32(interp.MaxReentry))
	a.JumpIf(amd64.Above, slow)
	a.ArithImm(amd64.Sub, dword, word, 1)
	a.Jump(done)
	a.Switch(amd64.Hot)
}

// claim makes the zeroed memory from object up to RAX an object of a class.
func claim(a *amd64.Assembler, object amd64.Reg, class int32, slow amd64.Label) {
	a.Arith(amd64.Cmp, qword, rax, inSpace(cursorLimit))
	a.JumpIf(amd64.Above, slow)
	a.Store(qword, inSpace(cursorTop), rax)
	a.StoreImm(dword, inObject(object, heap.ShapeOffset), class)
}

// lookup is searchCache for a constant key.
func lookup(a *amd64.Assembler, key int32, absent amd64.Label) amd64.Operand {
	a.LoadImm(r11, int64(key))
	a.LoadImm(rdx, int64(interp.CacheHash(memory.Offset(key))))
	return searchCache(a, amd64.Hot, absent)
}

// testClass sets Equal if the class in EAX is a subtype of another, whose DisplayOffset is display.
func testClass(a *amd64.Assembler, class int32, display uint32, unknown func() amd64.Label) {
	if display != 0 {
		a.ArithImm(amd64.Cmp, dword, inRecord(rax, int32(display)), class)
		return
	}
	same := a.NewLabel()
	a.ArithImm(amd64.Cmp, dword, direct(rax), class)
	a.JumpIf(amd64.Equal, same)
	a.ArithImm(amd64.Cmp, dword, lookup(a, class, unknown()), int32(interp.IsSubtype))
	a.Bind(same)
}

// enterFrame charges a call and checks the stack, or else leaves the call to Go.
func enterFrame(a *amd64.Assembler, stubs *stubs, frameBytes int32) {
	a.Switch(amd64.Cold)
	refused := a.Here()
	a.ArithImm(amd64.Add, qword, direct(ticksReg), 1)
	a.Jump(a.External(uintptr(stubs.callGo)))

	a.Switch(amd64.Hot)
	a.ArithImm(amd64.Sub, qword, direct(ticksReg), 1)
	a.JumpIf(amd64.Less, refused)
	checkStack(a, frameBytes, refused)
}

func checkStack(a *amd64.Assembler, frameBytes int32, refused amd64.Label) {
	a.Lea(qword, rcx, inFrame(-frameBytes))
	a.Arith(amd64.Cmp, qword, rcx, inSpace(contextStackLimit))
	a.JumpIf(amd64.Below, refused)
}

// searchCache is interp.Lookup in the class in EAX, for the key in R11D whose hash is in EDX. It
// returns the place of the value, which depends on RCX. The search starts in the given section.
func searchCache(a *amd64.Assembler, section amd64.Section, absent amd64.Label) amd64.Operand {
	other, found := a.NewLabel(), a.NewLabel()
	again := a.Here()
	a.Load(dword, rcx, inRecord(rax, classCacheMask))
	a.Arith(amd64.And, dword, rcx, direct(rdx))
	a.Arith(amd64.Add, dword, rcx, inRecord(rax, classCache))
	a.Arith(amd64.Cmp, dword, r11, inRecord(rcx, cacheKey))
	if section == amd64.Hot {
		a.JumpIf(amd64.NotEqual, other)
	} else {
		a.JumpIf(amd64.Equal, found)
	}
	a.Switch(amd64.Cold)
	a.Bind(other)
	a.ArithImm(amd64.Add, dword, direct(rdx), cacheEntryBytes)
	a.ArithImm(amd64.Cmp, dword, inRecord(rcx, cacheKey), 0)
	a.JumpIf(amd64.NotEqual, again)
	a.Jump(absent)
	a.Switch(section)
	a.Bind(found)
	return inRecord(rcx, cacheValue)
}

// hashKey is interp.CacheHash from R11D to EDX.
func hashKey(a *amd64.Assembler) {
	a.MulImm(dword, rdx, direct(r11), interp.CacheMultiplier)
	a.ShiftImm(amd64.Shr, dword, rdx, interp.CacheShift)
}

// checkSubtype goes on at yes, which it binds, if the class in EAX is known to be a subtype of that in
// R11D. A class outside the displays has offset zero, where no record holds the offset of another.
func checkSubtype(a *amd64.Assembler, yes, otherwise amd64.Label) {
	undisplayed := a.NewLabel()
	a.Load(dword, rdx, inRecord(r11, classDisplayOffset))
	a.Arith(amd64.Add, dword, rdx, direct(rax))
	a.Arith(amd64.Cmp, dword, r11, inRecord(rdx, 0))
	a.JumpIf(amd64.NotEqual, undisplayed)
	a.Bind(yes)

	a.Switch(amd64.Cold)
	a.Bind(undisplayed)
	a.Arith(amd64.Cmp, dword, rax, direct(r11))
	a.JumpIf(amd64.Equal, yes)
	hashKey(a)
	a.ArithImm(amd64.Cmp, dword, searchCache(a, amd64.Cold, otherwise), int32(interp.IsSubtype))
	a.JumpIf(amd64.Equal, yes)
	a.Jump(otherwise)
	a.Switch(amd64.Hot)
}
