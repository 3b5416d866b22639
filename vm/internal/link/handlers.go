package link

import (
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// Catches reports whether a handler of the method, for the type at a pool index, catches an exception.
// Verification has loaded the type, or else its name can mean only one class; so this loads nothing.
func (m *Method) Catches(catchType classfile.Index, exception heap.Ref) bool {
	class := m.Class
	thrown := class.registry.ClassOf(exception)
	name := m.File.Pool.ClassName(catchType)
	if name == class.File.Name { // which for a hidden class is not what its loader means
		return thrown.IsSubtypeOf(class)
	}
	if caught := class.Loader.classes[name]; caught != nil {
		return thrown.IsSubtypeOf(caught)
	}
	return thrown.Extends(name)
}

// ClosesResource recognises the handlers that javac makes for try-with-resources. They end in
// "thrown.addSuppressed(other); throw thrown" within a few instructions.
func (m *Method) ClosesResource(h bytecode.Handler) bool {
	const longest = 14
	code := m.Decoded().Instrs[h.Target:]
	for i := 1; i < min(longest, len(code)-2); i++ {
		if code[i].Op == bytecode.Invokevirtual && m.File.Pool.Member(code[i].Index()).Name == "addSuppressed" {
			return code[0].Op == bytecode.Astore && code[i+1].Op == bytecode.Aload && code[i+1].A == code[0].A && code[i+2].Op == bytecode.Athrow
		}
	}
	return false
}

// CheckCatchType applies the rules of access to the type that a handler of a method names. Verification has loaded it.
func (l Linker) CheckCatchType(m *Method, catchType classfile.Index) error {
	if m.Class.trusted || catchType == 0 || !m.Class.registry.config.LikeHotSpot {
		return nil
	}
	if caught := m.Class.Loader.classes[m.File.Pool.ClassName(catchType)]; caught != nil {
		return l.CheckClassAccess(m.Class, caught)
	}
	return nil
}
