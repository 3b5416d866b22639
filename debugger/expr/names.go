package expr

import (
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// A place is a value and where it came from.
type place struct {
	value
	declared string            // the type that it can be assigned
	store    func(interp.Slot) // nil if it cannot be
	fixed    string            // then, what it is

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

func (e *evaluator) place(n *node) place {
	m := e.meaning(n)
	e.mustBeFound(m)
	if m.class != "" {
		fail(n.at, "%s is a class, not a value", spell(classfile.ClassDescriptor(m.class)))
	}
	return m.place
}

func (e *evaluator) mustBeFound(m meaning) {
	if m.unfound == "" {
		return
	}
	first, _, _ := strings.Cut(m.unfound, ".")
	names := e.scope.VariableNames()
	for c := range e.enclosing() {
		names = append(names, fieldNames(c)...)
	}
	message := "there is no variable, field or class " + first + " here" + spelling.Hint(first, slices.Values(names))
	if first == "this" {
		message = "there is no this in a static method"
	}
	panic(&Error{Offset: m.at, Message: message, OutOfScope: true})
}

func fieldNames(c *vm.Class) (names []string) {
	for ; c != nil; c = c.Super {
		for i := range c.Fields {
			if f := c.Fields[i]; !f.Injected {
				names = append(names, inspect.UTF8(strings.TrimPrefix(f.Name, "val$")))
			}
		}
	}
	return names
}

func (e *evaluator) meaning(n *node) meaning {
	switch n.kind {
	case indexNode:
		return meaning{place: e.element(n)}
	case nameNode:
		if p, found := e.named(n); found {
			return meaning{place: p}
		}
		return e.classOrPackage(n.text, n.at)
	case memberNode:
		switch of := e.meaning(n.args[0]); {
		case of.unfound != "":
			return e.classOrPackage(of.unfound+"."+n.text, of.at)
		case of.class != "":
			return e.staticMember(n, of.class)
		default:
			return meaning{place: e.instanceField(n, of.value)}
		}
	}
	return meaning{place: place{value: e.eval(n), fixed: "the result of an operation"}}
}

func (e *evaluator) classOrPackage(name string, at int) meaning {
	if class := e.scope.ResolveClass(name); class != "" {
		return meaning{class: class}
	}
	return meaning{unfound: name, at: at}
}

func (e *evaluator) this() (this value, found bool) {
	v, found := e.scope.Variable("this")
	if !found {
		return value{typ: nullType}, false
	}
	return e.load(e.scope.Class().Descriptor(), v.Slot), true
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
				if f := inner.Fields[i]; strings.HasPrefix(f.Name, "this$") && object != heap.Null && c != nil && f.Descriptor == c.Descriptor() {
					this = e.load(f.Descriptor, f.Get(object))
				}
			}
		}
	}
}

// named finds a variable or a field by its simple name.
func (e *evaluator) named(n *node) (p place, found bool) {
	if v, found := e.scope.Variable(n.text); found {
		p = place{value: e.load(v.Descriptor, v.Slot), declared: v.Descriptor, store: v.Store, fixed: n.text}
		if v.Erased || v.Guessed {
			p.value = e.exact(p.value)
		}
		if v.Guessed { // the code may rely on any type up to the object's own
			if p.declared = p.typ; p.isNull() {
				p.store, p.fixed = nil, "a null of unknown type"
			}
		}
		return p, true
	}
	if super := e.scope.Class().Super; n.text == "super" && super != nil {
		p.value, found = e.this()
		p.typ, p.fixed = super.Descriptor(), n.text
		return p, found
	}
	for c, this := range e.enclosing() {
		for _, name := range []string{n.text, "val$" + n.text} {
			switch f := findField(c, name); {
			case f == nil:
			case f.IsStatic():
				return e.staticMember(n, f.Class.Name).place, true
			case this.isNull():
				fail(n.at, "%s is an instance field, and there is no instance of %s here", n.text, spell(c.Descriptor()))
			default:
				return e.fieldOf(f, this), true
			}
		}
	}
	return p, false
}

func findField(c *vm.Class, name string) *vm.Field {
	if f := c.FindField(encode(name), ""); f != nil && !f.Injected {
		return f
	}
	return nil
}

func (e *evaluator) fieldOf(f *vm.Field, holder value) place {
	p := place{value: e.load(f.Descriptor, f.Get(e.object(holder))), declared: f.Descriptor, holder: holder, field: f}
	if strings.HasPrefix(f.Signature, "T") {
		p.value = e.exact(p.value)
	}
	if f.Flags.Has(classfile.Final) {
		p.fixed = "the final field " + inspect.UTF8(f.Name)
	} else {
		p.store = func(slot interp.Slot) { f.Set(e.object(holder), slot) }
	}
	return p
}

// classesOf lists where to look for a value's members: its declared class, then its object's.
func (e *evaluator) classesOf(n *node, v value) (classes []*vm.Class) {
	if v.typ != anyType && (!isReference(v.typ) || v.typ == nullType) {
		fail(n.at, "%s has no members", spell(v.typ))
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

func (e *evaluator) instanceField(n *node, of value) place {
	classes := e.classesOf(n, of)
	if n.text == "length" && strings.HasPrefix(e.exact(of).typ, "[") {
		if e.object(of) == heap.Null {
			return place{value: e.nullPointer(n, "I"), fixed: "an array's length"}
		}
		return place{value: value{typ: "I", slot: interp.Slot(e.machine.Heap.Length(e.object(of)))}, fixed: "an array's length"}
	}
	for _, c := range classes {
		switch f := findField(c, n.text); {
		case f == nil:
		case f.IsStatic():
			return e.staticMember(n, f.Class.Name).place
		case of.isText:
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
		fail(n.at, "%s has no field %s%s", spell(e.exact(of).typ), n.text, spelling.Hint(n.text, slices.Values(fieldNames(c))))
	}
	return place{value: e.nullPointer(n, anyType)}
}

func (e *evaluator) nullPointer(n *node, typ string) value {
	what := "the value"
	if of := n.args[0]; of != nil && (of.kind == nameNode || of.kind == memberNode) {
		what = of.text
	}
	return e.fault(n.at, typ, "%s is null", what)
}

func (e *evaluator) staticMember(n *node, class string) meaning {
	switch n.text {
	case "class":
		const typ = "Ljava/lang/Class;"
		if c := e.need(n.at, class); c != nil {
			return meaning{place: place{value: e.load(typ, vm.RefSlot(c.Mirror())), fixed: "a class"}}
		}
		return meaning{place: place{value: unknown(typ)}}
	case "this":
		for c, this := range e.enclosing() {
			if c.Name == class && !this.isNull() {
				return meaning{place: place{value: this, fixed: n.text}}
			}
		}
		fail(n.at, "there is no enclosing instance of %s here", spell(classfile.ClassDescriptor(class)))
	}
	var names []string
	for c := range Supertypes(class, e.scope.ClassFile) {
		for i := range c.Fields {
			if f := &c.Fields[i]; f.Name == encode(n.text) {
				return meaning{place: e.staticField(n, c, f)}
			}
		}
		if nested := c.Name + "$" + encode(n.text); e.scope.ClassFile(nested) != nil {
			return meaning{class: nested}
		}
	}
	for c := range Supertypes(class, e.scope.ClassFile) {
		for _, f := range c.Fields {
			names = append(names, inspect.UTF8(f.Name))
		}
	}
	fail(n.at, "%s has no field %s%s", spell(classfile.ClassDescriptor(class)), n.text, spelling.Hint(n.text, slices.Values(names)))
	return meaning{}
}

func (e *evaluator) staticField(n *node, file *classfile.Class, f *classfile.Field) place {
	c := e.scope.Loaded(file.Name)
	switch {
	case !f.Flags.Has(classfile.Static):
		fail(n.at, "%s is an instance field of %s, not a static one", n.text, spell(classfile.ClassDescriptor(file.Name)))
	case f.ConstantValue != 0 && f.Flags.Has(classfile.Final):
		p := place{fixed: "the constant " + n.text}
		if f.Descriptor == stringType {
			p.value = textValue(classfile.DecodeString(file.Pool.String(f.ConstantValue)))
		} else {
			p.value = value{typ: f.Descriptor, slot: interp.Slot(file.Pool.Bits(f.ConstantValue)), constant: widens(f.Descriptor, "I")}
		}
		return p
	case c != nil && (c.State >= vm.Initializing || c.DeclaredMethod("<clinit>", "") == nil):
	case e.rehearsing:
		return place{value: unknown(f.Descriptor), declared: f.Descriptor}
	case !e.calls:
		fail(n.at, "class %s is not initialised yet, and only an expression with a call runs the program's code", spell(classfile.ClassDescriptor(file.Name)))
	default:
		c = e.initialized(n.at, file.Name)
	}
	return e.fieldOf(c.FindField(f.Name, f.Descriptor), value{typ: nullType})
}

func (e *evaluator) element(n *node) place {
	array, index := e.exact(e.eval(n.args[0])), e.unbox(n.args[1].at, e.eval(n.args[1]))
	switch {
	case index.typ != anyType && !widens(index.typ, "I"):
		fail(n.args[1].at, "an index must be an int, not %s", spell(index.typ))
	case strings.HasPrefix(array.typ, "["):
	case e.mayHaveMore(array) && !isPrimitive(array.typ):
		return place{value: unknown(anyType)}
	default:
		fail(n.at, "%s is not an array", spell(array.typ))
	}
	typ, i := array.typ[1:], int(index.long())
	if e.object(array) == heap.Null || index.unknown {
		return place{value: e.nullPointer(n, typ), declared: typ}
	}
	if length := e.machine.Heap.Length(e.object(array)); i < 0 || i >= length {
		return place{value: e.fault(n.args[1].at, typ, "index %d is out of bounds for length %d", i, length), declared: typ}
	}
	inspector := e.scope.Inspector()
	return place{
		value: e.load(typ, inspector.Element(e.object(array), i).Slot), declared: typ, holder: array, index: i,
		store: func(slot interp.Slot) {
			if isReference(typ) {
				e.machine.SetElement(e.object(array), i, slot.Ref())
			} else {
				vm.Store(inspector.ElementAddr(e.object(array), i), typ[0], slot)
			}
		},
	}
}

// resolveType is the type that a cast, instanceof or new names.
func (e *evaluator) resolveType(n *node) string {
	name := strings.TrimRight(n.text, "[]")
	dimensions := strings.Repeat("[", strings.Count(n.text, "["))
	if typ := primitives[name]; typ != "" {
		return dimensions + typ
	}
	class := e.scope.ResolveClass(name)
	if class == "" {
		fail(n.at, "there is no class %s", name)
	}
	return dimensions + classfile.ClassDescriptor(class)
}
