package command

import (
	"slices"
	"strings"
	"testing"

	"example.com/vmdbg/debugger"
)

func TestALongOptimisedListingKeepsToTheFrame(t *testing.T) {
	code := &debugger.MachineCode{Region: debugger.Region{Start: 0x1000, Tier: 2}}
	for i := range 900 {
		code.Instructions = append(code.Instructions, debugger.MachineInstruction{Address: debugger.Address(0x1000 + i), Text: "nop"})
	}
	lines := strings.Split(Disassembly{Machine: code, PC: 0x1200, aroundPC: true}.Text(), "\n")
	if len(lines) > 45 || !slices.Contains(lines, " >        0x1200  nop") || !strings.Contains(lines[len(lines)-1], "disasm --machine 0x1000 shows all") {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
	if whole := (Disassembly{Machine: code, PC: 0x1200}).Text(); strings.Count(whole, "nop") != 900 {
		t.Error("a listing that was asked for by address is not whole")
	}
}
