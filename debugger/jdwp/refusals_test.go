package jdwp

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/vmdbg/vm/javatest"
)

// editedClass compiles Subject with one edit, and returns the bytes of one of its classes.
func editedClass(t *testing.T, class, before, after string) string {
	dir := t.TempDir()
	source := javatest.ReadFile(t, javatest.Testdata(t, "jdi/Subject.java"))
	javatest.Files{"Subject.java": strings.Replace(source, before, after, 1)}.Write(t, dir)
	return javatest.ReadFile(t, javatest.Compile(t, filepath.Join(dir, "Subject.java")), class+".class")
}

// A refusal is a command that cannot be obeyed, and the code that says why.
type refusal struct {
	what        string
	want        errorCode
	set, number uint16
	args        []any
}

func (p *peer) expect(refusals ...refusal) {
	p.t.Helper()
	for _, r := range refusals {
		if _, got := p.try(r.set, r.number, r.args...); got != r.want {
			p.t.Errorf("%s: got error %d, want %d", r.what, got, r.want)
		}
	}
}

// onBothMachines runs a test at Subject's first mark, under HotSpot, which shows that it wants the right codes, and under vmdbg.
func onBothMachines(t *testing.T, test func(*testing.T, *peer)) {
	t.Parallel()
	for name, launcher := range map[string][]string{"HotSpot": hotSpot(defaultJDK(t)), "vmdbg": vmdbg(t, defaultJDK(t))} {
		t.Run(name, func(t *testing.T) {
			d := serve(t, launcher, "", "values")
			p := d.connect(d.port())
			p.runToMark()
			test(t, p)
		})
	}
}

func TestEachRefusedRedefinitionHasItsCode(t *testing.T) {
	onBothMachines(t, func(t *testing.T, p *peer) {
		const box = "Subject$Box"
		const mix = "long mix(byte x, long y, double w, String text) { return x + y + (long) w + text.length(); }"
		const dmulDreturn, dmulIreturn = "\x6b\xaf", "\x6b\xac"
		original := javatest.ReadFile(t, classesFor(t), box+".class")
		redefine := func(what string, want errorCode, class, bytes string) refusal {
			return refusal{what, want, 1, 18, []any{1, p.class(class), bytes}}
		}
		p.expect(
			redefine("half a class", errInvalidClassFormat, box, original[:len(original)/2]),
			redefine("a wrong return", errFailsVerification, box, strings.Replace(original, dmulDreturn, dmulIreturn, 1)),
			redefine("a future version", errUnsupportedVersion, box, original[:7]+"\x7f"+original[8:]),
			redefine("another class", errNamesDontMatch, box, javatest.ReadFile(t, classesFor(t), "Subject$Lazy.class")),
			redefine("one method more", errAddMethod, box, editedClass(t, box, mix, mix+" void more() { }")),
			redefine("one method less", errDeleteMethod, box, editedClass(t, box, mix, "")),
			redefine("a final method", errMethodModifiersChange, box, editedClass(t, box, mix, "final "+mix)),
			redefine("one field more", errSchemaChange, box, editedClass(t, box, mix, mix+" int more;")),
			redefine("an interface", errHierarchyChange, box, editedClass(t, box, "Base<String>", "Base<String> implements Cloneable")),
			redefine("a final class", errClassModifiersChange, box, editedClass(t, box, "class Box", "final class Box")),
			redefine("a nestmate", errClassAttributeChange, "Subject", editedClass(t, "Subject", mix, mix+" static class More { }")),
		)
	})
}

func (p *peer) thread(name string) int64 {
	p.t.Helper()
	all := p.ask(1, 4)
	for range all.int() {
		id := all.long()
		if p.ask(11, 1, id).string() == name {
			return id
		}
	}
	p.t.Fatalf("there is no thread %s", name)
	return 0
}

// loadUnlinked has the program load a class, which leaves it unprepared.
func (p *peer) loadUnlinked(name string) int64 {
	loader, loaderClass := p.ask(2, 2, p.subject).long(), p.class("java/lang/ClassLoader")
	text := p.ask(1, 11, name).long()
	mirror := p.ask(9, 6, loader, p.main, loaderClass, p.method(loaderClass, "findSystemClass"), 1, byte(tagString), text, 0)
	mirror.byte()
	class := p.ask(17, 1, mirror.long())
	class.byte()
	return class.long()
}

func TestCommandsThatTheStateForbidsHaveTheirCodes(t *testing.T) {
	onBothMachines(t, func(_ *testing.T, p *peer) {
		const unknown, null = int64(1 << 40), int64(0)
		add := []any{p.main, p.method(p.subject, "add"), 2, byte('I'), 1, byte('I'), 2, 0}
		inNative := p.thread("Reference Handler")
		p.expect(
			refusal{"the fields of an unlinked class", errClassNotPrepared, 2, 4, []any{p.loadUnlinked("Subject$Broken")}},
			refusal{"a method of another class", errInvalidMethodID, 3, 3, append([]any{p.class("Subject$Box")}, add...)},
			refusal{"no field", errInvalidFieldID, 2, 6, []any{p.subject, 1, null}},
			refusal{"an unknown module", errInvalidModule, 18, 1, []any{unknown}},
			refusal{"a return from a native method", errOpaqueFrame, 11, 14, []any{inNative, byte(tagVoid)}},
		)

		p.ask(11, 3, inNative)
		p.expect(refusal{"the frames of a running thread", errThreadNotSuspended, 11, 7, []any{inNative}})

		// This call meets the breakpoint, and so has no reply yet.
		_, err := p.socket.Write(commandPacket(3, 3, p.subject, p.main, p.method(p.subject, "mark"), 0, 0).encode())
		p.must(err)
		p.await(breakpoint)
		p.expect(refusal{"a call during a call", errAlreadyInvoking, 3, 3, append([]any{p.subject}, add...)})
	})
}

func TestTheOldestFrameCannotBePopped(t *testing.T) {
	onBothMachines(t, func(_ *testing.T, p *peer) {
		oldest := p.frame(p.ask(11, 7, p.main).int() - 1)
		p.expect(refusal{"popping main", errNoMoreFrames, 16, 4, []any{p.main, oldest}})
	})
}

// HotSpot is no oracle for these: it calls a count of zero an internal error, and its end is a race.
func TestTheCodesThatOnlyTheSpecificationGives(t *testing.T) {
	t.Parallel()
	d := serve(t, vmdbg(t, defaultJDK(t)), "", "values")
	p := d.connect(d.port())
	p.runToMark()
	p.expect(refusal{"a count of zero", errInvalidCount, 15, 1, []any{byte(threadStart), byte(suspendNone), 1, byte(modCount), 0}})
	p.ask(15, 1, byte(vmDeath), byte(suspendAll), 0)
	p.resume()
	p.await(vmDeath)
	call := []any{p.subject, p.main, p.method(p.subject, "mark"), 0, 0}
	p.expect(refusal{"a call after the end", errVMDead, 3, 3, call})
}
