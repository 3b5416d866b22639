package trace

import (
	"cmp"
	"fmt"
	"strconv"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// A stepper makes the records of bytecodes. What an instruction starts from is spelt out before each
// attempt at it, since a collection may then move the objects; what it has done is added after the
// attempt that counts. So the record is its own: others can be emitted in between.
type stepper struct {
	*Tracer
	pending       Record
	listings      [][]instruction // by interp.Method.ID
	stack         []inspect.Variable
	reads, writes []Access
	// target is the memory that the instruction reads or writes if it succeeds.
	target struct {
		addr             memory.Addr // zero if there is none
		descriptor, name string
	}
}

// An instruction is what does not change from one execution to the next.
type instruction struct {
	bytecode.Instr
	mnemonic, operands, text string
	line                     int
	// These are of the local variable or field that it names.
	name, descriptor string
}

func traceBytecodes(tr *Tracer) {
	s := &stepper{Tracer: tr, pending: Record{inspector: tr.inspector, hasText: tr.record.hasText, hasFields: tr.record.hasFields}}
	tr.Observe(vm.Steps, nil)
	tr.Subscribe(vm.Listener{Steps: tr.Admits, Attempting: s.attempting, Executed: s.executed})
}

const anyObject = "Ljava/lang/Object;"

// typedDescriptors follows the order of iload to aload, and of istore to astore.
var typedDescriptors = [...]string{"I", "J", "F", "D", anyObject}

func (s *stepper) instruction(f vm.Frame) *instruction {
	listing := entry(&s.listings, f.Method.Record().ID)
	if *listing == nil {
		*listing = list(f.Method, s.method(f.Method).short.printable)
	}
	return &(*listing)[f.Index]
}

func list(m *vm.Method, shortName string) (listing []instruction) {
	lines := map[int]bytecode.Line{}
	next := map[int]int{}
	previous := -1
	for _, line := range bytecode.Disassemble(m.File, m.Method) {
		lines[line.BCI] = line
		next[previous] = line.BCI
		previous = line.BCI
	}
	variables := m.Code.Variables()
	for _, decoded := range m.Decoded().Instrs {
		bci := int(decoded.BCI)
		in := instruction{Instr: decoded, mnemonic: lines[bci].Mnemonic, operands: lines[bci].Operands, line: linemap.OwnLine(m.File, m.Method, bci)}
		in.text = fmt.Sprintf("%-28s %-24s", fmt.Sprintf("%s@%d", shortName, bci), in.mnemonic+" "+in.operands)
		op := in.Op
		switch {
		case op == bytecode.Iinc:
			in.name, in.descriptor = nameAt(variables, int(in.A), bci), "I"
		case op >= bytecode.Iload && op <= bytecode.Aload:
			in.name, in.descriptor = nameAt(variables, int(in.A), bci), typedDescriptors[op-bytecode.Iload]
		case op >= bytecode.Istore && op <= bytecode.Astore:
			// A variable's range starts after its first store, and may end with its last.
			in.name = cmp.Or(nameAt(variables, int(in.A), next[bci]), nameAt(variables, int(in.A), bci))
			in.descriptor = typedDescriptors[op-bytecode.Istore]
		case op >= bytecode.Getstatic && op <= bytecode.Putfield:
			field := m.File.Pool.Member(in.Index())
			in.name, in.descriptor = inspect.UTF8(field.Name), field.Descriptor
		}
		listing = append(listing, in)
	}
	return listing
}

func (s *stepper) attempting(t *vm.Thread, f vm.Frame) {
	if !s.Admits(t, f.Method) {
		return
	}
	in, r := s.instruction(f), s.beginIn(&s.pending, "bytecode", t, f.Method)
	r.Int("bci", int(in.BCI))
	r.String("op", in.mnemonic)
	r.String("operands", in.operands)
	r.Int("line", in.line)

	s.stack = s.stack[:0]
	_, kinds := f.Method.Flow().At(f.Index)
	for i, kind := range kinds {
		if descriptor := kind.Descriptor(); descriptor != "" {
			s.stack = append(s.stack, inspect.Variable{Descriptor: descriptor, Slot: *f.Operand(i)})
		}
	}
	r.Values("stack", len(s.stack), func(i int) inspect.Variable { return s.stack[i] })
	r.Say(in.text, " [")
	for i, v := range s.stack {
		if i > 0 {
			r.Say(", ")
		}
		r.SayValue(v)
	}
	r.Say("]")

	s.reads, s.writes = s.reads[:0], s.writes[:0]
	if in.Op == bytecode.Iinc || in.Op >= bytecode.Iload && in.Op <= bytecode.Aload {
		s.reads = append(s.reads, s.local(f, in))
	}
	s.findTarget(f, in)
}

func (s *stepper) access(a Access, v inspect.Variable) Access {
	r := &s.pending
	if r.hasText {
		a.shown = string(r.appendShown(nil, v))
	}
	if r.hasFields {
		r.scratch, _ = s.inspector.AppendText(r.scratch[:0], v, maxChars)
		a.Value = string(r.scratch)
	}
	return a
}

func (s *stepper) local(f vm.Frame, in *instruction) Access {
	return s.access(Access{Local: int(in.A), Name: in.name}, inspect.Variable{Descriptor: in.descriptor, Slot: *f.Local(int(in.A))})
}

// findTarget reads no memory that the instruction may fail to reach.
func (s *stepper) findTarget(f vm.Frame, in *instruction) {
	h, target := s.machine.Heap, &s.target
	below := func(values int) interp.Slot { return s.stack[len(s.stack)-1-values].Slot }
	element := func(array heap.Ref, index int32) {
		if array != heap.Null {
			target.descriptor, target.name = s.machine.ClassOf(array).Name[1:], "["+strconv.Itoa(int(index))+"]"
			target.addr = h.Addr(array) + heap.ElementsOffset + memory.Addr(index)*memory.Addr(vm.SizeOfType(target.descriptor[0]))
		}
	}
	target.addr = 0
	target.descriptor = in.descriptor
	target.name = in.name
	op, offset := in.Op, memory.Addr(uint32(f.Instr().A))
	switch {
	case op == bytecode.Getstatic, op == bytecode.Putstatic:
		target.addr = s.machine.Space.Base + offset
	case op == bytecode.Getfield:
		target.addr = h.Addr(below(0).Ref()) + offset
	case op == bytecode.Putfield:
		target.addr = h.Addr(below(1).Ref()) + offset
	case op == bytecode.Arraylength:
		target.addr = h.Addr(below(0).Ref()) + heap.LengthOffset
		target.descriptor = "I"
		target.name = "length"
	case op >= bytecode.Iaload && op <= bytecode.Saload:
		element(below(1).Ref(), below(0).Int())
	case op >= bytecode.Iastore && op <= bytecode.Sastore:
		element(below(2).Ref(), below(1).Int())
	}
}

func (s *stepper) executed(t *vm.Thread, f vm.Frame, thrown heap.Ref) {
	if !s.Admits(t, f.Method) {
		return
	}
	in := s.instruction(f)
	r := &s.pending
	target := &s.target
	op := in.Op
	switch {
	case thrown != heap.Null:
	case op == bytecode.Iinc, op >= bytecode.Istore && op <= bytecode.Astore && !storesReturnAddress(f):
		s.writes = append(s.writes, s.local(f, in))
	case target.addr != 0:
		access := s.access(
			Access{Addr: target.addr, Size: int(vm.SizeOfType(target.descriptor[0])), Name: target.name},
			inspect.Variable{Descriptor: target.descriptor, Slot: vm.Load(target.addr, target.descriptor[0])})
		if op == bytecode.Putstatic || op == bytecode.Putfield || op >= bytecode.Iastore && op <= bytecode.Sastore {
			s.writes = append(s.writes, access)
		} else {
			s.reads = append(s.reads, access)
		}
	}
	r.Accesses(s.reads, s.writes)
	if thrown != heap.Null {
		r.Value("thrown", inspect.Reference(thrown))
		r.Say("  throws ")
		r.SayObject(thrown)
	}
	s.emit(r)
}

// storesReturnAddress reports whether a store is that of a subroutine, whose slot holds no object.
func storesReturnAddress(f vm.Frame) bool {
	_, stack := f.Method.Flow().At(f.Index)
	return stack[len(stack)-1] == bytecode.ReturnAddress
}
