package interp

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// A rig runs hand-made instructions in one frame, with no classes loaded.
type rig struct {
	*Context
	space  *memory.Space
	heap   *heap.Heap
	frame  Frame
	start  memory.Offset
	method memory.Offset
}

// The frame has four locals and an operand stack.
var layout = Layout{ArgSlots: 2, MaxLocals: 4, MaxStack: 6}

func newRig(t *testing.T) *rig {
	space, err := memory.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := space.Close(); err != nil {
			t.Error(err)
		}
	})
	const stackBytes = 4096
	stack := space.Stacks.Allocate(stackBytes)
	r := &rig{space: space, heap: heap.New(space, heap.Config{Size: 1 << 20}), frame: Frame(stack + stackBytes - 64)}
	r.Context = memory.At[Context](space.Addr(memory.ContextStart))
	r.StackLimit = stack
	r.Ticks = 1000
	return r
}

// define makes a method of some instructions, whose branches it gives their B.
func (r *rig) define(code ...Instr) memory.Offset {
	method, start := r.space.NewRecord(memory.SizeOf[Method]()), r.space.NewRecord(len(code)*InstrBytes)
	*memory.At[Method](r.space.Addr(method)) = Method{Start: start, Budget: 500, ArgBytes: 2 * SlotBytes, FrameBytes: layout.FrameBytes()}
	for i, in := range code {
		if in.Real == Resolve {
			in.Real = in.Op
		}
		if in.Op >= IfEq && in.Op <= Goto {
			in.B = int32(method)
		}
		memory.Slice[Instr](r.space.Addr(start), len(code))[i] = in
	}
	return method
}

// load puts the frame before some instructions. The one after them is left to Go.
func (r *rig) load(code ...Instr) {
	r.method = r.define(append(code, Instr{Op: Throw})...)
	r.start = memory.At[Method](r.space.Addr(r.method)).Start
	*r.frame.Header() = Header{PC: r.start, Method: r.method}
}

func (r *rig) index() int          { return int(r.frame.Header().PC-r.start) / InstrBytes }
func (r *rig) operand(n int) *Slot { return r.frame.Slot(layout.Operand(n)) }
func (r *rig) local(n int) *Slot   { return r.frame.Slot(layout.Local(n)) }
func (r *rig) run() Exit           { return Run(r.space.Base, r.frame) }
func onOperands(op Op) Instr       { return Instr{Op: op, Slot: layout.Operand(0)} }
func push(operand, local int) Instr {
	return Instr{Op: Move, Slot: layout.Operand(operand), A: layout.Local(local)}
}
func increment(local int, by int32) Instr { return Instr{Op: Inc, Slot: layout.Local(local), A: by} }

func TestIntArithmeticIsJavas(t *testing.T) {
	r := newRig(t)
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.OneOf(rapid.Int32(), rapid.Just[int32](math.MinInt32)).Draw(t, "x")
		y := rapid.Int32().Filter(func(y int32) bool { return y != 0 }).Draw(t, "y")
		for op, want := range map[Op]int32{
			AddInt: x + y, SubInt: x - y, MulInt: x * y, DivInt: x / y, RemInt: x % y, XorInt: x ^ y,
			ShlInt: x << (y & 31), ShrInt: x >> (y & 31), UshrInt: int32(uint32(x) >> (y & 31)),
		} {
			r.load(onOperands(op))
			// The upper half of an int's slot means nothing.
			*r.operand(0) = IntSlot(x) | 0xBAD<<32
			*r.operand(1) = IntSlot(y) | 0xBAD<<32
			r.run()
			if r.index() != 1 || r.operand(0).Int() != want {
				t.Fatalf("operation %d of %d and %d gives %d at instruction %d, want %d", op, x, y, r.operand(0).Int(), r.index(), want)
			}
		}
	})
}

func TestConversionsSaturate(t *testing.T) {
	r := newRig(t)
	for from, want := range map[float64]int32{math.NaN(): 0, math.Inf(1): math.MaxInt32, -1e30: math.MinInt32, -2.9: -2} {
		r.load(onOperands(DoubleToInt))
		*r.operand(0) = DoubleSlot(from)
		r.run()
		if got := r.operand(0).Int(); got != want {
			t.Errorf("(int) %v is %d, want %d", from, got, want)
		}
	}
}

func TestWhatMightThrowIsLeftToGoNotBegun(t *testing.T) {
	r := newRig(t)
	ints := r.space.NewRecord(memory.SizeOf[Class]())
	memory.At[Class](r.space.Addr(ints)).Shape = heap.Shape{Form: heap.PrimitiveArray, ElementShift: 2}
	array := Slot(r.heap.NewArray(ints, 3))
	for name, c := range map[string]struct {
		op            Op
		first, second Slot
		index         int // at which the interpreter stops
	}{
		"a division by zero":  {DivInt, 7, 0, 0},
		"a null array":        {Load32, 0, 0, 0},
		"an index too large":  {Load32, array, 3, 0},
		"a negative index":    {Store32, array, IntSlot(-1), 0},
		"a field of null":     {Get32, 0, 0, 0},
		"the last element":    {Load32, array, 2, 1},
		"a division by seven": {DivInt, 0, 7, 1},
	} {
		r.load(onOperands(c.op))
		*r.operand(0) = c.first
		*r.operand(1) = c.second
		exit := r.run()
		if exit != Slow || r.index() != c.index || c.index == 0 && *r.operand(0) != c.first {
			t.Errorf("%s: exit %d at instruction %d, with %d as its first operand", name, exit, r.index(), *r.operand(0))
		}
	}
}

func TestALoopEndsAtItsHeadWhenTicksOrBudgetRunOut(t *testing.T) {
	r := newRig(t)
	for ticks, rounds := range map[int64]int32{0: 1, 9: 10, 10_000: 501} {
		r.load(Instr{Op: Nop}, increment(2, 1), Instr{Op: Goto, A: -InstrBytes})
		r.Ticks = ticks
		*r.local(2) = 0
		exit := r.run()
		if exit != Ticked || r.index() != 1 || r.local(2).Int() != rounds || r.Ticks != ticks-int64(rounds) {
			t.Errorf("with %d ticks: exit %d at instruction %d after %d rounds, with %d left", ticks, exit, r.index(), r.local(2).Int(), r.Ticks)
		}
	}
}

func TestRunStopsAtAProbeAndStepGoesThroughIt(t *testing.T) {
	r := newRig(t)
	probed := increment(2, 10)
	probed.Op, probed.Real = Probe, Inc
	r.load(increment(2, 1), probed, increment(2, 100))
	if exit := r.run(); exit != Probed || r.index() != 1 || r.local(2).Int() != 1 {
		t.Fatalf("exit %d at instruction %d with %d", exit, r.index(), r.local(2).Int())
	}
	if exit := Step(r.space.Base, r.frame); exit != Stepped || r.index() != 2 || r.local(2).Int() != 11 {
		t.Fatalf("the step's exit is %d at instruction %d with %d", exit, r.index(), r.local(2).Int())
	}
}

func TestACallCostsATickAndTakesItsArgumentsInPlace(t *testing.T) {
	r := newRig(t)
	difference := r.define(push(0, 0), push(1, 1), onOperands(SubInt), Instr{Op: Return, Slot: layout.Operand(0), A: 2 * SlotBytes})
	call := func() Exit {
		r.load(Instr{Op: InvokeDirect, Slot: layout.Operand(0), A: int32(difference)})
		*r.operand(0) = 50
		*r.operand(1) = 8
		return r.run()
	}
	if exit := call(); exit != Slow || r.index() != 1 || r.operand(0).Int() != 42 || r.Ticks != 999 {
		t.Errorf("exit %d at instruction %d with %d, and %d ticks left", exit, r.index(), r.operand(0).Int(), r.Ticks)
	}
	r.StackLimit = memory.Addr(r.frame).Plus(-layout.FrameBytes())
	if exit := call(); exit != Calling || r.Callee != difference || r.Ticks != 999 || r.Context.Frame.Slot(layout.Local(0)).Int() != 50 {
		t.Errorf("with no room on the stack: exit %d for method %d, and %d ticks left", exit, r.Callee, r.Ticks)
	}
}

func TestALockWordCountsReentriesUpToItsLimit(t *testing.T) {
	const owner, other LockWord = 1 << OwnerShift, 2 << OwnerShift
	var word LockWord
	entries := 0
	for word.TryLock(owner) {
		entries++
	}
	if entries != int(MaxReentry)+1 || word.TryLock(other) || word.TryUnlock(other) {
		t.Fatalf("after %d entries the word is %#x", entries, word)
	}
	for word.TryUnlock(owner) {
		entries--
	}
	if entries != 0 || !word.TryLock(other) {
		t.Errorf("%d entries are left, and the word is %#x", entries, word)
	}
}
