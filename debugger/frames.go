package debugger

import (
	"fmt"

	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
	"example.com/vmdbg/vm"
)

// frame finds the machine's frame for an ID.
func (s *Session) frame(id FrameID) (*vm.Thread, vm.Frame, error) {
	t, err := s.thread(id.Thread)
	if err != nil {
		return nil, vm.Frame{}, err
	}
	for depth, f := range core.Numbered(t) {
		if depth == id.Depth {
			return t, f, nil
		}
	}
	return nil, vm.Frame{}, noFrame(t, id.Depth)
}

func noFrame(t *vm.Thread, depth int) error {
	return fmt.Errorf("there is no frame %d: the stack of thread %s has depth %d", depth, inspect.ThreadName(t), core.DepthOf(t))
}

// describe makes the plain value of a frame.
func (s *Session) describe(t *vm.Thread, f vm.Frame, depth int) Frame {
	kinds := [...]FrameKind{vm.InterpretedFrame: Interpreted, vm.CompiledFrame: Compiled, vm.NativeFrame: Native, vm.InlinedFrame: Inlined}
	library, symbol := s.cFunctionOf(t, f)
	inlined := linemap.Frames(f.Method.File, f.Method.Method, f.BCI())
	return Frame{
		Library: library, Symbol: symbol, C: describeCStack(s.runtime.C.FramesAt(t, f)),
		Method: s.names.methodOf(f.Method), Kind: kinds[s.code.stepper.kindOf(t, f)], BCI: f.BCI(), Line: inlined[0].Line, File: inlined[0].File.Name,
		Inline: inlineFrames(inlined), Own: s.isUsers(f.Method),
		Depth: depth, Hidden: f.Method.Hidden, Obsolete: f.Method.IsObsolete(), FramePop: s.framePops.Has(t, f),
	}
}

func (s *Session) describeTop(t *vm.Thread) *Frame {
	if f, ok := t.TopFrame(); ok {
		return new(s.describe(t, f, 0))
	}
	return nil
}

// Selected is the frame that commands act on. Each stop selects the newest frame of its thread.
func (s *Session) Selected() FrameID { return s.selected }

// Select chooses a thread and one of its frames.
func (s *Session) Select(id FrameID) error {
	if _, ok := s.unattached(id.Thread); ok && id.Depth == 0 {
		s.selected = id
		s.selectNewestC(id.Thread)
		return nil
	}
	_, err := s.thread(id.Thread)
	if id.Depth != 0 { // A thread can be selected before it has any frame.
		_, _, err = s.frame(id)
	}
	if err == nil {
		s.selected = id
		s.c.selected = nil
	}
	return err
}

// Frame describes one frame.
func (s *Session) Frame(id FrameID) (Frame, error) {
	if thread, ok := s.unattached(id.Thread); ok && id.Depth == 0 {
		return *s.describeUnattached(thread).Frame, nil
	}
	t, f, err := s.frame(id)
	if err != nil {
		return Frame{}, err
	}
	return s.describe(t, f, id.Depth), nil
}

// Stack returns at most limit frames of a thread, or all if limit is negative, beginning at depth start.
// A negative start counts from the oldest frame. Hidden frames are listed and counted like any other.
func (s *Session) Stack(thread ThreadID, start, limit int) (Stack, error) {
	if _, ok := s.unattached(thread); ok {
		return s.unattachedStack(thread, start, limit)
	}
	t, err := s.thread(thread)
	if err != nil {
		return Stack{}, err
	}
	stack := Stack{Count: core.DepthOf(t), Frames: []Frame{}}
	if start != 0 && (start >= stack.Count || start < -stack.Count) {
		return Stack{}, noFrame(t, start)
	}
	if start < 0 {
		start += stack.Count
	}
	for depth, f := range core.Numbered(t) {
		if len(stack.Frames) == limit {
			break
		}
		if depth >= start {
			stack.Frames = append(stack.Frames, s.describe(t, f, depth))
		}
	}
	return stack, nil
}
