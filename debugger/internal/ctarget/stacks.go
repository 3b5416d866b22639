package ctarget

import (
	"maps"
	"slices"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/jni"
	"example.com/vmdbg/vm/trap"
)

// sleeper is the stack of a thread that is blocked in the kernel. It is kept for as long as the thread
// stays in that call, since each halt begins the call, and so its timeout, again.
type sleeper struct {
	call   trap.SystemCall
	frames []cstack.Frame
}

func (t *Target) unwind(registers trap.Registers) []cstack.Frame {
	frames, known := t.stacks[registers]
	if !known {
		frames = t.Images.Unwind(registers, t.traps().InGo, cstack.MostFrames)
	}
	if t.stacks != nil {
		t.stacks[registers] = frames
	}
	return frames
}

// FramesAt lists the C frames of a native frame, newest first.
func (t *Target) FramesAt(thread *vm.Thread, frame vm.Frame) []cstack.Frame {
	if t.traps() == nil || frame.Kind() != vm.NativeFrame {
		return nil
	}
	turn, registers := t.jni.TurnAt(thread, frame.Height)
	if turn == jni.CsTurn {
		if frames := t.FramesOn(t.jni.OSThreadOf(thread)); frames != nil {
			return frames
		}
		turn, registers = t.jni.TurnAt(thread, frame.Height) // it may have called JNI meanwhile
	}
	if turn != jni.MachinesTurn {
		return nil
	}
	return t.unwind(registers)
}

// FramesOn lists the newest run of C frames on an OS thread, if it is running C. Unless C is frozen,
// that halts the thread for a moment.
func (t *Target) FramesOn(id trap.ThreadID) []cstack.Frame {
	if thread := t.halted(id); thread != nil {
		return t.unwind(thread.Registers())
	}
	if call, blocked := id.SystemCall(); blocked && t.sleepers[id].call == call {
		return t.sleepers[id].frames
	}
	delete(t.sleepers, id)
	thread := t.jni.Halt(id)
	if thread == nil {
		return nil
	}
	defer thread.Release()
	if thread.Cause == trap.Exited {
		return nil
	}
	frames := t.unwind(thread.Registers())
	if call, blocked := thread.SystemCall(); blocked {
		t.sleepers[id] = sleeper{call, frames}
	}
	return frames
}

func (t *Target) halted(id trap.ThreadID) *trap.Thread {
	if t.stopped != nil && t.stopped.ID == id {
		return t.stopped
	}
	if thread := t.held[id]; thread != nil && thread.Cause != trap.Exited {
		return thread
	}
	return nil
}

// Unattached lists the halted threads that C has started and Java does not know.
func (t *Target) Unattached() []trap.ThreadID {
	ids := slices.Collect(maps.Keys(t.held))
	if t.stopped != nil {
		ids = append(ids, t.stopped.ID)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(ids, func(id trap.ThreadID) bool { return t.jni.JavaThreadOn(id) != nil })
}

// IsBlocked reports whether a thread that is halted was waiting in the kernel.
func (t *Target) IsBlocked(id trap.ThreadID) bool {
	thread := t.halted(id)
	if thread == nil {
		return false
	}
	_, blocked := thread.SystemCall()
	return blocked
}
