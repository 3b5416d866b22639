package vm

// A thread runs in one of three ways. Compiled code and the interpreter's loop each go on until they meet
// something rare, and hand over with an interp.Exit. The third way is one instruction at a time:
// for stepping, after a probe, for a second attempt, and for a compiled frame until it comes to a
// place where machine code can take it up again.

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

func (t *Thread) mayRun() bool {
	return t.context.Ticks >= 0 && t.state == Runnable && !t.machine.stopped
}

// run runs the thread until it blocks, ends, uses up its quantum or is stopped.
func (t *Thread) run() {
	t.dirty = true
	entry := t.runToEntry()
	if entry.Frame != 0 {
		t.machine.compiler.Run(entry, (*exitHandler)(t))
	}
}

// exitHandler is a Thread as an interp.ExitHandler.
type exitHandler Thread

func (h *exitHandler) HandleExit(exit interp.Exit) interp.Entry {
	t := (*Thread)(h)
	if err := t.serve(t.machine.compiler.TakeExit(exit)); err != nil {
		t.raise(err)
	}
	return t.runToEntry()
}

// runToEntry is run, but returns as soon as the thread can go on in machine code.
func (t *Thread) runToEntry() interp.Entry {
	for t.entry.Frame == 0 && t.mayRun() {
		var err error
		switch {
		case t.forced != nil:
			err = t.returnByForce()
		case t.fatal != 0 && t.isBetweenInstructions():
			err = t.throwFatal()
		case t.exception != heap.Null:
			err = t.unwind()
		case t.top == 0:
			err = t.next(t)
		case t.contending:
			err = t.retryContended()
		default:
			err = t.execute()
		}
		if err != nil {
			t.raise(err)
		}
	}
	entry := t.entry
	t.entry.Frame = 0
	return entry
}

func (t *Thread) instrAt(frame interp.Frame) *interp.Instr {
	return memory.At[interp.Instr](t.Space.Addr(frame.Header().PC))
}

// IsStepped reports whether the instructions of the top frame are announced.
func (t *Thread) IsStepped() bool {
	return t.height(t.top) <= t.stepHeight && t.linking <= t.stepLinking
}

func (t *Thread) execute() error {
	header := t.top.Header()
	stepped := t.IsStepped()
	traced := t.isTraced()
	if header.Method&begun == 0 {
		instr := t.instrAt(t.top)
		wasShown := header.Method&shown != 0
		var probes []link.ProbeOwner
		if instr.Op == interp.Probe {
			frame := t.topFrame()
			probes = frame.Method.DueProbes(frame.Index, t.top)
		}
		if instr.Op != interp.Probe && !stepped && !wasShown && !traced && !t.machine.singleStepping && t.observingDriver() == nil {
			if ran, err := t.runFreely(header); ran {
				return err
			}
		}
		if !t.chargeSwitchPoint(instr) {
			return nil
		}
		header.Method = header.Method&^shown | begun
		isPreamble := instr.Real == interp.LockMethod || instr.Real == interp.InitSupers
		if (probes != nil || stepped) && !wasShown && !isPreamble {
			t.announceInstruction(probes, stepped)
			t.stopIfAlarmIsDue()
			return nil
		}
		if t.machine.singleStepping && !isPreamble {
			t.stopIfAlarmIsDue()
			return nil
		}
	}
	if stepped {
		header.Method &^= interp.Compiled
		if t.stepDriver != nil {
			if done, err := t.driveStep(); done {
				return err
			}
			header = t.top.Header()
		}
	}
	if t.machine.interests&(Steps|Locks) != 0 {
		return t.executeObserved(traced)
	}
	exit := interp.Step(t.Space.Base, t.top)
	if exit == interp.Slow {
		return t.slowPath()
	}
	header.Method &^= begun
	if exit == interp.Calling {
		t.context.Frame.Header().Link |= interp.LinkToGo
	}
	return t.serve(exit)
}

// runFreely runs the top frame at the speed of its tier. It cannot if the frame is compiled and its
// machine code has no entry at this instruction.
func (t *Thread) runFreely(header *interp.Header) (ran bool, err error) {
	if header.Method&interp.Compiled != 0 {
		method := t.machine.methodOf(t.top)
		if method.IsCompiled() {
			entry, ok := t.machine.compiler.EntryAt(method, method.IndexOf(header.PC), t.top)
			if ok {
				t.entry = entry
			}
			return ok, nil
		}
		header.Method &^= interp.Compiled
	}
	return true, t.serve(interp.Run(t.Space.Base, t.top))
}

// serve deals with an exit.
func (t *Thread) serve(exit interp.Exit) error {
	t.top = t.context.Frame
	switch exit {
	case interp.Slow:
		header := t.top.Header()
		if header.Method&interp.Compiled == 0 {
			return t.slowPath()
		}
		header.Method |= begun // the interpreter may have a fast path for it
	case interp.Ticked:
		t.considerLoop()
	case interp.Calling:
		return t.serveCall(t.Method(t.context.Callee))
	case interp.Returning:
		return t.serveReturn(t.context.Result)
	default:
	}
	return nil
}

// serveCall enters a method, and if that is a plain native one carries it out at once.
func (t *Thread) serveCall(method *Method) error {
	if err := t.enter(method); err != nil || !isPlainNative(method) || t.IsStepped() || t.machine.singleStepping {
		return err
	}
	t.call.Callee = method
	t.nativeHeight = t.height(t.top)
	if err := t.callNative(t.machine.nativeBodies[method.Binding()]); err != nil {
		t.markBegunNative()
		return err
	}
	return t.serveReturn(t.call.result)
}

// serveReturn goes straight back into the caller's machine code, if nobody needs to hear of the return.
func (t *Thread) serveReturn(result interp.Slot) error {
	if t.top.Header().Return == t.context.ReturnToGo || t.height(t.top) <= t.stepHeight || t.machine.singleStepping || !t.mayRun() {
		return t.leave(result)
	}
	t.entry = interp.Entry{Frame: t.top, Result: result}
	return nil
}

// markBegunNative keeps a probe that is set while a native method waits from taking it for a new call.
func (t *Thread) markBegunNative() {
	interp.Frame(t.stack.end - memory.Addr(t.nativeHeight)).Header().Method |= begun
}

// isPlainNative reports whether a call needs nothing but the method's Go body.
func isPlainNative(m *Method) bool { return m.Binding() != 0 && !m.HasProbes() && !m.IsSynchronized() }

// enter completes the top frame, of which only the arguments and the return address exist.
func (t *Thread) enter(method *Method) error {
	if !method.HasRun() {
		if err := method.Prepare(); err != nil {
			t.pop()
			return t.Throw(link.VerifyError, err.Error())
		}
	}
	if size := method.Record().FrameBytes; memory.Addr(t.top).Plus(-size) < t.context.StackLimit &&
		!t.growStack(uint64(t.height(t.top))+uint64(size)) {
		t.pop()
		return t.throwStackOverflow()
	}
	t.begin(method)
	return nil
}

// begin charges the call of the top frame's method and chooses its tier.
func (t *Thread) begin(method *Method) {
	header := t.top.Header()
	header.Method = method.Offset
	header.PC = method.Record().Start
	if method.Code == nil {
		t.machine.considerNative(method)
	} else {
		t.context.Ticks--
		t.chargeCrossing(method)
		if t.machine.warm(method, "hot") {
			header.Method |= interp.Compiled
		}
	}
	if method.IsObserved() {
		t.observeCall(method)
	}
}

// leave returns from the top frame.
func (t *Thread) leave(result interp.Slot) error {
	if t.machine.interests != 0 {
		t.observeReturn(result, heap.Null)
	}
	if t.pop() {
		return t.finishUpcall(result, heap.Null)
	}
	*t.top.Slot(t.instrAt(t.top).Slot) = result
	t.advance()
	return nil
}

// advance moves the top frame on to its next instruction.
func (t *Thread) advance() {
	header := t.top.Header()
	header.PC += interp.InstrBytes
	header.Method &^= begun
}
