package link

import (
	"math"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

func (m *Method) put(index int, instr interp.Instr) {
	instr.Op = instr.Real
	*m.Instr(index) = instr
}

// ReturnMode is what the method does on returning, beside giving its result.
func (m *Method) ReturnMode() (mode interp.ReturnMode) {
	switch classfile.ResultOf(m.Descriptor)[0] {
	case 'Z':
		mode = interp.NarrowBool
	case 'B':
		mode = interp.NarrowByte
	case 'C':
		mode = interp.NarrowChar
	case 'S':
		mode = interp.NarrowShort
	}
	if m.IsSynchronized() {
		mode |= interp.Unlock
	}
	return mode
}

func (m *Method) returning(slot int32) interp.Instr {
	instr := interp.Instr{Real: interp.Return, Slot: slot, A: m.record.ArgBytes, B: int32(m.ReturnMode())}
	if instr.B != 0 {
		instr.Real = interp.ReturnSpecial
	}
	return instr
}

func constInstr(slot int32, value interp.Slot) interp.Instr {
	return interp.Instr{Real: interp.Const, Slot: slot, A: int32(value), B: int32(value >> 32)}
}

func (m *Method) translate(code *bytecode.Code, index int) interp.Instr {
	in, registry := code.Instrs[index], m.Class.registry
	// below is the offset of the operand that many slots below the first free one.
	below := func(slots int) int32 { return m.Layout.Operand(int(in.Depth) - slots) }
	distance := func(target int) int32 { return int32(target-index) * interp.InstrBytes }
	local := m.Layout.Local(int(in.A))
	if in.Depth < 0 {
		return interp.Instr{Real: interp.Nop}
	}
	if plain := plainOps[in.Op]; plain.op != interp.Resolve {
		instr := interp.Instr{Real: plain.op, Slot: below(int(plain.pops)), A: int32(plain.a), B: int32(plain.b)}
		if plain.op >= interp.IfEq && plain.op <= interp.Goto {
			instr.A = distance(int(in.A))
			instr.B = int32(m.Offset)
		}
		return instr
	}
	switch op := in.Op; op {
	case bytecode.Sipush:
		return constInstr(below(0), interp.IntSlot(in.A))
	case bytecode.Fconst1, bytecode.Fconst2:
		return constInstr(below(0), interp.FloatSlot(float32(op-bytecode.Fconst0)))
	case bytecode.Dconst1:
		return constInstr(below(0), interp.Slot(math.Float64bits(1)))
	case bytecode.Iload, bytecode.Lload, bytecode.Fload, bytecode.Dload, bytecode.Aload:
		return interp.Instr{Real: interp.Move, Slot: below(0), A: local}
	case bytecode.Istore, bytecode.Fstore, bytecode.Astore:
		return interp.Instr{Real: interp.Move, Slot: local, A: below(1)}
	case bytecode.Lstore, bytecode.Dstore:
		return interp.Instr{Real: interp.Move, Slot: local, A: below(2)}
	case bytecode.Dup:
		return interp.Instr{Real: interp.Move, Slot: below(0), A: below(1)}
	case bytecode.Iinc:
		return interp.Instr{Real: interp.Inc, Slot: local, A: in.B}
	case bytecode.Bastore:
		return interp.Instr{Real: interp.StoreByte, Slot: below(3), A: int32(registry.primitives['Z'].ArrayClass().Offset)}
	case bytecode.Newarray:
		array := registry.primitives[bytecode.ElementDescriptor(in.A)[0]].ArrayClass()
		return interp.Instr{Real: interp.NewArray, Slot: below(1), A: int32(array.Offset)}
	case bytecode.Tableswitch, bytecode.Lookupswitch:
		choice := &code.Switches[in.A]
		table := m.Class.NewRecord(8 * (1 + len(choice.Keys)))
		*memory.At[interp.SwitchTable](registry.Space.Addr(table)) = interp.SwitchTable{Count: int32(len(choice.Keys)), Default: distance(choice.Default)}
		cases := memory.Slice[interp.SwitchCase](registry.Space.Addr(table+8), len(choice.Keys))
		for i, key := range choice.Keys {
			cases[i] = interp.SwitchCase{Key: key, Distance: distance(choice.Targets[i])}
		}
		return interp.Instr{Real: interp.Switch, Slot: below(1), A: int32(table), B: int32(m.Offset)}
	case bytecode.Ireturn, bytecode.Freturn, bytecode.Areturn:
		return m.returning(below(1))
	case bytecode.Lreturn, bytecode.Dreturn:
		return m.returning(below(2))
	case bytecode.Return:
		return m.returning(below(0))
	case bytecode.Ldc, bytecode.Ldc2W:
		if pool := &m.File.Pool; pool.Tag(in.Index()) >= classfile.TagInteger && pool.Tag(in.Index()) <= classfile.TagDouble {
			return constInstr(below(0), interp.Slot(pool.Bits(in.Index())))
		}
	}
	return interp.Instr{Real: interp.Resolve, Slot: below(0), A: in.A, B: int32(in.Op) | in.B<<8}
}
