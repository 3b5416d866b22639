package jdwp

import (
	"fmt"
	"testing"
)

// badCommands sends what no debugger should, and lists the errors. It leaves out what would crash HotSpot.
func badCommands(t *testing.T, launcher []string) (errors []string) {
	d := serve(t, launcher, "", "values")
	p := d.connect(d.port())
	p.runToMark()
	const unknown, null = int64(1 << 40), int64(0)
	main, subject := p.main, p.subject
	box := p.objectIn(1, 1)
	boxClass, base := p.class("Subject$Box"), p.class("Subject$Base")
	numbersField := p.ask(9, 2, box, 1, p.field(boxClass, "numbers"))
	numbersField.take(5)
	numbers := numbersField.long()
	arrayType := p.ask(9, 1, numbers)
	arrayType.byte()
	ints := arrayType.long()
	add, native := p.method(subject, "add"), p.method(base, "missing")
	frame := p.frame(1)
	event := func(kind eventKind, modifier ...any) []any {
		return append([]any{byte(kind), byte(suspendNone), 1}, modifier...)
	}
	try := func(what string, set, number uint16, args ...any) {
		t.Log(what) // If the server dies, the log says of what.
		_, code := p.try(set, number, args...)
		errors = append(errors, fmt.Sprintf("%s: %d", what, code))
	}
	try("an unknown set", 77, 1)
	try("an unknown command", 1, 99)
	try("a gap in a set", 9, 4)
	try("a missing argument", 2, 1)
	try("an unknown type", 2, 1, unknown)
	try("an object as a type", 2, 1, box)
	try("the source of an array", 2, 7, ints)
	try("no line map", 2, 12, subject)
	try("the version of an array", 2, 17, ints)
	try("the constants of an array", 2, 18, ints)
	try("a negative limit of instances", 2, 16, subject, -1)
	try("a negative number of types", 1, 21, -1)
	try("the count of an unknown type", 1, 21, 1, unknown)
	try("the lines of a native method", 6, 1, base, native)
	try("the variables of a native method", 6, 2, base, native)
	try("the bytecodes of a native method", 6, 3, base, native)
	try("an unknown object", 9, 1, unknown)
	try("pinning an unknown object", 9, 7, unknown)
	try("unpinning an unknown object", 9, 8, unknown)
	try("whether an unknown object is collected", 9, 9, unknown)
	try("whether null is collected", 9, 9, null)
	try("a negative limit of referrers", 9, 10, box, -1)
	try("the referrers of null", 9, 10, null, 0)
	try("an object as a string", 10, 1, box)
	try("an object as a thread", 11, 1, box)
	try("an unknown thread", 11, 1, unknown)
	try("frames from past the end", 11, 6, main, 9, 1)
	try("too many frames", 11, 6, main, 1, 9)
	try("no frames", 11, 6, main, 9, 0)
	try("a value for a void method", 11, 14, main, byte('I'), 1)
	try("an object as a group", 12, 1, box)
	try("an object as an array", 13, 1, box)
	try("elements from past the end", 13, 2, numbers, 3, 1)
	try("too many elements", 13, 2, numbers, 1, 3)
	try("stores from before the start", 13, 3, numbers, -1, 1, 0)
	try("too many stores", 13, 3, numbers, 2, 2, 0, 0)
	try("an array of negative length", 4, 1, ints, -1)
	try("an object as a loader", 14, 1, box)
	try("an unknown kind of event", 15, 1, byte(77), byte(0), 0)
	try("clearing an unknown kind of event", 15, 2, byte(77), 1)
	try("clearing an unknown request", 15, 2, byte(breakpoint), 999)
	try("an unknown modifier", 15, 1, event(threadStart, byte(77))...)
	try("a class for a thread's start", 15, 1, event(threadStart, byte(modClassMatch), "X")...)
	try("a thread for an unloading", 15, 1, event(classUnload, byte(modThreadOnly), main)...)
	try("a source for an entry", 15, 1, event(methodEntry, byte(modSourceNameMatch), "X")...)
	try("an exception for an entry", 15, 1, event(methodEntry, byte(modExceptionOnly), null, byte(1), byte(1))...)
	try("a breakpoint without a place", 15, 1, event(breakpoint, byte(modCount), 1)...)
	try("a breakpoint past the end", 15, 1, event(breakpoint, byte(modLocationOnly), byte(typeClass), subject, add, int64(99))...)
	try("a watchpoint without a field", 15, 1, event(fieldAccess, byte(modCount), 1)...)
	try("an unknown frame", 16, 3, main, unknown)
	try("a slot past the end", 16, 1, main, frame, 1, 99, byte('I'))
	try("a slot of another type", 16, 1, main, frame, 1, 0, byte('F'))
	try("an unknown tag", 16, 1, main, frame, 1, 0, byte('?'))
	try("a store of another type", 16, 2, main, frame, 1, 0, byte('F'), 0)

	p.ask(3, 3, subject, main, add, 2, byte('I'), 1, byte('I'), 2, 0)
	try("a frame from before a call", 16, 3, main, frame)
	p.ask(1, 8)
	p.ask(15, 1, byte(vmDeath), byte(suspendAll), 0)
	p.resume()
	p.resume()
	p.await(vmDeath)
	try("the frames of an ended thread", 11, 7, main)
	try("the name of an ended thread", 11, 1, main)
	return errors
}

func TestErrorsAreThoseOfHotSpot(t *testing.T) {
	t.Parallel()
	want := badCommands(t, hotSpot(defaultJDK(t)))
	for i, got := range badCommands(t, vmdbg(t, defaultJDK(t))) {
		if got != want[i] {
			t.Errorf("got %s, want %s", got, want[i])
		}
	}
}
