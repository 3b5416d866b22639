package hang

// A task that dies leaves its exception in a Future, which nobody may ever ask and which may have been
// collected by the time of the hang. So the JDK's methods that store such an exception have a probe.

import (
	"cmp"
	"slices"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

const (
	failuresKept = 32
	// objectsKept is how many of the objects around a task are remembered.
	objectsKept = 48
	// firstFailures is the allowance for recording them.
	firstFailures = 1_000
)

// A failure is a task or thread that has died of an exception.
type failure struct {
	thread    *vm.Thread
	class     *vm.Class
	exception string
	swallowed bool
	at        site
	// methods are those of the program's that the exception left, and objects what the task could see.
	// The handles are weak, since keeping an object alive would change what the program does.
	methods []*vm.Method
	objects []heap.WeakHandle
}

type failures struct {
	*recorder
	recent    []*failure
	allowance allowance
}

func (f *failures) watch(class *vm.Class) {
	var name, descriptor string
	switch class.Name {
	case futureTask:
		name = "setException"
	case forkJoinTask:
		name = "trySetThrown"
	case completable:
		name = "completeThrowable"
		descriptor = "(Ljava/lang/Throwable;)Z"
	case threadClass:
		name = "dispatchUncaughtException"
	default:
		return
	}
	if m := class.DeclaredMethod(name, descriptor); m != nil {
		f.probe(code.At(m, 0), f.record)
	}
}

func (f *failures) record(t *vm.Thread, top vm.Frame) {
	exception := localRef(top, 1)
	if exception == heap.Null || f.own == nil || !f.allowance.spend(f.clock, firstFailures) {
		return
	}
	failed := &failure{thread: t, class: f.ClassOf(exception), swallowed: top.Method.Class.Name != threadClass}
	f.addPlaces(failed, exception)
	if failed.methods == nil {
		return
	}
	failed.exception = f.Describe(exception)
	for _, object := range f.objectsAround(t, exception) {
		failed.objects = append(failed.objects, f.Heap.NewWeakHandle(object))
	}
	if len(f.recent) == failuresKept {
		f.forgetOne(failed)
	}
	f.recent = append(f.recent, failed)
}

// addPlaces notes the methods that an exception and its causes have left. The place is that of the last cause.
func (f *failures) addPlaces(failed *failure, exception heap.Ref) {
	const mostCauses = 4
	for range mostCauses {
		var at site
		for _, entry := range f.Backtrace(f.ref(exception, "backtrace")) {
			m := f.Method(entry.Method)
			if !m.IsProgram() || m.Code == nil {
				continue
			}
			if !slices.Contains(failed.methods, m) {
				failed.methods = append(failed.methods, m)
			}
			if at.Method == nil || f.own.Method(m) && !f.own.Method(at.Method) {
				at = code.AtBCI(m, int(entry.BCI))
			}
		}
		failed.at = cmp.Or(at, failed.at)
		exception = f.ref(exception, "cause")
	}
}

// forgetOne prefers a failure that is like the new one, so that a frequent kind does not push out a rare one.
func (f *failures) forgetOne(newest *failure) {
	i := max(slices.IndexFunc(f.recent, func(old *failure) bool { return old.at == newest.at }), 0)
	for _, handle := range f.recent[i].objects {
		f.Heap.FreeWeakHandle(handle)
	}
	f.recent = slices.Delete(f.recent, i, i+1)
}

// objectsAround lists the objects nearest to the task that a thread has just run.
func (f *failures) objectsAround(t *vm.Thread, exception heap.Ref) (objects []heap.Ref) {
	const framesOfTask = 2
	add := func(object heap.Ref) {
		if object != heap.Null && object != exception && len(objects) < objectsKept && !slices.Contains(objects, object) &&
			!f.isAny(object, "java/lang/String", concurrent+"Executor") && (object == t.Object() || !f.isBoundary(object)) {
			objects = append(objects, object)
		}
	}
	depth := 0
	for frame := range t.Frames() {
		frame.VisitRefs(func(ref *heap.Ref) { add(*ref) })
		depth++
		if depth == framesOfTask {
			break
		}
	}
	for i := 0; i < len(objects) && len(objects) < objectsKept; i++ {
		if objects[i] == t.Object() {
			add(f.threadTask(objects[i]))
			for _, part := range f.partsOf(variable{object: objects[i]}) {
				add(part.object)
			}
			continue
		}
		// What lies inside the JDK's queues and locks would use up the room.
		if !f.isAny(objects[i], concurrent+"BlockingQueue", ownable) {
			f.Heap.EachRef(objects[i], func(_ uint64, target heap.Ref) { add(target) })
		}
	}
	return objects
}
