package race

import (
	"slices"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// mostReads is how many threads' reads of a variable are remembered.
const mostReads = 8

// An attempt is a plain access that is being made.
type attempt struct {
	thread *thread
	object heap.Ref
	offset offset
	write  bool
	// stack is nil until it is needed.
	stack *stack
}

// A postponedAccess is at an instruction that must first load or initialise a class.
type postponedAccess struct {
	site  code.Site
	stack *stack `snapshot:"shallow"`
}

func offsetOf(field *vm.Field) offset {
	if field.IsStatic() {
		return offset(field.Addr(heap.Null))
	}
	return offset(field.Offset)
}

func (d *Detector) accessField(t *thread, top vm.Frame, m *probedMethod, s *probedSite) {
	at := code.Of(top)
	op := at.Instr().Op
	object := heap.Null
	if op == bytecode.Getfield || op == bytecode.Putfield {
		object = operand(top, 0).Ref()
		if object == heap.Null {
			return
		}
	}
	if s.action == unknownField {
		d.identifyField(at, object, m, s)
	}
	if s.field == nil || object == heap.Null && !d.isUsable(s.field.Class, t) {
		if object == heap.Null {
			t.postponed = append(t.postponed, postponedAccess{at, d.stackOf(t)})
		}
		return
	}
	a := attempt{thread: t, object: object, offset: offsetOf(s.field), write: code.IsFieldWrite(op)}
	if s.action == volatileField {
		d.accessVolatile(a)
	} else if s.action == plainField && d.admits(t, m) {
		d.check(a)
	}
}

func (d *Detector) isUsable(class *vm.Class, t *thread) bool {
	return class.State == vm.Initialized || d.machine.Initializer(class) == t.Thread
}

// identifyField is for an instruction whose class was not known when its method was prepared.
func (d *Detector) identifyField(at code.Site, object heap.Ref, m *probedMethod, s *probedSite) {
	s.field = at.Field()
	if s.field == nil && object != heap.Null {
		for class := d.machine.ClassOf(object); class != nil && s.field == nil; class = class.Super {
			if class.Name == at.Member().Class {
				s.field = class.FindField(at.Member().Name, at.Member().Descriptor)
			}
		}
	}
	s.action = actionOn(s.field, m.method)
	if !s.isAlwaysProbed() && (s.action == noAction || m.suspended) {
		d.subscription.RemoveProbe(at.Method, at.Index)
	}
}

// finishPostponed makes up for the accesses that have been carried out by now.
func (d *Detector) finishPostponed(t *thread) {
	for len(t.postponed) > 0 {
		last := t.postponed[len(t.postponed)-1]
		at := last.site
		top, _ := t.TopFrame()
		field := at.Field()
		isDone := field != nil && at.Method.Instr(at.Index).Real != interp.Resolve && field.Class.State == vm.Initialized && code.Of(top) != at
		if !isDone && isAt(t, at) {
			return
		}
		t.postponed = t.postponed[:len(t.postponed)-1]
		if !isDone {
			continue // it has thrown
		}
		a := attempt{thread: t, offset: offsetOf(field), write: code.IsFieldWrite(at.Instr().Op), stack: last.stack}
		switch actionOn(field, at.Method) {
		case volatileField:
			d.accessVolatile(a)
		case plainField:
			d.check(a)
		default:
		}
	}
	t.postponed = nil
}

func isAt(t *thread, at code.Site) bool {
	for f := range t.Frames() {
		if code.Of(f) == at {
			return true
		}
	}
	return false
}

func (d *Detector) accessVolatile(a attempt) {
	if a.write {
		d.release(a.thread, a.object, wordOf(a.offset))
	} else {
		a.thread.acquire(d.shadows.find(a.object).find(wordOf(a.offset)))
	}
}

func (d *Detector) accessElement(t *thread, top vm.Frame, m *probedMethod) {
	if d.admits(t, m) {
		d.checkElement(t, operand(top, 0).Ref(), operand(top, 1).Int(), code.IsArrayStore(code.Of(top).Instr().Op))
	}
}

func (d *Detector) checkElement(t *thread, array heap.Ref, index int32, write bool) {
	if array == heap.Null || !d.machine.ClassOf(array).IsArray() || index < 0 || int(index) >= d.machine.Heap.Length(array) {
		return
	}
	at := heap.ElementsOffset + offset(index)<<d.machine.ClassOf(array).Record().ElementShift
	d.check(attempt{thread: t, object: array, offset: at, write: write})
}

// copyElements checks the first elements of a copy.
func (d *Detector) copyElements(t *thread, top vm.Frame, m *probedMethod) {
	const most = 16
	if !d.admits(t, m) {
		return
	}
	for i := range min(operand(top, 4).Int(), most) {
		d.checkElement(t, operand(top, 0).Ref(), operand(top, 1).Int()+i, false)
		d.checkElement(t, operand(top, 2).Ref(), operand(top, 3).Int()+i, true)
	}
}

func (d *Detector) accessByOffset(t *thread, top vm.Frame, m *probedMethod) {
	a := attempt{thread: t, object: operand(top, 1).Ref(), offset: offset(operand(top, 2).Long()), write: code.Of(top).Member().Name[0] == 'p'}
	if d.admits(t, m) && (a.object != heap.Null || d.fieldAt(heap.Null, a.offset) != nil) {
		d.check(a)
	}
}

// freeze marks what a new object's final fields lead to. A thread that gets there through those fields sees
// all that was written before, however it came by the object (JLS 17.5).
func (d *Detector) freeze(t *thread, top vm.Frame, m *probedMethod) {
	const mostObjects = 64
	if !d.admits(t, m) || t.published && t.now.time == 0 {
		return
	}
	var objects []heap.Ref
	for _, field := range top.Method.Class.Fields {
		if !field.IsStatic() && field.IsReference() && field.Flags.Has(classfile.Final) && field.Name != "this$0" && !hasAnyPrefix(field.Name, "val$") {
			objects = append(objects, field.Get(receiver(top)).Ref())
		}
	}
	marked := false
	for i := 0; i < min(len(objects), mostObjects); i++ {
		object := objects[i]
		if object == heap.Null || object == receiver(top) {
			continue
		}
		found := d.shadows.find(object)
		if found != nil {
			found.frozen = t.now
			marked = true
		}
		class := d.machine.ClassOf(object)
		isContainer := class.IsArray() && d.machine.Heap.Length(object) <= 4*mostObjects || class.Package() == "java/util"
		if isContainer || !class.IsJDK() && !class.IsArray() {
			d.machine.Heap.EachRef(object, func(_ uint64, target heap.Ref) { objects = append(objects, target) })
		}
	}
	t.published = t.published || marked // what it writes from now on is not covered
}

// check compares an access with those before it, and remembers it.
func (d *Detector) check(a attempt) {
	t := a.thread
	if t.optimistic && !a.write {
		return
	}
	if d.shadows.variables > mostVariables {
		d.shadows.forgetAccesses()
	}
	object := d.shadows.of(a.object)
	v := d.shadows.variable(object, a.offset)
	now := d.stamp(t)
	own := slices.IndexFunc(v.reads, func(read access) bool { return read.thread == t.Thread })
	if a.write && v.write.epoch == now && len(v.reads) == 0 || !a.write && own >= 0 && v.reads[own].epoch == now {
		return
	}
	if a.stack == nil {
		a.stack = d.stackOf(t)
	}
	d.budget.credit -= stackCost
	made := access{epoch: now, thread: t.Thread, stack: a.stack}
	if d.options.Moments {
		made.when = new(d.machine.Moment())
	}
	isFrozen := !a.write && object.frozen.slot == v.write.slot && v.write.time <= object.frozen.time
	if v.write.thread != nil && !t.clock.hasSeen(v.write.epoch) && !isFrozen {
		d.report(a, made, v.write, true)
	}
	for _, read := range v.reads {
		if a.write && !t.clock.hasSeen(read.epoch) {
			d.report(a, made, read, false)
		}
	}
	switch {
	case t.isInitializing():
	case a.write:
		v.write = made
		v.reads = v.reads[:0]
	case own >= 0:
		v.reads[own] = made
	case len(v.reads) == mostReads:
		v.reads[int(now.slot)%mostReads] = made
	default:
		v.reads = append(v.reads, made)
	}
}
