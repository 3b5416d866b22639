package hang

import (
	"strings"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

const (
	concurrent = "java/util/concurrent/"
	locks      = concurrent + "locks/"

	threadClass       = "java/lang/Thread"
	threadPool        = concurrent + "ThreadPoolExecutor"
	forkJoinPool      = concurrent + "ForkJoinPool"
	forkJoinTask      = concurrent + "ForkJoinTask"
	perTaskExecutor   = concurrent + "ThreadPerTaskExecutor"
	futureTask        = concurrent + "FutureTask"
	completable       = concurrent + "CompletableFuture"
	completionService = concurrent + "ExecutorCompletionService"
	semaphoreSync     = concurrent + "Semaphore$Sync"
	ownable           = locks + "AbstractOwnableSynchronizer"
	reentrantSync     = locks + "ReentrantLock$Sync"
	readWriteSync     = locks + "ReentrantReadWriteLock$Sync"
	stampedLock       = locks + "StampedLock"
)

// jdk reads the private fields of the JDK's objects. Releases differ in those, so a missing field,
// like a null object, reads as zero.
type jdk struct {
	*vm.Machine
	fields map[fieldKey]*vm.Field `snapshot:"grows"`
}

type fieldKey struct {
	class *vm.Class
	name  string
}

func (j *jdk) slot(object heap.Ref, name string) (interp.Slot, *vm.Field) {
	if object == heap.Null {
		return 0, nil
	}
	key := fieldKey{j.ClassOf(object), name}
	field, known := j.fields[key]
	if !known {
		class := key.class
		for !class.IsJDK() { // a subclass of the program's may use the same name
			class = class.Super
		}
		field = class.FindField(name, "")
		j.fields[key] = field
	}
	if field == nil {
		return 0, nil
	}
	return field.Get(object), field
}

// ref follows a path of reference fields.
func (j *jdk) ref(object heap.Ref, path ...string) heap.Ref {
	for _, name := range path {
		value, field := j.slot(object, name)
		if field == nil || !field.IsReference() {
			return heap.Null
		}
		object = value.Ref()
	}
	return object
}

func (j *jdk) number(object heap.Ref, name string) int64 {
	value, field := j.slot(object, name)
	if field != nil && field.Descriptor == "J" {
		return value.Long()
	}
	return int64(value.Int())
}

func (j *jdk) elements(array heap.Ref) []heap.Ref {
	if array == heap.Null {
		return nil
	}
	return j.Elements(array)
}

// static reads a static field of a class that need not have been loaded.
func (j *jdk) static(class, name string) heap.Ref {
	if c := j.Boot.Loaded(class); c != nil && c.FindField(name, "") != nil {
		return c.FindField(name, "").Get(heap.Null).Ref()
	}
	return heap.Null
}

func (j *jdk) is(object heap.Ref, class string) bool {
	if object == heap.Null {
		return false
	}
	c := j.Boot.Loaded(class)
	if c == nil && !strings.HasPrefix(class, "java/") {
		c = j.ClassOf(object).Loader.Loaded(class)
	}
	return c != nil && j.ClassOf(object).IsSubtypeOf(c)
}

func (j *jdk) isAny(object heap.Ref, classes ...string) bool {
	for _, class := range classes {
		if j.is(object, class) {
			return true
		}
	}
	return false
}

// core is the part of a synchroniser that threads park on: one for all views of a lock.
func (j *jdk) core(object heap.Ref) heap.Ref {
	if sync := j.ref(object, "sync"); j.is(sync, ownable) {
		return sync
	}
	if outer := j.ref(object, "this$0"); j.is(outer, stampedLock) {
		return outer
	}
	return object
}

func (j *jdk) threadName(object heap.Ref) string { return j.GoString(j.ref(object, "name")) }

// receiver is a frame's this, or null.
func receiver(f vm.Frame) heap.Ref {
	if f.Method.IsStatic() {
		return heap.Null
	}
	return localRef(f, 0)
}

// isSynchronizer holds for AbstractQueuedSynchronizer and its twin with a long state.
func isSynchronizer(c *vm.Class) bool { return strings.HasPrefix(c.Name, locks+"AbstractQueued") }
