package vm

import (
	"iter"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/internal/objects"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/launch"
)

// Call is a running native method, and all that one may touch: its arguments and result, the objects
// and classes of the store, and the operations that are listed below. It is valid until its Native returns.
type Call struct {
	*objects.Store `snapshot:"shallow"`
	nativeThread   `snapshot:"shallow"`
	nativeMachine  `snapshot:"shallow"`
	Program        *launch.Program `snapshot:"shallow"`
	Callee         *Method

	thread *Thread `snapshot:"shallow"`
	result interp.Slot
}

// nativeThread is what a native method may do in the name of its thread.
type nativeThread interface {
	Object() heap.Ref
	Name() string
	Frames() iter.Seq[Frame]
	StartThread(object heap.Ref) error

	Throw(class, message string) error
	Throwf(class, format string, args ...any) error
	ThrowCaused(class, message string, cause heap.Ref) error
	ThrowNull() error
	NewThrowable(class, message string) heap.Ref
	FillStackTrace(exception heap.Ref, skip int)

	Reserve(size uint64) error
	ReserveArray(array *Class, length int32) error
	NewMultiArray(array *Class, lengths []int32) (heap.Ref, error)
	AwaitPendingReferences() error

	Lock(object heap.Ref) error
	Unlock(object heap.Ref) error
	Notify(object heap.Ref, all bool) error

	LoadClass(l *Loader, name string) (*Class, error)
	LoadType(l *Loader, descriptor string) (*Class, error)
	LoadSignature(l *Loader, descriptor string) (params []*Class, result *Class, err error)
	ForName(l *Loader, name string) (*Class, error)
	FindInBootLoader(name string) (*Class, error)
	DefineClass(d Definition) (*Class, error)
	ReviseTransformed(c *Class, data []byte, scope Scope) (*Revision, error)
	Redefine(revisions []*Revision) (initializers []*Method, err error)
	DefineModule(object heap.Ref, open bool, version, location string, packages []string) error
	Link(c *Class) error
	Initialize(c *Class) error
	Select(receiver *Class, resolved *Method) (*Method, error)
	CheckMethodAccess(from, through *Class, method *Method) error
	NestHost(c *Class) (*Class, error)
	AreNestMates(a, b *Class) (bool, error)
	HandlePrimitive(declared *Method, descriptor string) (*Method, error)
}

// nativeMachine is what a native method may ask of the machine. It has no clock, since the
// machine's own are not journalled: see Call.Nanotime.
type nativeMachine interface {
	Host() *host.Host
	Ledger() *host.Ledger
	Rules() *Rules
	Unrepeatable(reason string)
	Halt(code int)

	Threads() []*Thread
	ThreadOf(object heap.Ref) *Thread
	ThreadFields(object heap.Ref) heap.Ref
	MonitorOwner(object heap.Ref) *Thread
	Yield()
	ChargeThread()

	Agents() []*Agent
	AddAgent(agent *Agent)
	AppendBootPath(path string) error

	Collect(depth heap.Depth)
	HasPendingReferences() bool
	TakePendingReferences() heap.Ref

	keeps() *[]any
}

// Thread is the calling thread.
func (c *Call) Thread() *Thread { return c.thread }

// Tally is what the machine counts for the management beans.
func (c *Call) Tally() *Tally { return &c.thread.machine.Tally }

// Foreign is the machine's connection to C code.
func (c *Call) Foreign() *Foreign { return &c.thread.machine.Foreign }

// IsLive reports whether what the call does really happens: this is neither the replay of a recording,
// whose files need not be here, nor a debugger's call that will be undone.
func (c *Call) IsLive() bool {
	journal := c.thread.machine.journal
	return !journal.Recorded() && !journal.Detouring()
}

// OnSignal sets what is asked, between two turns, about each signal that the program catches. Unless
// the answer is nil, that static method gets the signal's number in a new thread.
func (c *Call) OnSignal(dispatcher func(host.Signal) *Method) {
	c.thread.machine.signalDispatcher = dispatcher
}

// Arg is parameter i, counted from zero without the receiver.
func (c *Call) Arg(i int) interp.Slot { return *c.thread.top.Slot(c.Callee.Params()[i]) }

// ArgCount is the number of parameters, without the receiver.
func (c *Call) ArgCount() int { return len(c.Callee.Params()) }

// This is the receiver.
func (c *Call) This() heap.Ref { return c.thread.top.Slot(c.Callee.Record().ArgBytes).Ref() }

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
	return c.thread.upcall(Reflective, method, args, func(t *Thread, result interp.Slot, thrown heap.Ref) error {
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
		c.thread.resumeWith(next)
	}
	return err
}

// ArrayOf makes an array of a bootstrap class, and then an element for each item.
func ArrayOf[T any](c *Call, class string, items []T, element func(T) heap.Ref) heap.Ref {
	array := c.NewArrayOf(class, len(items))
	for i, item := range items {
		c.SetElement(array, i, element(item))
	}
	return array
}
