package expr

import (
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

// MaxRounds is how often the loops of one expression, or of one call of a lambda, may go round.
const MaxRounds = 10_000_000

// An ending is how a statement has ended. The zero ending is the normal one, and the only one in a rehearsal.
type ending struct {
	by    *syntax.Node // a return, a yield, a break or a continue
	value value
}

func (end ending) is(kind syntax.Kind, label string) bool {
	return end.by != nil && end.by.Kind == kind && end.by.Text == label
}

func (end ending) mustBeNormal() {
	if end.by != nil {
		syntax.Fail(end.by.At, "this jump has nowhere to go")
	}
}

func (e *evaluator) execute(n *syntax.Node) ending {
	switch n.Kind {
	case syntax.Block:
		defer e.leave(len(e.locals))
		return e.executeAll(n.Args)
	case syntax.Sequence:
		return e.executeAll(n.Args)
	case syntax.Declare:
		e.declare(n)
	case syntax.If:
		return e.ifStatement(n)
	case syntax.For, syntax.DoWhile:
		return e.forLoop(n)
	case syntax.ForEach:
		return e.forEach(n)
	case syntax.Switch:
		return e.switchStatement(n, false)
	case syntax.Try:
		return e.try(n)
	case syntax.Throw:
		e.throw(n)
	case syntax.Labeled:
		end := e.execute(n.Args[0])
		if !end.is(syntax.Break, n.Text) {
			return end
		}
	case syntax.Return, syntax.Yield, syntax.Break, syntax.Continue:
		return e.jump(n)
	default:
		e.eval(n)
	}
	return ending{}
}

func (e *evaluator) executeAll(statements []*syntax.Node) ending {
	for _, n := range statements {
		end := e.execute(n)
		if end.by != nil {
			return end
		}
	}
	return ending{}
}

// rehearse checks statements, some of which may be nil, that may not be executed.
func (e *evaluator) rehearse(statements ...*syntax.Node) {
	e.branch(false, func() value {
		for _, n := range statements {
			if n != nil {
				e.execute(n)
			}
		}
		return value{}
	})
}

func (e *evaluator) jump(n *syntax.Node) ending {
	end := ending{by: n, value: voidValue()}
	if n.Args != nil && n.Args[0] != nil {
		end.value = e.argument(n.Args[0])
	}
	if e.rehearsing {
		return ending{}
	}
	return end
}

func (e *evaluator) ifStatement(n *syntax.Node) ending {
	test := e.condition(n.Args[0])
	switch {
	case e.rehearsing:
		e.rehearse(n.Args[1:]...)
	case test.slot.Int() != 0:
		return e.execute(n.Args[1])
	case n.Args[2] != nil:
		return e.execute(n.Args[2])
	}
	return ending{}
}

// repeat runs a loop's body for as long as next says.
func (e *evaluator) repeat(loop *syntax.Node, next func(first bool) bool) ending {
	locals, objects := len(e.locals), len(e.objects)
	defer e.leave(locals)
	for first := true; next(first); first = false {
		end := e.execute(loop.Last())
		if end.is(syntax.Break, "") {
			break
		}
		if end.by != nil && !end.is(syntax.Continue, "") && !end.is(syntax.Continue, loop.Text) {
			return end
		}
		e.leave(locals)
		e.dropObjects(objects)
		e.rounds++
		if e.rounds > MaxRounds {
			syntax.Fail(loop.At, "the loop was abandoned after its budget of %d rounds", MaxRounds)
		}
		if e.ctx.Err() != nil {
			syntax.Fail(loop.At, "the loop was interrupted")
		}
	}
	return ending{}
}

// dropObjects forgets the objects that one round of a loop has met, other than those that variables
// hold. Otherwise each call would have more of them to keep track of than the last.
func (e *evaluator) dropObjects(kept int) {
	held := make([]heap.Ref, len(e.locals))
	for i, l := range e.locals {
		held[i] = e.object(l.value)
	}
	e.objects = e.objects[:kept]
	for i, l := range e.locals {
		if held[i] != heap.Null && int(l.slot) > kept {
			l.slot = e.load(objectType, vm.RefSlot(held[i])).slot
		}
	}
}

func (e *evaluator) forLoop(n *syntax.Node) ending {
	condition, update := n.Args[0], n.Args[1]
	if e.rehearsing {
		e.rehearse(condition, n.Last(), update)
		return ending{}
	}
	return e.repeat(n, func(first bool) bool {
		if !first && update != nil {
			e.execute(update)
		}
		return condition == nil || first && n.Kind == syntax.DoWhile || e.condition(condition).slot.Int() != 0
	})
}

func (e *evaluator) forEach(n *syntax.Node) ending {
	variable := n.Args[0]
	source := e.exact(e.eval(n.Args[1]))
	at := n.Args[1].At
	switch {
	case e.rehearsing:
		defer e.leave(len(e.locals))
		e.bindAs(variable, unknown(anyType))
		e.rehearse(n.Last())
		return ending{}
	case source.isNull():
		e.fault(at, anyType, nullPointer, "the value is null")
	case strings.HasPrefix(source.typ, "["):
		i := 0
		return e.repeat(n, func(bool) bool {
			if i == e.machine.Heap.Length(e.object(source)) {
				return false
			}
			e.bindAs(variable, e.load(source.typ[1:], e.scope.Inspector().Element(e.object(source), i).Slot))
			i++
			return true
		})
	case !e.isInstance(source, "Ljava/lang/Iterable;"):
		syntax.Fail(at, "%s is neither an array nor an Iterable", spell(source.typ))
	}
	iterator := e.send(at, source, "iterator")
	return e.repeat(n, func(bool) bool {
		more := e.send(at, iterator, "hasNext").slot.Int() != 0
		if more {
			e.bindAs(variable, e.exact(e.send(at, iterator, "next")))
		}
		return more
	})
}

// send calls a method that has no parameters.
func (e *evaluator) send(at int, receiver value, name string) value {
	n := &syntax.Node{Kind: syntax.Call, At: at, Text: name, Args: []*syntax.Node{nil}}
	return e.callOn(n, e.classesOf(n, receiver), receiver, nil)
}
