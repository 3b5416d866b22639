package trace

import (
	"example.com/vmdbg/debugger/internal/inspect"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

func traceCalls(tr *Tracer) {
	// The call log cannot tell for whom a library method works.
	if ring, isRing := tr.sink.(*Ring); isRing && tr.Reach != Behalf {
		ring.logCalls()
	} else {
		tr.reportCalls(func(*vm.Method) bool { return true })
	}
}

func traceNatives(tr *Tracer) {
	if !tr.has("calls") {
		tr.reportCalls((*vm.Method).IsNative)
	}
}

func (tr *Tracer) reportCalls(want func(*vm.Method) bool) {
	tr.Observe(vm.Calls, want)
	tr.machine.AddObserver(&vm.Observer{
		Called: func(t *vm.Thread, f vm.Frame) bool {
			wanted := want(f.Method) && tr.Admits(t, f.Method)
			if wanted {
				tr.called(t, f)
			}
			return wanted
		},
		Returned: tr.returned,
	})
}

func kindName(kind vm.FrameKind) string {
	switch kind {
	case vm.InterpretedFrame:
		return "interpreted"
	case vm.NativeFrame:
		return "native"
	}
	return "compiled" // a traced method is never inlined
}

func (tr *Tracer) called(t *vm.Thread, f vm.Frame) {
	r := tr.begin("call", t, f.Method)
	r.thread.open = append(r.thread.open, f.Height)
	kind := kindName(f.Kind())
	r.String("kind", kind)
	r.Int("depth", r.depth+1)
	r.Say("→ ")
	r.invocation(f)
	r.Say("  ", kind)
	tr.emit(r)
}

// invocation adds a frame's method, receiver and arguments, which must not have been overwritten.
func (r *Record) invocation(f vm.Frame) {
	m := r.method
	argument := func(i int) inspect.Variable {
		p := &m.params[i]
		return inspect.Variable{Name: p.name.plain, Descriptor: p.descriptor, Slot: *f.Local(p.slot)}
	}
	if !m.IsStatic() {
		r.inspector.ID(f.Local(0).Ref()) // so that both forms number objects alike
		r.Object("receiver", f.Local(0).Ref())
	}
	r.Values("arguments", len(m.params), argument)
	if !r.hasText {
		return
	}
	r.Say(m.short.printable, "(")
	for i := range m.params {
		if i > 0 {
			r.Say(", ")
		}
		if name := m.params[i].name.printable; name != "" {
			r.Say(name, "=")
		}
		r.SayValue(argument(i))
	}
	if r.Say(")"); !m.IsStatic() {
		r.Say(" on ")
		r.SayObject(f.Local(0).Ref())
	}
}

func (tr *Tracer) returned(t *vm.Thread, f vm.Frame, result interp.Slot, thrown heap.Ref) {
	th := tr.thread(t)
	last := len(th.open) - 1
	if last < 0 || th.open[last] != f.Height {
		return // another observer asked for it
	}
	th.open = th.open[:last]
	r := tr.begin("return", t, f.Method)
	r.Int("depth", r.depth+1)
	r.Say("← ", r.method.short.printable)
	r.outcome(result, thrown)
	tr.emit(r)
}

// outcome adds how the record's method has ended.
func (r *Record) outcome(result interp.Slot, thrown heap.Ref) {
	r.Bool("byException", thrown != heap.Null)
	value, verb := inspect.Variable{Descriptor: r.method.result, Slot: result}, " = "
	if thrown != heap.Null {
		value, verb = inspect.Reference(thrown), " threw "
	}
	if value.Descriptor != "V" {
		r.Value("value", value)
		r.Say(verb)
		r.SayValue(value)
	}
}
