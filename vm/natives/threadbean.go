package natives

import (
	"math"
	"slices"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	threadInfo   = "java/lang/management/ThreadInfo"
	synchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer"
)

func registerThreadBean(table vm.Natives) {
	count := func(counts func(*vm.Thread) bool) vm.Native {
		return func(c *vm.Call) error {
			return c.ReturnInt(int32(len(slices.DeleteFunc(platformThreads(c), func(t *vm.Thread) bool { return !counts(t) }))))
		}
	}
	table.Define("sun/management/VMManagementImpl", vm.Natives{
		"getLiveThreadCount":   count(func(*vm.Thread) bool { return true }),
		"getDaemonThreadCount": count(func(t *vm.Thread) bool { return t.Daemon }),
		"getPeakThreadCount":   func(c *vm.Call) error { return c.ReturnInt(int32(c.Tally().PeakThreads)) },
		"getTotalThreadCount":  func(c *vm.Call) error { return c.ReturnLong(int64(c.Tally().StartedThreads)) },
	})
	table.Define("sun/management/ThreadImpl", vm.Natives{
		"getThreads": allThreads,
		"resetPeakThreadCount0": func(c *vm.Call) error {
			c.Tally().PeakThreads = len(c.Threads())
			return nil
		},
		"getThreadInfo1": func(c *vm.Call) error {
			return describeThreads(c, threadDump{depth: c.Int(1)}, func(c *vm.Call, _ int) heap.Ref { return c.Ref(2) })
		},
		"dumpThreads0": func(c *vm.Call) error {
			return describeThreads(c, threadDump{monitors: c.Bool(1), synchronizers: c.Bool(2), depth: c.Int(3)},
				func(c *vm.Call, count int) heap.Ref { return c.NewArrayOf(threadInfo, count) })
		},
		"findMonitorDeadlockedThreads0": func(c *vm.Call) error { return returnDeadlocked(c, vm.WaitMonitor) },
		"findDeadlockedThreads0":        func(c *vm.Call) error { return returnDeadlocked(c, vm.WaitMonitor, vm.WaitPark) },
	})
	table["jdk/internal/vm/ThreadSnapshot.create"] = snapshotThread
}

// platformThreads lists the threads that Java can see, other than virtual ones.
func platformThreads(c *vm.Call) []*vm.Thread {
	return slices.DeleteFunc(slices.Clone(c.Threads()), func(t *vm.Thread) bool {
		return c.ThreadFields(t.Object()) == heap.Null || c.ClassOf(t.Object()).Extends("java/lang/BaseVirtualThread")
	})
}

// blocker is the object that a thread waits for and the java.lang.Thread that owns it. Either may be null.
func blocker(t *vm.Thread) (lock, owner heap.Ref) {
	switch t.Wait.Kind {
	case vm.WaitMonitor, vm.WaitNotify:
		if holder := t.MonitorOwner(t.Wait.Object); holder != nil {
			owner = holder.Object()
		}
		return t.Wait.Object, owner
	case vm.WaitPark:
		lock = t.RefField(t.Object(), "parkBlocker")
		if lock != heap.Null && t.ClassOf(lock).Extends(synchronizer) {
			owner = t.RefField(lock, "exclusiveOwnerThread")
		}
	}
	return lock, owner
}

// returnDeadlocked returns the threads that lie on a cycle of waits of the given kinds, or null.
func returnDeadlocked(c *vm.Call, kinds ...vm.WaitKind) error {
	threads := slices.Concat(deadlocks(c, kinds...)...)
	if len(threads) == 0 {
		return c.ReturnRef(heap.Null)
	}
	return c.ReturnRef(vm.ArrayOf(c, "java/lang/Thread", threads, (*vm.Thread).Object))
}

// deadlocks lists the cycles of waits of the given kinds. In one, each thread waits for the next.
func deadlocks(c *vm.Call, kinds ...vm.WaitKind) (cycles [][]*vm.Thread) {
	next := func(t *vm.Thread) *vm.Thread {
		_, owner := blocker(t)
		if owner != heap.Null && slices.Contains(kinds, t.Wait.Kind) {
			return c.ThreadOf(owner)
		}
		return nil
	}
	reachedFrom := map[*vm.Thread]*vm.Thread{}
	for _, start := range c.Threads() {
		var path []*vm.Thread
		t := start
		for ; t != nil && reachedFrom[t] == nil; t = next(t) {
			reachedFrom[t], path = start, append(path, t)
		}
		if reachedFrom[t] == start && len(path) > 0 {
			cycles = append(cycles, path[slices.Index(path, t):])
		}
	}
	return cycles
}

// threadDump says how much to tell of each thread. A depth of -1 is the whole stack.
type threadDump struct {
	monitors, synchronizers bool
	depth                   int32
}

// The references among ThreadInfo's constructor arguments.
const (
	infoThread = iota
	infoLock
	infoOwner
	infoStack
	infoMonitors
	infoMonitorDepths
	infoSynchronizers
)

// describeThreads fills an array with a ThreadInfo for each ID in parameter 0, or for every thread if
// that is null. All are looked at in one instant, before any constructor runs.
func describeThreads(c *vm.Call, dump threadDump, newArray func(c *vm.Call, count int) heap.Ref) error {
	class := c.BootClass(threadInfo)
	if err := c.Initialize(class); err != nil {
		return err
	}
	constructor := class.DeclaredMethod("<init>", "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"+
		"[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V")
	var owned map[heap.Ref][]heap.Ref
	if dump.synchronizers {
		owned = ownedSynchronizers(c)
	}
	type counts struct{ status, blocked, blockedMillis, waited, waitedMillis interp.Slot }
	threads := threadsAskedFor(c, c.Ref(0))
	numbers, objects := make([]counts, len(threads)), c.NewArrayOf("java/lang/Object", len(threads))
	for i, t := range threads {
		if t != nil {
			status := c.IntField(c.ThreadFields(t.Object()), "threadStatus")
			blocked, waited := waitMillis(c, t)
			numbers[i] = counts{interp.IntSlot(status), interp.Slot(t.Waits.Blocked), interp.Slot(blocked), interp.Slot(t.Waits.Waited), interp.Slot(waited)}
			c.SetElement(objects, i, dump.observe(c, t, owned[t.Object()]))
		}
	}
	root := c.Heap.NewHandle(objects)
	if len(threads) == 0 {
		c.Heap.FreeHandle(root)
	}
	return fillByCalls(c, newArray(c, len(threads)), func(c *vm.Call, i int, made func(*vm.Call, heap.Ref, heap.Ref) error) error {
		seen := c.Elements(c.Heap.Get(root))[i]
		done := func(c *vm.Call, info, thrown heap.Ref) error {
			if i == len(threads)-1 || thrown != heap.Null {
				c.Heap.FreeHandle(root)
			}
			return made(c, info, thrown)
		}
		if seen == heap.Null {
			return done(c, heap.Null, heap.Null)
		}
		refs, n := vm.Refs(c.Elements(seen)...), numbers[i]
		return construct(c, constructor, []interp.Slot{
			refs[infoThread], n.status, refs[infoLock], refs[infoOwner], n.blocked, n.blockedMillis, n.waited, n.waitedMillis,
			refs[infoStack], refs[infoMonitors], refs[infoMonitorDepths], refs[infoSynchronizers],
		}, done)
	})
}

// threadsByID finds the thread of each ID, or nil.
func threadsByID(c *vm.Call, ids []int64) []*vm.Thread {
	threads := platformThreads(c)
	byID := map[int64]*vm.Thread{}
	for _, t := range threads {
		byID[c.LongField(t.Object(), "tid")] = t
	}
	threads = threads[:0]
	for _, id := range ids {
		threads = append(threads, byID[id])
	}
	return threads
}

// ownedSynchronizers lists the live locks of java.util.concurrent by owner. It collects first.
func ownedSynchronizers(c *vm.Call) map[heap.Ref][]heap.Ref {
	c.Collect(heap.Major)
	class, owned := c.BootClass(synchronizer), map[heap.Ref][]heap.Ref{}
	field := class.FindField("exclusiveOwnerThread", "")
	for object := range c.Heap.Objects() {
		if c.ClassOf(object).IsSubtypeOf(class) {
			owner := field.Get(object).Ref()
			owned[owner] = append(owned[owner], object)
		}
	}
	return owned
}

// observe gathers the references that describe a thread into an Object[].
func (dump threadDump) observe(c *vm.Call, t *vm.Thread, synchronizers []heap.Ref) heap.Ref {
	most := int(dump.depth)
	if most < 0 {
		most = math.MaxInt
	}
	var stack, monitors []heap.Ref
	var depths []int32
	for frame := range t.Frames() {
		if len(stack) == most {
			break
		}
		if frame.Method.Hidden {
			continue
		}
		if dump.monitors {
			for _, object := range monitorsHeld(t, frame) {
				monitors, depths = append(monitors, object), append(depths, int32(len(stack)))
			}
		}
		element := c.NewObject(stackTraceElement)
		describeFrame(c, element, frame.Method, frame.BCI())
		stack = append(stack, element)
	}
	lock, owner := blocker(t)
	const object = "java/lang/Object"
	return c.NewRefArray(object, t.Object(), lock, owner, c.NewRefArray(stackTraceElement, stack...),
		c.NewRefArray(object, monitors...), c.NewInts(depths), c.NewRefArray(object, synchronizers...))
}

// snapshotThread describes a thread for HotSpotDiagnosticMXBean.dumpThreads, or returns null if it has ended.
func snapshotThread(c *vm.Call) error {
	const lockClass = "jdk/internal/vm/ThreadSnapshot$ThreadLock"
	if err := c.Initialize(c.BootClass(stackTraceElement)); err != nil {
		return err
	}
	t := c.ThreadOf(c.Ref(0))
	if t == nil {
		return c.ReturnRef(heap.Null)
	}
	seen := c.Elements(threadDump{monitors: true, depth: -1}.observe(c, t, nil))
	var locks []heap.Ref
	for i, object := range c.Elements(seen[infoMonitors]) {
		lock := c.NewObject(lockClass)
		c.SetRefField(lock, "obj", object)
		c.SetIntField(lock, "depth", c.Ints(seen[infoMonitorDepths])[i])
		locks = append(locks, lock)
	}
	snapshot := c.NewObject(c.Callee.Class.Name)
	c.SetRefField(snapshot, "name", c.RefField(t.Object(), "name"))
	c.SetIntField(snapshot, "threadStatus", c.IntField(c.ThreadFields(t.Object()), "threadStatus"))
	c.SetRefField(snapshot, "stackTrace", seen[infoStack])
	c.SetRefField(snapshot, "locks", c.NewRefArray(lockClass, locks...))
	c.SetRefField(snapshot, "blockerObject", seen[infoLock])
	c.SetIntField(snapshot, "blockerTypeOrdinal", map[vm.WaitKind]int32{vm.WaitPark: 0, vm.WaitMonitor: 1, vm.WaitNotify: 2}[t.Wait.Kind])
	// The JDK decides which of each element's loader and version to show.
	const elements = "[L" + stackTraceElement + ";"
	root := c.Heap.NewHandle(snapshot)
	format := c.BootClass(stackTraceElement).DeclaredMethod("of", "("+elements+")"+elements)
	return c.Invoke(format, vm.Refs(seen[infoStack]), func(c *vm.Call, _ interp.Slot, thrown heap.Ref) error {
		defer c.Heap.FreeHandle(root)
		if thrown != heap.Null {
			return vm.Thrown{Exception: thrown}
		}
		return c.ReturnRef(c.Heap.Get(root))
	})
}

// monitorsHeld lists the monitors that a frame has entered and not given up to wait, newest first.
func monitorsHeld(t *vm.Thread, frame vm.Frame) []heap.Ref {
	held := []heap.Ref{frame.Locked()}
	if method := frame.Method; method.Code != nil && !frame.IsPreamble() {
		for _, block := range bytecode.HeldMonitors(method.File, method.Method, method.Decoded(), frame.Index) {
			if block.Local >= 0 {
				held = append(held, frame.Local(block.Local).Ref())
			}
		}
	}
	slices.Reverse(held)
	return slices.DeleteFunc(held, func(object heap.Ref) bool { return object == heap.Null || t.MonitorOwner(object) != t })
}
