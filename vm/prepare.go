package vm

import (
	"math"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

func (m *Method) isInitializer() bool { return m.Name == "<clinit>" }

func (m *Method) isSynchronized() bool {
	return m.Flags.Has(classfile.Synchronized) && !m.isInitializer()
}

// FirstIndex is the index of the instruction that a call starts at: -1 if the method has a preamble.
func (m *Method) FirstIndex() int {
	if m.isSynchronized() || m.isInitializer() {
		return -1
	}
	return 0
}

// PC is the place of an instruction, as frames record it.
func (m *Method) PC(index int) memory.Offset { return m.code + memory.Offset(index*interp.InstrBytes) }

func (m *Method) indexOf(pc memory.Offset) int { return int(int32(pc-m.code)) / interp.InstrBytes }

// Instr is an instruction of a method that has been called, compiled or probed.
func (m *Method) Instr(index int) *interp.Instr {
	return memory.At[interp.Instr](m.Class.machine.Space.Addr(m.PC(index)))
}

// Decoded is the method's bytecode. It is empty if the method has none or cannot be decoded.
func (m *Method) Decoded() *bytecode.Code {
	if m.Code == nil || m.prepare() != nil {
		return &bytecode.Code{}
	}
	if m.decoded == nil {
		m.decoded, _ = m.decode() // prepare has decoded it before
	}
	return m.decoded
}

// Flow is the kinds of the slots at each instruction of a method that has been verified.
func (m *Method) Flow() *bytecode.Flow {
	if code := m.Decoded(); m.flow == nil {
		flow, err := bytecode.Analyze(m.Class.File, m.Method, code)
		if err != nil {
			panic(err)
		}
		m.flow = flow
	}
	return m.flow
}

// prepare turns the method into instructions. A native method becomes two: its body and a return.
func (m *Method) prepare() error {
	if m.code != 0 {
		return nil
	}
	count := 2
	var code *bytecode.Code
	if m.Code != nil {
		var err error
		code, err = m.decode()
		if err != nil {
			return err
		}
		count = len(code.Instrs)
	}
	machine := m.Class.machine
	preamble := -m.FirstIndex()
	m.record.Start = machine.Space.NewRecord((preamble + count) * interp.InstrBytes)
	m.code = m.record.Start + memory.Offset(preamble*interp.InstrBytes)
	m.methodDetails = &methodDetails{}
	switch {
	case m.isInitializer():
		m.put(-1, interp.Instr{Real: interp.InitSupers})
	case m.isSynchronized() && m.IsStatic():
		m.put(-1, interp.Instr{Real: interp.LockMethod, A: int32(m.Class.record.Mirror)})
	case m.isSynchronized():
		m.put(-1, interp.Instr{Real: interp.LockMethod, Slot: m.Layout.Local(0)})
	}
	if code == nil {
		m.placeParams()
		m.put(0, interp.Instr{Real: interp.Native})
		m.put(1, m.returning(m.Layout.Operand(0)))
		return nil
	}
	m.handlers = code.Handlers
	m.setBudget(machine.firstBudget())
	for i, in := range code.Instrs {
		instr := m.translate(code, i)
		instr.BCI = in.BCI
		m.put(i, instr)
		if m.isSwitchPoint(in) {
			m.Instr(i).Op = interp.SwitchPoint
		}
	}
	return nil
}

func (m *Method) put(index int, instr interp.Instr) {
	instr.Op = instr.Real
	*m.Instr(index) = instr
}

func returnMode(m *Method) (mode interp.ReturnMode) {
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
	if m.isSynchronized() {
		mode |= interp.Unlock
	}
	return mode
}

func (m *Method) returning(slot int32) interp.Instr {
	instr := interp.Instr{Real: interp.Return, Slot: slot, A: m.record.ArgBytes, B: int32(returnMode(m))}
	if instr.B != 0 {
		instr.Real = interp.ReturnSpecial
	}
	return instr
}

func constInstr(slot int32, value interp.Slot) interp.Instr {
	return interp.Instr{Real: interp.Const, Slot: slot, A: int32(value), B: int32(value >> 32)}
}

func (m *Method) translate(code *bytecode.Code, index int) interp.Instr {
	in, machine := code.Instrs[index], m.Class.machine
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
		return interp.Instr{Real: interp.StoreByte, Slot: below(3), A: int32(machine.primitives['Z'].ArrayClass().Offset)}
	case bytecode.Newarray:
		array := machine.primitives[bytecode.ElementDescriptor(in.A)[0]].ArrayClass()
		return interp.Instr{Real: interp.NewArray, Slot: below(1), A: int32(array.Offset)}
	case bytecode.Tableswitch, bytecode.Lookupswitch:
		choice := &code.Switches[in.A]
		table := machine.Space.NewRecord(8 * (1 + len(choice.Keys)))
		*memory.At[interp.SwitchTable](machine.Space.Addr(table)) = interp.SwitchTable{Count: int32(len(choice.Keys)), Default: distance(choice.Default)}
		cases := memory.Slice[interp.SwitchCase](machine.Space.Addr(table+8), len(choice.Keys))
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
		if pool := &m.Class.File.Pool; pool.Tag(in.Index()) >= classfile.TagInteger && pool.Tag(in.Index()) <= classfile.TagDouble {
			return constInstr(below(0), interp.Slot(pool.Bits(in.Index())))
		}
	}
	return interp.Instr{Real: interp.Resolve, Slot: below(0), A: in.A, B: int32(in.Op) | in.B<<8}
}
