// Package code answers questions about the bytecode of loaded methods: what an instruction's operands
// are, which loop it is in, what can run after it, and whether it is the user's own. Much that would be
// costly to record while a program runs can be read from its code afterwards. It is not offered as API.
package code

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A Site is one instruction.
type Site struct {
	Method *vm.Method
	Index  int
}

// At returns the site of a method's instruction.
func At(m *vm.Method, index int) Site { return Site{m, index} }

// Of returns the site of a frame's instruction.
func Of(f vm.Frame) Site { return Site{f.Method, f.Index} }

// AtBCI returns the site of the instruction at a bytecode index.
func AtBCI(m *vm.Method, bci int) Site {
	return Site{m, max(slices.IndexFunc(m.Decoded().Instrs, func(in bytecode.Instr) bool { return int(in.BCI) == bci }), 0)}
}

// Instr returns the instruction.
func (s Site) Instr() bytecode.Instr { return s.Method.Decoded().Instrs[s.Index] }

// Next returns the site that follows this one in the code.
func (s Site) Next() Site { return Site{s.Method, s.Index + 1} }

// Member returns the field or method that the instruction names.
func (s Site) Member() classfile.MemberRef { return s.Method.File.Pool.Member(s.Instr().Index()) }

// Line returns the source line, or -1.
func (s Site) Line() int {
	if s.Method.Code == nil {
		return -1
	}
	return s.Method.Code.LineAt(int(Site{s.Method, max(s.Index, 0)}.Instr().BCI))
}

// Pops returns how many operand slots the instruction takes.
func (s Site) Pops() int {
	pops, _ := bytecode.StackEffect(&s.Method.File.Pool, s.Instr())
	return pops
}

// Operand returns the instruction that pushed an operand of this one. Operand 0 is the deepest. It
// follows only expressions without a branch, such as this.forks[left].
func (s Site) Operand(n int) (Site, bool) {
	slot := int(s.Instr().Depth) - s.Pops() + n
	for at := (Site{s.Method, s.Index - 1}); at.Index >= 0; at.Index-- {
		in := at.Instr()
		pops, pushes := bytecode.StackEffect(&s.Method.File.Pool, in)
		low := int(in.Depth) - pops
		switch {
		case in.Depth < 0 || low+pushes <= slot:
			return Site{}, false
		case low > slot, in.Op == bytecode.Checkcast:
		case in.Op == bytecode.Dup:
			slot = low
		default:
			return at, true
		}
	}
	return Site{}, false
}

// IsLoad reports whether an opcode reads a local variable.
func IsLoad(op bytecode.Op) bool { return op >= bytecode.Iload && op <= bytecode.Aload }

// IsStore reports whether an opcode changes a local variable.
func IsStore(op bytecode.Op) bool {
	return op >= bytecode.Istore && op <= bytecode.Astore || op == bytecode.Iinc
}

// IsArrayLoad reports whether an opcode reads an array element.
func IsArrayLoad(op bytecode.Op) bool { return op >= bytecode.Iaload && op <= bytecode.Saload }

// IsArrayStore reports whether an opcode writes an array element.
func IsArrayStore(op bytecode.Op) bool { return op >= bytecode.Iastore && op <= bytecode.Sastore }

// IsFieldRead reports whether an opcode reads a field.
func IsFieldRead(op bytecode.Op) bool { return op == bytecode.Getfield || op == bytecode.Getstatic }

// IsFieldWrite reports whether an opcode writes a field.
func IsFieldWrite(op bytecode.Op) bool { return op == bytecode.Putfield || op == bytecode.Putstatic }

// IsCall reports whether the site is an instruction that calls a method by name.
func (s Site) IsCall() bool {
	if s.Method.Code == nil || s.Index < 0 {
		return false
	}
	op := s.Instr().Op
	return op.IsInvoke() && op != bytecode.Invokedynamic
}

// IsVirtualCall reports whether the instruction calls a method that its receiver selects.
func (s Site) IsVirtualCall() bool {
	op := s.Instr().Op
	return op == bytecode.Invokevirtual || op == bytecode.Invokeinterface
}

// IsQuery reports whether the instruction calls an instance method without arguments.
func (s Site) IsQuery() bool {
	return s.IsVirtualCall() && strings.HasPrefix(s.Member().Descriptor, "()")
}

// Calls reports whether the site calls a method with one of the names.
func (s Site) Calls(names ...string) bool {
	return s.IsCall() && slices.Contains(names, s.Member().Name)
}

// Class returns the class that a field or method instruction names, or nil if it is not loaded.
func (s Site) Class() *vm.Class { return Named(s.Method.Class, s.Member().Class) }

// Named returns the class that from knows by a name, or nil if it is not loaded.
func Named(from *vm.Class, name string) *vm.Class {
	if name == from.File.Name {
		return from
	}
	for c := from; c != nil; c = c.Super { // it ends with Object, and so with the boot loader
		if found := c.Loader.Loaded(name); found != nil {
			return found
		}
	}
	return nil
}

// Field returns the field that the instruction accesses, or nil if its class is not loaded.
func (s Site) Field() *vm.Field {
	field := s.Class().FindField(s.Member().Name, s.Member().Descriptor)
	op := s.Instr().Op
	if field == nil || field.IsStatic() != (op == bytecode.Getstatic || op == bytecode.Putstatic) {
		return nil
	}
	return field
}

// Callee returns the method that a call resolves to, or nil if its class is not loaded.
func (s Site) Callee() *vm.Method {
	class := s.Class()
	if class == nil {
		return nil
	}
	return class.FindMethod(s.Member().Name, s.Member().Descriptor)
}

// LambdaBody returns the method behind the lambda or method reference that the instruction makes.
func (s Site) LambdaBody() (body classfile.MemberRef, ok bool) {
	if s.Instr().Op != bytecode.Invokedynamic {
		return body, false
	}
	file := s.Method.File
	bootstrap, _, _ := file.Pool.Dynamic(s.Instr().Index())
	for _, arg := range file.Bootstraps[bootstrap].Args {
		if file.Pool.Tag(arg) == classfile.TagMethodHandle {
			_, member := file.Pool.MethodHandle(arg)
			return file.Pool.Member(member), true
		}
	}
	return body, false
}

// Getter returns the field read of a method that does nothing but return a field.
func Getter(m *vm.Method) (Site, bool) {
	if m == nil {
		return Site{}, false
	}
	instrs := m.Decoded().Instrs
	switch {
	case len(instrs) == 3 && instrs[0].Op == bytecode.Aload && instrs[1].Op == bytecode.Getfield:
		return Site{m, 1}, true
	case len(instrs) == 2 && instrs[0].Op == bytecode.Getstatic:
		return Site{m, 0}, true
	}
	return Site{}, false
}

// All lists the sites of a method's live code.
func All(m *vm.Method) (sites []Site) {
	for i, in := range m.Decoded().Instrs {
		if in.Depth >= 0 {
			sites = append(sites, Site{m, i})
		}
	}
	return sites
}

// Onward lists the sites that can run after this one in its frame, nearest first. With handlers, it
// also follows exceptions. It leaves out the sites for which stops is true, and what lies behind them.
func (s Site) Onward(handlers bool, stops func(Site) bool) (sites []Site) {
	decoded := s.Method.Decoded()
	if len(decoded.Instrs) == 0 || s.Index < 0 {
		return All(s.Method)
	}
	seen := make([]bool, len(decoded.Instrs))
	add := func(index int) {
		next := Site{s.Method, index}
		if !seen[index] && (stops == nil || !stops(next)) {
			sites = append(sites, next)
		}
		seen[index] = true
	}
	follow := func(from Site) {
		decoded.Jumps(from.Instr(), add)
		if from.Instr().Op.FallsThrough() {
			add(from.Index + 1)
		}
		for _, h := range decoded.Handlers {
			if handlers && h.Covers(from.Index) {
				add(h.Target)
			}
		}
	}
	follow(s)
	for i := 0; i < len(sites); i++ {
		follow(sites[i])
	}
	return sites
}

// IsGuarded reports whether a finally block or a try with resources covers what follows the instruction.
func (s Site) IsGuarded() bool {
	const slack = 3 // a call's result may be stored or tested first
	return slices.ContainsFunc(s.Method.Decoded().Handlers, func(h bytecode.Handler) bool {
		catchesAll := h.CatchType == 0 || s.Method.File.Pool.ClassName(h.CatchType) == "java/lang/Throwable"
		return catchesAll && h.Start <= s.Index+slack && s.Index < h.End
	})
}

// Variable returns the debug information of a local variable at this site.
func (s Site) Variable(slot int) (classfile.Variable, bool) {
	bci := int(Site{s.Method, max(s.Index, 0)}.Instr().BCI)
	for _, v := range s.Method.Code.Variables() {
		if v.Slot == slot && v.Start <= bci && bci < v.Start+v.Length {
			return v, true
		}
	}
	return classfile.Variable{}, false
}

// ownLine is the line in the file of the method's class, which for inlined code is that of the call.
func (s Site) ownLine() int {
	return linemap.OwnLine(s.Method.File, s.Method.Method, int(Site{s.Method, max(s.Index, 0)}.Instr().BCI))
}
