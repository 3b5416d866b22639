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
	tr.Subscribe(vm.Listener{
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
	case vm.InlinedFrame:
		return "inlined"
	}
	return "compiled"
}

// A call and its return are the records whose cost matters most. So their text is made of as few
// pieces as can be, which describeMethod has joined beforehand.

func (tr *Tracer) called(t *vm.Thread, f vm.Frame) {
	r := tr.begin("call", t, f.Method)
	r.thread.open = append(r.thread.open, f.Height)
	m := r.method
	kind := kindName(f.Kind())
	receiver := heap.Null
	if !m.IsStatic() {
		receiver = f.Local(0).Ref()
	}
	if r.hasFields {
		r.String("kind", kind)
		r.Int("depth", r.depth+1)
		if receiver != heap.Null {
			r.Object("receiver", receiver)
		}
		r.Values("arguments", len(m.params), func(i int) inspect.Variable { return m.params[i].in(f) })
	}
	if r.hasText {
		r.text = append(r.text, m.callText...)
		if receiver != heap.Null { // first, so that both forms number objects alike
			r.scratch = tr.inspector.AppendName(r.scratch[:0], receiver)
			tr.receiverText = appendPrintable(append(tr.receiverText[:0], " on "...), r.scratch)
		}
		for i := range m.params {
			r.text = append(r.appendShown(r.text, m.params[i].in(f)), m.params[i].after...)
		}
		if receiver != heap.Null {
			r.text = append(r.text, tr.receiverText...)
		}
		r.text = append(append(r.text, ' ', ' '), kind...)
	}
	tr.emit(r)
}

func (p *parameter) in(f vm.Frame) inspect.Variable {
	return inspect.Variable{Name: p.name, Descriptor: p.descriptor, Slot: *f.Local(p.slot)}
}

func (tr *Tracer) returned(t *vm.Thread, f vm.Frame, result interp.Slot, thrown heap.Ref) {
	r := tr.begin("return", t, f.Method)
	if r.depth == 0 || r.thread.open[r.depth-1] != f.Height {
		return // another observer asked for it
	}
	r.Int("depth", r.depth)
	r.Bool("byException", thrown != heap.Null)
	r.depth--
	r.thread.open = r.thread.open[:r.depth]
	value := inspect.Variable{Descriptor: r.method.result, Slot: result}
	if thrown != heap.Null {
		value = inspect.Reference(thrown)
		r.Say("← ", r.method.short.printable, " threw ")
	} else if r.hasText {
		r.text = append(r.text, r.method.returnText...)
	}
	if value.Descriptor[0] != 'V' {
		r.Value("value", value)
		r.SayValue(value)
	}
	tr.emit(r)
}
