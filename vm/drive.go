package vm

import "example.com/vmdbg/vm/interp"

// A Driver runs a frame in machine code one machine instruction at a time, for those who watch.
// It leaves at each call that is not inlined and at the return, so it may leave in an inlined frame.
type Driver interface {
	// Drive makes an attempt at the instruction of a method's frame, whose tick is not yet charged. It goes
	// on until it leaves as compiled code does, but with Probed at a probe and, if single is set, with
	// Stepped at the next instruction. It reports false if it has no code for the instruction.
	Drive(t *Thread, m *Method, index int, frame interp.Frame, single bool) (interp.Exit, bool)
}

// StepMachineCode hands the frames that Step has chosen to a driver; nil turns that off. If the driver
// calls Stop and leaves with Stepped, the instruction that it has come to counts as announced.
func (t *Thread) StepMachineCode(d Driver) { t.stepDriver = d }

// HeightOf is the height of one of the thread's frames.
func (t *Thread) HeightOf(frame interp.Frame) Height { return t.height(frame) }

// observingDriver is the driver that a listener has for the top frame, or nil.
func (t *Thread) observingDriver() Driver {
	if t.machine.interests&Steps == 0 {
		return nil
	}
	if method := t.machine.methodOf(t.top); method.Interests()&Steps != 0 {
		for _, s := range t.machine.audience.present() {
			if s.listener.Driver != nil && s.listener.Drives(t, method) {
				return s.listener.Driver
			}
		}
	}
	return nil
}

// drive has a driver attempt the top frame's instruction, which has been begun. After Slow it is
// the interpreter's turn, at whichever instruction the frame has come to.
func (t *Thread) drive(d Driver, single bool) interp.Exit {
	frame := t.topFrame()
	if frame.Method.Code == nil {
		return interp.Slow
	}
	var charged int64 // machine code charges a switch point itself
	if frame.Method.UnprobedOp(frame.Index) == interp.SwitchPoint {
		charged = 1
	}
	t.context.Ticks += charged
	exit, ran := d.Drive(t, frame.Method, frame.Index, t.top, single)
	if !ran {
		t.context.Ticks -= charged
		return interp.Slow
	}
	if exit == interp.Slow || exit == interp.Stepped {
		t.top = t.context.Frame
	}
	if exit == interp.Slow {
		t.top.Header().Method |= begun
	}
	return exit
}

// attempt is interp.Step for a frame that a listener may want driven.
func (t *Thread) attempt() interp.Exit {
	if d := t.observingDriver(); d != nil {
		single := t.IsStepped() || t.isTraced() || t.machine.methodOf(t.top).Interests()&Locks != 0
		if exit := t.drive(d, single); exit != interp.Slow {
			return exit
		}
	}
	return interp.Step(t.Space.Base, t.top)
}

// driveStep is the end of execute under StepMachineCode, unless it leaves an instruction to the interpreter.
func (t *Thread) driveStep() (done bool, err error) {
	exit := t.drive(t.stepDriver, false)
	if exit == interp.Stepped && t.machine.stopped {
		t.top.Header().Method |= shown
	}
	if exit == interp.Slow {
		return false, nil
	}
	return true, t.serve(exit)
}
