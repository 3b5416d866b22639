package vm

// Tracing needs no change to generated code. An observed method keeps its Budget at zero and its
// Entry away from its machine code, so every call of it passes Thread.begin, is reported there, and
// then goes on in whatever tier the method has. Its frame is marked to return through Go. Methods
// that are not observed are untouched, and no tick is charged or saved, so the schedule is the same.

import (
	"iter"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
)

// observedMethod is one subscription's interest in a method.
type observedMethod struct {
	method   *Method
	interest Interest
}

// Observe adds to what listeners hear of a method, from its next call on. Steps and Locks also apply
// to its present frames.
func (s *Subscription) Observe(m *Method, interest Interest) {
	if interest&Locks != 0 && !m.IsSynchronized() && !mayUseMonitors(m) {
		interest &^= Locks
	}
	if m.Code == nil {
		interest &^= Steps
	}
	if interest == 0 || m.IsAbstract() {
		return
	}
	held := s.holdings()
	held.observed = append(held.observed, observedMethod{m, interest})
	s.machine.addInterest(m, interest)
}

// stopObserving takes from some methods the interests that no subscription has any more.
func (m *Machine) stopObserving(dropped []observedMethod) {
	if len(dropped) == 0 {
		return
	}
	m.DrainLog()
	remaining := map[*Method]Interest{}
	m.interests = 0
	for _, held := range m.holdings {
		for _, o := range held.observed {
			remaining[o.method] |= o.interest
			m.interests |= o.interest
		}
	}
	for _, o := range dropped {
		m.keepInterests(o.method, remaining[o.method])
	}
}

func (m *Machine) keepInterests(method *Method, kept Interest) {
	lost := method.Interests() &^ kept
	if lost == 0 {
		return
	}
	if lost&Locks != 0 {
		eachMonitorInstr(method, func(index int) { m.removeProbe(method, index, machineProbes) })
	}
	m.invalidate(method, "no longer traced")
	method.SetInterests(kept)
}

func (m *Machine) addInterest(method *Method, interest Interest) {
	interest &^= method.Interests()
	if interest == 0 {
		return
	}
	first := !method.IsObserved()
	m.interests |= interest
	if interest&Log != 0 {
		m.openLog()
	}
	method.SetInterests(method.Interests() | interest)
	if interest&Locks != 0 {
		eachMonitorInstr(method, func(index int) { m.addProbe(method, index, machineProbes) })
	}
	if !method.HasRun() {
		return
	}
	if first {
		m.recompile(method, "traced")
	} else {
		m.invalidate(method, "traced")
	}
	if interest&Steps != 0 {
		m.eachFrameOf(method, Frame.Deoptimize)
	}
}

// observeCall reports the call that begin has just made.
func (t *Thread) observeCall(method *Method) {
	header := t.top.Header()
	if t.observingDriver() != nil {
		header.Method |= interp.Compiled
	} else if t.isTraced() {
		header.Method &^= interp.Compiled
	}
	if method.Interests()&Log != 0 {
		t.logCall(method)
	}
	if method.Interests() == Log {
		return
	}
	wantsReturn := method.Interests()&Locks != 0 && method.IsSynchronized()
	if wantsReturn {
		header.Method |= begun // so that the lock is taken by executeObserved
	}
	frame := t.topFrame()
	if t.announceCalled(frame) || wantsReturn {
		frame.ObserveReturn()
	}
}

// ObserveReturn asks for Returned when the frame ends. Its method must be observed.
func (f Frame) ObserveReturn() {
	if f.callee != 0 {
		f.park() // which fills in the header
	}
	f.thread.machine.parkCaller(f.at)
	f.at.Header().Link |= interp.LinkObserved
}

// observeReturn reports the end of the top frame, if that was asked for.
func (t *Thread) observeReturn(result interp.Slot, thrown heap.Ref) {
	if header := t.top.Header(); header.Return != t.context.ReturnToGo || header.Link&interp.LinkObserved == 0 {
		return
	}
	frame := t.topFrame()
	// Machine code that returns does not write its position back, so a frame may only seem to be in its preamble.
	unlocks := frame.Method.Interests()&Locks != 0 && frame.Method.IsSynchronized() && (thrown == heap.Null || !frame.IsPreamble())
	if unlocks {
		t.announceUnlocked(frame, t.top.Header().Locked)
	}
	t.announceReturned(frame, result, thrown)
}

// Linking is how many upcalls for loading and linking the thread is inside of.
func (t *Thread) Linking() int { return t.linking }

// LinkingFrames is Frames, each with what Linking was while the frame was on top.
func (t *Thread) LinkingFrames() iter.Seq2[Frame, int] {
	return func(yield func(Frame, int) bool) {
		linking, upcalls := t.linking, t.upcalls
		for frame := range t.Frames() {
			if !yield(frame, linking) {
				return
			}
			if last := len(upcalls) - 1; last >= 0 && frame.IsUpcall() {
				if upcalls[last].purpose == Linkage {
					linking--
				}
				upcalls = upcalls[:last]
			}
		}
	}
}
