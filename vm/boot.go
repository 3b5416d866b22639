package vm

import (
	"fmt"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// bootSteps brings the JDK up. Each step is tried again until it returns nil or has called next.
func bootSteps() []func(t *Thread, next task) error {
	return []func(*Thread, task) error{
		func(t *Thread, _ task) error {
			t.escaped = func(t *Thread, exception heap.Ref) error {
				return fmt.Errorf("the JDK at %s did not boot: %s%s", t.machine.Program.JDK.Home, t.Describe(exception), t.machine.traceText(exception))
			}
			t.machine.Tally.Started = t.machine.readNow()
			t.LoadKnownClasses()
			t.machine.findHandleFields()
			return nil
		},
		initializing("jdk/internal/misc/UnsafeConstants"),
		setUnsafeConstants,
		initializing("java/lang/String", "java/lang/System", "java/lang/Class", "java/lang/ThreadGroup"),
		newSystemGroup,
		newMainGroup,
		initializing("java/lang/Thread"),
		func(t *Thread, next task) error { return newThreadObject("main", next)(t) },
		initializing("java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"),
		callingSystem("initPhase1"),
		initializing("java/lang/Throwable", "java/lang/OutOfMemoryError", "java/lang/StackOverflowError", "java/lang/NullPointerException"),
		initializeAsHotSpotDoes,
		bootModules,
		readBootPath,
		callingSystem("initPhase3"),
		func(t *Thread, _ task) error {
			t.announceBooted()
			return nil
		},
		startAgents,
		startManagementAgent,
		loadMainClass,
	}
}

func bootStep(n int) task {
	return func(t *Thread) error {
		next := bootStep(n + 1)
		err := bootSteps()[n](t, next)
		if err == nil {
			t.next = next
		}
		return err
	}
}

func (m *Machine) traceText(exception heap.Ref) (text string) {
	for _, entry := range m.Backtrace(m.RefField(exception, "backtrace")) {
		text += fmt.Sprintf("\n\tin %s at bytecode index %d", m.Method(entry.Method), entry.BCI)
	}
	return text
}

func initializing(names ...string) func(*Thread, task) error {
	return func(t *Thread, _ task) error {
		for _, name := range names {
			if err := t.Initialize(t.BootClass(name)); err != nil {
				return err
			}
		}
		return nil
	}
}

// initializeAsHotSpotDoes initialises what the JDK takes for granted: MethodHandleImpl, for one,
// registers itself with reflection only because MethodHandle is initialised.
func initializeAsHotSpotDoes(t *Thread, next task) error {
	if !t.machine.rules.BootsLikeHotSpot {
		return nil
	}
	return initializing(
		"java/lang/ClassCastException", "java/lang/ArrayStoreException", "java/lang/ArithmeticException",
		"java/lang/IllegalMonitorStateException", "java/lang/IllegalArgumentException",
		"java/lang/invoke/MethodHandle", "java/lang/invoke/ResolvedMethodName", "java/lang/invoke/MemberName",
		"java/lang/invoke/MethodHandleNatives",
	)(t, next)
}

// startManagementAgent does nothing under a seed, where a server would put the run on real time and
// the runs of a hunt would fight over its port.
func startManagementAgent(t *Thread, next task) error {
	program := t.machine.Program
	if !t.machine.rules.StartsManagementAgent || program.Seed != nil || !program.WantsManagementAgent() {
		return nil
	}
	start := t.BootMethod("jdk/internal/agent/Agent", "startAgent", "()V")
	if err := t.Initialize(start.Class); err != nil {
		return err
	}
	return t.callThen(Linkage, start, nil, next)
}

func callingSystem(name string) func(*Thread, task) error {
	return func(t *Thread, next task) error {
		return t.callThen(Linkage, t.BootMethod("java/lang/System", name, ""), nil, next)
	}
}

func setUnsafeConstants(t *Thread, _ task) error {
	const class = "jdk/internal/misc/UnsafeConstants"
	t.Static(class, "ADDRESS_SIZE0").Set(heap.Null, interp.Slot(memory.SizeOf[memory.Addr]()))
	t.Static(class, "PAGE_SIZE").Set(heap.Null, interp.Slot(t.machine.host.PageSize()))
	t.Static(class, "UNALIGNED_ACCESS").Set(heap.Null, interp.BoolSlot(true))
	return nil
}

func newSystemGroup(t *Thread, next task) error {
	t.machine.mainGroup = t.Heap.NewHandle(t.NewObject("java/lang/ThreadGroup"))
	return t.callThen(Linkage, t.BootMethod("java/lang/ThreadGroup", "<init>", "()V"), Refs(t.Heap.Get(t.machine.mainGroup)), next)
}

func newMainGroup(t *Thread, next task) error {
	system := t.Heap.Get(t.machine.mainGroup)
	group := t.NewObject("java/lang/ThreadGroup")
	t.Heap.Set(t.machine.mainGroup, group)
	constructor := t.BootMethod("java/lang/ThreadGroup", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")
	return t.callThen(Linkage, constructor, Refs(group, system, t.NewString("main")), next)
}

// MainGroup is the ThreadGroup named main.
func (m *Machine) MainGroup() heap.Ref { return m.Heap.Get(m.mainGroup) }

func bootModules(t *Thread, next task) error {
	toStandardError := interp.BoolSlot(false)
	withStackTrace := interp.BoolSlot(false) // as in HotSpot
	return t.upcall(Linkage, t.BootMethod("java/lang/System", "initPhase2", ""), []interp.Slot{toStandardError, withStackTrace},
		onSuccess(func(t *Thread, status interp.Slot) error {
			t.next = next
			if status.Int() != 0 {
				t.machine.Halt(1) // the JDK has said why
			}
			return nil
		}))
}

// findHandleFields tells running code the way from a method handle to its method.
func (m *Machine) findHandleFields() {
	m.context.HandleForm = m.BootClass("java/lang/invoke/MethodHandle").FindField("form", "").Offset
	m.context.FormEntry = m.BootClass("java/lang/invoke/LambdaForm").FindField("vmentry", "").Offset
	m.context.MemberTarget = m.BootClass("java/lang/invoke/MemberName").FindField("vmTarget", "").Offset
}

func startAgents(t *Thread, next task) error {
	if len(t.machine.Program.Agents) == 0 {
		return nil
	}
	start, err := t.runtimeMethod("startAgents")
	if err != nil {
		return err
	}
	t.escaped = func(t *Thread, exception heap.Ref) error {
		return fmt.Errorf("-javaagent: %s", t.Describe(exception))
	}
	return t.callThen(Reflective, start, nil, next)
}
