package hang

import (
	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
)

// A recorder has the probes by which the watcher learns of the few events that leave no trace.
type recorder struct {
	*jdk
	own          *code.Own // nil until the JDK has booted
	clock        *clock
	subscription *vm.Subscription `snapshot:"-"`
	handlers     map[site]func(t *vm.Thread, top vm.Frame)
}

func (r *recorder) probe(at site, handler func(t *vm.Thread, top vm.Frame)) {
	if r.handlers[at] == nil {
		r.handlers[at] = handler
		r.subscription.AddProbe(at.Method, at.Index)
	}
}

func (r *recorder) unprobe(at site) {
	delete(r.handlers, at)
	r.subscription.RemoveProbe(at.Method, at.Index)
}

func (r *recorder) probed(t *vm.Thread, probed, _ bool) {
	if !probed {
		return
	}
	top, _ := t.TopFrame()
	if handler := r.handlers[code.Of(top)]; handler != nil {
		handler(t, top)
	}
}

// callerOf is the newest place near the top of a thread's stack that is the user's own, or else a library's.
func (r *recorder) callerOf(t *vm.Thread) (at site) {
	const nearTheTop = 12
	depth := 0
	for f := range t.Frames() {
		if r.own != nil && r.own.Method(f.Method) {
			return code.Of(f)
		}
		if at.Method == nil && f.Method.IsProgram() {
			at = code.Of(f)
		}
		depth++
		if depth == nearTheTop {
			break
		}
	}
	return at
}
