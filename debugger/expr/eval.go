package expr

import (
	"cmp"
	"context"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// An evaluator evaluates one expression, or one call of a lambda.
type evaluator struct {
	ctx     context.Context
	scope   Scope
	machine *vm.Machine
	source  *Expr
	objects []heap.Ref    // those that values refer to
	handles []heap.Handle // the same, while Java runs
	locals  []*local      // innermost last
	rounds  int           // of its own loops
	dryRun  *vm.DryRun    // unless nil, it makes the calls

	calls       bool // the expression has any, so it may also initialise classes
	isCondition bool
	proven      bool
	hasPatterns bool // so a branch that is not taken may still declare variables

	rehearsing bool
	guarded    int // how many of the enclosing branches may not be taken
}

func newRehearsal(scope Scope) *evaluator {
	return &evaluator{ctx: context.Background(), scope: scope, machine: scope.Machine(), rehearsing: true}
}

// whole evaluates all that was typed. Its value is that of the last expression or declaration.
func (e *evaluator) whole(root *syntax.Node) value {
	if !root.IsStatement() {
		return e.eval(root)
	}
	statements := []*syntax.Node{root}
	if root.Kind == syntax.Sequence {
		statements = root.Args
	}
	var result value
	for _, n := range statements {
		result = voidValue()
		if !n.IsStatement() {
			result = e.eval(n)
			continue
		}
		end := e.execute(n)
		if end.by != nil && end.by.Kind == syntax.Return {
			result = end.value
			break
		}
		end.mustBeNormal()
		if n.Kind == syntax.Declare {
			result = e.locals[len(e.locals)-1].value
		}
	}
	e.keepLocals()
	return result
}

func (e *evaluator) eval(n *syntax.Node) value {
	switch n.Kind {
	case syntax.Literal:
		return literalValue(n.Value)
	case syntax.Object:
		if captured, found := e.variable(n.Text); found {
			return captured.value
		}
		object, err := e.scope.Object(int(n.Value.Slot))
		if err != nil {
			syntax.Fail(n.At, "%v", err)
		}
		return e.exact(e.load(objectType, vm.RefSlot(object)))
	case syntax.Name, syntax.Member, syntax.Index:
		return e.place(n).value
	case syntax.Call:
		return e.call(n)
	case syntax.New:
		return e.construct(n)
	case syntax.NewArray:
		return e.newArray(n)
	case syntax.Elements:
		return e.initialiser(n, e.resolveType(n))
	case syntax.Unary:
		return e.unary(n)
	case syntax.Binary:
		if n.Text == "&&" || n.Text == "||" {
			return e.logical(n)
		}
		return e.binary(n.At, n.Text, e.eval(n.Args[0]), e.eval(n.Args[1]))
	case syntax.Conditional:
		return e.conditional(n, e.eval)
	case syntax.Cast:
		to := e.resolveType(n)
		return e.castTo(n.At, e.argument(n.Args[0]), to)
	case syntax.InstanceOf:
		return e.instanceOf(n)
	case syntax.Assign, syntax.Postfix:
		return e.assign(n)
	case syntax.Switch:
		return e.switchValue(n)
	case syntax.Lambda, syntax.MethodRef:
		syntax.Fail(n.At, "nothing here says which interface this implements; cast it to one")
	default:
		syntax.Fail(n.At, "expected a value")
	}
	return value{}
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

func (e *evaluator) assign(n *syntax.Node) value {
	p := e.place(n.Args[0])
	if p.store == nil && (p.fixed != "" || !p.unknown) {
		syntax.Fail(n.Args[0].At, "%s cannot be assigned", cmp.Or(p.fixed, "this"))
	}
	var v value
	if n.Text == "=" {
		v = e.argument(n.Args[1])
	} else {
		v = e.binary(n.At, n.Text[:len(n.Text)-1], p.value, e.eval(n.Args[1]))
		primitive := cmp.Or(unboxedType(p.declared), unboxedType(p.typ), p.declared)
		if isNumeric(v.typ) && isNumeric(primitive) {
			v = convert(v, primitive)
		}
	}
	v = e.assignable(n.Args[1].At, v, p.declared)
	v.constant = v.constant && v.isText
	if !e.rehearsing {
		p.store(v)
	}
	if n.Kind == syntax.Postfix {
		return p.value
	}
	return v
}
