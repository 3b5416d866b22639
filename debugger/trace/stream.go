package trace

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/vmdbg/vm"
)

// Format is how a Stream spells its records. It is a flag.Value.
type Format uint8

// The formats.
const (
	Text Format = iota
	JSON
	Perfetto
)

var formatNames = [...]string{"text", "json", "perfetto"}

func (f *Format) String() string { return formatNames[*f] }

// Set reads a format's name.
func (f *Format) Set(name string) error {
	i := slices.Index(formatNames[:], strings.ToLower(name))
	if i < 0 {
		return fmt.Errorf("there is no format %q; there are text, json and perfetto", name)
	}
	*f = Format(i)
	return nil
}

const (
	streamBuffer = 64 << 10
	// flushPeriod is the longest that a record waits, should the program fall silent.
	flushPeriod = 100 * time.Millisecond
)

// A Stream writes records as they come, always whole ones. If it cannot, it halts the program, and
// Close says why. It belongs to the machine's goroutine.
type Stream struct {
	// Shared says that the program's output goes to the same place, and must keep its order with the records.
	Shared bool

	out      io.Writer
	format   Format
	timeline timeline
	machine  *vm.Machine

	timer  *time.Timer // nil unless a flush is due
	buffer []byte
	err    error
}

// NewStream returns a stream.
func NewStream(out io.Writer, format Format) *Stream {
	s := &Stream{out: out, format: format, buffer: make([]byte, 0, 2*streamBuffer)}
	if format == Perfetto {
		s.buffer = s.timeline.appendStart(s.buffer)
	}
	return s
}

func (s *Stream) attach(tr *Tracer) (text, fields bool) {
	s.machine = tr.machine
	observer := vm.Listener{Stopped: s.Flush}
	if s.Shared {
		tr.EachMethod(func(m *vm.Method) {
			if writesOutput(m) {
				tr.ObserveMethod(m, vm.Calls)
			}
		})
		observer.Called = func(_ *vm.Thread, f vm.Frame) bool {
			if writesOutput(f.Method) {
				s.Flush()
			}
			return false
		}
	}
	tr.Subscribe(observer)
	return s.format == Text, s.format != Text
}

func (s *Stream) ended(t *vm.Thread) { delete(s.timeline.tracks, t.ID) }

// writesOutput reports whether a method is what System.out and System.err end in.
func writesOutput(m *vm.Method) bool {
	return m.Code == nil && m.Class.Name == "java/io/FileOutputStream" && strings.HasPrefix(m.Name, "write")
}

func (s *Stream) put(r *Record) {
	if s.timer == nil {
		s.timer = time.AfterFunc(flushPeriod, s.flushOn(s.machine))
	}
	switch s.format {
	case Text:
		if r.thread != nil {
			s.buffer = append(s.buffer, r.thread.prefix...)
		}
		s.buffer = append(r.appendIndented(s.buffer), '\n')
	case JSON:
		s.buffer = append(r.appendJSON(s.buffer), '\n')
	case Perfetto:
		s.buffer = s.timeline.appendRecord(s.buffer, r)
	}
	if len(s.buffer) >= streamBuffer {
		s.write()
	}
}

// flushOn makes the timer's function, which runs on another goroutine.
func (s *Stream) flushOn(machine *vm.Machine) func() {
	return func() { machine.Post(s.Flush) }
}

// Flush writes the records that are waiting.
func (s *Stream) Flush() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	s.write()
}

func (s *Stream) write() {
	if s.err == nil && len(s.buffer) > 0 {
		_, s.err = s.out.Write(s.buffer)
		if s.err != nil && s.machine != nil {
			s.machine.Post(func() { s.machine.Halt(1) })
		}
	}
	s.buffer = s.buffer[:0]
}

// Close completes the output, and returns the first error in writing it. Stop the tracer first.
func (s *Stream) Close() error {
	if s.format == Perfetto {
		s.buffer = s.timeline.appendEnd(s.buffer)
	}
	s.Flush()
	return s.err
}
