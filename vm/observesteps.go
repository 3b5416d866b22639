package vm

import (
	"bytes"
	"errors"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// isTraced reports whether a listener wants each instruction of the top frame.
func (t *Thread) isTraced() bool { return t.machine.interests&Steps != 0 && t.asksForSteps() }

func (t *Thread) asksForSteps() bool {
	method := t.machine.methodOf(t.top)
	if method.Interests()&Steps == 0 {
		return false
	}
	for _, s := range t.machine.audience.present() {
		if steps := s.listener.Steps; steps != nil && steps(t, method) {
			return true
		}
	}
	return false
}

// executeObserved is the end of execute while any method is observed for Steps or Locks.
func (t *Thread) executeObserved(traced bool) error {
	frame := t.topFrame()
	header := t.top.Header()
	op := frame.Instr().Real
	if traced {
		header.Method &^= interp.Compiled
	}
	traced = traced && !frame.IsPreamble()
	if traced {
		t.announceAttempting(frame)
		if op.IsReturn() { // reported while there still is a frame
			t.announceExecuted(frame, heap.Null)
			traced = false
		}
	}
	exit := t.attempt()
	err := error(nil)
	if exit == interp.Slow {
		err = t.slowPath()
		var thrown Thrown
		switch {
		case op.IsReturn():
			return err
		case errors.As(err, &thrown) && traced:
			t.top.Header().Method &^= begun
			t.announceExecuted(frame, thrown.Exception)
			return err
		case op == interp.NewFinalized && t.machine.methodOf(t.top).Class.Name == "java/lang/ref/Finalizer":
			// The object exists, and there will be no other attempt.
		case err != nil || header.Method&begun != 0:
			return err
		}
	} else {
		header.Method &^= begun
	}
	if traced {
		t.announceExecuted(frame, heap.Null)
	}
	if frame.Method.Interests()&Locks != 0 {
		t.announceLocking(frame, op)
	}
	switch exit {
	case interp.Slow:
		return err
	case interp.Calling:
		t.context.Frame.Header().Link |= interp.LinkToGo
	}
	return t.serve(exit)
}

// observeFailure reports the top frame's instruction if it fails by an exception from code that
// the machine ran for it, such as a class initialiser.
func (t *Thread) observeFailure(frame Frame) {
	if t.top.Header().Method&begun != 0 && !frame.IsPreamble() && !frame.Instr().Real.IsReturn() && t.isTraced() {
		t.announceAttempting(frame)
		t.announceExecuted(frame, t.exception)
	}
}

// announceLocking reports an instruction that has been carried out, if it took or left a monitor.
func (t *Thread) announceLocking(frame Frame, op interp.Op) {
	switch op {
	case interp.LockMethod:
		t.announceLocked(frame, frame.at.Header().Locked)
	case interp.MonitorEnter:
		t.announceLocked(frame, frame.at.Slot(frame.Instr().Slot).Ref())
	case interp.MonitorExit:
		t.announceUnlocked(frame, frame.at.Slot(frame.Instr().Slot).Ref())
	}
}

// mayUseMonitors spares nearly every method the decoding.
func mayUseMonitors(m *Method) bool {
	return m.Code != nil && bytes.IndexByte(m.Code.Bytes, byte(bytecode.Monitorenter)) >= 0
}

func eachMonitorInstr(m *Method, visit func(index int)) {
	for i, in := range m.Decoded().Instrs {
		if in.Op == bytecode.Monitorenter || in.Op == bytecode.Monitorexit {
			visit(i)
		}
	}
}
