package link

// A static field that is added to an initialised class still needs its value. The new class
// initialiser cannot be run, since it would reset the other fields. So it is cut into statements, and
// only those that use a new field are kept.

import (
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// partialInitializer is the revision's class initialiser with nop for all other statements. It is nil
// if there is nothing to run.
func (r *Revision) partialInitializer() (*classfile.Method, error) {
	whole := methodsByName(r.file)[methodName{"<clinit>", "()V"}]
	if r.scope == BodiesOnly || whole == nil || whole.Code == nil || r.Class.State < Initializing {
		return nil, nil
	}
	code, err := bytecode.Decode(r.file, whole)
	if err != nil {
		return nil, refuse(r.Class, Unverifiable, "%v", err)
	}
	partial := *whole.Code
	partial.Bytes = make([]byte, len(whole.Code.Bytes))
	partial.Bytes[len(partial.Bytes)-1] = byte(bytecode.Return)
	partial.Handlers = nil
	isNeeded := false
	for _, s := range statements(code) {
		newField, setsOld := r.staticsIn(code.Instrs[s.start:s.end])
		if newField == "" {
			continue
		}
		if setsOld {
			return nil, refuse(r.Class, ChangesFields, "the new static field %s is initialised together with an old one", newField)
		}
		from, to := int(code.Instrs[s.start].BCI), len(partial.Bytes)
		if s.end < len(code.Instrs) {
			to = int(code.Instrs[s.end].BCI)
		}
		copy(partial.Bytes[from:to], whole.Code.Bytes[from:to])
		for _, h := range whole.Code.Handlers {
			if h.Start >= from && h.Start < to {
				partial.Handlers = append(partial.Handlers, h)
			}
		}
		isNeeded = true
	}
	if !isNeeded {
		return nil, nil
	}
	method := *whole
	method.Code = &partial
	alone := *r.file
	alone.Methods = []classfile.Method{method}
	if _, err := bytecode.Infer(&alone); err != nil {
		return nil, refuse(r.Class, ChangesFields, "its new static fields cannot be initialised by themselves")
	}
	return &method, nil
}

// staticsIn names a new static field that some instructions use, and reports whether they set an old one.
func (r *Revision) staticsIn(instrs []bytecode.Instr) (newField string, setsOld bool) {
	for _, in := range instrs {
		if in.Op != bytecode.Getstatic && in.Op != bytecode.Putstatic {
			continue
		}
		ref := r.file.Pool.Member(in.Index())
		switch {
		case ref.Class != r.file.Name:
		case r.Class.FindField(ref.Name, ref.Descriptor) == nil:
			newField = ref.Name
		case in.Op == bytecode.Putstatic:
			setsOld = true
		}
	}
	return newField, setsOld
}

// A statement is the instructions from start up to but excluding end.
type statement struct{ start, end int }

// statements cuts code wherever no operand, local variable, jump or handler reaches across.
func statements(code *bytecode.Code) (all []statement) {
	// Each span adds one to the instructions after its first, through its last.
	spanned := make([]int, len(code.Instrs)+1)
	span := func(first, last int) {
		spanned[first+1]++
		spanned[last+1]--
	}
	stored := map[int32]int{}
	for i, in := range code.Instrs {
		code.Jumps(in, func(target int) { span(min(i, target), max(i, target-1)) })
		switch {
		case in.Op >= bytecode.Istore && in.Op <= bytecode.Astore:
			stored[in.A] = i
		case in.Op >= bytecode.Iload && in.Op <= bytecode.Aload, in.Op == bytecode.Iinc:
			span(stored[in.A], i)
		}
	}
	for _, h := range code.Handlers {
		span(min(h.Start, h.Target), max(h.End-1, h.Target))
	}
	start, open := 0, 0
	for i, in := range code.Instrs {
		open += spanned[i]
		if i > 0 && open == 0 && in.Depth == 0 {
			all = append(all, statement{start, i})
			start = i
		}
	}
	return append(all, statement{start, len(code.Instrs)})
}
