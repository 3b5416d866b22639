package debugger

// A native frame whose method is in a library unfolds into C frames. They do not count in Java's
// depths: a C frame is named by its native frame and its number there. A thread that C has started and
// Java does not know is shown as a thread with one native frame.

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/vmdbg/debugger/internal/cstack"
	"example.com/vmdbg/debugger/internal/ctarget"
	"example.com/vmdbg/debugger/internal/cvalue"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/trap"
)

// A CFrame is one call of a function in C, or in any other language that is compiled to machine code.
type CFrame struct {
	Address Address `json:"address"` // where it goes on
	Library string  `json:"library"` // a path; empty for code that is in no file
	Symbol  string  `json:"symbol,omitempty"`
	File    string  `json:"file,omitempty"` // such as codec.c
	Path    string  `json:"path,omitempty"` // of that file, when it was compiled
	Line    int     `json:"line,omitempty"`
	Inlined bool    `json:"inlined,omitempty"`

	offset string // of its function in the library, if it has no symbol
}

// Name is the frame's symbol, or else an offset in its library such as +0x1139, or else its address.
func (f CFrame) Name() string { return cmp.Or(f.Symbol, f.offset, f.Address.String()) }

// A CStack is the C frames that one native frame has made, newest first.
type CStack []CFrame

// Frames lists them. The stack may be nil.
func (c *CStack) Frames() []CFrame {
	if c == nil {
		return nil
	}
	return *c
}

// A CFrameID names a C frame until the program runs again. The newest of a native frame has index 0.
type CFrameID struct {
	FrameID
	Index int
}

// String is such as 2.0.
func (id CFrameID) String() string { return fmt.Sprintf("%d.%d", id.Depth, id.Index) }

var errNoJavaFrames = errors.New("that thread was started by C, and has no Java frames")

// A cView is what the session knows of C at one stop.
type cView struct {
	selected *CFrameID
	values   []cvalue.Value // that have children, by their ObjectIDs
}

func describeCPlace(image *cstack.Image, place cstack.Place, address Address) CFrame {
	f := CFrame{Address: address, Symbol: place.Symbol, Inlined: place.Inlined}
	if image != nil {
		f.Library = image.Path
	}
	if place.Line > 0 {
		f.File = filepath.Base(place.File)
		f.Path = place.File
		f.Line = place.Line
	}
	return f
}

func describeCFrame(f cstack.Frame) CFrame {
	described := describeCPlace(f.Image, f.Place, Address(f.PC()))
	if f.Symbol == "" && f.Image != nil {
		described.offset = f.Name()
	}
	return described
}

func describeCStack(frames []cstack.Frame) *CStack {
	if len(frames) == 0 {
		return nil
	}
	stack := make(CStack, len(frames))
	for i, f := range frames {
		stack[i] = describeCFrame(f)
	}
	return &stack
}

// cFrames lists those of a native frame.
func (s *Session) cFrames(id FrameID) ([]cstack.Frame, error) {
	if thread, ok := s.unattached(id.Thread); ok && id.Depth == 0 {
		return s.runtime.C.FramesOn(thread), nil
	}
	t, f, err := s.frame(id)
	if err != nil {
		return nil, err
	}
	return s.runtime.C.FramesAt(t, f), nil
}

func (s *Session) cFrame(id CFrameID) (cstack.Frame, error) {
	frames, err := s.cFrames(id.FrameID)
	switch {
	case err != nil:
		return cstack.Frame{}, err
	case len(frames) == 0:
		return cstack.Frame{}, cmp.Or(s.runtime.C.Problem(), fmt.Errorf("frame %d has no C frames", id.Depth))
	case id.Index < 0 || id.Index >= len(frames):
		return cstack.Frame{}, fmt.Errorf("there is no frame %s: the oldest C frame of frame %d is %[2]d.%d", id, id.Depth, len(frames)-1)
	}
	return frames[id.Index], nil
}

// CFrame describes one C frame.
func (s *Session) CFrame(id CFrameID) (CFrame, error) {
	f, err := s.cFrame(id)
	if err != nil {
		return CFrame{}, err
	}
	return describeCFrame(f), nil
}

// SelectC selects a native frame, and one of its C frames within that. Select and each stop undo it,
// but a stop in C selects the C frame that it is about.
func (s *Session) SelectC(id CFrameID) error {
	_, err := s.cFrame(id)
	if err == nil {
		s.selected = id.FrameID
		s.c.selected = &id
	}
	return err
}

// SelectedC reports whether a C frame is selected, and which.
func (s *Session) SelectedC() (CFrameID, bool) {
	if s.c.selected == nil {
		return CFrameID{}, false
	}
	return *s.c.selected, true
}

// selectNewestC selects the newest C frame of a thread's top frame that is not the system's, if it has any.
func (s *Session) selectNewestC(thread ThreadID) {
	top := FrameID{Thread: thread}
	if frames, _ := s.cFrames(top); len(frames) > 0 {
		s.c.selected = &CFrameID{top, cstack.Culprit(frames)}
	}
}

// threadOn names the thread that runs C on an OS thread. The Java thread is nil if C has not attached it.
func (s *Session) threadOn(id trap.ThreadID) (ThreadID, *vm.Thread) {
	if t := s.runtime.JNI.JavaThreadOn(id); t != nil {
		return ThreadID(t.ID), t
	}
	return ThreadID(-id), nil
}

// unattached reports whether a thread is one that only C knows.
func (s *Session) unattached(id ThreadID) (trap.ThreadID, bool) {
	thread := trap.ThreadID(-id)
	return thread, id < 0 && s.alive() == nil && slices.Contains(s.runtime.C.Unattached(), thread)
}

func (s *Session) unattachedThreads() (threads []Thread) {
	for _, id := range s.runtime.C.Unattached() {
		threads = append(threads, s.describeUnattached(id))
	}
	return threads
}

func (s *Session) describeUnattached(id trap.ThreadID) Thread {
	frames := s.runtime.C.FramesOn(id)
	f := Frame{Method: Method{Class: "C", Name: "thread"}, Kind: Native, BCI: -1, Line: -1, C: describeCStack(frames)}
	thread := Thread{ID: ThreadID(-id), Name: ctarget.ThreadName(id), State: "running", Daemon: true, Frame: &f}
	if len(frames) > 0 && s.runtime.C.IsBlocked(id) {
		thread.State = "waiting"
		thread.WaitsFor = "C code in " + frames[cstack.Culprit(frames)].String()
	}
	return thread
}

// unattachedStack is Stack for a thread with the one frame.
func (s *Session) unattachedStack(thread ThreadID, start, limit int) (Stack, error) {
	if start != 0 && start != -1 {
		return Stack{}, errNoJavaFrames
	}
	f, err := s.Frame(FrameID{Thread: thread})
	if limit == 0 {
		return Stack{Count: 1, Frames: []Frame{}}, err
	}
	return Stack{Count: 1, Frames: []Frame{f}}, err
}
