package vm

import (
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Purpose is why the machine itself calls a method.
type Purpose uint8

const (
	// Linkage is class loading, linking and other work that stepping passes over.
	Linkage Purpose = iota
	// Initialization runs a class initialiser.
	Initialization
	// Reflective is a call on the program's behalf: by a native method, or of a thread's body.
	Reflective
)

// Continuation runs when a method that the machine called has ended, with thrown null unless it
// threw. If it returns nil, the frame below tries its instruction again.
type Continuation func(t *Thread, result interp.Slot, thrown heap.Ref) error

type upcall struct {
	purpose       Purpose
	then          Continuation
	isRuntimeWork bool   // work of the machine's or the JDK's, in which a seed switches no threads
	defines       *Class // whose supertypes it loads
}

// rethrow is the continuation of a call that matters only for its effects.
func rethrow(_ *Thread, _ interp.Slot, thrown heap.Ref) error {
	if thrown != heap.Null {
		return Thrown{thrown}
	}
	return nil
}

// onSuccess makes a continuation that lets exceptions pass.
func onSuccess(then func(t *Thread, result interp.Slot) error) Continuation {
	return func(t *Thread, result interp.Slot, thrown heap.Ref) error {
		if thrown != heap.Null {
			return Thrown{thrown}
		}
		return then(t, result)
	}
}

// upcall calls exactly method on top of whatever the thread is doing, with one Slot for the receiver
// and each parameter. It returns an error to pass up.
func (t *Thread) upcall(purpose Purpose, method *Method, args []interp.Slot, then Continuation) error {
	t.refuseIfDry()
	if err := method.Prepare(); err != nil {
		return t.Throw(link.VerifyError, err.Error())
	}
	height := uint64(interp.SlotBytes + method.Record().ArgBytes)
	if t.top != 0 {
		height += uint64(t.height(t.top)) + uint64(t.machine.methodOf(t.top).Record().FrameBytes)
	}
	if !t.growStack(height + uint64(method.Record().FrameBytes)) {
		return t.throwStackOverflow()
	}
	frame := interp.Frame(t.stack.end - memory.Addr(height))
	passArguments(frame, method, args)
	header := frame.Header()
	header.Return = t.context.ReturnToGo
	header.Link = interp.LinkUpcall
	if t.top != 0 {
		header.Link |= interp.Link(t.top - frame)
	}
	t.top = frame
	t.dirty = true
	isRuntimeWork := purpose == Linkage || purpose == Initialization && method.Class.IsTrusted()
	t.upcalls = append(t.upcalls, upcall{purpose: purpose, then: then, isRuntimeWork: isRuntimeWork})
	if isRuntimeWork {
		t.runtimeWork++
	}
	if purpose == Linkage {
		t.linking++
	}
	t.begin(method)
	return errNotYet
}

func passArguments(frame interp.Frame, method *Method, args []interp.Slot) {
	offset := method.Record().ArgBytes
	if !method.IsStatic() {
		*frame.Slot(offset), args, offset = args[0], args[1:], offset-interp.SlotBytes
	}
	params := classfile.ParamsOf(method.Descriptor)
	for _, arg := range args {
		var param string
		param, params = classfile.NextType(params)
		*frame.Slot(offset) = arg
		offset -= int32(classfile.Slots(param)) * interp.SlotBytes
	}
}

// amendUpcall passes the outcome of the upcall that has been made at a depth, if one has, through
// amend. It reports whether there is one.
func (t *Thread) amendUpcall(depth int, amend func(outcome error) error) bool {
	if len(t.upcalls) <= depth {
		return false
	}
	then := t.upcalls[depth].then
	t.upcalls[depth].then = func(t *Thread, result interp.Slot, thrown heap.Ref) error { return amend(then(t, result, thrown)) }
	return true
}

// finishUpcall runs the continuation of the upcall whose frame has just been popped.
func (t *Thread) finishUpcall(result interp.Slot, thrown heap.Ref) error {
	last := len(t.upcalls) - 1
	u := t.upcalls[last]
	t.upcalls[last] = upcall{}
	t.upcalls = t.upcalls[:last]
	if u.purpose == Linkage {
		t.linking--
		t.stepLinking = max(min(t.stepLinking, t.linking), t.leastStepLinking)
	}
	if u.isRuntimeWork {
		t.endRuntimeWork()
	}
	return u.then(t, result, thrown)
}

// IsLinking reports whether the thread is loading or linking at the machine's request.
func (t *Thread) IsLinking() bool { return t.linking > 0 }

// LinkDepth is how many such requests are under way, one inside the other.
func (t *Thread) LinkDepth() int { return t.linking }

// upcallKeeping is an upcall for linkage whose continuation gets an object back, wherever it has moved.
func (t *Thread) upcallKeeping(kept heap.Ref, method *Method, args []interp.Slot, then func(t *Thread, result interp.Slot, kept heap.Ref) error) error {
	handle := t.Heap.NewHandle(kept)
	err := t.upcall(Linkage, method, args, func(t *Thread, result interp.Slot, thrown heap.Ref) error {
		kept := t.Heap.Get(handle)
		t.Heap.FreeHandle(handle)
		if thrown != heap.Null {
			return Thrown{thrown}
		}
		return then(t, result, kept)
	})
	if err != errNotYet {
		t.Heap.FreeHandle(handle)
	}
	return err
}
