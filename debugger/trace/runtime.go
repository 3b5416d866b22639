package trace

import (
	"slices"
	"time"

	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/jit"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
)

func traceClasses(tr *Tracer) {
	tr.Subscribe(vm.Listener{ClassLoaded: func(c *vm.Class) {
		t := tr.machine.Current()
		inScope := IsUser(c) || tr.Reach == All || tr.Reach == Behalf && hasUserFrame(t)
		if !inScope || len(tr.only) > 0 && !slices.ContainsFunc(c.Methods, tr.Matches) {
			return
		}
		name, loader := tr.inspector.ClassName(c), "bootstrap"
		if object := c.Loader.Object(); object != heap.Null {
			loader = tr.inspector.Name(object)
		}
		r := tr.begin("class", t, nil)
		r.String("class", name)
		r.String("loader", loader)
		r.Say("loads ")
		r.SayName(name + " with " + loader)
		tr.emit(r)
	}})
}

func hasUserFrame(t *vm.Thread) bool {
	for frame := range t.Frames() {
		if IsUser(frame.Method.Class) {
			return true
		}
	}
	return false
}

func traceJIT(tr *Tracer) {
	if tr.compiler == nil {
		return
	}
	tr.atEnd = append(tr.atEnd, func() { tr.compiler.Watcher = nil })
	tr.compiler.Watcher = func(region *jit.Region) {
		t := tr.machine.Current()
		if !tr.Includes(region.Method) || tr.Reach == Behalf && !IsUser(region.Method.Class) && !hasUserFrame(t) {
			return
		}
		event, verb := "compile", "compiles "
		why := region.Why
		if region.Dropped != "" {
			event, verb = "drop", "drops the code of "
			why = region.Dropped
		}
		r := tr.begin(event, t, region.Method)
		start := string(appendAddr(nil, region.Start))
		r.String("start", start)
		r.Int("size", region.Size)
		r.String("why", why)
		r.Sayf("%s%s: %d bytes at %s, ", verb, r.method.short.printable, region.Size, start)
		r.SayName(why)
		tr.emit(r)
	}
}

func traceGC(tr *Tracer) {
	var before heap.Stats
	var start time.Time
	tr.Subscribe(vm.Listener{
		Collecting: func() { before, start = tr.machine.Heap.Stats(), time.Now() },
		Collected: func() {
			after := tr.machine.Heap.Stats()
			took := time.Since(start)
			kind := "minor"
			if after.Major != before.Major {
				kind = "major"
			}
			r := tr.begin("gc", tr.machine.Current(), nil)
			r.String("kind", kind)
			r.Int("before", int(before.Used))
			r.Int("after", int(after.Used))
			r.Int("micros", int(took.Microseconds()))
			r.Sayf("%s collection: %d KiB → %d KiB in %v", kind, before.Used>>10, after.Used>>10, took.Round(time.Microsecond))
			tr.emit(r)
		},
	})
}

func traceExceptions(tr *Tracer) {
	report := func(event, verb string) func(*vm.Thread, heap.Ref) {
		return func(t *vm.Thread, exception heap.Ref) {
			tr.atSite(event, t, func(r *Record) {
				r.Value("exception", inspect.Reference(exception))
				r.Say(verb)
				r.SayObject(exception)
				if message := t.RefField(exception, "detailMessage"); message != heap.Null {
					r.Value("message", inspect.Reference(message))
					r.Say(" ")
					r.SayValue(inspect.Reference(message))
				}
				frame, _ := t.TopFrame()
				top := tr.method(frame.Method)
				if top != r.method {
					r.String("in", top.full.plain)
					r.Say(" in ", top.short.printable)
				}
			})
		}
	}
	tr.Subscribe(vm.Listener{Thrown: report("throw", "throws "), Caught: report("catch", "catches ")})
}
