package expr

import (
	"errors"

	"example.com/vmdbg/debugger/expr/internal/syntax"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

// Budget is how many method entries and loop turns one call may take.
const Budget = 100_000_000

// need is a class, loaded if it must be. A rehearsal gets nil in place of that.
func (e *evaluator) need(at int, class string) (c *vm.Class) {
	c = e.scope.Loaded(class)
	if c != nil || e.rehearsing {
		return c
	}
	if !e.calls {
		syntax.Fail(at, "class %s is not loaded yet, and only an expression with a call runs the program's code", spell(classfile.ClassDescriptor(class)))
	}
	loader := e.loader()
	e.aside(at, "loading the class", func(t *vm.Thread) error {
		return t.Aside(e.ctx, Budget, func(t *vm.Thread) (err error) {
			c, err = t.LoadClass(loader, class)
			return err
		})
	})
	return c
}

// loader is the one through which names are resolved. In the JDK's own frames that is the program's.
func (e *evaluator) loader() *vm.Loader {
	loader := e.scope.Class().Loader
	if loader != e.machine.Boot {
		return loader
	}
	return e.machine.LoaderOf(e.machine.Static("java/lang/ClassLoader", "scl").Get(heap.Null).Ref())
}

// needType is need for any type.
func (e *evaluator) needType(at int, typ string) *vm.Class {
	switch {
	case typ[0] == 'L':
		return e.need(at, classOfType(typ))
	case typ[0] != '[':
		return e.machine.PrimitiveClass(typ[0])
	case e.rehearsing:
		return nil
	}
	element := e.needType(at, typ[1:])
	e.scope.Changing()
	return element.ArrayClass()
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
	t := e.scope.Thread()
	h := e.machine.Heap
	if t.Object() == heap.Null {
		syntax.Fail(at, "the thread cannot run a call yet")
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
	var exception vm.Thrown
	var blocked vm.WouldBlock
	switch {
	case err == nil:
	case errors.As(err, &exception):
		e.rethrow(at, what, exception.Exception)
	case errors.As(err, &blocked):
		syntax.Fail(at, "%s would block %s, so it was abandoned", what, e.explain(blocked.Wait))
	case errors.Is(err, vm.ErrOverBudget):
		syntax.Fail(at, "%s was abandoned after its budget of %d calls and loop turns", what, Budget)
	case e.ctx.Err() != nil:
		syntax.Fail(at, "%s was interrupted", what)
	default:
		syntax.Fail(at, "%s did not return: %v", what, err)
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
			return "on the monitor of " + name(w.Object) + ", which " + inspect.ThreadName(owner) + " holds"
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
