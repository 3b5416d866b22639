package expr

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

func findField(c *vm.Class, name string) *vm.Field {
	f := c.FindField(encode(name), "")
	if f != nil && !f.Injected {
		return f
	}
	return nil
}

func (e *evaluator) fieldOf(f *vm.Field, holder value) place {
	p := place{value: e.load(f.Descriptor, f.Get(e.object(holder))), declared: f.Descriptor, signature: f.Signature, holder: holder, field: f}
	if strings.HasPrefix(f.Signature, "T") {
		p.value = e.exact(p.value)
	}
	if f.Flags.Has(classfile.Final) {
		p.fixed = "the final field " + inspect.UTF8(f.Name)
	} else {
		p.store = func(v value) {
			e.scope.Changing()
			f.Set(e.object(holder), e.stored(v))
		}
	}
	return p
}

// classesOf lists where to look for a value's members: its declared class, then its object's.
func (e *evaluator) classesOf(n *syntax.Node, v value) (classes []*vm.Class) {
	if v.typ != anyType && (!isReference(v.typ) || v.typ == nullType) {
		syntax.Fail(n.At, "%s has no members", spell(v.typ))
	}
	if actual := e.classOf(v); actual != nil {
		classes = []*vm.Class{supertype(actual, classOfType(v.typ)), actual}
	} else if v.typ != anyType {
		classes = []*vm.Class{e.scope.Loaded(classOfType(v.typ))}
	}
	return slices.Compact(slices.DeleteFunc(classes, func(c *vm.Class) bool { return c == nil }))
}

// mayHaveMore reports whether a rehearsal must allow that a value has members which it lacks now.
func (e *evaluator) mayHaveMore(v value) bool {
	return e.rehearsing && v.typ != stringType && (e.guarded > 0 || v.unknown || v.isNull())
}

func (e *evaluator) instanceField(n *syntax.Node, of value) place {
	classes := e.classesOf(n, of)
	if n.Text == "length" && strings.HasPrefix(e.exact(of).typ, "[") {
		if e.object(of) == heap.Null {
			return place{value: e.nullPointer(n, "I"), fixed: "an array's length"}
		}
		return place{value: value{typ: "I", slot: interp.Slot(e.machine.Heap.Length(e.object(of)))}, fixed: "an array's length"}
	}
	for _, c := range classes {
		f := findField(c, n.Text)
		switch {
		case f == nil:
		case f.IsStatic():
			return e.staticMember(n, f.Class.Name).place
		case of.isText:
			e.scope.Changing()
			return e.fieldOf(f, e.load(stringType, e.stored(of)))
		case e.object(of) == heap.Null && strings.HasPrefix(f.Signature, "T"):
			return place{value: e.nullPointer(n, anyType)}
		case e.object(of) == heap.Null:
			return place{value: e.nullPointer(n, f.Descriptor), declared: f.Descriptor}
		default:
			return e.fieldOf(f, of)
		}
	}
	if !e.mayHaveMore(of) && !of.isNull() {
		c := e.classOf(of)
		syntax.Fail(n.At, "%s has no field %s%s", spell(e.exact(of).typ), n.Text, spelling.Hint(n.Text, slices.Values(fieldNames(c))))
	}
	return place{value: e.nullPointer(n, anyType)}
}

func (e *evaluator) nullPointer(n *syntax.Node, typ string) value {
	what := "the value"
	of := n.Args[0]
	if of != nil && (of.Kind == syntax.Name || of.Kind == syntax.Member) {
		what = of.Text
	}
	return e.fault(n.At, typ, nullPointer, "%s is null", what)
}

const classType = "Ljava/lang/Class;"

// classLiteral is int.class and the like, whose type is not a class's name.
func (e *evaluator) classLiteral(n *syntax.Node) place {
	typ := "V"
	if n.Type != "void" {
		typ = e.resolveType(n)
	}
	c := e.needType(n.At, typ)
	if c == nil {
		return place{value: unknown(classType)}
	}
	return place{value: e.load(classType, vm.RefSlot(c.Mirror())), fixed: "a class"}
}

func (e *evaluator) staticMember(n *syntax.Node, class string) meaning {
	switch n.Text {
	case "class":
		if c := e.need(n.At, class); c != nil {
			return meaning{place: place{value: e.load(classType, vm.RefSlot(c.Mirror())), fixed: "a class"}}
		}
		return meaning{place: place{value: unknown(classType)}}
	case "this":
		for c, this := range e.enclosing() {
			if c.Name == class && !this.isNull() {
				return meaning{place: place{value: this, fixed: n.Text}}
			}
		}
		syntax.Fail(n.At, "there is no enclosing instance of %s here", spell(classfile.ClassDescriptor(class)))
	}
	var names []string
	for c := range Supertypes(class, e.scope.ClassFile) {
		for i := range c.Fields {
			f := &c.Fields[i]
			if f.Name == encode(n.Text) {
				return meaning{place: e.staticField(n, c, f)}
			}
		}
		nested := c.Name + "$" + encode(n.Text)
		if e.scope.ClassFile(nested) != nil {
			return meaning{class: nested}
		}
	}
	for c := range Supertypes(class, e.scope.ClassFile) {
		for _, f := range c.Fields {
			names = append(names, inspect.UTF8(f.Name))
		}
	}
	syntax.Fail(n.At, "%s has no field %s%s", spell(classfile.ClassDescriptor(class)), n.Text, spelling.Hint(n.Text, slices.Values(names)))
	return meaning{}
}

func (e *evaluator) staticField(n *syntax.Node, file *classfile.Class, f *classfile.Field) place {
	c := e.scope.Loaded(file.Name)
	switch {
	case !f.Flags.Has(classfile.Static):
		syntax.Fail(n.At, "%s is an instance field of %s, not a static one", n.Text, spell(classfile.ClassDescriptor(file.Name)))
	case f.ConstantValue != 0 && f.Flags.Has(classfile.Final):
		p := place{fixed: "the constant " + n.Text}
		if f.Descriptor == stringType {
			p.value = textValue(classfile.DecodeString(file.Pool.String(f.ConstantValue)))
			p.constant = true
		} else {
			p.value = value{typ: f.Descriptor, slot: interp.Slot(file.Pool.Bits(f.ConstantValue)), constant: widens(f.Descriptor, "I")}
		}
		return p
	case c != nil && (c.State >= vm.Initializing || c.DeclaredMethod("<clinit>", "") == nil):
	case e.rehearsing:
		return place{value: unknown(f.Descriptor), declared: f.Descriptor}
	case !e.calls:
		syntax.Fail(n.At, "class %s is not initialised yet, and only an expression with a call runs the program's code", spell(classfile.ClassDescriptor(file.Name)))
	default:
		c = e.initialized(n.At, file.Name)
	}
	return e.fieldOf(c.FindField(f.Name, f.Descriptor), value{typ: nullType})
}
