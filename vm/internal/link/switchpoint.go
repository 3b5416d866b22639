package link

// In a seeded run some instructions cost a tick of their own, so that a turn can end before them.
// Which ones depends on nothing but their own class, since a debugger or a compiler may prepare a
// method at any time.

import (
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

// isSwitchPoint holds for entries to monitors and for volatile and atomic accesses. In the program's
// classes and in java.util, whose objects programs share, it holds for plain accesses too.
func (m *Method) isSwitchPoint(in bytecode.Instr) bool {
	c := m.Class
	if !c.registry.config.SwitchPoints {
		return false
	}
	switch op := in.Op; {
	case op == bytecode.Monitorenter:
		return true
	case op == bytecode.Invokevirtual:
		called := m.File.Pool.Member(in.Index())
		return called.Class == "java/lang/invoke/VarHandle" && !strings.HasPrefix(c.Name, "java/lang/invoke/") ||
			strings.HasSuffix(called.Class, "/misc/Unsafe") && (!c.trusted || strings.HasPrefix(c.Name, "java/util/"))
	case op.IsFieldAccess():
		field := c.ownField(m.File.Pool.Member(in.Index()))
		if field != nil && field.Flags.Has(classfile.Final|classfile.Volatile) {
			return !field.Flags.Has(classfile.Final)
		}
	case op == bytecode.Aaload || op == bytecode.Aastore:
	case op >= bytecode.Iaload && op <= bytecode.Saload || op >= bytecode.Iastore && op <= bytecode.Sastore:
		return !c.trusted
	default:
		return false
	}
	return !c.trusted || strings.HasPrefix(c.Name, "java/util/")
}

// ownField is the field that a class names as one of its own, or nil.
func (c *Class) ownField(ref classfile.MemberRef) *Field {
	if ref.Class != c.File.Name {
		return nil
	}
	return c.FindField(ref.Name, ref.Descriptor)
}

// UnprobedOp is what an instruction's Op is while it has no probe.
func (m *Method) UnprobedOp(index int) interp.Op {
	if index >= 0 && m.Code != nil && m.Class.registry.config.SwitchPoints && m.isSwitchPoint(m.Decoded().Instrs[index]) {
		return interp.SwitchPoint
	}
	return m.Instr(index).Real
}
