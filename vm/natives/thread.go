package natives

import (
	"math"
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/host"
	"example.com/vmdbg/vm/memory"
)

func registerThread(table vm.Natives) {
	current := func(c *vm.Call) error { return c.ReturnRef(c.Object()) }
	yield := func(c *vm.Call) error {
		c.Yield()
		return nil
	}
	table.Define("java/lang/Thread", vm.Natives{
		"currentThread":        current,
		"currentCarrierThread": current,
		"start0":               func(c *vm.Call) error { return c.StartThread(c.This()) },
		"yield":                yield,
		"yield0":               yield,
		"sleep":                sleep(time.Millisecond),
		"sleep0":               sleep(time.Nanosecond),
		"sleepNanos0":          sleep(time.Nanosecond),
		"interrupt0":           func(c *vm.Call) error { return withThread(c, c.This(), (*vm.Thread).Interrupt) },
		"holdsLock":            holdsLock,
		"getThreads":           allThreads,
		"getAllThreads":        allThreads,
		"dumpThreads":          dumpThreads,
		"getStackTrace0":       func(c *vm.Call) error { return c.ReturnRef(stackOf(c, c.This())) },
		"stop0":                stop,
		"suspend0":             refuse("suspending a thread from outside"),
		"resume0":              vm.NoWork, // no thread is ever suspended

		"getNextThreadIdOffset":   threadIDCounter,
		"findScopedValueBindings": findScopedValueBindings,
		"scopedValueCache":        func(c *vm.Call) error { return c.ReturnRef(c.RefField(c.Object(), "vmScopedValues")) },
		"setScopedValueCache": func(c *vm.Call) error {
			c.SetRefField(c.Object(), "vmScopedValues", c.Ref(0))
			return nil
		},

		// Green threads have one priority and no name in the kernel, and every local is in its frame.
		"setPriority0": vm.NoWork, "setNativeName": vm.NoWork, "clearInterruptEvent": vm.NoWork, "ensureMaterializedForStackWalk": vm.NoWork,
	})
	// Without continuations, no virtual thread ever needs the JDK's help to go on after a monitor.
	table["java/lang/VirtualThread.takeVirtualThreadListToUnblock"] = func(c *vm.Call) error {
		_ = c.ReturnRef(heap.Null) // in case it is interrupted
		return c.Park(host.Forever)
	}
	table.Define("java/lang/Object", vm.Natives{
		"wait":      wait,
		"wait0":     wait,
		"notify":    func(c *vm.Call) error { return c.Notify(c.This(), false) },
		"notifyAll": func(c *vm.Call) error { return c.Notify(c.This(), true) },
	})
	table.Define("jdk/internal/misc/Unsafe", vm.Natives{
		"park":   park,
		"unpark": func(c *vm.Call) error { return withThread(c, c.Ref(0), (*vm.Thread).Unpark) },
	})
}

// durationOf multiplies without overflow.
func durationOf(count int64, unit time.Duration) time.Duration {
	return time.Duration(min(count, math.MaxInt64/int64(unit))) * unit
}

func sleep(unit time.Duration) vm.Native {
	return func(c *vm.Call) error {
		if c.Long(0) < 0 {
			return throwIllegalArgument(c, "timeout value is negative")
		}
		return c.Sleep(durationOf(c.Long(0), unit))
	}
}

func wait(c *vm.Call) error {
	millis := c.Long(0)
	switch {
	case millis < 0:
		return throwIllegalArgument(c, "timeout value is negative")
	case millis == 0:
		return c.WaitOn(host.Forever)
	default:
		return c.WaitOn(durationOf(millis, time.Millisecond))
	}
}

func park(c *vm.Call) error {
	absolute, when := c.Bool(0), c.Long(1)
	switch {
	case absolute:
		return c.Park(durationOf(max(max(when, 0)-c.Now().UnixMilli(), 0), time.Millisecond))
	case when == 0:
		return c.Park(host.Forever)
	default:
		return c.Park(time.Duration(max(when, 0)))
	}
}

// withThread acts on a thread if it is alive.
func withThread(c *vm.Call, object heap.Ref, act func(*vm.Thread)) error {
	if object != heap.Null && c.ThreadOf(object) != nil {
		act(c.ThreadOf(object))
	}
	return nil
}

func stop(c *vm.Call) error {
	target := c.ThreadOf(c.This())
	switch target {
	case nil:
		c.SetBoolField(c.This(), "stillborn", true)
	case c.Thread():
		return vm.Thrown{Exception: c.Ref(0)}
	default:
		target.StopWith(c.Ref(0))
	}
	return nil
}

func holdsLock(c *vm.Call) error {
	if c.Ref(0) == heap.Null {
		return c.ThrowNull()
	}
	return c.ReturnBool(c.MonitorOwner(c.Ref(0)) == c.Thread())
}

func allThreads(c *vm.Call) error {
	return c.ReturnRef(vm.ArrayOf(c, "java/lang/Thread", platformThreads(c), (*vm.Thread).Object))
}

// stackOf is a thread's StackTraceElement[], or null unless it is alive.
func stackOf(c *vm.Call, object heap.Ref) heap.Ref {
	t := c.ThreadOf(object)
	if t == nil {
		return heap.Null
	}
	return vm.ArrayOf(c, stackTraceElement, c.Backtrace(t.NewBacktrace(0)), func(entry vm.TraceEntry) heap.Ref {
		element := c.NewObject(stackTraceElement)
		describeFrame(c, element, c.Method(entry.Method), int(entry.BCI))
		return element
	})
}

func dumpThreads(c *vm.Call) error {
	return c.ReturnRef(vm.ArrayOf(c, "[L"+stackTraceElement+";", c.Elements(c.Ref(0)), func(thread heap.Ref) heap.Ref { return stackOf(c, thread) }))
}

type threadIDs struct{ counter memory.Addr }

// threadIDCounter gives the JDK the address of a long to count in. It starts above the main thread's ID.
func threadIDCounter(c *vm.Call) error {
	ids := vm.StateOf[threadIDs](c)
	if ids.counter == 0 {
		ids.counter = c.Space.OffHeap.Allocate(8)
		*memory.At[int64](ids.counter) = c.LongField(c.Threads()[0].Object(), "tid") + 1
	}
	return c.ReturnLong(int64(ids.counter))
}

// findScopedValueBindings recovers the bindings after a stack overflow, from the frame that set them.
func findScopedValueBindings(c *vm.Call) error {
	for frame := range c.Frames() {
		if m := frame.Method; m.Name == "runWith" && (m.Class.Name == "java/lang/Thread" || m.Class.Name == "java/lang/ScopedValue$Carrier") {
			return c.Return(*frame.Local(1))
		}
	}
	return c.ReturnRef(heap.Null)
}
