package trace

import (
	"slices"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// atSite emits a record of something that a thread does, if that is in scope, with the place.
func (tr *Tracer) atSite(event string, t *vm.Thread, fill func(*Record)) (emitted bool) {
	site, found := tr.Site(t)
	if found {
		tr.atFrame(event, t, site, fill)
	}
	return found
}

func (tr *Tracer) atFrame(event string, t *vm.Thread, f vm.Frame, fill func(*Record)) {
	r := tr.begin(event, t, f.Method)
	fill(r)
	r.At(f)
	tr.emit(r)
}

func traceThreads(tr *Tracer) {
	followed := map[*vm.Thread]bool{}
	for _, t := range tr.machine.Threads() {
		_, inScope := tr.Site(t)
		followed[t] = inScope || t.ID == 1
	}
	tr.Subscribe(vm.Listener{
		ThreadStarted: func(by, started *vm.Thread) {
			followed[started] = tr.atSite("thread-start", by, func(r *Record) {
				r.String("started", started.Name())
				r.Bool("daemon", started.Daemon)
				r.Say("starts thread ")
				r.SayName(started.Name())
			})
		},
		ThreadEnded: func(t *vm.Thread) {
			if followed[t] || tr.Reach == All {
				r := tr.begin("thread-end", t, nil)
				r.Say("ends")
				tr.emit(r)
			}
			delete(followed, t)
		},
	})
	tr.reportWaits(vm.WaitSleep)
}

// reportWaits reports when threads block in some ways, and when they go on.
func (tr *Tracer) reportWaits(kinds ...vm.WaitKind) {
	waiting := map[*vm.Thread]bool{}
	tr.Subscribe(vm.Listener{
		Blocked: func(t *vm.Thread) {
			if slices.Contains(kinds, t.Wait.Kind) && tr.atSite("block", t, func(r *Record) { tr.describeWait(r, t) }) {
				waiting[t] = true
			}
		},
		Woken: func(t *vm.Thread) {
			if waiting[t] {
				delete(waiting, t)
				r := tr.begin("wake", t, nil)
				r.Say("wakes")
				tr.emit(r)
			}
		},
	})
}

func (tr *Tracer) describeWait(r *Record, t *vm.Thread) {
	object := t.Wait.Object
	reason := func(name, words string) {
		r.String("reason", name)
		r.Say(words)
	}
	switch t.Wait.Kind {
	case vm.WaitMonitor:
		reason("monitor", "blocks")
	case vm.WaitNotify:
		reason("wait", "waits")
	case vm.WaitSleep:
		reason("sleep", "sleeps")
	case vm.WaitPark:
		reason("park", "parks")
		object = t.RefField(t.Object(), "parkBlocker")
	case vm.WaitClass:
		reason("class", "waits for the initialisation of ")
		r.String("class", tr.inspector.ClassName(t.Wait.Class))
		r.SayName(tr.inspector.ClassName(t.Wait.Class))
	case vm.WaitIO:
		reason("io", "waits: ")
		r.String("target", t.Wait.IO.Description)
		r.SayName(t.Wait.IO.Description)
	}
	if object != heap.Null {
		r.Say(" on ")
		r.object(object)
	}
	if t.Wait.Kind != vm.WaitMonitor {
		return
	}
	if owner := t.MonitorOwner(object); owner != nil {
		r.String("owner", inspect.ThreadName(owner))
		r.Say(", which ")
		r.SayName(inspect.ThreadName(owner))
		r.Say(" holds")
	}
}

// object adds the object that a record is about to both forms.
func (r *Record) object(object heap.Ref) {
	r.Object("object", object)
	r.SayObject(object)
}

// lockEvent says what a call of one of the JDK's methods means for locks, or is "".
func lockEvent(m *vm.Method) string {
	const locks = "java/util/concurrent/locks/"
	switch m.Class.Name {
	case "java/lang/Object":
		if m.Name == "notify" || m.Name == "notifyAll" {
			return "notify"
		}
	case locks + "ReentrantLock", locks + "ReentrantReadWriteLock$ReadLock", locks + "ReentrantReadWriteLock$WriteLock":
		switch m.Name {
		case "lock", "lockInterruptibly", "tryLock":
			return "lock"
		case "unlock":
			return "unlock"
		}
	}
	return ""
}

func traceLocks(tr *Tracer) {
	verbs := map[string]string{"lock": "locks ", "unlock": "unlocks ", "notify": "notifies "}
	report := func(event string, t *vm.Thread, f vm.Frame, object heap.Ref) {
		tr.atFrame(event, t, f, func(r *Record) {
			r.Say(verbs[event])
			r.object(object)
		})
	}
	monitor := func(event string) func(*vm.Thread, vm.Frame, heap.Ref) {
		return func(t *vm.Thread, f vm.Frame, object heap.Ref) {
			if tr.Admits(t, f.Method) {
				report(event, t, f, object)
			}
		}
	}
	tr.Observe(vm.Locks, nil)
	tr.EachMethod(func(m *vm.Method) {
		if lockEvent(m) != "" {
			tr.ObserveMethod(m, vm.Calls)
		}
	})
	tr.Subscribe(vm.Listener{
		Locked: monitor("lock"), Unlocked: monitor("unlock"),
		Called: func(_ *vm.Thread, f vm.Frame) bool { return lockEvent(f.Method) != "" },
		Returned: func(t *vm.Thread, f vm.Frame, result interp.Slot, thrown heap.Ref) {
			event := lockEvent(f.Method)
			if event == "" || thrown != heap.Null || f.Method.Name == "tryLock" && result.Int() == 0 {
				return
			}
			if caller, found := callerOf(t); found && tr.Admits(t, caller.Method) {
				report(event, t, caller, f.Local(0).Ref())
			}
		},
	})
	tr.reportWaits(vm.WaitMonitor, vm.WaitNotify, vm.WaitPark, vm.WaitClass)
}

// callerOf is the frame that called the thread's top one, glue aside.
func callerOf(t *vm.Thread) (vm.Frame, bool) {
	top := true
	for frame := range t.Frames() {
		if !top && !frame.Method.Hidden {
			return frame, true
		}
		top = false
	}
	return vm.Frame{}, false
}
