// Package profile is what one-pass code records about a method as it runs: how often each branch
// goes each way, which classes each call and cast meets, and how far the method is from being
// optimised. The counters lie in the machine's space, where machine code adds to them.
//
// The optimiser treats all of this as guesses, so a counter may wrap around or miss an event.
//
// It is not offered as API.
package profile

import (
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/memory"
)

// Target is the record of an instruction that a backward jump or a switch leads to.
type Target struct {
	Countdown int32  // of backward jumps, until the loop is optimised
	Arrivals  uint32 // counted only if a switch leads here
}

// Branch is the record of a conditional branch.
type Branch struct{ Executed, NotTaken uint32 }

// Row counts one class.
type Row struct {
	Class memory.Offset
	Count uint32
}

// Rows is how many classes an instruction tells apart.
const Rows = 4

// Classes is the record of an instruction that depends on the class of its first operand.
type Classes struct {
	Rows          [Rows]Row // in the order in which they came
	Nulls, Others uint32    // Others has the place of the Count of one more Row
}

// Where machine code finds the fields of the records.
const (
	CountdownOffset, ArrivalsOffset = 0, 4
	ExecutedOffset, NotTakenOffset  = 0, 4
	ClassOffset, CountOffset        = 0, 4
	RowBytes                        = 8
	NullsOffset                     = Rows * RowBytes
)

// Guess is a kind of speculation that the optimiser can give up for one instruction.
type Guess uint8

// The guesses.
const (
	UsualCase  Guess = iota // that a call's target, or another operand, is what it has been
	Unreached               // that a branch never goes a way that it has not gone yet
	Invariants              // that the checks of a loop which cannot change pass before it starts
	Ranges                  // that all the indexes of a counted loop are in bounds
)

type failure struct {
	index int
	guess Guess
}

// Method is the profile of one method. A nil one knows nothing.
type Method struct {
	space *memory.Space
	// Entry is the place of the Target whose Countdown counts calls.
	Entry  memory.Offset
	places []places `snapshot:"shallow"` // by instruction
	failed map[failure]bool
}

type places struct {
	target, site memory.Offset
	inSwitch     bool
}

// New makes an empty profile, in which every countdown starts at the given count. Its records last
// as long as the method's class.
func New(space *memory.Space, m *vm.Method, countdown int32) *Method {
	code := m.Decoded()
	p := &Method{space: space, places: make([]places, len(code.Instrs))}
	size := memory.SizeOf[Target]() // that of the entry comes first
	reserve := func(bytes int) memory.Offset {
		size += bytes
		return memory.Offset(size - bytes)
	}
	for index, in := range code.Instrs {
		switch in.Op {
		case bytecode.Invokevirtual, bytecode.Invokeinterface, bytecode.Checkcast, bytecode.Instanceof, bytecode.Aastore:
			p.places[index].site = reserve(memory.SizeOf[Classes]())
		case bytecode.Invokestatic:
			if callee := m.File.Pool.Member(in.Index()); callee.Name == "arraycopy" && callee.Class == "java/lang/System" {
				p.places[index].site = reserve(memory.SizeOf[Classes]())
			}
		default:
			if in.Op.IsBranch() && in.Op.FallsThrough() {
				p.places[index].site = reserve(memory.SizeOf[Branch]())
			}
		}
		code.Jumps(in, func(target int) {
			to := &p.places[target]
			to.inSwitch = to.inSwitch || in.Op.IsSwitch()
			if to.target == 0 && (target <= index || to.inSwitch) {
				to.target = reserve(memory.SizeOf[Target]())
			}
		})
	}
	p.Entry = m.Class.NewRecord(size)
	*p.Calls() = countdown
	for index := range p.places {
		at := &p.places[index]
		if at.site != 0 {
			at.site += p.Entry
		}
		if at.target != 0 {
			at.target += p.Entry
			p.Target(index).Countdown = countdown
		}
	}
	return p
}

func record[T any](p *Method, place memory.Offset) *T {
	if place == 0 {
		return nil
	}
	return memory.At[T](p.space.Addr(place))
}

// TargetPlace is where an instruction's Target lies, or zero.
func (p *Method) TargetPlace(index int) memory.Offset { return p.places[index].target }

// SitePlace is where an instruction's Branch or Classes lies, or zero.
func (p *Method) SitePlace(index int) memory.Offset { return p.places[index].site }

// CountsArrivals reports whether a switch leads to an instruction.
func (p *Method) CountsArrivals(index int) bool { return p.places[index].inSwitch }

// Calls is the countdown of calls, until the method is optimised.
func (p *Method) Calls() *int32 { return &record[Target](p, p.Entry).Countdown }

// Target is the record of an instruction that is jumped to, or nil.
func (p *Method) Target(index int) *Target {
	if p == nil || index < 0 {
		return nil
	}
	return record[Target](p, p.places[index].target)
}

// Arrivals is how often an instruction that a switch leads to has run.
func (p *Method) Arrivals(index int) uint32 {
	if p == nil {
		return 0
	}
	return p.Target(index).Arrivals
}

// Branch is the record of an instruction that must be a conditional branch.
func (p *Method) Branch(index int) *Branch {
	if p == nil {
		return &Branch{}
	}
	return record[Branch](p, p.places[index].site)
}

// Classes is the record of an instruction that must not be a branch. It is empty if none is kept.
func (p *Method) Classes(index int) *Classes {
	if p == nil || p.places[index].site == 0 {
		return &Classes{}
	}
	return record[Classes](p, p.places[index].site)
}

// Fail notes that a guess about an instruction has proved wrong too often.
func (p *Method) Fail(index int, guess Guess) {
	if p.failed == nil {
		p.failed = map[failure]bool{}
	}
	p.failed[failure{index, guess}] = true
}

// HasFailed reports whether Fail has been called for a guess.
func (p *Method) HasFailed(index int, guess Guess) bool {
	return p != nil && p.failed[failure{index, guess}]
}

// Taken is how often the branch has been taken.
func (b *Branch) Taken() uint32 { return b.Executed - min(b.NotTaken, b.Executed) }

// Total is how many objects have been counted.
func (c *Classes) Total() float32 {
	total := float32(c.Others)
	for _, row := range c.Rows {
		total += float32(row.Count)
	}
	return total
}

// Only is the class of all the objects so far, or zero.
func (c *Classes) Only() memory.Offset {
	if c.Rows[1].Class != 0 {
		return 0
	}
	return c.Rows[0].Class
}

// Add counts a class some times. Machine code does the same in masm.Stubs.CountClass.
func (c *Classes) Add(class memory.Offset, times uint32) {
	for i := range c.Rows {
		if row := &c.Rows[i]; row.Class == class || row.Class == 0 {
			row.Class = class
			row.Count += times
			return
		}
	}
	c.Others += times
}
