package expr

// The part of a condition that the machine can test by itself: whole numbers, booleans and tests for
// null, over locals and fields. Whatever is not understood here, mistakes included, is left to the evaluator.

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
)

// A term is a part of a precondition, with its Java type. The zero term is one that is not understood.
type term struct {
	*vm.Precondition
	typ string
}

// A simplifier knows the names at one instruction.
type simplifier struct {
	method *vm.Method
	index  int
}

// simpleOperators follows the order of vm.IsEqual to vm.BitXor.
var simpleOperators = []string{"==", "!=", "<", ">=", ">", "<=", "+", "-", "*", "/", "%", "&", "|", "^"}

// Precondition returns a test without which the expression is false at an instruction, and has no
// effect; or nil if it finds none.
func (x *Expr) Precondition(m *vm.Method, index int) *vm.Precondition {
	if x.targets != nil || x.hasPatterns { // its names may not mean what the method says
		return nil
	}
	return simplifier{m, index}.necessary(x.root).Precondition
}

func (s simplifier) necessary(n *syntax.Node) term {
	if n.Kind != syntax.Binary || n.Text != "&&" && n.Text != "||" {
		t := s.term(n)
		if t.typ == "Z" {
			return t
		}
		return term{}
	}
	left, right := s.necessary(n.Args[0]), s.necessary(n.Args[1])
	if n.Text == "&&" && (right.typ == "" || s.term(n.Args[0]).typ == "") {
		return left
	}
	return combine(n.Text, left, right)
}

func (s simplifier) term(n *syntax.Node) term {
	switch n.Kind {
	case syntax.Literal:
		if n.Value.Type == nullType || n.Value.Type == "Z" || isWhole(n.Value.Type) {
			return constantTerm(n.Value.Type, n.Value.Slot.Long())
		}
	case syntax.Name:
		return s.named(n.Text)
	case syntax.Member:
		holder := s.term(n.Args[0])
		if strings.HasPrefix(holder.typ, "L") {
			return s.field(holder, s.class(classOfType(holder.typ)), n.Text)
		}
	case syntax.Unary:
		if n.Text == "!" {
			return combine("==", s.term(n.Args[0]), constantTerm("Z", 0))
		} else if n.Text == "-" {
			return combine("-", constantTerm("I", 0), s.term(n.Args[0]))
		}
	case syntax.Binary:
		return combine(n.Text, s.term(n.Args[0]), s.term(n.Args[1]))
	default:
	}
	return term{}
}

func isWhole(typ string) bool { return len(typ) == 1 && strings.Contains("BCSIJ", typ) }

func constantTerm(typ string, value int64) term {
	return term{&vm.Precondition{Op: vm.OfConstant, IsLong: typ == "J", Value: value}, typ}
}

func combine(operator string, x, y term) term {
	areBooleans := x.typ == "Z" && y.typ == "Z"
	if areBooleans && (operator == "&&" || operator == "||") {
		operator = operator[:1]
	}
	i := slices.Index(simpleOperators, operator)
	op := vm.PreconditionOp(i)
	typ := "Z"
	isEquality := op <= vm.IsNotEqual
	switch {
	case i < 0 || x.typ == "" || y.typ == "":
		return term{}
	case isWhole(x.typ) && isWhole(y.typ):
		if x.IsLong != y.IsLong {
			x, y = x.widened(), y.widened()
		}
		if op > vm.IsLessEqual {
			typ = map[bool]string{false: "I", true: "J"}[x.IsLong]
		}
	case areBooleans && (isEquality || op >= vm.BitAnd):
	case isEquality && (x.typ == nullType && isReference(y.typ) || y.typ == nullType && isReference(x.typ)):
	default:
		return term{}
	}
	return term{&vm.Precondition{Op: op, IsLong: typ == "J", X: x.Precondition, Y: y.Precondition}, typ}
}

func (t term) widened() term {
	if t.IsLong {
		return t
	}
	return term{&vm.Precondition{Op: vm.Widened, IsLong: true, X: t.Precondition}, "J"}
}

func (s simplifier) class(name string) *vm.Class {
	own := s.method.Class
	if own.Name == name {
		return own
	}
	return s.method.Class.Loader.Loaded(name)
}

func (s simplifier) named(name string) term {
	bci := int(s.method.Instr(s.index).BCI)
	variables := s.method.Code.Variables()
	i := slices.IndexFunc(variables, func(v classfile.Variable) bool { return v.Name == name && bci >= v.Start && bci < v.Start+v.Length })
	if i < 0 && name == "this" {
		return term{}
	} else if i < 0 {
		return s.field(s.named("this"), s.method.Class, name)
	}
	v := variables[i]
	kinds, _ := s.method.Flow().At(s.index)
	if v.Descriptor == "" || v.Slot >= len(kinds) || kinds[v.Slot] != bytecode.KindOf(v.Descriptor) || !isSimple(v.Descriptor, v.Signature) {
		return term{}
	}
	return term{&vm.Precondition{Op: vm.OfLocal, IsLong: v.Descriptor == "J", Value: int64(v.Slot)}, v.Descriptor}
}

// isSimple leaves out fractions, and type variables, whose members are those of the object.
func isSimple(descriptor, signature string) bool {
	return descriptor != "F" && descriptor != "D" && !strings.HasPrefix(signature, "T")
}

// field takes a static one only if the running method shows that its class needs no initialising.
func (s simplifier) field(holder term, class *vm.Class, name string) term {
	if class == nil {
		return term{}
	}
	f := findField(class, name)
	switch {
	case f == nil || !isSimple(f.Descriptor, f.Signature):
		return term{}
	case f.IsStatic() && (f.Class.State == vm.Initialized || f.Class == s.method.Class) && class == s.method.Class:
		holder = term{}
	case f.IsStatic() || holder.typ == "":
		return term{}
	}
	return term{&vm.Precondition{Op: vm.OfField, IsLong: f.Descriptor == "J", Field: f, X: holder.Precondition}, f.Descriptor}
}
