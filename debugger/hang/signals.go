package hang

// A wake-up that comes too early leaves no trace in the JDK, so it has to be recorded when it is sent.
// The machine reports each notify. The program's own calls of signal, countDown and the like get a
// probe, which is removed again if it is hit so often that it would cost something.

import (
	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/classfile"
	"example.com/vmdbg/vm/heap"
)

const (
	signalsKept = 512
	// firstSignals is the allowance of each probe.
	firstSignals = 200
)

type signal struct {
	object heap.WeakHandle
	thread *vm.Thread
	at     site
}

type signals struct {
	*recorder
	ring       [signalsKept]signal
	count      int
	allowances map[site]allowance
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
		for _, at := range code.All(class.Methods[i]) {
			if at.IsVirtualCall() && isSignal(at.Member()) {
				s.probe(at, s.recordCall)
			}
		}
	}
}

func (s *signals) recordCall(t *vm.Thread, top vm.Frame) {
	at := code.Of(top)
	s.record(t, s.core(top.Operand(int(at.Instr().Depth)-at.Pops()).Ref()))
	left := s.allowances[at]
	affordable := left.spend(s.clock, firstSignals)
	s.allowances[at] = left
	if !affordable {
		s.retired[at.Member().Name] = true
		s.unprobe(at)
	}
}

func (s *signals) record(t *vm.Thread, object heap.Ref) {
	const nearTheTop = 4
	var at site
	depth := 0
	for f := range t.Frames() {
		if !f.Method.Class.IsJDK() {
			at = code.Of(f) // a method reference, if nothing better follows
		}
		depth++
		if f.Method.IsProgram() || depth == nearTheTop {
			break
		}
	}
	if at.Method == nil || object == heap.Null {
		return
	}
	last := &s.ring[(s.count+signalsKept-1)%signalsKept]
	if last.thread == t && s.Heap.GetWeak(last.object) == object {
		last.at = at
		return
	}
	entry := &s.ring[s.count%signalsKept]
	s.count++
	if entry.thread != nil {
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
