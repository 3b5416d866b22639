package vm

// A debugger can have a stopped thread call a method on its own stack, as part of the program's run:
// other threads go on meanwhile, and listeners hear of it. (Aside is the other way, in which nothing
// else happens.) The call starts from the frame of a hidden native method, the invoker, which can be
// tried again like any native method while classes are initialised. When that frame has returned, the
// thread goes on exactly where it stood.

import (
	"context"
	"errors"
	"slices"

	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// An Invocation is a call that a debugger makes.
type Invocation struct {
	Method *Method
	// Args has one Slot for the receiver, unless New is set, and one for each parameter.
	Args []interp.Slot
	// Virtual says that the receiver's class selects the method.
	Virtual bool
	// New, unless nil, is a class to make an instance of. Method is then a constructor, and the instance the result.
	New *Class
}

func (t *Thread) invoker() *Method {
	state := StateOf[struct{ invoker *Method }](t.machine)
	if state.invoker == nil {
		builder := classbuild.New(link.InvokerClass)
		builder.Method(classfile.Static|classfile.Native, "invoke", "()Ljava/lang/Object;")
		class, err := t.DefineClass(Definition{Loader: t.Boot, Data: builder.Bytes(), Hidden: true})
		if err != nil {
			panic(err)
		}
		t.machine.settle(class, Initialized)
		state.invoker = class.Methods[0]
	}
	return state.invoker
}

// Invoke makes a call the next thing that a runnable thread does, and calls done when it has ended,
// with thrown null unless it threw. No checkpoint may be restored to a time in between.
func (t *Thread) Invoke(call Invocation, done func(result interp.Slot, thrown heap.Ref)) {
	pending := newPendingCall(t.Heap, call)
	resume := t.shelveException()
	finish := func(t *Thread, returned interp.Slot, thrown heap.Ref) error {
		resume()
		done(pending.finish(returned.Ref(), thrown))
		return nil
	}
	err := t.upcall(Reflective, t.invoker(), nil, finish)
	if overflow, ok := errors.AsType[Thrown](err); ok {
		_ = finish(t, 0, overflow.Exception) // It returns nil.
		return
	}
	t.continuations = append(t.continuations, nativeContinuation{t.height(t.top), pending.start})
}

// InvokeAside makes a call in Aside.
func (t *Thread) InvokeAside(ctx context.Context, budget int64, call Invocation, done func(result interp.Slot, thrown heap.Ref)) error {
	begun := false
	held := newPendingCall(t.Heap, call) // Aside may collect before it starts the work.
	defer held.release()
	return t.Aside(ctx, budget, func(standIn *Thread) error {
		if begun {
			return nil
		}
		begun = true
		call.Args = held.arguments()
		standIn.Invoke(call, done)
		return errNotYet
	})
}

// shelveException sets aside the exception that the thread may be throwing, until its result is called.
func (t *Thread) shelveException() (resume func()) {
	exception := t.Heap.NewHandle(t.exception)
	handler, announced, unwound := t.nextHandler, t.unwindAnnounced, t.unwound
	contending := t.contending
	t.exception = heap.Null
	t.contending = false
	return func() {
		t.exception = t.Heap.Get(exception)
		t.Heap.FreeHandle(exception)
		t.nextHandler, t.unwindAnnounced, t.unwound = handler, announced, unwound
		t.contending = contending
	}
}

// A pendingCall is an Invocation under way.
type pendingCall struct {
	Invocation
	heap     *heap.Heap
	handles  []heap.Handle // for each argument; zero for a primitive
	instance heap.Handle
	// The invoker returns the result if that is a reference, or the exception.
	primitive interp.Slot
	threw     bool
}

func newPendingCall(h *heap.Heap, call Invocation) *pendingCall {
	p := &pendingCall{Invocation: call, heap: h, handles: make([]heap.Handle, len(call.Args)), instance: h.NewHandle(heap.Null)}
	params, _ := classfile.ParseMethodDescriptor(call.Method.Descriptor)
	receivers := len(call.Args) - len(params)
	for i, arg := range call.Args {
		if i < receivers || link.IsReference(params[i-receivers]) {
			p.handles[i] = h.NewHandle(arg.Ref())
		}
	}
	return p
}

func (p *pendingCall) arguments() []interp.Slot {
	args := slices.Clone(p.Args)
	for i, handle := range p.handles {
		if handle != 0 {
			args[i] = RefSlot(p.heap.Get(handle))
		}
	}
	return args
}

func (p *pendingCall) release() {
	p.heap.FreeHandle(p.instance)
	for _, handle := range p.handles {
		if handle != 0 {
			p.heap.FreeHandle(handle)
		}
	}
}

// start is the invoker's body.
func (p *pendingCall) start(c *Call) error {
	method := p.Method
	var err error
	switch {
	case p.New != nil && p.New.Flags.Has(classfile.Abstract|classfile.Interface):
		return p.throw(c, c.thread.NewThrowable("java/lang/InstantiationException", p.New.JavaName()))
	case p.New != nil:
		err = c.thread.Initialize(p.New)
	case method.IsStatic():
		err = c.thread.Initialize(method.Class)
	case p.Virtual:
		method, err = c.thread.Select(c.ClassOf(p.arguments()[0].Ref()), method)
	}
	if thrown, ok := errors.AsType[Thrown](err); ok {
		return p.throw(c, thrown.Exception)
	}
	if err != nil {
		return c.Then(err, p.start)
	}
	if p.New == nil {
		return c.Invoke(method, p.arguments(), p.returned)
	}
	return c.Adopt(p.heap.New(p.New.Offset), func(c *Call, instance heap.Ref) error {
		p.heap.Set(p.instance, instance)
		return c.Invoke(method, append(Refs(instance), p.arguments()...), p.returned)
	})
}

func (p *pendingCall) returned(c *Call, result interp.Slot, thrown heap.Ref) error {
	switch {
	case thrown != heap.Null:
		return p.throw(c, thrown)
	case p.New != nil:
		return c.ReturnRef(p.heap.Get(p.instance))
	case link.IsReference(classfile.ResultOf(p.Method.Descriptor)):
		return c.Return(result)
	}
	p.primitive = result
	return c.ReturnRef(heap.Null)
}

func (p *pendingCall) throw(c *Call, exception heap.Ref) error {
	p.threw = true
	return c.ReturnRef(exception)
}

// finish gives the call's outcome, from that of the invoker.
func (p *pendingCall) finish(returned, escaped heap.Ref) (result interp.Slot, thrown heap.Ref) {
	p.release()
	switch {
	case escaped != heap.Null:
		return 0, escaped
	case p.threw:
		return 0, returned
	case returned != heap.Null:
		return RefSlot(returned), heap.Null
	}
	return p.primitive, heap.Null
}
