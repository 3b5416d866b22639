package expr

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const nullPointer = "java/lang/NullPointerException"

// A thrown is the panic of an evaluation in which Java would throw. Unlike a mistake, it can be caught.
type thrown struct {
	*Error
	exception value  // null until something needs the object
	class     string // of the object that is to be made then
}

// catch is deferred by the entry points of evaluation.
func catch(text string, err *error) {
	var failure *Error
	switch cause := recover().(type) {
	case nil:
		return
	case *Error:
		failure = cause
	case *thrown:
		failure = cause.Error
	default:
		panic(cause)
	}
	failure.Text = cmp.Or(failure.Text, text)
	*err = failure
}

// fault throws where the program would. A rehearsal goes on, with a value of the given type.
func (e *evaluator) fault(at int, typ, class, format string, args ...any) value {
	if !e.rehearsing {
		panic(&thrown{Error: &Error{Offset: at, Message: fmt.Sprintf(format, args...)}, class: class})
	}
	return unknown(typ)
}

// rethrow goes on with an exception from Java. If that began in a lambda, the place to show is there.
func (e *evaluator) rethrow(at int, what string, exception heap.Ref) {
	description := e.machine.Describe(exception)
	failure := &Error{Offset: at, Message: what + " threw " + description}
	latest := e.scope.Lambdas().failure
	if latest.err != nil && strings.Contains(description, latest.description) {
		failure = latest.err
	}
	panic(&thrown{Error: failure, exception: e.exact(e.load(objectType, vm.RefSlot(exception)))})
}

// exceptionOf returns the object that is thrown, and makes it if need be.
func (e *evaluator) exceptionOf(t *thrown) value {
	if t.class != "" {
		e.scope.Changing()
		object := e.scope.Thread().NewThrowable(t.class, t.Message)
		t.exception = e.exact(e.load(objectType, vm.RefSlot(object)))
		t.class = ""
	}
	return t.exception
}

func (e *evaluator) throw(n *syntax.Node) {
	v := e.eval(n.Args[0])
	switch {
	case e.rehearsing:
	case v.isNull():
		e.fault(n.At, anyType, nullPointer, "the exception is null")
	case !e.isInstance(v, "Ljava/lang/Throwable;"):
		syntax.Fail(n.Args[0].At, "%s cannot be thrown", spell(v.typ))
	default:
		e.rethrow(n.At, "the expression", e.object(v))
	}
}

// attempt returns what a statement throws, if anything.
func (e *evaluator) attempt(statement func() ending) (end ending, caught *thrown) {
	depth := len(e.locals)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *thrown:
			caught = cause
			e.locals = e.locals[:depth]
		default:
			panic(cause)
		}
	}()
	return statement(), nil
}

func (e *evaluator) try(n *syntax.Node) ending {
	body, finally, clauses := n.Args[0], n.Args[1], n.Args[2:]
	if e.rehearsing {
		e.rehearse(body, finally)
		for _, clause := range clauses {
			e.handle(clause, unknown(anyType))
		}
		return ending{}
	}
	end, caught := e.attempt(func() ending { return e.execute(body) })
	if caught != nil {
		if clause := e.clauseFor(clauses, caught); clause != nil {
			exception := e.exceptionOf(caught)
			end, caught = e.attempt(func() ending { return e.handle(clause, exception) })
		}
	}
	if finally != nil {
		overriding := e.execute(finally)
		if overriding.by != nil {
			return overriding
		}
	}
	if caught != nil {
		panic(caught)
	}
	return end
}

func (e *evaluator) clauseFor(clauses []*syntax.Node, caught *thrown) *syntax.Node {
	for _, clause := range clauses {
		for _, class := range clause.Args[1:] {
			if e.isInstance(e.exceptionOf(caught), e.resolveType(class)) {
				return clause
			}
		}
	}
	return nil
}

func (e *evaluator) handle(clause *syntax.Node, exception value) ending {
	defer e.leave(len(e.locals))
	e.bind(clause.Text, exception)
	return e.execute(clause.Args[0])
}
