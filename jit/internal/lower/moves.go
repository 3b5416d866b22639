package lower

import (
	"encoding/binary"
	"slices"

	"example.com/vmdbg/jit/internal/amd64"
	"example.com/vmdbg/jit/internal/codecache"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/interp"
)

// An Int in a general register always has its upper half clear, so that it can be an index.

func sizeOf(v *ssa.Value) amd64.Size {
	if v.Type == ssa.Long || v.Type == ssa.Double {
		return qword
	}
	return dword
}

// locate is where the code of the current block finds a value, or puts one that it defines.
func (e *emitter) locate(v *ssa.Value) codecache.Location { return e.locateIn(v, e.current) }

func (e *emitter) locateIn(v *ssa.Value, b *ssa.Block) codecache.Location {
	switch {
	case v.Op == ssa.Const:
		return codecache.Unplaced
	case v.IsInRegister(b):
		return codecache.Location(v.Home.Register)
	}
	return e.slotOf(v)
}

func (e *emitter) locateAtExit(v *ssa.Value) codecache.Location {
	if v.Home.HasSlot {
		return e.slotOf(v)
	}
	return e.locate(v)
}

func (e *emitter) slotOf(v *ssa.Value) codecache.Location {
	if v.Home.InFrame {
		return codecache.SpillAt(int32(v.Aux))
	}
	return codecache.SpillAt(-e.graph.FrameBytes - (v.Home.Slot+1)*interp.SlotBytes)
}

func isSplit(v *ssa.Value) bool { return v.Home.HasRegister && v.Home.HasSlot && !v.Home.InFrame }

// storeIfSplit comes right after a value has been defined.
func (e *emitter) storeIfSplit(v *ssa.Value) {
	if isSplit(v) {
		e.transfer(sizeOf(v), e.slotOf(v), codecache.Location(v.Home.Register))
	}
}

// transfer copies bits between any two locations. It may use RCX.
func (e *emitter) transfer(size amd64.Size, to, from codecache.Location) {
	dst, src := amd64.Reg(to), amd64.Reg(from)
	switch {
	case to == from:
	case to.IsSpill() && from.IsSpill():
		e.Load(size, rcx, from.Operand())
		e.Store(size, to.Operand(), rcx)
	case to.IsSpill() && from.IsVector():
		e.StoreFloat(size, to.Operand(), src)
	case to.IsSpill():
		e.Store(size, to.Operand(), src)
	case to.IsVector() && from.IsSpill():
		e.Float(amd64.LoadFloat, size, dst, from.Operand())
	case to.IsVector() && from.IsVector():
		e.LoadVector(dst, from.Operand())
	case to.IsVector():
		e.ToVector(size, dst, src)
	case from.IsVector():
		e.FromVector(size, dst, src)
	default:
		e.Load(size, dst, from.Operand())
	}
}

// move puts a value in a location. It leaves the flags alone, and may use RCX.
func (e *emitter) move(to codecache.Location, v *ssa.Value) {
	if v.Op != ssa.Const {
		e.transfer(sizeOf(v), to, e.locate(v))
		return
	}
	if to.IsVector() && !e.ForStepper {
		e.Float(amd64.LoadFloat, sizeOf(v), amd64.Reg(to), e.inData(v))
		return
	}
	bits := v.Aux
	if sizeOf(v) == dword {
		bits = int64(uint32(bits))
	}
	if to.IsSpill() || to.IsVector() {
		e.LoadImm(rcx, bits)
		e.transfer(sizeOf(v), to, codecache.Location(rcx))
	} else {
		e.LoadImm(amd64.Reg(to), bits)
	}
}

func (e *emitter) isInRegister(v *ssa.Value) bool {
	return v.Op != ssa.Const && v.IsInRegister(e.current)
}

// inRegister returns the register that has a value: its own, or else scratch.
func (e *emitter) inRegister(v *ssa.Value, scratch amd64.Reg) amd64.Reg {
	if e.isInRegister(v) {
		return amd64.Reg(v.Home.Register)
	}
	e.move(codecache.Location(scratch), v)
	return scratch
}

// source is a value as an operand. Only a constant needs scratch.
func (e *emitter) source(v *ssa.Value, scratch amd64.Reg) amd64.Operand {
	if l := e.locate(v); l != codecache.Unplaced {
		return l.Operand()
	}
	if scratch.IsVector() && !e.ForStepper {
		return e.inData(v)
	}
	return amd64.Direct(e.inRegister(v, scratch))
}

// inData is a constant in the data section.
func (e *emitter) inData(v *ssa.Value) amd64.Operand {
	if e.constants[v.Aux] == 0 {
		e.Switch(amd64.Data)
		e.constants[v.Aux] = e.Here()
		e.Copy(binary.LittleEndian.AppendUint64(nil, uint64(v.Aux)))
		e.Switch(amd64.Hot)
	}
	return amd64.AtLabel(e.constants[v.Aux])
}

func immediate(v *ssa.Value) (int32, bool) {
	return int32(v.Aux), v.Op == ssa.Const && !v.Type.IsFloat() && v.Aux == int64(int32(v.Aux))
}

// target is the register in which to work v out: its own, unless it is spilled or keep lives there.
func (e *emitter) target(v, keep *ssa.Value) amd64.Reg {
	l := e.locate(v)
	switch {
	case !l.IsSpill() && (keep == nil || e.locate(keep) != l || keep == v.Args[0] && v.Op != ssa.Select):
		return amd64.Reg(l)
	case v.Type.IsFloat():
		return amd64.X0
	}
	return rax
}

// settle takes v from where it was worked out to its home.
func (e *emitter) settle(v *ssa.Value, r amd64.Reg) {
	e.transfer(sizeOf(v), e.locate(v), codecache.Location(r))
}

type phiMove struct {
	to, from codecache.Location
	value    *ssa.Value
}

// phiMoves lists what the jump at the end of a block must copy.
func (e *emitter) phiMoves(b *ssa.Block) (moves []phiMove) {
	succ := b.Succs[0]
	for _, phi := range succ.Phis {
		arg := phi.Args[slices.Index(succ.Preds, b)]
		if to, from := e.locateIn(phi, succ), e.locateIn(arg, b); to != from {
			moves = append(moves, phiMove{to, from, arg})
		}
	}
	return moves
}

// moveAll makes the moves as if at once. A cycle is broken by way of RAX.
func (e *emitter) moveAll(moves []phiMove) {
	for len(moves) > 0 {
		i := slices.IndexFunc(moves, func(m phiMove) bool {
			return !slices.ContainsFunc(moves, func(other phiMove) bool { return other.from == m.to })
		})
		if i < 0 {
			blocked := moves[0].to
			for j := range moves {
				if moves[j].from == blocked {
					e.transfer(sizeOf(moves[j].value), codecache.Location(rax), blocked)
					moves[j].from = codecache.Location(rax)
				}
			}
			continue
		}
		if m := moves[i]; m.from == codecache.Unplaced {
			e.move(m.to, m.value)
		} else {
			e.transfer(sizeOf(m.value), m.to, m.from)
		}
		moves = slices.Delete(moves, i, i+1)
	}
}
