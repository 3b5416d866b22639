package vm

import (
	"slices"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// WillCatch reports whether a catch clause awaits an exception that the thread is throwing. Handlers
// that only clean up and throw it again do not count. Where the machine itself has made a call, it
// may wrap or drop the exception, and that counts, except for a class initialiser.
func (t *Thread) WillCatch(exception heap.Ref) bool {
	wrapped := false // by now, in an ExceptionInInitializerError
	calledByMachine := false
	for f := range t.Frames() {
		if calledByMachine {
			return true
		}
		for _, h := range f.Method.handlers {
			if h.CatchType == 0 || !h.Covers(f.Index) || f.Method.closesResource(h) {
				continue
			}
			if wrapped && t.BootClass("java/lang/ExceptionInInitializerError").Extends(f.Method.Class.File.Pool.ClassName(h.CatchType)) ||
				!wrapped && t.Catches(f.Method.Class, h.CatchType, exception) {
				return true
			}
		}
		if f.Method.Name == "<clinit>" {
			wrapped = wrapped || !t.ClassOf(exception).Extends("java/lang/Error")
		} else if f.IsUpcall() {
			calledByMachine = true
		}
	}
	return false
}

// closesResource recognises the handlers that javac makes for try-with-resources. They end in
// "thrown.addSuppressed(other); throw thrown" within a few instructions.
func (m *Method) closesResource(h bytecode.Handler) bool {
	const longest = 14
	code := m.Decoded().Instrs[h.Target:]
	for i := 1; i < min(longest, len(code)-2); i++ {
		if code[i].Op == bytecode.Invokevirtual && m.Class.File.Pool.Member(code[i].Index()).Name == "addSuppressed" {
			return code[0].Op == bytecode.Astore && code[i+1].Op == bytecode.Aload && code[i+1].A == code[0].A && code[i+2].Op == bytecode.Athrow
		}
	}
	return false
}

// blockLocks lists the locals that hold the monitors of the synchronized blocks which the frame is
// in. Each block has a handler that begins by leaving its monitor.
func (f Frame) blockLocks() (locals []int) {
	for _, h := range f.Method.handlers {
		code := f.Method.Decoded().Instrs[h.Target:]
		if h.Covers(f.Index) && len(code) > 2 && code[1].Op == bytecode.Aload && code[2].Op == bytecode.Monitorexit &&
			!slices.Contains(locals, int(code[1].A)) {
			locals = append(locals, int(code[1].A))
		}
	}
	return locals
}

// Rethrows reports whether the frame is at the throw that ends a finally block, a synchronized block
// or a try-with-resources.
func (f Frame) Rethrows() bool {
	if f.Method.Code == nil || f.Index < 1 {
		return false
	}
	code := f.Method.Decoded().Instrs
	load := code[f.Index-1]
	return code[f.Index].Op == bytecode.Athrow && load.Op == bytecode.Aload && slices.ContainsFunc(f.Method.handlers, func(h bytecode.Handler) bool {
		return h.Target < f.Index && code[h.Target].Op == bytecode.Astore && code[h.Target].A == load.A && (h.CatchType == 0 || f.Method.closesResource(h))
	})
}
