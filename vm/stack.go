package vm

import (
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

const (
	firstStackSize = 2 << 10
	// stackSlack lies below the limit, for the header of a frame that is not yet checked.
	stackSlack = 256
	// A frame here is about twice one of HotSpot's compiled frames, so -Xss counts double.
	stackScale       = 2
	defaultStackSize = 1 << 20
	largestStack     = 1 << 30
)

// stack is a block that doubles as needed. Frames hold no addresses of it, so it moves by a copy.
type stack struct {
	start, end memory.Addr
	most       uint64
}

func (m *Machine) stackLimitFor(requested int64) uint64 {
	if requested <= 0 {
		requested = m.Program.StackSize
	}
	if requested <= 0 {
		requested = defaultStackSize
	}
	const least = 128 << 10
	return uint64(min(max(requested, least), largestStack) * stackScale)
}

func (s *stack) limit() memory.Addr {
	return max(s.start, s.end-memory.Addr(s.most)) + stackSlack
}

// growStack makes room for frames to reach a given height, and reports whether that is allowed.
func (t *Thread) growStack(height uint64) bool {
	s := &t.stack
	size := uint64(s.end - s.start)
	needed := height + stackSlack
	if needed > s.most {
		return false
	}
	if needed <= size {
		return true
	}
	grown := max(size, firstStackSize)
	for grown < needed {
		grown *= 2
	}
	start := t.Space.Stacks.Allocate(grown)
	if start == 0 {
		return false
	}
	t.machine.DrainLog() // its entries are addresses in the stack
	end := start + memory.Addr(grown)
	copy((end - memory.Addr(size)).Bytes(int(size)), s.start.Bytes(int(size)))
	t.Space.Stacks.Free(s.start)
	if t.top != 0 {
		t.top += interp.Frame(end - s.end)
	}
	s.start = start
	s.end = end
	if t == t.machine.current {
		t.context.StackLimit = s.limit()
	}
	return true
}

func (t *Thread) throwStackOverflow() error { return t.Throw("java/lang/StackOverflowError", "") }
