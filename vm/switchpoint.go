package vm

import "example.com/vmdbg/vm/interp"

// chargeSwitchPoint does for an instruction that is carried out by itself what the interpreter's
// loop does at a switch point. It reports whether the thread may go on.
func (t *Thread) chargeSwitchPoint(instr *interp.Instr) bool {
	op := instr.Op
	if op == interp.Probe && t.machine.seeded != nil {
		frame := t.topFrame()
		op = frame.Method.UnprobedOp(frame.Index)
	}
	if op == interp.SwitchPoint {
		t.context.Ticks--
	}
	return t.context.Ticks >= 0
}

// AtSwitchPoint reports whether the frame's instruction is one before which a seeded turn can end.
func (f Frame) AtSwitchPoint() bool {
	op := f.Instr().Op
	return op == interp.SwitchPoint || op == interp.Probe && f.Method.UnprobedOp(f.Index) == interp.SwitchPoint
}
