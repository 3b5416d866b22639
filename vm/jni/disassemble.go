package jni

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"

	"example.com/vmdbg/vm/memory"
)

// Instruction is one instruction of a C function.
type Instruction struct {
	Address memory.Addr
	Text    string
}

// Disassemble lists the function's instructions, or none if its size is unknown.
func (s Symbol) Disassemble() (instructions []Instruction) {
	names := map[uint64]string{}
	for _, function := range readFunctions(s.Library) {
		names[uint64(s.base)+function.Value] = function.Name
	}
	decode := decodeAMD64
	if runtime.GOARCH == "arm64" {
		decode = decodeARM64
	}
	for address, end := s.Address, s.Address+memory.Addr(s.Size); address < end; {
		text, size := decode(address.Bytes(int(end-address)), uint64(address), names)
		instructions = append(instructions, Instruction{address, text})
		address += memory.Addr(size)
	}
	return instructions
}

func decodeAMD64(code []byte, address uint64, names map[uint64]string) (text string, size int) {
	// It starts every function on some distributions, and x86asm does not know it.
	if endbr64 := []byte{0xf3, 0x0f, 0x1e, 0xfa}; bytes.HasPrefix(code, endbr64) {
		return "endbr64", len(endbr64)
	}
	inst, err := x86asm.Decode(code, 64)
	if err != nil {
		return fmt.Sprintf(".byte %#x", code[0]), 1
	}
	text = x86asm.IntelSyntax(inst, address, func(target uint64) (string, uint64) { return names[target], target })
	return strings.ReplaceAll(text, "ptr ", ""), inst.Len
}

func decodeARM64(code []byte, _ uint64, _ map[uint64]string) (text string, size int) {
	size = min(len(code), 4)
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return fmt.Sprintf(".bytes %#x", code[:size]), size
	}
	return arm64asm.GNUSyntax(inst), size
}
