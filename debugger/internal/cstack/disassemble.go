package cstack

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"

	"example.com/vmdbg/vm/memory"
)

// endbr64 starts every function on some distributions, and x86asm does not know it.
var endbr64 = []byte{0xf3, 0x0f, 0x1e, 0xfa}

// Instruction is one instruction of a C function.
type Instruction struct {
	Address memory.Addr
	Text    string
}

// Disassemble lists the instructions of code that lies at start.
func (image *Image) Disassemble(code []byte, start memory.Addr) (instructions []Instruction) {
	decode := image.decodeAMD64
	if runtime.GOARCH == "arm64" {
		decode = decodeARM64
	}
	for offset := 0; offset < len(code); {
		address := start + memory.Addr(offset)
		text, size := decode(code[offset:], address)
		instructions = append(instructions, Instruction{address, text})
		offset += size
	}
	return instructions
}

func (image *Image) decodeAMD64(code []byte, address memory.Addr) (text string, size int) {
	if bytes.HasPrefix(code, endbr64) {
		return "endbr64", len(endbr64)
	}
	inst, err := x86asm.Decode(code, 64)
	if err != nil {
		return fmt.Sprintf(".byte %#x", code[0]), 1
	}
	text = x86asm.IntelSyntax(inst, uint64(address), func(target uint64) (string, uint64) { return image.labelAt(memory.Addr(target)), target })
	return strings.ReplaceAll(text, "ptr ", ""), inst.Len
}

func (image *Image) labelAt(address memory.Addr) string {
	if address < image.start || address >= image.end {
		return ""
	}
	if f, ok := image.functionAt(address); ok && f.start == address {
		return sourceName(f.name)
	}
	return sourceName(image.ImportAt(address))
}

func decodeARM64(code []byte, _ memory.Addr) (text string, size int) {
	size = min(len(code), 4)
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return fmt.Sprintf(".bytes %#x", code[:size]), size
	}
	return arm64asm.GNUSyntax(inst), size
}
