package jdwp

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"testing"

	"example.com/vmdbg/debugger/internal/boot"
	"example.com/vmdbg/debugger/internal/core"
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/debugger/internal/rewind"
	"example.com/vmdbg/debugger/internal/symbols"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/launch"
)

// stoppedInMark boots Subject and runs it to its first call of mark.
func stoppedInMark(f *testing.F) (*vm.Machine, *symbols.Catalog) {
	program, err := launch.Parse([]string{"--jdk", defaultJDK(f).Home, "-Xint", "-Xmx8m", "-cp", classesFor(f), "Subject", "values"}, nil, os.Getenv)
	if err != nil {
		f.Fatal(err)
	}
	runtime, err := boot.New(program, boot.Options{})
	if err != nil {
		f.Fatal(err)
	}
	m := runtime.Machine
	var atMark *vm.Subscription
	atMark = m.Subscribe(vm.Listener{
		MainClass:   func(c *vm.Class) { atMark.AddProbe(c.DeclaredMethod("mark", "()V"), 0) },
		Instruction: func(*vm.Thread, bool, bool) { m.Stop() },
	})
	catalog, err := symbols.OpenCatalog(program)
	if err := errors.Join(err, m.Run()); err != nil {
		f.Fatal(err)
	}
	atMark.Cancel()
	f.Cleanup(func() { _ = errors.Join(runtime.Close(), catalog.Close()) })
	return m, catalog
}

// FuzzCommands feeds any bytes to the server of a stopped program, which must answer each whole command
// that it does not put off. The machine never runs, so nothing that they ask for reaches the outside.
func FuzzCommands(f *testing.F) {
	m, catalog := stoppedInMark(f)
	start := m.Save()
	top, _ := m.Current().TopFrame()
	// The target numbers these objects first, so that the seeds name real things.
	const thread, class, box = int64(1), int64(2), int64(3)
	member := int64(core.ClassIDOf(top.Method.Class))<<32 | 2
	for set := range uint16(19) {
		for number := range uint16(23) {
			if commandFor(set<<8|number).run == nil {
				continue
			}
			first := map[uint16]int64{9: box, 10: box, 11: thread, 13: box, 16: thread}[set]
			f.Add(commandPacket(set, number, cmp.Or(first, class), member, 1, member, 0).encode())
		}
	}
	f.Add(commandPacket(3, 3, class, thread, member, 0, 0).encode())
	f.Add(commandPacket(16, 2, thread, int64(1), 1, 0, byte('I'), 5).encode())
	f.Add(slices.Concat(
		commandPacket(15, 1, byte(singleStep), byte(suspendAll), 2, byte(modStep), thread, 1, 0, byte(modCount), 1).encode(),
		commandPacket(15, 1, byte(methodExit), byte(suspendAll), 1, byte(modClassOnly), class).encode(),
		commandPacket(11, 14, thread, byte(tagVoid)).encode(), commandPacket(1, 9).encode(),
		commandPacket(1, 9).encode(), commandPacket(16, 4, thread, int64(0)).encode()))
	f.Fuzz(func(t *testing.T, input []byte) {
		m.Restore(start)
		inspector := inspect.New(m)
		target := core.New(m, inspector, catalog, rewind.New(m, inspector, 0))
		defer target.Close()
		frames := shownFrames(m.Current())
		for _, object := range []heap.Ref{m.Current().Object(), top.Method.Class.Mirror(), frames[1].Local(1).Ref()} {
			target.ObjectIDOf(object)
		}
		conn := &connection{unsent: make(chan []byte, mostUnsent)}
		c := newClient(target, conn, false)
		c.suspendFor(c.threads.of(m.Current().Object()), suspendAll)
		for in := bytes.NewReader(input); len(conn.unsent) < mostUnsent/2; {
			p, err := readPacket(in)
			if err != nil {
				return
			}
			before := len(conn.unsent) + c.threads.invocations
			c.execute(p)
			if len(conn.unsent)+c.threads.invocations <= before {
				t.Fatalf("command %#x has no reply", p.code)
			}
			c.finishEvents()
		}
	})
}
