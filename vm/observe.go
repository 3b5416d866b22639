package vm

// Tracing needs no change to generated code. An observed method keeps its Budget at zero and its
// Entry away from its machine code, so every call of it passes Thread.begin, is reported there, and
// then goes on in whatever tier the method has. Its frame is marked to return through Go. Methods
// that are not observed are untouched, and no tick is charged or saved, so the schedule is the same.

import (
	"iter"
	"slices"

	"example.com/vmdbg/vm/heap"
	"example.com/vmdbg/vm/interp"
	"example.com/vmdbg/vm/memory"
)

// Interest is what observers want to hear of a method.
type Interest uint8

const (
	// Calls asks for Called, which may ask for Returned.
	Calls Interest = 1 << iota
	// Steps asks for Attempting and Executed, in the frames that Observer.Steps chooses.
	Steps
	// Locks asks for Locked and Unlocked.
	Locks
	// Log asks for Logged, which is far cheaper than Called and tells less.
	Log
)

// An Observer hears what the machine does, and changes nothing. Any of its functions may be nil.
// Unlike Hooks, a machine can have many, and each hears of the methods that any of them observes.
type Observer struct {
	ClassLoaded func(*Class)

	// Called comes with the new frame on top and its tier chosen. It reports whether it wants Returned.
	Called func(t *Thread, f Frame) bool
	// Returned comes with the frame still on top. Thrown is null unless an exception ends it.
	Returned func(t *Thread, f Frame, result interp.Slot, thrown heap.Ref)
	// Logged gets a batch of one thread's calls, before anything that happened after them.
	Logged func(t *Thread, calls []LoggedCall)

	// Steps reports whether the top frame is to be interpreted one instruction at a time. The answer
	// must stay the same for one activation.
	Steps func(t *Thread, m *Method) bool
	// Attempting comes before each attempt at an instruction, and Executed directly after the one
	// that completes it or throws. An invoke is complete once it has called.
	Attempting func(t *Thread, f Frame)
	Executed   func(t *Thread, f Frame, thrown heap.Ref)

	// Driver gets the frames that Drives chooses, among those of methods observed for Steps.
	Drives func(t *Thread, m *Method) bool
	Driver Driver

	Locked, Unlocked func(t *Thread, f Frame, object heap.Ref)
	// Blocked and Woken come while the thread's Wait says why.
	Blocked, Woken func(*Thread)
	Thrown, Caught func(t *Thread, exception heap.Ref)

	Started func(by, started *Thread)
	Ended   func(*Thread)

	Collecting, Collected func()
	// Stopped comes when Run returns.
	Stopped func()
}

// observation is the machine's side of its observers.
type observation struct {
	observers []*Observer `snapshot:"shallow"`
	interests Interest    // in any method
	log       callLog
}

// observed is a method's side of them.
type observed struct {
	interests Interest
	budget    int32 // stands in for the record's
}

// AddObserver adds an observer, which hears of each thing after those added earlier.
func (m *Machine) AddObserver(o *Observer) { m.observers = append(slices.Clip(m.observers), o) }

// RemoveObservers ends all observing, and lets all methods run at full speed again.
func (m *Machine) RemoveObservers() {
	m.DrainLog()
	m.observers, m.interests = nil, 0
	for _, method := range m.methods {
		if !method.IsObserved() {
			continue
		}
		if method.interests&Locks != 0 {
			method.eachMonitorInstr(method.RemoveProbe)
		}
		m.invalidate(method, "no longer traced")
		method.interests, method.record.Entry = 0, method.record.Body
		if method.code != 0 && method.Code != nil && !method.compiled {
			method.record.Budget = method.budget
		}
	}
}

// listeners returns the observers, once they have heard of all that came before.
func (m *Machine) listeners() []*Observer {
	if m.interests&Log != 0 {
		m.DrainLog()
	}
	return m.observers
}

// IsObserved reports whether the method is being traced. Its calls must then all go through its
// Entry, unless it IsOnlyLogged.
func (m *Method) IsObserved() bool { return m.interests != 0 }

// IsOnlyLogged reports whether an entry in the call log is all that observers want of a call.
func (m *Method) IsOnlyLogged() bool { return m.interests == Log }

// Observe adds to what observers hear of a method, from its next call on; Steps and Locks also apply
// to its present frames.
func (m *Method) Observe(interest Interest) {
	machine := m.Class.machine
	if interest&Locks != 0 && !m.isSynchronized() && !m.mayUseMonitors() {
		interest &^= Locks
	}
	if m.Code == nil {
		interest &^= Steps
	}
	if interest &^= m.interests; interest == 0 || m.IsAbstract() {
		return
	}
	first := !m.IsObserved()
	if first {
		m.budget, m.record.Budget, m.record.Body = m.record.Budget, 0, m.record.Entry
	}
	m.interests |= interest
	machine.interests |= interest
	if interest&Log != 0 {
		machine.openLog()
	}
	m.setEntry(m.record.Body)
	if interest&Locks != 0 {
		m.eachMonitorInstr(m.AddProbe)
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

// setEntry says where calls from machine code go, once observers have heard of them.
func (m *Method) setEntry(entry memory.Addr) {
	switch m.record.Body = entry; m.interests {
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
	method.budget, method.record.Budget = method.record.Budget, 0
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
	for _, o := range t.listeners() {
		if o.Called != nil && o.Called(t, frame) {
			wantsReturn = true
		}
	}
	if wantsReturn {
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
	for _, o := range t.listeners() {
		if unlocks && o.Unlocked != nil {
			o.Unlocked(t, frame, t.top.Header().Locked)
		}
	}
	for _, o := range t.observers {
		if o.Returned != nil {
			o.Returned(t, frame, result, thrown)
		}
	}
}

// tell calls one function of each observer that has it.
func (m *Machine) tell(pick func(*Observer) func()) {
	for _, o := range m.listeners() {
		if hear := pick(o); hear != nil {
			hear()
		}
	}
}

func tellOf[T any](m *Machine, pick func(*Observer) func(T), subject T) {
	for _, o := range m.listeners() {
		if hear := pick(o); hear != nil {
			hear(subject)
		}
	}
}

func tellThread[T any](t *Thread, pick func(*Observer) func(*Thread, T), subject T) {
	for _, o := range t.listeners() {
		if hear := pick(o); hear != nil {
			hear(t, subject)
		}
	}
}

func onClassLoaded(o *Observer) func(*Class)       { return o.ClassLoaded }
func onBlocked(o *Observer) func(*Thread)          { return o.Blocked }
func onWoken(o *Observer) func(*Thread)            { return o.Woken }
func onThrown(o *Observer) func(*Thread, heap.Ref) { return o.Thrown }
func onCaught(o *Observer) func(*Thread, heap.Ref) { return o.Caught }
func onStarted(o *Observer) func(*Thread, *Thread) { return o.Started }
func onEnded(o *Observer) func(*Thread)            { return o.Ended }
func onCollecting(o *Observer) func()              { return o.Collecting }
func onCollected(o *Observer) func()               { return o.Collected }
func onStopped(o *Observer) func()                 { return o.Stopped }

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
