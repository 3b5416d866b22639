package amd64

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
	"pgregory.net/rapid"
)

const origin = 0x1000

func link(write func(a *Assembler)) []byte {
	var a Assembler
	a.Reset(origin)
	write(&a)
	code := make([]byte, a.Size())
	a.Link(code)
	return code
}

func listing(t *testing.T, code []byte) string {
	var lines []string
	for offset := 0; offset < len(code); {
		inst, err := x86asm.Decode(code[offset:], 64)
		if err != nil {
			t.Fatalf("% x: %v", code[offset:], err)
		}
		lines = append(lines, x86asm.IntelSyntax(inst, uint64(origin+offset), nil))
		offset += inst.Len
	}
	return strings.Join(lines, "; ")
}

func TestInstructions(t *testing.T) {
	const x9 = X0 + 9
	slot := At(RSP, -24)
	for want, write := range map[string]func(a *Assembler){
		"mov r9d, esi":                         func(a *Assembler) { a.Move(Dword, R9, RSI) },
		"mov byte ptr [rsp-0x18], sil":         func(a *Assembler) { a.Store(Byte, slot, RSI) },
		"mov word ptr [rsp-0x18], 0x1234":      func(a *Assembler) { a.StoreImm(Word, slot, 0x1234) },
		"mov byte ptr [rsp-0x18], 0x1":         func(a *Assembler) { a.StoreImm(Byte, slot, 1) },
		"mov r10d, 0x7":                        func(a *Assembler) { a.LoadImm(R10, 7) },
		"mov rbx, -0x7":                        func(a *Assembler) { a.LoadImm(RBX, -7) },
		"mov r12, 0x100000000":                 func(a *Assembler) { a.LoadImm(R12, 1<<32) },
		"movsx ebx, dil":                       func(a *Assembler) { a.Extend(SignByte, RBX, Direct(RDI)) },
		"movzx ebx, byte ptr [rsp-0x18]":       func(a *Assembler) { a.Extend(ZeroByte, RBX, slot) },
		"movsx r8d, si":                        func(a *Assembler) { a.Extend(SignWord, R8, Direct(RSI)) },
		"movzx r8d, si":                        func(a *Assembler) { a.Extend(ZeroWord, R8, Direct(RSI)) },
		"movsxd r8, esi":                       func(a *Assembler) { a.Extend(SignDword, R8, Direct(RSI)) },
		"lea rax, ptr [8*r13+0xc]":             func(a *Assembler) { a.Lea(Qword, RAX, Scaled(R13, Qword, 12)) },
		"sub al, cl":                           func(a *Assembler) { a.Arith(Sub, Byte, RAX, Direct(RCX)) },
		"xor r9, qword ptr [rsp-0x18]":         func(a *Assembler) { a.Arith(Xor, Qword, R9, slot) },
		"add r14, 0x7f":                        func(a *Assembler) { a.ArithImm(Add, Qword, Direct(R14), 127) },
		"and esi, 0x80":                        func(a *Assembler) { a.ArithImm(And, Dword, Direct(RSI), 128) },
		"or esi, 0x1":                          func(a *Assembler) { a.ArithImm(Or, Dword, Direct(RSI), 1) },
		"cmp byte ptr [rsp-0x18], 0x2":         func(a *Assembler) { a.ArithImm(Cmp, Byte, slot, 2) },
		"prefetcht1 zmmword ptr [rsp-0x18]":    func(a *Assembler) { a.Prefetch(slot) },
		"test r13d, r13d":                      func(a *Assembler) { a.Test(Dword, R13) },
		"imul rbx, r8":                         func(a *Assembler) { a.Mul(Qword, RBX, Direct(R8)) },
		"imul ebx, dword ptr [rsp-0x18], 0x1f": func(a *Assembler) { a.MulImm(Dword, RBX, slot, 31) },
		"rol ebx, 0x5; call 0x20":              func(a *Assembler) { a.ShiftImm(Rol, Dword, RBX, 5); a.Call(a.External(0x20)) },
		"rep stosb byte ptr [rdi]; rep movsb byte ptr [rdi], byte ptr [rsi]": func(a *Assembler) { a.FillBytes(); a.CopyBytes() },
		"mulsd xmm9, qword ptr [rip+0x1]; ret; ret": func(a *Assembler) {
			l := a.NewLabel()
			a.Float(MulFloat, Qword, x9, AtLabel(l))
			a.Ret()
			a.Bind(l)
			a.Ret()
		},
		"cdq; idiv esi":                            func(a *Assembler) { a.SpreadSign(Dword); a.Unary(Div, Dword, Direct(RSI)) },
		"cqo; imul r9":                             func(a *Assembler) { a.SpreadSign(Qword); a.Unary(MulWide, Qword, Direct(R9)) },
		"not eax; neg rdx":                         func(a *Assembler) { a.Unary(Not, Dword, Direct(RAX)); a.Unary(Neg, Qword, Direct(RDX)) },
		"shl r8, cl":                               func(a *Assembler) { a.Shift(Shl, Qword, R8) },
		"shr edi, 0x3; sar rdi, 0x3f":              func(a *Assembler) { a.ShiftImm(Shr, Dword, RDI, 3); a.ShiftImm(Sar, Qword, RDI, 63) },
		"setz sil":                                 func(a *Assembler) { a.SetIf(Equal, RSI) },
		"call qword ptr [r15+rax]; ret":            func(a *Assembler) { a.CallVia(Indexed(R15, RAX, Byte, 0)); a.Ret() },
		"fld st0, qword ptr [rsp-0x18]":            func(a *Assembler) { a.PushX87(Qword, slot) },
		"fstp dword ptr [rsp-0x18], st0":           func(a *Assembler) { a.PopX87(Dword, slot) },
		"fprem st0, st1; fnstsw ax; fstp st0, st0": func(a *Assembler) { a.PartialRemainder(); a.DropX87() },
		"jmp rcx":                                  func(a *Assembler) { a.JumpVia(Direct(RCX)) },
		"movss xmm9, dword ptr [rsp-0x18]":         func(a *Assembler) { a.Float(LoadFloat, Dword, x9, slot) },
		"movsd qword ptr [rsp-0x18], xmm9":         func(a *Assembler) { a.StoreFloat(Qword, slot, x9) },
		"addsd xmm1, xmm9":                         func(a *Assembler) { a.Float(AddFloat, Qword, X1, Direct(x9)) },
		"subss xmm1, xmm2":                         func(a *Assembler) { a.Float(SubFloat, Dword, X1, Direct(X2)) },
		"mulss xmm1, xmm2":                         func(a *Assembler) { a.Float(MulFloat, Dword, X1, Direct(X2)) },
		"divsd xmm1, xmm2":                         func(a *Assembler) { a.Float(DivFloat, Qword, X1, Direct(X2)) },
		"sqrtsd xmm0, xmm0":                        func(a *Assembler) { a.Float(SqrtFloat, Qword, X0, Direct(X0)) },
		"cvtsd2ss xmm3, xmm3":                      func(a *Assembler) { a.Float(ConvertFloat, Qword, X3, Direct(X3)) },
		"ucomiss xmm1, xmm9":                       func(a *Assembler) { a.CompareFloat(Dword, X1, Direct(x9)) },
		"ucomisd xmm9, xmm1":                       func(a *Assembler) { a.CompareFloat(Qword, x9, Direct(X1)) },
		"cvtsi2ss xmm9, r8":                        func(a *Assembler) { a.IntToFloat(Dword, Qword, x9, Direct(R8)) },
		"cvttsd2si r8d, xmm9":                      func(a *Assembler) { a.Truncate(Dword, Qword, R8, Direct(x9)) },
		"movq xmm9, rbx":                           func(a *Assembler) { a.ToVector(Qword, x9, RBX) },
		"movd r10d, xmm1":                          func(a *Assembler) { a.FromVector(Dword, R10, X1) },
		"movups xmm1, xmm9":                        func(a *Assembler) { a.LoadVector(X1, Direct(x9)) },
		"movups xmmword ptr [rsp-0x18], xmm9":      func(a *Assembler) { a.StoreVector(slot, x9) },
		"xorps xmm9, xmm0":                         func(a *Assembler) { a.XorVector(x9, X0) },
		"cmovnbe rax, r9; bsf eax, ecx":            func(a *Assembler) { a.MoveIf(Above, Qword, RAX, Direct(R9)); a.LowestBit(Dword, RAX, RCX) },
		"bsr r9, rcx; popcnt eax, r8d":             func(a *Assembler) { a.HighestBit(Qword, R9, RCX); a.CountBits(Dword, RAX, R8) },
		"bswap eax; bswap r10":                     func(a *Assembler) { a.SwapBytes(Dword, RAX); a.SwapBytes(Qword, R10) },
		"pmulld xmm9, xmm1; divpd xmm0, xmm9":      func(a *Assembler) { a.MultiplyDwords(x9, X1); a.PackedFloat(DivFloat, Qword, X0, x9) },
		"pcmpeqw xmm0, xmm9; pmovmskb eax, xmm0":   func(a *Assembler) { a.Packed(EqualBytes+1, X0, x9); a.TopBits(RAX, X0) },
		"psraw xmm9, 0x8; psrldq xmm0, 0x4":        func(a *Assembler) { a.ShiftVector(ShiftWordsRightSigned, x9, 8); a.ShiftVector(ShiftBytesDown, X0, 4) },
		"ret; jl 0x1000":                           func(a *Assembler) { l := a.Here(); a.Ret(); a.JumpIf(Less, l) },
		"jmp 0x20":                                 func(a *Assembler) { a.Jump(a.External(0x20)) },
		"lea r9, ptr [rip+0x1]; ret; ret":          func(a *Assembler) { l := a.NewLabel(); a.LeaLabel(R9, l); a.Ret(); a.Bind(l); a.Ret() },
	} {
		if got := listing(t, link(write)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Some registers have encodings of their own as a base or an index, and so do some displacements.
func TestEveryAddressDecodesToItself(t *testing.T) {
	decoded := func(r Reg) x86asm.Reg { return x86asm.RAX + x86asm.Reg(r) }
	for base := RAX; base <= R15; base++ {
		for index := RAX; index <= R15; index++ {
			for _, disp := range []int32{0, 1, 127, 128, -128, -129, 1 << 30} {
				scale, dst := Size(disp&3), (base+index)&15
				operand := Indexed(base, index, scale, disp)
				want := x86asm.Mem{Base: decoded(base), Index: decoded(index), Scale: 1 << scale}
				if index == RSP {
					operand, want = At(base, disp), x86asm.Mem{Base: decoded(base)}
				}
				code := link(func(a *Assembler) { a.Load(Qword, dst, operand) })
				inst, err := x86asm.Decode(code, 64)
				got, _ := inst.Args[1].(x86asm.Mem)
				if got.Index == 0 {
					got.Scale = 0
				}
				gotDisp := int32(got.Disp)
				got.Disp = 0
				if err != nil || inst.Len != len(code) || inst.Args[0] != decoded(dst) || got != want || gotDisp != disp {
					t.Fatalf("%+v is % x, which decodes to %v (%v)", operand, code, inst, err)
				}
			}
		}
	}
}

func TestJumpsReachTheirLabels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sections := rapid.SliceOfN(rapid.SampledFrom([]Section{Hot, Cold}), 1, 40).Draw(t, "sections")
		targets := make([]int, len(sections))
		// Each block starts by loading its own number, so that a jump's target tells which it is.
		code := link(func(a *Assembler) {
			labels := a.NewLabels(len(sections))
			for i, section := range sections {
				a.Switch(section)
				if section == Hot && rapid.Bool().Draw(t, "aligned") {
					a.Align(32)
				}
				a.Bind(labels + Label(i))
				a.LoadImm(RAX, int64(i))
				targets[i] = rapid.IntRange(0, len(sections)-1).Draw(t, "target")
				if i%2 == 0 {
					a.Jump(labels + Label(targets[i]))
				} else {
					a.JumpIf(Above, labels+Label(targets[i]))
				}
			}
		})
		blockAt := func(offset int) int { return int(binary.LittleEndian.Uint32(code[offset+1:])) }
		jumps := 0
		for offset, previous := 0, 0; offset < len(code); {
			inst, err := x86asm.Decode(code[offset:], 64)
			if err != nil {
				t.Fatal(err)
			}
			if distance, ok := inst.Args[0].(x86asm.Rel); ok {
				jumps++
				if got, want := blockAt(offset+inst.Len+int(distance)), targets[blockAt(previous)]; got != want {
					t.Fatalf("the jump at %d reaches block %d, not %d", offset, got, want)
				}
			}
			offset, previous = offset+inst.Len, offset
		}
		if jumps != len(sections) {
			t.Fatalf("%d of %d jumps were found", jumps, len(sections))
		}
	})
}

func TestTableHoldsDistancesFromItsStart(t *testing.T) {
	code := link(func(a *Assembler) {
		hot, cold := a.Here(), a.NewLabel()
		a.Ret()
		a.Switch(Data)
		table := a.Here()
		a.TableEntry(table, cold)
		a.TableEntry(table, hot)
		a.Switch(Cold)
		a.Bind(cold)
		a.Ret()
	})
	if got, want := fmt.Sprintf("% x", code), "c3 c3 ff ff ff ff fe ff ff ff"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
