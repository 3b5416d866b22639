package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// facts are what is known of a reference on the current path.
type facts struct {
	class      *vm.Class // exactly, unless it is null
	bound      *vm.Class // to which it can be assigned
	likely     heap.Ref  // the object that it would be if the code ran now; only a guess, unless isConstant
	isConstant bool      // it is always that object
	nonNull    bool
	young      bool // allocated here, with no chance of a collection since
}

// meet is what two paths both know.
func (f facts) meet(other facts) facts {
	if f.class != other.class {
		f.class = nil
	}
	if f.bound != other.bound {
		f.bound = nil
	}
	if f.likely != other.likely {
		f.likely = heap.Null
	}
	f.isConstant = f.isConstant && other.isConstant && f.likely != heap.Null && f.class != nil
	f.nonNull = f.nonNull && other.nonNull
	f.young = f.young && other.young
	return f
}

// slot is a place in the frames, or a value on its way to one.
type slot struct {
	value  *ssa.Value // nil if only the frame has it
	typ    ssa.Type   // Void if it holds nothing
	stored bool       // the frame has it
	facts
}

func holding(v *ssa.Value) slot { return slot{value: v, typ: v.Type} }

// state is what holds at one point of the code. Slots run from the outermost frame's first argument.
type state struct {
	slots []slot
	known []*expression
	// frequency estimates how often this point is reached for each entry into the code.
	frequency float32
}

func (s state) clone() state { return state{slices.Clone(s.slots), slices.Clone(s.known), s.frequency} }

func typeOfKind(kind bytecode.Kind) ssa.Type {
	return [...]ssa.Type{
		bytecode.Int: ssa.Int, bytecode.Reference: ssa.Int, bytecode.Long: ssa.Long,
		bytecode.Float: ssa.Float, bytecode.Double: ssa.Double, bytecode.ReturnAddress: ssa.Void,
	}[kind]
}

func typeOf(descriptor string) ssa.Type {
	if descriptor == "V" {
		return ssa.Void
	}
	return typeOfKind(bytecode.KindOf(descriptor))
}

func widthOf(t ssa.Type) ssa.Width {
	if t == ssa.Long || t == ssa.Double {
		return ssa.Word64
	}
	return ssa.Word32
}

// number is the index in state.slots of an offset in the current frame.
func (b *builder) number(offset int32) int {
	return int(b.origin-b.scope.base-offset) / interp.SlotBytes
}

func (b *builder) offsetOf(number int) int32 { return b.origin - int32(number)*interp.SlotBytes }

// cut makes the first n slots the only ones.
func (s *state) cut(n int) {
	for len(s.slots) < n {
		s.slots = append(s.slots, slot{})
	}
	s.slots = s.slots[:n]
}

// load makes sure that a slot has a value.
func (b *builder) load(n int) slot {
	s := &b.slots[n]
	if s.value == nil && s.typ != ssa.Void {
		s.value = b.emit(ssa.Operation{Op: ssa.Load, Type: s.typ, Place: ssa.InFrame, Width: widthOf(s.typ), Aux: int64(b.offsetOf(n))})
	}
	return *s
}

// store makes sure that the frame has a slot's value.
func (b *builder) store(n int) {
	if s := &b.slots[n]; !s.stored && s.typ != ssa.Void {
		b.emit(ssa.Operation{Op: ssa.Store, Place: ssa.InFrame, Width: ssa.Word64, Aux: int64(b.offsetOf(n))}, s.value)
		s.stored = true
	}
}

// operand is the operand that lies some slots after the instruction's first.
func (b *builder) operand(after int) slot { return b.load(b.number(b.instr.Slot) + after) }

// put writes the slot at an offset of the current frame.
func (b *builder) put(offset int32, s slot) {
	n := b.number(offset)
	if n >= len(b.slots) {
		b.cut(n + 1)
	}
	s.stored = false
	if s.value == b.slots[n].value {
		s.stored = b.slots[n].stored
	}
	b.slots[n] = s
}

// result replaces the instruction's operands.
func (b *builder) result(s slot) {
	b.put(b.instr.Slot, s)
	b.cut(b.number(b.instr.Slot) + 1)
}

// refine adds to what is known of a value.
func (b *builder) refine(s *slot, add func(*facts)) {
	add(&s.facts)
	if s.value.Op == ssa.Const {
		return // null, which is also the int zero, on a path that is never taken
	}
	for i := range b.slots {
		if b.slots[i].value == s.value {
			add(&b.slots[i].facts)
		}
	}
	for i, e := range b.known {
		if e.result.value == s.value {
			refined := *e
			add(&refined.result.facts)
			b.known[i] = &refined
		}
	}
}

// forget drops the values that a call destroys. They must have been stored.
func (b *builder) forget() {
	b.known = b.known[:0]
	for i := range b.slots {
		s := &b.slots[i]
		s.young = false
		if s.value != nil && s.value.Op != ssa.Const {
			s.value = nil
		}
	}
}

// exitAt describes leaving before the instruction at an index of the current frame.
func (b *builder) exitAt(index int, reason Reason) *ssa.Exit {
	exit := &ssa.Exit{Pos: b.pos, Reason: uint8(reason)}
	if index != b.index {
		exit.Pos = b.position(index)
	}
	for n, s := range b.slots {
		if !s.stored && s.typ != ssa.Void {
			exit.Saves = append(exit.Saves, ssa.Save{Offset: b.offsetOf(n), Value: s.value})
		}
	}
	return exit
}

func (b *builder) exit(reason Reason) *ssa.Exit { return b.exitAt(b.index, reason) }
