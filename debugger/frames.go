package debugger

import (
	"fmt"
	"iter"
	"slices"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func (s *Session) thread(id ThreadID) (*vm.Thread, error) {
	if err := s.alive(); err != nil {
		return nil, err
	}
	threads := s.machine.Threads()
	if i, found := slices.BinarySearchFunc(threads, id, func(t *vm.Thread, id ThreadID) int { return t.ID - int(id) }); found {
		return threads[i], nil
	}
	return nil, fmt.Errorf("there is no thread %d", id)
}

// Threads lists the live threads, oldest first.
func (s *Session) Threads() (threads []Thread) {
	if s.alive() != nil {
		return nil
	}
	for _, t := range s.machine.Threads() {
		threads = append(threads, s.describeThread(t))
	}
	return threads
}

// Thread describes one live thread.
func (s *Session) Thread(id ThreadID) (Thread, error) {
	t, err := s.thread(id)
	if err != nil {
		return Thread{}, err
	}
	return s.describeThread(t), nil
}

func (s *Session) describeThread(t *vm.Thread) Thread {
	described := Thread{ID: ThreadID(t.ID), Name: t.Name(), Daemon: t.Daemon, Frozen: t.Frozen(), Frame: s.describeTop(t)}
	described.State, described.WaitsFor = s.stateOf(t)
	return described
}

// lockName is an object's name, or Ledger.class for the lock of a static method.
func (s *Session) lockName(object heap.Ref) string {
	if s.machine.ClassOf(object).Name == "java/lang/Class" {
		return simpleName(s.inspector.Summary(object)) + ".class"
	}
	return s.inspector.Name(object)
}

func (s *Session) stateOf(t *vm.Thread) (state, waitsFor string) {
	switch wait := t.Wait; wait.Kind {
	case vm.WaitMonitor:
		waitsFor = "monitor of " + s.lockName(wait.Object)
		if owner := s.machine.MonitorOwner(wait.Object); owner != nil {
			waitsFor += ", held by " + owner.Name()
		}
		return "blocked", waitsFor
	case vm.WaitClass:
		return "blocked", "initialisation of " + inspect.UTF8(wait.Class.JavaName())
	case vm.WaitNotify:
		return "waiting", "notify on " + s.lockName(wait.Object)
	case vm.WaitPark:
		if blocker := s.machine.RefField(t.Object(), "parkBlocker"); blocker != heap.Null {
			return "waiting", "parked on " + s.inspector.Name(blocker)
		}
		return "waiting", "parked"
	case vm.WaitIO:
		return "waiting", wait.IO.Description
	case vm.WaitReferences:
		return "waiting", "the collector"
	case vm.WaitSleep:
		return "sleeping", ""
	}
	if t == s.machine.Current() {
		return "running", ""
	}
	return "runnable", ""
}

// numbered yields a thread's frames with their depths.
func numbered(t *vm.Thread) iter.Seq2[int, vm.Frame] {
	return func(yield func(int, vm.Frame) bool) {
		depth := 0
		for f := range t.Frames() {
			if !yield(depth, f) {
				return
			}
			depth++
		}
	}
}

func topFrame(t *vm.Thread) (vm.Frame, bool) {
	for f := range t.Frames() {
		return f, true
	}
	return vm.Frame{}, false
}

func depthOf(t *vm.Thread) (count int) {
	for range t.Frames() {
		count++
	}
	return count
}

func (s *Session) frame(id FrameID) (*vm.Thread, vm.Frame, error) {
	t, err := s.thread(id.Thread)
	if err != nil {
		return nil, vm.Frame{}, err
	}
	for depth, f := range numbered(t) {
		if depth == id.Depth {
			return t, f, nil
		}
	}
	return nil, vm.Frame{}, noFrame(t, id.Depth)
}

func noFrame(t *vm.Thread, depth int) error {
	return fmt.Errorf("there is no frame %d: the stack of thread %s has depth %d", depth, t.Name(), depthOf(t))
}

func (s *Session) describe(t *vm.Thread, f vm.Frame, depth int) Frame {
	kinds := [...]FrameKind{vm.InterpretedFrame: Interpreted, vm.CompiledFrame: Compiled, vm.NativeFrame: Native, vm.InlinedFrame: Inlined}
	library, symbol := s.cFunctionOf(t, f)
	return Frame{
		Library: library, Symbol: symbol,
		Method: s.methodOf(f.Method), Kind: kinds[s.kindOf(t, f)], BCI: f.BCI(), Line: f.Line(), File: inspect.UTF8(f.Method.Class.File.SourceFile),
		Depth: depth, Hidden: f.Method.Hidden, FramePop: s.framePops[activationOf(t, f)] != nil,
	}
}

func (s *Session) describeTop(t *vm.Thread) *Frame {
	if f, ok := topFrame(t); ok {
		return new(s.describe(t, f, 0))
	}
	return nil
}

// Selected is the frame that commands act on. Each stop selects the newest frame of its thread.
func (s *Session) Selected() FrameID { return s.selected }

// Select chooses a thread and one of its frames.
func (s *Session) Select(id FrameID) error {
	_, err := s.thread(id.Thread)
	if id.Depth != 0 { // a thread may have no frames yet
		_, _, err = s.frame(id)
	}
	if err == nil {
		s.selected = id
	}
	return err
}

// Frame describes one frame.
func (s *Session) Frame(id FrameID) (Frame, error) {
	t, f, err := s.frame(id)
	if err != nil {
		return Frame{}, err
	}
	return s.describe(t, f, id.Depth), nil
}

// Stack returns at most limit frames of a thread, or all if limit is negative, beginning at depth start.
// A negative start counts from the oldest frame. Hidden frames are listed and counted like any other.
func (s *Session) Stack(thread ThreadID, start, limit int) (Stack, error) {
	t, err := s.thread(thread)
	if err != nil {
		return Stack{}, err
	}
	stack := Stack{Count: depthOf(t), Frames: []Frame{}}
	if start != 0 && (start >= stack.Count || start < -stack.Count) {
		return Stack{}, noFrame(t, start)
	}
	if start < 0 {
		start += stack.Count
	}
	for depth, f := range numbered(t) {
		if len(stack.Frames) == limit {
			break
		}
		if depth >= start {
			stack.Frames = append(stack.Frames, s.describe(t, f, depth))
		}
	}
	return stack, nil
}
