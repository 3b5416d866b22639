package codecache

import (
	"encoding/binary"

	"example.com/vmdbg/jit/graph"
	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/masm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Location is a register or, below zero, a slot of the frame.
type Location int32

// spillBias takes the offset of any argument below zero.
const spillBias = 1 << 16

// SpillAt is the slot at an offset of the outermost frame.
func SpillAt(offset int32) Location { return Location(offset - spillBias) }

func (l Location) offset() int32 { return int32(l) + spillBias }

// Unplaced is the location of a constant.
const Unplaced Location = amd64.RegCount

// IsSpill reports whether the location is a spill slot.
func (l Location) IsSpill() bool { return l < 0 }

// Exit says how to leave optimised code at one place. It is what remains of an ssa.Exit.
type Exit struct {
	Position *graph.Position `snapshot:"shallow"`
	Saves    []Save          `snapshot:"shallow"`
	Fields   []Field         `snapshot:"shallow"`
	Refund   int32
	Cause    int32 // of an Unreached exit: the index of the branch
	Taken    int32
	Reason   graph.Reason
}

// Save is a value that an Exit writes to a frame.
type Save struct {
	Offset   int32 // in the outermost frame
	From     Location
	Constant interp.Slot // if From is Unplaced
}

// Field is a value that an Exit writes to an object, at the Offset of its Save.
type Field struct {
	Save
	Object Location
	Bytes  int32
}

// Operand is the location as part of an instruction.
func (l Location) Operand() amd64.Operand {
	if l.IsSpill() {
		return masm.InFrame(l.offset())
	}
	return amd64.Direct(amd64.Reg(l))
}

// IsVector reports whether the location is a vector register.
func (l Location) IsVector() bool { return !l.IsSpill() && amd64.Reg(l).IsVector() }

// SavedRegisters are the registers as they were at the latest exit.
func (c *Cache) SavedRegisters() *masm.RegisterFile {
	return memory.At[masm.RegisterFile](c.space.Addr(c.Stubs.Registers))
}

// ExitTaken finds the latest exit.
func (c *Cache) ExitTaken() (*Region, *Exit) {
	registers := c.SavedRegisters()
	region := c.RegionAt(memory.Addr(registers[amd64.RDX]))
	return region, &region.Optimized.Exits[uint32(registers[amd64.RAX])]
}

// Take writes the frames, and the objects that escape analysis has left unwritten, as they are at an exit. Context.Frame goes from the outermost to the innermost.
func (c *Cache) Take(exit *Exit, registers *masm.RegisterFile) interp.Exit {
	root := c.context.Frame
	read := func(from Location, constant interp.Slot) interp.Slot {
		switch {
		case from.IsSpill():
			return *root.Slot(from.offset())
		case from == Unplaced:
			return constant
		}
		return registers[from]
	}
	for _, f := range exit.Fields {
		var value [interp.SlotBytes]byte
		binary.LittleEndian.PutUint64(value[:], uint64(read(f.From, f.Constant)))
		object := c.space.Base + memory.Addr(read(f.Object, 0).Ref())<<heap.RefShift
		copy(object.Plus(f.Offset).Bytes(int(f.Bytes)), value[:]) // it is young, so no card is marked
	}
	for _, save := range exit.Saves {
		*root.Slot(save.Offset) = read(save.From, save.Constant)
	}
	for p := exit.Position; p != nil; p = p.Caller {
		header := (root + interp.Frame(p.Base)).Header()
		header.Method, header.PC = p.Method.Offset|interp.Compiled, p.Method.PC(p.Index)
		if p.Caller != nil {
			header.Return = c.Stubs.ReturnToGo
			header.Link = interp.Link(p.Caller.Base-p.Base) | interp.LinkToGo
		}
	}
	c.context.Frame += interp.Frame(exit.Position.Base)
	c.context.Ticks += int64(exit.Refund)
	switch exit.Reason {
	case graph.OutOfTicks, graph.Unreached, graph.OuterLoop, graph.HoistedCheck, graph.HoistedRange:
		return interp.Ticked
	case graph.AtSwitchPoint:
		if c.context.Ticks < 0 {
			return interp.Ticked
		}
	case graph.Probed:
		return interp.Probed
	case graph.Unresolved, graph.Mispredicted, graph.NewClass, graph.Rare:
	}
	return interp.Slow
}
