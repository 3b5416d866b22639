package vm

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/classfile/classbuild"
	"example.com/vmdbg/vm/internal/link"
)

// Native is the body of a native method, or the rest of one.
//
// The collector never runs inside it, so its references need no roots; but they are stale once it
// has returned, so a continuation must not capture them. It passes up every error that the machine
// gives it. Some of those mean that Java code must run first, to load a class for instance, and the
// Native is then called again: so it asks for such things before it changes anything.
type Native func(c *Call) error

// nativeContinuation is the function with which the native frame at a height goes on.
type nativeContinuation struct {
	height Height
	body   Native
}

// resumeWith sets the continuation of the native method that the thread last ran.
func (t *Thread) resumeWith(body Native) {
	t.continuations = append(t.continuations, nativeContinuation{t.nativeHeight, body})
}

// takeContinuation removes and returns the continuation of the top frame's method, if it has one.
func (t *Thread) takeContinuation() Native {
	n := len(t.continuations)
	if n == 0 || t.continuations[n-1].height != t.height(t.top) {
		return nil
	}
	body := t.continuations[n-1].body
	t.continuations = t.continuations[:n-1]
	return body
}

// runNative carries out the Native instruction of the top frame.
func (t *Thread) runNative(method *Method) error {
	if rest := t.takeContinuation(); rest != nil {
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

func (t *Thread) bind(method *Method) error {
	if method.IsAbstract() {
		return t.Throwf("java/lang/AbstractMethodError", "'%s'", method.Signature())
	}
	body, err := t.findNative(method)
	if wrapper := t.machine.wrapperOf(method); body == nil && err == nil && wrapper != nil {
		body, err = t.findNative(wrapper)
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

// findNative finds the body that goes by a method's name, or nil.
func (t *Thread) findNative(named *Method) (body Native, err error) {
	if t.machine.BindNative != nil {
		body, err = t.machine.BindNative(t, named)
	}
	if body == nil && named.Class.IsTrusted() {
		body = t.machine.natives.Find(named.Class.Name, named.Name, named.Descriptor)
	}
	return body, err
}

// runtimeMethod makes a static method ()V for a row of the natives table that no class of the JDK
// declares, so that the machine can call it.
func (t *Thread) runtimeMethod(name string) (*Method, error) {
	if method := t.machine.glueMethods[name]; method != nil {
		return method, nil
	}
	builder := classbuild.New(RuntimeClass)
	builder.Method(classfile.Static|classfile.Native, name, "()V")
	glue, err := t.DefineClass(Definition{Loader: t.Boot, Data: builder.Bytes(), Hidden: true})
	if err != nil {
		return nil, err
	}
	t.machine.settle(glue, Initialized)
	t.machine.SetNative(glue.Methods[0], t.machine.natives[RuntimeClass+"."+name])
	t.machine.glueMethods[name] = glue.Methods[0]
	return glue.Methods[0], nil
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
