package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// The limits of inlining. A size counts the instructions that have been reached. A frequency is how
// often a call is made for each entry into the code. Glue is what java.lang.invoke generates or marks.
const (
	trivialSize = 12
	warmSize    = 40
	hotSize     = 150
	inLoopSize  = 250
	glueSize    = 400

	warmFrequency   = 0.01
	hotFrequency    = 0.15
	inLoopFrequency = 2
	// hottestFrequency is the most that the outermost method's own code counts as. Beside a loop that
	// runs longer, all else counts as that much less.
	hottestFrequency = 30

	totalSize = 1000 // and twice that for calls in loops, and thrice for glue and for small methods that are worth most
	// largeCodeSize is that of optimised code which is better called than compiled once more.
	largeCodeSize = 450
	deepest       = 12
	recursions    = 1
)

func (b *builder) refuse(m *vm.Method, why string) {
	if refusal := (Refusal{m, why}); !slices.Contains(b.Refusals, refusal) {
		b.Refusals = append(b.Refusals, refusal)
	}
}

func (b *builder) mayInline(m *vm.Method) bool {
	why := b.whyNotInline(m, b.frequency)
	if why != "" {
		b.refuse(m, why)
	}
	return why == ""
}

func (b *builder) reachedSize(m *vm.Method) int {
	if b.sizes[m] == 0 {
		b.sizes[m] = len(m.Decoded().Instrs)
		if b.sizes[m] <= longestMethod {
			b.sizes[m] = b.newOutline(m, 0, 0).size
		}
	}
	return b.sizes[m]
}

func isGlue(m *vm.Method) bool {
	return m.Hidden || m.File.HasAnnotation(m.Annotations, "Ljdk/internal/vm/annotation/ForceInline;")
}

// whyNotInline is empty if a call of the current instruction, made with some frequency, is to be inlined.
func (b *builder) whyNotInline(m *vm.Method, frequency float32) string {
	switch {
	case m.Code == nil:
		return "it is native"
	case !m.HasRun():
		return "it has never run"
	case m.IsObserved() && !m.IsOnlyLogged():
		return "it is being traced"
	}
	frequency /= b.frequencyUnit
	size, largest, depth, total := b.reachedSize(m), warmSize, deepest, totalSize
	switch {
	case isGlue(m):
		largest, depth, total = glueSize, DeepestInlining, 3*totalSize
	case size <= trivialSize:
		total = 3 * totalSize
	case !m.IsCompiled() || frequency < warmFrequency:
		return "it is not hot"
	case b.History.OptimizedSize(m) > largeCodeSize && !b.passesKnownObject():
		return "its own code is large"
	case frequency >= inLoopFrequency && size <= warmSize:
		total = 3 * totalSize
	case frequency >= inLoopFrequency:
		largest, total = inLoopSize, 2*totalSize
	case frequency >= hotFrequency:
		largest = hotSize
	}
	repeats := 0
	for p := b.Positions[b.pos]; p != nil; p = p.Caller {
		if p.Method == m {
			repeats++
		}
	}
	switch {
	case size > largest:
		return "it is too large"
	case repeats > recursions && !m.Hidden: // one lambda form serves many handles
		return "it is recursive"
	case b.scope.level >= DeepestInlining || b.scope.plainLevel >= depth || m.Record().FrameBytes-b.offsetOf(len(b.slots)+1) > MaxFrameBytes:
		return "it is nested too deeply"
	case b.Bytecodes+size > total:
		return "its caller has grown too large"
	}
	return ""
}

// passesKnownObject reports whether the current call has an argument such as a lambda, whose class
// the callee's own code cannot know.
func (b *builder) passesKnownObject() bool {
	return slices.ContainsFunc(b.slots[min(b.number(b.instr.Slot), len(b.slots)):], func(s slot) bool { return s.class != nil && s.class.Hidden })
}

func (b *builder) depend(m *vm.Method) {
	if !slices.Contains(b.Inlined, m) {
		b.Inlined = append(b.Inlined, m)
	}
}

// checkLogRoom leaves the call that would fill the log to Go, which empties it.
func (b *builder) checkLogRoom() {
	load := func(offset int32) *ssa.Value {
		return b.emit(loadOf(ssa.Long, ssa.InSpace, ssa.Word64, offset, ssa.AnyAlias))
	}
	next := b.binary(ssa.Add, load(interp.LogTopOffset), b.Constant(ssa.Long, int64(memory.SizeOf[interp.LogEntry]())))
	b.guard(ssa.NotEqual, next, load(interp.LogEndOffset), Rare)
}

// inline ends the current path, and returns those that come back from the method.
func (b *builder) inline(m *vm.Method, frame int32) []arrival {
	b.depend(m)
	if m.IsObserved() {
		receiver := constant(b, 0)
		if !m.IsStatic() {
			receiver = b.load(b.number(frame - b.scope.base + m.Record().ArgBytes)).value
		}
		b.emit(ssa.Operation{Op: ssa.Log, Aux: int64(frame)}, constant(b, m.Offset|interp.LoggedInline), receiver)
	}
	inner := &scope{
		method: m, base: frame, caller: b.Positions[b.pos], level: b.scope.level + 1,
		key: b.scope.key.inner(inlinedCall{b.index, m}),
	}
	inner.plainLevel = b.scope.plainLevel
	if !isGlue(m) {
		inner.plainLevel++
	}
	b.parse(inner, m.FirstIndex())
	return inner.returns
}
