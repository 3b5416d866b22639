package graph

import (
	"math"
	"slices"

	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

func (b *builder) branchTarget() int { return b.index + int(b.instr.A)/interp.InstrBytes }

func (b *builder) control(op interp.Op) {
	switch {
	case op <= interp.IfLe:
		b.branch(ssa.Cond(op-interp.IfEq), b.operand(0), holding(constant(b, 0)))
	case op <= interp.IfCmpLe:
		b.branch(ssa.Cond(op-interp.IfCmpEq), b.operand(0), b.operand(1))
	case op == interp.Goto:
		b.jump(b.branchTarget())
	default:
		b.choose(b.operand(0).value)
	}
}

// Frequencies are kept away from zero and infinity, so that they can be divided.
const leastFrequency, greatestFrequency = 1e-9, 1e12

// fork ends the current block, and returns a path into each of its successors.
func (b *builder) fork(control ssa.Control, probabilities ...float32) []arrival {
	from := b.suspend()
	from.block.Control = control
	from.block.Pos = b.pos
	paths := make([]arrival, len(probabilities))
	for i, probability := range probabilities {
		paths[i].state = from.state
		if i > 0 {
			paths[i].state = from.clone()
		}
		paths[i].frequency = max(from.frequency*probability, leastFrequency)
		paths[i].block = b.newBlock(paths[i].frequency)
		ssa.Connect(from.block, paths[i].block)
	}
	return paths
}

// split goes on where a test holds, and returns the path where it does not.
func (b *builder) split(test ssa.Test, x, y *ssa.Value, probability float32) (otherwise arrival) {
	paths := b.fork(ssa.Control{Ending: ssa.Branch, Test: test, Args: []*ssa.Value{x, y}}, probability, 1-probability)
	paths[0].assume(test.Cond, x, y)
	paths[1].assume(test.Cond.Not(), x, y)
	b.resume(paths[0])
	return paths[1]
}

func (b *builder) branch(cond ssa.Cond, left, right slot) {
	test, x, y := ssa.Test{Cond: cond}, left.value, right.value
	zero, target, next := constant(b, 0), b.branchTarget(), b.index+1
	holds, settled := false, false
	switch {
	case target == next:
		settled = true
	case y == zero && left.nonNull:
		holds, settled = cond == ssa.NotEqual, true
	case y == zero && x.Op == ssa.Compare:
		test.IfNaN, _ = ssa.Decide(cond, constant(b, int(x.Aux)), zero)
		x, y = x.Args[0], x.Args[1]
	}
	if x.Op == ssa.Const && !x.Type.IsFloat() {
		x, y = y, x
		test.Cond = cond.Swapped()
	}
	if !settled {
		holds, settled = b.decide(test.Cond, x, y)
	}
	if settled {
		if holds {
			b.jump(target)
		}
		return
	}
	op := b.bytecode().Op
	follow := func(known ssa.Cond, to int) {
		if known == ssa.NotEqual && (op == bytecode.Ifnull || op == bytecode.Ifnonnull) {
			b.refine(&left, func(f *facts) { f.nonNull = true })
		}
		b.jump(to)
	}
	if b.span.probabilityOf(target) < b.span.probabilityOf(next) {
		target, next = next, target
		test = test.Not()
	}
	if b.span.probabilityOf(next) == 0 {
		b.cut(b.slotsAt(next))
		b.emit(ssa.Operation{Op: ssa.Guard, Test: test}, x, y).Exit = b.exitAlong(next)
		b.assume(test.Cond, x, y)
		follow(test.Cond, target)
		return
	}
	otherwise := b.split(test, x, y, b.span.probabilityOf(target))
	follow(test.Cond, target)
	b.resume(otherwise)
	follow(test.Cond.Not(), next)
}

func (b *builder) choose(key *ssa.Value) {
	table := &b.scope.method.Decoded().Switches[b.bytecode().A]
	if key.Op == ssa.Const {
		b.jump(table.Target(int32(key.Aux)))
		return
	}
	control := ssa.Control{Ending: ssa.Switch, Args: []*ssa.Value{key}, Keys: table.Keys}
	targets, probabilities := []int{table.Default}, []float32{b.span.probabilityOf(table.Default)}
	for _, target := range table.Targets {
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
			probabilities = append(probabilities, b.span.probabilityOf(target))
		}
		control.Cases = append(control.Cases, slices.Index(targets, target))
	}
	for i, path := range b.fork(control, probabilities...) {
		b.resume(path)
		b.jump(targets[i])
	}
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
		result = holding(b.narrow(result.value, ssa.Width(mode-interp.NarrowByte)))
	}
	if b.scope.caller != nil {
		first := b.scope.method.Record().ArgBytes
		b.put(first, result)
		b.cut(b.number(first) + 1)
		b.block.Pos = b.pos
		b.scope.returns = append(b.scope.returns, b.suspend())
		return
	}
	b.block.Control = ssa.Control{Ending: ssa.Return, Pos: b.pos}
	if result.value != nil {
		b.block.Args = []*ssa.Value{result.value}
	}
	b.suspend()
}

// narrow cuts an int down to a width, unless it is known to fit.
func (b *builder) narrow(v *ssa.Value, width ssa.Width) *ssa.Value {
	isMasked := v.Op == ssa.And && v.Args[1].Op == ssa.Const && v.Args[1].Aux&^math.MaxUint8 == 0
	if (v.Op == ssa.Load || v.Op == ssa.Narrow) && v.Width == width || isMasked && width != ssa.Byte {
		return v
	}
	return b.compute(ssa.Operation{Op: ssa.Narrow, Type: ssa.Int, Width: width}, v, nil)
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
