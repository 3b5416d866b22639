package expr

// Which interfaces a lambda or a method reference can implement. Erasure leaves only the number of
// parameters and whether there is a result, and those choose among overloads as javac does (JLS 15.12.2.1).

import (
	"slices"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
)

// A function is a lambda or a method reference that has not been given an interface yet.
type function struct {
	node *syntax.Node
	// A method reference has either a type before its colons, or a receiver.
	qualifier string
	receiver  value
}

func (e *evaluator) function(n *syntax.Node) *function {
	f := &function{node: n}
	switch {
	case n.Kind == syntax.Lambda && e.rehearsing:
		e.rehearseLambda(n)
	case n.Kind == syntax.Lambda:
	case n.Args[0].Kind == syntax.TypeName:
		f.qualifier = e.resolveType(n.Args[0])
	default:
		of := e.meaning(n.Args[0])
		e.mustBeFound(of)
		if of.class != "" {
			f.qualifier = classfile.ClassDescriptor(of.class)
		} else if of.isNull() {
			e.nullPointer(n, anyType)
		}
		f.receiver = of.value
	}
	if n.Kind == syntax.MethodRef {
		e.checkReference(f)
	}
	return f
}

func (e *evaluator) rehearseLambda(n *syntax.Node) {
	outer := e.locals
	defer func() { e.locals = outer }()
	e.locals = nil
	for _, l := range outer {
		captured := *l
		captured.captured = true
		e.locals = append(e.locals, &captured)
	}
	for _, parameter := range n.Args[:len(n.Args)-1] {
		e.bindAs(parameter, unknown(anyType))
	}
	e.branch(false, func() value {
		if n.Last().IsStatement() {
			return e.execute(n.Last()).value
		}
		return e.argument(n.Last())
	})
}

// classesNamed lists where a reference's method may be. In a rehearsal that may not be known.
func (e *evaluator) classesNamed(f *function) []*vm.Class {
	if f.qualifier == "" {
		return e.classesOf(f.node, f.receiver)
	}
	if c := e.needType(f.node.At, f.qualifier); c != nil {
		return []*vm.Class{c}
	}
	return nil
}

func (f *function) methodName() string {
	if f.node.Text == "new" {
		return "<init>"
	}
	return f.node.Text
}

func (e *evaluator) checkReference(f *function) {
	classes := e.classesNamed(f)
	if len(classes) == 0 || f.qualifier == "" && e.mayHaveMore(f.receiver) {
		return
	}
	c := classes[len(classes)-1]
	if overloads(c, f.methodName()) == nil && (!c.IsArray() || f.node.Text != "new") {
		noMethod(f.node.At, c, f.methodName(), nil)
	}
}

// abstractMethods are what a lambda of a functional interface implements: one method, perhaps under
// several descriptors. It is nil for any other type.
func (e *evaluator) abstractMethods(typ string) (methods []*classfile.Method) {
	if typ == "" || typ[0] != 'L' {
		return nil
	}
	file := e.scope.ClassFile(classOfType(typ))
	if file == nil || !file.Flags.Has(classfile.Interface) {
		return nil
	}
	object := e.machine.BootClass("java/lang/Object")
	seen := map[string]bool{}
	for c := range Supertypes(classOfType(typ), e.scope.ClassFile) {
		for i := range c.Methods {
			m := &c.Methods[i]
			inherited := object.DeclaredMethod(m.Name, m.Descriptor)
			if !seen[m.Name+m.Descriptor] && m.Flags.Has(classfile.Abstract) && (inherited == nil || !inherited.Flags.Has(classfile.Public)) {
				methods = append(methods, m)
			}
			seen[m.Name+m.Descriptor] = true
		}
	}
	if slices.ContainsFunc(methods, func(m *classfile.Method) bool {
		return m.Name != methods[0].Name || arity(m.Descriptor) != arity(methods[0].Descriptor)
	}) {
		return nil
	}
	return methods
}

func arity(descriptor string) int {
	params, _ := classfile.ParseMethodDescriptor(descriptor)
	return len(params)
}

func returnsVoid(m *classfile.Method) bool { return classfile.ResultOf(m.Descriptor) == "V" }

func (e *evaluator) implements(f *function, typ string) bool {
	methods := e.abstractMethods(typ)
	if methods == nil {
		return false
	}
	count := arity(methods[0].Descriptor)
	if f.node.Kind == syntax.MethodRef {
		return e.refersToArity(f, count)
	}
	return count == len(f.node.Args)-1 && bodyFits(f.node.Last(), returnsVoid(methods[0]))
}

// bodyFits reports whether a lambda's body can be that of a void method, or of one with a result.
func bodyFits(body *syntax.Node, void bool) bool {
	switch body.Kind {
	case syntax.Call, syntax.New, syntax.Assign, syntax.Postfix:
		return true
	case syntax.Block:
	default:
		return !void
	}
	for n := range body.OutsideLambdas() {
		if n.Kind == syntax.Return {
			return (n.Args[0] == nil) == void
		}
	}
	return void || body.Args != nil && body.Last().Kind == syntax.Throw
}

func (e *evaluator) refersToArity(f *function, count int) bool {
	classes := e.classesNamed(f)
	if len(classes) == 0 || f.qualifier == "" && e.mayHaveMore(f.receiver) {
		return true
	}
	c := classes[len(classes)-1]
	if c.IsArray() && f.node.Text == "new" {
		return count == 1
	}
	if f.node.Text == "new" && outerClass(c.File) != "" {
		return true
	}
	return slices.ContainsFunc(overloads(c, f.methodName()), func(m *vm.Method) bool {
		given := count
		if f.qualifier != "" && !m.IsStatic() && m.Name != "<init>" {
			given-- // the first is the receiver
		}
		_, fixed := paramsFor(m, given, false)
		_, spread := paramsFor(m, given, true)
		return fixed || spread
	})
}

// callReference applies JLS 15.13.3.
func (e *evaluator) callReference(f *function, args []value) value {
	n := f.node
	classes := e.classesNamed(f)
	switch {
	case f.qualifier == "":
		return e.callOn(n, classes, f.receiver, args)
	case n.Text == "new" && classes[0].IsArray():
		return e.allocate(n.At, classes[0], e.index(n.At, args[0], "a length").slot.Int())
	case n.Text == "new":
		return e.constructWith(n.At, f.qualifier, args)
	}
	m, _ := e.choose(n.At, classes, n.Text, slices.Clone(args))
	if len(args) == 0 || m != nil && m.IsStatic() {
		return e.callOn(n, classes, value{typ: nullType}, args)
	}
	receiver := e.castTo(n.At, args[0], f.qualifier)
	return e.callOn(n, e.classesOf(n, receiver), receiver, args[1:])
}
