package expr

// A lambda is an object of a small class that is made for its interface. The class's method is native,
// and has an evaluator walk the lambda's body. So the body is typed, and reaches private members, just
// as any other expression does.
//
// The object holds all that the lambda has captured, and the body runs from start to end within one
// native call. So a lambda may outlive its expression and be called by the program: no checkpoint can
// fall inside it, and a replay does the same again.

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	// The fields of a lambda's object.
	siteField     = "site"
	capturedField = "captured"
	// receiverName is what a method reference captures its receiver as.
	receiverName = "::"
)

// Lambdas holds the code of the lambdas that expressions have made on one machine. The zero value is ready for use.
type Lambdas struct {
	sites   []*site
	numbers map[siteKey]int
	ctx     context.Context // of the evaluation under way, if any
	depth   int             // how many calls of lambdas are under way
	failure struct {        // the latest, while an evaluation is under way
		err         *Error
		description string // of the exception that stands for it
	}
}

// A site is what the objects of one lambda share.
type site struct {
	function
	source       *Expr
	surroundings Surroundings
	names, types []string // of what is captured
}

type siteKey struct {
	node     *syntax.Node
	class    *vm.Class
	captured string
}

// during lends an evaluation's context to the lambdas that it calls, until end is called.
func (ls *Lambdas) during(ctx context.Context) (end func()) {
	outer := ls.ctx
	ls.ctx = ctx
	ls.failure.err = nil
	return func() { ls.ctx = outer }
}

func (ls *Lambdas) number(s *site) int {
	key := siteKey{s.node, s.surroundings.Class(), strings.Join(slices.Concat(s.names, s.types), " ")}
	number, known := ls.numbers[key]
	if !known {
		if ls.numbers == nil {
			ls.numbers = map[siteKey]int{}
		}
		number = len(ls.sites)
		ls.numbers[key] = number
		ls.sites = append(ls.sites, s)
	}
	return number
}

// instantiate makes the object for a function.
func (e *evaluator) instantiate(f *function, typ string) value {
	if e.rehearsing {
		return unknown(typ)
	}
	class := e.lambdaClass(f.node.At, typ)
	s := &site{function: function{node: f.node, qualifier: f.qualifier}, source: e.source, surroundings: e.scope}
	if inner, isLambda := e.scope.(*lambdaScope); isLambda {
		s.surroundings = inner.Surroundings
	}
	var captured []value
	for _, l := range e.captures(f) {
		s.names = append(s.names, l.name)
		s.types = append(s.types, l.typ)
		captured = append(captured, e.coerce(f.node.At, l.value, objectType))
	}
	array := e.arrayOf(class.Super, captured)
	object := e.machine.Heap.New(class.Offset)
	class.FindField(siteField, "").Set(object, intValue(e.scope.Lambdas().number(s)).slot)
	class.FindField(capturedField, "").Set(object, e.stored(array))
	return e.load(typ, vm.RefSlot(object))
}

// captures lists the variables that a function may use.
func (e *evaluator) captures(f *function) (captured []local) {
	if this, found := e.this(); found {
		captured = append(captured, local{name: "this", value: this})
	}
	if f.node.Kind == syntax.MethodRef {
		if f.qualifier == "" {
			captured = append(captured, local{name: receiverName, value: f.receiver})
		}
		return captured
	}
	seen := map[string]bool{"this": true}
	for n := range f.node.All() {
		if n.Kind == syntax.Declare && slices.Contains(f.node.Args, n) {
			seen[n.Text] = true
		}
		if n.Kind != syntax.Name && n.Kind != syntax.Object || seen[n.Text] {
			continue
		}
		seen[n.Text] = true
		if p, found := e.variable(n.Text); found {
			captured = append(captured, local{name: n.Text, value: p.value})
		} else if e.scope.Variables().has(n.Text) || n.Kind == syntax.Object {
			captured = append(captured, local{name: n.Text, value: e.eval(n)})
		}
	}
	return captured
}

// lambdaClass is the class of an interface's lambdas. It lies beside the interface, which may be private.
func (e *evaluator) lambdaClass(at int, typ string) *vm.Class {
	implemented := e.need(at, classOfType(typ))
	name := implemented.Name + "$$Lambda"
	class := implemented.Loader.Loaded(name)
	if class != nil && class.State == vm.Initialized {
		return class
	}
	file := classbuild.New(name)
	file.Interfaces = []string{implemented.Name}
	file.Field(classfile.Private, siteField, "I")
	file.Field(classfile.Private, capturedField, "["+objectType)
	methods := e.abstractMethods(typ)
	for _, m := range methods {
		file.Method(classfile.Public|classfile.Native, m.Name, m.Descriptor)
	}
	e.aside(at, "making the lambda", func(t *vm.Thread) error {
		return t.Aside(e.ctx, Budget, func(t *vm.Thread) (err error) {
			if class == nil {
				class, err = t.DefineClass(vm.Definition{Loader: implemented.Loader, Name: name, Data: file.Bytes()})
			}
			if err != nil {
				return err
			}
			return t.Initialize(class)
		})
	})
	lambdas, machine := e.scope.Lambdas(), e.machine
	for _, m := range methods {
		machine.SetNative(class.DeclaredMethod(m.Name, m.Descriptor), func(c *vm.Call) error { return lambdas.call(machine, c) })
	}
	return class
}

// A lambdaScope has no frame: all the variables of a lambda's body are locals of its evaluator.
type lambdaScope struct {
	Surroundings
	thread *vm.Thread
}

func (s *lambdaScope) Thread() *vm.Thread               { return s.thread }
func (s *lambdaScope) Variable(string) (Variable, bool) { return Variable{}, false }
func (s *lambdaScope) VariableNames() []string          { return nil }
func (s *lambdaScope) Variables() *Variables            { return &Variables{} }
func (s *lambdaScope) Object(int) (heap.Ref, error)     { return heap.Null, errors.ErrUnsupported }
func (s *lambdaScope) Number(heap.Ref) int              { return 0 }
func (s *lambdaScope) Changing()                        {}

// call is the native method of every lambda.
func (ls *Lambdas) call(m *vm.Machine, c *vm.Call) error {
	thread := c.Thread()
	if ls.depth == MaxDepth {
		return thread.Throw("java/lang/StackOverflowError", "")
	}
	ls.depth++
	defer func() { ls.depth-- }()
	s := ls.sites[c.Callee.Class.FindField(siteField, "").Get(c.This()).Int()]
	e := newRehearsal(&lambdaScope{s.surroundings, thread})
	e.rehearsing = false
	e.source = s.source
	e.calls = true
	e.proven = true
	e.hasPatterns = s.source.hasPatterns
	if ls.ctx != nil {
		e.ctx = ls.ctx
	}
	result, failure := e.runLambda(s, c)
	if failure == nil {
		return c.Return(result)
	}
	exception := e.object(e.exceptionOf(failure))
	if failure.Text == "" {
		failure.Text = s.source.text
	}
	ls.failure.err = failure.Error
	ls.failure.description = m.Describe(exception)
	return vm.Thrown{Exception: exception}
}

// runLambda turns a mistake in the body into an Error, since only an exception can leave Java's frames.
func (e *evaluator) runLambda(s *site, c *vm.Call) (result interp.Slot, failure *thrown) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *thrown:
			failure = cause
		case *Error:
			failure = &thrown{Error: cause, class: "java/lang/Error"}
		default:
			panic(cause)
		}
	}()
	e.bindCaptured(s, c.Callee.Class.FindField(capturedField, "").Get(c.This()).Ref())
	params, typ := classfile.ParseMethodDescriptor(c.Callee.Descriptor)
	args := make([]value, len(params))
	for i, param := range params {
		args[i] = e.exact(e.load(param, c.Arg(i)))
	}
	v := e.apply(s.function, args)
	switch {
	case typ == "V" || v.typ == "V" && isReference(typ): // a void call was taken for one with a result
		return 0, nil
	case v.function != nil && e.abstractMethods(typ) == nil:
		e.eval(v.function.node)
	}
	return e.stored(e.assignable(s.node.Last().At, v, typ)), nil
}

func (e *evaluator) bindCaptured(s *site, array heap.Ref) {
	for i, object := range e.machine.Elements(array) {
		v := e.load(objectType, vm.RefSlot(object))
		if isPrimitive(s.types[i]) {
			v = e.unbox(0, v)
		}
		v.typ = s.types[i]
		v.erased = v.isNull() && v.typ == objectType
		e.bind(s.names[i], v).captured = true
	}
}

func (e *evaluator) apply(f function, args []value) value {
	if f.node.Kind == syntax.MethodRef {
		receiver, _ := e.variable(receiverName)
		f.receiver = receiver.value
		return e.callReference(&f, args)
	}
	for i, arg := range args {
		e.bindAs(f.node.Args[i], arg)
	}
	body := f.node.Last()
	if !body.IsStatement() {
		return e.argument(body)
	}
	end := e.execute(body)
	if end.by != nil && end.by.Kind == syntax.Return {
		return end.value
	}
	end.mustBeNormal()
	return voidValue()
}
