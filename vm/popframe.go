package vm

// A debugger can end frames of a stopped thread without running the rest of their code. Their monitors
// are released, and their finally blocks do not run.

import (
	"errors"
	"fmt"

	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/link"
	"example.com/vmdbg/vm/interp"
)

// Monitors lists the objects whose monitors the frame has entered, the latest first.
func (f Frame) Monitors() (objects []heap.Ref) {
	if f.IsPreamble() {
		return nil
	}
	kinds := f.Locals()
	for _, local := range f.blockLocks() {
		if kinds[local].Kind == bytecode.Reference && f.Local(local).Ref() != heap.Null {
			objects = append(objects, f.Local(local).Ref())
		}
	}
	if locked := f.Locked(); locked != heap.Null {
		objects = append(objects, locked)
	}
	return objects
}

// CanReturnFrom says why ReturnFrom would fail, or returns nil.
func (t *Thread) CanReturnFrom(height Height) error {
	if t.state != Runnable {
		return errors.New("its thread is blocked")
	}
	for f := range t.Frames() {
		switch {
		case f.Method.Code == nil:
			return fmt.Errorf("%s is native", f.Method)
		case f.Height == height:
			return nil
		case f.IsUpcall():
			return fmt.Errorf("the VM itself has called %s", f.Method)
		}
	}
	return errors.New("there is no such frame")
}

// A forcedReturn is what a thread does next, in place of its instruction.
type forcedReturn struct {
	height Height
	result interp.Slot
	object heap.Handle // holds the result if that is a reference
}

// ReturnFrom makes the frame at a height return a value as soon as the thread runs again, and drops
// those above it. Until then the frames stay, and so does the run's Moment.
func (t *Thread) ReturnFrom(height Height, result interp.Slot) error {
	if err := t.CanReturnFrom(height); err != nil {
		return err
	}
	t.forced = &forcedReturn{height: height, result: result}
	for f := range t.Frames() {
		if f.Height == height && link.IsReference(classfile.ResultOf(f.Method.Descriptor)) {
			t.forced.object = t.Heap.NewHandle(result.Ref())
		}
	}
	return nil
}

func (t *Thread) returnByForce() error {
	forced := *t.forced
	t.forced = nil
	if forced.object != 0 {
		forced.result = RefSlot(t.Heap.Get(forced.object))
		t.Heap.FreeHandle(forced.object)
	}
	t.dropFramesAbove(forced.height)
	t.abandonTop()
	return t.leave(forced.result)
}

// PopFrames drops the frame at a height and those above it. Its caller then makes the call again, with
// the arguments as the frame has left them.
func (t *Thread) PopFrames(height Height) error {
	if err := t.CanReturnFrom(height); err != nil {
		return err
	}
	if !t.canRepeatCall(height) {
		return errors.New("its call cannot be made again")
	}
	t.forced = nil
	t.dropFramesAbove(height)
	t.abandonTop()
	t.topFrame().clearReusedArguments()
	t.dropTop()
	t.topFrame().Deoptimize()
	t.top.Header().Method |= begun
	return nil
}

// canRepeatCall reports whether a frame was called by an instruction whose operands are all still there.
// A call that links a method handle has consumed its last one.
func (t *Thread) canRepeatCall(height Height) bool {
	for f := range t.Frames() {
		if f.Height == height && f.IsUpcall() {
			return false
		}
		if f.Height < height {
			return f.Method.Code != nil && f.Instr().Real < interp.LinkToStatic
		}
	}
	return false
}

// clearReusedArguments nulls each reference argument whose slot now holds something else.
func (f Frame) clearReusedArguments() {
	now := f.Locals()
	atEntry, _ := f.Method.KindsAt(-1)
	for slot, kind := range atEntry {
		if kind == bytecode.Reference && now[slot].Kind != bytecode.Reference {
			*f.Local(slot) = RefSlot(heap.Null)
		}
	}
}

func (t *Thread) dropFramesAbove(height Height) {
	for t.height(t.top) > height {
		t.abandonTop()
		t.dropTop()
	}
}

// abandonTop gives up what the top frame holds and what it is doing.
func (t *Thread) abandonTop() {
	t.topFrame().Deoptimize()
	for _, object := range t.topFrame().Monitors() {
		_ = t.Unlock(object) // The frame may have left it already.
	}
	t.exception = heap.Null
	t.contending = false
	t.dirty = true
}

func (t *Thread) dropTop() {
	if t.machine.interests != 0 {
		t.observeReturn(0, heap.Null)
	}
	t.pop()
}

// AnnounceAgain makes the listeners hear of the frame's instruction once more, when it is next tried.
// In a seeded run that may cost a tick.
func (f Frame) AnnounceAgain() { f.at.Header().Method &^= begun }
