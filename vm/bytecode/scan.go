package bytecode

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errCutShort = errors.New("the code ends in the middle of an instruction")

func u2(b []byte) int32 { return int32(binary.BigEndian.Uint16(b)) }
func s2(b []byte) int32 { return int32(int16(binary.BigEndian.Uint16(b))) }
func s4(b []byte) int32 { return int32(binary.BigEndian.Uint32(b)) }

// sizeAt returns the length of the instruction at bci, having checked that it lies within code.
func sizeAt(code []byte, bci int) (int, error) {
	op := Op(code[bci])
	layout := table[op].format
	size := formatSizes[layout]
	if bci+size > len(code) {
		return 0, errCutShort
	}
	switch layout {
	case undefined:
		return 0, fmt.Errorf("undefined %v", op)
	case widened:
		if inner := Op(code[bci+1]); inner == Iinc {
			size += 2
		} else if table[inner].format != local {
			return 0, fmt.Errorf("wide cannot modify %v", inner)
		}
	case jumpTable:
		return switchSize(code, bci)
	}
	if bci+size > len(code) {
		return 0, errCutShort
	}
	return size, nil
}

// switchBody returns the position of a switch's operands, which are aligned to four bytes.
func switchBody(bci int) int { return (bci + 4) &^ 3 }

func switchSize(code []byte, bci int) (int, error) {
	at := switchBody(bci)
	var header, entries int
	op := Op(code[bci])
	switch {
	case op == Tableswitch && at+12 <= len(code):
		low, high := int(s4(code[at+4:])), int(s4(code[at+8:]))
		if low > high {
			return 0, fmt.Errorf("tableswitch runs from %d down to %d", low, high)
		}
		header, entries = 12, 4*(high-low+1)
	case op == Lookupswitch && at+8 <= len(code):
		header, entries = 8, 8*int(s4(code[at+4:]))
	}
	if header == 0 || entries < 0 || at+header+entries > len(code) {
		return 0, errCutShort
	}
	return at + header + entries - bci, nil
}

// switchAt reads a switch that sizeAt has accepted. Its targets are bcis.
func switchAt(code []byte, bci int) Switch {
	body := code[switchBody(bci):]
	first := s4(body[4:])
	dense := Op(code[bci]) == Tableswitch
	n := int(first)
	if dense {
		n = int(s4(body[8:])-first) + 1
	}
	s := Switch{Keys: make([]int32, n), Targets: make([]int, n), Default: bci + int(s4(body))}
	for i := range n {
		if dense {
			s.Keys[i], s.Targets[i] = first+int32(i), bci+int(s4(body[12+4*i:]))
		} else {
			s.Keys[i], s.Targets[i] = s4(body[8+8*i:]), bci+int(s4(body[12+8*i:]))
		}
	}
	return s
}

// instrAt reads an instruction that sizeAt has accepted, as it stands but for a wide prefix.
// A branch's target is a bci.
func instrAt(code []byte, bci int) Instr {
	in := Instr{Op: Op(code[bci]), BCI: uint16(bci), Depth: -1}
	b := code[bci+1:]
	switch table[in.Op].format {
	case byteValue:
		in.A = int32(int8(b[0]))
	case shortValue:
		in.A = s2(b)
	case local, narrowConstant, elementType:
		in.A = int32(b[0])
	case increment:
		in.A = int32(b[0])
		in.B = int32(int8(b[1]))
	case constant:
		in.A = u2(b)
	case dynamicCall:
		in.A, in.B = u2(b), u2(b[2:])
	case dimensions, interfaceCall:
		in.A = u2(b)
		in.B = int32(b[2])
	case branch:
		in.A = int32(bci) + s2(b)
	case wideBranch:
		in.A = int32(bci) + s4(b)
	case widened:
		in.Op, in.A = Op(b[0]), u2(b[1:])
		if in.Op == Iinc {
			in.B = s2(b[3:])
		}
	}
	return in
}

// normalize folds the short and long spellings of an instruction into one.
func normalize(in Instr) Instr {
	op := in.Op
	switch {
	case op >= Iload0 && op <= Aload3:
		in.Op = Iload + (op-Iload0)/4
		in.A = int32(op-Iload0) % 4
	case op >= Istore0 && op <= Astore3:
		in.Op = Istore + (op-Istore0)/4
		in.A = int32(op-Istore0) % 4
	case op >= IconstM1 && op <= Iconst5:
		in.Op = Sipush
		in.A = int32(op) - int32(Iconst0)
	case op == Bipush:
		in.Op = Sipush
	case op == LdcW:
		in.Op = Ldc
	case op == GotoW:
		in.Op = Goto
	case op == JsrW:
		in.Op = Jsr
	}
	return in
}
