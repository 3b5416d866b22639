package vm

import (
	"fmt"
	"runtime/debug"

	"example.com/vmdbg/vm/memory"
)

// Fault is a bug in vmdbg, or a wild address that the program gave to Unsafe.
type Fault struct {
	Cause   string
	Java    []string // the newest frames of the thread, with their bytecode indexes
	GoStack string
}

func (f *Fault) Error() string {
	text := "internal fault: " + f.Cause
	for _, frame := range f.Java {
		text += "\n\tin " + frame
	}
	return text + "\n\n" + f.GoStack
}

func (m *Machine) newFault(cause any) (err error) {
	if limit, ok := cause.(memory.LimitError); ok {
		return limit
	}
	fault := &Fault{Cause: fmt.Sprint(cause), GoStack: string(debug.Stack())}
	// The Java stack may be what is damaged: keep as much of it as can be read.
	defer func() {
		_ = recover()
		err = fault
	}()
	const mostFrames = 12
	for frame := range m.current.Frames() {
		fault.Java = append(fault.Java, fmt.Sprintf("%s at bytecode index %d", frame.Method, frame.BCI()))
		if len(fault.Java) == mostFrames {
			break
		}
	}
	return fault
}
