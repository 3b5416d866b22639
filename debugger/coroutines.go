package debugger

import (
	"strings"

	"example.com/vmdbg/debugger/internal/coroutine"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/linemap"
)

// A Coroutine is one of Kotlin's that has not finished.
type Coroutine struct {
	Name     string           `json:"name"` // its CoroutineName, or else that of its job
	Job      ObjectID         `json:"id"`
	State    string           `json:"state"`            // running, suspended or created
	Thread   string           `json:"thread,omitempty"` // that runs it
	WaitsFor string           `json:"waitsFor,omitempty"`
	Frames   []CoroutineFrame `json:"frames"` // newest first
}

// A CoroutineFrame is a call on a coroutine's logical stack.
type CoroutineFrame struct {
	Method Method `json:"method"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line"` // -1 if unknown
	// Continuation is the object in whose fields the call keeps its variables while it is suspended.
	Continuation ObjectID `json:"id"`
}

// Coroutines lists Kotlin's coroutines by name. It walks the heap, and does not run the program.
func (s *Session) Coroutines() (all []Coroutine, err error) {
	if err := s.alive(); err != nil {
		return nil, err
	}
	for _, c := range coroutine.List(s.machine, s.inspector) {
		described := Coroutine{Name: c.Name, Job: ObjectID(s.inspector.ID(c.Job)), State: "suspended", WaitsFor: c.Frames[0].Callee}
		switch {
		case c.Thread != nil:
			described.State = "running"
			described.Thread = inspect.ThreadName(c.Thread)
		case c.Awaits != nil:
			described.WaitsFor = "coroutine " + c.Awaits.Name
		case described.WaitsFor == "":
			described.State = "created"
		}
		for _, f := range c.Frames {
			at := linemap.At(f.Method.File, f.Method.Code, f.BCI)
			described.Frames = append(described.Frames, CoroutineFrame{s.names.methodOf(f.Method), at.Name, at.Line, ObjectID(s.inspector.ID(f.Continuation))})
		}
		all = append(all, described)
	}
	return all, nil
}

// An InlineFrame is a function or a lambda that Kotlin has inlined into a frame's method. Such frames do not count in depths.
type InlineFrame struct {
	Function string `json:"function"`
	// CallFile and CallLine say where it was called, in Caller or else in the method.
	CallFile string       `json:"callFile"`
	CallLine int          `json:"callLine"`
	Caller   *InlineFrame `json:"caller,omitempty"`
}

// inlineFrames links all but the last of some frames, which is the method's own.
func inlineFrames(frames []linemap.Frame) *InlineFrame {
	if len(frames) < 2 {
		return nil
	}
	return &InlineFrame{strings.Clone(frames[0].Name), frames[1].File.Name, frames[1].Line, inlineFrames(frames[1:])}
}
