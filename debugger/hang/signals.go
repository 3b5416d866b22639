package hang

// A wake-up that comes too early leaves no trace in the JDK, so it has to be recorded when it is sent.
// The machine reports each notify. The program's own calls of signal, countDown and the like get a
// probe, which is removed again if it is hit so often that it would cost something.

import (
	"time"

	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

const (
	signalsKept = 512
	// A probe goes when it has been hit this often within hotSpan.
	hotHits = 200
	hotSpan = 10 * time.Millisecond
)

type signal struct {
	object heap.WeakHandle
	thread *vm.Thread
	at     site
}

type signalProbe struct {
	hits  int
	since time.Time
}

type signals struct {
	*jdk
	subscription *vm.Subscription
	ring         [signalsKept]signal
	count        int
	probes       map[site]*signalProbe
	// retired has the names of the methods for which the record has gaps.
	retired map[string]bool
}

func isSignal(called classfile.MemberRef) bool {
	switch called.Name {
	case "signal", "signalAll", "countDown":
		return called.Descriptor == "()V"
	case "release":
		return called.Class == concurrent+"Semaphore"
	case "writeLock", "readLock": // no signal, but the only trace of who took it
		return called.Class == stampedLock
	}
	return false
}

func (s *signals) watch(class *vm.Class) {
	if class.File == nil || class.IsJDK() {
		return
	}
	mentions := false
	for i := 1; i < class.File.Pool.Len() && !mentions; i++ {
		mentions = isSignal(class.File.Pool.Member(classfile.Index(i)))
	}
	for i := 0; mentions && i < len(class.Methods); i++ {
		m := class.Methods[i]
		for index, in := range m.Decoded().Instrs {
			if at := (site{m, index}); at.isVirtualCall() && in.Depth >= 0 && isSignal(at.member()) {
				s.probes[at] = &signalProbe{}
				s.subscription.AddProbe(m, index)
			}
		}
	}
}

func (s *signals) probed(t *vm.Thread, probed, _ bool) {
	if !probed {
		return
	}
	for f := range t.Frames() {
		at := site{f.Method, f.Index}
		probe := s.probes[at]
		if probe == nil {
			return
		}
		s.record(t, s.core(f.Operand(int(at.instr().Depth)-at.pops()).Ref()))
		if probe.hits++; probe.hits%hotHits == 1 {
			if now := time.Now(); now.Sub(probe.since) > hotSpan {
				probe.since = now
			} else {
				delete(s.probes, at)
				s.retired[at.member().Name] = true
				s.subscription.RemoveProbe(f.Method, f.Index)
			}
		}
		return
	}
}

func (s *signals) record(t *vm.Thread, object heap.Ref) {
	const nearTheTop = 4
	var at site
	depth := 0
	for f := range t.Frames() {
		if !f.Method.Class.IsJDK() {
			at = site{f.Method, f.Index} // a method reference, if nothing better follows
		}
		if depth++; f.Method.IsProgram() || depth == nearTheTop {
			break
		}
	}
	if at.method == nil || object == heap.Null {
		return
	}
	if last := &s.ring[(s.count+signalsKept-1)%signalsKept]; last.thread == t && s.Heap.GetWeak(last.object) == object {
		last.at = at
		return
	}
	entry := &s.ring[s.count%signalsKept]
	if s.count++; entry.thread != nil {
		s.Heap.FreeWeakHandle(entry.object)
	}
	*entry = signal{s.Heap.NewWeakHandle(object), t, at}
}

func (s *signals) find(object heap.Ref, suits func(signal) bool) (signal, bool) {
	for i := s.count - 1; i >= max(s.count-signalsKept, 0); i-- {
		if entry := s.ring[i%signalsKept]; s.Heap.GetWeak(entry.object) == object && suits(entry) {
			return entry, true
		}
	}
	return signal{}, false
}

func (s *signals) last(object heap.Ref) (signal, bool) {
	return s.find(object, func(signal) bool { return true })
}

func (s *signals) lastOfEnded(object heap.Ref) (signal, bool) {
	return s.find(object, func(entry signal) bool { return entry.thread.State() == vm.Ended })
}
