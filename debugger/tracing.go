package debugger

import (
	"encoding/json"
	"errors"
	"strings"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/trace"
	"example.com/vmdbg/vm/heap"
)

// TraceOptions say what to trace.
type TraceOptions struct {
	Categories []string `json:"categories"`
	Scope      string   `json:"scope"`          // user, behalf or all; user if empty
	Only       []string `json:"only,omitempty"` // globs of methods
}

// A TraceRecord is one thing that the program did.
type TraceRecord struct {
	ThreadID ThreadID // 0 if it belongs to no thread
	Thread   string
	Depth    int             // how deep it lies within its thread's records before it
	Text     string          // safe to print
	JSON     json.RawMessage // as `vmdbg trace --format json` has it
}

// ClassUse says how many of a class's objects have received a call.
type ClassUse struct {
	Class     string `json:"class"`
	Allocated int    `json:"allocated"`
	Used      int    `json:"used"`
}

// tracing is a session's request for a trace, which outlasts a restart.
type tracing struct {
	options TraceOptions
	config  trace.Config
}

// Trace starts to keep each thread's last records, in place of any earlier trace.
func (s *Session) Trace(options TraceOptions) (err error) {
	if err := s.alive(); err != nil {
		return err
	}
	var config trace.Config
	config.Categories, err = trace.ParseCategories(strings.Join(options.Categories, ","))
	if err != nil {
		return err
	}
	if options.Scope != "" {
		err = config.Scope.Reach.Set(options.Scope)
	}
	for _, glob := range options.Only {
		err = errors.Join(err, config.Scope.Only(glob))
	}
	if err := errors.Join(err, config.Check(s.program)); err != nil {
		return err
	}
	s.StopTrace()
	options.Categories = trace.Names(config.Categories)
	options.Scope = config.Scope.Reach.String()
	s.tracing = &tracing{options, config}
	s.startTracer()
	s.republish()
	return nil
}

// startTracer applies the session's request, if it has one, to the machine.
func (s *Session) startTracer() {
	if s.tracing != nil {
		config := s.tracing.config
		config.Inspector = s.inspector
		s.ring = trace.NewRing()
		s.tracer = trace.Start(s.machine, s.runtime.Compiler, config, s.ring)
	}
}

// StopTrace lets the program run at full speed again. What was traced can still be read.
func (s *Session) StopTrace() {
	if s.tracer != nil {
		s.tracer.Stop()
	}
	s.tracing = nil
	s.tracer = nil
}

// Tracing says what is being traced. It has no categories while nothing is.
func (s *Session) Tracing() TraceOptions {
	if s.tracing == nil {
		return TraceOptions{}
	}
	return s.tracing.options
}

// TraceTail returns a thread's last n records, of the 1024 that are kept, in the order in which they
// happened. Thread 0 stands for each thread.
func (s *Session) TraceTail(thread ThreadID, n int) (records []TraceRecord) {
	if s.ring == nil || n < 1 {
		return nil
	}
	for _, line := range s.ring.Tail(int(thread), n) {
		record := TraceRecord{Depth: line.Depth, Text: line.Text, JSON: json.RawMessage(line.JSON)}
		if line.Thread != nil {
			record.ThreadID, record.Thread = ThreadID(line.Thread.ID), inspect.ThreadName(line.Thread)
		}
		records = append(records, record)
	}
	return records
}

func (s *Session) receivers() (*trace.Receivers, error) {
	if s.tracer == nil || s.tracer.Receivers == nil {
		return nil, errors.New("objects are marked only while receivers are traced")
	}
	return s.tracer.Receivers, nil
}

// Uses lists the classes in the trace's scope that have objects, those with the most unused ones first.
func (s *Session) Uses() (uses []ClassUse, err error) {
	receivers, err := s.receivers()
	if err != nil {
		return nil, err
	}
	for _, use := range receivers.Uses() {
		uses = append(uses, ClassUse(use))
	}
	return uses, nil
}

// ResetUses marks all objects as unused.
func (s *Session) ResetUses() error {
	receivers, err := s.receivers()
	if err == nil {
		receivers.Reset()
	}
	return err
}

// used is a Value's Used.
func (s *Session) used(object heap.Ref) *bool {
	if s.tracer != nil && s.tracer.Receivers != nil {
		if used, known := s.tracer.Receivers.Used(object); known {
			return &used
		}
	}
	return nil
}
