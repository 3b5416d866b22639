package vm

// A native method whose body is a user's C function has a C frame beside its own. An exception must
// not unwind past that, and C may bring threads of its own.

import "example.com/vmdbg/vm/heap"

// Foreign is the machine's connection to C code.
type Foreign struct {
	// OpenToC says that C code has been given the means to call in from threads of its own.
	OpenToC bool
	// BindNative finds the body of a native method that vmdbg has none for, or returns nil.
	BindNative func(t *Thread, method *Method) (Native, error)
	// LoadLibrary is the body of NativeLibraries.load for a library that is not one of the JDK's.
	LoadLibrary Native
	// Downcall is the body of MethodHandle.linkToNative.
	Downcall Native
	// C is nil if nothing looks into C.
	C CObserver `snapshot:"-"`
}

// catcher takes the exceptions that reach the native frame at a height.
type catcher struct {
	height  Height
	handler func(c *Call, thrown heap.Ref) error
}

// Catch makes handler the rest of the native method whenever an exception reaches its frame, such as
// one from a class initialiser. The method must call StopCatching before it ends.
func (c *Call) Catch(handler func(c *Call, thrown heap.Ref) error) {
	c.thread.catchers = append(c.thread.catchers, catcher{c.Height(), handler})
}

// StopCatching undoes Catch.
func (c *Call) StopCatching() { c.thread.catchers = c.thread.catchers[:len(c.thread.catchers)-1] }

// Height is that of the native method's frame.
func (c *Call) Height() Height { return c.thread.nativeHeight }

func (t *Thread) topCatches() bool {
	return len(t.catchers) > 0 && t.catchers[len(t.catchers)-1].height == t.height(t.top)
}

func (t *Thread) catchInNative() error {
	exception := t.exception
	handler := t.catchers[len(t.catchers)-1].handler
	t.exception = heap.Null
	t.top.Header().Method |= begun
	return t.finishNative(func(c *Call) error { return handler(c, exception) })
}

// Fail ends the program with an error, which Run returns.
func (m *Machine) Fail(err error) { m.fail(err) }
