package expr

import (
	"maps"
	"slices"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// A local is a variable that the expression declares, or that its lambda has captured.
type local struct {
	name string
	value
	declared    string
	captured    bool
	declaration *syntax.Node // nil for a parameter or a pattern's variable
}

// leave ends the scope that began when there were so many locals.
func (e *evaluator) leave(locals int) { e.locals = e.locals[:locals] }

func (e *evaluator) bind(name string, v value) *local {
	v.constant = v.constant && v.isText
	l := &local{name: name, value: v, declared: v.typ}
	if v.erased {
		l.declared = objectType
	}
	e.locals = append(e.locals, l)
	return l
}

// bindAs binds the variable of a Declare node.
func (e *evaluator) bindAs(n *syntax.Node, v value) *local {
	if n.Type != "var" {
		typ := e.resolveType(n)
		v = e.assignable(n.At, v, typ)
		v.typ = typ
		v.erased = false
	}
	return e.bind(n.Text, v)
}

func (e *evaluator) declare(n *syntax.Node) {
	var v value
	initialiser := n.Args[0]
	switch {
	case n.Type != "var" && initialiser == nil:
		v.typ = e.resolveType(n)
	case n.Type != "var":
		v = e.initialiser(initialiser, e.resolveType(n))
	case initialiser == nil || initialiser.Kind == syntax.Elements && initialiser.Type == "":
		syntax.Fail(n.At, "var needs a value from which to take its type")
	default:
		v = e.eval(initialiser)
	}
	if v.typ == "V" {
		syntax.Fail(initialiser.At, "this has no value")
	}
	if v.typ == nullType {
		v = e.exact(value{typ: objectType})
	}
	e.bindAs(n, v).declaration = n
}

// variable finds a local of the expression, or else one of the frame.
func (e *evaluator) variable(name string) (p place, found bool) {
	for _, l := range slices.Backward(e.locals) {
		if l.name == name {
			return l.place(), true
		}
	}
	v, found := e.scope.Variable(name)
	if !found {
		return p, false
	}
	p = place{value: e.load(v.Descriptor, v.Slot), declared: v.Descriptor, signature: v.Signature, fixed: name}
	if v.Store != nil {
		p.store = func(assigned value) {
			e.scope.Changing()
			v.Store(e.stored(assigned))
		}
	}
	if v.Erased || v.Guessed {
		p.value = e.exact(p.value)
	}
	if v.Guessed { // the code may rely on any type up to the object's own
		p.declared = p.typ
		if p.isNull() {
			p.store = nil
			p.fixed = "a null of unknown type"
		}
	}
	return p, true
}

func (l *local) place() place {
	if l.captured {
		return place{value: l.value, fixed: l.name + ", which the lambda has captured,"}
	}
	return place{value: l.value, declared: l.declared, store: func(v value) {
		l.value = v
		l.typ = l.declared
	}}
}

// Variables are those that the user has declared for the session. The zero value has none.
//
// They are no part of the machine, so they keep their values when it goes back in time. An object is
// known by its number, which goes with it.
type Variables struct{ byName map[string]kept }

type kept struct {
	value
	object int // its number, if the value is an object
}

// Clone returns a copy that later changes do not reach.
func (vs *Variables) Clone() *Variables { return &Variables{maps.Clone(vs.byName)} }

// ForgetObjects is for a restart, which the variables that hold objects do not survive.
func (vs *Variables) ForgetObjects() {
	maps.DeleteFunc(vs.byName, func(_ string, k kept) bool { return k.object != 0 })
}

func (vs *Variables) has(name string) bool {
	_, found := vs.byName[name]
	return found
}

func (vs *Variables) names() []string { return slices.Sorted(maps.Keys(vs.byName)) }

// pins keep the objects of the session's variables alive. The program can see that, so they are state of the machine.
type pins struct{ byName map[string]heap.Handle }

// keepLocals makes the variables that were declared at the top level last.
func (e *evaluator) keepLocals() {
	for _, l := range e.locals {
		if l.declaration == nil || e.isCondition {
			continue
		}
		if _, taken := e.scope.Variable(l.name); taken {
			syntax.Fail(l.declaration.At, "this frame has a variable %s already; set changes it", l.name)
		}
		if !e.rehearsing {
			e.keep(l.name, l.value)
		}
	}
}

func (e *evaluator) keep(name string, v value) {
	k := kept{value: v}
	object := e.object(v)
	chars, isString := e.chars(v)
	switch {
	case isString:
		k.value = value{typ: v.typ, text: chars, isText: true}
	case object != heap.Null && unboxedType(v.typ) != "": // the number is of use at any time, unlike its box
		k.value = e.unbox(0, v)
	case object != heap.Null:
		k.object = e.scope.Number(object)
		e.pin(name, object)
	}
	vs := e.scope.Variables()
	if vs.byName == nil {
		vs.byName = map[string]kept{}
	}
	vs.byName[name] = k
}

func (e *evaluator) pin(name string, object heap.Ref) {
	e.scope.Changing()
	p := vm.StateOf[pins](e.machine)
	if old, found := p.byName[name]; found {
		e.machine.Heap.FreeHandle(old)
	}
	if p.byName == nil {
		p.byName = map[string]heap.Handle{}
	}
	p.byName[name] = e.machine.Heap.NewHandle(object)
}

func (e *evaluator) sessionVariable(n *syntax.Node) place {
	k := e.scope.Variables().byName[n.Text]
	v := k.value
	if k.object != 0 {
		object, err := e.scope.Object(k.object)
		if err != nil {
			syntax.Fail(n.At, "the object that %s holds does not exist at this point of the run; one that is made in the past is undone at once", n.Text)
		}
		v = e.load(k.typ, vm.RefSlot(object))
	}
	return place{value: v, declared: v.typ, store: func(assigned value) {
		assigned.typ = v.typ
		e.keep(n.Text, assigned)
	}}
}
