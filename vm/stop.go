package vm

import "example.com/vmdbg/vm/heap"

// StopWith is JDK 17's Thread.stop, called by another thread: it interrupts the thread, which throws
// the exception as soon as it is between two instructions.
func (t *Thread) StopWith(exception heap.Ref) {
	if t.fatal == 0 {
		t.fatal = t.Heap.NewHandle(exception)
	}
	t.Known.ThreadInterrupted.Set(t.Object(), 1)
	t.Interrupt()
}

// isBetweenInstructions is false in the midst of a wait, which may have a monitor to enter again.
func (t *Thread) isBetweenInstructions() bool {
	return t.top != 0 && (t.exception != heap.Null || t.top.Header().Method&begun == 0)
}

func (t *Thread) throwFatal() error {
	exception := t.Heap.Get(t.fatal)
	t.Heap.FreeHandle(t.fatal)
	t.fatal = 0
	return Thrown{exception}
}
