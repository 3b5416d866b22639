package graph

import (
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

func (b *builder) control(op interp.Op) {
	target := b.index + int(b.instr.A)/interp.InstrBytes
	switch {
	case op <= interp.IfLe:
		b.branch(ssa.Cond(op-interp.IfEq), b.operand(0), holding(constant(b, 0)), target)
	case op <= interp.IfCmpLe:
		b.branch(ssa.Cond(op-interp.IfCmpEq), b.operand(0), b.operand(1), target)
	case op == interp.Goto:
		b.jump(target, true)
	default:
		b.choose(b.operand(0).value)
	}
}

// fork ends the current block, and calls each for a path into every one of its successors.
func (b *builder) fork(ending ssa.Ending, count int, args []*ssa.Value, each func(i int)) {
	from := b.suspend()
	from.block.Ending = ending
	from.block.Args = args
	from.block.Pos = b.pos
	for i := range count {
		b.block = b.newBlock()
		b.state = from.state
		if i < count-1 {
			b.state = from.clone()
		}
		ssa.Connect(from.block, b.block)
		each(i)
	}
}

func (b *builder) branch(cond ssa.Cond, left, right slot, target int) {
	x, y, ifNaN := left.value, right.value, false
	zero := constant(b, 0)
	holds, settled := false, false
	switch {
	case y == zero && left.nonNull:
		holds, settled = cond == ssa.NotEqual, true
	case y == zero && x.Op == ssa.Compare && b.stillHas(x):
		ifNaN, _ = ssa.Decide(cond, constant(b, int(x.Aux)), zero)
		x, y = x.Args[0], x.Args[1]
	}
	if !settled {
		holds, settled = b.decide(cond, x, y)
	}
	if settled {
		if holds {
			b.jump(target, true)
		}
		return
	}
	b.block.Cond = cond
	b.block.IfNaN = ifNaN
	b.fork(ssa.Branch, 2, []*ssa.Value{x, y}, func(i int) {
		taken, known := i == 0, cond
		if !taken {
			known = cond.Not()
		}
		if !x.Type.IsFloat() {
			b.remember(expression{Operation: relation(known), x: x, y: y})
		}
		if op := b.bytecode().Op; known == ssa.NotEqual && (op == bytecode.Ifnull || op == bytecode.Ifnonnull) {
			b.refine(&left, func(f *facts) { f.nonNull = true })
		}
		if taken {
			b.jump(target, true)
		} else {
			b.jump(b.index+1, false)
		}
	})
}

// stillHas reports whether an expression's arguments can be used: no call has come since.
func (b *builder) stillHas(v *ssa.Value) bool {
	_, ok := b.recall(v.Operation, v.Args[0], v.Args[1])
	return ok
}

func (b *builder) choose(key *ssa.Value) {
	table := &b.scope.method.Decoded().Switches[b.bytecode().A]
	if key.Op == ssa.Const {
		b.jump(table.Target(int32(key.Aux)), true)
		return
	}
	targets := []int{table.Default}
	b.block.Keys = table.Keys
	for _, target := range table.Targets {
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
		b.block.Cases = append(b.block.Cases, slices.Index(targets, target))
	}
	b.fork(ssa.Switch, len(targets), []*ssa.Value{key}, func(i int) { b.jump(targets[i], true) })
}

func (b *builder) ret(op interp.Op) {
	var mode interp.ReturnMode
	if op == interp.ReturnSpecial {
		mode = interp.ReturnMode(b.instr.B)
	}
	if mode&interp.Unlock != 0 {
		b.checked(ssa.Operation{Op: ssa.Unlock}, Rare, b.load(b.number(lockedOffset)).value)
	}
	var result slot
	if classfile.ResultOf(b.scope.method.Descriptor) != "V" {
		result = b.operand(0)
	}
	mode &^= interp.Unlock
	if mode == interp.NarrowBool {
		result = holding(b.lowestBit(result.value))
	} else if mode != 0 {
		result = holding(b.compute(ssa.Operation{Op: ssa.Narrow, Type: ssa.Int, Width: ssa.Width(mode - interp.NarrowByte)}, result.value, nil))
	}
	if b.scope.caller != nil {
		first := b.scope.method.Record().ArgBytes
		b.put(first, result)
		b.cut(b.number(first) + 1)
		b.block.Pos = b.pos
		b.scope.returns = append(b.scope.returns, b.suspend())
		return
	}
	b.block.Ending = ssa.Return
	b.block.Pos = b.pos
	if result.value != nil {
		b.block.Args = []*ssa.Value{result.value}
	}
	b.suspend()
}

// lowestBit narrows to boolean, which what javac wrote seldom needs.
func (b *builder) lowestBit(v *ssa.Value) *ssa.Value {
	isBit := func(v *ssa.Value) bool {
		return v.Op == ssa.Const && v.Aux&^1 == 0 || v.Op == ssa.InstanceOf || v.Op == ssa.Exchange
	}
	if isBit(v) || v.Op == ssa.Phi && !v.Block.IsLoopHead && !slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return !isBit(arg) }) {
		return v
	}
	return b.compute(ssa.Operation{Op: ssa.And, Type: ssa.Int}, v, constant(b, 1))
}
