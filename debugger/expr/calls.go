package expr

import (
	"errors"
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/spelling"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// Budget is how many method entries and loop turns one call may take.
const Budget = 100_000_000

func (e *evaluator) evalAll(nodes []*node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = e.eval(n)
	}
	return values
}

// callee finds the classes in which a call's method may be, and its receiver if there is one.
func (e *evaluator) callee(n *node) (classes []*vm.Class, receiver value) {
	if n.args[0] == nil {
		for c, this := range e.enclosing() {
			if overloads(c, n.text) != nil {
				return []*vm.Class{c}, this
			}
		}
		return []*vm.Class{e.scope.Class()}, value{typ: nullType}
	}
	of := e.meaning(n.args[0])
	if e.mustBeFound(of); of.class == "" {
		return e.classesOf(n, of.value), of.value
	}
	if c := e.need(n.at, of.class); c != nil {
		return []*vm.Class{c}, value{typ: nullType}
	}
	return nil, unknown(anyType)
}

func (e *evaluator) call(n *node) value {
	classes, receiver := e.callee(n)
	args := e.evalAll(n.args[1:])
	if v, ok := e.stringMethod(n.text, receiver, args); ok {
		return v
	}
	m, spread := e.choose(n.at, classes, n.text, args)
	switch {
	case m == nil && (receiver.isNull() && receiver.typ != nullType || receiver.typ != nullType && e.mayHaveMore(receiver)):
		return e.nullPointer(n, anyType)
	case m == nil && e.rehearsing && slices.ContainsFunc(args, func(v value) bool { return v.unknown && isReference(v.typ) }) && overloads(classes[len(classes)-1], n.text) != nil:
		return unknown(anyType)
	case m == nil:
		noMethod(n.at, classes[len(classes)-1], n.text, args)
	case m.IsStatic():
		return e.invoke(n.at, m, false, e.pass(n.at, m, args, spread))
	case receiver.typ == nullType:
		fail(n.at, "%s is an instance method, and needs an instance of %s", n.text, spell(m.Class.Descriptor()))
	case receiver.isNull():
		e.nullPointer(n, anyType)
	}
	virtual := n.args[0] == nil || n.args[0].kind != nameNode || n.args[0].text != "super"
	return e.invoke(n.at, m, virtual, append([]value{receiver}, e.pass(n.at, m, args, spread)...))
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

func (e *evaluator) construct(n *node) value {
	typ, args := e.resolveType(n), e.evalAll(n.args)
	if typ[0] != 'L' {
		fail(n.at, "new makes only instances of classes")
	}
	c := e.need(n.at, classOfType(typ))
	if c == nil {
		return unknown(typ)
	}
	if c.Flags.Has(classfile.Abstract | classfile.Interface | classfile.Enum) {
		fail(n.at, "%s cannot be instantiated", spell(typ))
	}
	m, spread := e.choose(n.at, []*vm.Class{c}, "<init>", args)
	if m == nil && (!e.rehearsing || !slices.ContainsFunc(args, func(v value) bool { return v.unknown })) {
		noMethod(n.at, c, "<init>", args)
	}
	if e.rehearsing {
		return unknown(typ)
	}
	e.initialized(n.at, c.Name)
	e.scope.Changing()
	object := e.load(typ, vm.RefSlot(e.machine.Heap.New(c.Offset)))
	e.invoke(n.at, m, false, append([]value{object}, e.pass(n.at, m, args, spread)...))
	return object
}

// methodsOf lists a class's methods and those that it inherits, the overriding before the overridden.
// An empty name stands for any.
func methodsOf(c *vm.Class, name string) (methods []*vm.Method) {
	var types []*vm.Class
	for ; c != nil; c = c.Super {
		types = append(types, c)
	}
	for i := 0; i < len(types); i++ {
		for j := range types[i].Methods {
			if m := types[i].Methods[j]; (m.Name == name || name == "") && !m.Flags.Has(classfile.Bridge) && (i == 0 || m.Name[0] != '<') {
				methods = append(methods, m)
			}
		}
		for _, super := range types[i].Interfaces {
			if !slices.Contains(types, super) {
				types = append(types, super)
			}
		}
	}
	return methods
}

func overloads(c *vm.Class, name string) (found []*vm.Method) {
	for _, m := range methodsOf(c, encode(name)) {
		if !slices.ContainsFunc(found, func(other *vm.Method) bool {
			return classfile.ParamsOf(other.Descriptor) == classfile.ParamsOf(m.Descriptor)
		}) {
			found = append(found, m)
		}
	}
	return found
}

func noMethod(at int, c *vm.Class, name string, args []value) {
	var known, given []string
	for _, m := range overloads(c, name) {
		params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
		known = append(known, spellAll(params))
	}
	if known == nil {
		for _, m := range methodsOf(c, "") {
			known = append(known, inspect.UTF8(m.Name))
		}
		fail(at, "%s has no method %s%s", spell(c.Descriptor()), name, spelling.Hint(name, slices.Values(known)))
	}
	for _, arg := range args {
		given = append(given, arg.typ)
	}
	fail(at, "%s.%s takes %s, not %s", spell(c.Descriptor()), name, strings.Join(known, " or "), spellAll(given))
}

func spellAll(types []string) string {
	names := make([]string, len(types))
	for i, typ := range types {
		names[i] = spell(typ)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// paramsFor lists the types that a method takes count arguments as, or returns false.
func paramsFor(m *vm.Method, count int, spread bool) ([]string, bool) {
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	if !spread {
		return params, len(params) == count
	}
	last := len(params) - 1
	if !m.Flags.Has(classfile.Varargs) || last < 0 || count < last || params[last][0] != '[' {
		return nil, false
	}
	return append(params[:last:last], slices.Repeat([]string{params[last][1:]}, count-last)...), true
}

// choose applies JLS 15.12.2 with the declared types, and failing that with the objects' classes.
// spread says that the last arguments go into an array.
func (e *evaluator) choose(at int, classes []*vm.Class, name string, args []value) (m *vm.Method, spread bool) {
	for range 2 {
		for _, c := range classes {
			candidates := overloads(c, name)
			for _, phase := range []struct{ boxing, spread bool }{{false, false}, {true, false}, {true, true}} {
				applicable := slices.DeleteFunc(slices.Clone(candidates), func(m *vm.Method) bool {
					params, ok := paramsFor(m, len(args), phase.spread)
					return !ok || !slices.EqualFunc(args, params, func(v value, to string) bool { return e.fits(v, to, phase.boxing) })
				})
				if len(applicable) > 0 {
					return e.mostSpecific(at, applicable, args, phase.spread), phase.spread
				}
			}
		}
		for i := range args {
			args[i] = e.exact(args[i])
		}
	}
	return nil, false
}

func (e *evaluator) mostSpecific(at int, applicable []*vm.Method, args []value, spread bool) *vm.Method {
	for _, m := range applicable {
		own, _ := paramsFor(m, len(args), spread)
		if !slices.ContainsFunc(applicable, func(other *vm.Method) bool {
			theirs, _ := paramsFor(other, len(args), spread)
			return !slices.EqualFunc(own, theirs, func(a, b string) bool { return e.fits(unknown(a), b, false) })
		}) {
			return m
		}
	}
	if !slices.ContainsFunc(args, func(v value) bool { return v.typ == anyType }) {
		fail(at, "the call is ambiguous between %s and %s; cast an argument", applicable[0].Signature(), applicable[1].Signature())
	}
	return applicable[0]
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
	array := e.machine.NewArray(element, len(args)-last)
	for i, arg := range args[last:] {
		if element.Primitive == 0 {
			e.machine.SetElement(array, i, e.stored(arg).Ref())
		} else {
			vm.Store(e.scope.Inspector().ElementAddr(array, i), element.Primitive, arg.slot)
		}
	}
	return append(args[:last], e.load(params[last], vm.RefSlot(array)))
}

func (e *evaluator) invoke(at int, m *vm.Method, virtual bool, args []value) value {
	typ := classfile.ResultOf(m.Descriptor)
	erased := strings.Contains(m.Method.Signature, ")T")
	if e.rehearsing {
		if erased || slices.ContainsFunc(args, func(v value) bool { return v.typ == anyType }) {
			return unknown(anyType)
		}
		return unknown(typ)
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
	if erased {
		return e.exact(e.load(typ, result))
	}
	return e.load(typ, result)
}

// need is a class, loaded if it must be. A rehearsal gets nil in place of that.
func (e *evaluator) need(at int, class string) (c *vm.Class) {
	if c = e.scope.Loaded(class); c != nil || e.rehearsing {
		return c
	}
	if !e.calls {
		fail(at, "class %s is not loaded yet, and only an expression with a call runs the program's code", spell(classfile.ClassDescriptor(class)))
	}
	loader := e.scope.Class().Loader
	if loader == e.machine.Boot {
		loader = e.machine.LoaderOf(e.machine.Static("java/lang/ClassLoader", "scl").Get(heap.Null).Ref())
	}
	e.aside(at, "loading the class", func(t *vm.Thread) error {
		return t.Aside(e.ctx, Budget, func(t *vm.Thread) (err error) {
			c, err = t.LoadClass(loader, class)
			return err
		})
	})
	return c
}

func (e *evaluator) initialized(at int, class string) *vm.Class {
	c := e.need(at, class)
	if c.State != vm.Initialized {
		e.aside(at, "initialising the class", func(t *vm.Thread) error {
			return t.Aside(e.ctx, Budget, func(t *vm.Thread) error { return t.Initialize(c) })
		})
	}
	return c
}

// aside runs Java, and meanwhile keeps the objects of all values in handles, since they may move.
func (e *evaluator) aside(at int, what string, run func(*vm.Thread) error) {
	t, h := e.scope.Thread(), e.machine.Heap
	if t.Object() == heap.Null {
		fail(at, "the thread cannot run a call yet")
	}
	e.scope.Changing()
	e.handles = e.handles[:0]
	for _, object := range e.objects {
		e.handles = append(e.handles, h.NewHandle(object))
	}
	err := run(t)
	e.refresh()
	for _, handle := range e.handles {
		h.FreeHandle(handle)
	}
	var thrown vm.Thrown
	var blocked vm.WouldBlock
	switch {
	case err == nil:
	case errors.As(err, &thrown):
		fail(at, "%s threw %s", what, e.machine.Describe(thrown.Exception))
	case errors.As(err, &blocked):
		fail(at, "%s would block %s, so it was abandoned", what, e.explain(blocked.Wait))
	case errors.Is(err, vm.ErrOverBudget):
		fail(at, "%s was abandoned after its budget of %d calls and loop turns", what, Budget)
	case e.ctx.Err() != nil:
		fail(at, "%s was interrupted", what)
	default:
		fail(at, "%s did not return: %v", what, err)
	}
}

func (e *evaluator) refresh() {
	for i, handle := range e.handles {
		e.objects[i] = e.machine.Heap.Get(handle)
	}
}

func (e *evaluator) explain(w vm.Wait) string {
	name := e.scope.Inspector().Name
	switch w.Kind {
	case vm.WaitMonitor:
		if owner := e.machine.MonitorOwner(w.Object); owner != nil {
			return "on the monitor of " + name(w.Object) + ", which " + owner.Name() + " holds"
		}
		return "on the monitor of " + name(w.Object)
	case vm.WaitNotify:
		return "in wait on " + name(w.Object)
	case vm.WaitClass:
		return "until another thread has initialised " + spell(w.Class.Descriptor())
	case vm.WaitIO:
		return "on " + w.IO.Description
	case vm.WaitSleep:
		return "in sleep"
	}
	if w.Object != heap.Null {
		return "on " + name(w.Object)
	}
	return "in park"
}
