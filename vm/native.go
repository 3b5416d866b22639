package vm

import "example.com/vmdbg/vm/internal/link"

// Native is the body of a native method, or the rest of one.
//
// The collector never runs inside it, so its references need no roots; but they are stale once it
// has returned, so a continuation must not capture them. It passes up every error that the machine
// gives it. Some of those mean that Java code must run first, to load a class for instance, and the
// Native is then called again: so it asks for such things before it changes anything.
type Native func(c *Call) error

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
	if method.Binding() == 0 {
		if err := t.bind(method); err != nil {
			return err
		}
	}
	return t.finishNative(t.machine.nativeBodies[method.Binding()])
}

// finishNative runs body for the top frame and, if that completes it, moves on to its return.
func (t *Thread) finishNative(body Native) error {
	method := t.machine.methodOf(t.top)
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
	var body Native
	if t.machine.BindNative != nil {
		body, err = t.machine.BindNative(t, method)
	}
	if body == nil && method.Class.IsTrusted() {
		body = t.machine.natives.Find(method.Class.Name, method.Name, method.Descriptor)
	}
	switch {
	case err != nil:
		return err
	case body != nil:
		t.machine.SetNative(method, body)
		return nil
	case method.Class.PolymorphicMethod(method.Name) == method:
		return t.Throwf("java/lang/UnsupportedOperationException", "cannot reflectively invoke %s", method.Class.JavaName())
	}
	return t.Throwf("java/lang/UnsatisfiedLinkError", "'%s'", method.Signature())
}

// SetNative gives a native method its body, or with nil takes it away.
func (m *Machine) SetNative(method *Method, body Native) {
	switch {
	case method.Prepare() != nil:
	case body == nil:
		method.Bind(0)
	case method.Binding() != 0:
		m.nativeBodies[method.Binding()] = body
	default:
		method.Bind(link.Binding(len(m.nativeBodies)))
		m.nativeBodies = append(m.nativeBodies, body)
	}
}
