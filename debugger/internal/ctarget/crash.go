package ctarget

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/jni"
	"example.com/vmdbg/vm/trap"
)

// DescribeCrash is such as "SIGSEGV at address 0xa4".
func DescribeCrash(thread *trap.Thread) string {
	text := unix.SignalName(thread.Signal)
	if thread.HasAddress {
		text += fmt.Sprintf(" at address %#x", thread.Address)
	}
	return text
}

// crashed ends the program with a report.
func (t *Target) crashed(thread *trap.Thread) {
	t.stopped = thread
	report := t.report(thread)
	t.jni.FlushOutput()
	if t.OnCrash == nil {
		t.jni.SkipExitHandlers()
		t.machine.Fail(errors.New(report))
		return
	}
	t.OnCrash(report)
	t.abort()
}

func (t *Target) abort() {
	t.jni.SkipExitHandlers()
	t.machine.Halt(jni.ExitAborted)
}

func (t *Target) report(thread *trap.Thread) string {
	const newest, oldest = 20, 6
	java := t.jni.JavaThreadOn(thread.ID)
	who := fmt.Sprintf("thread %d, which C has started", thread.ID)
	var lines []string
	if java == nil {
		for _, frame := range t.FramesOn(thread.ID) {
			lines = append(lines, "in "+frame.String())
		}
	} else {
		who = fmt.Sprintf("thread %q", java.Name())
		lines = t.stackLines(java)
	}
	if more := len(lines) - newest - oldest; more > 1 {
		lines = append(append(lines[:newest], fmt.Sprintf("… %d more", more)), lines[len(lines)-oldest:]...)
	}
	return fmt.Sprintf("C code has crashed with %s, in %s\n\t%s", DescribeCrash(thread), who, strings.Join(lines, "\n\t"))
}

func (t *Target) stackLines(thread *vm.Thread) (lines []string) {
	for frame := range thread.Frames() {
		for _, c := range t.FramesAt(thread, frame) {
			lines = append(lines, "in "+c.String())
		}
		if frame.Method.Hidden {
			continue
		}
		where := inspect.UTF8(frame.Method.File.SourceFile)
		if frame.Method.IsNative() {
			where = "Native Method"
		} else if frame.Line() >= 0 {
			where += fmt.Sprint(":", frame.Line())
		}
		lines = append(lines, inspect.UTF8(fmt.Sprintf("at %s.%s(", frame.Method.Class.JavaName(), frame.Method.Name))+where+")")
	}
	return lines
}
