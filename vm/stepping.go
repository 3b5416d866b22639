package vm

import (
	"example.com/vmdbg/vm/heap"
)

// Step asks for the event Instruction at each later instruction of the thread's frames up to a
// height; zero turns that off. Higher frames run at full speed, and so does linkage that begins
// after this call. A frame is interpreted from its first stepped instruction on.
func (t *Thread) Step(height Height) {
	if height != 0 && t.top != 0 && t.top.Header().Method&begun == 0 {
		t.top.Header().Method |= shown
	}
	t.Announce(height, 0)
	t.stepLinking = t.linking
}

// Announce is Step that includes the thread's next instruction, and all linkage up to a depth.
func (t *Thread) Announce(height Height, linkDepth int) {
	t.stepHeight = height
	t.stepLinking = linkDepth
	t.leastStepLinking = linkDepth
	if height == 0 {
		return
	}
	for frame := range t.Frames() {
		if frame.Height <= height {
			if frame.callee != 0 {
				frame.park()
			}
			return
		}
	}
}

// Watch asks for the event Uncovered, and reports false if the frame is on top now. The frames above
// it run at full speed.
func (f Frame) Watch() bool {
	if f.callee != 0 {
		f.park()
		f.thread.watched = max(f.thread.watched, f.Height)
	}
	return f.callee != 0
}

// Exception is the exception that is unwinding the thread's stack, or null.
func (t *Thread) Exception() heap.Ref { return t.exception }

// ForgetWatchers ends all steps and watches of frames, such as a checkpoint has brought back.
func (m *Machine) ForgetWatchers() {
	for _, t := range m.Threads() {
		t.Announce(0, 0)
		t.watched = 0
		t.stepDriver = nil
		if t.top != 0 {
			t.top.Header().Method &^= shown
		}
	}
}
