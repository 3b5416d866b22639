package masm

// The sequences of instructions that both compilers emit.

import (
	"math"
	"math/bits"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// DivideNaturalByConstant is DivideByConstant for an int that is not negative and a divisor above one.
func DivideNaturalByConstant(a *amd64.Assembler, r amd64.Reg, divisor int32, remainder bool) {
	log := uint8(bits.Len32(uint32(divisor - 1)))
	switch {
	case divisor == 1<<log && remainder:
		a.ArithImm(amd64.And, dword, amd64.Direct(r), divisor-1)
	case divisor == 1<<log:
		a.ShiftImm(amd64.Shr, dword, r, log)
	default:
		a.LoadImm(rdx, int64(1<<(31+log)/uint64(divisor)+1))
		a.Mul(qword, rdx, amd64.Direct(r))
		a.ShiftImm(amd64.Shr, qword, rdx, 31+log)
		if remainder {
			a.MulImm(dword, rdx, amd64.Direct(rdx), divisor)
			a.Arith(amd64.Sub, dword, r, amd64.Direct(rdx))
		} else {
			a.Move(dword, r, rdx)
		}
	}
}

// DivideByConstant multiplies by a reciprocal that is rounded up, which gives the floor of the
// quotient, and adds one for a negative dividend (Granlund and Montgomery 1994, section 5).
func DivideByConstant(a *amd64.Assembler, size amd64.Size, r amd64.Reg, divisor int64, remainder bool) {
	magnitude := uint64(max(divisor, -divisor))
	log := uint8(bits.Len64(magnitude - 1))
	if size == dword {
		a.Extend(amd64.SignDword, rdx, amd64.Direct(r))
		a.LoadImm(rax, int64(1<<(31+log)/magnitude+1))
		a.Mul(qword, rdx, amd64.Direct(rax))
		a.ShiftImm(amd64.Sar, qword, rdx, 31+log)
	} else {
		reciprocal, _ := bits.Div64(1<<(log-1), 0, magnitude)
		a.LoadImm(rax, int64(reciprocal+1))
		a.Unary(amd64.MulWide, qword, amd64.Direct(r))
		a.Arith(amd64.Add, qword, rdx, amd64.Direct(r))
		a.ShiftImm(amd64.Sar, qword, rdx, log-1)
	}
	a.Move(size, rax, r)
	a.ShiftImm(amd64.Sar, size, rax, size.Bits()-1)
	a.Arith(amd64.Sub, size, rdx, amd64.Direct(rax))

	if remainder {
		a.LoadImm(rax, int64(magnitude))
		a.Mul(size, rdx, amd64.Direct(rax))
		a.Arith(amd64.Sub, size, r, amd64.Direct(rdx))
	} else {
		if divisor < 0 {
			a.Unary(amd64.Neg, size, amd64.Direct(rdx))
		}
		a.Move(size, r, rdx)
	}
}

// DivideByRegister divides RAX by what is not zero, and returns the register that has the answer.
func DivideByRegister(a *amd64.Assembler, size amd64.Size, divisor amd64.Reg, remainder bool) amd64.Reg {
	// The processor faults on the most negative number over -1, where Java overflows.
	byMinusOne, done := a.NewLabel(), a.NewLabel()
	a.ArithImm(amd64.Cmp, size, amd64.Direct(divisor), -1)
	a.JumpIf(amd64.Equal, byMinusOne)
	a.SpreadSign(size)
	a.Unary(amd64.Div, size, amd64.Direct(divisor))
	a.Bind(done)
	a.Switch(amd64.Cold)
	a.Bind(byMinusOne)
	a.Unary(amd64.Neg, size, amd64.Direct(rax))
	a.LoadImm(rdx, 0)
	a.Jump(done)
	a.Switch(amd64.Hot)

	if remainder {
		return rdx
	}
	return rax
}

// FloatRemainder replaces left. It uses the x87 unit, whose fprem is exact and truncates as Java does. It works off a
// great difference in magnitude over several rounds.
func FloatRemainder(a *amd64.Assembler, size amd64.Size, left, right amd64.Operand) {
	const incomplete = 1 << 10
	a.PushX87(size, right)
	a.PushX87(size, left)
	again := a.Here()
	a.PartialRemainder()
	a.ArithImm(amd64.And, dword, amd64.Direct(rax), incomplete)
	a.JumpIf(amd64.NotEqual, again)
	a.PopX87(size, left)
	a.DropX87()
}

// Truncate corrects the processor's one answer for all that does not fit: Java wants zero for NaN,
// and the nearest end of the range for the rest.
func Truncate(a *amd64.Assembler, to, from amd64.Size, r, source amd64.Reg) {
	outside, done := a.NewLabel(), a.NewLabel()
	a.Truncate(to, from, r, amd64.Direct(source))
	a.ArithImm(amd64.Cmp, to, amd64.Direct(r), 1)
	a.JumpIf(amd64.Overflow, outside)
	a.Bind(done)

	a.Switch(amd64.Cold)
	a.Bind(outside)
	a.XorVector(ScratchVector, ScratchVector)
	a.CompareFloat(from, ScratchVector, amd64.Direct(source))
	a.JumpIf(amd64.Above, done)
	a.Unary(amd64.Not, to, amd64.Direct(r))
	a.JumpIf(amd64.Ordered, done)
	a.LoadImm(r, 0)
	a.Jump(done)
	a.Switch(amd64.Hot)
}

// SignOfFlags turns the flags into -1, 0 or 1 in r.
func SignOfFlags(a *amd64.Assembler, r amd64.Reg, greater, less amd64.Cond) {
	a.SetIf(greater, rax)
	a.SetIf(less, rcx)
	a.Arith(amd64.Sub, amd64.Byte, rax, amd64.Direct(rcx))
	a.Extend(amd64.SignByte, r, amd64.Direct(rax))
}

// Lock is interp.LockWord.TryLock. It spares RDX.
func Lock(a *amd64.Assembler, object amd64.Reg, slow amd64.Label) {
	word, held := InObject(object, heap.LockOffset), a.NewLabel()
	a.Load(dword, rax, InSpace(ContextOwner))
	a.ArithImm(amd64.Cmp, dword, word, 0)
	a.JumpIf(amd64.NotEqual, held)
	a.Store(dword, word, rax)
	done := a.Here()

	a.Switch(amd64.Cold)
	a.Bind(held)
	a.Arith(amd64.Xor, dword, rax, word)
	a.ArithImm(amd64.Cmp, dword, amd64.Direct(rax), int32(interp.MaxReentry))
	a.JumpIf(amd64.AboveEqual, slow)
	a.ArithImm(amd64.Add, dword, word, 1)
	a.Jump(done)
	a.Switch(amd64.Hot)
}

// Unlock is interp.LockWord.TryUnlock.
func Unlock(a *amd64.Assembler, object amd64.Reg, slow amd64.Label) {
	word, nested := InObject(object, heap.LockOffset), a.NewLabel()
	a.Load(dword, rax, InSpace(ContextOwner))
	a.Arith(amd64.Xor, dword, rax, word)
	a.JumpIf(amd64.NotEqual, nested)
	a.StoreImm(dword, word, 0)
	done := a.Here()

	a.Switch(amd64.Cold)
	a.Bind(nested)
	a.ArithImm(amd64.Cmp, dword, amd64.Direct(rax), int32(interp.MaxReentry))
	a.JumpIf(amd64.Above, slow)
	a.ArithImm(amd64.Sub, dword, word, 1)
	a.Jump(done)
	a.Switch(amd64.Hot)
}

// Claim makes the zeroed memory from object up to RAX an object of a class.
func Claim(a *amd64.Assembler, object amd64.Reg, class int32, slow amd64.Label) {
	a.Arith(amd64.Cmp, qword, rax, InSpace(CursorLimit))
	a.JumpIf(amd64.Above, slow)
	a.Store(qword, InSpace(CursorTop), rax)
	a.StoreImm(dword, InObject(object, heap.ShapeOffset), class)
}

// Lookup is searchCache for a constant key.
func Lookup(a *amd64.Assembler, key int32, absent amd64.Label) amd64.Operand {
	a.LoadImm(r11, int64(key))
	a.LoadImm(rdx, int64(interp.CacheHash(memory.Offset(key))))
	return SearchCache(a, amd64.Hot, absent)
}

// TestClass sets Equal if the class in EAX is a subtype of another, whose DisplayOffset is display.
func TestClass(a *amd64.Assembler, class int32, display uint32, unknown func() amd64.Label) {
	if display != 0 {
		a.ArithImm(amd64.Cmp, dword, InRecord(rax, int32(display)), class)
		return
	}
	same := a.NewLabel()
	a.ArithImm(amd64.Cmp, dword, amd64.Direct(rax), class)
	a.JumpIf(amd64.Equal, same)
	a.ArithImm(amd64.Cmp, dword, Lookup(a, class, unknown()), int32(interp.IsSubtype))
	a.Bind(same)
}

// EnterFrame charges a call and checks the stack, or else leaves the call to Go.
func EnterFrame(a *amd64.Assembler, stubs *Stubs, frameBytes int32) {
	a.Switch(amd64.Cold)
	refused := a.Here()
	a.ArithImm(amd64.Add, qword, amd64.Direct(TicksReg), 1)
	a.Jump(a.External(uintptr(stubs.CallGo)))

	a.Switch(amd64.Hot)
	a.ArithImm(amd64.Sub, qword, amd64.Direct(TicksReg), 1)
	a.JumpIf(amd64.Less, refused)
	CheckStack(a, frameBytes, refused)
}

func CheckStack(a *amd64.Assembler, frameBytes int32, refused amd64.Label) {
	a.Lea(qword, rcx, InFrame(-frameBytes))
	a.Arith(amd64.Cmp, qword, rcx, InSpace(contextStackLimit))
	a.JumpIf(amd64.Below, refused)
}

// SearchCache is interp.Lookup in the class in EAX, for the key in R11D whose hash is in EDX. It
// returns the place of the value, which depends on RCX. The search starts in the given section.
func SearchCache(a *amd64.Assembler, section amd64.Section, absent amd64.Label) amd64.Operand {
	other, found := a.NewLabel(), a.NewLabel()
	again := a.Here()
	a.Load(dword, rcx, InRecord(rax, classCacheMask))
	a.Arith(amd64.And, dword, rcx, amd64.Direct(rdx))
	a.Arith(amd64.Add, dword, rcx, InRecord(rax, classCache))
	a.Arith(amd64.Cmp, dword, r11, InRecord(rcx, cacheKey))
	if section == amd64.Hot {
		a.JumpIf(amd64.NotEqual, other)
	} else {
		a.JumpIf(amd64.Equal, found)
	}
	a.Switch(amd64.Cold)
	a.Bind(other)
	a.ArithImm(amd64.Add, dword, amd64.Direct(rdx), cacheEntryBytes)
	a.ArithImm(amd64.Cmp, dword, InRecord(rcx, cacheKey), 0)
	a.JumpIf(amd64.NotEqual, again)
	a.Jump(absent)
	a.Switch(section)
	a.Bind(found)
	return InRecord(rcx, cacheValue)
}

// HashKey is interp.CacheHash from R11D to EDX.
func HashKey(a *amd64.Assembler) {
	a.MulImm(dword, rdx, amd64.Direct(r11), interp.CacheMultiplier)
	a.ShiftImm(amd64.Shr, dword, rdx, interp.CacheShift)
}

// CheckSubtype goes on at yes, which it binds, if the class in EAX is known to be a subtype of that in
// R11D. A class outside the displays has offset zero, where no record holds the offset of another.
func CheckSubtype(a *amd64.Assembler, yes, otherwise amd64.Label) {
	undisplayed := a.NewLabel()
	a.Load(dword, rdx, InRecord(r11, ClassDisplayOffset))
	a.Arith(amd64.Add, dword, rdx, amd64.Direct(rax))
	a.Arith(amd64.Cmp, dword, r11, InRecord(rdx, 0))
	a.JumpIf(amd64.NotEqual, undisplayed)
	a.Bind(yes)

	a.Switch(amd64.Cold)
	a.Bind(undisplayed)
	a.Arith(amd64.Cmp, dword, rax, amd64.Direct(r11))
	a.JumpIf(amd64.Equal, yes)
	HashKey(a)
	a.ArithImm(amd64.Cmp, dword, SearchCache(a, amd64.Cold, otherwise), int32(interp.IsSubtype))
	a.JumpIf(amd64.Equal, yes)
	a.Jump(otherwise)
	a.Switch(amd64.Hot)
}

// MarkCard marks the card of the offset in the space that r holds, and spoils r.
func MarkCard(a *amd64.Assembler, r amd64.Reg) {
	a.ShiftImm(amd64.Shr, qword, r, heap.CardShift)
	a.StoreImm(amd64.Byte, InRecord(r, int32(memory.CardsStart)), 1)
}

func MostNegative(size amd64.Size) int64 {
	if size == qword {
		return math.MinInt64
	}
	return 1 << 31
}
