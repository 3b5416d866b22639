package objects

import (
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

// TraceEntry is one frame of a stack trace. A backtrace is a long[] of them.
type TraceEntry struct {
	Method memory.Offset
	BCI    uint16
	// BelowHidden marks the first entry when hidden frames were left out above it.
	BelowHidden bool
	_           byte
}

// Backtrace views a backtrace.
func (s *Store) Backtrace(backtrace heap.Ref) []TraceEntry {
	if backtrace == heap.Null {
		return nil
	}
	return heap.Elements[TraceEntry](s.Heap, backtrace)
}

// Describe is an exception's class and message, and those of its causes. It runs no Java.
func (s *Store) Describe(exception heap.Ref) string {
	const mostCauses = 8
	text := ""
	for range mostCauses {
		text += s.ClassOf(exception).JavaName()
		if message := s.RefField(exception, "detailMessage"); message != heap.Null {
			text += ": " + s.GoString(message)
		}
		cause := s.RefField(exception, "cause")
		if cause == heap.Null || cause == exception {
			break
		}
		text = text + ", caused by "
		exception = cause
	}
	return text
}

// NewTraceArray makes a backtrace, which keeps the classes of its methods from being unloaded.
func (s *Store) NewTraceArray(entries []TraceEntry, unloadable bool) heap.Ref {
	if !unloadable {
		return newPrimitives(s, 'J', entries)
	}
	array := s.Heap.NewArray(s.TraceClass().Offset, int32(len(entries)))
	copy(s.Backtrace(array), entries)
	return array
}

func (s *Store) groupsOfBacktrace(backtrace heap.Ref, reach func(heap.Group)) {
	for _, entry := range s.Backtrace(backtrace) {
		reach(s.Method(entry.Method).Class.Group())
	}
}
