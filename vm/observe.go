package vm

// Tracing needs no change to generated code. An observed method keeps its Budget at zero and its
// Entry away from its machine code, so every call of it passes Thread.begin, is reported there, and
// then goes on in whatever tier the method has. Its frame is marked to return through Go. Methods
// that are not observed are untouched, and no tick is charged or saved, so the schedule is the same.

import (
	"iter"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Interest is what listeners want to hear of a method.
type Interest uint8

const (
	// Calls asks for Called, which may ask for Returned.
	Calls Interest = 1 << iota
	// Steps asks for Attempting and Executed, in the frames that Listener.Steps chooses.
	Steps
	// Locks asks for Locked and Unlocked.
	Locks
	// Log asks for Logged, which is far cheaper than Called and tells less.
	Log
)

// observed is a method's part in being observed.
type observed struct {
	interests Interest // of all subscriptions
	budget    int32    // stands in for the record's
}

// observedMethod is one subscription's interest in a method.
type observedMethod struct {
	method   *Method
	interest Interest
}

// Observe adds to what listeners hear of a method, from its next call on. Steps and Locks also apply
// to its present frames.
func (s *Subscription) Observe(m *Method, interest Interest) {
	if interest&Locks != 0 && !m.isSynchronized() && !m.mayUseMonitors() {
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
	m.addInterest(interest &^ m.interests)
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
		o.method.keepInterests(remaining[o.method])
	}
}

func (m *Method) keepInterests(kept Interest) {
	lost := m.interests &^ kept
	if lost == 0 {
		return
	}
	if lost&Locks != 0 {
		m.eachMonitorInstr(func(index int) { m.removeProbe(index, nil) })
	}
	m.Class.machine.invalidate(m, "no longer traced")
	m.interests = kept
	m.setEntry(m.record.Body)
	if kept == 0 && m.code != 0 && m.Code != nil && !m.compiled {
		m.record.Budget = m.budget
	}
}

// IsObserved reports whether the method is being traced. Its calls must then all go through its
// Entry, unless it IsOnlyLogged.
func (m *Method) IsObserved() bool { return m.interests != 0 }

// IsOnlyLogged reports whether an entry in the call log is all that listeners want of a call.
func (m *Method) IsOnlyLogged() bool { return m.interests == Log }

func (m *Method) addInterest(interest Interest) {
	if interest == 0 {
		return
	}
	machine := m.Class.machine
	first := !m.IsObserved()
	if first {
		m.budget = m.record.Budget
		m.record.Budget = 0
		m.record.Body = m.record.Entry
	}
	m.interests |= interest
	machine.interests |= interest
	if interest&Log != 0 {
		machine.openLog()
	}
	m.setEntry(m.record.Body)
	if interest&Locks != 0 {
		m.eachMonitorInstr(func(index int) { m.addProbe(index, nil) })
	}
	if m.code == 0 {
		return
	}
	if first {
		machine.recompile(m, "traced")
	} else {
		machine.invalidate(m, "traced")
	}
	if interest&Steps != 0 {
		machine.eachFrameOf(m, Frame.Deoptimize)
	}
}

// setEntry says where calls from machine code go, once listeners have heard of them.
func (m *Method) setEntry(entry memory.Addr) {
	m.record.Body = entry
	switch m.interests {
	case 0:
		m.record.Entry = entry
	case Log:
		m.record.Entry = m.Class.machine.log.stub
	default:
		m.record.Entry = m.Class.machine.callGo
	}
}

// setBudget says how many calls and loop rounds are left before the method is hot.
func (m *Method) setBudget(budget int32) {
	if m.IsObserved() {
		m.budget = budget
	} else {
		m.record.Budget = budget
	}
}

// warmObserved is warm for a method whose record's Budget must stay at zero.
func (m *Machine) warmObserved(method *Method, why string) bool {
	method.record.Budget = method.budget
	compiled := m.spendBudget(method, why)
	method.budget = method.record.Budget
	method.record.Budget = 0
	return compiled
}

// observeCall reports the call that begin has just made.
func (t *Thread) observeCall(method *Method) {
	header := t.top.Header()
	if t.observingDriver() != nil {
		header.Method |= interp.Compiled
	} else if t.isTraced() {
		header.Method &^= interp.Compiled
	}
	if method.interests&Log != 0 {
		t.logCall(method)
	}
	if method.interests == Log {
		return
	}
	wantsReturn := method.interests&Locks != 0 && method.isSynchronized()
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
	f.thread.parkCaller(f.at)
	f.at.Header().Link |= interp.LinkObserved
}

// observeReturn reports the end of the top frame, if that was asked for.
func (t *Thread) observeReturn(result interp.Slot, thrown heap.Ref) {
	if header := t.top.Header(); header.Return != t.context.ReturnToGo || header.Link&interp.LinkObserved == 0 {
		return
	}
	frame := t.topFrame()
	// Machine code that returns does not write its position back, so a frame may only seem to be in its preamble.
	unlocks := frame.Method.interests&Locks != 0 && frame.Method.isSynchronized() && (thrown == heap.Null || !frame.IsPreamble())
	if unlocks {
		t.announceUnlocked(frame, t.top.Header().Locked)
	}
	t.announceReturned(frame, result, thrown)
}

// Linking is how many pieces of the machine's own loading and linking are under way in the thread.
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

// IsTrusted reports whether the class is the JDK's own, or one that the JDK made for reflection.
func (c *Class) IsTrusted() bool { return c.trusted }
