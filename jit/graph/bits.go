package graph

// Some methods of Integer, Long and Math take dozens of bytecodes for what one instruction does. They
// stay Java, which can be stepped into, and optimised code charges the ticks that their bytecode would
// have. So they are replaced only while that is the same number on every path.

import (
	"golang.org/x/sys/cpu"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
)

func bitOperationOf(m *vm.Method) (op ssa.Op, is bool) {
	if m.Class.Name == "java/lang/Math" {
		return ssa.MulHigh, m.Name == "multiplyHigh"
	}
	if m.Class.Name != "java/lang/Integer" && m.Class.Name != "java/lang/Long" {
		return 0, false
	}
	switch m.Name {
	case "bitCount":
		return ssa.BitCount, cpu.X86.HasPOPCNT
	case "numberOfLeadingZeros":
		return ssa.LeadingZeros, true
	case "numberOfTrailingZeros":
		return ssa.TrailingZeros, true
	}
	return ssa.ReverseBytes, m.Name == "reverseBytes"
}

// bitOperation does the work of such a method, and reports whether m is one.
func (b *builder) bitOperation(c call, m *vm.Method) bool {
	op, is := bitOperationOf(m)
	if !is || b.ForStepper || m.Class.Loader != b.machine.Boot {
		return false
	}
	var cost pureCost
	ticks, isFixed := cost.ofCall(m)
	if !isFixed {
		return false
	}
	reach := -b.offsetOf(c.end)
	for _, used := range cost.methods {
		b.depend(used)
		reach += used.Record().ArgBytes + used.Record().FrameBytes
	}
	b.FrameBytes = max(b.FrameBytes, reach) // The stack must overflow where it would have for the calls.
	for charged := range ticks {
		b.tick(b.exit(Rare), charged+1)
	}
	x := b.operand(0).value
	var y *ssa.Value
	if op == ssa.MulHigh {
		y = b.operand(slotsOf(x.Type)).value
	}
	b.result(holding(b.compute(ssa.Operation{Op: op, Type: b.resultType()}, x, y)))
	return true
}

// isUntouched reports whether a method is ready to run as the JDK wrote it, with nobody watching.
func isUntouched(m *vm.Method) bool {
	return m.Code != nil && m.Class.State == vm.Initialized && m.Class.Redefinitions() == 0 && !m.HasProbes() && !m.IsObserved()
}

// pureCost counts the ticks of methods that only calculate, without a loop.
type pureCost struct {
	methods []*vm.Method // that it has read
}

func (p *pureCost) ofCall(m *vm.Method) (ticks int32, isFixed bool) {
	const mostMethods = 4
	if m == nil || !isUntouched(m) || len(p.methods) == mostMethods {
		return 0, false
	}
	p.methods = append(p.methods, m)
	code := m.Decoded()
	toEnd := make([]int32, len(code.Instrs)) // by instruction
	for index := len(code.Instrs) - 1; index >= 0; index-- {
		in := code.Instrs[index]
		switch {
		case isReturn(in.Op):
		case in.Op.IsBranch():
			target := int(in.A)
			if target <= index || in.Op.FallsThrough() && toEnd[target] != toEnd[index+1] {
				return 0, false
			}
			toEnd[index] = toEnd[target]
		case in.Op == bytecode.Invokestatic:
			ref := m.File.Pool.Member(in.Index())
			class := m.Class.Loader.Loaded(ref.Class)
			if class == nil {
				return 0, false
			}
			ticks, isFixed = p.ofCall(class.FindMethod(ref.Name, ref.Descriptor))
			if !isFixed {
				return 0, false
			}
			toEnd[index] = ticks + toEnd[index+1]
		case in.Op <= bytecode.Dcmpg:
			toEnd[index] = toEnd[index+1]
		default:
			return 0, false
		}
	}
	return toEnd[0] + 1, true
}
