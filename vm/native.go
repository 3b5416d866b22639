package vm

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// Native is the body of a native method, or the rest of one.
//
// The collector never runs inside it, so its references need no roots; but they are stale once it
// has returned, so a continuation must not capture them. It passes up every error that the machine
// gives it. Some of those mean that Java code must run first, to load a class for instance, and the
// Native is then called again: so it asks for such things before it changes anything.
type Native func(c *Call) error

// Call is a running native method. It is valid until its Native returns.
type Call struct {
	*Thread
	Callee *Method
	result interp.Slot
}

// Arg is parameter i, counted from zero without the receiver.
func (c *Call) Arg(i int) interp.Slot { return *c.top.Slot(c.Callee.params[i]) }

// ArgCount is the number of parameters, without the receiver.
func (c *Call) ArgCount() int { return len(c.Callee.params) }

// This is the receiver.
func (c *Call) This() heap.Ref { return c.top.Slot(c.Callee.record.ArgBytes).Ref() }

// Int is parameter i.
func (c *Call) Int(i int) int32 { return c.Arg(i).Int() }

// Long is parameter i.
func (c *Call) Long(i int) int64 { return c.Arg(i).Long() }

// Bool is parameter i.
func (c *Call) Bool(i int) bool { return c.Arg(i).Int() != 0 }

// Float is parameter i.
func (c *Call) Float(i int) float32 { return c.Arg(i).Float() }

// Double is parameter i.
func (c *Call) Double(i int) float64 { return c.Arg(i).Double() }

// Ref is parameter i.
func (c *Call) Ref(i int) heap.Ref { return c.Arg(i).Ref() }

// Return sets the result. Like its typed forms it returns nil, for the Native to return.
func (c *Call) Return(value interp.Slot) error {
	c.result = value
	return nil
}

// ReturnInt sets an int result, or a narrower one.
func (c *Call) ReturnInt(v int32) error { return c.Return(interp.IntSlot(v)) }

// ReturnLong sets a long result.
func (c *Call) ReturnLong(v int64) error { return c.Return(interp.Slot(v)) }

// ReturnBool sets a boolean result.
func (c *Call) ReturnBool(v bool) error { return c.Return(interp.BoolSlot(v)) }

// ReturnDouble sets a double result.
func (c *Call) ReturnDouble(v float64) error { return c.Return(interp.DoubleSlot(v)) }

// ReturnRef sets a reference result.
func (c *Call) ReturnRef(v heap.Ref) error { return c.Return(RefSlot(v)) }

// Invoke calls exactly method, with one Slot for the receiver and each parameter, and goes on with
// then. Its thrown is null unless the method threw. The caller initialises the method's class.
func (c *Call) Invoke(method *Method, args []interp.Slot, then func(c *Call, result interp.Slot, thrown heap.Ref) error) error {
	return c.upcall(Reflective, method, args, func(t *Thread, result interp.Slot, thrown heap.Ref) error {
		return t.finishNative(func(c *Call) error { return then(c, result, thrown) })
	})
}

// Then makes next the rest of the native method: it runs in place of a new attempt after err, which
// must come from the machine, or at once if err is nil.
func (c *Call) Then(err error, next Native) error {
	if err == nil {
		return next(c)
	}
	if err == errNotYet {
		c.resumeWith(next)
	}
	return err
}

// nativeRest is how the native frame at a height goes on.
type nativeRest struct {
	height Height
	body   Native
}

// resumeWith sets the rest of the native method that the thread last ran.
func (t *Thread) resumeWith(body Native) {
	t.rests = append(t.rests, nativeRest{t.nativeHeight, body})
}

// takeRest removes and returns the rest of the top frame's method, if it has one.
func (t *Thread) takeRest() Native {
	n := len(t.rests)
	if n == 0 || t.rests[n-1].height != t.height(t.top) {
		return nil
	}
	body := t.rests[n-1].body
	t.rests = t.rests[:n-1]
	return body
}

// runNative carries out the Native instruction of the top frame.
func (t *Thread) runNative(method *Method) error {
	if rest := t.takeRest(); rest != nil {
		return t.finishNative(rest)
	}
	if method.native == nil {
		if err := t.bind(method); err != nil {
			return err
		}
	}
	return t.finishNative(method.native)
}

// finishNative runs body for the top frame and, if that completes it, moves on to its return.
func (t *Thread) finishNative(body Native) error {
	method := t.methodOf(t.top)
	t.call.Callee, t.nativeHeight = method, t.height(t.top)
	if err := t.callNative(body); err != nil {
		return err
	}
	*t.top.Slot(method.Layout.Operand(0)) = t.call.result
	t.advance()
	return nil
}

func (t *Thread) bind(method *Method) (err error) {
	if method.IsAbstract() {
		return t.Throwf("java/lang/AbstractMethodError", "'%s'", method.Signature())
	}
	if method.Class.trusted {
		method.native = t.natives.Find(method.Class.Name, method.Name, method.Descriptor)
	} else if t.BindNative != nil {
		method.native, err = t.BindNative(t, method)
		if err != nil {
			return err
		}
	}
	switch {
	case method.native != nil:
		return nil
	case method.Class.PolymorphicMethod(method.Name) == method:
		return t.Throwf("java/lang/UnsupportedOperationException", "cannot reflectively invoke %s", method.Class.JavaName())
	}
	return t.Throwf("java/lang/UnsatisfiedLinkError", "'%s'", method.Signature())
}

// SetNative gives a native method its body, or with nil takes it away.
func (m *Method) SetNative(body Native) {
	if m.prepare() == nil {
		m.native = body
	}
}

func (m *Method) placeParams() {
	slot := m.Layout.ArgSlots - classfile.ArgSlots(m.Descriptor)
	params, _ := classfile.ParseMethodDescriptor(m.Descriptor)
	for _, param := range params {
		m.params = append(m.params, m.Layout.Local(slot))
		slot += classfile.Slots(param)
	}
}
