package hang

import (
	"slices"
	"strings"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

// wakers are the names of the methods that end a wait, or nil if any might.
func (j *jdk) wakers(w *wait) []string {
	switch {
	case w.insideJDK:
		return nil
	case w.means == onNotify:
		return []string{"notify", "notifyAll"}
	case w.means == onExecutor:
		return []string{"shutdown", "shutdownNow", "close"}
	case j.is(w.subject, completable):
		return []string{"complete", "completeExceptionally", "completeAsync", "completeOnTimeout", "orTimeout", "cancel", "obtrudeValue", "obtrudeException"}
	case j.isTask(w.subject):
		return []string{"run", "execute", "submit", "fork", "invoke", "start", "set", "setException", "cancel", "complete", "tryComplete"}
	case j.is(w.subject, concurrent+"CountDownLatch"):
		return []string{"countDown"}
	case j.is(w.subject, concurrent+"Semaphore"):
		return []string{"release"}
	case j.is(w.subject, locks+"Condition"):
		return []string{"signal", "signalAll"}
	case j.is(w.subject, concurrent+"CyclicBarrier"):
		return []string{"await", "reset"}
	case j.is(w.subject, concurrent+"Phaser"):
		return []string{"arrive", "arriveAndAwaitAdvance", "arriveAndDeregister", "forceTermination"}
	case j.is(w.subject, concurrent+"Exchanger"):
		return []string{"exchange"}
	case j.is(w.subject, concurrent+"BlockingQueue") && takes(w.method):
		return []string{"put", "offer", "add", "addAll", "transfer", "tryTransfer", "putFirst", "putLast", "offerFirst", "offerLast", "addFirst", "addLast", "push"}
	case j.is(w.subject, concurrent+"BlockingQueue"):
		return []string{"take", "poll", "remove", "drainTo", "clear", "removeIf", "removeAll", "takeFirst", "takeLast", "pollFirst", "pollLast", "pop"}
	}
	return nil
}

func takes(method string) bool {
	return strings.HasPrefix(method, "take") || strings.HasPrefix(method, "poll")
}

// canEnd reports whether what is within reach could end a wait.
func (r *reach) canEnd(w *wait) bool {
	r.finish()
	if w.subject == heap.Null {
		return r.calls["unpark"] != nil
	}
	if !r.contains(w.subject) {
		return false
	}
	if r.wakers(w) == nil {
		return true
	}
	// A task of a completion service feeds that service's queue without any code of the program's.
	feedsQueue := r.is(w.subject, concurrent+"BlockingQueue") && r.classes[r.Boot.Loaded(completionService+"$QueueingFuture")]
	return feedsQueue || r.hasWakingCall(w, func(site) bool { return true })
}

// ownCodeCanEnd reports whether a call in the user's own code could end a wait.
func (r *reach) ownCodeCanEnd(w *wait) bool {
	r.finish()
	return r.hasWakingCall(w, func(call site) bool { return r.own.Class(call.Method.Class) })
}

func (r *reach) hasWakingCall(w *wait, counts func(site) bool) bool {
	wakes := func(call site) bool { return counts(call) && r.mayBeCalledOn(call, w) }
	return slices.ContainsFunc(r.wakers(w), func(name string) bool { return slices.ContainsFunc(r.calls[name], wakes) })
}

// mayBeCalledOn is false if a call's receiver is plainly another object than the awaited one.
func (r *reach) mayBeCalledOn(call site, w *wait) bool {
	// A future is also completed through the stages before it, and an executor is shut down through a wrapper.
	if w.means == onFuture || w.means == onExecutor || call.Instr().Op == bytecode.Invokedynamic {
		return true
	}
	if !call.IsVirtualCall() {
		return call.Instr().Op == bytecode.Invokespecial || call.Member().Class == "java/util/Collections"
	}
	class := r.ClassOf(w.subject)
	if named := call.Class(); named == nil || !class.IsSubtypeOf(named) {
		return false
	}
	source, known := call.Operand(0)
	if !known {
		return true
	}
	in := source.Instr()
	switch {
	case in.Op == bytecode.Aload && in.A == 0 && !call.Method.IsStatic():
		return class.IsSubtypeOf(call.Method.Class)
	case code.IsFieldRead(in.Op):
		return r.mayHold(source.Field(), w.subject)
	}
	return true
}

// mayHold reports whether a field has an object in it, or may come to have it.
func (r *reach) mayHold(field *vm.Field, object heap.Ref) bool {
	switch {
	case field == nil || field.Class.IsJDK() || r.written[field.Name] || r.lostFields[field]:
		return true
	case field.IsStatic():
		return field.Get(heap.Null).Ref() == object
	}
	for class, instances := range r.instances {
		if class.IsSubtypeOf(field.Class) && slices.ContainsFunc(instances, func(o heap.Ref) bool { return field.Get(o).Ref() == object }) {
			return true
		}
	}
	return len(r.objects) >= maxReach
}

// canBreak reports whether what is within reach could end a loop that only another thread can end.
func (r *reach) canBreak(l loop) bool {
	r.finish()
	exit := l.Exit()
	if exit.Atomic && r.setsAtomic || slices.ContainsFunc(exit.Flags, func(flag site) bool { return r.written[flag.Member().Name] }) {
		return true
	}
	interrupts := func(call site) bool {
		target, _ := call.Operand(0)
		return r.own.Class(call.Method.Class) && (target.Method == nil || !target.Calls("currentThread"))
	}
	return slices.ContainsFunc(filter(slices.Concat(r.calls["interrupt"], r.calls["shutdownNow"]), site.IsCall), interrupts)
}

// usesSockets reports whether what is within reach could send something to a thread that waits for input.
func (r *reach) usesSockets() bool {
	r.finish()
	for class := range r.classes {
		if strings.HasPrefix(class.Name, "sun/nio/ch/") && strings.Contains(class.Name, "Socket") || strings.HasPrefix(class.Name, "jdk/internal/net/http/") {
			return true
		}
	}
	return slices.ContainsFunc([]string{"connect", "openConnection", "openStream", "getOutputStream"}, func(name string) bool { return r.calls[name] != nil })
}
