package vm

import (
	"fmt"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/internal/platformtext"
	"example.com/vmdbg/vm/interp"
)

// loadMainClass does what the java launcher does, with the JDK's help and the JDK's messages.
func loadMainClass(t *Thread, _ task) error {
	t.escaped = func(t *Thread, exception heap.Ref) error {
		t.machine.exitCode = 1
		return dispatchUncaught(t, exception)
	}
	load := t.BootMethod("sun/launcher/LauncherHelper", "checkAndLoadMain", "")
	if err := t.Initialize(load.Class); err != nil {
		return err
	}
	args := []interp.Slot{interp.BoolSlot(true), interp.Slot(t.machine.Program.Mode), RefSlot(t.newArgument(t.machine.Program.Main))}
	return t.upcall(Linkage, load, args, onSuccess(func(t *Thread, mirror interp.Slot) error {
		class := t.ClassOfMirror(mirror.Ref())
		if t.machine.seeded == nil {
			return t.announceMain(class)
		}
		t.prelink(class, func(t *Thread) error { return t.announceMain(class) })
		return nil
	}))
}

func (t *Thread) announceMain(class *Class) error {
	t.next = func(t *Thread) error {
		t.next = func(t *Thread) error { return t.callMain(class) }
		if t.machine.seeded != nil && t.machine.Program.SeedFrom == "" {
			t.machine.applySeed()
		}
		return nil
	}
	if t.machine.stress {
		t.Heap.Stress()
	}
	t.machine.announceMainClass(class)
	return nil
}

// newArgument makes a String of a word from the command line.
func (t *Thread) newArgument(word string) heap.Ref {
	return t.NewString(StateOf[platformtext.Encoding](t.machine).Decode(word))
}

func (t *Thread) callMain(class *Class) error {
	if err := t.Initialize(class); err != nil {
		return err
	}
	main := class.MainMethod()
	if main == nil {
		return fmt.Errorf("class %s has no main method", class.JavaName())
	}
	call := func(t *Thread, args []interp.Slot) error {
		if main.Descriptor != "()V" {
			array := t.NewArray(t.Known.String, len(t.machine.Program.Args))
			for i, arg := range t.machine.Program.Args {
				t.SetElement(array, i, t.newArgument(arg))
			}
			args = append(args, RefSlot(array))
		}
		return t.callThen(Reflective, main, args, exitThread)
	}
	if main.IsStatic() {
		return call(t, nil)
	}
	instance := t.Heap.NewHandle(t.Heap.New(class.Offset))
	return t.callThen(Reflective, class.DeclaredMethod("<init>", "()V"), Refs(t.Heap.Get(instance)), func(t *Thread) error {
		return call(t, Refs(t.Heap.Get(instance)))
	})
}

// nonDaemonEnded shuts the program down after its last non-daemon thread, hooks first.
func (m *Machine) nonDaemonEnded() {
	m.nonDaemons--
	if m.nonDaemons > 0 || m.shuttingDown {
		return
	}
	m.shuttingDown = true
	halt := func(t *Thread) error {
		t.machine.Halt(t.machine.exitCode)
		return nil
	}
	t := m.newThread(false)
	t.escaped = func(t *Thread, _ heap.Ref) error { return halt(t) }
	t.next = newThreadObject("DestroyJavaVM", func(t *Thread) error {
		shutdown := t.BootMethod("java/lang/Shutdown", "shutdown", "()V")
		if err := t.Initialize(shutdown.Class); err != nil {
			return err
		}
		return t.callThen(Reflective, shutdown, nil, halt)
	})
}
