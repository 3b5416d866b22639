package race

// Monitors and volatile fields carry nearly all of java.util.concurrent's guarantees by themselves. This
// file has the methods of the JDK that synchronise in another way.

import (
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/memory"
)

const (
	concurrent  = "java/util/concurrent/"
	unsafeClass = "jdk/internal/misc/Unsafe"
)

// A hook runs at a method's entry or return, with its frame on top.
type hook func(d *Detector, t *thread, top vm.Frame)

func hooksOf(m *vm.Method) (onEntry, onReturn hook) {
	if m.Name == "<clinit>" && m.Code != nil && !m.Class.IsJDK() {
		return (*Detector).beginInitializer, nil
	}
	if m.Class.Name == unsafeClass {
		return unsafeHook(m), nil
	}
	switch strings.TrimPrefix(m.Class.Name, concurrent) + "." + m.Name {
	case "java/lang/Object.wait", "java/lang/Object.wait0":
		if m.Code == nil {
			return (*Detector).beginWait, nil
		}
	case "java/lang/Thread.isAlive", "java/lang/Thread.alive", "java/lang/Thread.getState", "java/lang/Thread.threadState":
		return nil, (*Detector).seeEnd
	case "ForkJoinPool$WorkQueue.push", "ForkJoinPool$WorkQueue.lockedPush":
		return (*Detector).pushTask, nil
	case "ForkJoinTask.doExec":
		return (*Detector).runTask, nil
	case "locks/StampedLock.tryOptimisticRead":
		return func(_ *Detector, t *thread, _ vm.Frame) { t.optimistic = true }, nil
	case "locks/StampedLock.validate", "locks/StampedLock.readLock", "locks/StampedLock.writeLock", "locks/StampedLock.tryConvertToWriteLock", "locks/StampedLock.tryConvertToReadLock":
		return func(_ *Detector, t *thread, _ vm.Frame) { t.optimistic = false }, nil
	case "locks/ReentrantLock.lock", "locks/ReentrantLock.lockInterruptibly",
		"locks/ReentrantReadWriteLock$WriteLock.lock", "locks/ReentrantReadWriteLock$WriteLock.lockInterruptibly":
		return func(_ *Detector, t *thread, _ vm.Frame) { t.beforeLock = t.clock }, (*Detector).tookLock
	case "locks/ReentrantLock.unlock", "locks/ReentrantReadWriteLock$WriteLock.unlock":
		return (*Detector).unlock, nil
	}
	return nil, nil
}

func receiver(f vm.Frame) heap.Ref { return f.Local(0).Ref() }

// beginInitializer starts a time in which the thread's accesses are not remembered, since the end of a
// class's initialisation comes before every other thread's use of the class (JLS 12.4.2).
func (d *Detector) beginInitializer(t *thread, top vm.Frame) {
	t.initializing = append(t.initializing, top.Method.Class)
}

func (t *thread) isInitializing() bool {
	for len(t.initializing) > 0 && t.initializing[len(t.initializing)-1].State != vm.Initializing {
		t.initializing = t.initializing[:len(t.initializing)-1]
	}
	return len(t.initializing) > 0
}

func (d *Detector) beginWait(t *thread, top vm.Frame) {
	monitor := d.shadows.of(receiver(top))
	t.release(d.shadows.variable(monitor, monitorOffset))
	monitor.isMonitor = true
	t.entering = &entry{shadow: monitor, again: true}
}

// seeEnd orders all that a thread has done before what one does who finds it ended (JLS 17.4.4).
func (d *Detector) seeEnd(t *thread, top vm.Frame) {
	t.acquire(d.shadows.find(receiver(top)).find(endOffset))
}

// pushTask stands for a queue's plain store and fence.
func (d *Detector) pushTask(t *thread, top vm.Frame) {
	if task := top.Local(1).Ref(); task != heap.Null {
		t.release(d.shadows.variable(d.shadows.of(task), handOverOffset))
	}
}

func (d *Detector) runTask(t *thread, top vm.Frame) {
	t.acquire(d.shadows.find(receiver(top)).find(handOverOffset))
}

func unsafeHook(m *vm.Method) hook {
	switch {
	case m.Name == "loadFence", m.Name == "storeFence", m.Name == "fullFence":
		return (*Detector).fence
	case m.Code == nil && (strings.HasSuffix(m.Name, "Volatile") || strings.HasPrefix(m.Name, "compareAnd")):
		return (*Detector).accessAtomically
	}
	return nil
}

// outermostInUnsafe names the method of Unsafe that was called. Each access mode is a wrapper around a volatile access.
func outermostInUnsafe(t *thread) (name string, caller *vm.Method) {
	for f := range t.Frames() {
		if f.Method.Class.Name != unsafeClass {
			return name, f.Method
		}
		name = f.Method.Name
	}
	return name, nil
}

// fence gives the opaque writes after it the order of a release, and the opaque reads before it that of an acquire.
func (d *Detector) fence(t *thread, _ vm.Frame) {
	name, caller := outermostInUnsafe(t)
	if caller == nil || hasAnyPrefix(caller.Class.Name, incidental...) && !strings.HasSuffix(caller.Name, "Fence") {
		return
	}
	if name == "loadFence" || name == "fullFence" {
		t.clock = t.clock.join(t.glimpsed)
	}
	if name != "loadFence" {
		t.fenced = t.publish()
	}
}

// wordOf is the variable under which a volatile access is known. Unsafe changes a byte by changing its whole word.
func wordOf(at offset) offset { return at &^ 3 }

func (d *Detector) accessAtomically(t *thread, top vm.Frame) {
	const objectSlot, offsetSlot, expectedSlot = 1, 2, 4
	object := top.Local(objectSlot).Ref()
	at := offset(top.Local(offsetSlot).Long())
	native := top.Method.Name
	mode, _ := outermostInUnsafe(t)
	relaxed := strings.HasSuffix(mode, "Opaque") || strings.HasSuffix(mode, "Plain")
	writes := strings.HasPrefix(native, "put")
	if !writes {
		v := d.shadows.find(object).find(wordOf(at))
		if !relaxed && !strings.HasSuffix(mode, "Release") {
			t.acquire(v)
		} else if v != nil {
			t.glimpsed = t.glimpsed.join(v.clock)
		}
	}
	if strings.HasPrefix(native, "compareAnd") && (object != heap.Null || at != 0) {
		address := memory.Addr(at)
		if object != heap.Null {
			address += d.machine.Heap.Addr(object)
		}
		writes = vm.Load(address, 'I').Int() == top.Local(expectedSlot).Int()
		if strings.HasSuffix(native, "Long") {
			writes = vm.Load(address, 'J') == *top.Local(expectedSlot)
		}
	}
	switch {
	case !writes:
	case !relaxed && !strings.HasSuffix(mode, "Acquire"):
		d.release(t, object, wordOf(at))
	case t.fenced != nil:
		v := d.shadows.variable(d.shadows.of(object), wordOf(at))
		v.clock = v.clock.join(t.fenced)
	}
}
