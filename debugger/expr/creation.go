package expr

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

func (e *evaluator) construct(n *syntax.Node) value {
	if n.Args[0] == nil {
		typ := e.resolveType(n)
		return e.constructWith(n.At, typ, e.arguments(n.Args[1:]))
	}
	outer := e.exact(e.eval(n.Args[0]))
	args := append([]value{outer}, e.arguments(n.Args[1:])...)
	if outer.typ == anyType {
		return outer
	}
	inner := e.staticMember(&syntax.Node{At: n.At, Text: n.Type}, classOfType(outer.typ)).class
	return e.constructWith(n.At, classfile.ClassDescriptor(inner), args)
}

func (e *evaluator) constructWith(at int, typ string, args []value) value {
	if typ[0] != 'L' {
		syntax.Fail(at, "%s has no constructor", spell(typ))
	}
	c := e.need(at, classOfType(typ))
	if c == nil {
		return unknown(typ)
	}
	if c.Flags.Has(classfile.Abstract | classfile.Interface | classfile.Enum) {
		syntax.Fail(at, "%s cannot be instantiated", spell(typ))
	}
	all := e.withImplicitArguments(c, args)
	m, spread := e.choose(at, []*vm.Class{c}, "<init>", all)
	if m == nil { // the user may have written them out
		all = args
		m, spread = e.choose(at, []*vm.Class{c}, "<init>", all)
	}
	if m == nil && (!e.rehearsing || !slices.ContainsFunc(args, func(v value) bool { return v.unknown })) {
		noMethod(at, c, "<init>", args)
	}
	if e.rehearsing {
		return unknown(typ)
	}
	e.initialized(at, c.Name)
	e.scope.Changing()
	object := e.load(typ, vm.RefSlot(e.machine.Heap.New(c.Offset)))
	e.invoke(at, m, false, append([]value{object}, e.pass(at, m, all, spread)...))
	return object
}

// withImplicitArguments adds what javac passes to the constructor of an inner or a local class: the
// enclosing instance first, and the captured variables last.
func (e *evaluator) withImplicitArguments(c *vm.Class, args []value) []value {
	all := slices.Clone(args)
	if outer := outerClass(c.File); outer != "" {
		for _, this := range e.enclosing() {
			if e.isInstance(this, classfile.ClassDescriptor(outer)) {
				all = slices.Insert(all, 0, this)
				break
			}
		}
	}
	for _, f := range c.File.Fields {
		if name, isCaptured := strings.CutPrefix(f.Name, "val$"); isCaptured {
			if p, found := e.named(&syntax.Node{Text: inspect.UTF8(name)}); found {
				all = append(all, p.value)
			}
		}
	}
	return all
}

// outerClass is the class whose instance may enclose one of c, or "".
func outerClass(c *classfile.Class) string {
	for _, inner := range c.InnerClasses {
		switch {
		case inner.Inner != c.Name || inner.Flags.Has(classfile.Static):
		case c.Enclosing != nil:
			return c.Enclosing.Class
		default:
			return inner.Outer
		}
	}
	return ""
}

func (e *evaluator) index(at int, v value, what string) value {
	v = e.unbox(at, v)
	if v.typ != anyType && !widens(v.typ, "I") {
		syntax.Fail(at, "%s must be an int, not %s", what, spell(v.typ))
	}
	return v
}

func (e *evaluator) newArray(n *syntax.Node) value {
	typ := e.resolveType(n)
	var lengths []int32
	for _, arg := range n.Args {
		lengths = append(lengths, e.index(arg.At, e.eval(arg), "a length").slot.Int())
	}
	if e.rehearsing {
		return unknown(typ)
	}
	return e.allocate(n.At, e.needType(n.At, typ), lengths...)
}

// allocate makes an array as the program would, so that one that is too large is an exception.
func (e *evaluator) allocate(at int, class *vm.Class, lengths ...int32) value {
	var handle heap.Handle
	e.aside(at, "making the array", func(t *vm.Thread) error {
		return t.Aside(e.ctx, Budget, func(t *vm.Thread) error {
			array, err := t.NewMultiArray(class, lengths)
			if err == nil {
				handle = e.machine.Heap.NewHandle(array)
			}
			return err
		})
	})
	defer e.machine.Heap.FreeHandle(handle)
	return e.load(class.Descriptor(), vm.RefSlot(e.machine.Heap.Get(handle)))
}

// initialiser evaluates what a variable or an element of a type is given, which may be elements in braces.
func (e *evaluator) initialiser(n *syntax.Node, typ string) value {
	if n.Kind != syntax.Elements {
		return e.assignable(n.At, e.argument(n), typ)
	}
	if n.Type != "" {
		typ = e.resolveType(n)
	}
	if typ[0] != '[' {
		syntax.Fail(n.At, "%s is not an array", spell(typ))
	}
	elements := make([]value, len(n.Args))
	for i, arg := range n.Args {
		elements[i] = e.assignable(arg.At, e.initialiser(arg, typ[1:]), typ[1:])
	}
	if e.rehearsing {
		return unknown(typ)
	}
	return e.arrayOf(e.needType(n.At, typ[1:]), elements)
}

// arrayOf makes an array of values that have its type of element.
func (e *evaluator) arrayOf(element *vm.Class, values []value) value {
	e.scope.Changing()
	array := e.load("["+element.Descriptor(), vm.RefSlot(e.machine.NewArray(element, len(values))))
	for i, v := range values {
		e.storeElement(array, i, v)
	}
	return array
}

func (e *evaluator) storeElement(array value, i int, v value) {
	typ := array.typ[1:]
	if isReference(typ) {
		e.machine.SetElement(e.object(array), i, e.stored(v).Ref())
	} else {
		vm.Store(e.scope.Inspector().ElementAddr(e.object(array), i), typ[0], v.slot)
	}
}

func (e *evaluator) element(n *syntax.Node) place {
	array := e.exact(e.eval(n.Args[0]))
	index := e.index(n.Args[1].At, e.eval(n.Args[1]), "an index")
	switch {
	case strings.HasPrefix(array.typ, "["):
	case e.mayHaveMore(array) && !isPrimitive(array.typ):
		return place{value: unknown(anyType)}
	default:
		syntax.Fail(n.At, "%s is not an array", spell(array.typ))
	}
	typ := array.typ[1:]
	i := int(index.long())
	if e.object(array) == heap.Null || index.unknown {
		return place{value: e.nullPointer(n, typ), declared: typ}
	}
	length := e.machine.Heap.Length(e.object(array))
	if i < 0 || i >= length {
		const class = "java/lang/ArrayIndexOutOfBoundsException"
		return place{value: e.fault(n.Args[1].At, typ, class, "index %d is out of bounds for length %d", i, length), declared: typ}
	}
	return place{
		value: e.load(typ, e.scope.Inspector().Element(e.object(array), i).Slot), declared: typ, holder: array, index: i,
		store: func(v value) {
			e.scope.Changing()
			e.storeElement(array, i, v)
		},
	}
}
