package vm

import (
	"iter"
	"math"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Height is a frame's distance from the old end of its stack. A callee is higher than its caller,
// and a frame keeps its height for life, through stack growth and changes of tier.
type Height uint32

// AnyHeight is above every frame.
const AnyHeight Height = math.MaxUint32

// FrameKind is what runs a frame.
type FrameKind uint8

// The kinds of frame.
const (
	InterpretedFrame FrameKind = iota
	CompiledFrame
	NativeFrame
	InlinedFrame
)

// The flags in Header.Method, beside interp.Compiled.
const (
	// begun says that the frame's instruction has had its tick charged and its event announced. The
	// next attempt at it must do neither again.
	begun memory.Offset = 2
	// shown says that the user is looking at the instruction already, so a step does not announce it.
	shown       memory.Offset = 4
	methodFlags               = begun | shown | interp.Compiled
)

// Frame is one activation. It is valid until its thread runs again.
type Frame struct {
	Method *Method
	Index  int // of the instruction in Method.Decoded; -1 before the first
	Height Height

	thread   *Thread
	at       interp.Frame
	callee   interp.Frame // zero in the top frame
	floor    memory.Addr  // the callee's first argument: the frame's own operands lie above
	compiled bool
	// inCall says that the frame is compiled and in the middle of a call. Its header is then out of date,
	// and the return address in the frame physical describes it. That is its callee, unless the callee is inlined.
	inCall   bool
	physical interp.Frame
	inlined  bool
}

// Value is a local variable or an operand. A long or double is followed by an unusable one.
type Value struct {
	Kind bytecode.Kind
	Slot interp.Slot
}

func (t *Thread) height(frame interp.Frame) Height { return Height(t.stack.end - memory.Addr(frame)) }

func (m *Machine) methodOf(frame interp.Frame) *Method {
	return m.Method(frame.Header().Method &^ methodFlags)
}

// A Frame is large, and a copy of one that has just been written stalls the processor. So these
// methods change one in place.

func (f *Frame) moveToParked(at interp.Frame) {
	header := at.Header()
	f.Method = f.thread.machine.methodOf(at)
	f.Index = f.Method.IndexOf(header.PC)
	f.Height = f.thread.height(at)
	f.at = at
	f.compiled = header.Method&interp.Compiled != 0
	f.inCall = false
	f.physical = 0
	f.inlined = false
}

func (f *Frame) moveToCall(a *Activation, inlined bool) {
	f.Method = a.Method
	f.Index = a.Index
	f.at += interp.Frame(a.Distance)
	f.Height = f.thread.height(f.at)
	f.compiled = true
	f.inCall = true
	f.inlined = inlined
}

func (f *Frame) moveToTop(t *Thread) {
	f.thread = t
	f.moveToParked(t.top)
	f.callee = 0
	f.floor = 0
	if t.exception != heap.Null && t.unwound { // its callee may have left anything in the arguments
		f.floor = memory.Addr(t.top).Plus(f.Method.Layout.Operand(0))
	}
}

func (t *Thread) topFrame() (f Frame) {
	f.moveToTop(t)
	return f
}

// A walker is the one stack walker.
type walker struct {
	Frame
	outer []Activation // into which the frame is inlined
}

// next moves to the caller, and reports whether there is one.
func (w *walker) next() bool {
	callee := w.at
	header := callee.Header()
	floor := memory.Addr(callee).Plus(w.Method.Record().ArgBytes)
	distance := header.Link &^ interp.LinkFlags
	switch {
	case len(w.outer) > 0:
		w.moveToCall(&w.outer[0], len(w.outer) > 1)
		w.outer = w.outer[1:]
	case header.Return != w.thread.context.ReturnToGo:
		site := w.thread.machine.compiler.CallSite(header.Return)
		w.moveToCall(&site.Activation, len(site.Outer) > 0)
		w.outer = site.Outer
		w.physical = callee
	case distance != 0:
		w.moveToParked(callee + interp.Frame(distance))
	default:
		return false
	}
	w.callee = callee
	w.floor = floor
	return true
}

// Frames yields the thread's frames, newest first.
func (t *Thread) Frames() iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		if t.top == 0 {
			return
		}
		var w walker
		w.moveToTop(t)
		for yield(w.Frame) && w.next() {
		}
	}
}

// parkCaller makes a frame return to Go and not into its caller's machine code. For that it fills in
// the headers of the caller and of the frames into which the caller is inlined. They stay compiled.
func (m *Machine) parkCaller(callee interp.Frame) {
	if address := callee.Header().Return; address != m.context.ReturnToGo {
		site := m.compiler.CallSite(address)
		frame := m.linkTo(callee, site.Activation)
		for _, a := range site.Outer {
			frame = m.linkTo(frame, a)
		}
	}
	callee.Header().Link |= interp.LinkToGo
}

func (m *Machine) linkTo(callee interp.Frame, a Activation) (caller interp.Frame) {
	caller = callee + interp.Frame(a.Distance)
	caller.Header().Method, caller.Header().PC = a.Method.Offset|interp.Compiled, a.Method.PC(a.Index)
	callee.Header().Return, callee.Header().Link = m.context.ReturnToGo, a.Distance|interp.LinkToGo
	return caller
}

// park gives a frame that has a callee a header of its own, and makes that callee return through Go.
func (f Frame) park() {
	if f.inCall {
		f.thread.machine.parkCaller(f.physical)
	}
	f.thread.machine.parkCaller(f.callee)
}

// pop removes the top frame, and reports whether the machine itself had called it.
func (t *Thread) pop() (wasUpcall bool) {
	t.machine.parkCaller(t.top)
	link := t.top.Header().Link
	if distance := link &^ interp.LinkFlags; distance != 0 {
		t.top += interp.Frame(distance)
		if t.height(t.top) <= t.watched {
			t.watched = 0
			t.announceUncovered()
		}
	} else {
		t.top = 0
	}
	t.dropWatermarks()
	return link&interp.LinkUpcall != 0
}

// Kind is what runs the frame.
func (f Frame) Kind() FrameKind {
	switch {
	case f.Method.Code == nil:
		return NativeFrame
	case f.inlined:
		return InlinedFrame
	case f.compiled:
		return CompiledFrame
	}
	return InterpretedFrame
}

// Instr is the frame's instruction.
func (f Frame) Instr() *interp.Instr { return f.Method.Instr(f.Index) }

// IsPreamble reports whether the frame has yet to take its lock or to initialise its superclasses.
func (f Frame) IsPreamble() bool { return f.Index < 0 }

// HasBegun reports whether a top frame's instruction has been announced already.
func (f Frame) HasBegun() bool { return !f.inCall && f.at.Header().Method&begun != 0 }

// IsUpcall reports whether the machine pushed the frame, rather than an invoke instruction.
func (f Frame) IsUpcall() bool {
	header := f.at.Header()
	return !f.inlined && header.Return == f.thread.context.ReturnToGo && header.Link&interp.LinkUpcall != 0
}

// BCI is the bytecode index, or -1 in a native method.
func (f Frame) BCI() int {
	if f.Method.Code == nil {
		return -1
	}
	return int(f.Instr().BCI)
}

// Line is the source line, or -1 if that is unknown.
func (f Frame) Line() int {
	if f.Method.Code == nil {
		return -1
	}
	return f.Method.Code.LineAt(f.BCI())
}

// ReturnAddress is where in machine code the frame will go on, or zero if it is not in a compiled call.
func (f Frame) ReturnAddress() memory.Addr {
	if !f.inCall || f.physical.Header().Return == f.thread.context.ReturnToGo {
		return 0
	}
	return f.physical.Header().Return
}

// Locked is the object that a synchronized method holds, or null.
func (f Frame) Locked() heap.Ref {
	if !f.Method.IsSynchronized() || f.IsPreamble() {
		return heap.Null
	}
	return f.at.Header().Locked
}

// Local points at local variable n.
func (f Frame) Local(n int) *interp.Slot { return f.at.Slot(f.Method.Layout.Local(n)) }

// Operand points at slot n of the operand stack, counted from the bottom.
func (f Frame) Operand(n int) *interp.Slot { return f.at.Slot(f.Method.Layout.Operand(n)) }

// Locals lists the local variables by slot.
func (f Frame) Locals() []Value {
	kinds, _ := f.Method.KindsAt(f.Index)
	values := make([]Value, len(kinds))
	for i, kind := range kinds {
		values[i] = Value{kind, *f.Local(i)}
	}
	return values
}

// Operands lists the operand stack by slot, bottom first. Arguments that a callee has taken are not
// on it any more.
func (f Frame) Operands() []Value {
	_, kinds := f.Method.KindsAt(f.Index)
	var values []Value
	for i, kind := range kinds {
		if !f.owns(f.Method.Layout.Operand(i)) {
			break
		}
		values = append(values, Value{kind, *f.Operand(i)})
	}
	return values
}

func (f Frame) owns(offset int32) bool { return memory.Addr(f.at).Plus(offset) > f.floor }

// ReturnValue is what a frame at a return instruction is about to return.
func (f Frame) ReturnValue() Value {
	result := classfile.ResultOf(f.Method.Descriptor)
	if result == "V" {
		return Value{}
	}
	return Value{bytecode.KindOf(result), f.Method.ReturnMode().Narrow(*f.at.Slot(f.Instr().Slot))}
}

// Deoptimize makes the frame go on in the interpreter.
func (f Frame) Deoptimize() {
	if f.callee != 0 {
		f.park()
	}
	f.at.Header().Method &^= interp.Compiled
}

// TopFrame is the thread's newest frame, if it has one.
func (t *Thread) TopFrame() (Frame, bool) {
	if t.top == 0 {
		return Frame{}, false
	}
	return t.topFrame(), true
}
