// Package expr evaluates the Java that users type, on a stopped machine. It is not offered as API.
//
// It walks the tree, and gives each value the type that javac would. Members are looked up in that
// type first and then in the object's class, so erased generics need neither casts nor inference, and
// access modifiers are ignored.
//
// A rehearsal is the same walk without effects: calls give unknown values of their result types, and
// so do null pointers and the like. It types the branches that are not taken, and it comes before
// any expression that has effects, so that a mistake in one changes nothing.
package expr

import (
	"context"
	"slices"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// The limits on an expression.
const (
	MaxDepth  = syntax.MaxDepth
	MaxLength = syntax.MaxLength
)

// An Error is a mistake or a failure at one place in an expression.
type Error = syntax.Error

// A Scope is the frame in which an expression is evaluated.
type Scope interface {
	Surroundings
	// Thread is the frame's thread.
	Thread() *vm.Thread
	// Variable finds a local, this, or an operand.
	Variable(name string) (Variable, bool)
	VariableNames() []string
	// Variables are those that the user has declared.
	Variables() *Variables
	// Object finds an object by the number that the user knows it by, and Number gives it one.
	Object(number int) (heap.Ref, error)
	Number(heap.Ref) int
	// Changing comes before each thing that changes the machine: a call, an allocation or a store.
	Changing()
}

// Surroundings are the part of a Scope that outlasts its frame. Classes have their internal names.
type Surroundings interface {
	// Class declares the frame's method.
	Class() *vm.Class
	Machine() *vm.Machine
	Inspector() *inspect.Inspector
	Lambdas() *Lambdas
	// ResolveClass is the class that a name in the frame's source would mean, or "". It fails if there are several.
	ResolveClass(name string) (string, error)
	// StaticImports lists the classes from which that source may import a member.
	StaticImports(member string) []string
	// ClassFile and Loaded return nil for a class that is missing, or not loaded.
	ClassFile(class string) *classfile.Class
	Loaded(class string) *vm.Class
}

// A Variable is a slot of a frame.
type Variable struct {
	Descriptor string
	Signature  string // its generic type, if it has one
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

// An Expr is a parsed expression. It can be evaluated any number of times, in any scope.
type Expr struct {
	text        string
	root        *syntax.Node
	calls       bool
	converts    bool // a + may call toString, and a cast may make a box
	hasPatterns bool
	targets     []*syntax.Node // what it assigns, other than through a lambda or its own variables
	// isCondition says that it has been tested. A replay evaluates it, and must do the same.
	isCondition bool
	// proven says that it has worked as a condition, so that later tests need no rehearsal.
	proven bool
}

func (x *Expr) String() string { return x.text }

// Parse reads an expression, or statements. The whole must not be an assignment.
func Parse(text string) (*Expr, error) { return parse(text, syntax.Parse) }

// ParseAssignment reads "place = expression", or a compound assignment.
func ParseAssignment(text string) (*Expr, error) { return parse(text, syntax.ParseAssignment) }

func parse(text string, read func(string) (*syntax.Node, error)) (*Expr, error) {
	root, err := read(text)
	if err != nil {
		return nil, err
	}
	x := &Expr{text: text, root: root}
	declared := map[string]bool{}
	for n := range root.All() {
		switch n.Kind {
		case syntax.Call, syntax.New, syntax.NewArray, syntax.Elements, syntax.Lambda, syntax.MethodRef, syntax.TypeName, syntax.RecordPattern:
			x.calls = true
		case syntax.Declare:
			x.calls = true // it may keep an object alive
			declared[n.Text] = true
		case syntax.Binary, syntax.Cast:
			x.converts = x.converts || n.Kind == syntax.Cast || n.Text == "+"
		case syntax.TypePattern:
			x.hasPatterns = x.hasPatterns || n.Text != ""
		default:
		}
	}
	for n := range root.OutsideLambdas() {
		if (n.Kind == syntax.Assign || n.Kind == syntax.Postfix) && !declared[firstName(n.Args[0])] {
			x.targets = append(x.targets, n.Args[0])
		}
	}
	return x, nil
}

// firstName is the a of a.b[c], or "".
func firstName(place *syntax.Node) string {
	for place.Kind == syntax.Member || place.Kind == syntax.Index {
		place = place.Args[0]
	}
	if place.Kind != syntax.Name {
		return ""
	}
	return place.Text
}

// HasEffects reports whether evaluating it may run Java or assign anything.
func (x *Expr) HasEffects() bool { return x.calls || x.targets != nil }

// MayChange reports whether evaluating it may call the scope's Changing.
func (x *Expr) MayChange() bool { return x.HasEffects() || x.converts }

// Assigns reports whether the expression sets out to change the program's state.
func (x *Expr) Assigns(scope Scope) bool {
	return slices.ContainsFunc(x.targets, func(place *syntax.Node) bool {
		if place.Kind != syntax.Name {
			return true
		}
		_, isLocal := scope.Variable(place.Text)
		return isLocal || !scope.Variables().has(place.Text)
	})
}

// begin returns the evaluator for the expression, after a rehearsal if it needs one.
func (x *Expr) begin(ctx context.Context, scope Scope) *evaluator {
	e := newRehearsal(scope)
	e.ctx = ctx
	e.source = x
	e.calls = x.calls
	e.proven = x.proven
	e.hasPatterns = x.hasPatterns
	e.isCondition = x.isCondition
	if x.HasEffects() && !x.proven {
		e.whole(x.root)
		e.locals = nil
		e.objects = nil // their handles would shift those of the machine, and a replay may not rehearse
	}
	e.rehearsing = false
	return e
}

// Eval evaluates the expression. The end of ctx abandons a call.
func (x *Expr) Eval(ctx context.Context, scope Scope) (result Result, err error) {
	defer catch(x.text, &err)
	defer scope.Lambdas().during(ctx)()
	e := x.begin(ctx, scope)
	return e.result(e.whole(x.root)), nil
}

// EvalToString is Eval of String.valueOf around the expression.
func (x *Expr) EvalToString(ctx context.Context, scope Scope) (result Result, err error) {
	defer catch(x.text, &err)
	defer scope.Lambdas().during(ctx)()
	e := x.begin(ctx, scope)
	v := e.whole(x.root)
	if v.typ == "V" {
		return e.result(v), nil
	}
	return e.result(textValue(e.stringOf(x.root.At, v))), nil
}

func (e *evaluator) result(v value) Result {
	if v.isText {
		return Result{Variable: inspect.Variable{Descriptor: stringType}, Chars: v.text, IsText: true}
	}
	if v.typ == nullType {
		v.typ = objectType
	}
	return Result{Variable: inspect.Variable{Descriptor: v.typ, Slot: e.stored(v)}}
}

// Test evaluates a condition.
func (x *Expr) Test(ctx context.Context, scope Scope) (holds bool, err error) {
	return x.test(ctx, scope, nil)
}

func (x *Expr) test(ctx context.Context, scope Scope, dryRun *vm.DryRun) (holds bool, err error) {
	defer catch(x.text, &err)
	if x.calls {
		defer scope.Lambdas().during(ctx)()
	}
	x.isCondition = true
	e := x.begin(ctx, scope)
	e.dryRun = dryRun
	holds = e.truth(x.root.At, e.whole(x.root)).slot.Int() != 0
	x.proven = true
	return holds, nil
}

// Type is the expression's type as Java source spells it. It runs no Java, and is "" where erasure has lost the type.
func (x *Expr) Type(scope Scope) (name string, err error) {
	defer catch(x.text, &err)
	e := newRehearsal(scope)
	e.calls = x.calls
	if x.root.IsStatement() {
		syntax.Fail(x.root.At, "a statement has no type")
	}
	m := e.meaning(x.root)
	e.mustBeFound(m)
	switch {
	case m.class != "":
		return sourceName(classfile.ClassDescriptor(m.class)), nil
	case m.signature != "" && m.signature[0] != 'T':
		return sourceName(m.signature), nil
	case m.typ == anyType || m.typ == nullType:
		return m.typ, nil
	}
	return sourceName(m.typ), nil
}

// IsVariable reports whether a simple name means a variable or a field in a scope.
func IsVariable(scope Scope, name string) (found bool) {
	defer catch(name, new(error))
	_, found = newRehearsal(scope).named(&syntax.Node{Text: name})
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
	e := x.begin(ctx, scope)
	p := e.place(x.root)
	if p.field == nil && p.holder.slot == 0 {
		syntax.Fail(x.root.At, "expected a field or an array element")
	}
	return Target{p.field, e.object(p.holder), p.index}, nil
}
