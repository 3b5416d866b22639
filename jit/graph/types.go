package graph

// Casts and type tests. Each is settled by what is known, or guessed from the profile, or else made
// of loads and comparisons, which later ones can share and loops can hoist.

import (
	"cmp"

	"example.com/vmdbg/jit/internal/profile"
	"example.com/vmdbg/jit/internal/ssa"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

func (b *builder) class(record int32) *vm.Class { return b.machine.ClassAt(memory.Offset(record)) }

// naming is an operation whose Aux is a class.
func (b *builder) naming(op ssa.Op, t ssa.Type, class *vm.Class) ssa.Operation {
	b.Classes[int64(class.Offset)] = Class{*class.Record(), hasNoSubtypes(class)}
	return ssa.Operation{Op: op, Type: t, Aux: int64(class.Offset)}
}

func hasNoSubtypes(class *vm.Class) bool {
	innermost := class.Innermost()
	return innermost.Primitive != 0 || innermost.Flags.Has(classfile.Final)
}

// instanceFacts is what is known of a reference that can be assigned to a class.
func instanceFacts(class *vm.Class) facts {
	if hasNoSubtypes(class) {
		return facts{class: class}
	}
	return facts{bound: class}
}

// isA reports whether a reference is known to be null or an instance of a class.
func (s slot) isA(class *vm.Class) bool {
	known := cmp.Or(s.class, s.bound)
	return s.value.Op == ssa.Const || class.Super == nil || known != nil && known.IsSubtypeOf(class)
}

func (b *builder) noteInstance(object *slot, class *vm.Class) {
	b.refine(object, func(f *facts) {
		if hasNoSubtypes(class) {
			f.class = class
		} else if f.bound == nil || !class.IsInterface() {
			f.bound = class
		}
	})
}

// classOf is the record of the class of an object that is not null.
func (b *builder) classOf(s slot) *ssa.Value {
	if s.class != nil {
		return constant(b, s.class.Offset)
	}
	return b.fixed(ssa.InObject, s.value, heap.ShapeOffset)
}

// seenClasses is what the current instruction has met as its first operand.
func (b *builder) seenClasses() *profile.Classes { return b.scope.profile.Classes(b.index) }

// profiledClass is the class that a profile names, or nil if there is none or it has been unloaded.
func (b *builder) profiledClass(record memory.Offset) *vm.Class {
	if record == 0 || b.machine.ClassAt(record).IsUnloaded() {
		return nil
	}
	return b.machine.ClassAt(record)
}

// mayGuessClass reports whether the instruction may leave for a class that is not in its profile.
func (b *builder) mayGuessClass() bool { return b.mayGuess() && !b.Cautious }

// guessClass makes sure that the instruction's first operand is of one class and not null.
func (b *builder) guessClass(object *slot, class *vm.Class, reason Reason) {
	b.checkNull(object, reason)
	b.guard(ssa.Equal, b.classOf(*object), constant(b, class.Offset), reason)
	b.refine(object, func(f *facts) { f.class = class })
}

// guessFromProfile makes sure of as much as the first operand of a type test has always been.
func (b *builder) guessFromProfile(object *slot, tested *vm.Class) {
	seen := b.seenClasses()
	if object.class != nil || seen.Total() < leastRuns || !b.mayGuessClass() {
		return
	}
	if seen.Nulls == 0 {
		b.checkNull(object, NewClass)
	}
	if only := b.profiledClass(seen.Only()); only != nil && object.nonNull && !hasNoSubtypes(tested) {
		b.guessClass(object, only, NewClass)
	}
}

// subtypeTest returns two values that are equal if an object that is not null is an instance of a
// class. It reports false for the few classes that need more than that.
func (b *builder) subtypeTest(object slot, class *vm.Class) (x, y *ssa.Value, ok bool) {
	record, display := constant(b, class.Offset), int32(class.Record().DisplayOffset)
	switch {
	case hasNoSubtypes(class):
		return b.classOf(object), record, true
	case display != 0:
		return b.fixed(ssa.InRecord, b.classOf(object), display), record, true
	case class.IsInterface():
		return b.lookUp(b.classOf(object), record), constant(b, interp.IsSubtype), true
	}
	return nil, nil, false
}

// lookUp searches the cache of a class, and leaves if that lacks the key.
func (b *builder) lookUp(class, key *ssa.Value) *ssa.Value {
	o := ssa.Operation{Op: ssa.Lookup, Type: ssa.Int}
	if found, ok := b.recall(o, class, key); ok {
		return found.value
	}
	v := b.checked(o, Rare, class, key)
	b.remember(o, class, key, holding(v))
	return v
}

func (b *builder) checkCast(class *vm.Class) {
	object := b.operand(0)
	if !object.isA(class) {
		b.guessFromProfile(&object, class)
		b.checkAssignable(&object, class)
	}
}

// checkAssignable leaves unless a reference is null or an instance of a class.
func (b *builder) checkAssignable(object *slot, class *vm.Class) {
	if object.isA(class) {
		return
	}
	var x, y *ssa.Value
	isSimple := false
	if object.nonNull {
		x, y, isSimple = b.subtypeTest(*object, class)
	}
	if isSimple {
		b.guard(ssa.Equal, x, y, Rare)
	} else {
		b.checked(b.naming(ssa.CheckCast, ssa.Void, class), Rare, object.value)
	}
	b.noteInstance(object, class)
}

// checkStore leaves unless a reference may be an element of an array.
func (b *builder) checkStore(array, value slot) {
	if v := value.value; v.Op == ssa.Const || v.Op == ssa.Load && v.Place == ssa.InArray && v.Args[0] == array.value {
		return
	}
	if only := b.profiledClass(b.seenClasses().Only()); array.class == nil && only != nil && b.mayGuessClass() {
		b.guessClass(&array, only, NewClass)
	}
	// Null may have been cast to any class, so on a path that is never taken this may be no array.
	if array.class != nil && array.class.IsArray() && array.class.Element.Primitive == 0 {
		b.checkAssignable(&value, array.class.Element)
	} else {
		b.checked(ssa.Operation{Op: ssa.CheckStore}, Rare, value.value, array.value)
	}
}

// instanceOf is the answer of a type test, as a value.
func (b *builder) instanceOf(object slot, class *vm.Class) *ssa.Value {
	switch {
	case object.value.Op == ssa.Const || object.class != nil && !object.isA(class):
		return constant(b, 0)
	case object.nonNull && object.isA(class):
		return constant(b, 1)
	}
	return b.checked(b.naming(ssa.InstanceOf, ssa.Int, class), Rare, object.value)
}

// testInstance is instanceof. If a branch follows, it forks, so that the paths can be threaded and
// the one on which the test holds knows the class.
func (b *builder) testInstance(class *vm.Class) {
	object := b.operand(0)
	if object.value.Op != ssa.Const && (!object.isA(class) || !object.nonNull) {
		b.guessFromProfile(&object, class)
	}
	isSimple := hasNoSubtypes(class) || class.Record().DisplayOffset != 0 || class.IsInterface()
	isSettled := object.value.Op == ssa.Const || object.class != nil && !object.isA(class) || object.nonNull && object.isA(class)
	if b.index != b.span.last || !isSimple || isSettled {
		b.result(holding(b.instanceOf(object, class)))
		return
	}
	var paths []arrival
	answer := func(path arrival, is int) {
		b.on(&path, func() { b.result(holding(constant(b, is))) })
		paths = append(paths, path)
	}
	seen := b.seenClasses()
	if !object.nonNull {
		null := b.split(ssa.Test{Cond: ssa.NotEqual}, object.value, constant(b, 0), (seen.Total()+1)/(seen.Total()+float32(seen.Nulls)+2))
		b.refine(&object, func(f *facts) { f.nonNull = true })
		rest := b.suspend()
		answer(null, 0)
		b.resume(rest)
	}
	if object.isA(class) {
		answer(b.suspend(), 1)
	} else {
		x, y, _ := b.subtypeTest(object, class)
		other := b.split(ssa.Test{Cond: ssa.Equal}, x, y, b.shareOfInstances(class))
		b.noteInstance(&object, class)
		answer(b.suspend(), 1)
		answer(other, 0)
	}
	b.goOn(paths)
}

// shareOfInstances estimates how many of the objects that the instruction meets belong to a class.
func (b *builder) shareOfInstances(class *vm.Class) float32 {
	seen := b.seenClasses()
	instances := float32(seen.Others) / 2
	for _, row := range seen.Rows {
		if met := b.profiledClass(row.Class); met != nil && met.IsSubtypeOf(class) {
			instances += float32(row.Count)
		}
	}
	return (instances + 1) / (seen.Total() + 2)
}
