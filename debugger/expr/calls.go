package expr

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/interp"
)

// argument is eval where there is a target type, so that a lambda may stand there.
func (e *evaluator) argument(n *syntax.Node) value {
	switch {
	case n.IsFunction():
		return value{typ: functionType, function: e.function(n)}
	case n.Kind == syntax.Conditional:
		return e.conditional(n, e.argument)
	}
	return e.eval(n)
}

func (e *evaluator) arguments(nodes []*syntax.Node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = e.argument(n)
	}
	return values
}

// callee finds the classes in which a call's method may be, and its receiver if there is one.
func (e *evaluator) callee(n *syntax.Node) (classes []*vm.Class, receiver value) {
	if n.Args[0] == nil {
		for c, this := range e.enclosing() {
			if overloads(c, n.Text) != nil {
				return []*vm.Class{c}, this
			}
		}
		for _, class := range e.scope.StaticImports(n.Text) {
			if e.declaresMethod(class, n.Text) {
				return e.staticCallee(n, class)
			}
		}
		return []*vm.Class{e.scope.Class()}, value{typ: nullType}
	}
	of := e.meaning(n.Args[0])
	e.mustBeFound(of)
	if of.class == "" {
		return e.classesOf(n, of.value), of.value
	}
	return e.staticCallee(n, of.class)
}

func (e *evaluator) declaresMethod(class, name string) bool {
	for c := range Supertypes(class, e.scope.ClassFile) {
		if slices.ContainsFunc(c.Methods, func(m classfile.Method) bool { return m.Name == encode(name) }) {
			return true
		}
	}
	return false
}

func (e *evaluator) staticCallee(n *syntax.Node, class string) (classes []*vm.Class, receiver value) {
	if c := e.need(n.At, class); c != nil {
		return []*vm.Class{c}, value{typ: nullType}
	}
	return nil, unknown(anyType)
}

func (e *evaluator) call(n *syntax.Node) value {
	classes, receiver := e.callee(n)
	return e.callOn(n, classes, receiver, e.arguments(n.Args[1:]))
}

// callOn calls the method that a call or a method reference names.
func (e *evaluator) callOn(n *syntax.Node, classes []*vm.Class, receiver value, args []value) value {
	if v, ok := e.stringMethod(n.Text, receiver, args); ok {
		return v
	}
	m, spread := e.choose(n.At, classes, n.Text, args)
	switch {
	case m == nil && (receiver.isNull() && receiver.typ != nullType || receiver.typ != nullType && e.mayHaveMore(receiver)):
		return e.nullPointer(n, anyType)
	case m == nil && e.rehearsing && slices.ContainsFunc(args, func(v value) bool { return v.unknown && isReference(v.typ) }) && overloads(classes[len(classes)-1], n.Text) != nil:
		return unknown(anyType)
	case m == nil:
		noMethod(n.At, classes[len(classes)-1], n.Text, args)
	case m.IsStatic():
		return e.invoke(n.At, m, false, e.pass(n.At, m, args, spread))
	case receiver.typ == nullType:
		syntax.Fail(n.At, "%s is an instance method, and needs an instance of %s", n.Text, spell(m.Class.Descriptor()))
	case receiver.isNull():
		e.nullPointer(n, anyType)
	}
	virtual := n.Args[0] == nil || n.Args[0].Kind != syntax.Name || n.Args[0].Text != "super"
	result := e.invoke(n.At, m, virtual, append([]value{receiver}, e.pass(n.At, m, args, spread)...))
	if m.Name == "clone" && strings.HasPrefix(receiver.typ, "[") {
		result.typ = receiver.typ
	}
	return result
}

// stringMethod answers the questions that conditions most often ask of strings, without running Java.
func (e *evaluator) stringMethod(name string, receiver value, args []value) (result value, ok bool) {
	if e.rehearsing || e.classOf(receiver) == nil || !e.isString(receiver) {
		return result, false
	}
	chars, _ := e.chars(receiver)
	switch {
	case name == "length" && len(args) == 0:
		return value{typ: "I", slot: interp.Slot(len(chars))}, true
	case name == "isEmpty" && len(args) == 0:
		return boolValue(len(chars) == 0), true
	case name == "equals" && len(args) == 1:
		return boolValue(e.sameText(receiver, args[0])), true
	}
	return result, false
}

// pass converts arguments to a method's parameters.
func (e *evaluator) pass(at int, m *vm.Method, args []value, spread bool) []value {
	types, _ := paramsFor(m, len(args), spread)
	for i := range args {
		args[i] = e.coerce(at, args[i], types[i])
	}
	if !spread || e.rehearsing {
		return args
	}
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	last := len(params) - 1
	var element *vm.Class
	e.aside(at, "loading the class", func(t *vm.Thread) error {
		return t.Aside(e.ctx, Budget, func(t *vm.Thread) (err error) {
			element, err = t.LoadType(m.Class.Loader, params[last][1:])
			return err
		})
	})
	return append(args[:last:last], e.arrayOf(element, args[last:]))
}

func (e *evaluator) invoke(at int, m *vm.Method, virtual bool, args []value) value {
	typ := classfile.ResultOf(m.Descriptor)
	_, generic, _ := strings.Cut(m.Method.Signature, ")")
	erased := strings.HasPrefix(strings.TrimLeft(generic, "["), "T")
	if e.rehearsing {
		if erased || slices.ContainsFunc(args, func(v value) bool { return v.typ == anyType }) {
			return unknown(anyType)
		}
		return unknown(typ)
	}
	call := e.callAside
	if e.dryRun != nil {
		call = e.callDry
	}
	result := call(at, m, virtual, args)
	if erased {
		return e.exact(e.load(typ, result))
	}
	return e.load(typ, result)
}

func (e *evaluator) callAside(at int, m *vm.Method, virtual bool, args []value) interp.Slot {
	for i, arg := range args {
		if arg.isText {
			e.scope.Changing()
			args[i] = e.load(stringType, e.stored(arg))
		}
	}
	var result interp.Slot
	e.aside(at, "the call of "+inspect.UTF8(m.Name), func(t *vm.Thread) (err error) {
		result, err = t.CallAside(e.ctx, Budget, m, virtual, func() (slots []interp.Slot) {
			e.refresh()
			for _, arg := range args {
				slots = append(slots, e.stored(arg))
			}
			return slots
		})
		return err
	})
	return result
}
