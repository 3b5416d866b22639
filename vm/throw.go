package vm

import (
	"errors"
	"fmt"

	"example.com/vmdbg/vm/heap"
)

const (
	nullPointer    = "java/lang/NullPointerException"
	classNotFound  = "java/lang/ClassNotFoundException"
	illegalMonitor = "java/lang/IllegalMonitorStateException"
	interrupted    = "java/lang/InterruptedException"
	outOfMemory    = "java/lang/OutOfMemoryError"

	maxTraceDepth = 1024
)

// errNotYet says that the thread has blocked or must run other Java code first.
var errNotYet = errors.New("the operation must be tried again")

// Thrown is a Java exception on its way to being thrown.
type Thrown struct{ Exception heap.Ref }

func (Thrown) Error() string { return "a Java exception" }

// NewThrowable makes an exception of a bootstrap class, with the thread's stack trace and with a
// message unless that is empty. It runs no constructor, so it works with no stack or heap to spare.
func (t *Thread) NewThrowable(class, message string) heap.Ref {
	t.refuseIfDry()
	exception := t.NewObject(class)
	if message != "" {
		t.SetRefField(exception, "detailMessage", t.NewString(message))
	}
	t.resetThrowable(exception)
	return exception
}

// resetThrowable does the work of Throwable's constructor.
func (t *Thread) resetThrowable(exception heap.Ref) {
	t.SetRefField(exception, "cause", exception)
	t.SetRefField(exception, "stackTrace", t.Static("java/lang/Throwable", "UNASSIGNED_STACK").Get(heap.Null).Ref())
	t.SetRefField(exception, "suppressedExceptions", t.Static("java/lang/Throwable", "SUPPRESSED_SENTINEL").Get(heap.Null).Ref())
	t.FillStackTrace(exception, 0)
}

// Throw throws a new exception of a bootstrap class. An empty message stands for null.
func (t *Thread) Throw(class, message string) error { return Thrown{t.NewThrowable(class, message)} }

// Throwf is Throw with a formatted message.
func (t *Thread) Throwf(class, format string, args ...any) error {
	return t.Throw(class, fmt.Sprintf(format, args...))
}

// ThrowCaused is Throw with a cause.
func (t *Thread) ThrowCaused(class, message string, cause heap.Ref) error {
	holder := t.NewThrowable(class, message)
	t.SetRefField(holder, "cause", cause)
	return Thrown{holder}
}

// ThrowNull throws NullPointerException.
func (t *Thread) ThrowNull() error {
	exception := t.NewThrowable(nullPointer, "")
	t.SetIntField(exception, "extendedMessageState", 1) // the message is worked out when asked for
	return Thrown{exception}
}

// NewBacktrace records the thread's stack, without hidden frames and without the newest skip.
func (t *Thread) NewBacktrace(skip int) heap.Ref {
	entries, hidden := t.machine.traceBuffer[:0], false
	unloadable := false
	for frame := range t.Frames() {
		switch {
		case skip > 0:
			skip--
		case frame.Method.Hidden || frame.IsPreamble() && frame.Method.Name == "<clinit>":
			hidden = true
		default:
			unloadable = unloadable || frame.Method.Class.Group() != heap.Permanent
			entries = append(entries, TraceEntry{Method: frame.Method.Offset, BCI: frame.Instr().BCI, BelowHidden: hidden && len(entries) == 0})
		}
		if len(entries) == maxTraceDepth {
			break
		}
	}
	t.machine.traceBuffer = entries
	return t.NewTraceArray(entries, unloadable)
}

// FillStackTrace gives an exception the thread's stack, without the newest skip frames.
func (t *Thread) FillStackTrace(exception heap.Ref, skip int) {
	backtrace := t.NewBacktrace(skip)
	t.SetRefField(exception, "backtrace", backtrace)
	t.SetIntField(exception, "depth", int32(t.Heap.Length(backtrace)))
}

// raise acts on the error with which an instruction, a native method or a continuation ended.
func (t *Thread) raise(err error) {
	if err == errNotYet {
		return
	}
	thrown, isThrown := errors.AsType[Thrown](err)
	if !isThrown {
		t.machine.fail(err)
		return
	}
	t.exception = thrown.Exception
	t.contending = false
	t.unwindAnnounced = false
	t.nextHandler = 0
	t.unwound = false
	if t.top != 0 {
		t.takeContinuation()
		t.announceThrown(t.exception)
		t.stopIfAlarmIsDue()
	}
}

// unwind takes the pending exception one step: into a handler of the top frame, or out of that frame.
func (t *Thread) unwind() error {
	if t.top == 0 {
		exception := t.exception
		t.exception = heap.Null
		return t.escaped(t, exception)
	}
	if t.topCatches() {
		return t.catchInNative()
	}
	frame := t.topFrame()
	method := frame.Method
	header := t.top.Header()
	t.observeFailure(frame)
	header.Method &^= begun | shown
	for ; t.nextHandler < len(method.Handlers()); t.nextHandler++ {
		handler := method.Handlers()[t.nextHandler]
		if !handler.Covers(frame.Index) {
			continue
		}
		if denied, isDenied := errors.AsType[Thrown](t.linker().CheckCatchType(method, handler.CatchType)); isDenied {
			// The error takes the exception's place, and the later handlers get that.
			t.exception = denied.Exception
			continue
		}
		if handler.CatchType != 0 && !method.Catches(handler.CatchType, t.exception) {
			continue
		}
		if handler.Target <= frame.Index {
			t.context.Ticks-- // as for any backward branch, or a loop through a handler would never end its turn
		}
		*t.top.Slot(method.Layout.Operand(0)) = RefSlot(t.exception)
		header.PC = method.PC(handler.Target)
		t.exception = heap.Null
		t.announceCaught(t.top.Slot(method.Layout.Operand(0)).Ref())
		return nil
	}
	if !t.unwindAnnounced && !frame.IsPreamble() {
		t.unwindAnnounced = true
		t.announceUnwinding(t.exception)
		t.stopIfAlarmIsDue()
		return nil
	}
	t.unwindAnnounced = false
	t.nextHandler = 0
	t.unwound = true
	if locked := frame.Locked(); locked != heap.Null {
		// The exception under way matters more than a monitor that the method has left by itself.
		_ = t.Unlock(locked)
	}
	t.observeReturn(0, t.exception)
	if !t.pop() {
		return nil
	}
	exception := t.exception
	t.exception = heap.Null
	err := t.finishUpcall(0, exception)
	if (err == Thrown{exception}) { // not thrown anew, but on its way
		t.exception = exception
		if t.top != 0 {
			t.takeContinuation()
		}
		return nil
	}
	return err
}
