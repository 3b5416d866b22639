package expr

// Evaluation walks the tree, and gives each value the type that javac would. Members are looked up
// in that type first and then in the object's class, so erased generics need no casts, and access
// modifiers are ignored.
//
// A rehearsal is the same walk without effects: calls give unknown values of their result types, and
// so do null pointers and the like. It types the branches that are not taken, and it comes before
// any expression that has effects, so that a mistake in one changes nothing.

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A Scope is the frame in which an expression is evaluated. Classes have their internal names.
type Scope interface {
	Machine() *vm.Machine
	// Thread is the frame's thread, and Class declares its method.
	Thread() *vm.Thread
	Class() *vm.Class
	// Variable finds a local, this, or an operand.
	Variable(name string) (Variable, bool)
	VariableNames() []string
	Inspector() *inspect.Inspector
	// ResolveClass is the class that a name in the frame's source would mean, or "".
	ResolveClass(name string) string
	// ClassFile and Loaded return nil for a class that is missing, or not loaded.
	ClassFile(class string) *classfile.Class
	Loaded(class string) *vm.Class
	// Changing comes before each thing that changes the machine: a call, an allocation or a store.
	Changing()
}

// A Variable is a slot of a frame.
type Variable struct {
	Descriptor string
	Slot       interp.Slot
	// Erased says that its type is a type variable, and Guessed that no type is declared at all.
	// Either way the object's class stands in for it.
	Erased, Guessed bool
	Store           func(interp.Slot) // nil if it cannot be assigned
}

// A Result is valid until the program runs. Its descriptor is V after a call of a void method.
type Result struct {
	inspect.Variable
	// Chars is a string that the expression has made, which is not in the heap, if IsText.
	Chars  []uint16
	IsText bool
}

type evaluator struct {
	ctx     context.Context
	scope   Scope
	machine *vm.Machine
	objects []heap.Ref    // those that values refer to
	handles []heap.Handle // the same, while Java runs
	calls   bool          // the expression has any, so it may also initialise classes

	proven     bool
	rehearsing bool
	guarded    int // how many of the enclosing branches may not be taken
}

func (x *Expr) evaluator(ctx context.Context, scope Scope) *evaluator {
	e := &evaluator{ctx: ctx, scope: scope, machine: scope.Machine(), calls: x.calls, proven: x.proven}
	if x.calls && !x.proven || x.Assigns() {
		e.rehearsing = true
		e.eval(x.root)
		e.rehearsing = false
	}
	return e
}

// Assigns reports whether the expression is an assignment.
func (x *Expr) Assigns() bool { return x.root.kind == assignNode }

// Eval evaluates the expression. The end of ctx abandons a call.
func (x *Expr) Eval(ctx context.Context, scope Scope) (result Result, err error) {
	defer catch(x.text, &err)
	e := x.evaluator(ctx, scope)
	v := e.eval(x.root)
	if v.isText {
		return Result{Variable: inspect.Variable{Descriptor: stringType}, Chars: v.text, IsText: true}, nil
	}
	if v.typ == nullType {
		v.typ = objectType
	}
	return Result{Variable: inspect.Variable{Descriptor: v.typ, Slot: e.stored(v)}}, nil
}

// Test evaluates a condition.
func (x *Expr) Test(ctx context.Context, scope Scope) (holds bool, err error) {
	defer catch(x.text, &err)
	holds = x.evaluator(ctx, scope).condition(x.root).slot.Int() != 0
	x.proven = true
	return holds, nil
}

// IsVariable reports whether a simple name means a variable or a field in a scope.
func IsVariable(scope Scope, name string) (found bool) {
	defer catch(name, new(error))
	_, found = (&evaluator{scope: scope, machine: scope.Machine(), rehearsing: true}).named(&node{text: name})
	return found
}

// A Target is a field or an array element.
type Target struct {
	Field  *vm.Field // nil for an element
	Object heap.Ref  // null for a static field
	Index  int
}

// Target finds the field or element that the expression names.
func (x *Expr) Target(ctx context.Context, scope Scope) (target Target, err error) {
	defer catch(x.text, &err)
	e := x.evaluator(ctx, scope)
	p := e.place(x.root)
	if p.field == nil && p.holder.slot == 0 {
		fail(x.root.at, "expected a field or an array element")
	}
	return Target{p.field, e.object(p.holder), p.index}, nil
}

func (e *evaluator) eval(n *node) value {
	switch n.kind {
	case literalNode:
		return n.value
	case objectNode:
		object, err := e.scope.Inspector().Object(int(n.value.slot))
		if err != nil {
			fail(n.at, "%v", err)
		}
		return e.exact(e.load(objectType, vm.RefSlot(object)))
	case callNode:
		return e.call(n)
	case newNode:
		return e.construct(n)
	case unaryNode:
		return e.unary(n)
	case binaryNode:
		if n.text == "&&" || n.text == "||" {
			return e.logical(n)
		}
		return e.binary(n.at, n.text, e.eval(n.args[0]), e.eval(n.args[1]))
	case choiceNode:
		return e.choice(n)
	case castNode:
		return e.cast(n)
	case instanceNode:
		return e.instanceOf(n)
	case assignNode:
		return e.assign(n)
	}
	return e.place(n).value
}

// branch evaluates what is taken, and rehearses the rest.
func (e *evaluator) branch(taken bool, eval func() value) value {
	if taken {
		return eval()
	}
	was := e.rehearsing
	e.rehearsing = true
	e.guarded++
	v := eval()
	e.guarded--
	e.rehearsing = was
	return v
}

// fault fails where the program would throw. A rehearsal goes on, with a value of the given type.
func (e *evaluator) fault(at int, typ, format string, args ...any) value {
	if !e.rehearsing {
		fail(at, format, args...)
	}
	return unknown(typ)
}

func (e *evaluator) assign(n *node) value {
	p := e.place(n.args[0])
	if p.store == nil && (p.fixed != "" || !p.unknown) {
		fail(n.args[0].at, "%s cannot be assigned", cmp.Or(p.fixed, "this"))
	}
	v := e.eval(n.args[1])
	primitive := cmp.Or(unboxedType(p.declared), p.declared)
	if n.text != "=" {
		if v = e.binary(n.at, n.text[:len(n.text)-1], p.value, v); isNumeric(v.typ) && isNumeric(primitive) {
			v = convert(v, primitive)
		}
	} else if holds(primitive, v) {
		v = convert(v, primitive)
	}
	if v = e.exact(v); !e.fits(v, p.declared, true) && (!v.unknown || !isReference(v.typ)) {
		fail(n.args[1].at, "%s cannot be assigned to %s", spell(v.typ), spell(p.declared))
	}
	if v = e.coerce(n.at, v, p.declared); !e.rehearsing {
		e.scope.Changing()
		p.store(e.stored(v))
	}
	return v
}

// Supertypes yields a class's file and those of all its supertypes, each once, in the order in
// which fields are looked up.
func Supertypes(class string, file func(string) *classfile.Class) iter.Seq[*classfile.Class] {
	return func(yield func(*classfile.Class) bool) {
		var seen []string
		var visit func(string) bool
		visit = func(name string) bool {
			if name == "" || slices.Contains(seen, name) {
				return true
			}
			seen = append(seen, name)
			c := file(name)
			return c == nil || yield(c) && !slices.ContainsFunc(c.Interfaces, func(i string) bool { return !visit(i) }) && visit(c.Super)
		}
		visit(class)
	}
}
