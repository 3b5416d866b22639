// Package coroutine reads Kotlin's coroutines from a stopped machine. It is not offered as API.
//
// The compiler turns a suspending function into a state machine, which begins with a switch on the
// label of a continuation. To suspend, the function sets the label and returns a special value. Each
// continuation refers to its caller's as its completion, so they form the coroutine's logical stack.
package coroutine

import (
	"slices"
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

const (
	continuationClass = "kotlin/coroutines/jvm/internal/BaseContinuationImpl"
	// resumeMethod is how a continuation is resumed. For a lambda, it is the state machine itself.
	resumeMethod = "invokeSuspend"
)

// An Object is a reference, perhaps null, to one of Kotlin's objects. It is valid until the program runs.
type Object struct {
	Machine *vm.Machine
	Ref     heap.Ref
}

func (o Object) class() *vm.Class { return o.Machine.ClassOf(o.Ref) }

func (o Object) extends(class string) bool { return o.Ref != heap.Null && o.class().Extends(class) }

// field reads the first of some fields that the object has, and is null if it has none.
func (o Object) field(names ...string) Object {
	for _, name := range names {
		if o.Ref == heap.Null {
			break
		}
		f := o.class().FindField(name, "")
		if f != nil && f.IsReference() {
			return Object{o.Machine, f.Get(o.Ref).Ref()}
		}
	}
	return Object{Machine: o.Machine}
}

// MaySuspend reports whether a method's signature is that of a suspending function or lambda.
func MaySuspend(m *vm.Method) bool {
	return m.Code != nil && (m.Name == resumeMethod || takesContinuation(m.Descriptor))
}

func takesContinuation(descriptor string) bool {
	return strings.HasSuffix(descriptor, "Lkotlin/coroutines/Continuation;)Ljava/lang/Object;")
}

// Of finds the continuation in which a frame keeps its state.
func Of(machine *vm.Machine, f vm.Frame) (continuation Object, found bool) {
	if !MaySuspend(f.Method) {
		return Object{}, false
	}
	// In a recursive call, the caller's continuation has the same class, and comes earlier.
	for _, local := range slices.Backward(f.Locals()) {
		o := Object{machine, local.Slot.Ref()}
		if local.Kind == bytecode.Reference && o.extends(continuationClass) && o.StateMachine() == f.Method {
			return o, true
		}
	}
	return Object{}, false
}

// StateMachine is the method that a continuation resumes, or nil.
func (o Object) StateMachine() *vm.Method {
	if !o.extends(continuationClass) {
		return nil
	}
	c := o.class()
	if c.Extends("kotlin/coroutines/jvm/internal/SuspendLambda") || c.Extends("kotlin/coroutines/jvm/internal/RestrictedSuspendLambda") {
		return c.DeclaredMethod(resumeMethod, "")
	}
	enclosing := c.File.Enclosing
	if enclosing == nil || !takesContinuation(enclosing.Descriptor) || c.Loader.Loaded(enclosing.Class) == nil {
		return nil
	}
	return c.Loader.Loaded(enclosing.Class).DeclaredMethod(enclosing.Name, enclosing.Descriptor)
}

// next is what the object resumes when it completes. A scope, such as that of withContext, passes that on.
func (o Object) next() Object { return o.field("completion", "uCont") }

// mostFrames bounds a logical stack.
const mostFrames = 1 << 16

// Caller is the continuation of the function that has called the object's, if there is one.
func (o Object) Caller() (caller Object, found bool) {
	caller = o.next()
	for i := 0; caller.Ref != heap.Null && caller.StateMachine() == nil && i < mostFrames; i++ {
		caller = caller.next()
	}
	return caller, caller.StateMachine() != nil
}

// ResumePoints are the bytecodes at which a state machine goes on.
func ResumePoints(m *vm.Method) (bcis []int) {
	for _, line := range bytecode.Disassemble(m.File, m.Method) {
		if line.Op == bytecode.Tableswitch {
			return line.Targets
		}
	}
	return nil
}

// IsSuspending reports whether a frame has just been told by a callee that the coroutine has suspended.
func IsSuspending(machine *vm.Machine, f vm.Frame) bool {
	if !MaySuspend(f.Method) || f.Index <= 0 {
		return false
	}
	before := f.Method.Decoded().Instrs[f.Index-1]
	if !before.Op.IsInvoke() || before.Op == bytecode.Invokedynamic || f.Method.File.Pool.Member(before.Index()).Name == "getCOROUTINE_SUSPENDED" {
		return false
	}
	operands := f.Operands()
	if len(operands) == 0 {
		return false
	}
	result := operands[0] // the compiler keeps nothing else on the stack across such a call
	return result.Kind == bytecode.Reference && Object{machine, result.Slot.Ref()}.isSuspendedMarker()
}

func (o Object) isSuspendedMarker() bool {
	return o.extends("kotlin/coroutines/intrinsics/CoroutineSingletons") && o.Machine.GoString(o.field("name").Ref) == "COROUTINE_SUSPENDED"
}

// WasResumed reports whether a frame was called by its own continuation, and not by its logical caller.
func WasResumed(t *vm.Thread, height vm.Height) bool {
	for f := range t.Frames() {
		if f.Height < height && (f.Method.Name != resumeMethod || ResumePoints(f.Method) != nil) {
			return f.Method.Class.Name == continuationClass
		}
	}
	return false
}
