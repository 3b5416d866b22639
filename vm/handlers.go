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
		for _, h := range f.Method.Handlers() {
			if h.CatchType == 0 || !h.Covers(f.Index) || f.Method.ClosesResource(h) {
				continue
			}
			if wrapped && t.BootClass("java/lang/ExceptionInInitializerError").Extends(f.Method.File.Pool.ClassName(h.CatchType)) ||
				!wrapped && f.Method.Catches(h.CatchType, exception) {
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

// blockLocks lists the locals that hold the monitors of the synchronized blocks which the frame is
// in. Each block has a handler that begins by leaving its monitor.
func (f Frame) blockLocks() (locals []int) {
	for _, h := range f.Method.Handlers() {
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
	return code[f.Index].Op == bytecode.Athrow && load.Op == bytecode.Aload && slices.ContainsFunc(f.Method.Handlers(), func(h bytecode.Handler) bool {
		return h.Target < f.Index && code[h.Target].Op == bytecode.Astore && code[h.Target].A == load.A && (h.CatchType == 0 || f.Method.ClosesResource(h))
	})
}
