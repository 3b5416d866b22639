package bytecode

// Analyze and the verifier run a method on descriptions of values instead of values, and differ only in how
// much a description says. This file is what they share. A frame is one slice: the locals, then the operand
// stack. Frames are kept only where paths join, and at intervals in straight code; any other is replayed
// from the one before it.

import (
	"bytes"
	"fmt"
	"slices"
)

// MaxFrameSlots is the most slots that the frames kept for one method may have in all.
const MaxFrameSlots = 1 << 26

// replayLimit is the most instructions between two kept frames.
const replayLimit = 64

var errFramesTooLarge = fmt.Errorf("the method is too large to analyse: its frames need more than %d slots", MaxFrameSlots)

// slot describes a value. Its zero value is unusable, and follows a long or double.
type slot interface {
	comparable
	wide() bool
}

// shuffle applies pop, dup, swap or one of their variants to the top of a frame.
func shuffle[T any](frame []T, op Op) []T {
	var moved [4]T
	base := len(frame) - len(table[op].pops)
	copy(moved[:], frame[base:])
	frame = frame[:base]
	for _, letter := range []byte(table[op].pushes) {
		frame = append(frame, moved[letter-'a'])
	}
	return frame
}

// store pops width slots into a local, spoiling a long or double whose second half it overwrites.
func store[T slot](frame []T, index int32, width int) []T {
	if index > 0 && frame[index-1].wide() {
		var unusable T
		frame[index-1] = unusable
	}
	top := len(frame) - width
	copy(frame[index:], frame[top:])
	return frame[:top]
}

// keepCommon makes each slot of into unusable unless from agrees with it.
func keepCommon[T slot](into, from []T) (changed bool) {
	var unusable T
	for i, old := range into {
		if old != from[i] && old != unusable {
			into[i] = unusable
			changed = true
		}
	}
	return changed
}

// block is a run of instructions that is entered only at its start.
type block struct {
	start, offset int32 // the first instruction, and where its frame begins
	reached       bool
}

// partition splits the reachable code into blocks and counts the slots of their frames.
func partition(code *Code, locals int) (blocks []block, slots int, err error) {
	starts := make([]bool, len(code.Instrs))
	for i, in := range code.Instrs {
		starts[i] = starts[i] || i%replayLimit == 0
		code.Jumps(in, func(target int) { starts[target] = true })
	}
	for _, h := range code.Handlers {
		starts[h.Target] = true
	}
	for i, in := range code.Instrs {
		if starts[i] && in.Depth >= 0 {
			blocks = append(blocks, block{start: int32(i), offset: int32(slots)})
			slots += locals + int(in.Depth)
			if slots > MaxFrameSlots {
				return nil, 0, errFramesTooLarge
			}
		}
	}
	return blocks, slots, nil
}

// rules say what instructions do to one sort of description.
type rules[T slot] interface {
	// step applies an instruction to a frame.
	step(frame []T, index int) []T
	// merge widens the slots of into, before instruction index, to describe those of from as well.
	merge(into, from []T, index int) (changed bool)
	// caught describes the exception that a handler receives.
	caught(h Handler) T
	// stopped reports whether there is no point in going on.
	stopped() bool
}

// solution holds the frame at the start of each block.
type solution[T slot] struct {
	code   *Code
	locals int
	blocks []block
	slots  []T
}

// blockAt returns the block that holds a reachable instruction.
func (s *solution[T]) blockAt(index int) int {
	b, found := slices.BinarySearchFunc(s.blocks, int32(index), func(b block, i int32) int { return int(b.start - i) })
	if found {
		return b
	}
	return b - 1
}

func (s *solution[T]) entry(b int) []T {
	block := s.blocks[b]
	return s.slots[block.offset:][:s.locals+int(s.code.Instrs[block.start].Depth)]
}

// replay returns a new copy of the frame before a reachable instruction.
func (s *solution[T]) replay(r rules[T], index int) []T {
	b := s.blockAt(index)
	frame := append(make([]T, 0, s.locals+s.code.MaxStack), s.entry(b)...)
	for i := int(s.blocks[b].start); i < index; i++ {
		frame = r.step(frame, i)
	}
	return frame
}

type solver[T slot] struct {
	solution[T]
	rules        rules[T]
	pending      []byte // 1 for each block that must be run; bytes, because they are quick to search
	firstPending int
	thrown       []T // scratch: the frame that a handler receives
}

// solve applies the rules until no frame changes. The initial frame holds only locals.
func solve[T slot](code *Code, initial []T, r rules[T]) (solution[T], error) {
	blocks, slots, err := partition(code, len(initial))
	if err != nil {
		return solution[T]{}, err
	}
	s := solver[T]{solution: solution[T]{code, len(initial), blocks, make([]T, slots)}, rules: r, pending: make([]byte, len(blocks))}
	s.flowTo(0, initial)
	frame := slices.Grow(initial, code.MaxStack)
	for s.firstPending < len(blocks) {
		from := s.firstPending
		s.firstPending = len(blocks)
		for b := from; !r.stopped(); b++ {
			skipped := bytes.IndexByte(s.pending[b:], 1)
			if skipped < 0 {
				break
			}
			b += skipped
			s.pending[b] = 0
			s.run(b, append(frame[:0], s.entry(b)...))
		}
	}
	return s.solution, nil
}

func (s *solver[T]) flowTo(index int, frame []T) {
	b := s.blockAt(index)
	if block := &s.blocks[b]; !block.reached {
		block.reached = true
		copy(s.entry(b), frame)
	} else if !s.rules.merge(s.entry(b), frame, index) {
		return
	}
	s.pending[b] = 1
	s.firstPending = min(s.firstPending, b)
}

// throw passes the locals to the handlers of an instruction; unless they changed, only to those that start there.
func (s *solver[T]) throw(index int, frame []T, changed bool) {
	for _, h := range s.code.Handlers {
		if h.Covers(index) && (changed || h.Start == index) && !s.rules.stopped() {
			s.thrown = append(append(s.thrown[:0], frame[:s.locals]...), s.rules.caught(h))
			s.flowTo(h.Target, s.thrown)
		}
	}
}

func (s *solver[T]) run(b int, frame []T) {
	changed := true
	for i := int(s.blocks[b].start); ; i++ {
		in := s.code.Instrs[i]
		s.throw(i, frame, changed)
		frame = s.rules.step(frame, i)
		if s.rules.stopped() {
			return
		}
		changed = in.Op.isStore() || in.Op == New
		if in.Op == Invokespecial {
			s.throw(i, frame, true) // a constructor may throw after its object has become usable
		}
		s.code.Jumps(in, func(target int) { s.flowTo(target, frame) })
		if !in.Op.FallsThrough() {
			return
		}
		if b+1 < len(s.blocks) && int(s.blocks[b+1].start) == i+1 {
			s.flowTo(i+1, frame)
			return
		}
	}
}
