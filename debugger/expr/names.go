package expr

import (
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// A place is a value and where it came from.
type place struct {
	value
	declared  string      // the type that it can be assigned
	signature string      // the declared type with its type arguments, if it has any
	store     func(value) // nil if it cannot be assigned
	fixed     string      // what to call it in a message, if it cannot be assigned

	holder value
	field  *vm.Field
	index  int
}

// A meaning is what stands before a dot: a value, a class, or else the start of a package's name.
type meaning struct {
	place
	class   string
	unfound string // the dotted name so far
	at      int    // where that began
}

func encode(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > 0xffff }) {
		return name
	}
	return classfile.EncodeString(utf16.Encode([]rune(name)))
}

func (e *evaluator) place(n *syntax.Node) place {
	m := e.meaning(n)
	e.mustBeFound(m)
	if m.class != "" {
		syntax.Fail(n.At, "%s is a class, not a value", spell(classfile.ClassDescriptor(m.class)))
	}
	return m.place
}

func (e *evaluator) mustBeFound(m meaning) {
	if m.unfound == "" {
		return
	}
	first, _, _ := strings.Cut(m.unfound, ".")
	message := "there is no variable, field or class " + first + " here" + spelling.Hint(first, slices.Values(e.visibleNames()))
	if first == "this" {
		message = "there is no this in a static method"
	}
	panic(&syntax.Error{Offset: m.at, Message: message, OutOfScope: true, Name: first})
}

// visibleNames lists the variables and the fields that need no qualifier.
func (e *evaluator) visibleNames() []string {
	names := slices.Concat(e.scope.VariableNames(), e.scope.Variables().names())
	for _, l := range e.locals {
		names = append(names, l.name)
	}
	for c := range e.enclosing() {
		names = append(names, fieldNames(c)...)
	}
	return names
}

func fieldNames(c *vm.Class) (names []string) {
	for ; c != nil; c = c.Super {
		for i := range c.Fields {
			f := c.Fields[i]
			if !f.Injected {
				names = append(names, inspect.UTF8(strings.TrimPrefix(f.Name, "val$")))
			}
		}
	}
	return names
}

func (e *evaluator) meaning(n *syntax.Node) meaning {
	switch n.Kind {
	case syntax.Index:
		return meaning{place: e.element(n)}
	case syntax.Name:
		if p, found := e.named(n); found {
			return meaning{place: p}
		}
		return e.classOrPackage(n.Text, n.At)
	case syntax.Member:
		if n.Args[0].Kind == syntax.TypeName {
			return meaning{place: e.classLiteral(n.Args[0])}
		}
		of := e.meaning(n.Args[0])
		switch {
		case of.unfound != "":
			return e.classOrPackage(of.unfound+"."+n.Text, of.at)
		case of.class != "":
			return e.staticMember(n, of.class)
		default:
			return meaning{place: e.instanceField(n, of.value)}
		}
	}
	return meaning{place: place{value: e.eval(n), fixed: "the result of an operation"}}
}

func (e *evaluator) classOrPackage(name string, at int) meaning {
	class, err := e.scope.ResolveClass(name)
	if err != nil {
		syntax.Fail(at, "%v", err)
	}
	if class != "" {
		return meaning{class: class}
	}
	return meaning{unfound: name, at: at}
}

func (e *evaluator) this() (this value, found bool) {
	p, found := e.variable("this")
	if !found {
		return value{typ: nullType}, false
	}
	p.typ = e.scope.Class().Descriptor()
	return p.value, true
}

// enclosing yields the frame's class and those around it, each with its instance or null.
func (e *evaluator) enclosing() func(func(*vm.Class, value) bool) {
	return func(yield func(*vm.Class, value) bool) {
		this, _ := e.this()
		for c := e.scope.Class(); c != nil && yield(c, this); {
			inner, object := c, e.object(this)
			c, this = nil, value{typ: nullType}
			if dollar := strings.LastIndexByte(inner.Name, '$'); dollar > 0 {
				c = e.scope.Loaded(strings.TrimRight(inner.Name[:dollar], "$"))
			}
			for i := range inner.Fields {
				f := inner.Fields[i]
				if strings.HasPrefix(f.Name, "this$") && object != heap.Null && c != nil && f.Descriptor == c.Descriptor() {
					this = e.load(f.Descriptor, f.Get(object))
				}
			}
		}
	}
}

// named finds a variable or a field by its simple name.
func (e *evaluator) named(n *syntax.Node) (p place, found bool) {
	if p, found := e.variable(n.Text); found {
		return p, true
	}
	// A later var must not change what a breakpoint's condition means.
	if e.scope.Variables().has(n.Text) && !e.isCondition {
		return e.sessionVariable(n), true
	}
	if p, found := e.field(n); found {
		return p, true
	}
	if e.scope.Variables().has(n.Text) {
		return e.sessionVariable(n), true
	}
	return p, false
}

// field finds a field of an enclosing class, or one that the source imports.
func (e *evaluator) field(n *syntax.Node) (p place, found bool) {
	super := e.scope.Class().Super
	if n.Text == "super" && super != nil {
		p.value, found = e.this()
		p.typ = super.Descriptor()
		p.fixed = n.Text
		return p, found
	}
	for c, this := range e.enclosing() {
		captured := "val$" + n.Text
		if linemap.IsKotlin(c.File) {
			captured = "$" + n.Text
		}
		for _, name := range []string{n.Text, captured} {
			f := findField(c, name)
			switch {
			case f == nil:
			case f.IsStatic():
				return e.staticMember(n, f.Class.Name).place, true
			case this.isNull():
				syntax.Fail(n.At, "%s is an instance field, and there is no instance of %s here", n.Text, spell(c.Descriptor()))
			default:
				return e.fieldOf(f, this), true
			}
		}
	}
	for _, class := range e.scope.StaticImports(n.Text) {
		for c := range Supertypes(class, e.scope.ClassFile) {
			if slices.ContainsFunc(c.Fields, func(f classfile.Field) bool { return f.Name == encode(n.Text) && f.Flags.Has(classfile.Static) }) {
				return e.staticMember(n, c.Name).place, true
			}
		}
	}
	return p, false
}

// resolveType is the type that a node names.
func (e *evaluator) resolveType(n *syntax.Node) string {
	name := strings.TrimRight(n.Type, "[]")
	dimensions := strings.Repeat("[", strings.Count(n.Type, "["))
	if len(dimensions) > classfile.MaxDimensions {
		syntax.Fail(n.At, "an array has at most %d dimensions", classfile.MaxDimensions)
	}
	if typ := syntax.Primitive(name); typ != "" {
		return dimensions + typ
	}
	class := e.classOrPackage(name, n.At).class
	if class == "" {
		syntax.Fail(n.At, "there is no class %s", name)
	}
	return dimensions + classfile.ClassDescriptor(class)
}
