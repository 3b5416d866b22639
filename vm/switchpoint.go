package vm

// In a seeded run some instructions cost a tick of their own, so that a turn can end before them.
// Which ones depends on nothing but their own class, since a debugger or a compiler may prepare a
// method at any time.

import (
	"strings"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

func isFieldAccess(op bytecode.Op) bool { return op >= bytecode.Getstatic && op <= bytecode.Putfield }

// isSwitchPoint holds for entries to monitors and for volatile and atomic accesses. In the program's
// classes and in java.util, whose objects programs share, it holds for plain accesses too.
func (m *Method) isSwitchPoint(in bytecode.Instr) bool {
	c := m.Class
	if c.machine.seeded == nil {
		return false
	}
	switch op := in.Op; {
	case op == bytecode.Monitorenter:
		return true
	case op == bytecode.Invokevirtual:
		called := c.File.Pool.Member(in.Index())
		return called.Class == "java/lang/invoke/VarHandle" && !strings.HasPrefix(c.Name, "java/lang/invoke/") ||
			strings.HasSuffix(called.Class, "/misc/Unsafe") && (!c.trusted || strings.HasPrefix(c.Name, "java/util/"))
	case isFieldAccess(op):
		field := c.ownField(c.File.Pool.Member(in.Index()))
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

// unprobedOp is what an instruction's Op is while it has no probe.
func (m *Method) unprobedOp(index int) interp.Op {
	if m.Code != nil && m.Class.machine.seeded != nil && m.isSwitchPoint(m.Decoded().Instrs[index]) {
		return interp.SwitchPoint
	}
	return m.Instr(index).Real
}

// chargeSwitchPoint does for an instruction that is carried out by itself what the interpreter's
// loop does at a switch point. It reports whether the thread may go on.
func (t *Thread) chargeSwitchPoint(instr *interp.Instr) bool {
	op := instr.Op
	if op == interp.Probe && t.seeded != nil {
		frame := t.topFrame()
		op = frame.Method.unprobedOp(frame.Index)
	}
	if op == interp.SwitchPoint {
		t.context.Ticks--
	}
	return t.context.Ticks >= 0
}

func (f Frame) atSwitchPoint() bool {
	op := f.Instr().Op
	return op == interp.SwitchPoint || op == interp.Probe && f.Method.unprobedOp(f.Index) == interp.SwitchPoint
}

// A step is an action that another thread might notice. Strategies decide only before steps.
type step struct {
	top  Frame
	site Frame // the same or, for a step into the JDK, the program's call
	// inJDK says that the step is part of one that the program has taken into the JDK.
	inJDK bool
}

// nextStep tells whether a thread that has used up its ticks is about to take a step.
func (t *Thread) nextStep(top Frame) (step, bool) {
	method := top.Method
	if method.Class.trusted && top.Index == method.FirstIndex() && mayShare(method) {
		for caller := range t.Frames() {
			if caller.Height == top.Height {
				continue
			}
			if !caller.Method.Class.trusted {
				return step{top: top, site: caller}, true
			}
			break
		}
	}
	if name := method.Class.Name; method.Class.trusted && (strings.HasPrefix(name, "java/lang/Thread") || strings.HasPrefix(name, "java/io/")) {
		return step{}, false // every program runs these, and they keep their locks to themselves
	}
	return step{top, top, method.Class.trusted}, top.IsPreamble() || top.atSwitchPoint() && !top.readsConstant()
}

// A footprint is roughly what a step touches. It has no address, which a debugger could disturb.
type footprint struct {
	what   string // a field's name, or a kind of access
	writes bool
}

func (f footprint) conflictsWith(other footprint) bool {
	// An atomic access goes by offset, so it may be to any field.
	return (f.what == other.what || f.what == "(atomic)" || other.what == "(atomic)") && (f.writes || other.writes)
}

func (s step) touches() footprint {
	method := s.top.Method
	switch {
	case s.top.Height != s.site.Height && !s.top.IsPreamble():
		return footprint{method.Class.Package(), true}
	case s.top.IsPreamble():
		return footprint{"(monitor)", true}
	}
	switch in := method.Decoded().Instrs[s.top.Index]; {
	case isFieldAccess(in.Op):
		return footprint{method.Class.File.Pool.Member(in.Index()).Name, in.Op == bytecode.Putfield || in.Op == bytecode.Putstatic}
	case in.Op == bytecode.Monitorenter:
		return footprint{"(monitor)", true}
	case in.Op == bytecode.Invokevirtual:
		return footprint{"(atomic)", true}
	default:
		return footprint{"(element)", in.Op >= bytecode.Iastore}
	}
}

// mayShare is false for methods of the JDK that cannot change or see what other threads use. It is
// so for start and join too: a switch before one gives nothing that a switch after it does not.
func mayShare(m *Method) bool {
	c := m.Class
	if c.Name == "java/lang/Thread" && (m.Name == "start" || m.Name == "join" && m.Descriptor == "()V") {
		return false
	}
	isValue := c.Package() == "java/lang" && c.Flags.Has(classfile.Final) && !strings.HasPrefix(c.Name, "java/lang/StringBu")
	return !isValue && m.Name != "<init>" && c.Name != "java/util/Objects" && !strings.HasPrefix(c.Name, "java/lang/invoke/")
}

// readsConstant recognises the program's accesses to final fields of other classes.
func (f Frame) readsConstant() bool {
	c := f.Method.Class
	in := f.Method.Decoded().Instrs[f.Index]
	if c.trusted || !isFieldAccess(in.Op) {
		return false
	}
	ref := c.File.Pool.Member(in.Index())
	if owner := c.Loader.classes[ref.Class]; owner != nil {
		field := owner.FindField(ref.Name, ref.Descriptor)
		return field != nil && field.Flags.Has(classfile.Final)
	}
	return false
}
