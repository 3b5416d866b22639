package explore

import (
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// An operation is what model checkers call a visible operation: an action that another thread might
// notice. Policies decide only before operations.
type operation struct {
	top  vm.Frame
	site vm.Frame // the same or, for a call into the JDK, the program's call
	// inJDK says that the operation is part of a call that the program has made of the JDK.
	inJDK bool
}

// nextOperation tells whether a thread that has used up its ticks is about to carry out an operation.
func nextOperation(t *vm.Thread, top vm.Frame) (operation, bool) {
	method := top.Method
	if method.Class.IsTrusted() && top.Index == method.FirstIndex() && mayShare(method) {
		for caller := range t.Frames() {
			if caller.Height == top.Height {
				continue
			}
			if !caller.Method.Class.IsTrusted() {
				return operation{top: top, site: caller}, true
			}
			break
		}
	}
	if name := method.Class.Name; method.Class.IsTrusted() && (strings.HasPrefix(name, "java/lang/Thread") || strings.HasPrefix(name, "java/io/")) {
		return operation{}, false // every program runs these, and they keep their locks to themselves
	}
	return operation{top, top, method.Class.IsTrusted()}, top.IsPreamble() || top.AtSwitchPoint() && !readsConstant(top)
}

// A footprint is roughly what an operation touches. It has no address, which a debugger could disturb.
type footprint struct {
	what   string // a field's name, or a kind of access
	writes bool
}

func (f footprint) conflictsWith(other footprint) bool {
	// An atomic access goes by offset, so it may be to any field.
	return (f.what == other.what || f.what == "(atomic)" || other.what == "(atomic)") && (f.writes || other.writes)
}

func (s operation) touches() footprint {
	method := s.top.Method
	switch {
	case s.top.Height != s.site.Height && !s.top.IsPreamble():
		return footprint{method.Class.Package(), true}
	case s.top.IsPreamble():
		return footprint{"(monitor)", true}
	}
	switch in := method.Decoded().Instrs[s.top.Index]; {
	case in.Op.IsFieldAccess():
		return footprint{method.File.Pool.Member(in.Index()).Name, in.Op == bytecode.Putfield || in.Op == bytecode.Putstatic}
	case in.Op == bytecode.Monitorenter:
		return footprint{"(monitor)", true}
	case in.Op == bytecode.Invokevirtual:
		return footprint{"(atomic)", true}
	default:
		return footprint{Elements, in.Op >= bytecode.Iastore}
	}
}

// mayShare is false for methods of the JDK that cannot change or see what other threads use. It is
// so for start and join too: a switch before one gives nothing that a switch after it does not.
func mayShare(m *vm.Method) bool {
	c := m.Class
	if c.Name == "java/lang/Thread" && (m.Name == "start" || m.Name == "join" && m.Descriptor == "()V") {
		return false
	}
	isValue := c.Package() == "java/lang" && c.Flags.Has(classfile.Final) && !strings.HasPrefix(c.Name, "java/lang/StringBu")
	return !isValue && m.Name != "<init>" && c.Name != "java/util/Objects" && !strings.HasPrefix(c.Name, "java/lang/invoke/")
}

// readsConstant recognises the program's accesses to final fields of other classes.
func readsConstant(f vm.Frame) bool {
	c := f.Method.Class
	in := f.Method.Decoded().Instrs[f.Index]
	if c.IsTrusted() || !in.Op.IsFieldAccess() {
		return false
	}
	ref := f.Method.File.Pool.Member(in.Index())
	if owner := c.Loader.Loaded(ref.Class); owner != nil {
		field := owner.FindField(ref.Name, ref.Descriptor)
		return field != nil && field.Flags.Has(classfile.Final)
	}
	return false
}
